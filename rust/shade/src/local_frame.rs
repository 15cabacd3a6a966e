//! From places relative to the eye, to a node's own space.

use fearless_simd::prelude::*;
use geodesic_geometry::Placement;
use geodesic_simd::V3;
use glam::{Mat3A, Vec3, Vec3A};

#[derive(Clone, Copy)]
pub struct LocalFrame {
    pub matrix: Mat3A,
    /// The eye, in the node's space.
    eye: Vec3A,
}

impl LocalFrame {
    #[inline]
    pub fn new(placement: &Placement, eye: Vec3) -> Self {
        let matrix = placement.local_from_world().matrix3;
        Self { matrix, eye: matrix * (Vec3A::from(eye) - placement.world_from_local().translation) }
    }

    #[inline(always)]
    pub fn points<S: Simd>(&self, from_eye: V3<S>) -> V3<S> {
        from_eye.transformed(&self.matrix) + V3::splat(from_eye.x.simd, self.eye)
    }
}
