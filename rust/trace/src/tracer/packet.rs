//! Follows the rays of one packet, each by itself.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_optics::RayStatus;
use geodesic_raycast::CastQuery;
use geodesic_simd::{ALL, Bits, F, LANES, V3, bits, mask, splat};
use glam::Vec3A;

use super::TileTracer;
use crate::layout::{Layout, PACKET, Square, cell};
use crate::medium::{Medium, may_touch};
use crate::ray_batch::RayBatch;
use crate::ray_packet::{RayPacket, lanes_in};
use crate::rays::Rays;
use crate::scene_bounds::{is_clear, leave_scene, may_hit};
use crate::step::{Scope, advance, cross_field, orbit_steps};
use crate::step_curve::StepChords;
use crate::world::World;

impl TileTracer {
    /// Its open rays start where the batch says, and those that left a bundle from where they were stored.
    #[simd]
    pub(super) fn trace_packet<S: Simd>(&mut self, simd: S, worlds: &[World<'_>], batch: RayBatch<'_>, packet: usize) {
        let mut blocked = 0;
        if self.open[packet] != 0 {
            let (fresh, cannot_start) = match batch {
                RayBatch::Grid { grid, corner } => {
                    RayPacket::from_grid(simd, worlds, grid, corner + square(packet).middle(), &Layout::packet().places)
                }
                RayBatch::Packets(starts) => RayPacket::from_starts(simd, worlds, &starts[packet], self.open[packet]),
            };
            self.stored[packet].set_where(self.open[packet], &fresh);
            blocked = cannot_start & self.open[packet];
        }
        self.open[packet] |= self.split_off[packet];
        let mut ray_packet = self.stored[packet].resume(simd, self.open[packet]);
        self.end(packet, blocked, RayStatus::Exhausted, &ray_packet, 0);
        while self.open[packet] != 0 {
            let scene_id = ray_packet.scene_id[self.open[packet].trailing_zeros() as usize];
            self.trace_in_world(simd, worlds, scene_id, packet, &mut ray_packet);
        }
    }

    /// Follows the open rays that are in one world, until each has ended or left it.
    #[inline(always)]
    fn trace_in_world<S: Simd>(
        &mut self,
        simd: S,
        worlds: &[World<'_>],
        scene_id: u8,
        packet: usize,
        ray_packet: &mut RayPacket<S>,
    ) {
        let world = &worlds[usize::from(scene_id)];
        let (scene, medium) = (world.scene, world.medium);
        let mut here = lanes_in(&ray_packet.scene_id, scene_id);
        let mut budget = budgets(simd, medium, ray_packet);
        let (mut escaped, mut absorbed, mut lost) = (0, 0, 0);
        // The field that `cross_field` has just been tried in. Ordinary steps take any rays that it left there.
        let mut crossed = None;
        self.active.clear();
        self.small.clear();
        self.small.extend(self.entered[packet].iter().filter(|(id, _)| *id == scene_id).map(|&(_, field)| field));
        loop {
            let mut live = self.open[packet] & here & !(escaped | absorbed | lost);
            if live == 0 || world.is_cancelled() {
                break;
            }
            // The others wait for rays that are in a compact field, so that their long chords are searched together.
            let mut scope = Scope::Anywhere;
            while let Some(&field) = self.small.last().filter(|_| medium.has_neighbourhoods()) {
                let inside = bits(medium.source(field).holds(&ray_packet.rays).0) & live;
                if inside != 0 {
                    (live, scope) = (inside, Scope::Within(field));
                    break;
                }
                self.small.pop();
            }

            let within = if let Scope::Within(field) = scope { Some(field) } else { None };
            let neighbourhood = within.map(|field| medium.neighbourhood(scene, field));
            if std::mem::replace(&mut crossed, within) != within
                && let Some((field, neighbourhood)) = within.zip(neighbourhood)
            {
                ray_packet.steps +=
                    cross_field(simd, medium, &mut self.active, (field, neighbourhood), &mut ray_packet.rays, live);
                continue;
            }

            if let Some(steps) =
                orbit_steps(medium, &mut self.active, &mut ray_packet.rays, live, scope, &world.geometry)
            {
                ray_packet.steps += steps;
                // Its neighbourhood says nothing to those that have left the field.
                if let Some(field) = within {
                    live &= bits(medium.source(field).holds(&ray_packet.rays).0);
                }
                if live == 0 {
                    continue;
                }
            }
            let before = ray_packet.rays;
            let ended =
                advance(simd, scene, medium, &mut self.active, &mut ray_packet.rays, live, scope).unwrap_or_default();
            (escaped, absorbed) = (escaped | ended.escaped, absorbed | ended.absorbed);
            // Only a field too strong for `f32` overflows. Its rays are exhausted where they last were.
            let is_sound =
                (ray_packet.rays.position.dot(ray_packet.rays.direction) + ray_packet.rays.length).is_finite();
            lost |= ended.exhausted | !bits(is_sound);
            escaped &= !lost;
            ray_packet.rays.length = is_sound.select(ray_packet.rays.length, before.length);
            let stepped = live & !(absorbed | ended.crossing | ended.waiting);
            ray_packet.steps += mask(simd, stepped).select(splat(simd, 1.0), splat(simd, 0.0));

            let moved = live & !(ended.all() | lost);
            let at_risk =
                moved & may_touch(neighbourhood.map_or(&world.geometry, |it| &it.geometry), &before, &ray_packet.rays);
            if at_risk != 0
                && !(ended.extra_chords > 0 && is_clear(&world.query(), [&before, &ray_packet.rays], true, moved))
            {
                let pieces =
                    StepChords::new(&before, &ray_packet.rays, ended.extra_chords, moved.trailing_zeros() as usize);
                let mut start = before;
                for piece in 1..=pieces.count {
                    let end = pieces.end(piece);
                    self.cast_packet(world, packet, ray_packet, [&start, &end], moved & self.open[packet]);
                    start = end;
                }
            }
            if medium.has_refraction {
                self.active.refract(medium, &before, &mut ray_packet.rays, moved & self.open[packet]);
            }
            if medium.has_neighbourhoods() {
                // Those that it may have led into wait under the one that it is in.
                let floor = self.small.len() - usize::from(within.is_some());
                for field in self.active.compact_fields(medium) {
                    if !self.small.contains(&field) {
                        self.small.insert(floor, field);
                    }
                }
            }
            if ended.crossing != 0 {
                lost |= ray_packet.cross(worlds, ended.crossing, ended.wormhole);
                (here, budget) = (lanes_in(&ray_packet.scene_id, scene_id), budgets(simd, medium, ray_packet));
            }
            lost |= bits(ray_packet.steps.simd_ge(budget)) & moved;
        }
        // Rays escape at different steps, but their last chords are still neighbours, so they are cast together.
        if let Some(end) = leave_scene(&world.query(), &ray_packet.rays, escaped, None) {
            self.cast_packet(world, packet, ray_packet, [&ray_packet.rays, &end], escaped);
        }
        self.end(packet, escaped, RayStatus::Escaped, ray_packet, scene_id);
        self.end(packet, absorbed, RayStatus::Absorbed, ray_packet, scene_id);
        self.end(packet, here, RayStatus::Exhausted, ray_packet, scene_id);
    }

    /// Ends those of `lanes` that are still open, where they are.
    #[inline(always)]
    fn end<S: Simd>(&mut self, packet: usize, lanes: Bits, status: RayStatus, ray_packet: &RayPacket<S>, scene_id: u8) {
        let (lanes, results) = (lanes & self.open[packet], &mut self.results[packet]);
        if lanes != 0 {
            let vector = if status == RayStatus::Escaped {
                ray_packet.rays.direction
            } else {
                V3::splat(ray_packet.steps.simd, Vec3A::ZERO)
            };
            results.record(lanes, status, vector, ray_packet.rays.length, ray_packet.steps);
            results.record_world(lanes, scene_id, ray_packet.shift);
            self.open[packet] &= !lanes;
        }
    }

    /// Ends the rays that meet something in a step.
    #[inline(always)]
    fn cast_packet<S: Simd>(
        &mut self,
        world: &World<'_>,
        packet: usize,
        ray_packet: &RayPacket<S>,
        ends: [&Rays<S>; 2],
        lanes: Bits,
    ) {
        let (simd, query) =
            (ray_packet.steps.simd, CastQuery { near: self.near, ray_kind: self.ray_kind, ..world.query() });
        if lanes != 0 && may_hit(&query, ends[0], ends[1], lanes) {
            ends[0].chords_to(ends[1], &mut self.samples);
            let mut live = [0; LANES];
            live[packet] = lanes;
            self.caster.chords[packet] = self.samples;
            let grid = Layout::packet().grid(square(packet).middle(), &self.samples);
            self.caster.cast(simd.level(), &query, &live, (self.is_grid && lanes == ALL).then_some(&grid), None);
            if !self.caster.transparent_hits.is_empty() {
                self.transparent_hits.take(simd, world, &mut self.caster, ray_packet, None);
            }
        } else {
            self.caster.found[packet] = 0;
        }
        if !world.scene.instances.discs.is_empty() {
            self.volume_hits_in_packet(simd, world, packet, ray_packet, ends, lanes);
        }
        let found = self.caster.found[packet];
        if found != 0 {
            self.record_hits(world, packet, ray_packet.steps);
            self.results[packet].record_world(found, world.scene.scene_id.0 as u8, ray_packet.shift);
            self.open[packet] &= !found;
        }
    }
}

#[inline(always)]
fn square(packet: usize) -> Square {
    Square { corner: cell(packet) * PACKET, side: PACKET }
}

#[inline(always)]
fn budgets<S: Simd>(simd: S, medium: &Medium, ray_packet: &RayPacket<S>) -> F<S> {
    (F::load_array(simd, ray_packet.crossings.map(f32::from)) + 1.0) * medium.accuracy.budget
}
