//! One chord by itself, against sixteen boxes or triangles at a time: for rays that have diverged from their
//! neighbours.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use fearless_simd_macros::simd;
use geodesic_geometry::{Aabb3, Leaf, Node, ShapeView, Triangles};
use geodesic_simd::{Bits, F, LANES, Lanes, Lanes3, V3, bits, each_bit, load, map3, splat};
use glam::Vec3A;

use super::RayCaster;
use crate::hits::Hits;
use crate::local_beam::{OVERLAP, ROUNDING};
use crate::query::{COINCIDENT, CastMode, CastQuery};
use crate::stack::{Stack, StackEntry};

/// Sixteen lines, ready to meet boxes that are grown by a margin.
struct Slabs {
    /// By axis. A plane at `x` is entered at `x · inverse + enter`, or left at `x · inverse + leave`.
    inverse: [Lanes; 3],
    enter: [Lanes; 3],
    leave: [Lanes; 3],
}

impl Slabs {
    #[inline(always)]
    fn new<S: Simd>(from: V3<S>, along: V3<S>, margin: V3<S>) -> Self {
        let inverse = map3!(along, |it| it.recip().max(-1e18).min(1e18));
        let (middle, margin) = (map3!(from * inverse, |it| -it), margin * map3!(inverse, |it| it.abs()));
        Self {
            inverse: Lanes3::of(inverse).0,
            enter: Lanes3::of(middle - margin).0,
            leave: Lanes3::of(middle + margin).0,
        }
    }

    /// The lines that meet a box between two values of `t`.
    #[inline(always)]
    fn lines_in_box<S: Simd>(&self, bounds: &Aabb3, mut enter: F<S>, mut leave: F<S>) -> Bits {
        for axis in 0..3 {
            let inverse = self.inverse[axis].get(enter.simd);
            let (a, b) = (inverse * bounds.min[axis], inverse * bounds.max[axis]);
            enter = enter.max(a.min(b) + self.enter[axis].get(enter.simd));
            leave = leave.min(a.max(b) + self.leave[axis].get(enter.simd));
        }
        bits(enter.simd_le(leave))
    }

