//! One beam's traversal of the instances and their meshes, from front to back.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::{ShapeView, Triangles};
use geodesic_simd::{Bits, Lanes, bits, each_bit, mask, splat};

use super::RayCaster;
use crate::beam::Beam;
use crate::chord::Interpolation;
use crate::hits::Hits;
use crate::local_beam::LocalBeam;
use crate::packet::{BeamInstance, TriangleHits};
use crate::query::{COINCIDENT, CastMode, CastQuery};
use crate::ray_set::{RaySet, packets_of};
use crate::stack::StackEntry;

/// With more leaves than this for each ray over it, an instance is quicker ray by ray.
const DENSE: f32 = 0.6;

/// A pixel of padding lets so many more triangles through that it adds this many times a leaf's work.
const BLUR_WORK: f32 = 3.0;

/// What a visit to an instance takes from the budget, in the beam and ray by ray.
const INSTANCE_WORK: i32 = 4;
const DENSE_WORK: i32 = 16;

pub(super) struct Traversal<'a> {
    pub query: &'a CastQuery<'a>,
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

impl RayCaster {
    /// An instance with more than `budget` nodes, leaves and triangles in the beam is taken ray by ray. Returns false
    /// if the beam holds too many instances. Only the rays that it has then found to be in shadow are finished.
    #[simd]
    pub(super) fn traverse<S: Simd>(
        &mut self,
        simd: S,
        query: &CastQuery<'_>,
        beam: &Beam,
        live: &RaySet,
        interpolation: Option<&Interpolation<'_>>,
        budget: u32,
    ) -> bool {
        let (far, packets) = (beam.depth.1, packets_of(live));
        let reach = mask(simd, packets).select(splat(simd, far), splat(simd, f32::NEG_INFINITY));
        let (reach, transparent_hits, budget) = (Lanes(reach.to_array()), self.transparent_hits.len(), budget as i32);
        let slack = if query.mode == CastMode::Layers { COINCIDENT * beam.depth.1 } else { 0.0 };
        let mut traversal =
            Traversal { query, beam, live, interpolation, framed: 0, reach, far, allowance: budget, budget, slack };
        let (tlas, local) = (query.scene.instance_tlas(), LocalBeam::in_world(beam, query));
        self.stack.start();
        while traversal.budget >= 0
            && let Some(StackEntry { child, depth }) = self.stack.pop(0)
        {
            if depth > traversal.far {
                continue;
            }
            if !child.is_leaf() {
                local.push_children(simd, &tlas.nodes[child.index()], traversal.far, &mut self.stack);
            } else if query.includes(child.index()) {
                match query.scene.mesh_of(child.index()).view() {
                    ShapeView::Mesh(mesh) => {
                        self.traverse_triangles(simd, &mut traversal, (child.index(), depth), &mesh.blas().view())
                    }
                    ShapeView::Heightfield(heightfield) => {
                        self.traverse_triangles(simd, &mut traversal, (child.index(), depth), heightfield)
                    }
                    // The tracer meets it on the curved path, and not on the chord.
                    ShapeView::Disc(_) => {}
                }
            }
        }
        for packet in each_bit(if query.mode == CastMode::Shadow { 0 } else { traversal.framed }) {
            if traversal.budget < 0 {
                self.found[packet] = 0;
            }
            self.hits[packet].t.set(self.packets[packet].share_at(self.packets[packet].far.get(simd)));
        }
        if traversal.budget < 0 {
            self.transparent_hits.truncate(transparent_hits);
        }
        traversal.budget >= 0
    }

    #[simd]
    fn traverse_triangles<S: Simd, T: Triangles>(
        &mut self,
        simd: S,
        traversal: &mut Traversal<'_>,
        entry: (usize, f32),
        shape: &T,
    ) {
        let (query, beam, (instance, _)) = (traversal.query, traversal.beam, entry);
        let shared = (query.scene.mesh_of(instance).surface_count() == 1).then(|| query.face_test(instance, 0));
        if let Some(None) = shared {
            return;
        }
        // Only the rays that have no hit in front of the instance matter to it.
        let open = bits(traversal.reach.get(simd).simd_ge(entry.1));
        let mut rays = 0;
        for packet in each_bit(open) {
            let unhidden = bits(self.packets[packet].far.get(simd).simd_ge(entry.1));
            rays += if traversal.framed & 1 << packet != 0 { unhidden } else { traversal.live[packet] }.count_ones();
        }
        let window @ [min, max] = beam.window(simd, open);
        let local = LocalBeam::in_instance(beam, window, query, instance, &shape.bounds());
        let ray_density = rays as f32 / (max - min + f32::from(beam.tapers)).element_product().max(1e-20);
        let rays_over_it = local.area_of(beam, &shape.bounds()) * ray_density;
        let blur = if beam.tapers { beam.deviation.at(0.25).max_element().min(1.0) } else { 0.0 };
        if shape.leaf_count() as f32 * blur.mul_add(BLUR_WORK, 1.0) > DENSE * rays_over_it.max(4.0) {
            traversal.budget -= DENSE_WORK;
            return self.intersect_dense_instance(simd, traversal, entry, shape);
        }
        let (mut work, transparent_hits) = (0, self.transparent_hits.len());
        let LocalBeam { is_mirrored, depth_error: overlap, rounding, .. } = local;
        let needs_planes = query.needs_planes(instance);
        let beam_instance = BeamInstance { instance: instance as u32, is_mirrored, overlap, rounding, needs_planes };
        let (mut node_storage, mut leaf_storage) = (None, None);
        let floor = self.stack.enter();
        loop {
            self.batch.clear();
            while !self.batch.is_full()
                && let Some(StackEntry { child, depth }) = self.stack.pop(floor)
            {
                if depth > traversal.far {
                    continue;
                }
                work += 1;
                if !child.is_leaf() {
                    local.push_children(simd, shape.node(child, &mut node_storage), traversal.far, &mut self.stack);
                    continue;
                }
                let open = bits(traversal.reach.get(simd).simd_ge(depth));
                for part in 0..T::PARTS {
                    let leaf = shape.leaf(child.index(), part, &mut leaf_storage);
                    self.batch.add(&leaf.triangles, &local.project(simd, beam, leaf, traversal.far), beam.pixels, open);
                }
            }
            work += self.batch.waiting.count_ones() as i32;
            if work > traversal.allowance {
                self.stack.leave(floor);
                self.transparent_hits.truncate(transparent_hits);
                return self.intersect_dense_instance(simd, traversal, entry, shape);
            }
            if self.batch.waiting != 0 {
                match shared.flatten() {
                    Some(face_test) => self.batch.set_all(face_test, beam_instance.is_mirrored),
                    None => {
                        self.batch.set_each(|triangle| query.face_test(instance, triangle), beam_instance.is_mirrored)
                    }
                }
                self.test_batch(simd, traversal, &beam_instance);
            }
            if !self.batch.is_full() {
                traversal.budget -= INSTANCE_WORK;
                return;
            }
        }
    }

