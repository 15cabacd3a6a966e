//! A beam carried into one object's space, where it rejects sixteen boxes or triangles at a time.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use geodesic_scene::Aabb3;
use geodesic_scene::bvh::{Child, Leaf, Node};
use glam::{Affine3A, Vec3A, Vec4};

use super::beam::{Beam, Ramp};
use super::frustum::Frustum;
use crate::lanes::{Bits, F, LANES, Lanes, Lanes3, Mask, V3, bits, each, load, splat};

/// A bound on the rounding of a transformed point, as a share of the magnitudes that went into it.
pub const ROUNDING: f32 = 6e-7;

/// A child that is yet to be visited, and the least Z of its box.
#[derive(Clone, Copy)]
pub struct Pending {
    pub child: Child,
    pub depth: f32,
}

impl Pending {
    pub const ROOT: Self = Self { child: Child::ROOT, depth: f32::MIN };
}

pub struct LocalBeam {
    /// The X, Y and Z of an object's point are these rows' products with `(x, y, z, 1)`.
    rows: [Vec4; 3],
    /// Likewise, four values that are negative outside the beam's sides.
    sides: [Vec4; 4],
    frustum: Frustum,
    /// The least and greatest corners of a box round the beam. The sides alone let through large boxes beside it.
    bounds: [Vec3A; 2],
    pad: Ramp,
    /// How far Z may be out by rounding.
    pub depth_error: f32,
    /// The transform reverses which way triangles wind.
    pub is_mirrored: bool,
}

/// The triangles of a leaf in a beam's frame, and the places across the beam that each may cover.
#[derive(Default)]
pub struct Projected {
    pub corners: [Lanes3; 3],
    pub min: [Lanes; 2],
    pub max: [Lanes; 2],
    /// The least and greatest Z.
    pub depth: [Lanes; 2],
}

impl LocalBeam {
    #[inline(always)]
    pub fn new(
        beam: &Beam,
        eye: Vec3A,
        [world_from_object, object_from_world]: [&Affine3A; 2],
        bounds: &Aabb3,
    ) -> Self {
        let matrix = beam.basis * world_from_object.matrix3;
        let position = world_from_object.translation - eye;
        let offset = beam.basis * (position - beam.origin);
        let extent = world_from_object.matrix3.abs() * Vec3A::from(bounds.magnitude());
        let error = beam.basis.abs() * (extent + position.abs() + beam.origin.abs()) * ROUNDING;
        let transposed = matrix.transpose();
        let [x, y, z] = [
            transposed.x_axis.extend(offset.x),
            transposed.y_axis.extend(offset.y),
            transposed.z_axis.extend(offset.z),
        ];

        // Chords reach back by the error in Z, where the pitch and pad differ by this much.
        let reach = beam.min.abs().max(beam.max.abs());
        let drift = (beam.pitch.slope.abs() * reach + beam.pad.slope.abs()) * (OVERLAP * 2.0 * error.z);
        let pad = Ramp { base: beam.pad.base + error.truncate() + drift, slope: beam.pad.slope };
        let low = Ramp { base: beam.min * beam.pitch.base - pad.base, slope: beam.min * beam.pitch.slope - pad.slope };
        let high = Ramp { base: beam.max * beam.pitch.base + pad.base, slope: beam.max * beam.pitch.slope + pad.slope };
        let sides = [
            x - z * low.slope.x - Vec4::W * low.base.x,
            z * high.slope.x + Vec4::W * high.base.x - x,
            y - z * low.slope.y - Vec4::W * low.base.y,
            z * high.slope.y + Vec4::W * high.base.y - y,
        ];
        let (frustum, depth_error) = (Frustum::between(low, high), OVERLAP * error.z);
        let to_object = object_from_world.matrix3;
        let (center, extents) =
            frustum.bounds(&(to_object * beam.axes), [beam.depth.0 - 2.0 * depth_error, beam.depth.1 + depth_error]);
        let center = center + to_object * (beam.origin - position);
        let extents = extents * 1.001 + to_object.abs() * (position.abs() + beam.origin.abs()) * (4.0 * ROUNDING);
        let is_mirrored = (beam.basis.determinant() < 0.0) != (world_from_object.matrix3.determinant() < 0.0);
        Self {
            rows: [x, y, z],
            sides,
            frustum,
            bounds: [center - extents, center + extents],
            pad,
            depth_error,
            is_mirrored,
        }
    }

    /// Pushes the children that the beam may touch before Z reaches `far`, the nearest last.
    #[inline(always)]
    pub fn push_children<S: Simd>(&self, simd: S, node: &Node, near: f32, far: f32, stack: &mut Vec<Pending>) {
        let mut overlap = splat(simd, f32::INFINITY);
        for axis in 0..3 {
            let (min, max) = (load(simd, &node.bounds[0][axis]), load(simd, &node.bounds[1][axis]));
            overlap = overlap.min((max - self.bounds[0][axis]).min(-min + self.bounds[1][axis]));
        }
        let nearby = bits(overlap.simd_ge(0.0)) & node.occupied as Bits;
        if nearby == 0 {
            return;
        }
        let mut clearance = highest(simd, node, self.rows[2]) - (near - 2.0 * self.depth_error);
        for side in self.sides {
            clearance = clearance.min(highest(simd, node, side));
        }
        let depth = -highest(simd, node, -self.rows[2]) - self.depth_error;
        let touched = bits(clearance.simd_ge(0.0) & depth.simd_le(far)) & nearby;
        push_nearest_last(node, touched, &depth.to_array(), stack);
    }

