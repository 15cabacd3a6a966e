//! How rays turn over many waves of weak turbulence, by the first two terms of the Born series.
//!
//! The first integrates each wave exactly along a ray's tangent. The second corrects each wave's phase for how far that
//! turn has moved the ray. Along a step, `t` runs from −1 to 1. A function's moments are the means of its products
//! with the Legendre polynomials `1`, `t` and `(3t² − 1) / 2`.

use std::f32::consts::TAU;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_simd::{F, V3, sin_cos_turns, splat};
use glam::Vec3A;

use super::{Turbulence, fade_lanes};
use crate::model::frame::FieldFrame;
use crate::waves::PlaneWaves;

/// The place of Gauss's two points.
const GAUSS: f32 = 0.577_350_26;

/// Over half a step, a wave counts as changing its phase by at least this many turns. Less would magnify rounding.
const LEAST_SWEEP: f32 = 0.004;

/// Cutting the series short and fitting the fade each give an error that grows about as the cube of a step's length.
/// With these factors, about as many rays are within the tolerance as with ordinary steps.
const SERIES_ALLOWANCE: f32 = 50.0;
const FADE_ALLOWANCE: f32 = 2.0;

impl Turbulence {
    /// The longest world length that [`bend_moments`](Self::bend_moments) may be asked for. `None` if ordinary steps do
    /// as well.
    pub fn longest_step(&self, tolerance: f32, least_stretch: f32) -> Option<f32> {
        let (wavelength, amp) = (self.waves.as_ref()?.shortest_wavelength, self.amp.abs());
        let number = TAU / wavelength;
        let by_series = (SERIES_ALLOWANCE * tolerance / (amp * amp)).cbrt() / number;
        let by_fade = (FADE_ALLOWANCE * tolerance * self.r_outer.powi(2) / (amp * number)).cbrt();
        let longest = by_series.min(by_fade).min(0.3 * self.r_outer);
        // Where the series allows less, the waves are lenses that magnify its errors.
        (by_series > 2.0 * wavelength && longest > 1.4 * wavelength).then_some(longest * least_stretch)
    }

