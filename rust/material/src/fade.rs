//! A material's distance fade and proximity fade.

use fearless_simd::prelude::*;
use geodesic_simd::{F, smoothstep, splat};

use crate::digest_fields;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fade {
    /// The distances from the camera at which it is clear and at which it is whole, in either order.
    pub distances: Option<[f32; 2]>,
    /// The distance is that of the instance's origin, and not the length of the ray.
    pub is_by_origin: bool,
    /// It fades where an opaque surface is less than this far behind it.
    pub proximity: Option<f32>,
}

digest_fields!(Fade: distances, is_by_origin, proximity);

impl Fade {
    /// The factor on its alpha.
    #[inline(always)]
    pub fn by_distance<S: Simd>(&self, length: F<S>, to_origin: f32) -> F<S> {
        let Some([clear, whole]) = self.distances else { return splat(length.simd, 1.0) };
        let distance = if self.is_by_origin { splat(length.simd, to_origin) } else { length };
        smoothstep((distance - clear) * (whole - clear).recip().clamp(-1e9, 1e9))
    }
}
