//! One beam's walk through the instances and their meshes, from front to back.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::Form;
use geodesic_scene::bvh::Triangles;

use super::beam::Beam;
use super::cull::LocalBeam;
use super::obstacle::COINCIDENT;
use super::packet::{Hits, Meeting, Owner};
use super::stack::Pending;
use super::{Caster, Interpolation, Purpose, RaySet, Target, packets_of};
use crate::lanes::{Bits, Lanes, bits, each, mask, splat};

/// With more leaves than this for each ray over it, an instance is quicker ray by ray.
const DENSE: f32 = 0.6;

/// A pixel of padding lets so many more triangles through that it adds this many times a leaf's work.
const BLUR_WORK: f32 = 3.0;

/// What a visit to an instance takes from the budget, in the beam and ray by ray.
const INSTANCE_WORK: i32 = 4;
const DENSE_WORK: i32 = 16;

pub(super) struct Walk<'a> {
    pub target: &'a Target<'a>,
    beam: &'a Beam,
    live: &'a RaySet,
    interpolation: Option<&'a Interpolation<'a>>,
    /// The packets that have been put in the beam's frame.
    framed: Bits,
    /// For each packet, the Z beyond which none of its rays can be hit; and the greatest of those.
    pub reach: Lanes,
    far: f32,
    /// The work that one instance may take, and that which is left for them all.
    allowance: i32,
    budget: i32,
    /// How far in Z a blended surface may be behind a hit, and still count as lying on it.
    pub slack: f32,
}