    /// Returns the triangles that may cover a ray of the beam before Z reaches `far`.
    #[inline(always)]
    pub fn project<S: Simd>(&self, simd: S, beam: &Beam, leaf: &Leaf, far: f32, out: &mut Projected) -> Bits {
        let everywhere = splat(simd, f32::INFINITY);
        let (mut min, mut max) = ([everywhere; 2], [-everywhere; 2]);
        let (mut nearest, mut furthest) = (everywhere, -everywhere);
        let mut unprojectable = Mask::splat(simd, false);
        for (corner, stored) in leaf.corners.iter().zip(&mut out.corners) {
            let point = V3::load(simd, corner);
            let point =
                V3 { x: apply(self.rows[0], point), y: apply(self.rows[1], point), z: apply(self.rows[2], point) };
            stored.set(point);
            (nearest, furthest) = (nearest.min(point.z), furthest.max(point.z));
            for (axis, across) in [point.x, point.y].into_iter().enumerate() {
                let pad = point.z.mul_add(self.pad.slope[axis], self.pad.base[axis]);
                let (mut low, mut high) = (across - pad, across + pad);
                if beam.on_grid {
                    let pitch = point.z.mul_add(beam.pitch.slope[axis], beam.pitch.base[axis]);
                    unprojectable |= pitch.simd_le(1e-6);
                    let inverse = pitch.recip();
                    (low, high) = (low * inverse, high * inverse);
                }
                (min[axis], max[axis]) = (min[axis].min(low), max[axis].max(high));
            }
        }

        let near = beam.depth.0 - self.depth_error;
        let is_used = u32x16::load_array_ref(simd, &leaf.triangles).simd_ne(Leaf::UNUSED);
        let mut covers = is_used & nearest.simd_le(far) & furthest.simd_ge(near);
        let mut is_large = Mask::splat(simd, false);
        for axis in 0..2 {
            let mut low = unprojectable.select(-everywhere, min[axis]).max(beam.min[axis]);
            let high = unprojectable.select(everywhere, max[axis]).min(beam.max[axis]);
            if beam.on_grid {
                low = (low - 0.5).ceil() + 0.5;
            }
            covers &= low.simd_le(high);
            is_large |= (high - low).simd_ge(0.6 * (beam.max[axis] - beam.min[axis]));
            out.min[axis].set(low);
            out.max[axis].set(high);
        }
        if (covers & unprojectable).any_true() {
            covers &= self.inside_sides(simd, leaf);
        }
        if (covers & is_large).any_true() {
            covers &= !self.frustum.misses(simd, &out.corners, [near, far]);
        }
        out.depth[0].set(nearest);
        out.depth[1].set(furthest);
        bits(covers)
    }

    /// The triangles that are not wholly outside one of the beam's sides.
    #[inline(always)]
    fn inside_sides<S: Simd>(&self, simd: S, leaf: &Leaf) -> Mask<S> {
        let mut inside = Mask::splat(simd, true);
        for side in self.sides {
            let mut clearance = splat(simd, f32::NEG_INFINITY);
            for corner in &leaf.corners {
                clearance = clearance.max(apply(side, V3::load(simd, corner)));
            }
            inside &= clearance.simd_ge(0.0);
        }
        inside
    }
}

#[inline(always)]
pub fn push_nearest_last(node: &Node, touched: Bits, depths: &[f32; LANES], stack: &mut Vec<Pending>) {
    let floor = stack.len();
    for slot in each(touched) {
        let pending = Pending { child: node.children[slot], depth: depths[slot] };
        let mut place = stack.len();
        stack.push(pending);
        while place > floor && stack[place - 1].depth < pending.depth {
            stack[place] = stack[place - 1];
            place -= 1;
        }
        stack[place] = pending;
    }
}

/// Each chord reaches back over the last one by this many rounding errors, so that no wall fits between them.
pub const OVERLAP: f32 = 8.0;

#[inline(always)]
fn apply<S: Simd>(row: Vec4, point: V3<S>) -> F<S> {
    point.x.mul_add(row.x, point.y.mul_add(row.y, point.z.mul_add(row.z, row.w)))
}

/// The greatest value that a row takes over each child's box.
#[inline(always)]
fn highest<S: Simd>(simd: S, node: &Node, row: Vec4) -> F<S> {
    let corner = V3 {
        x: load(simd, &node.bounds[usize::from(row.x > 0.0)][0]),
        y: load(simd, &node.bounds[usize::from(row.y > 0.0)][1]),
        z: load(simd, &node.bounds[usize::from(row.z > 0.0)][2]),
    };
    apply(row, corner)
}
