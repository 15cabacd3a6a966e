//! Follows a batch's rays to their ends. A grid's take their block's path, or else one for their tile, then one for
//! each quarter of it. What is left goes packet by packet.

mod bundle;
mod packet;
mod volume_hits;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_raycast::{CastMode, Chords, RayCaster, RayKind, RaySet, packets_of};
use geodesic_simd::{Bits, F, LANES, each_bit, mask};
use glam::UVec2;

use crate::block_paths::BlockPaths;
use crate::bundle_path::BundlePath;
use crate::layout::{Square, TILE};
use crate::ray_batch::{RayBatch, RayStarts};
use crate::ray_packet::StoredPacket;
use crate::results::RayResults;
use crate::step::ActiveFields;
use crate::transparent_hits::TransparentHits;
use crate::world::World;

/// One thread's working memory, and the results of the last batch.
#[derive(Default)]
pub struct Tracer {
    pub tile: TileTracer,
    blocks: BlockPaths,
    own_path: BundlePath,
}

#[derive(Default)]
pub struct TileTracer {
    pub results: [RayResults; LANES],
    pub caster: RayCaster,
    pub transparent_hits: TransparentHits,
    /// The path length before which its rays see no triangle.
    near: f32,
    ray_kind: RayKind,
    /// The rays of each packet are neighbours on a grid.
    is_grid: bool,
    /// The rays that have neither ended nor left their bundle.
    open: RaySet,
    /// The rays that have left their bundle; where they wait; and the worlds and rows of the small fields that took
    /// any.
    split_off: RaySet,
    stored: [StoredPacket; LANES],
    entered: [Vec<(u8, usize)>; LANES],

    samples: Chords,
    active: ActiveFields,
    /// The compact fields that a packet's rays may be in.
    small: Vec<usize>,
    /// The small fields that some packets may meet on a segment.
    in_reach: Vec<(usize, Bits)>,
}

impl Tracer {
    /// Call this whenever the worlds or the grid change. Until then, neighbouring tiles share their paths.
    pub fn clear_paths(&mut self) {
        self.blocks.clear();
    }

    /// Traces those of the batch's rays that are in `rays`. `worlds` are all the worlds of a snapshot, by scene id.
    /// Triangles that are nearer than `near` along the path are passed, as are those that the worlds' options leave
    /// out.
    pub fn trace(&mut self, worlds: &[World<'_>], batch: RayBatch<'_>, rays: &RaySet, near: f32) {
        self.trace_as(RayKind::Primary, [worlds; 2], batch, rays, near.max(worlds[0].options.near));
    }

    /// As [`trace`](Self::trace), and the transparent hits also have the surfaces that are on top of all others.
    /// `on_top` are the worlds [for those](World::for_surfaces_on_top).
    pub fn trace_with_surfaces_on_top(
        &mut self,
        [worlds, on_top]: [&[World<'_>]; 2],
        batch: RayBatch<'_>,
        rays: &RaySet,
    ) {
        self.trace_as(RayKind::OnTop, [worlds, on_top], batch, rays, worlds[0].options.near);
        self.tile.transparent_hits.keep_on_top();
        self.trace(worlds, batch, rays, 0.0);
        self.tile.transparent_hits.add_those_on_top();
    }

    /// For rays that leave mirrors and glass.
    pub fn trace_secondary(&mut self, worlds: &[World<'_>], starts: &[RayStarts; LANES], rays: &RaySet) {
        self.trace_as(RayKind::Secondary, [worlds; 2], RayBatch::Packets(starts), rays, 0.0);
    }

    /// The paths that tiles share are found in the first worlds, and all else is done in the second.
    fn trace_as(
        &mut self,
        ray_kind: RayKind,
        worlds: [&[World<'_>]; 2],
        batch: RayBatch<'_>,
        rays: &RaySet,
        near: f32,
    ) {
        let tile = &mut self.tile;
        (tile.near, tile.ray_kind, tile.open, tile.split_off) = (near, ray_kind, *rays, [0; LANES]);
        tile.is_grid = matches!(batch, RayBatch::Grid { .. });
        tile.results.iter_mut().for_each(RayResults::clear);
        tile.transparent_hits.clear();
        tile.entered.iter_mut().for_each(Vec::clear);
        dispatch!(worlds[0][0].options.simd.level, simd => self.trace_batch(simd, worlds, batch));
    }

    #[simd]
    fn trace_batch<S: Simd>(&mut self, simd: S, [whole_worlds, worlds]: [&[World<'_>]; 2], batch: RayBatch<'_>) {
        let Self { tile, blocks, own_path } = self;
        if let RayBatch::Grid { grid, corner } = batch {
            let whole = Square { corner: UVec2::ZERO, side: TILE };
            if let Some((path, weights)) = blocks.path_of(simd, whole_worlds, &mut tile.caster, grid, corner) {
                tile.follow(simd, worlds, whole, path, Some(&weights));
            } else if !tile.trace_bundle(simd, worlds, (grid, corner), whole, own_path, None) {
                let branch_point = own_path.branch_point;
                for place in [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE] {
                    let quarter = Square { corner: place * (TILE / 2), side: TILE / 2 };
                    tile.trace_bundle(simd, worlds, (grid, corner), quarter, own_path, branch_point.as_ref());
                }
            }
        }
        for packet in each_bit(packets_of(&tile.open) | packets_of(&tile.split_off)) {
            tile.trace_packet(simd, worlds, batch, packet);
        }
    }
}

impl TileTracer {
    /// Ends the rays of a packet that the caster has found a hit for.
    #[inline(always)]
    fn record_hits<S: Simd>(&mut self, world: &World<'_>, packet: usize, steps: F<S>) {
        let (simd, caster, results) = (steps.simd, &self.caster, &mut self.results[packet]);
        let (found, chords, hits) = (caster.found[packet], &caster.chords[packet], &caster.hits[packet]);
        results.record_hits(found, chords, hits, steps);
        if world.options.mode != CastMode::Nearest {
            let footprint = chords.footprint(hits.t.get(simd), caster.valid_lanes[packet], &world.options.cone);
            results.footprint.set_where(mask(simd, found), &footprint);
        }
    }
}
