//! The whole paths of sixteen rays, whatever geometry is in the way.

use std::mem::replace;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_simd::{ALL, Bits, F, LANES, Lanes, Lanes3, V3, bits, each_bit, first_lane, mask};
use glam::Vec2;

use crate::bundle_path::PathPoint;
use crate::ray_batch::{RayGrid, RayStarts};
use crate::ray_packet::{RayPacket, lanes_in};
use crate::step::{ActiveFields, Scope, advance};
use crate::step_curve::StepCurves;
use crate::world::World;

/// Rays whose directions differ by more than this are no longer side by side.
const WIDEST_FAN: f32 = 1.2;

/// A packet's rays at one length.
#[derive(Clone, Copy, Default)]
pub struct PathSample {
    /// The rays that get so far. Only they have the rest.
    pub reached: Bits,
    /// From the eyes of their worlds.
    pub position: Lanes3,
    pub direction: Lanes3,
    pub scene_id: [u8; LANES],
}

/// Some of the rays, between two of the path's points.
#[derive(Clone, Copy)]
struct Step {
    lanes: Bits,
    scene_id: u8,
    from: usize,
    /// `None` if they go on straight for ever.
    to: Option<usize>,
}

#[derive(Default)]
pub struct PacketPath {
    points: Vec<PathPoint>,
    steps: Vec<Step>,
    active: ActiveFields,
}

