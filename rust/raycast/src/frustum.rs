//! Rejects large triangles, whose bounding rectangles and boxes overlap many beams that they do not touch.

use fearless_simd::prelude::*;
use geodesic_simd::{Mask, V3, splat};
use glam::{Mat3A, Vec3A};

use crate::beam::LinearInZ;

/// A bound on rounding, as a share of the products that make up a result.
const ROUNDING: f32 = 2e-6;

/// A beam's cross-section, in its own frame.
#[derive(Clone, Copy)]
pub struct Frustum {
    middle: LinearInZ,
    half_size: LinearInZ,
}

impl Frustum {
    #[inline(always)]
    pub fn between(low: LinearInZ, high: LinearInZ) -> Self {
        Self {
            middle: LinearInZ { base: low.base.midpoint(high.base), slope: low.slope.midpoint(high.slope) },
            half_size: LinearInZ { base: (high.base - low.base) / 2.0, slope: (high.slope - low.slope) / 2.0 },
        }
    }

    /// The centre and half-size of a box round the frustum between two depths, once `axes` has been applied to it.
    #[inline(always)]
    pub fn bounds(&self, axes: &Mat3A, depths: [f32; 2]) -> (Vec3A, Vec3A) {
        let (mut min, mut max) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        for depth in depths {
            let middle = *axes * Vec3A::from((self.middle.at(depth), depth));
            let extents = axes.abs() * Vec3A::from((self.half_size.at(depth).abs(), 0.0));
            (min, max) = (min.min(middle - extents), max.max(middle + extents));
        }
        (min.midpoint(max), (max - min) / 2.0)
    }

    /// The triangles that a plane surely separates from the frustum between two depths. A NaN separates nothing.
    #[inline(always)]
    pub fn misses<S: Simd>(&self, simd: S, [a, b, c]: [V3<S>; 3], depths: [f32; 2]) -> Mask<S> {
        let (a, b, c) = (self.centred(a), self.centred(b), self.centred(c));
        let half_sizes = [self.half_size.at(depths[0]).abs(), self.half_size.at(depths[1]).abs()];
        let widest = half_sizes[0].max(half_sizes[1]);

        // Seen down Z, a ray inside a triangle is on the same side of all three edges.
        let (mut left, mut right) = (Mask::splat(simd, false), Mask::splat(simd, false));
        let (mut normal_z, mut volume, mut rounding_scale) = (splat(simd, 0.0), splat(simd, 0.0), splat(simd, 0.0));
        for (from, to, opposite) in [(b, c, a), (c, a, b), (a, b, c)] {
            let (first, second) = (from.x * to.y, from.y * to.x);
            let (side, size) = (first - second, first.abs() + second.abs());
            let width = (to.y - from.y).abs().mul_add(widest.x, (to.x - from.x).abs() * widest.y);
            let margin = size.mul_add(ROUNDING, width);
            left |= side.simd_gt(margin);
            right |= side.simd_lt(-margin);
            normal_z += side;
            volume = side.mul_add(opposite.z, volume);
            rounding_scale = (size + width)
                .mul_add(opposite.z.abs() + (depths[1] - depths[0]).abs() + depths[0].abs(), rounding_scale);
        }

        // The triangle's own plane is `normal · point = volume`.
        let (ab, ac) = (b - a, c - a);
        let (normal_x, normal_y) = ((ab.y * ac.z - ab.z * ac.y).abs(), (ab.z * ac.x - ab.x * ac.z).abs());
        let (mut above, mut below) = (Mask::splat(simd, true), Mask::splat(simd, true));
        for (depth, half_size) in depths.into_iter().zip(half_sizes) {
            let height = normal_z.mul_sub(depth, volume);
            let margin = normal_x.mul_add(half_size.x, normal_y.mul_add(half_size.y, rounding_scale * ROUNDING));
            above &= height.simd_gt(margin);
            below &= height.simd_lt(-margin);
        }
        (left & right) | above | below
    }

    /// Shears a point so that the frustum's middle line becomes the Z axis.
    #[inline(always)]
    fn centred<S: Simd>(&self, point: V3<S>) -> V3<S> {
        let LinearInZ { base, slope } = self.middle;
        V3 {
            x: point.z.mul_add(-slope.x, point.x - base.x),
            y: point.z.mul_add(-slope.y, point.y - base.y),
            z: point.z,
        }
    }
}
