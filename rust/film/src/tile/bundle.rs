//! Follows a square of rays by sixteen samples, and interpolates the rest.

use std::sync::atomic::Ordering;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::Status;
use glam::Vec3A;

use super::flight::Flight;
use super::layout::{BundleLayout, MIDDLE, Square, interpolate_vector};
use super::tracer::{Tracer, is_clear, leave_scene, set_chords};
use crate::intersect::{Interpolation, Target, interpolate, packets_of};
use crate::lanes::{ALL, F, LANES, V3, each, splat};
use crate::stage::Stage;
use crate::transport::{Pieces, Rays, Scope, advance};

impl Tracer {
    /// `None` if the rays still open must start again in smaller squares. Those that have ended keep their endings.
    #[simd]
    pub(super) fn trace_bundle<S: Simd>(&mut self, simd: S, stages: &[Stage<'_>], square: Square) -> Option<()> {
        let (layout, packets) = (BundleLayout::of_side(square.side), square.packets());
        if packets & packets_of(&self.open) == 0 {
            return Some(());
        }
        self.veils.forget(packets, &self.open);
        let (mut flight, stuck) = Flight::launch(simd, stages, self.origin + square.middle(), &layout.samples);
        if stuck != 0 || flight.crossings != [flight.crossings[0]; LANES] || flight.world != [flight.world[0]; LANES] {
            return None;
        }
        let mut stage = &stages[usize::from(flight.world[0])];
        let mut status = Status::Exhausted;
        while status == Status::Exhausted && packets & packets_of(&self.open) != 0 {
            let (medium, before) = (stage.medium, flight.rays);
            let budget = medium.accuracy.budget * f32::from(flight.crossings[0] + 1);
            if flight.steps[0] >= budget || stage.cancelled.load(Ordering::Relaxed) {
                break;
            }
            let ended =
                advance(simd, stage.scene, medium, &mut self.around, &mut flight.rays, ALL, Scope::Bundle(MIDDLE))?;
            if ended.absorbed != 0 {
                status = Status::Absorbed;
                break;
            }
            if ended.crossing != 0 {
                if flight.cross(stages, ALL, ended.wormhole) != 0 {
                    break;
                }
                stage = &stages[usize::from(flight.world[0])];
                positions_fit(layout, stage, &flight.rays)?;
                continue;
            }
            flight.steps += 1.0;
            let mut after = flight.rays;
            if ended.escaped != 0 {
                status = Status::Escaped;
                fits(layout, after.direction, splat(simd, medium.accuracy.direction_error))?;
                let small_fields = medium.has_small_fields().then_some(medium.extent);
                let Some(end) = leave_scene(&stage.target(), &after, ALL, small_fields) else { break };
                after = end;
            }
            self.around.gather_small(stage.scene, medium, [&before, &after], &mut self.small);
            if ended.extra_chords > 0 && self.small.is_empty() && is_clear(&stage.target(), &before, &after, ALL) {
                positions_fit(layout, stage, &after)?;
                continue;
            }
            let (pieces, mut start) = (Pieces::new(&before, &after, ended.extra_chords, MIDDLE), before);
            for piece in 1..=pieces.count {
                let end = pieces.end(piece);
                positions_fit(layout, stage, &end)?;
                self.cast_bundle(stage, square, &flight, [&start, &end]);
                if packets & packets_of(&self.open) == 0 {
                    return Some(());
                }
                start = end;
            }
        }

        for packet in each(packets & packets_of(&self.open)) {
            let (weights, open) = (&layout.weights[packet], std::mem::take(&mut self.open[packet]));
            let vector = if status == Status::Escaped {
                interpolate_vector(weights, flight.rays.direction).normalize()
            } else {
                V3::splat(simd, Vec3A::ZERO)
            };
            let length = interpolate(simd, weights, &flight.rays.length);
            self.endings[packet].record(open, status, vector, length, flight.steps);
            if stage.tracks_shift || flight.world[0] != 0 {
                self.endings[packet].record_world(open, flight.world[0], interpolate(simd, weights, &flight.shift));
            }
        }
        Some(())
    }

    /// Ends the rays that meet something in a step.
    #[inline(always)]
    fn cast_bundle<S: Simd>(&mut self, stage: &Stage<'_>, square: Square, flight: &Flight<S>, ends: [&Rays<S>; 2]) {
        let (simd, layout, target) =
            (flight.steps.simd, BundleLayout::of_side(square.side), Target { near: self.near, ..stage.target() });
        if set_chords(&mut self.samples, &target, ends[0], ends[1], ALL) {
            let packets = square.packets();
            let live = std::array::from_fn(|packet| if packets & 1 << packet != 0 { self.open[packet] } else { 0 });
            let interpolation = Interpolation { samples: &self.samples, weights: &layout.weights };
            let grid = square.grid(simd, &layout.samples, &self.samples);
            self.caster.cast(simd, &target, &live, Some(&grid), Some(&interpolation));
            if !self.caster.veils.is_empty() {
                self.veils.take(simd, stage, &mut self.caster, flight, Some(&layout.weights));
            }
        } else {
            self.caster.found = [0; LANES];
        }
        if !self.small.is_empty() || !stage.scene.instances.discs.is_empty() {
            self.meet_in_bundle(simd, stage, square, flight, ends);
        }
        for packet in each(packets_of(&self.caster.found)) {
            self.record_hits(stage, packet, flight.steps);
            let (found, endings) = (self.caster.found[packet], &mut self.endings[packet]);
            if stage.tracks_shift || flight.world[0] != 0 {
                endings.record_world(found, flight.world[0], interpolate(simd, &layout.weights[packet], &flight.shift));
            }
            self.open[packet] &= !found;
        }
    }
}

#[inline(always)]
fn positions_fit<S: Simd>(layout: &BundleLayout, stage: &Stage<'_>, rays: &Rays<S>) -> Option<()> {
    let rounding = rays.position.magnitude() * 1e-6;
    fits(layout, rays.position, rays.length.mul_add(stage.medium.accuracy.position_error, rounding))
}

/// `Some` if the check rays' values are within `allowed` of where the grid puts them.
#[inline(always)]
fn fits<S: Simd>(layout: &BundleLayout, values: V3<S>, allowed: F<S>) -> Option<()> {
    let error = interpolate_vector(&layout.check_weights, values) - values;
    error.dot(error).simd_le(allowed * allowed).all_true().then_some(())
}
