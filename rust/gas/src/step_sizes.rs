//! How far apart a ray's samples of a gas may be.
//!
//! A step is a share of the distance from the centre, since gas round a hole is finest near it.

use fearless_simd::prelude::*;
use geodesic_simd::{F, rsqrt};

pub const LONGEST: f32 = 0.2;
/// Away from fine detail, a step grows by this share of the distance.
const GROWTH: f32 = 0.2;

#[derive(Clone)]
pub struct StepSizes {
    /// In flat space, steps do not shrink within about this distance of the centre.
    pub core: f32,
    /// Each shorter share that some of the gas needs, with the least and greatest distance at which it does.
    pub details: Vec<(f32, [f32; 2])>,
    /// The greatest intensity along a line.
    pub brightest: f32,
}

impl StepSizes {
    /// At these squares of the distance from the centre.
    #[inline(always)]
    pub fn at<S: Simd>(&self, square: F<S>) -> F<S> {
        let square = (square + self.core * self.core).max(1e-30);
        let distance = square * rsqrt(square);
        let mut step = distance * LONGEST;
        for &(share, [least, most]) in &self.details {
            let beyond = (distance - most).max(-distance + least).max(0.0);
            step = step.min(beyond.mul_add(GROWTH, distance * share));
        }
        step
    }
}
