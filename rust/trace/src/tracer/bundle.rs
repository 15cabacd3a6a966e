//! Takes a square of a tile's rays along a bundle's path, and interpolates them as they are needed.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_optics::RayStatus;
use geodesic_raycast::{CastQuery, Interpolation, RayKind, interpolate, packets_of, rays_in};
use geodesic_simd::{ALL, LANES, V3, each_bit, splat};
use glam::{Vec2, Vec3A};

use super::TileTracer;
use crate::bundle_path::{BundlePath, PathPoint, PathSegment, PathState, RayPayload, resume};
use crate::layout::{BundleLayout, Square, TILE, Weights, interpolate_vector};
use crate::ray_batch::RayGrid;
use crate::world::World;

impl TileTracer {
    /// Follows the square's own `path`, from the rays' origins or from the tile's `branch_point`, and no further than
    /// its rays go. Returns false if those still open must go on from its branch point: as quarters of a tile, or else
    /// as packets.
    #[simd]
    pub(super) fn trace_bundle<S: Simd>(
        &mut self,
        simd: S,
        worlds: &[World<'_>],
        (grid, corner): (&dyn RayGrid, Vec2),
        square: Square,
        path: &mut BundlePath,
        branch_point: Option<&(PathPoint, RayPayload)>,
    ) -> bool {
        if square.packets() & packets_of(&self.open) == 0 {
            return true;
        }
        let layout = BundleLayout::of_side(square.side);
        let mut ray_packet = match branch_point {
            None => path.start(simd, worlds, grid, corner + square.middle(), &layout.samples),
            Some(branch_point) => {
                let half = (TILE - 1) as f32 / 2.0;
                path.branch(simd, branch_point, &layout.samples.weights_in(simd, square.middle() - half, half))
            }
        };
        while path.state == PathState::Open {
            path.segments.clear();
            path.extend(simd, worlds, &mut ray_packet);
            if self.follow(simd, worlds, square, path, None) {
                return true;
            }
        }
        for packet in each_bit(square.packets() & packets_of(&self.open)) {
            let (open, weights) = (self.open[packet], &layout.weights[packet]);
            let Some(branch_point) = &path.branch_point else {
                self.transparent_hits.cut(packet, open, splat(simd, f32::NEG_INFINITY));
                continue;
            };
            self.transparent_hits.cut(packet, open, interpolate(simd, weights, &branch_point.0.length.0));
            if square.side < TILE {
                self.stored[packet].set_where(open, &resume(simd, branch_point, Some(weights)));
                (self.split_off[packet], self.open[packet]) = (self.split_off[packet] | open, 0);
            }
        }
        false
    }

    /// Takes the square's open rays along the segments that a path holds, and returns whether they have all ended.
    /// `weights` give the square's samples from those of a wider path.
    #[inline(never)]
    #[simd]
    pub(super) fn follow<S: Simd>(
        &mut self,
        simd: S,
        worlds: &[World<'_>],
        square: Square,
        path: &BundlePath,
        weights: Option<&Weights>,
    ) -> bool {
        for segment in
            path.segments.iter().filter(|segment| segment.has_triangles || segment.has_discs || !path.small.is_empty())
        {
            let world = &worlds[usize::from(segment.payload.scene_id)];
            self.cast_segment(simd, world, square, segment, &path.small, weights);
            if square.packets() & packets_of(&self.open) == 0 {
                return true;
            }
        }
        let PathState::StepOutcome(status) = path.state else { return false };
        let (ray_packet, scene_id) = (resume(simd, &path.end, weights), path.end.1.scene_id);
        let layout = BundleLayout::of_side(square.side);
        for packet in each_bit(square.packets() & packets_of(&self.open)) {
            let (weights, open) = (&layout.weights[packet], std::mem::take(&mut self.open[packet]));
            let vector = if status == RayStatus::Escaped {
                interpolate_vector(weights, ray_packet.rays.direction).renormalize()
            } else {
                V3::splat(simd, Vec3A::ZERO)
            };
            let length = interpolate(simd, weights, &ray_packet.rays.length);
            self.results[packet].record(open, status, vector, length, ray_packet.steps);
            if worlds[0].options.tracks_shift || scene_id != 0 {
                self.results[packet].record_world(open, scene_id, interpolate(simd, weights, &ray_packet.shift));
            }
        }
        true
    }

    /// Ends the rays that meet something on a segment.
    #[inline(always)]
    fn cast_segment<S: Simd>(
        &mut self,
        simd: S,
        world: &World<'_>,
        square: Square,
        segment: &PathSegment,
        small: &[usize],
        weights: Option<&Weights>,
    ) {
        let (layout, query) = (
            BundleLayout::of_side(square.side),
            CastQuery { near: self.near, ray_kind: self.ray_kind, ..world.query() },
        );
        let [from, to] = segment.ends.each_ref().map(|end| &end.position);
        let is_missed = self.ray_kind == RayKind::OnTop && query.is_missed_by(from.get(simd), to.get(simd), ALL, 0.0);
        if is_missed && !segment.has_discs && small.is_empty() {
            return;
        }
        let (before, ray_packet) = (segment.ends[0].rays(simd, weights), segment.ends[1].rays(simd, weights));
        let ray_packet = segment.payload.ray_packet(ray_packet, weights);
        self.caster.found = [0; LANES];
        if segment.has_triangles && ray_packet.rays.length.simd_ge(query.near * 0.99).any_true() {
            before.chords_to(&ray_packet.rays, &mut self.samples);
            let live = rays_in(&self.open, square.packets());
            let interpolation = Interpolation { samples: &self.samples, weights: &layout.weights };
            let grid = layout.samples.grid(square.middle(), &self.samples);
            self.caster.cast(simd.level(), &query, &live, Some(&grid), Some(&interpolation));
            if !self.caster.transparent_hits.is_empty() {
                self.transparent_hits.take(simd, world, &mut self.caster, &ray_packet, Some(&layout.weights));
            }
        }
        if segment.has_discs || !small.is_empty() {
            self.volume_hits_in_bundle(simd, world, square, &before, &ray_packet, small);
        }
        for packet in each_bit(packets_of(&self.caster.found)) {
            self.record_hits(world, packet, ray_packet.steps);
            let (found, results) = (self.caster.found[packet], &mut self.results[packet]);
            if world.options.tracks_shift || ray_packet.scene_id[0] != 0 {
                results.record_world(
                    found,
                    ray_packet.scene_id[0],
                    interpolate(simd, &layout.weights[packet], &ray_packet.shift),
                );
            }
            self.open[packet] &= !found;
        }
    }
}
