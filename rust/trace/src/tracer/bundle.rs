//! Takes a square of a tile's rays along a course, and interpolates them as they are needed.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::Status;
use glam::Vec3A;

use super::course::{Course, Fate, Leg, Papers, Station, resume};
use super::layout::{BundleLayout, Square, TILE, Weights, interpolate_vector};
use super::tracer::Tracer;
use crate::intersect::{Interpolation, Target, interpolate, packets_of};
use crate::lanes::{LANES, V3, each, splat};
use crate::stage::Stage;

impl Tracer {
    /// Flies the square's own `course`, from the camera or from the tile's `fork`, and no further than its rays go.
    /// Returns false if those still open must go on from its fork: as quarters of a tile, or else as strays.
    #[simd]
    pub(super) fn trace_bundle<S: Simd>(
        &mut self,
        simd: S,
        stages: &[Stage<'_>],
        square: Square,
        course: &mut Course,
        fork: Option<&(Station, Papers)>,
    ) -> bool {
        if square.packets() & packets_of(&self.open) == 0 {
            return true;
        }
        let layout = BundleLayout::of_side(square.side);
        let mut flight = match fork {
            None => course.launch(simd, stages, self.origin + square.middle(), &layout.samples),
            Some(fork) => {
                let half = (TILE - 1) as f32 / 2.0;
                course.branch(simd, fork, &layout.samples.weights_in(simd, square.middle() - half, half))
            }
        };
        while course.fate == Fate::Open {
            course.legs.clear();
            course.extend(simd, stages, &mut flight);
            if self.follow(simd, stages, square, course, None) {
                return true;
            }
        }
        for packet in each(square.packets() & packets_of(&self.open)) {
            let (open, weights) = (self.open[packet], &layout.weights[packet]);
            let Some(fork) = &course.fork else {
                self.veils.cut(packet, open, splat(simd, f32::NEG_INFINITY));
                continue;
            };
            self.veils.cut(packet, open, interpolate(simd, weights, &fork.0.length.0));
            if square.side < TILE {
                self.parked[packet].set_where(open, &resume(simd, fork, Some(weights)));
                (self.strays[packet], self.open[packet]) = (self.strays[packet] | open, 0);
            }
        }
        false
    }

    /// Takes the square's open rays along the legs that a course holds, and returns whether they have all ended.
    /// `weights` give the square's samples from those of a wider course.
    #[inline(never)]
    #[simd]
    pub(super) fn follow<S: Simd>(
        &mut self,
        simd: S,
        stages: &[Stage<'_>],
        square: Square,
        course: &Course,
        weights: Option<&Weights>,
    ) -> bool {
        for leg in course.legs.iter().filter(|leg| leg.has_triangles || leg.has_discs || !course.small.is_empty()) {
            let stage = &stages[usize::from(leg.papers.world)];
            self.cast_leg(simd, stage, square, leg, &course.small, weights);
            if square.packets() & packets_of(&self.open) == 0 {
                return true;
            }
        }
        let Fate::Ended(status) = course.fate else { return false };
        let (flight, world) = (resume(simd, &course.end, weights), course.end.1.world);
        let layout = BundleLayout::of_side(square.side);
        for packet in each(square.packets() & packets_of(&self.open)) {
            let (weights, open) = (&layout.weights[packet], std::mem::take(&mut self.open[packet]));
            let vector = if status == Status::Escaped {
                interpolate_vector(weights, flight.rays.direction).renormalize()
            } else {
                V3::splat(simd, Vec3A::ZERO)
            };
            let length = interpolate(simd, weights, &flight.rays.length);
            self.endings[packet].record(open, status, vector, length, flight.steps);
            if stages[0].tracks_shift || world != 0 {
                self.endings[packet].record_world(open, world, interpolate(simd, weights, &flight.shift));
            }
        }
        true
    }

    /// Ends the rays that meet something on a leg.
    #[inline(always)]
    fn cast_leg<S: Simd>(
        &mut self,
        simd: S,
        stage: &Stage<'_>,
        square: Square,
        leg: &Leg,
        small: &[usize],
        weights: Option<&Weights>,
    ) {
        let (layout, target) = (BundleLayout::of_side(square.side), Target { near: self.near, ..stage.target() });
        let (before, flight) = (leg.ends[0].rays(simd, weights), leg.ends[1].rays(simd, weights));
        let flight = leg.papers.flight(flight, weights);
        self.caster.found = [0; LANES];
        if leg.has_triangles && flight.rays.length.simd_ge(target.near * 0.99).any_true() {
            self.samples.set(&before, &flight.rays);
            let packets = square.packets();
            let live = std::array::from_fn(|packet| if packets & 1 << packet != 0 { self.open[packet] } else { 0 });
            let interpolation = Interpolation { samples: &self.samples, weights: &layout.weights };
            let grid = layout.samples.grid(square.middle(), &self.samples);
            self.caster.cast(simd, &target, &live, Some(&grid), Some(&interpolation));
            if !self.caster.veils.is_empty() {
                self.veils.take(simd, stage, &mut self.caster, &flight, Some(&layout.weights));
            }
        }
        if leg.has_discs || !small.is_empty() {
            self.meet_in_bundle(simd, stage, square, &before, &flight, small);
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
