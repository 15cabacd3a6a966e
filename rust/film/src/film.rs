//! A whole frame: hands tiles to threads, and gathers their pixels.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use fearless_simd::dispatch;
use geodesic_pool::Pool;
use glam::UVec2;
use tracing::info_span;

use crate::hybrid::Coverings;
use crate::intersect::{RaySet, packets_of};
use crate::stage::{Backstage, Stage};
use crate::tile::{Rows, TILE, Tile, rays_within};
use crate::{RenderError, Shot, contrast};

/// Tiles that a thread takes at once, side by side.
const RUN: u32 = 4;

/// However many samples a pixel has, each filters textures over this share of its width.
const LEAST_SHARE: f32 = 0.25;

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

/// One pass of the threads over a region.
struct Sweep<'a> {
    tiles: &'a [Mutex<Box<Tile>>],
    coverings: Option<&'a Coverings>,
    region: Region,
    /// Those before them are in the picture already.
    samples: Range<u32>,
    /// Each tile's pixels that take them, if not all do.
    marks: Option<&'a [RaySet]>,
}

impl Film {
    /// Renders rows from the top into `pixels`, which must have the size in the shot's settings.
    pub fn render(&mut self, pool: &Pool, shot: &Shot, pixels: &mut [Pixel]) -> Result<Stats, RenderError> {
        shot.check()?;
        pool.install(|| self.render_in_pool(shot, Canvas::Whole(pixels), None, &AtomicBool::new(false)))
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
        let stats = catch_unwind(AssertUnwindSafe(|| self.expose(shot, canvas, more, cancelled))).map_err(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            RenderError::Panicked(message.unwrap_or("no message").to_owned())
        })?;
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
            contrast::mark(pixels, region.size, &mut self.marks);
            let samples = sweep.samples.end..sweep.samples.end + settings.adaptive_samples;
            Sweep { samples, marks: Some(&self.marks), ..sweep }.run(&mut stages, pixels, guide, &mut stats);
        }
        stats
    }
}

impl Sweep<'_> {
    fn run(&self, stages: &mut [Stage<'_>], pixels: &mut [Pixel], guide: &mut [Pixel], stats: &mut Stats) {
        let share = (self.samples.end as f32).sqrt().recip().max(LEAST_SHARE);
        stages.iter_mut().for_each(|stage| stage.cone.share = share);
        let (stages, size) = (&*stages, self.region.size);
        let band_length = (size.x * TILE) as usize;
        let guides = guide.chunks_mut(band_length).chain(std::iter::repeat_with(Default::default));
        let bands: Vec<Mutex<[&mut [Pixel]; 2]>> =
            pixels.chunks_mut(band_length).zip(guides).map(|(pixels, guide)| Mutex::new([pixels, guide])).collect();
        let runs = bands.len() * size.x.div_ceil(TILE * RUN) as usize;
        let next_run = AtomicUsize::new(0);
        let counts = rayon::broadcast(|thread| {
            let _span = info_span!("tiles").entered();
            let mut tile = self.tiles[thread.index()].lock().unwrap_or_else(PoisonError::into_inner);
            let (mut rays, mut steps) = (0, 0);
            loop {
                let run = next_run.fetch_add(1, Ordering::Relaxed);
                if run >= runs || stages[0].cancelled.load(Ordering::Relaxed) {
                    return (rays, steps);
                }
                // Consecutive runs lie in different bands, so that threads seldom want the same lock.
                let (band, left) = (run % bands.len(), (run / bands.len()) as u32 * TILE * RUN);
                for x in (left..size.x.min(left + TILE * RUN)).step_by(TILE as usize) {
                    let counts = self.expose(&mut tile, stages, UVec2::new(x, band as u32 * TILE), &bands[band]);
                    (rays, steps) = (rays + counts.0, steps + counts.1);
                }
            }
        });
        for (rays, steps) in counts {
            (stats.rays, stats.steps) = (stats.rays + rays, stats.steps + steps);
        }
    }

    /// Renders the tile at a place in the region. Returns its numbers of rays and of steps.
    fn expose(
        &self,
        tile: &mut Tile,
        stages: &[Stage<'_>],
        place: UVec2,
        band: &Mutex<[&mut [Pixel]; 2]>,
    ) -> (u64, u64) {
        let (size, level) = (self.region.size, stages[0].settings.simd.level);
        let mut rays = match self.marks {
            Some(marks) => marks[(place.y / TILE * size.x.div_ceil(TILE) + place.x / TILE) as usize],
            None => rays_within(size - place),
        };
        if packets_of(&rays) == 0 {
            return (0, 0);
        }
        let (corner, samples) = (self.region.corner + place, self.samples.clone());
        let steps = dispatch!(level, simd => tile.render(simd, stages, self.coverings, corner, &mut rays, samples));

        let (width, left) = (size.x as usize, place.x as usize);
        let [pixels, guide] = &mut *band.lock().unwrap_or_else(PoisonError::into_inner);
        if self.samples.start == 0 {
            dispatch!(level, simd => tile.pixels.copy_to(simd, Rows { band: pixels, width, left }));
            dispatch!(level, simd => tile.guide.copy_to(simd, Rows { band: guide, width, left }));
        } else {
            let weight = self.samples.len() as f32 / self.samples.end as f32;
            tile.pixels.blend_into(Rows { band: pixels, width, left }, &rays, weight);
        }
        (rays.iter().map(|lanes| u64::from(lanes.count_ones())).sum::<u64>() * self.samples.len() as u64, steps)
    }
}