    #[inline(always)]
    fn push_children<S: Simd>(&self, simd: S, lane: usize, node: &Node, [near, far]: [f32; 2], stack: &mut Stack) {
        let (mut enter, mut leave) = (splat(simd, near), splat(simd, far));
        for axis in 0..3 {
            let inverse = self.inverse[axis].0[lane];
            let side = usize::from(inverse.is_sign_negative());
            enter = enter.max(load(simd, &node.bounds[side][axis]).mul_add(inverse, self.enter[axis].0[lane]));
            leave = leave.min(load(simd, &node.bounds[1 - side][axis]).mul_add(inverse, self.leave[axis].0[lane]));
        }
        stack.push(node, bits(enter.simd_le(leave)) & node.occupied as Bits, enter);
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
    fn new([from, along]: &[[Lanes; 3]; 2], lane: usize) -> Self {
        let sizes = [along[0].0[lane].abs(), along[1].0[lane].abs(), along[2].0[lane].abs()];
        let z = usize::from(sizes[1] > sizes[0]).max(2 * usize::from(sizes[2] > sizes[0].max(sizes[1])));
        // Mirrored for a line that runs backward, so that triangles keep their winding.
        let axes = [[[1, 2, 0], [2, 0, 1], [0, 1, 2]], [[2, 1, 0], [0, 2, 1], [1, 0, 2]]]
            [usize::from(along[z].0[lane].is_sign_negative())][z];
        let inverse = along[z].0[lane].recip();
        let rates = [along[axes[0]].0[lane] * inverse, along[axes[1]].0[lane] * inverse, inverse];
        Self { axes, from: [from[axes[0]].0[lane], from[axes[1]].0[lane], from[z].0[lane]], rates }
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

/// One chord's span of `t` in which a hit counts, which ends at the nearest so far.
struct RayInterval {
    packet: usize,
    lane: usize,
    near: f32,
    far: f32,
    /// Where the camera starts to see. A triangle that the chord grazes may be met as far back as this.
    clip: f32,
    /// How far a point may be out by rounding, along the shape's axes.
    rounding: Vec3A,
    /// How far a blended surface may be behind a hit, and still count as lying on it.
    slack: f32,
}

/// How far `t` may be out where a line meets a triangle. At a grazing angle, a small error across it is a large one
/// along it.
#[cold]
fn grazing_error(leaf: &Leaf, slot: usize, shear: &Shear, rounding: Vec3A) -> f32 {
    let [a, b, c] = leaf.corners.each_ref().map(|[x, y, z]| Vec3A::new(x[slot], y[slot], z[slot]));
    let (normal, [x, y, z]) = ((b - a).cross(c - a), shear.axes);
    let approach = (normal[x] * shear.rates[0] + normal[y] * shear.rates[1] + normal[z]) / shear.rates[2];
    2.0 * normal.abs().dot(rounding) / approach.abs()
}

impl RayCaster {
    /// Casts the chords of some lanes of a packet, one by one.
    #[inline(never)]
    #[simd]
    pub(super) fn cast_singly<S: Simd>(&mut self, simd: S, query: &CastQuery<'_>, packet: usize, lanes: Bits) {
        let (tlas, chords) = (query.scene.instance_tlas(), &self.chords[packet]);
        let (from, near) = (chords.from.get(simd), chords.share_at(simd, query.near).max(0.0));
        let far = chords.share_at(simd, query.far).min(1.0);
        // Each instance reaches back by its own rounding, which is within this.
        let size = map3!(from, |it| it.abs()) + V3::splat(simd, query.eye.abs() + Vec3A::from(tlas.bounds.max_abs()));
        let margin = size * splat(simd, 4.0 * OVERLAP * ROUNDING);
        let slabs = Slabs::new(from + V3::splat(simd, query.eye), chords.to.get(simd) - from, margin);
        for lane in each_bit(lanes & slabs.lines_in_box(&tlas.bounds, near, far)) {
            let (rays, mut reach) = ((packet, 1 << lane), far[lane]);
            self.stack.start();
            while let Some(StackEntry { child, depth }) = self.stack.pop(0) {
                let (index, far) = (child.index(), splat(simd, reach));
                if depth > reach + COINCIDENT {
                    continue;
                }
                if !child.is_leaf() {
                    let span = [near[lane], reach + COINCIDENT];
                    slabs.push_children(simd, lane, &tlas.nodes[index], span, &mut self.stack);
                    continue;
                }
                let found = match query.scene.mesh_of(index).view() {
                    _ if !query.includes(index) => 0,
                    ShapeView::Mesh(mesh) => {
                        self.intersect_instance(simd, query, rays, far, index, &mesh.blas().view())
                    }
                    ShapeView::Heightfield(heightfield) => {
                        self.intersect_instance(simd, query, rays, far, index, heightfield)
                    }
                    ShapeView::Disc(_) => 0,
                };
                if found != 0 && query.mode == CastMode::Shadow {
                    break;
                }
                reach = if found != 0 { self.hits[packet].t.0[lane] } else { reach };
            }
        }
    }

    /// Returns those of some rays of a packet that hit an instance before a share `far` of their chords.
    #[inline(never)]
    #[simd]
    pub(super) fn intersect_instance<S: Simd, T: Triangles>(
        &mut self,
        simd: S,
        query: &CastQuery<'_>,
        (packet, lanes): (usize, Bits),
        far: F<S>,
        instance: usize,
        shape: &T,
    ) -> Bits {
        let (instances, chords) = (&query.scene.instances, &self.chords[packet]);
        let to_object = instances.object_from_world[instance].matrix3;
        let position = instances.world_from_object[instance].translation - query.eye;
        let start = chords.from.get(simd);
        let from = (start - V3::splat(simd, position)).transformed(&to_object);
        let along = (chords.to.get(simd) - start).transformed(&to_object);
        let size = (map3!(start, |it| it.abs()) + V3::splat(simd, position.abs())).transformed(&to_object.abs());
        let error = (size + V3::splat(simd, shape.bounds().max_abs())) * splat(simd, ROUNDING);
        let reach = map3!(along, |it| it.abs());
        let clip = chords.share_at(simd, query.near);
        let near = clip.max(error.dot(reach) * -OVERLAP / along.dot(along));
        let slabs = Slabs::new(from, along, (error + error).add_scaled(reach, splat(simd, ROUNDING)));
        let slack = if query.mode == CastMode::Layers { COINCIDENT } else { 0.0 };

        let (lines, mut found) = ([Lanes3::of(from).0, Lanes3::of(along).0], 0);
        let (mut node_storage, mut leaf_storage) = (None, None);
        for lane in each_bit(lanes & slabs.lines_in_box(&shape.bounds(), near, far + slack)) {
            let (shear, floor) = (Shear::new(&lines, lane), self.stack.enter());
            let (clip, rounding) = (clip[lane], error.lane(lane));
            let mut span = RayInterval { packet, lane, near: near[lane], far: far[lane], clip, rounding, slack };
            while let Some(StackEntry { child, depth }) = self.stack.pop(floor) {
                if depth > span.far + slack {
                    continue;
                }
                if !child.is_leaf() {
                    let node = shape.node(child, &mut node_storage);
                    slabs.push_children(simd, lane, node, [span.near, span.far + slack], &mut self.stack);
                    continue;
                }
                for part in 0..T::PARTS {
                    let leaf = shape.leaf(child.index(), part, &mut leaf_storage);
                    self.intersect_leaf(simd, query, &shear, (instance, leaf), &mut span);
                }
            }
            found |= Bits::from(span.far < far[lane]) << lane;
        }
        self.found[packet] |= found;
        found
    }

    #[inline(always)]
    fn intersect_leaf<S: Simd>(
        &mut self,
        simd: S,
        query: &CastQuery<'_>,
        shear: &Shear,
        (instance, leaf): (usize, &Leaf),
        span: &mut RayInterval,
    ) {
        // As in a packet's test, these products are not fused, so no ray passes between two triangles.
        let [ax, ay, az] = shear.apply(simd, &leaf.corners[0]);
        let [bx, by, bz] = shear.apply(simd, &leaf.corners[1]);
        let [cx, cy, cz] = shear.apply(simd, &leaf.corners[2]);
        let (u, v, w) = (bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx);
        let (front, back) = (u.min(v).min(w).simd_ge(0.0), u.max(v).max(w).simd_le(0.0));
        let inside = (front | back) & u32x16::load_array_ref(simd, &leaf.triangles).simd_ne(Leaf::UNUSED);
        if inside.all_false() {
            return;
        }
        let inverse = (u + v + w).recip();
        let (second, third) = (v * inverse, w * inverse);
        let t = second.mul_add(bz - az, third.mul_add(cz - az, az)) * shear.rates[2];
        for slot in each_bit(bits(inside & t.simd_ge(span.clip) & t.simd_lt((span.far + span.slack).min(1.0)))) {
            if t[slot] < span.near && t[slot] < span.near - grazing_error(leaf, slot, shear, span.rounding) {
                continue;
            }
            let (triangle, is_front) = (leaf.triangles[slot], bits(front) & 1 << slot != 0);
            let Some(face_test) = query.face_test(instance, triangle) else { continue };
            if face_test.cull.hides(is_front) {
                continue;
            }
            let (lane, values) = (span.lane % LANES, [t[slot], second[slot], third[slot]]);
            if query.needs_planes(instance)
                && query.crossing_plane(simd, instance, triangle, &self.chords[span.packet]) & 1 << lane == 0
            {
                continue;
            }
            if face_test.has_alpha_test {
                let mut hits = Hits::default();
                hits.set_lane(lane, instance, triangle, is_front, values);
                if self.alpha_test(simd, query, span.packet, 1 << lane, &hits) == 0 {
                    continue;
                }
            }
            if t[slot] < span.far {
                span.far = if query.mode == CastMode::Shadow { f32::NEG_INFINITY } else { t[slot] };
                self.hits[span.packet].set_lane(lane, instance, triangle, is_front, values);
            }
        }
    }
}