    /// The first two moments of the bend that rays meet in a step. They start at world offsets from its centre.
    #[inline(never)]
    #[simd]
    pub fn bend_moments<S: Simd>(
        &self,
        simd: S,
        frame: &FieldFrame,
        (offset, direction): (V3<S>, V3<S>),
        length: F<S>,
    ) -> [V3<S>; 2] {
        let (zero, zeros) = (splat(simd, 0.0), V3::splat(simd, Vec3A::ZERO));
        let Some(PlaneWaves { waves, .. }) = self.waves.as_deref() else { return [zeros; 2] };
        let half = frame.to_local(direction) * (length * 0.5);
        let middle = frame.to_local(offset) + half;

        // The moments of the waves' sum, of its gradient, and of each wave's sine.
        let (mut sum, mut slope, mut sines) = ([zero; 2], [zeros; 3], [[zero; 3]; PlaneWaves::WAVES]);
        let mut sum_at_ends = zero;
        for (wave, sine) in waves.iter().zip(&mut sines) {
            let turns = V3::splat(simd, wave.number * TAU.recip());
            let (sin, cos) = sin_cos_turns(middle.dot(turns) + wave.phase * TAU.recip());
            let (sin, cos) = (sin * wave.height, cos * wave.height);
            let ([j0, j1, j2], sweep_cos) = spherical_bessel(half.dot(turns));
            *sine = [sin * j0, cos * j1, -sin * j2];
            sum_at_ends = sin.mul_add(sweep_cos, sum_at_ends);
            sum = [sum[0] + sine[0], sum[1] + sine[1]];
            let number = V3::splat(simd, wave.number);
            slope[0] = slope[0].add_scaled(number, cos * j0);
            slope[1] = slope[1].add_scaled(number, -sin * j1);
            slope[2] = slope[2].add_scaled(number, -cos * j2);
        }

        // The fade is taken as a parabola in `t`, and its gradient as a line.
        let (near, near_slope) = fade_lanes(middle.add_scaled(half, splat(simd, -GAUSS)), self.shape, self.r_outer);
        let (far, far_slope) = fade_lanes(middle.add_scaled(half, splat(simd, GAUSS)), self.shape, self.r_outer);
        let (to_mean, to_rate) = (splat(simd, 0.5 * self.amp), splat(simd, 0.5 * self.amp / GAUSS));
        let (weight, rate) = ((near + far) * to_mean, (far - near) * to_rate);
        let (gradient, gradient_rate) = ((near_slope + far_slope) * to_mean, (far_slope - near_slope) * to_rate);
        let bow = (weight - fade_lanes(middle, self.shape, self.r_outer).0 * self.amp) * 2.0;
        let mut mean = (slope[0] * weight).add_scaled(slope[1], rate).add_scaled(slope[2], bow);
        mean = mean.add_scaled(gradient, sum[0]).add_scaled(gradient_rate, sum[1]);
        let mut first = (slope[1] * weight).add_scaled(slope[0] + slope[2] + slope[2], rate * (1.0 / 3.0));
        first = first.add_scaled(gradient, sum[1]).add_scaled(gradient_rate, sum[0] * (1.0 / 3.0));

        let shift = shift_from_tangent(frame, [mean, first, slope[2] * weight], direction, length);
        // It is `n` times the direction that `∇n` changes, and `n` differs between a step's inside and its ends.
        mean = mean * (sum[0] - sum_at_ends).mul_add(weight, 1.0);
        let mut loss = [zeros; 2];
        for (wave, sine) in waves.iter().zip(&sines) {
            let number = V3::splat(simd, wave.number);
            let phase = [shift[0].dot(number), shift[1].dot(number), shift[2].dot(number)];
            let of_mean = phase[0].mul_add(sine[0], phase[1].mul_add(sine[1], phase[2] * sine[2]));
            let of_first = phase[0].mul_add(sine[1], phase[1] * sine[2].mul_add(2.0, sine[0]) * (1.0 / 3.0));
            loss = [loss[0].add_scaled(number, of_mean), loss[1].add_scaled(number, of_first)];
        }
        let (mean, first) =
            (mean.add_scaled(loss[0], -weight).add_scaled(loss[1], -rate), first.add_scaled(loss[1], -weight));
        [frame.gradient_to_world(mean), frame.gradient_to_world(first)]
    }
}

/// `j₀`, `j₁` and `j₂` of `x`, which is in turns; and `cos x`. The moments of `cos xt + sin xt` are `j₀`, `j₁` and `−j₂`.
#[inline(always)]
fn spherical_bessel<S: Simd>(turns: F<S>) -> ([F<S>; 3], F<S>) {
    let turns = turns.abs().max(LEAST_SWEEP).copysign(turns);
    let ((sin, cos), inverse) = (sin_cos_turns(turns), splat(turns.simd, TAU.recip()) / turns);
    let j0 = sin * inverse;
    let j1 = (j0 - cos) * inverse;
    ([j0, j1, (j1 * inverse).mul_add(3.0, -j0)], cos)
}

/// The local offset of rays from their tangents, as a factor for each Legendre polynomial. It is the second integral of
/// a local gradient of `ln n` that has these moments.
#[inline(always)]
fn shift_from_tangent<S: Simd>(
    frame: &FieldFrame,
    mut moments: [V3<S>; 3],
    direction: V3<S>,
    length: F<S>,
) -> [V3<S>; 3] {
    let simd = direction.x.simd;
    for moment in &mut moments {
        let bend = frame.gradient_to_world(*moment);
        *moment = frame.to_local(bend.add_scaled(direction, -bend.dot(direction))) * (length * length);
    }
    let [mean, first, second] = moments;
    [
        (mean * splat(simd, 1.0 / 6.0))
            .add_scaled(first, splat(simd, -0.25))
            .add_scaled(second, splat(simd, 1.0 / 12.0)),
        (mean * splat(simd, 0.25)).add_scaled(first, splat(simd, -0.3)),
        (mean * splat(simd, 1.0 / 12.0)).add_scaled(second, splat(simd, -5.0 / 42.0)),
    ]
}
