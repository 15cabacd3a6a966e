//! One beam's walk through the instances and their meshes, from front to back.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::Form;
use geodesic_scene::bvh::Triangles;
use glam::Affine3A;

use super::beam::Beam;
use super::cull::{LocalBeam, Pending, Projected};
use super::obstacle::COINCIDENT;
use super::packet::{Faces, Hits, Triangle};
use super::{Caster, Interpolation, Purpose, RaySet, Target, packets_of};
use crate::lanes::{Bits, Lanes, bits, each, greatest, least, mask, splat};

struct Walk<'a> {
    target: &'a Target<'a>,
    beam: &'a Beam,
    live: &'a RaySet,
    packets: Bits,
    interpolation: Option<&'a Interpolation<'a>>,
    /// For each packet, the Z beyond which none of its rays can be hit; and the greatest of those.
    reach: Lanes,
    far: f32,
    /// The packets whose reach has fallen since it was last worked out.
    covered: Bits,
    budget: u32,
    /// How far in Z a blended surface may be behind a hit, and still count as lying on it.
    slack: f32,
}

impl Caster {
    /// Returns false, with the hits unfinished, if the beam holds more than `budget` nodes, leaves and triangles.
    #[simd]
    pub(super) fn walk<S: Simd>(
        &mut self,
        simd: S,
        target: &Target<'_>,
        beam: &Beam,
        live: &RaySet,
        interpolation: Option<&Interpolation<'_>>,
        budget: u32,
    ) -> bool {
        let (far, packets) = (beam.depth.1, packets_of(live));
        let reach = mask(simd, packets).select(splat(simd, far), splat(simd, f32::NEG_INFINITY));
        let (reach, veils) = (Lanes(reach.to_array()), self.veils.len());
        let slack = if target.purpose == Purpose::Layers { COINCIDENT * beam.depth.1 } else { 0.0 };
        let mut walk = Walk { target, beam, live, packets, interpolation, reach, far, covered: 0, budget, slack };
        let tlas = target.scene.instance_tlas();
        let local = LocalBeam::new(beam, target.eye, [&Affine3A::IDENTITY; 2], &tlas.bounds);
        self.framed = 0;
        self.stack.clear();
        self.stack.push(Pending::ROOT);
        while let Some(Pending { child, depth }) = self.stack.pop() {
            if depth > walk.far {
                continue;
            }
            if !child.is_leaf() {
                local.push_children(simd, &tlas.nodes[child.index()], beam.depth.0, walk.far, &mut self.stack);
            } else if target.includes(child.index()) && !self.walk_instance(simd, &mut walk, child.index()) {
                for (found, live) in self.found.iter_mut().zip(live) {
                    *found &= !live;
                }
                self.veils.truncate(veils);
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn walk_instance<S: Simd>(&mut self, simd: S, walk: &mut Walk<'_>, instance: usize) -> bool {
        match walk.target.scene.mesh_of(instance).form() {
            Form::Mesh(mesh) => self.walk_triangles(simd, walk, instance, &mesh.blas().view()),
            Form::Heightfield(heightfield) => self.walk_triangles(simd, walk, instance, heightfield),
            // The tracer meets it on the curved path, and not on the chord.
            Form::Disc(_) => true,
        }
    }

    #[simd]
    fn walk_triangles<S: Simd, T: Triangles>(
        &mut self,
        simd: S,
        walk: &mut Walk<'_>,
        instance: usize,
        shape: &T,
    ) -> bool {
        let (target, beam, scene) = (walk.target, walk.beam, walk.target.scene);
        let transforms = [&scene.instances.world_from_object[instance], &scene.instances.object_from_world[instance]];
        let local = LocalBeam::new(beam, target.eye, transforms, &shape.bounds());
        let shared = (scene.mesh_of(instance).surface_count() == 1).then(|| target.obstacle(instance, 0));
        if let Some(None) = shared {
            return true;
        }

        let (mut node_room, mut leaf_room) = (None, None);
        let floor = self.stack.len();
        self.stack.push(Pending::ROOT);
        while self.stack.len() > floor
            && let Some(Pending { child, depth }) = self.stack.pop()
        {
            if depth > walk.far {
                continue;
            }
            if !child.is_leaf() {
                let Some(budget) = walk.budget.checked_sub(1) else { return false };
                walk.budget = budget;
                local.push_children(simd, shape.node(child, &mut node_room), beam.depth.0, walk.far, &mut self.stack);
                continue;
            }
            for part in 0..T::PARTS {
                let leaf = shape.leaf(child.index(), part, &mut leaf_room);
                let candidates = local.project(simd, beam, leaf, walk.far, &mut self.projected);
                let Some(budget) = walk.budget.checked_sub(1 + candidates.count_ones()) else { return false };
                walk.budget = budget;
                if candidates == 0 {
                    continue;
                }
                let mut faces = Faces::new(instance, &leaf.triangles, &local);
                match shared {
                    Some(obstacle) => faces.add(obstacle, candidates),
                    None => each(candidates)
                        .for_each(|lane| faces.add(target.obstacle(instance, leaf.triangles[lane]), 1 << lane)),
                }
                self.test_leaf(simd, walk, &faces);
                self.shorten(simd, walk);
            }
        }
        true
    }

    /// Tests the projected leaf against the packets that it overlaps. It goes packet by packet, since a leaf covers few
    /// of them, and the processor then mistakes the end of a loop once for each and not once for each triangle.
    #[inline(always)]
    fn test_leaf<S: Simd>(&mut self, simd: S, walk: &mut Walk<'_>, faces: &Faces<'_>) {
        let (beam, used) = (walk.beam, mask(simd, faces.used));
        let mut packets = walk.packets;
        if !packets.is_power_of_two() {
            let Projected { min, max, .. } = &self.projected;
            for axis in 0..2 {
                let (low, high) = (least(used, min[axis].get(simd)), greatest(used, max[axis].get(simd)));
                packets &=
                    bits(beam.packet_min[axis].get(simd).simd_le(high) & beam.packet_max[axis].get(simd).simd_ge(low));
            }
        }
        for packet in each(packets) {
            let Projected { min, max, depth, .. } = &self.projected;
            let mut overlaps = used & depth[0].get(simd).simd_le(walk.reach.0[packet]);
            overlaps &= depth[1].get(simd).simd_ge(beam.packet_start.0[packet] - faces.overlap);
            for axis in 0..2 {
                overlaps &= max[axis].get(simd).simd_ge(beam.packet_min[axis].0[packet])
                    & min[axis].get(simd).simd_le(beam.packet_max[axis].0[packet]);
            }
            let overlaps = bits(overlaps);
            if overlaps == 0 {
                continue;
            }
            if self.framed & 1 << packet == 0 {
                self.fill(simd, packet, walk.interpolation);
                self.packets[packet].frame(simd, beam, walk.target, &self.chords[packet], walk.live[packet]);
                self.framed |= 1 << packet;
            }
            let hits = if walk.target.purpose == Purpose::Shadow { None } else { Some(&mut self.hits[packet]) };
            let mut found =
                self.packets[packet].test(simd, faces, &self.projected.corners, overlaps & !faces.porous, hits);
            for lane in each(overlaps & faces.porous) {
                found |= self.test_porous(simd, walk, &faces.triangle(&self.projected.corners, lane), packet);
            }
            self.found[packet] |= found;
            walk.covered |= Bits::from(found != 0 && walk.live[packet] & !self.found[packet] == 0) << packet;
        }
    }

    /// Returns the rays that a triangle with holes stops.
    #[simd]
    fn test_porous<S: Simd>(&mut self, simd: S, walk: &Walk<'_>, triangle: &Triangle, packet: usize) -> Bits {
        let Some(mut meeting) = self.packets[packet].meet(simd, triangle, walk.slack) else { return 0 };
        if meeting.rays.all_false() {
            return 0;
        }
        let mut hits = Hits::default();
        self.packets[packet].record(triangle, &meeting, &mut hits);
        let stopped = self.sift(simd, walk.target, packet, bits(meeting.rays), &hits);
        meeting.rays = mask(simd, stopped) & meeting.z.simd_lt(self.packets[packet].far.get(simd));
        let hits = if walk.target.purpose == Purpose::Shadow { None } else { Some(&mut self.hits[packet]) };
        self.packets[packet].stop(triangle, &meeting, hits);
        bits(meeting.rays)
    }

    /// Once all of a packet's rays have a hit, nothing behind the furthest of them matters to it.
    #[inline(always)]
    fn shorten<S: Simd>(&self, simd: S, walk: &mut Walk<'_>) {
        if walk.covered != 0 {
            for packet in each(std::mem::take(&mut walk.covered)) {
                walk.reach.0[packet] = self.packets[packet].far.get(simd).reduce_max() + walk.slack;
            }
            walk.far = walk.reach.get(simd).reduce_max();
        }
    }
}
