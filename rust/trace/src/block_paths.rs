//! Squares of several tiles that share one path, so that they take its steps, and find its empty chords, once.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_raycast::{Chords, RayCaster};
use glam::{UVec2, Vec2};

use crate::bundle_path::{BundlePath, PathState};
use crate::layout::{BLOCK, BundleLayout, Layout, TILE, Weights};
use crate::ray_batch::RayGrid;
use crate::world::World;

/// The path of the block that was last asked for, and that of a quarter of one.
#[derive(Default)]
pub struct BlockPaths {
    /// Each with its middle on the grid.
    known: [(Option<Vec2>, BundlePath); 2],
}

impl BlockPaths {
    pub fn clear(&mut self) {
        self.known.iter_mut().for_each(|(middle, _)| *middle = None);
    }

    /// The widest whole path that holds a tile, and the weights that give the tile's own samples. `origin` is where
    /// the tile's top left ray is on the grid.
    #[inline(always)]
    pub fn path_of<S: Simd>(
        &mut self,
        simd: S,
        worlds: &[World<'_>],
        caster: &mut RayCaster,
        grid: &dyn RayGrid,
        origin: Vec2,
    ) -> Option<(&BundlePath, Weights)> {
        let center = origin + (TILE - 1) as f32 / 2.0;
        for ((known, path), side) in self.known.iter_mut().zip([BLOCK, BLOCK / 2]) {
            let middle = (center.as_uvec2() / side * side + UVec2::splat(side / 2)).as_vec2();
            if known.replace(middle) != Some(middle) {
                trace_block_path(simd, path, worlds, caster, grid, middle, Layout::of_block(side));
            }
            if path.state != PathState::Diverged {
                let samples = &BundleLayout::of_side(TILE).samples;
                return Some((path, samples.weights_in(simd, center - middle, side as f32 / 2.0)));
            }
        }
        None
    }
}

/// Follows a path to its end, and keeps only the segments that come near something.
#[inline(never)]
#[simd]
fn trace_block_path<S: Simd>(
    simd: S,
    path: &mut BundlePath,
    worlds: &[World<'_>],
    caster: &mut RayCaster,
    grid: &dyn RayGrid,
    middle: Vec2,
    layout: &Layout,
) {
    let mut ray_packet = path.start(simd, worlds, grid, middle, layout);
    while path.state == PathState::Open {
        path.extend(simd, worlds, &mut ray_packet);
    }
    if path.state == PathState::Diverged {
        return;
    }
    for segment in path.segments.iter_mut().filter(|segment| segment.has_triangles) {
        let [from, to] = &segment.ends;
        let chords = Chords { from: from.position, to: to.position, start: from.length, end: to.length };
        let query = worlds[usize::from(segment.payload.scene_id)].query();
        segment.has_triangles = !caster.is_clear(simd.level(), &query, &layout.grid(Vec2::ZERO, &chords));
    }
}
