//! One camera's renderers, their buffers, and what they last measured.

use geodesic_pool::Pool;
use geodesic_postprocess::ToneTerms;
use geodesic_render::{Background, LiveRenderer, LiveRequest, Pixel, RenderRequest, Renderer, Stats, TimingWindow};
use geodesic_shade::View;
use geodesic_simd::SimdLevel;
use glam::UVec2;
use godot::classes::image::Format;
use godot::classes::{Image, Texture2D};
use godot::prelude::*;

use super::image_buffer::{ImageBuffer, StreamedTexture};
use super::overlay::Overlay;
use crate::capture::Capture;
use crate::engine::convert::vector2i;
use crate::engine::error::AnyError;
use crate::engine::monitors;

/// A live picture that covers its viewport.
pub struct FullPicture {
    pub texture: Gd<Texture2D>,
    pub view: View,
    pub background: Background,
    /// It is in sRGB, and not linear.
    pub is_developed: bool,
    /// For one that is linear.
    pub tone: ToneTerms,
    /// Width over height, of the size that was asked for: rounding must not move a picture that a budget has shrunk.
    pub aspect: f32,
}

#[derive(Default)]
pub struct RendererState {
    still_renderer: Renderer,
    pool: Option<Pool>,
    still: ImageBuffer,
    /// Live frames have their own threads and buffers, so that a still never waits for one to end.
    live: Option<LiveRenderer>,
    /// The latest live picture, as it was rendered and after post-processing.
    pub latest: StreamedTexture,
    post_processed: StreamedTexture,
    /// What shows it: this if it is there, and otherwise the overlay.
    pub full_picture: Option<FullPicture>,
    pub overlay: Option<Overlay>,
    /// The frame id and capture time of the live frame under way.
    pending: (i64, f64),
    stats: Stats,
    scale: Option<f32>,
    snapshot_ms: f64,
    render_times: TimingWindow,
}

impl RendererState {
    /// A `thread_count` of 0 picks for the machine.
    pub fn render(
        &mut self,
        request: &RenderRequest,
        capture: &Capture,
        thread_count: usize,
    ) -> Result<Gd<Image>, AnyError> {
        request.check()?;
        let threads = if thread_count == 0 { Pool::machine_threads() } else { thread_count };
        let pool = match &mut self.pool {
            Some(pool) if pool.thread_count() == threads => pool,
            stale => stale.insert(Pool::new(threads)?),
        };
        let stats = self.still_renderer.render(pool, request, self.still.pixels(request.settings.size)?)?;
        self.record(stats, None, capture.milliseconds);
        self.still.image(Format::RGBAF)
    }

    pub fn is_busy(&self) -> bool {
        self.live.as_ref().is_some_and(LiveRenderer::is_busy)
    }

    pub fn start_live(
        &mut self,
        mut live_request: LiveRequest,
        capture: &Capture,
        thread_count: usize,
    ) -> Result<(), AnyError> {
        live_request.request.check()?;
        // Leave the game a core, where there are enough to spare one and it has a use for it.
        let machine = Pool::machine_threads();
        let spare = usize::from(machine > 2 && !live_request.is_awaited);
        let threads = if thread_count == 0 { machine - spare } else { thread_count };
        let live = match &mut self.live {
            Some(live) if live.thread_count() == threads => live,
            stale => stale.insert(LiveRenderer::new(Pool::new(threads)?)),
        };
        if live_request.is_hybrid && self.overlay.is_none() {
            self.overlay = Overlay::new();
            live_request.is_hybrid = self.overlay.is_some();
        }
        live.start(live_request);
        self.pending = (capture.frame_id, capture.milliseconds);
        Ok(())
    }

    /// If a live frame has finished with a new picture, puts that in the textures and returns its frame id.
    pub fn collect_live(&mut self, waits: bool) -> Result<Option<i64>, AnyError> {
        let Some(live) = &mut self.live else { return Ok(None) };
        let Some(frame) = live.collect(waits)? else { return Ok(None) };
        let _span = tracing::info_span!("upload").entered();
        // A texture cannot be empty, as a hybrid picture is while no field is in view.
        let pixels: &[Pixel] = if frame.pixels.is_empty() { &[[0.0; 4]] } else { frame.pixels };
        let mut texture = self.latest.load(frame.stats.region.size.max(UVec2::ONE), Format::RGBAF, pixels)?;
        self.full_picture = None;
        if let (Some(data), Some(overlay)) = (&frame.overlay, &mut self.overlay) {
            overlay.load(&frame, data, texture)?;
        } else {
            if let Some(codes) = frame.post_processed {
                texture = self.post_processed.load(frame.size, Format::RGBA8, codes)?;
            }
            let (settings, is_developed) = (frame.live_request.request.settings, frame.post_processed.is_some());
            let (view, background) = (settings.view, settings.background);
            let aspect = settings.size.x as f32 / settings.size.y as f32;
            self.full_picture = Some(FullPicture {
                texture: texture.clone(),
                view,
                background,
                is_developed,
                tone: frame.tone,
                aspect,
            });
        }
        let (stats, scale) = (frame.stats, frame.scale);
        self.record(stats, Some(scale), self.pending.1);
        Ok(Some(self.pending.0))
    }

    /// Abandons the live frame under way.
    pub fn stop_live(&mut self) {
        (self.live, self.overlay) = (None, None);
    }

    /// Ends every thread.
    pub fn close(&mut self) {
        self.stop_live();
        self.pool = None;
    }

    pub fn stats(&self) -> VarDictionary {
        let region = self.stats.region;
        vdict! {
            "snapshot_ms" => self.snapshot_ms,
            "render_ms" => self.stats.render_ms,
            "mean_render_ms" => self.render_times.mean(),
            "rays" => self.stats.rays as i64,
            "reused_rays" => self.stats.reused_rays as i64,
            "steps" => self.stats.steps as i64,
            "simd" => SimdLevel::chosen().name(),
            "threads" => self.stats.threads as i64,
            "samples" => self.stats.samples,
            "resolution_scale" => self.scale.unwrap_or(1.0),
            "region" => Rect2i::new(vector2i(region.corner), vector2i(region.size)),
        }
    }

    fn record(&mut self, stats: Stats, scale: Option<f32>, snapshot_ms: f64) {
        (self.stats, self.scale, self.snapshot_ms) = (stats, scale, snapshot_ms);
        monitors::note_frame(stats, scale.unwrap_or(1.0));
        self.render_times.push(stats.render_ms);
    }
}