impl Caster {
    /// An instance with more than `budget` nodes, leaves and triangles in the beam is taken ray by ray. Returns false if
    /// the beam holds too many instances. Only the rays that it has then found to be in shadow are finished.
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
        let (reach, veils, budget) = (Lanes(reach.to_array()), self.veils.len(), budget as i32);
        let slack = if target.purpose == Purpose::Layers { COINCIDENT * beam.depth.1 } else { 0.0 };
        let mut walk =
            Walk { target, beam, live, interpolation, framed: 0, reach, far, allowance: budget, budget, slack };
        let (tlas, local) = (target.scene.instance_tlas(), LocalBeam::in_world(beam, target));
        self.stack.start();
        while walk.budget >= 0
            && let Some(Pending { child, depth }) = self.stack.pop(0)
        {
            if depth > walk.far {
                continue;
            }
            if !child.is_leaf() {
                local.push_children(simd, &tlas.nodes[child.index()], walk.far, &mut self.stack);
            } else if target.includes(child.index()) {
                match target.scene.mesh_of(child.index()).form() {
                    Form::Mesh(mesh) => {
                        self.walk_triangles(simd, &mut walk, (child.index(), depth), &mesh.blas().view())
                    }
                    Form::Heightfield(heightfield) => {
                        self.walk_triangles(simd, &mut walk, (child.index(), depth), heightfield)
                    }
                    // The tracer meets it on the curved path, and not on the chord.
                    Form::Disc(_) => {}
                }
            }
        }
        for packet in each(if target.purpose == Purpose::Shadow { 0 } else { walk.framed }) {
            if walk.budget < 0 {
                self.found[packet] = 0;
            }
            self.hits[packet].t.set(self.packets[packet].share_at(self.packets[packet].far.get(simd)));
        }
        if walk.budget < 0 {
            self.veils.truncate(veils);
        }
        walk.budget >= 0
    }

    #[simd]
    fn walk_triangles<S: Simd, T: Triangles>(&mut self, simd: S, walk: &mut Walk<'_>, entry: (usize, f32), shape: &T) {
        let (target, beam, (instance, _)) = (walk.target, walk.beam, entry);
        let shared = (target.scene.mesh_of(instance).surface_count() == 1).then(|| target.obstacle(instance, 0));
        if let Some(None) = shared {
            return;
        }
        // Only the rays that have no hit in front of the instance matter to it.
        let open = bits(walk.reach.get(simd).simd_ge(entry.1));
        let mut rays = 0;
        for packet in each(open) {
            let unhidden = bits(self.packets[packet].far.get(simd).simd_ge(entry.1));
            rays += if walk.framed & 1 << packet != 0 { unhidden } else { walk.live[packet] }.count_ones();
        }
        let window @ [min, max] = beam.window(simd, open);
        let local = LocalBeam::in_instance(beam, window, target, instance, &shape.bounds());
        let crowding = rays as f32 / (max - min + f32::from(beam.tapers)).element_product().max(1e-20);
        let rays_over_it = local.area_of(beam, &shape.bounds()) * crowding;
        let blur = if beam.tapers { beam.stray.at(0.25).max_element().min(1.0) } else { 0.0 };
        if shape.leaf_count() as f32 * blur.mul_add(BLUR_WORK, 1.0) > DENSE * rays_over_it.max(4.0) {
            walk.budget -= DENSE_WORK;
            return self.pierce_dense(simd, walk, entry, shape);
        }
        let (mut work, veils) = (0, self.veils.len());
        let LocalBeam { is_mirrored, depth_error: overlap, rounding, .. } = local;
        let needs_planes = target.needs_planes(instance);
        let owner = Owner { instance: instance as u32, is_mirrored, overlap, rounding, needs_planes };
        let (mut node_room, mut leaf_room) = (None, None);
        let floor = self.stack.enter();
        loop {
            self.batch.clear();
            while !self.batch.is_full()
                && let Some(Pending { child, depth }) = self.stack.pop(floor)
            {
                if depth > walk.far {
                    continue;
                }
                work += 1;
                if !child.is_leaf() {
                    local.push_children(simd, shape.node(child, &mut node_room), walk.far, &mut self.stack);
                    continue;
                }
                let open = bits(walk.reach.get(simd).simd_ge(depth));
                for part in 0..T::PARTS {
                    let leaf = shape.leaf(child.index(), part, &mut leaf_room);
                    self.batch.add(&leaf.triangles, &local.project(simd, beam, leaf, walk.far), beam.pixels, open);
                }
            }
            work += self.batch.waiting.count_ones() as i32;
            if work > walk.allowance {
                self.stack.leave(floor);
                self.veils.truncate(veils);
                return self.pierce_dense(simd, walk, entry, shape);
            }
            if self.batch.waiting != 0 {
                match shared.flatten() {
                    Some(obstacle) => self.batch.set_all(obstacle, owner.is_mirrored),
                    None => self.batch.set_each(|triangle| target.obstacle(instance, triangle), owner.is_mirrored),
                }
                self.test_batch(simd, walk, &owner);
            }
            if !self.batch.is_full() {
                walk.budget -= INSTANCE_WORK;
                return;
            }
        }
    }

    #[inline(never)]
    #[simd]
    fn test_batch<S: Simd>(&mut self, simd: S, walk: &mut Walk<'_>, owner: &Owner) {
        if let Some(boxes) = &walk.beam.boxes {
            self.batch.sort_into(simd, boxes, owner.overlap);
        }
        self.frame(simd, walk, self.batch.packets(simd));
        let (mut changed, is_shadow) = (0, walk.target.purpose == Purpose::Shadow);
        while self.batch.waiting != 0 {
            for index in 0..self.batch.cross(simd, &self.packets, walk.slack, &mut self.crossings) {
                let (slot, packet, crossing) = self.crossings.get(simd, index);
                let triangle = self.batch.triangle(slot);
                let slack = if triangle.is_porous { walk.slack } else { 0.0 };
                let mut meeting = self.packets[packet].meet(&crossing, &triangle, owner, slack);
                if owner.needs_planes && meeting.rays.any_true() {
                    let (instance, chords) = (owner.instance as usize, &self.chords[packet]);
                    meeting.rays &= mask(simd, walk.target.crossing_plane(simd, instance, triangle.index, chords));
                }
                if triangle.is_porous && meeting.rays.any_true() {
                    meeting.rays = mask(simd, self.stopped_by_porous(simd, walk.target, packet, meeting, owner));
                }
                let rays = bits(meeting.rays);
                self.packets[packet].stop(&meeting, owner, (!is_shadow).then_some(&mut self.hits[packet]));
                self.found[packet] |= rays;
                changed |= Bits::from(rays != 0) << packet;
            }
        }
        self.shorten(simd, walk, changed);
    }

    /// Puts some packets in the beam's frame, unless they are in it.
    #[inline(always)]
    pub(super) fn frame<S: Simd>(&mut self, simd: S, walk: &mut Walk<'_>, packets: Bits) {
        for packet in each(packets & !walk.framed) {
            self.fill(simd, packet, walk.interpolation);
            self.packets[packet].frame(simd, walk.beam, walk.target, &self.chords[packet], walk.live[packet]);
        }
        walk.framed |= packets;
    }

    /// Once all of a packet's rays have a hit, nothing behind the furthest of them matters to it.
    #[inline(always)]
    pub(super) fn shorten<S: Simd>(&self, simd: S, walk: &mut Walk<'_>, changed: Bits) {
        let covered = changed & !packets_of(&std::array::from_fn(|packet| walk.live[packet] & !self.found[packet]));
        if covered != 0 {
            let mut reach = walk.reach.get(simd);
            for packet in each(covered) {
                let far = self.packets[packet].far.get(simd).reduce_max() + walk.slack;
                reach = mask(simd, 1 << packet).select(splat(simd, far), reach);
            }
            walk.reach.set(reach);
            walk.far = reach.reduce_max();
        }
    }

    /// The rays of a meeting that a triangle with holes stops.
    #[inline(never)]
    #[simd]
    fn stopped_by_porous<S: Simd>(
        &mut self,
        simd: S,
        target: &Target<'_>,
        packet: usize,
        meeting: Meeting<S>,
        owner: &Owner,
    ) -> Bits {
        let mut hits = Hits::default();
        hits.record(&meeting, owner);
        hits.t.set(self.packets[packet].share_at(meeting.z));
        let stopped = self.sift(simd, target, packet, bits(meeting.rays), &hits);
        stopped & bits(meeting.z.simd_lt(self.packets[packet].far.get(simd)))
    }
}
