//! One pass of the threads over a region: hands them tiles, and gathers their pixels.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use fearless_simd::dispatch;
use geodesic_raycast::{RaySet, packets_of};
use geodesic_simd::each_bit;
use geodesic_trace::{BLOCK, TILE, rays_within};
use glam::UVec2;
use tracing::info_span;

use crate::cell::TileCells;
use crate::frame_context::FrameContext;
use crate::hybrid::FieldRegions;
use crate::picture::{Pixel, Region, Stats};
use crate::tile::{Rows, Tile};

const TILES_IN_BLOCK: u32 = (BLOCK / TILE).pow(2);

/// Where a region's tiles go. Only the pixels need be there.
pub struct Target<'a> {
    pub pixels: &'a mut [Pixel],
    pub guide: &'a mut [Pixel],
    pub cells: &'a mut [TileCells],
}

impl<'a> Target<'a> {
    /// Its parts of so many rows each, which is a whole number of tiles.
    pub fn bands(self, region: Region, rows: u32) -> impl Iterator<Item = Target<'a>> {
        fn parts<T>(all: &mut [T], length: u32) -> impl Iterator<Item = &mut [T]> {
            all.chunks_mut(length as usize).chain(std::iter::repeat_with(Default::default))
        }
        let rest = parts(self.guide, region.size.x * rows).zip(parts(self.cells, region.tiles().x * rows / TILE));
        let bands = self.pixels.chunks_mut((region.size.x * rows) as usize).zip(rest);
        bands.map(|(pixels, (guide, cells))| Target { pixels, guide, cells })
    }

    pub fn reborrow(&mut self) -> Target<'_> {
        Target { pixels: self.pixels, guide: self.guide, cells: self.cells }
    }
}

pub struct TilePass<'a> {
    pub tiles: &'a [Mutex<Box<Tile>>],
    pub field_regions: Option<&'a FieldRegions>,
    pub region: Region,
    /// Those before them are in the picture already.
    pub samples: Range<u32>,
    /// Each tile's pixels that take them, if not all do. The first samples go to whole packets.
    pub marks: Option<&'a [RaySet]>,
}

/// The tiles that are yet to be taken. A thread keeps to one block, whose path it then traces once. When no block is
/// left it helps with those that others are on, since a few blocks may hold most of the work.
struct Queue {
    region: Region,
    /// The top left block, and the number of rows.
    first: UVec2,
    rows: u32,
    next_block: AtomicU32,
    next_tiles: Vec<AtomicU32>,
}

impl Queue {
    fn new(region: Region) -> Self {
        let first = region.corner / BLOCK;
        let size = (region.corner + region.size).map(|end| end.div_ceil(BLOCK)) - first;
        let next_tiles = (0..size.element_product()).map(|_| AtomicU32::new(0)).collect();
        Self { region, first, rows: size.y, next_block: AtomicU32::new(0), next_tiles }
    }

    /// One thread's tiles, by their places in the region.
    fn places(&self) -> impl Iterator<Item = UVec2> {
        let (count, take) = (self.next_tiles.len() as u32, |next: &AtomicU32| next.fetch_add(1, Ordering::Relaxed));
        let own = std::iter::from_fn(move || Some(take(&self.next_block)).filter(|&block| block < count));
        own.chain(0..count).flat_map(move |block| {
            // Consecutive blocks lie in different bands, so that threads seldom want the same lock.
            let corner = (self.first + UVec2::new(block / self.rows, block % self.rows)) * BLOCK;
            let next = &self.next_tiles[block as usize];
            let tiles = std::iter::from_fn(move || Some(take(next)).filter(|&tile| tile < TILES_IN_BLOCK));
            // Quarter by quarter.
            let cells = tiles.map(|tile| UVec2::new(tile & 1 | tile >> 1 & 2, tile >> 1 & 1 | tile >> 2 & 2));
            let places = cells.map(move |cell| (corner + cell * TILE).wrapping_sub(self.region.corner));
            places.filter(|place| place.cmplt(self.region.size).all())
        })
    }
}

impl TilePass<'_> {
    pub fn run(&self, frame: &FrameContext<'_>, target: Target<'_>, stats: &mut Stats) {
        let bands: Vec<Mutex<Target<'_>>> = target.bands(self.region, TILE).map(Mutex::new).collect();
        let queue = Queue::new(self.region);
        let counts = rayon::broadcast(|thread| {
            let _span = info_span!("tiles").entered();
            let mut tile = self.tiles[thread.index()].lock().unwrap_or_else(PoisonError::into_inner);
            tile.clear_paths();
            let places = queue.places().take_while(|_| !frame.is_cancelled());
            let counts =
                places.map(|place| self.render_tile(&mut tile, frame, place, &bands[(place.y / TILE) as usize]));
            counts.fold((0, 0), |sums, (rays, steps)| (sums.0 + rays, sums.1 + steps))
        });
        for (rays, steps) in counts {
            (stats.rays, stats.steps) = (stats.rays + rays, stats.steps + steps);
        }
    }

    /// Renders the tile at a place in the region. Returns its numbers of rays and of steps.
    fn render_tile(
        &self,
        tile: &mut Tile,
        frame: &FrameContext<'_>,
        place: UVec2,
        band: &Mutex<Target<'_>>,
    ) -> (u64, u64) {
        let (size, level) = (self.region.size, frame.settings.simd.level);
        let mut rays = rays_within(size - place);
        if let Some(marks) = self.marks {
            let marked = &marks[(place.y / TILE * self.region.tiles().x + place.x / TILE) as usize];
            rays.iter_mut().zip(marked).for_each(|(rays, marked)| *rays &= marked);
        }
        let packets = packets_of(&rays);
        if packets == 0 {
            return (0, 0);
        }
        let (width, left) = (size.x as usize, place.x as usize);
        let lock = || band.lock().unwrap_or_else(PoisonError::into_inner);
        dispatch!(level, simd => Rows { band: lock().pixels, width, left }.prefetch(simd));
        let (corner, samples) = (self.region.corner + place, self.samples.clone());
        tile.measures_cells = samples.start == 0 && !lock().cells.is_empty();
        let steps = dispatch!(level, simd => tile.render(simd, frame, self.field_regions, corner, &mut rays, samples));

        let Target { pixels, guide, cells } = &mut *lock();
        geodesic_pool::fault_injection::point();
        if self.samples.start == 0 {
            dispatch!(level, simd => tile.pixels.copy_to(simd, packets, Rows { band: pixels, width, left }));
            dispatch!(level, simd => tile.guide.copy_to(simd, packets, Rows { band: guide, width, left }));
            if let Some(cells) = cells.get_mut(left / TILE as usize) {
                // Those beyond the picture's edge hold nothing.
                let outside = !packets_of(&rays_within(size - place));
                each_bit(packets | outside).for_each(|packet| cells[packet] = tile.cells[packet]);
            }
        } else {
            let weight = self.samples.len() as f32 / self.samples.end as f32;
            tile.pixels.blend_into(Rows { band: pixels, width, left }, &rays, weight, self.field_regions.is_some());
        }
        (rays.iter().map(|lanes| u64::from(lanes.count_ones())).sum::<u64>() * self.samples.len() as u64, steps)
    }
}
