//! A beam carried into one object's space, where it rejects sixteen boxes or triangles at a time.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use geodesic_geometry::{Aabb3, Leaf, Node};
use geodesic_simd::{Bits, F, Mask, V3, approximate_recip, bits, load, splat};
use glam::{Affine3A, Vec2, Vec3A, Vec4};

use crate::beam::{Beam, LinearInZ, ROUNDING_PAD};
use crate::frustum::Frustum;
use crate::query::CastQuery;
use crate::stack::Stack;

/// A bound on the rounding of a transformed point, as a share of the magnitudes that went into it.
pub const ROUNDING: f32 = 6e-7;

pub struct LocalBeam {
    /// The X, Y and Z of an object's point are these rows' products with `(x, y, z, 1)`.
    rows: [Vec4; 3],
    /// Likewise, four values that are negative outside the beam's sides.
    sides: [Vec4; 4],
    frustum: Frustum,
    /// The least and greatest corners of a box round the beam. The sides alone let through large boxes beside it.
    bounds: [Vec3A; 2],
    /// The beam's own, with room for rounding.
    deviation: LinearInZ,
    window: [Vec2; 2],
    near: f32,
    /// How far Z may be out by rounding.
    pub depth_error: f32,
    /// The same for X and Y.
    pub rounding: Vec2,
    /// The transform reverses which way triangles wind.
    pub is_mirrored: bool,
}

/// The triangles of a leaf in a beam's frame, and the places across the beam that each may cover.
pub struct ProjectedTriangles<S: Simd> {
    /// Those that may cover a ray.
    pub covers: Mask<S>,
    pub corners: [V3<S>; 3],
    pub low: [F<S>; 2],
    pub high: [F<S>; 2],
    /// The least and greatest Z.
    pub nearest: F<S>,
    pub furthest: F<S>,
}

impl LocalBeam {
    #[inline(always)]
    pub fn in_world(beam: &Beam, query: &CastQuery<'_>) -> Self {
        Self::new(beam, [beam.min, beam.max], query.eye, [&Affine3A::IDENTITY; 2], &query.scene.instance_tlas().bounds)
    }

    /// Of the places in a `window`. `bounds` are those of the instance's shape.
    #[inline(always)]
    pub fn in_instance(beam: &Beam, window: [Vec2; 2], query: &CastQuery<'_>, instance: usize, bounds: &Aabb3) -> Self {
        let instances = &query.scene.instances;
        let transforms = [&instances.world_from_object[instance], &instances.object_from_world[instance]];
        Self::new(beam, window, query.eye, transforms, bounds)
    }

