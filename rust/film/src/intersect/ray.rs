//! One chord by itself, against sixteen boxes or triangles at a time: for rays that have parted from their neighbours.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use fearless_simd_macros::simd;
use geodesic_scene::Form;
use geodesic_scene::bvh::{Child, Leaf, Node, Triangles};
use glam::Vec3A;

use super::cull::{OVERLAP, Pending, ROUNDING, push_nearest_last};
use super::obstacle::COINCIDENT;
use super::{Caster, Hits, Purpose, Target};
use crate::lanes::{Bits, F, bits, each, load};

/// `from + t · along`, relative to the eye.
struct Chord {
    from: Vec3A,
    along: Vec3A,
    /// The span of `t` in which a hit counts, which ends at the nearest so far.
    near: f32,
    far: f32,
    /// How far a blended surface may be behind a hit, and still count as lying on it.
    slack: f32,
    packet: usize,
    lane: usize,
}

/// A line, ready to meet boxes that are grown by a margin.
struct Slabs {
    inverse: [f32; 3],
    /// By axis: which corner it enters by, and the terms for `t` there and at the other.
    entry: [usize; 3],
    enter: [f32; 3],
    leave: [f32; 3],
}

impl Slabs {
    #[inline(always)]
    fn new(from: Vec3A, along: Vec3A, margin: Vec3A) -> Self {
        let inverse = along.recip().clamp(Vec3A::splat(-1e18), Vec3A::splat(1e18));
        let (middle, margin) = (-from * inverse, margin * inverse.abs());
        let signs = inverse.is_negative_bitmask() as usize;
        let entry = [signs & 1, signs >> 1 & 1, signs >> 2 & 1];
        Self { inverse: inverse.into(), entry, enter: (middle - margin).into(), leave: (middle + margin).into() }
    }

    #[inline(always)]
    fn push_children<S: Simd>(&self, simd: S, node: &Node, near: f32, far: f32, stack: &mut Vec<Pending>) {
        let (mut enter, mut leave) = (F::splat(simd, near), F::splat(simd, far));
        for axis in 0..3 {
            let side = self.entry[axis] & 1;
            enter = enter.max(load(simd, &node.bounds[side][axis]).mul_add(self.inverse[axis], self.enter[axis]));
            leave = leave.min(load(simd, &node.bounds[1 - side][axis]).mul_add(self.inverse[axis], self.leave[axis]));
        }
        push_nearest_last(node, bits(enter.simd_le(leave)) & node.occupied as Bits, &enter.to_array(), stack);
    }
}

/// A shear that makes a line the Z axis, with `t` for Z.
struct Shear {
    /// The axes that become X, Y and Z.
    axes: [usize; 3],
    from: [f32; 3],
    /// X and Y for each step of the old Z, and `t` for each.
    rates: [f32; 3],
}

impl Shear {
    #[inline(always)]
    fn new(from: Vec3A, along: Vec3A) -> Self {
        let z = along.abs().max_position();
        let axes = if along[z] > 0.0 { [(z + 1) % 3, (z + 2) % 3, z] } else { [(z + 2) % 3, (z + 1) % 3, z] };
        let inverse = along[z].recip();
        let rates = [along[axes[0]] * inverse, along[axes[1]] * inverse, inverse];
        Self { axes, from: [from[axes[0]], from[axes[1]], from[z]], rates }
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, corner: &[[f32; 16]; 3]) -> [F<S>; 3] {
        let z = load(simd, &corner[self.axes[2]]) - self.from[2];
        [
            z.mul_add(-self.rates[0], load(simd, &corner[self.axes[0]]) - self.from[0]),
            z.mul_add(-self.rates[1], load(simd, &corner[self.axes[1]]) - self.from[1]),
            z,
        ]
    }
}

