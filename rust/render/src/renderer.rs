//! A whole frame: what is prepared for it, and the passes that it takes.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use fearless_simd::dispatch;
use geodesic_pool::{Pool, guard};
use geodesic_raycast::{RaySet, rays_in};
use geodesic_shade::View;
use geodesic_simd::{ALL, Bits, LANES};
use glam::UVec2;
use tracing::info_span;

use crate::adaptive_sampling::mark_contrast;
use crate::fog_pass::camera_fog;
use crate::frame_context::{FrameContext, WorldCache, update_indirect_light};
use crate::history::History;
use crate::hybrid::FieldRegions;
use crate::indirect_cache::FrameOptions;
use crate::picture::{Pixel, Region, Stats};
use crate::request::{RenderError, RenderRequest};
use crate::settings::Settings;
use crate::tile::Tile;
use crate::tile_scheduler::{Target, TilePass};

/// Where a frame goes, in rows from the top.
pub(crate) enum RenderTarget<'a> {
    Still(&'a mut [Pixel]),
    /// With `more`, it adds those samples to an exact picture.
    Live {
        history: &'a mut History,
        is_hybrid: bool,
        may_reuse: bool,
        more: Option<Range<u32>>,
    },
}

/// The working memory of a renderer, kept from frame to frame. No still depends on what it held before.
#[derive(Default)]
pub struct Renderer {
    /// One for each thread.
    tiles: Vec<Mutex<Box<Tile>>>,
    /// One for each world.
    caches: Vec<WorldCache>,
    /// For the pictures of reflection probes.
    probe_renderer: Option<Box<Renderer>>,
    pub(crate) field_regions: FieldRegions,
    marks: Vec<RaySet>,
    /// For a still's depth of field: each pixel's depth, where a hybrid frame's guide has it.
    depths: Vec<Pixel>,
}

impl Renderer {
    /// Renders rows from the top into `pixels`, which must have the size in the request's settings.
    pub fn render(&mut self, pool: &Pool, request: &RenderRequest, pixels: &mut [Pixel]) -> Result<Stats, RenderError> {
        request.check()?;
        let render = || {
            let stats = self.render_in_pool(request, RenderTarget::Still(pixels), &AtomicBool::new(false))?;
            let started = Instant::now();
            blur(&request.settings, pixels, &self.depths);
            Ok(Stats { render_ms: stats.render_ms + started.elapsed().as_secs_f64() * 1e3, ..stats })
        };
        guard(|| pool.install(render)).inspect_err(|_| *self = Self::default())?
    }

    /// See [`WorldCache::is_behind`].
    pub(crate) fn is_behind(&self) -> bool {
        self.caches.iter().any(WorldCache::is_behind)
    }

    pub(crate) fn render_in_pool(
        &mut self,
        request: &RenderRequest,
        target: RenderTarget<'_>,
        cancelled: &AtomicBool,
    ) -> Result<Stats, RenderError> {
        let _span = info_span!("render").entered();
        let started = Instant::now();
        let stats = self.render_passes(request, target, cancelled);
        if cancelled.load(Ordering::Relaxed) {
            return Err(RenderError::Cancelled);
        }
        Ok(Stats { render_ms: started.elapsed().as_secs_f64() * 1e3, ..stats })
    }

