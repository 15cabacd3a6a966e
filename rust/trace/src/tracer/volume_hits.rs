//! What a step's rays meet besides triangles: discs, and the small fields that take them out of a bundle.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_optics::RayStatus;
use geodesic_raycast::{interpolate, packets_of};
use geodesic_simd::{Bits, F, LANES, Mask, V3, bits, each_bit, mask, splat};
use glam::Vec3A;

use super::TileTracer;
use crate::discs::{NearestDiscHits, visible_discs};
use crate::layout::{BundleLayout, Square, interpolate_rays, interpolate_vector};
use crate::ray_packet::RayPacket;
use crate::rays::Rays;
use crate::step::MIDDLE;
use crate::step_curve::StepCurves;
use crate::world::World;

/// The chords through the middles of a bundle's packets, and how far the packets' other rays are from them.
struct PacketAxes<S: Simd> {
    from: V3<S>,
    chord: V3<S>,
    inverse_square: F<S>,
    spread: [f32; 2],
}

impl<S: Simd> PacketAxes<S> {
    #[inline(always)]
    fn new(square: Square, before: &Rays<S>, after: &Rays<S>, sag: f32) -> Self {
        let weights = &BundleLayout::of_side(square.side).middle_weights;
        let from = interpolate_vector(weights, before.position);
        let chord = interpolate_vector(weights, after.position) - from;
        let share = 4.5 / (square.side - 1) as f32;
        let (near, far) = (before.position.relative_to(MIDDLE), after.position.relative_to(MIDDLE));
        let spread = [near.dot(near).reduce_max().sqrt() * share + sag, far.dot(far).reduce_max().sqrt() * share + sag];
        Self { from, chord, inverse_square: chord.dot(chord).max(1e-30).recip(), spread }
    }

    /// The packets that may meet a sphere.
    #[inline(always)]
    fn near(&self, center: Vec3A, radius: f32) -> Bits {
        let to_center = V3::splat(self.from.x.simd, center) - self.from;
        let t = (to_center.dot(self.chord) * self.inverse_square).max(0.0).min(1.0);
        let miss = to_center.add_scaled(self.chord, -t);
        let reach = t.mul_add(self.spread[1] - self.spread[0], self.spread[0] + radius) * 1.05;
        bits(miss.dot(miss).simd_le(reach * reach))
    }
}

impl TileTracer {
    /// Follows the cast of a bundle's step. Rays that meet a disc before any triangle end on it, and those that meet a
    /// small field first are stored at its surface.
    #[simd]
    pub(super) fn volume_hits_in_bundle<S: Simd>(
        &mut self,
        simd: S,
        world: &World<'_>,
        square: Square,
        before: &Rays<S>,
        ray_packet: &RayPacket<S>,
        small: &[usize],
    ) {
        let after = &ray_packet.rays;
        let (medium, packets) = (world.medium, square.packets() & packets_of(&self.open));
        let is_straight = (after.direction - before.direction).max_abs().reduce_max() == 0.0;
        let sag = if is_straight { 0.0 } else { 2.0 * medium.accuracy.sag * after.length.reduce_max() };
        let middles = PacketAxes::new(square, before, after, sag);
        let mut by_discs = 0;
        for disc in visible_discs(world) {
            if disc.may_be_crossed(before, after) {
                by_discs |=
                    middles.near(disc.center, world.scene.instances.world_bounds[disc.instance].extents().length());
            }
        }
        self.in_reach.clear();
        let mut by_fields = 0;
        for &field in small {
            let near = middles.near(medium.source(field).center, medium.source(field).reach) & packets;
            by_fields |= near;
            self.in_reach.extend((near != 0).then_some((field, near)));
        }

        for packet in each_bit((by_discs | by_fields) & packets) {
            let weights = &BundleLayout::of_side(square.side).weights[packet];
            let curves = StepCurves::between(&interpolate_rays(weights, before), &interpolate_rays(weights, after));
            let (live, shift) = (self.open[packet], interpolate(simd, weights, &ray_packet.shift));
            let mut nearest = self.nearest_triangles(simd, packet);
            if by_discs & 1 << packet != 0 {
                for disc in visible_discs(world) {
                    disc.intersect(world, &curves, live, &mut nearest);
                }
            }
            let split_off =
                self.split_off_rays(world, packet, &curves, sag, &RayPacket { shift, ..*ray_packet }, nearest.t);
            nearest.on_disc &= !split_off;
            self.end_on_discs(world, packet, &curves, &nearest, shift, ray_packet.steps);
        }
    }