impl Caster {
    /// Casts the chords of some lanes of a packet, one by one.
    #[simd]
    pub(super) fn cast_singly<S: Simd>(&mut self, simd: S, target: &Target<'_>, packet: usize, lanes: Bits) {
        let tlas = target.scene.instance_tlas();
        for lane in each(lanes) {
            let chords = &self.chords[packet];
            let (from, to) = (chords.from.lane(lane), chords.to.lane(lane));
            let (start, per_metre) = (chords.start.0[lane], (chords.end.0[lane] - chords.start.0[lane]).recip());
            let (near, far) = ((target.near - start) * per_metre, ((target.far - start) * per_metre).min(1.0));
            let slack = if target.purpose == Purpose::Layers { COINCIDENT } else { 0.0 };
            let mut chord = Chord { from, along: to - from, near, far, slack, packet, lane };
            // Each instance reaches back by its own rounding, which is within this.
            let size = from.abs() + target.eye.abs() + Vec3A::from(tlas.bounds.magnitude());
            let margin = size * (4.0 * OVERLAP * ROUNDING);
            let slabs = Slabs::new(from + target.eye, chord.along, margin);
            self.stack.clear();
            self.stack.push(Pending::ROOT);
            while let Some(Pending { child, depth }) = self.stack.pop() {
                if depth > chord.far + chord.slack {
                    continue;
                }
                if !child.is_leaf() {
                    slabs.push_children(
                        simd,
                        &tlas.nodes[child.index()],
                        near.max(0.0),
                        chord.far + chord.slack,
                        &mut self.stack,
                    );
                } else if target.includes(child.index()) {
                    match target.scene.mesh_of(child.index()).form() {
                        Form::Mesh(mesh) => self.pierce(simd, target, &mut chord, child, &mesh.blas().view()),
                        Form::Heightfield(heightfield) => self.pierce(simd, target, &mut chord, child, heightfield),
                        Form::Disc(_) => {}
                    }
                }
            }
        }
    }

    #[simd]
    fn pierce<S: Simd, T: Triangles>(
        &mut self,
        simd: S,
        target: &Target<'_>,
        chord: &mut Chord,
        instance: Child,
        shape: &T,
    ) {
        let (scene, instance) = (target.scene, instance.index());
        let to_object = scene.instances.object_from_world[instance].matrix3;
        let position = scene.instances.world_from_object[instance].translation - target.eye;
        let (from, along) = (to_object * (chord.from - position), to_object * chord.along);
        let size = to_object.abs() * (chord.from.abs() + position.abs()) + Vec3A::from(shape.bounds().magnitude());
        let error = size * ROUNDING;
        let near = chord.near.max(-OVERLAP * error.dot(along.abs()) / along.length_squared());
        let (slabs, shear) = (Slabs::new(from, along, 2.0 * error + along.abs() * ROUNDING), Shear::new(from, along));

        let (mut node_room, mut leaf_room) = (None, None);
        let floor = self.stack.len();
        self.stack.push(Pending::ROOT);
        while self.stack.len() > floor
            && let Some(Pending { child, depth }) = self.stack.pop()
        {
            if depth > chord.far + chord.slack {
                continue;
            }
            if !child.is_leaf() {
                slabs.push_children(
                    simd,
                    shape.node(child, &mut node_room),
                    near,
                    chord.far + chord.slack,
                    &mut self.stack,
                );
                continue;
            }
            for part in 0..T::PARTS {
                let leaf = shape.leaf(child.index(), part, &mut leaf_room);
                // As in a packet's test, these products are not fused, so no ray passes between two triangles.
                let [ax, ay, az] = shear.apply(simd, &leaf.corners[0]);
                let [bx, by, bz] = shear.apply(simd, &leaf.corners[1]);
                let [cx, cy, cz] = shear.apply(simd, &leaf.corners[2]);
                let (u, v, w) = (bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx);
                let (front, back) = (u.min(v).min(w).simd_ge(0.0), u.max(v).max(w).simd_le(0.0));
                let inside = (front | back) & u32x16::load_array_ref(simd, &leaf.triangles).simd_ne(Leaf::UNUSED);
                if inside.all_false() {
                    continue;
                }
                let inverse = (u + v + w).recip();
                let (second, third) = (v * inverse, w * inverse);
                let t = second.mul_add(bz - az, third.mul_add(cz - az, az)) * shear.rates[2];
                for slot in each(bits(inside & t.simd_ge(near))) {
                    let (triangle, is_front) = (leaf.triangles[slot], bits(front) & 1 << slot != 0);
                    let Some(obstacle) = target.obstacle(instance, triangle) else { continue };
                    if t[slot] >= (chord.far + chord.slack).min(1.0) || obstacle.cull.hides(is_front) {
                        continue;
                    }
                    let (lane, values) = (chord.lane, [t[slot], second[slot], third[slot]]);
                    if obstacle.is_porous {
                        let mut hits = Hits::default();
                        hits.set_lane(lane, instance, triangle, is_front, values);
                        if self.sift(simd, target, chord.packet, 1 << lane, &hits) == 0 {
                            continue;
                        }
                    }
                    if t[slot] < chord.far {
                        self.found[chord.packet] |= 1 << lane;
                        chord.far = if target.purpose == Purpose::Shadow { f32::NEG_INFINITY } else { t[slot] };
                        self.hits[chord.packet].set_lane(lane, instance, triangle, is_front, values);
                    }
                }
            }
        }
    }
}