    #[inline(always)]
    fn new(
        beam: &Beam,
        [min, max]: [Vec2; 2],
        eye: Vec3A,
        [world_from_object, object_from_world]: [&Affine3A; 2],
        bounds: &Aabb3,
    ) -> Self {
        let matrix = beam.basis * world_from_object.matrix3;
        let position = world_from_object.translation - eye;
        let offset = beam.basis * (position - beam.origin);
        let extent = world_from_object.matrix3.abs() * Vec3A::from(bounds.max_abs());
        let error = beam.basis.abs() * (extent + position.abs() + beam.origin.abs()) * ROUNDING;
        let transposed = matrix.transpose();
        let [x, y, z] = [
            transposed.x_axis.extend(offset.x),
            transposed.y_axis.extend(offset.y),
            transposed.z_axis.extend(offset.z),
        ];

        // Chords reach back by the error in Z, where the pitch and pad differ by this much.
        let reach = min.abs().max(max.abs());
        let drift = (beam.pitch.slope.abs() * reach + beam.pad.slope.abs().max(beam.deviation.slope))
            * (OVERLAP * 2.0 * error.z);
        let rounding: Vec2 = error.truncate() + drift;
        let pad = LinearInZ { base: beam.pad.base + rounding, slope: beam.pad.slope };
        let low = LinearInZ { base: min * beam.pitch.base - pad.base, slope: min * beam.pitch.slope - pad.slope };
        let high = LinearInZ { base: max * beam.pitch.base + pad.base, slope: max * beam.pitch.slope + pad.slope };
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
            deviation: LinearInZ { base: beam.deviation.base + rounding, slope: beam.deviation.slope },
            window: [min, max],
            near: beam.depth.0 - depth_error,
            depth_error,
            rounding: error.truncate(),
            is_mirrored,
        }
    }

    /// That of a rectangle round a box, in places across the beam, where the beam is narrowest in it.
    #[inline(always)]
    pub fn area_of(&self, beam: &Beam, bounds: &Aabb3) -> f32 {
        let (center, extents) = (bounds.center().extend(1.0), bounds.extents().extend(0.0));
        let [x, y, z] =
            [self.rows[0].abs().dot(extents), self.rows[1].abs().dot(extents), self.rows[2].abs().dot(extents)];
        let depth = (self.rows[2].dot(center) - z).clamp(0.0, 1.0);
        4.0 * x * y / beam.pitch.at(depth).element_product().abs()
    }

    /// Pushes the children that the beam may touch before Z reaches `far`, the nearest last.
    #[inline(always)]
    pub fn push_children<S: Simd>(&self, simd: S, node: &Node, far: f32, stack: &mut Stack) {
        let mut clearance = highest(simd, node, self.rows[2]) - (self.near - self.depth_error);
        for axis in 0..3 {
            let (min, max) = (load(simd, &node.bounds[0][axis]), load(simd, &node.bounds[1][axis]));
            clearance = clearance.min((max - self.bounds[0][axis]).min(-min + self.bounds[1][axis]));
        }
        let [left, right, top, bottom] = self.sides;
        let across = highest(simd, node, left).min(highest(simd, node, right));
        let down = highest(simd, node, top).min(highest(simd, node, bottom));
        let depth = -highest(simd, node, -self.rows[2]) - self.depth_error;
        let touched = bits(clearance.min(across.min(down)).simd_ge(0.0) & depth.simd_le(far));
        stack.push(node, touched & node.occupied as Bits, depth);
    }

    /// Of the beam before Z reaches `far`.
    #[inline(always)]
    pub fn project<S: Simd>(&self, simd: S, beam: &Beam, leaf: &Leaf, far: f32) -> ProjectedTriangles<S> {
        let [a, b, c] = &leaf.corners;
        let corners @ [a, b, c] = [self.point(simd, a), self.point(simd, b), self.point(simd, c)];
        let (nearest, furthest) = (a.z.min(b.z).min(c.z), a.z.max(b.z).max(c.z));
        let is_used = u32x16::load_array_ref(simd, &leaf.triangles).simd_ne(Leaf::UNUSED);
        let mut covers = is_used & nearest.simd_le(far) & furthest.simd_ge(self.near);
        let off_middle = (furthest.min(beam.depth.1) - 0.5).max(-nearest.max(self.near) + 0.5);

        let (mut low, mut high) = ([nearest; 2], [nearest; 2]);
        let (mut unprojectable, mut is_large) = (Mask::splat(simd, false), Mask::splat(simd, false));
        for (axis, mut places) in [[a.x, b.x, c.x], [a.y, b.y, c.y]].into_iter().enumerate() {
            let mut pad = off_middle.mul_add(self.deviation.slope[axis], self.deviation.base[axis]);
            if beam.tapers {
                let mut narrowest = splat(simd, f32::INFINITY);
                for (corner, place) in places.iter_mut().enumerate() {
                    let pitch = corners[corner].z.mul_add(beam.pitch.slope[axis], beam.pitch.base[axis]);
                    narrowest = if corner == 0 { pitch } else { narrowest.min(pitch) };
                    *place *= approximate_recip(pitch);
                }
                unprojectable |= narrowest.simd_le(1e-6);
                pad = pad.mul_add(approximate_recip(narrowest), ROUNDING_PAD);
            }
            low[axis] = (places[0].min(places[1]).min(places[2]) - pad).max(self.window[0][axis]);
            high[axis] = (places[0].max(places[1]).max(places[2]) + pad).min(self.window[1][axis]);
            is_large |= (high[axis] - low[axis]).simd_ge(0.6 * (self.window[1][axis] - self.window[0][axis]));
        }
        let mut is_within = covers;
        for axis in 0..2 {
            // Pixels are at whole numbers plus a half.
            low[axis] = if beam.pixels.is_some() { (low[axis] - 0.5).ceil() + 0.5 } else { low[axis] };
            is_within &= low[axis].simd_le(high[axis]);
        }
        unprojectable &= covers;
        covers = is_within;
        if (unprojectable | covers & is_large).any_true() {
            if unprojectable.any_true() {
                covers = (covers | unprojectable) & self.inside_sides(simd, leaf);
                for axis in 0..2 {
                    low[axis] = unprojectable.select(splat(simd, self.window[0][axis]), low[axis]);
                    high[axis] = unprojectable.select(splat(simd, self.window[1][axis]), high[axis]);
                }
            }
            covers &= !self.frustum.misses(simd, corners, [self.near, far]);
        }
        ProjectedTriangles { covers, corners, low, high, nearest, furthest }
    }

    #[inline(always)]
    fn point<S: Simd>(&self, simd: S, corner: &[[f32; 16]; 3]) -> V3<S> {
        let point = V3::load(simd, corner);
        V3 { x: apply(self.rows[0], point), y: apply(self.rows[1], point), z: apply(self.rows[2], point) }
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
