//! Where the rays of a whole picture go, whatever geometry is in the way. It is made of square patches, in each of
//! which 4×4 rays are interpolated bicubically. A patch is split until that is accurate.

use std::array::from_fn;
use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_simd::{LANES, Lanes, Lanes3, splat};
use geodesic_trace::{BLOCK, PacketPath, TILE};
use glam::{UVec2, Vec2, Vec3, Vec3A};
use rayon::prelude::*;

use super::square::{Square, third_difference};
use crate::frame_context::FrameContext;
use crate::picture::Region;

/// A patch is split if its [roughness](Patch::roughness) is more than this many pixels, and is of no use above the second.
const SMOOTH: f32 = 1.5;
pub const ROUGHEST: f32 = 8.0;

/// A block that takes more than its share of the memory has its paths simplified, with these errors in pixels in turn.
const PATH_ERRORS: [f32; 2] = [0.02, 0.15];

/// A field with a radius of fewer pixels than this may lie between a patch's rays.
pub const SMALL_FIELD: f32 = 32.0;

#[derive(Default)]
pub struct PathMap {
    /// Row by row, from the region's corner.
    pub blocks: Vec<Block>,
    pub region: Region,
    /// The size of the film.
    pub size: UVec2,
    /// Of each world. The paths are relative to them.
    pub eyes: Vec<Vec3>,
    /// The width of a pixel at the eye, and how much it grows in a metre.
    pub pixel: (f32, f32),
}

#[derive(Default)]
pub struct Block {
    /// While it is traced, only the first `count` are in use.
    patches: Vec<Patch>,
    count: usize,
    /// The patch of each of its tiles.
    by_tile: [u8; LANES],
}

#[derive(Default)]
pub struct Patch {
    pub square: Square,
    /// How far from its middle it can be interpolated, along each axis. That is further for a smoother one.
    pub reach: f32,
    pub path: PacketPath,
}

impl PathMap {
    /// Returns false, and is of no use, if it would take more than `most_bytes`. It must be called in the renderer's pool.
    pub fn trace(&mut self, frame: &FrameContext<'_>, region: Region, most_bytes: usize) -> bool {
        (self.region, self.size, self.pixel) = (region, frame.settings.size, frame.camera_rays.pixel());
        self.eyes = frame.worlds.iter().map(|world| world.eye).collect();
        let columns = self.columns() as u32;
        self.blocks.resize_with((columns * region.size.y.div_ceil(BLOCK)) as usize, Block::default);
        let (bytes, bytes_for_a_block) = (AtomicUsize::new(0), most_bytes / self.blocks.len());
        self.blocks.par_iter_mut().with_max_len(2).enumerate().all(|(index, block)| {
            let corner = region.corner + UVec2::new(index as u32 % columns, index as u32 / columns) * BLOCK;
            block.count = 0;
            block.cover(frame, region, corner, BLOCK);
            let mut own = block.shrink();
            for error in PATH_ERRORS {
                if own > bytes_for_a_block {
                    block.simplify(frame, error);
                    own = block.shrink();
                }
            }
            bytes.fetch_add(own, Ordering::Relaxed) + own <= most_bytes
        })
    }

    /// Of blocks.
    pub fn columns(&self) -> usize {
        self.region.size.x.div_ceil(BLOCK) as usize
    }

    /// The one that is nearest to a place on the film.
    #[inline(always)]
    pub fn patch_at(&self, place: Vec2) -> &Patch {
        let tile = (place - self.region.corner.as_vec2()).as_uvec2().min(self.region.size - 1) / TILE;
        let block = &self.blocks[(tile.y / 4) as usize * self.columns() + (tile.x / 4) as usize];
        &block.patches[usize::from(block.by_tile[(tile.y % 4 * 4 + tile.x % 4) as usize])]
    }

    /// The width of a pixel after a straight path.
    #[inline(always)]
    pub fn pixel_at(&self, length: f32) -> f32 {
        self.pixel.0 + self.pixel.1 * length
    }
}

impl Block {
    pub fn patches(&self) -> &[Patch] {
        &self.patches
    }

    /// Frees the memory that it does not use, and returns the bytes that are left.
    fn shrink(&mut self) -> usize {
        self.patches.truncate(self.count);
        self.patches.shrink_to_fit();
        self.patches.iter_mut().map(|patch| size_of::<Patch>() + patch.path.shrink()).sum()
    }

    fn simplify(&mut self, frame: &FrameContext<'_>, error: f32) {
        let ((width, growth), level) = (frame.camera_rays.pixel(), frame.settings.simd.level);
        for patch in &mut self.patches {
            dispatch!(level, simd => patch.path.simplify(simd, (error * width, error * growth)));
        }
    }

    fn cover(&mut self, frame: &FrameContext<'_>, region: Region, corner: UVec2, side: u32) {
        if !(corner - region.corner).cmplt(region.size).all() {
            return;
        }
        self.patches.resize_with(self.patches.len().max(self.count + 1), Patch::default);
        let patch = &mut self.patches[self.count];
        patch.square = Square { corner, side };
        let places = dispatch!(frame.settings.simd.level, simd => patch.square.places(simd).map(Lanes::of));
        patch.path.follow_grid(&frame.worlds, &frame.camera_rays, Vec2::ZERO, &places);
        let roughness = dispatch!(frame.settings.simd.level, simd => patch.last_roughness(simd, frame));
        patch.reach = side as f32 * if roughness < SMOOTH / 8.0 { 0.8 } else { 0.6 };
        if side > TILE && roughness > SMOOTH {
            for quarter in [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE] {
                self.cover(frame, region, corner + quarter * (side / 2), side / 2);
            }
            return;
        }
        for tile in patch.tiles(region).map(|corner| (corner - region.corner) / TILE % 4) {
            self.by_tile[(tile.y * 4 + tile.x) as usize] = self.count as u8;
        }
        self.count += 1;
    }
}

impl Patch {
    /// The corners of those of its tiles that are in a region.
    pub fn tiles(&self, region: Region) -> impl Iterator<Item = UVec2> + use<> {
        let (corner, across) = (self.square.corner, self.square.side / TILE);
        let corners = (0..across * across).map(move |tile| corner + UVec2::new(tile % across, tile / across) * TILE);
        corners.filter(move |corner| (corner - region.corner).cmplt(region.size).all())
    }

    /// Beyond all fields.
    #[simd]
    fn last_roughness<S: Simd>(&self, simd: S, frame: &FrameContext<'_>) -> f32 {
        let length = (4.0 * self.path.last_lengths().get(simd).reduce_max()).max(1.0);
        let (sample, (width, growth)) = (self.path.sample(splat(simd, length)), frame.camera_rays.pixel());
        sample.common_world().map_or(f32::INFINITY, |_| self.roughness(&sample.position, width + growth * length))
    }

    /// The greatest third difference between its rays' positions, in pixels. An unbent one is `pixel` wide there.
    #[inline(always)]
    pub fn roughness(&self, positions: &Lanes3, pixel: f32) -> f32 {
        let points: [Vec3A; LANES] = from_fn(|lane| positions.lane(lane) / pixel);
        let widest = points[0].distance_squared(points[3]).max(points[0].distance_squared(points[12])).sqrt();
        third_difference(&points) / (widest / self.square.side as f32).max(1.0)
    }
}

/// The number of the tile at a corner, among those of its row of blocks.
pub fn tile_in_band(region: Region, corner: UVec2) -> usize {
    let at = (corner - region.corner) / TILE;
    (at.y % (BLOCK / TILE) * region.tiles().x + at.x) as usize
}
