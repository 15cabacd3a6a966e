//! What a step's rays meet besides triangles: discs, and the small fields that take them out of a bundle.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3A;

use super::discs::{Nearest, plates};
use super::flight::Flight;
use super::layout::{BundleLayout, MIDDLE, Square, interpolate_rays, interpolate_vector};
use super::tracer::Tracer;
use crate::intersect::{interpolate, packets_of};
use crate::lanes::{Bits, F, LANES, Mask, V3, bits, each, mask, splat};
use crate::stage::Stage;
use crate::transport::{Arcs, Rays};

/// The chords through the middles of a bundle's packets, and how far the packets' other rays are from them.
struct Middles<S: Simd> {
    from: V3<S>,
    chord: V3<S>,
    inverse_square: F<S>,
    spread: [f32; 2],
}

impl<S: Simd> Middles<S> {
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
        let miss = to_center.toward(self.chord, -t);
        let reach = t.mul_add(self.spread[1] - self.spread[0], self.spread[0] + radius) * 1.05;
        bits(miss.dot(miss).simd_le(reach * reach))
    }
}

impl Tracer {
    /// Follows the cast of a bundle's step. Rays that meet a disc before any triangle end on it, and those that meet a
    /// small field first are parked at its surface.
    #[simd]
    pub(super) fn meet_in_bundle<S: Simd>(
        &mut self,
        simd: S,
        stage: &Stage<'_>,
        square: Square,
        before: &Rays<S>,
        flight: &Flight<S>,
        small: &[usize],
    ) {
        let after = &flight.rays;
        let (medium, packets) = (stage.medium, square.packets() & packets_of(&self.open));
        let is_straight = (after.direction - before.direction).magnitude().reduce_max() == 0.0;
        let sag = if is_straight { 0.0 } else { 2.0 * medium.accuracy.sag * after.length.reduce_max() };
        let middles = Middles::new(square, before, after, sag);
        let mut by_discs = 0;
        for plate in plates(stage) {
            if plate.may_part(before, after) {
                by_discs |=
                    middles.near(plate.center, stage.scene.instances.world_bounds[plate.instance].extents().length());
            }
        }
        self.in_reach.clear();
        let mut by_fields = 0;
        for &field in small {
            let near = middles.near(medium.source(field).center, medium.source(field).reach) & packets;
            by_fields |= near;
            self.in_reach.extend((near != 0).then_some((field, near)));
        }

        for packet in each((by_discs | by_fields) & packets) {
            let weights = &BundleLayout::of_side(square.side).weights[packet];
            let arcs = Arcs::between(&interpolate_rays(weights, before), &interpolate_rays(weights, after));
            let (live, shift) = (self.open[packet], interpolate(simd, weights, &flight.shift));
            let mut nearest = self.nearest_triangles(simd, packet);
            if by_discs & 1 << packet != 0 {
                for plate in plates(stage) {
                    plate.meet(stage, &arcs, live, &mut nearest);
                }
            }
            let strays = self.park_strays(stage, packet, &arcs, sag, &Flight { shift, ..*flight }, nearest.t);
            nearest.on_disc &= !strays;
            self.end_on_discs(stage, packet, &arcs, &nearest, shift, flight.steps);
        }
    }

    /// The same for a packet's step, in which small fields need no care.
    #[simd]
    pub(super) fn meet_in_packet<S: Simd>(
        &mut self,
        simd: S,
        stage: &Stage<'_>,
        packet: usize,
        flight: &Flight<S>,
        ends: [&Rays<S>; 2],
        lanes: Bits,
    ) {
        let (arcs, mut nearest) = (Arcs::between(ends[0], ends[1]), self.nearest_triangles(simd, packet));
        for plate in plates(stage) {
            plate.meet(stage, &arcs, lanes, &mut nearest);
        }
        self.end_on_discs(stage, packet, &arcs, &nearest, flight.shift, flight.steps);
    }

    #[inline(always)]
    fn nearest_triangles<S: Simd>(&self, simd: S, packet: usize) -> Nearest<S> {
        let t = mask(simd, self.caster.found[packet]).select(self.caster.hits[packet].t.get(simd), splat(simd, 2.0));
        Nearest { t, on_disc: 0, instance: [0; LANES], from_above: 0 }
    }

    /// Returns the rays that enter a small field before `limit`.
    #[inline(always)]
    fn park_strays<S: Simd>(
        &mut self,
        stage: &Stage<'_>,
        packet: usize,
        arcs: &Arcs<S>,
        sag: f32,
        flight: &Flight<S>,
        limit: F<S>,
    ) -> Bits {
        let (simd, mut limit, mut strays) = (limit.simd, limit.min(1.0), 0);
        for &(field, _) in self.in_reach.iter().filter(|(_, packets)| packets & 1 << packet != 0) {
            let source = stage.medium.source(field);
            let span = source.pierced_by(arcs.from, arcs.to - arcs.from, sag);
            let t = span.enter.max(0.0);
            let entering = bits(t.simd_le(span.leave) & t.simd_lt(limit)) & self.open[packet];
            if entering == 0 {
                continue;
            }
            // The chord only finds the field. The last of the way to its surface is along the curve.
            let (position, direction) = (arcs.position(t), arcs.direction(t));
            let exact = source.pierced_by(position, direction, 0.0);
            let is_close: Mask<S> = exact.enter.simd_le(exact.leave) & exact.enter.abs().simd_le(4.0 * sag);
            let rest = is_close.select(exact.enter, splat(simd, 0.0));
            let mut rays = Rays::new(position.toward(direction, rest), direction);
            rays.length = arcs.length.mul_add(t, arcs.travelled) + rest;
            self.parked[packet].set_where(entering, &Flight { rays, ..*flight });
            self.veils.cut(packet, entering, rays.length);
            (limit, strays) = (mask(simd, entering).select(t, limit), strays | entering);
            self.entered[packet].push((flight.world[0], field));
        }
        self.strays[packet] |= strays;
        self.open[packet] &= !strays;
        self.caster.found[packet] &= !strays;
        strays
    }
}