    fn render_passes(&mut self, request: &RenderRequest, target: RenderTarget<'_>, cancelled: &AtomicBool) -> Stats {
        let span = info_span!("prepare").entered();
        let (settings, cull_mask) = (&request.settings, request.camera.cull_mask);
        let is_live = matches!(target, RenderTarget::Live { .. });
        let options = FrameOptions { is_live, cull_mask, simd: settings.simd, cancelled };
        update_indirect_light(request, &mut self.caches, options, &mut |probe, pixels| {
            let renderer = self.probe_renderer.get_or_insert_default();
            renderer.render_in_pool(probe, RenderTarget::Still(pixels), cancelled).is_ok()
        });
        let request = &request.for_camera();
        let frame = FrameContext::new(request, &mut self.caches, cancelled);
        self.tiles.resize_with(rayon::current_num_threads(), Mutex::default);
        let field_regions = matches!(target, RenderTarget::Live { is_hybrid: true, .. }).then(|| {
            dispatch!(settings.simd.level, simd => self.field_regions.find(simd, &frame));
            &self.field_regions
        });
        drop(span);

        let region = field_regions.map_or(Region { corner: UVec2::ZERO, size: settings.size }, |it| it.region);
        let samples = match &target {
            RenderTarget::Live { more: Some(more), .. } => more.clone(),
            _ => 0..settings.passes(),
        };
        let mut stats = Stats { threads: self.tiles.len(), region, samples: samples.end, ..Stats::default() };
        let (fog, pass) =
            (OnceCell::new(), TilePass { tiles: &self.tiles, field_regions, region, samples, marks: None });
        let mut trace = |target: Target<'_>, packets: Option<&[Bits]>| {
            if target.pixels.is_empty() || packets.is_some_and(|all| all.iter().all(|&it| it == 0)) {
                return;
            }
            let find_fog = || {
                (settings.view == View::Beauty).then(|| info_span!("fog").in_scope(|| camera_fog(&frame, region)))?
            };
            let mut frame = frame.clone();
            frame.fog = fog.get_or_init(find_fog).as_ref();
            sample(&frame, &pass, target, packets, &mut self.marks, &mut stats);
        };
        match target {
            RenderTarget::Still(pixels) => {
                assert_eq!(pixels.len(), settings.pixel_count(), "the picture must have the film's size");
                self.depths.resize(settings.blur().map_or(0, |_| pixels.len()), [0.0; 4]);
                trace(Target { pixels, guide: &mut self.depths, cells: &mut [] }, None);
            }
            RenderTarget::Live { history, more: Some(_), .. } => trace(history.for_more_samples(), None),
            RenderTarget::Live { history, may_reuse, is_hybrid, .. } => {
                if history.advance(&frame, (region, field_regions), may_reuse, &mut trace) {
                    let in_field = || history.picture.guide.iter().filter(|[.., entry]| *entry >= 0.0).count();
                    let pixels = if is_hybrid { in_field() } else { settings.pixel_count() };
                    stats.reused_rays = (pixels as u64 * u64::from(settings.passes())).saturating_sub(stats.rays);
                    stats.rays += stats.reused_rays;
                }
            }
        }
        stats
    }
}

/// Runs a pass over some packets of each tile, or else all, and then one for their adaptive samples.
fn sample(
    frame: &FrameContext<'_>,
    pass: &TilePass<'_>,
    mut target: Target<'_>,
    packets: Option<&[Bits]>,
    marks: &mut Vec<RaySet>,
    stats: &mut Stats,
) {
    let (settings, samples) = (frame.settings, pass.samples.clone());
    marks.clear();
    marks.extend(packets.into_iter().flatten().map(|&packets| rays_in(&[ALL; LANES], packets)));
    let first = TilePass { marks: packets.map(|_| &marks[..]), samples: samples.clone(), ..*pass };
    first.run(&frame.for_samples(samples.end), target.reborrow(), stats);
    if samples.start == 0 && settings.adaptive_samples > 0 && settings.view.is_averaged() {
        mark_contrast(target.pixels, pass.region.size, pass.field_regions.is_some(), packets, marks);
        let samples = samples.end..samples.end + settings.adaptive_samples;
        TilePass { marks: Some(marks), samples: samples.clone(), ..*pass }.run(
            &frame.for_samples(samples.end),
            target,
            stats,
        );
    }
}

/// Applies the settings' depth of field, if they have one, to a whole picture that has this guide.
pub(crate) fn blur(settings: &Settings, pixels: &mut [Pixel], guide: &[Pixel]) {
    if let Some(depth_of_field) = settings.blur() {
        depth_of_field.blur(settings.size, pixels, guide.iter().map(|guide| guide[2]));
    }
}
