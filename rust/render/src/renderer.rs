//! A whole frame: what is prepared for it, and the passes that it takes.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use fearless_simd::dispatch;
use geodesic_pool::{Pool, guard};
use glam::UVec2;
use tracing::info_span;

use crate::hybrid::Coverings;
use crate::intersect::RaySet;
use crate::stage::{Backstage, Stage};
use crate::sweep::Sweep;
use crate::tile::Tile;
use crate::{RenderError, Shot, contrast};

pub type Pixel = [f32; 4];

/// A rectangle of a film's pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    pub corner: UVec2,
    pub size: UVec2,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    pub render_ms: f64,
    /// Samples, whether integrated or interpolated.
    pub rays: u64,
    /// The steps along all of those.
    pub steps: u64,
    pub threads: usize,
    /// The pixels that the picture holds, and the samples that every one of them has.
    pub region: Region,
    pub samples: u32,
}

/// Where a frame goes, in rows from the top.
pub(crate) enum Canvas<'a> {
    Whole(&'a mut [Pixel]),
    /// The picture and its guide, which are made the size of the region.
    Hybrid(&'a mut Vec<Pixel>, &'a mut Vec<Pixel>),
}

/// The working memory of a renderer, kept from frame to frame. No picture depends on what it held before.
#[derive(Default)]
pub struct Film {
    /// One for each thread.
    tiles: Vec<Mutex<Box<Tile>>>,
    /// One for each world.
    backstages: Vec<Backstage>,
    pub(crate) coverings: Coverings,
    marks: Vec<RaySet>,
}

impl Film {
    /// Renders rows from the top into `pixels`, which must have the size in the shot's settings.
    pub fn render(&mut self, pool: &Pool, shot: &Shot, pixels: &mut [Pixel]) -> Result<Stats, RenderError> {
        shot.check()?;
        let render = || self.render_in_pool(shot, Canvas::Whole(pixels), None, &AtomicBool::new(false));
        guard(|| pool.install(render)).inspect_err(|_| *self = Self::default())?
    }

    /// With `more`, adds those samples to a canvas that has all before them.
    pub(crate) fn render_in_pool(
        &mut self,
        shot: &Shot,
        canvas: Canvas<'_>,
        more: Option<Range<u32>>,
        cancelled: &AtomicBool,
    ) -> Result<Stats, RenderError> {
        let _span = info_span!("render").entered();
        let started = Instant::now();
        let stats = self.expose(shot, canvas, more, cancelled);
        if cancelled.load(Ordering::Relaxed) {
            return Err(RenderError::Cancelled);
        }
        Ok(Stats { render_ms: started.elapsed().as_secs_f64() * 1e3, ..stats })
    }

    fn expose(&mut self, shot: &Shot, canvas: Canvas<'_>, more: Option<Range<u32>>, cancelled: &AtomicBool) -> Stats {
        let span = info_span!("prepare").entered();
        let (shot, settings) = (&Shot { scene: shot.scene.facing(&shot.camera), ..shot.clone() }, &shot.settings);
        let mut stages = Stage::set(shot, &mut self.backstages, cancelled);
        self.tiles.resize_with(rayon::current_num_threads(), Mutex::default);
        let (pixels, guide, coverings) = match canvas {
            Canvas::Whole(pixels) => {
                assert_eq!(pixels.len(), settings.pixel_count(), "the picture must have the film's size");
                (pixels, &mut [][..], None)
            }
            Canvas::Hybrid(pixels, guide) => {
                dispatch!(settings.simd.level, simd => self.coverings.find(simd, &stages[0]));
                let count = self.coverings.region.size.element_product() as usize;
                pixels.resize(count, [0.0; 4]);
                guide.resize(count, [0.0; 4]);
                (&mut pixels[..], &mut guide[..], Some(&self.coverings))
            }
        };
        drop(span);

        let region = coverings.map_or(Region { corner: UVec2::ZERO, size: settings.size }, |it| it.region);
        let samples = more.unwrap_or(0..settings.passes());
        let mut stats = Stats { threads: self.tiles.len(), region, samples: samples.end, ..Stats::default() };
        if pixels.is_empty() {
            return stats;
        }
        let sweep = Sweep { tiles: &self.tiles, coverings, region, samples, marks: None };
        sweep.run(&mut stages, pixels, guide, &mut stats);
        if sweep.samples.start == 0 && settings.adaptive_samples > 0 && settings.view.is_averaged() {
            contrast::mark(pixels, region.size, coverings.is_some(), &mut self.marks);
            let samples = sweep.samples.end..sweep.samples.end + settings.adaptive_samples;
            Sweep { samples, marks: Some(&self.marks), ..sweep }.run(&mut stages, pixels, guide, &mut stats);
        }
        stats
    }
}