impl PacketPath {
    /// Follows `lanes` at least until each has its `length`.
    pub fn follow(&mut self, worlds: &[World<'_>], starts: &RayStarts, lanes: Bits, length: &Lanes) {
        dispatch!(worlds[0].options.simd.level, simd => {
            let (packet, blocked) = RayPacket::from_starts(simd, worlds, starts, lanes);
            self.record(simd, worlds, packet, lanes & !blocked, length, f32::INFINITY);
        });
    }

    /// Follows a grid's rays at `places` from `middle`, for as long as they are side by side.
    pub fn follow_grid(&mut self, worlds: &[World<'_>], grid: &dyn RayGrid, middle: Vec2, places: &[Lanes; 2]) {
        dispatch!(worlds[0].options.simd.level, simd => {
            let (packet, blocked) = RayPacket::from_grid(simd, worlds, grid, middle, places);
            self.record(simd, worlds, packet, !blocked, &Lanes([f32::INFINITY; LANES]), WIDEST_FAN);
        });
    }

    /// Joins steps in pairs, again and again, wherever that moves no ray by more than `error.0 + error.1 · length`.
    #[simd]
    pub fn simplify<S: Simd>(&mut self, simd: S, error: (f32, f32)) {
        let mut count = usize::MAX;
        while replace(&mut count, self.steps.len()) > count {
            let (mut index, mut kept) = (0, 0);
            while let Some(&(mut step)) = self.steps.get(index) {
                let next = self.steps.get(index + 1).filter(|next| self.can_join(simd, [&step, next], error));
                index += 1 + usize::from(next.is_some());
                step.to = next.map_or(step.to, |next| next.to);
                self.steps[kept] = step;
                kept += 1;
            }
            self.steps.truncate(kept);
        }

        // The first and last points stay, even if no step has them.
        let ends = self.steps.iter().flat_map(|step| [Some(step.from), step.to]).flatten();
        let mut used: Vec<usize> = ends.chain([0, self.points.len() - 1]).collect();
        used.sort_unstable();
        used.dedup();
        self.points = used.iter().map(|&point| self.points[point]).collect();
        let moved = |point| used.partition_point(|&other| other < point);
        self.steps.iter_mut().for_each(|step| (step.from, step.to) = (moved(step.from), step.to.map(moved)));
    }

    #[inline(always)]
    fn can_join<S: Simd>(&self, simd: S, [first, second]: [&Step; 2], (width, growth): (f32, f32)) -> bool {
        let is_continued = first.to == Some(second.from) && first.lanes == second.lanes;
        let Some(last) = second.to.filter(|_| is_continued) else { return false };
        let curves =
            StepCurves::between(&self.points[first.from].rays(simd, None), &self.points[last].rays(simd, None));
        let joint = self.points[second.from].rays(simd, None);
        let t = (joint.length - curves.travelled) / curves.length;
        // A cubic's error is greatest at its middle, and falls as the square of this.
        let share = t * (-t + 1.0) * 4.0;
        let (miss, allowed) =
            (curves.position(t) - joint.position, joint.length.mul_add(growth, width) * share * share);
        bits(miss.max_abs().simd_le(allowed)) & first.lanes == first.lanes
    }

    /// Frees the memory that it does not use, and returns the bytes that are left.
    pub fn shrink(&mut self) -> usize {
        self.points.shrink_to_fit();
        self.steps.shrink_to_fit();
        size_of_val(&self.points[..]) + size_of_val(&self.steps[..])
    }

    #[simd]
    fn record<S: Simd>(
        &mut self,
        simd: S,
        worlds: &[World<'_>],
        mut packet: RayPacket<S>,
        mut open: Bits,
        length: &Lanes,
        fan: f32,
    ) {
        self.steps.clear();
        self.points.clear();
        self.points.push(PathPoint::of(&packet.rays));
        let (mut last_world, mut steps) = (None, 0.0);
        while open != 0 {
            let scene_id = packet.scene_id[first_lane(open)];
            let (world, live) = (&worlds[usize::from(scene_id)], open & lanes_in(&packet.scene_id, scene_id));
            if last_world.replace(scene_id) != Some(scene_id) {
                self.active.clear();
                steps = 0.0;
            }
            let (before, from) = (packet.rays, self.points.len() - 1);
            let ended =
                advance(simd, world.scene, world.medium, &mut self.active, &mut packet.rays, live, Scope::Anywhere)
                    .unwrap_or_default();
            let is_sound = bits((packet.rays.position.dot(packet.rays.direction) + packet.rays.length).is_finite());
            let moved = live & is_sound & !ended.all();
            for (lanes, to) in [(moved, Some(from + 1)), (ended.escaped & is_sound, None)] {
                self.steps.extend((lanes != 0).then_some(Step { lanes, scene_id, from, to }));
            }
            self.points.push(PathPoint::of(&packet.rays));
            open &= is_sound & !(ended.escaped | ended.absorbed | ended.exhausted);
            open &= !bits(packet.rays.length.simd_gt(length.get(simd)));
            let is_turned = world.medium.has_refraction
                && self.active.refract(world.medium, &before, &mut packet.rays, moved).0 != 0;
            if ended.crossing != 0 {
                open &= !packet.cross(worlds, ended.crossing, ended.wormhole);
                last_world = None;
            }
            self.points.extend((is_turned || ended.crossing != 0).then(|| PathPoint::of(&packet.rays)));
            if packet.rays.direction.relative_to(first_lane(live)).max_abs().simd_gt(fan).any_true() {
                return;
            }
            steps += 1.0;
            if steps >= world.medium.accuracy.budget || world.is_cancelled() {
                open &= !live;
            }
        }
    }

    /// Each ray's length where it ended, or left its last field.
    pub fn last_lengths(&self) -> Lanes {
        self.points.last().map(|point| point.length).unwrap_or_default()
    }

    /// A length up to which no ray turns by more than `angle`, if one does so later.
    #[inline(always)]
    pub fn length_before_turn<S: Simd>(&self, simd: S, angle: f32) -> Option<f32> {
        let first = self.points.first()?.rays(simd, None).direction;
        for pair in self.points.windows(2) {
            if (pair[1].rays(simd, None).direction - first).max_abs().simd_gt(angle).any_true() {
                return Some(pair[0].length.get(simd).reduce_min());
            }
        }
        None
    }

    /// The rays at a length each.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, length: F<S>) -> PathSample {
        let (simd, mut sample) = (length.simd, PathSample::default());
        for &Step { mut lanes, scene_id, from, to } in &self.steps {
            lanes &= !sample.reached;
            if let Some(to) = to {
                lanes &= bits(length.simd_lt(self.points[to].length.get(simd)));
            }
            if lanes == 0 {
                continue;
            }
            let from = self.points[from].rays(simd, None);
            let rest = length - from.length;
            if let Some(to) = to {
                let curves = StepCurves::between(&from, &self.points[to].rays(simd, None));
                let t = rest / curves.length;
                sample.set(lanes, scene_id, curves.position(t), curves.direction(t));
            } else {
                sample.set(lanes, scene_id, from.position.add_scaled(from.direction, rest), from.direction);
            }
            if sample.reached == ALL {
                break;
            }
        }
        sample
    }
}

impl PathSample {
    #[inline(always)]
    fn set<S: Simd>(&mut self, lanes: Bits, scene_id: u8, position: V3<S>, direction: V3<S>) {
        let chosen = mask(position.x.simd, lanes);
        self.reached |= lanes;
        self.position.set_where(chosen, position);
        self.direction.set_where(chosen, direction);
        each_bit(if scene_id == 0 { 0 } else { lanes }).for_each(|lane| self.scene_id[lane] = scene_id);
    }

    /// The world that all the rays are in, if they all get so far and are in one.
    #[inline(always)]
    pub fn common_world(&self) -> Option<u8> {
        (self.reached == ALL && self.scene_id == [self.scene_id[0]; LANES]).then_some(self.scene_id[0])
    }
}
