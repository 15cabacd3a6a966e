//! Between the world and a field's own space, sixteen points at a time.

use crate::shape_type::ShapeType;
use fearless_simd::prelude::*;
use geodesic_geometry::Placement;
use geodesic_simd::{F, V3, splat};
use glam::Mat3A;

#[derive(Clone, Copy)]
pub struct FieldFrame {
    pub local_from_world: Mat3A,
    /// The factor that takes the place of that matrix, for a field that no rotation would change.
    pub uniform_scale: Option<f32>,
    pub shape: ShapeType,
}

/// Whether the least and greatest stretch of a transform are the same.
pub fn is_uniform((least, greatest): (f32, f32)) -> bool {
    greatest < least * (1.0 + 1e-6)
}

impl FieldFrame {
    pub fn new(placement: &Placement, stretch: (f32, f32), shape: ShapeType, is_radial: bool) -> Self {
        let is_symmetric = is_uniform(stretch) && is_radial && shape == ShapeType::Sphere;
        let uniform_scale = is_symmetric.then(|| stretch.0.recip());
        Self { local_from_world: placement.local_from_world().matrix3, uniform_scale, shape }
    }

    /// With a uniform scale, it is not rotated.
    #[inline(always)]
    pub fn to_local<S: Simd>(&self, vector: V3<S>) -> V3<S> {
        match self.uniform_scale {
            Some(factor) => vector * splat(vector.x.simd, factor),
            None => vector.transformed(&self.local_from_world),
        }
    }

    /// The bend of an index whose local `∇ ln n` is this.
    #[inline(always)]
    pub fn gradient_to_world<S: Simd>(&self, gradient: V3<S>) -> V3<S> {
        gradient.transformed(&self.local_from_world.transpose())
    }

    /// See [`ShapeType::radius`].
    #[inline(always)]
    pub fn radius<S: Simd>(&self, local: V3<S>) -> F<S> {
        match self.shape {
            ShapeType::Sphere => local.length(),
            ShapeType::Box => local.max_abs(),
        }
    }
}
