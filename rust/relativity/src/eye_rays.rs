//! An eye's rays, as a tracer starts them.

use fearless_simd::prelude::*;
use geodesic_simd::{F, V3};
use glam::{DVec3, Mat3A, Mat4};

pub struct EyeRays<S: Simd> {
    /// From the eye.
    pub origins: V3<S>,
    /// Backward in time, in the world's coordinates, and of unit length.
    pub directions: V3<S>,
    /// The frequency at the eye, over that far from the holes, apart from the [lapse](crate::EyeFrame::lapse).
    pub shift: F<S>,
    /// The time that the light takes from there to the eye.
    pub delay: F<S>,
}

/// One of those, with its origin in the world.
pub struct EyeRay {
    pub origin: DVec3,
    pub direction: DVec3,
    pub shift: f64,
    pub delay: f64,
}

/// A matrix times the four-momentum of light that has unit frequency, and is seen in these directions.
#[inline(always)]
pub fn arriving<S: Simd>(matrix: &Mat4, directions: V3<S>) -> (V3<S>, F<S>) {
    let (simd, time) = (directions.x.simd, matrix.row(3));
    let space = V3::splat(simd, matrix.w_axis.truncate()) - directions.transformed(&Mat3A::from_mat4(*matrix));
    (space, -directions.dot(V3::splat(simd, time.truncate())) + time.w)
}
