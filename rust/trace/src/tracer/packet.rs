//! Follows the rays of one packet, each by itself.

use std::sync::atomic::Ordering;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::Status;
use glam::Vec3A;

use super::flight::{Flight, lanes_in};
use super::layout::{Layout, PACKET, Square, cell};
use super::tracer::{Tracer, is_clear, leave_scene, may_hit};
use crate::intersect::Target;
use crate::lanes::{ALL, Bits, F, LANES, V3, bits, mask, splat};
use crate::stage::Stage;
use crate::transport::{Medium, Pieces, Rays, Scope, advance, coast, may_touch, transit};

impl Tracer {
    /// Its open rays start from the camera, and its strays from where they were parked.
    #[simd]
    pub(super) fn trace_packet<S: Simd>(&mut self, simd: S, stages: &[Stage<'_>], packet: usize) {
        let mut stuck = 0;
        if self.open[packet] != 0 {
            let (fresh, cannot_start) =
                Flight::launch(simd, stages, self.origin + square(packet).middle(), Layout::packet());
            self.parked[packet].set_where(self.open[packet], &fresh);
            stuck = cannot_start & self.open[packet];
        }
        self.open[packet] |= self.strays[packet];
        let mut flight = self.parked[packet].resume(simd, self.open[packet]);
        self.end(packet, stuck, Status::Exhausted, &flight, 0);
        while self.open[packet] != 0 {
            let world = flight.world[self.open[packet].trailing_zeros() as usize];
            self.fly(simd, stages, world, packet, &mut flight);
        }
    }

    /// Follows the open rays that are in one world, until each has ended or left it.
    #[inline(always)]
    fn fly<S: Simd>(&mut self, simd: S, stages: &[Stage<'_>], world: u8, packet: usize, flight: &mut Flight<S>) {
        let stage = &stages[usize::from(world)];
        let (scene, medium) = (stage.scene, stage.medium);
        let mut here = lanes_in(&flight.world, world);
        let mut budget = budgets(simd, medium, flight);
        let (mut escaped, mut absorbed, mut lost) = (0, 0, 0);
        // The field that a transit has just been tried in. Ordinary steps take any rays that it left there.
        let mut transited = None;
        self.around.forget();
        self.small.clear();
        self.small.extend(self.entered[packet].iter().filter(|(id, _)| *id == world).map(|&(_, field)| field));
        loop {
            let mut live = self.open[packet] & here & !(escaped | absorbed | lost);
            if live == 0 || stage.cancelled.load(Ordering::Relaxed) {
                break;
            }
            // The others wait for rays that are in a compact field, so that their long chords are searched together.
            let mut scope = Scope::Anywhere;
            while let Some(&field) = self.small.last().filter(|_| medium.has_neighbourhoods()) {
                let inside = bits(medium.source(field).holds(&flight.rays).0) & live;
                if inside != 0 {
                    (live, scope) = (inside, Scope::Within(field));
                    break;
                }
                self.small.pop();
            }

            let within = if let Scope::Within(field) = scope { Some(field) } else { None };
            let neighbourhood = within.map(|field| medium.neighbourhood(scene, field));
            if std::mem::replace(&mut transited, within) != within
                && let Some((field, neighbourhood)) = within.zip(neighbourhood)
            {
                flight.steps += transit(simd, medium, &mut self.around, (field, neighbourhood), &mut flight.rays, live);
                continue;
            }

            if let Some(steps) = coast(medium, &mut self.around, &mut flight.rays, live, scope, &stage.geometry) {
                flight.steps += steps;
                // Its neighbourhood says nothing to those that have left the field.
                if let Some(field) = within {
                    live &= bits(medium.source(field).holds(&flight.rays).0);
                }
                if live == 0 {
                    continue;
                }
            }
            let before = flight.rays;
            let ended =
                advance(simd, scene, medium, &mut self.around, &mut flight.rays, live, scope).unwrap_or_default();
            (escaped, absorbed) = (escaped | ended.escaped, absorbed | ended.absorbed);
            // Only a field too strong for `f32` overflows. Its rays are exhausted where they last were.
            let is_sound = (flight.rays.position.dot(flight.rays.direction) + flight.rays.length).is_finite();
            lost |= ended.exhausted | !bits(is_sound);
            escaped &= !lost;
            flight.rays.length = is_sound.select(flight.rays.length, before.length);
            let stepped = live & !(absorbed | ended.crossing | ended.waiting);
            flight.steps += mask(simd, stepped).select(splat(simd, 1.0), splat(simd, 0.0));

            let moved = live & !(ended.all() | lost);
            let at_risk =
                moved & may_touch(neighbourhood.map_or(&stage.geometry, |it| &it.geometry), &before, &flight.rays);
            if at_risk != 0
                && !(ended.extra_chords > 0 && is_clear(&stage.target(), [&before, &flight.rays], true, moved))
            {
                let pieces = Pieces::new(&before, &flight.rays, ended.extra_chords, moved.trailing_zeros() as usize);
                let mut start = before;
                for piece in 1..=pieces.count {
                    let end = pieces.end(piece);
                    self.cast_packet(stage, packet, flight, [&start, &end], moved & self.open[packet]);
                    start = end;
                }
            }
            if medium.has_neighbourhoods() {
                // Those that it may have led into wait under the one that it is in.
                let floor = self.small.len() - usize::from(within.is_some());
                for field in self.around.compact_fields(medium) {
                    if !self.small.contains(&field) {
                        self.small.insert(floor, field);
                    }
                }
            }
            if ended.crossing != 0 {
                lost |= flight.cross(stages, ended.crossing, ended.wormhole);
                (here, budget) = (lanes_in(&flight.world, world), budgets(simd, medium, flight));
            }
            lost |= bits(flight.steps.simd_ge(budget)) & moved;
        }
        // Rays escape at different steps, but their last chords are still neighbours, so they are cast together.
        if let Some(end) = leave_scene(&stage.target(), &flight.rays, escaped, None) {
            self.cast_packet(stage, packet, flight, [&flight.rays, &end], escaped);
        }
        self.end(packet, escaped, Status::Escaped, flight, world);
        self.end(packet, absorbed, Status::Absorbed, flight, world);
        self.end(packet, here, Status::Exhausted, flight, world);
    }

    /// Ends those of `lanes` that are still open, where they are.
    #[inline(always)]
    fn end<S: Simd>(&mut self, packet: usize, lanes: Bits, status: Status, flight: &Flight<S>, world: u8) {
        let (lanes, endings) = (lanes & self.open[packet], &mut self.endings[packet]);
        if lanes != 0 {
            let vector = if status == Status::Escaped {
                flight.rays.direction
            } else {
                V3::splat(flight.steps.simd, Vec3A::ZERO)
            };
            endings.record(lanes, status, vector, flight.rays.length, flight.steps);
            endings.record_world(lanes, world, flight.shift);
            self.open[packet] &= !lanes;
        }
    }

    /// Ends the rays that meet something in a step.
    #[inline(always)]
    fn cast_packet<S: Simd>(
        &mut self,
        stage: &Stage<'_>,
        packet: usize,
        flight: &Flight<S>,
        ends: [&Rays<S>; 2],
        lanes: Bits,
    ) {
        let (simd, target) = (flight.steps.simd, Target { near: self.near, ..stage.target() });
        if lanes != 0 && may_hit(&target, ends[0], ends[1], lanes) {
            self.samples.set(ends[0], ends[1]);
            let mut live = [0; LANES];
            live[packet] = lanes;
            self.caster.chords[packet] = self.samples;
            let grid = Layout::packet().grid(square(packet).middle(), &self.samples);
            self.caster.cast(simd, &target, &live, (lanes == ALL).then_some(&grid), None);
            if !self.caster.veils.is_empty() {
                self.veils.take(simd, stage, &mut self.caster, flight, None);
            }
        } else {
            self.caster.found[packet] = 0;
        }
        if !stage.scene.instances.discs.is_empty() {
            self.meet_in_packet(simd, stage, packet, flight, ends, lanes);
        }
        let found = self.caster.found[packet];
        if found != 0 {
            self.record_hits(stage, packet, flight.steps);
            self.endings[packet].record_world(found, stage.scene.scene_id.0 as u8, flight.shift);
            self.open[packet] &= !found;
        }
    }
}

#[inline(always)]
fn square(packet: usize) -> Square {
    Square { corner: cell(packet) * PACKET, side: PACKET }
}

#[inline(always)]
fn budgets<S: Simd>(simd: S, medium: &Medium, flight: &Flight<S>) -> F<S> {
    (F::load_array(simd, flight.crossings.map(f32::from)) + 1.0) * medium.accuracy.budget
}