    #[inline(never)]
    #[simd]
    fn test_batch<S: Simd>(&mut self, simd: S, traversal: &mut Traversal<'_>, beam_instance: &BeamInstance) {
        if let Some(boxes) = &traversal.beam.boxes {
            self.batch.sort_into(simd, boxes, beam_instance.overlap);
        }
        self.frame(simd, traversal, self.batch.packets(simd));
        let (mut changed, is_shadow) = (0, traversal.query.mode == CastMode::Shadow);
        while self.batch.waiting != 0 {
            for index in 0..self.batch.cross(simd, &self.packets, traversal.slack, &mut self.edge_tests) {
                let (slot, packet, edge_test) = self.edge_tests.get(simd, index);
                let triangle = self.batch.triangle(slot);
                let slack = if triangle.has_alpha_test { traversal.slack } else { 0.0 };
                let mut triangle_hits = self.packets[packet].intersect(&edge_test, &triangle, beam_instance, slack);
                if beam_instance.needs_planes && triangle_hits.rays.any_true() {
                    let (instance, chords) = (beam_instance.instance as usize, &self.chords[packet]);
                    triangle_hits.rays &=
                        mask(simd, traversal.query.crossing_plane(simd, instance, triangle.index, chords));
                }
                if triangle.has_alpha_test && triangle_hits.rays.any_true() {
                    triangle_hits.rays = mask(
                        simd,
                        self.stopped_by_alpha_test(simd, traversal.query, packet, triangle_hits, beam_instance),
                    );
                }
                let rays = bits(triangle_hits.rays);
                self.packets[packet].stop(
                    &triangle_hits,
                    beam_instance,
                    (!is_shadow).then_some(&mut self.hits[packet]),
                );
                self.found[packet] |= rays;
                changed |= Bits::from(rays != 0) << packet;
            }
        }
        self.shorten(simd, traversal, changed);
    }

    /// Puts some packets in the beam's frame, unless they are in it.
    #[inline(always)]
    pub(super) fn frame<S: Simd>(&mut self, simd: S, traversal: &mut Traversal<'_>, packets: Bits) {
        for packet in each_bit(packets & !traversal.framed) {
            self.fill(simd, packet, traversal.interpolation);
            self.packets[packet].frame(
                simd,
                traversal.beam,
                traversal.query,
                &self.chords[packet],
                traversal.live[packet],
            );
        }
        traversal.framed |= packets;
    }

    /// Once all of a packet's rays have a hit, nothing behind the furthest of them matters to it.
    #[inline(always)]
    pub(super) fn shorten<S: Simd>(&self, simd: S, traversal: &mut Traversal<'_>, changed: Bits) {
        let covered =
            changed & !packets_of(&std::array::from_fn(|packet| traversal.live[packet] & !self.found[packet]));
        if covered != 0 {
            let mut reach = traversal.reach.get(simd);
            for packet in each_bit(covered) {
                let far = self.packets[packet].far.get(simd).reduce_max() + traversal.slack;
                reach = mask(simd, 1 << packet).select(splat(simd, far), reach);
            }
            traversal.reach.set(reach);
            traversal.far = reach.reduce_max();
        }
    }

    /// Those of the rays that hit a triangle with alpha which it stops.
    #[inline(never)]
    #[simd]
    fn stopped_by_alpha_test<S: Simd>(
        &mut self,
        simd: S,
        query: &CastQuery<'_>,
        packet: usize,
        triangle_hits: TriangleHits<S>,
        beam_instance: &BeamInstance,
    ) -> Bits {
        let mut hits = Hits::default();
        hits.record(&triangle_hits, beam_instance);
        hits.t.set(self.packets[packet].share_at(triangle_hits.z));
        let stopped = self.alpha_test(simd, query, packet, bits(triangle_hits.rays), &hits);
        stopped & bits(triangle_hits.z.simd_lt(self.packets[packet].far.get(simd)))
    }
}
