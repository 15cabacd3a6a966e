//! Where rays are at given lengths along their paths, whatever geometry is in the way.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_simd::{Bits, F, LANES, Lanes, Lanes3, V3, bits, each_bit, first_lane, mask};

use crate::ray_batch::RayStarts;
use crate::ray_packet::{RayPacket, lanes_in};
use crate::step::{ActiveFields, Scope, advance};
use crate::step_curve::StepCurves;
use crate::world::World;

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

/// Working memory, and the samples that were last taken.
#[derive(Default)]
pub struct PathSampler {
    pub samples: Vec<PathSample>,
    active: ActiveFields,
}

/// The path lengths to sample: each of `lengths`, which rise, times each ray's own `scale`.
#[derive(Clone, Copy)]
pub struct SampleLengths<'a> {
    pub lengths: &'a [f32],
    pub scale: &'a Lanes,
}

impl PathSampler {
    pub fn sample(&mut self, worlds: &[World<'_>], starts: &RayStarts, lanes: Bits, at: SampleLengths<'_>) {
        self.samples.clear();
        self.samples.resize(at.lengths.len(), PathSample::default());
        dispatch!(worlds[0].options.simd.level, simd => self.follow(simd, worlds, starts, lanes, at));
    }

    #[simd]
    fn follow<S: Simd>(
        &mut self,
        simd: S,
        worlds: &[World<'_>],
        starts: &RayStarts,
        lanes: Bits,
        at: SampleLengths<'_>,
    ) {
        let (mut packet, blocked) = RayPacket::from_starts(simd, worlds, starts, lanes);
        let (mut open, mut last_world, mut steps) = (lanes & !blocked, None, 0.0);
        while open != 0 {
            let scene_id = packet.scene_id[first_lane(open)];
            let (world, live) = (&worlds[usize::from(scene_id)], open & lanes_in(&packet.scene_id, scene_id));
            if last_world.replace(scene_id) != Some(scene_id) {
                self.active.clear();
                steps = 0.0;
            }
            let before = packet.rays;
            let ended =
                advance(simd, world.scene, world.medium, &mut self.active, &mut packet.rays, live, Scope::Anywhere)
                    .unwrap_or_default();
            let is_sound = bits((packet.rays.position.dot(packet.rays.direction) + packet.rays.length).is_finite());
            let (curves, moved) = (StepCurves::between(&before, &packet.rays), live & is_sound & !ended.all());
            for (sample, &length) in self.samples.iter_mut().zip(at.lengths) {
                let length = at.scale.get(simd) * length;
                let on_curve = moved & !sample.reached & bits(length.simd_le(packet.rays.length));
                if on_curve != 0 {
                    let t = (length - curves.travelled) / curves.length;
                    sample.set(on_curve, scene_id, curves.position(t), curves.direction(t));
                }
                if ended.escaped & is_sound & !sample.reached != 0 {
                    let (rays, rest): (_, F<S>) = (&packet.rays, length - packet.rays.length);
                    let lanes = ended.escaped & is_sound & !sample.reached;
                    sample.set(lanes, scene_id, rays.position.add_scaled(rays.direction, rest), rays.direction);
                }
            }
            open &= is_sound & !(ended.escaped | ended.absorbed | ended.exhausted);
            open &= !self.samples.last().map_or(open, |last| last.reached);
            if ended.crossing != 0 {
                open &= !packet.cross(worlds, ended.crossing, ended.wormhole);
                last_world = None;
            }
            steps += 1.0;
            if steps >= world.medium.accuracy.budget || world.is_cancelled() {
                open &= !live;
            }
        }
    }
}

impl PathSample {
    #[inline(always)]
    fn set<S: Simd>(&mut self, lanes: Bits, scene_id: u8, position: V3<S>, direction: V3<S>) {
        let chosen = mask(position.x.simd, lanes);
        self.reached |= lanes;
        self.position.set_where(chosen, position);
        self.direction.set_where(chosen, direction);
        each_bit(lanes).for_each(|lane| self.scene_id[lane] = scene_id);
    }
}