    /// The same for a packet's step, in which small fields need no care.
    #[simd]
    pub(super) fn volume_hits_in_packet<S: Simd>(
        &mut self,
        simd: S,
        world: &World<'_>,
        packet: usize,
        ray_packet: &RayPacket<S>,
        ends: [&Rays<S>; 2],
        lanes: Bits,
    ) {
        let (curves, mut nearest) = (StepCurves::between(ends[0], ends[1]), self.nearest_triangles(simd, packet));
        for disc in visible_discs(world) {
            disc.intersect(world, &curves, lanes, &mut nearest);
        }
        self.end_on_discs(world, packet, &curves, &nearest, ray_packet.shift, ray_packet.steps);
    }

    #[inline(always)]
    fn end_on_discs<S: Simd>(
        &mut self,
        world: &World<'_>,
        packet: usize,
        curves: &StepCurves<S>,
        nearest: &NearestDiscHits<S>,
        shift: F<S>,
        steps: F<S>,
    ) {
        let NearestDiscHits { t, on_disc, .. } = *nearest;
        if on_disc == 0 {
            return;
        }
        let (results, chosen) = (&mut self.results[packet], mask(t.simd, on_disc));
        results.record(on_disc, RayStatus::Hit, curves.position(t), curves.length.mul_add(t, curves.travelled), steps);
        results.record_world(on_disc, world.scene.scene_id.0 as u8, shift);
        results.footprint.heading.set_where(chosen, curves.direction(t));
        results.statuses.on_disc |= on_disc;
        let hits = &mut results.hits;
        each_bit(on_disc).for_each(|lane| (hits.instance[lane], hits.triangle[lane]) = (nearest.instance[lane], 0));
        hits.weights.iter_mut().for_each(|weights| weights.set_where(chosen, splat(t.simd, 0.0)));
        hits.facing.set_where(chosen, mask(t.simd, nearest.from_above).select(splat(t.simd, 1.0), splat(t.simd, -1.0)));
        self.open[packet] &= !on_disc;
        self.caster.found[packet] &= !on_disc;
    }

    #[inline(always)]
    fn nearest_triangles<S: Simd>(&self, simd: S, packet: usize) -> NearestDiscHits<S> {
        let t = mask(simd, self.caster.found[packet]).select(self.caster.hits[packet].t.get(simd), splat(simd, 2.0));
        NearestDiscHits { t, on_disc: 0, instance: [0; LANES], from_above: 0 }
    }

    /// Returns the rays that enter a small field before `limit`.
    #[inline(always)]
    fn split_off_rays<S: Simd>(
        &mut self,
        world: &World<'_>,
        packet: usize,
        curves: &StepCurves<S>,
        sag: f32,
        ray_packet: &RayPacket<S>,
        limit: F<S>,
    ) -> Bits {
        let (simd, mut limit, mut split_off) = (limit.simd, limit.min(1.0), 0);
        for &(field, _) in self.in_reach.iter().filter(|(_, packets)| packets & 1 << packet != 0) {
            let source = world.medium.source(field);
            let span = source.intersect_lines(curves.from, curves.to - curves.from, sag);
            let t = span.enter.max(0.0);
            let entering = bits(t.simd_le(span.leave) & t.simd_lt(limit)) & self.open[packet];
            if entering == 0 {
                continue;
            }
            // The chord only finds the field. The last of the way to its surface is along the curve.
            let (position, direction) = (curves.position(t), curves.direction(t));
            let exact = source.intersect_lines(position, direction, 0.0);
            let is_close: Mask<S> = exact.enter.simd_le(exact.leave) & exact.enter.abs().simd_le(4.0 * sag);
            let rest = is_close.select(exact.enter, splat(simd, 0.0));
            let mut rays = Rays::new(position.add_scaled(direction, rest), direction);
            rays.length = curves.length.mul_add(t, curves.travelled) + rest;
            self.stored[packet].set_where(entering, &RayPacket { rays, ..*ray_packet });
            self.transparent_hits.cut(packet, entering, rays.length);
            (limit, split_off) = (mask(simd, entering).select(t, limit), split_off | entering);
            self.entered[packet].push((ray_packet.scene_id[0], field));
        }
        self.split_off[packet] |= split_off;
        self.open[packet] &= !split_off;
        self.caster.found[packet] &= !split_off;
        split_off
    }
}
