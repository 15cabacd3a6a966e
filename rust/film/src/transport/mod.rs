//! Moves sixteen rays through the fields, one accurate step at a time.
//!
//! A step never crosses the surface of a field: it ends there. So the set of fields that act on a ray is fixed during
//! a step, the integrand is smooth, and a ray outside every field goes straight to the next one in a single step.

mod bend;
mod medium;
mod shell;
mod step;
mod survey;
mod sweep;

use fearless_simd::prelude::*;
pub use medium::Medium;
pub use step::advance;
pub use survey::Surroundings;

use crate::lanes::{F, V3, splat};

#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    pub position: V3<S>,
    /// Of unit length.
    pub direction: V3<S>,
    /// The path length so far.
    pub length: F<S>,
    /// The step to try next.
    stride: F<S>,
}

impl<S: Simd> Rays<S> {
    #[inline(always)]
    pub fn new(position: V3<S>, direction: V3<S>) -> Self {
        let simd = position.x.simd;
        Self { position, direction, length: splat(simd, 0.0), stride: splat(simd, f32::INFINITY) }
    }
}
