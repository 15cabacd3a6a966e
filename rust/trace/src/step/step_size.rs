//! The rules for the length of a step, and for the chords that follow it.

use fearless_simd::prelude::*;
use geodesic_simd::{F, Mask, V3, approximate_recip, max_where, min_where, rough_rsqrt, rough_sqrt, splat};

use super::nystrom::Step;
use crate::medium::Medium;
use crate::rays::Rays;

/// A bundle's samples may each stretch their step by this factor, to land on a field's surface together.
pub const LANDING_STRETCH: f32 = 1.3;

/// A step that can meet no field's surface may be this many times as long as one chord could follow.
pub const MOST_CHORDS: f32 = 8.0;

/// A step is taken again if its error or its sag is over this many times what was aimed for.
pub const MOST_EXCESS: f32 = 1.5;

/// Rays that could step about as far do so exactly, which keeps their chords side by side.
#[inline(always)]
pub fn shared<S: Simd>(lanes: Mask<S>, wanted: F<S>, is_bundle: bool) -> F<S> {
    let common = splat(wanted.simd, min_where(lanes, wanted));
    if is_bundle { common } else { wanted.simd_lt(common + common).select(common, wanted) }
}

/// A chord of length `h` sags by `K·h²/8`. This is the `h` at which that is the allowed share of the path so far.
#[inline(always)]
pub fn one_chord<S: Simd>(medium: &Medium, rays: &Rays<S>, turn: V3<S>) -> F<S> {
    let (sag, curvature, radius) = (medium.accuracy.sag, turn.rough_length(), rough_rsqrt(turn.dot(turn)));
    (rough_sqrt((rays.length * (8.0 * sag)).mul_add(curvature, 16.0 * sag * sag)) + 4.0 * sag) * radius
}

/// A step's sag, over what one chord may have.
#[inline(always)]
pub fn sags<S: Simd>(medium: &Medium, rays: &Rays<S>, step: &Step<S>, length: F<S>) -> F<S> {
    step.curvature
        * (length * length * approximate_recip((rays.length + length).max(1e-20) * (8.0 * medium.accuracy.sag)))
}

/// The next step over the last.
#[inline(always)]
pub fn growth<S: Simd>(excess: F<S>) -> F<S> {
    (rough_rsqrt(rough_sqrt(excess)) * 0.85).min(3.0)
}

/// See [`StepOutcome::extra_chords`](super::StepOutcome::extra_chords).
#[inline(always)]
pub fn extra_chords<S: Simd>(medium: &Medium, rays: &Rays<S>, step: &Step<S>, length: F<S>, sagging: Mask<S>) -> u32 {
    // Chords may grow as the root of the path's length, so they are spaced evenly in that.
    if sagging.all_false() {
        return 0;
    }
    let span = length * approximate_recip(rough_sqrt(rays.length + length) + rough_sqrt(rays.length));
    max_where(sagging, span * rough_sqrt(step.curvature * (0.4 / medium.accuracy.sag))).min(2.0 * MOST_CHORDS) as u32
}

/// Whether a bundle's samples are all within `room` of its middle one.
#[inline(always)]
pub fn is_narrow<S: Simd>(positions: V3<S>, middle: usize, room: F<S>) -> bool {
    let spread = positions.relative_to(middle).max_abs();
    2.0 * spread.reduce_max() < room.reduce_min()
}
