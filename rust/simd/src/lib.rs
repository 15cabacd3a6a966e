//! Sixteen rays, boxes or triangles at once. Narrower CPUs use several registers for each value.
//!
//! Everything here is inlined, so that it is compiled with the vector instructions of its caller.

mod lanes;
mod level;
mod math;
mod prefetch;
mod vector;

pub use lanes::{
    ALL, Bits, F, LANES, Lanes, Mask, bits, each_bit, equal_to, first_lane, for_blending, load, mask, max_where,
    min_where, paired, paired_with, splat,
};
pub use level::SimdLevel;
pub use math::{
    approximate_recip, atan2, cos, exp, exp2, lerp, log2, polynomial, pow, rough_rsqrt, rough_sqrt, rsqrt, saturate,
    sin, sin_cos_turns, smoothstep,
};
pub use prefetch::prefetch;
pub use vector::{Lanes3, V3};
