//! A whole frame: what is prepared for it, and the passes that it takes.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use fearless_simd::dispatch;
use geodesic_pool::{Pool, guard};
use geodesic_raycast::RaySet;
use geodesic_shade::View;
use glam::UVec2;
use tracing::info_span;

use crate::adaptive_sampling::mark_contrast;
use crate::fog_pass::camera_fog;
use crate::frame_context::{FrameContext, WorldCache, update_indirect_light};
use crate::hybrid::FieldRegions;
use crate::indirect_cache::FrameOptions;
use crate::picture::{Pixel, Region, Stats};
use crate::request::{RenderError, RenderRequest};
use crate::settings::Settings;
use crate::tile::Tile;
use crate::tile_scheduler::TilePass;

/// Where a frame goes, in rows from the top.
pub(crate) enum RenderTarget<'a> {
    Whole(&'a mut [Pixel]),
    /// The picture and its guide, which are made the size of the region.
    Hybrid(&'a mut Vec<Pixel>, &'a mut Vec<Pixel>),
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
    /// For depth of field: each pixel's depth, where a hybrid frame's guide has it.
    depths: Vec<Pixel>,
    /// Its frames may take the light of probes and voxels from earlier ones.
    pub(crate) is_live: bool,
}

impl Renderer {
    /// Renders rows from the top into `pixels`, which must have the size in the request's settings.
    pub fn render(&mut self, pool: &Pool, request: &RenderRequest, pixels: &mut [Pixel]) -> Result<Stats, RenderError> {
        request.check()?;
        let render = || {
            let stats = self.render_in_pool(request, RenderTarget::Whole(pixels), None, &AtomicBool::new(false))?;
            let started = Instant::now();
            self.blur(&request.settings, pixels);
            Ok(Stats { render_ms: stats.render_ms + started.elapsed().as_secs_f64() * 1e3, ..stats })
        };
        guard(|| pool.install(render)).inspect_err(|_| *self = Self::default())?
    }

    /// Applies the settings' depth of field, if they have one, to the last whole picture.
    pub(crate) fn blur(&self, settings: &Settings, pixels: &mut [Pixel]) {
        if let Some(depth_of_field) = settings.blur() {
            depth_of_field.blur(settings.size, pixels, self.depths.iter().map(|guide| guide[2]));
        }
    }

    /// See [`WorldCache::is_behind`].
    pub(crate) fn is_behind(&self) -> bool {
        self.caches.iter().any(WorldCache::is_behind)
    }

    /// With `more`, adds those samples to a target that has all before them.
    pub(crate) fn render_in_pool(
        &mut self,
        request: &RenderRequest,
        target: RenderTarget<'_>,
        more: Option<Range<u32>>,
        cancelled: &AtomicBool,
    ) -> Result<Stats, RenderError> {
        let _span = info_span!("render").entered();
        let started = Instant::now();
        let stats = self.render_passes(request, target, more, cancelled);
        if cancelled.load(Ordering::Relaxed) {
            return Err(RenderError::Cancelled);
        }
        Ok(Stats { render_ms: started.elapsed().as_secs_f64() * 1e3, ..stats })
    }

    fn render_passes(
        &mut self,
        request: &RenderRequest,
        target: RenderTarget<'_>,
        more: Option<Range<u32>>,
        cancelled: &AtomicBool,
    ) -> Stats {
        let span = info_span!("prepare").entered();
        let (settings, cull_mask) = (&request.settings, request.camera.cull_mask);
        let options = FrameOptions { is_live: self.is_live, cull_mask, simd: settings.simd, cancelled };
        update_indirect_light(request, &mut self.caches, options, &mut |probe, pixels| {
            let renderer = self.probe_renderer.get_or_insert_default();
            renderer.render_in_pool(probe, RenderTarget::Whole(pixels), None, cancelled).is_ok()
        });
        let request = &request.for_camera();
        let mut frame = FrameContext::new(request, &mut self.caches, cancelled);
        self.tiles.resize_with(rayon::current_num_threads(), Mutex::default);
        let (pixels, guide, field_regions) = match target {
            RenderTarget::Whole(pixels) => {
                assert_eq!(pixels.len(), settings.pixel_count(), "the picture must have the film's size");
                self.depths.resize(settings.blur().map_or(0, |_| pixels.len()), [0.0; 4]);
                (pixels, &mut self.depths[..], None)
            }
            RenderTarget::Hybrid(pixels, guide) => {
                dispatch!(settings.simd.level, simd => self.field_regions.find(simd, &frame));
                let count = self.field_regions.region.size.element_product() as usize;
                pixels.resize(count, [0.0; 4]);
                guide.resize(count, [0.0; 4]);
                (&mut pixels[..], &mut guide[..], Some(&self.field_regions))
            }
        };
        drop(span);

        let region = field_regions.map_or(Region { corner: UVec2::ZERO, size: settings.size }, |it| it.region);
        let samples = more.unwrap_or(0..settings.passes());
        let mut stats = Stats { threads: self.tiles.len(), region, samples: samples.end, ..Stats::default() };
        if pixels.is_empty() {
            return stats;
        }
        if settings.view == View::Beauty {
            frame.fog = info_span!("fog").in_scope(|| camera_fog(&frame, region));
        }
        let pass = TilePass { tiles: &self.tiles, field_regions, region, samples, marks: None };
        pass.run(&mut frame, pixels, guide, &mut stats);
        if pass.samples.start == 0 && settings.adaptive_samples > 0 && settings.view.is_averaged() {
            mark_contrast(pixels, region.size, field_regions.is_some(), &mut self.marks);
            let samples = pass.samples.end..pass.samples.end + settings.adaptive_samples;
            TilePass { samples, marks: Some(&self.marks), ..pass }.run(&mut frame, pixels, guide, &mut stats);
        }
        stats
    }
}
