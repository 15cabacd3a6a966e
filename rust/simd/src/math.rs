//! Elementary functions of sixteen numbers.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, LOG2_E, PI};

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};

use crate::lanes::{F, splat};

/// The coefficients run from the highest power down.
#[inline(always)]
pub fn polynomial<S: Simd, const N: usize>(x: F<S>, coefficients: [f32; N]) -> F<S> {
    let mut sum = splat(x.simd, coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

/// `1 / x` to within a part in 10,000.
#[inline(always)]
pub fn approximate_recip<S: Simd>(x: F<S>) -> F<S> {
    // Older estimates differ from maker to maker, and a render farm's machines must agree.
    #[cfg(target_arch = "x86_64")]
    if x.simd.level().as_avx512().is_some() {
        return x.approximate_recip();
    }
    x.recip()
}

/// `1 / √x` to about seven digits, for a normal `x`.
#[inline(always)]
pub fn rsqrt<S: Simd>(x: F<S>) -> F<S> {
    // AVX-512's divider takes half a vector at a time, so there an estimate and a step of Newton's are twice as quick.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = x.simd.level().as_avx512() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn estimate(avx512: Avx512, x: [f32; 16]) -> [f32; 16] {
                let estimate = std::arch::x86_64::_mm512_rsqrt14_ps(F::load_array(avx512, x).into());
                F::simd_from(avx512, estimate).to_array()
            }
        );
        let estimate = F::load_array(x.simd, estimate(avx512, x.to_array()));
        return (x * estimate).mul_add(-estimate, 1.0).mul_add(estimate * 0.5, estimate);
    }
    x.sqrt().recip()
}

/// `√x` to within 4%, by halving its exponent. Zero gives about 1e-19, and infinity or a NaN about 2e19.
#[inline(always)]
pub fn rough_sqrt<S: Simd>(x: F<S>) -> F<S> {
    ((x.abs().bitcast::<u32x16<S>>() >> 1) + 0x1FBB_4F2E).bitcast()
}

/// `1 / √x` in the same way.
#[inline(always)]
pub fn rough_rsqrt<S: Simd>(x: F<S>) -> F<S> {
    (u32x16::splat(x.simd, 0x5F37_642F) - (x.abs().bitcast::<u32x16<S>>() >> 1)).bitcast()
}

#[inline(always)]
pub fn saturate<S: Simd>(x: F<S>) -> F<S> {
    x.max(0.0).min(1.0)
}

#[inline(always)]
pub fn lerp<S: Simd>(a: F<S>, b: F<S>, t: F<S>) -> F<S> {
    (b - a).mul_add(t, a)
}

/// Rises from 0 to 1 with `t`, and is level at both ends.
#[inline(always)]
pub fn smoothstep<S: Simd>(t: F<S>) -> F<S> {
    let t = saturate(t);
    t * t * t.mul_add(-2.0, 3.0)
}

#[inline(always)]
pub fn exp<S: Simd>(x: F<S>) -> F<S> {
    exp2(x * LOG2_E)
}

/// To about five digits. It is 0 at the origin.
#[inline(always)]
pub fn atan2<S: Simd>(y: F<S>, x: F<S>) -> F<S> {
    let ratio = x.abs().min(y.abs()) / x.abs().max(y.abs()).max(f32::MIN_POSITIVE);
    let fit = [-0.011_462_238, 0.051_941_6, -0.115_721_404, 0.193_232_16, -0.332_567_84, 0.999_974_5];
    let angle = polynomial(ratio * ratio, fit) * ratio;
    let angle = y.abs().simd_gt(x.abs()).select(-angle + FRAC_PI_2, angle);
    x.simd_lt(0.0).select(-angle + PI, angle).copysign(y)
}

/// `2^x` to about seven digits, with `x` clamped to the range of normal floats.
#[inline(always)]
pub fn exp2<S: Simd>(x: F<S>) -> F<S> {
    let x = x.max(-126.0).min(126.0);
    let whole = x.round_ties_even();
    let t = (x - whole) * std::f32::consts::LN_2;
    let series = polynomial(t, [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
    series * ((whole.to_int::<i32x16<S>>() + 127) << 23).bitcast::<F<S>>()
}

/// `base^exponent`, for `base ≥ 0`.
#[inline(always)]
pub fn pow<S: Simd>(base: F<S>, exponent: f32) -> F<S> {
    exp2(log2(base) * exponent)
}

/// It is −126 for anything smaller than a normal float.
#[inline(always)]
pub fn log2<S: Simd>(base: F<S>) -> F<S> {
    // Split into a power of two and a mantissa m in [√½, √2), then ln m = 2 artanh((m − 1) / (m + 1)).
    let pattern = base.max(f32::MIN_POSITIVE).bitcast::<i32x16<S>>();
    let power = (pattern - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = (pattern - (power << 23)).bitcast::<F<S>>();
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let s2 = s * s;
    let artanh = s * s2.mul_add(1.0 / 7.0, 0.2).mul_add(s2, 1.0 / 3.0).mul_add(s2, 1.0);
    artanh.mul_add(2.0 * LOG2_E, power.to_float::<F<S>>())
}

/// To about seven digits.
#[inline(always)]
pub fn sin<S: Simd>(x: F<S>) -> F<S> {
    sin_past(x, (x * FRAC_1_PI).round_ties_even(), 0.0)
}

#[inline(always)]
pub fn cos<S: Simd>(x: F<S>) -> F<S> {
    sin_past(x, x.mul_add(FRAC_1_PI, 0.5).round_ties_even(), 0.5)
}

/// The sine of `x + phase · π`, which is near to a whole number of `half_turns`.
#[inline(always)]
fn sin_past<S: Simd>(x: F<S>, half_turns: F<S>, phase: f32) -> F<S> {
    // π in three parts, the first two of which multiply exactly.
    let (count, mut rest) = (half_turns - phase, x);
    for part in [3.140_625, 9.675_026e-4, 1.509_958e-7] {
        rest = count.mul_add(-part, rest);
    }
    let rest = rest.max(-2.0).min(2.0);
    let series = [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0];
    let sine = (polynomial(rest * rest, series) * (rest * rest)).mul_add(rest, rest);
    (sine.bitcast::<i32x16<S>>() ^ (half_turns.to_int::<i32x16<S>>() << 31)).bitcast()
}

/// The sine and cosine of an angle in whole turns, to about five digits.
#[inline(always)]
pub fn sin_cos_turns<S: Simd>(turns: F<S>) -> (F<S>, F<S>) {
    // By the series for half the angle. The cosine's last term is trimmed to make up for those left out.
    let half = (turns - turns.round_ties_even()) * PI;
    let square = half * half;
    let (mut sin, mut cos) = (splat(turns.simd, 1.0 / 362_880.0), splat(turns.simd, 1.0 / 41_400.0));
    for (odd, even) in [(-1.0 / 5040.0, -1.0 / 720.0), (1.0 / 120.0, 1.0 / 24.0), (-1.0 / 6.0, -0.5), (1.0, 1.0)] {
        (sin, cos) = (sin.mul_add(square, odd), cos.mul_add(square, even));
    }
    sin *= half;
    let twice = sin + sin;
    (twice * cos, twice.mul_add(-sin, 1.0))
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::lanes::{LANES, load};
    use crate::level::SimdLevel;

    #[test]
    fn angles_match_the_standard_library_all_round() {
        let points: [(f32, f32); LANES] = std::array::from_fn(|lane| (lane as f32 * 0.41 - 3.1).sin_cos());
        let (ys, xs) = (points.map(|it| 7.0 * it.0), points.map(|it| 7.0 * it.1));
        for level in SimdLevel::available() {
            let got = dispatch!(level.level, simd => atan2(load(simd, &ys), load(simd, &xs)).to_array());
            assert!((0..LANES).all(|lane| (got[lane] - ys[lane].atan2(xs[lane])).abs() < 5e-6), "{got:?}");
        }
    }

    #[test]
    fn roots_and_reciprocals_are_as_close_as_they_say_at_every_level() {
        for (level, row) in SimdLevel::available().into_iter().flat_map(|level| (0..40).map(move |row| (level, row))) {
            let values: [f32; LANES] = std::array::from_fn(|lane| 1.21f32.powi(row * 16 + lane as i32 - 320));
            let got = dispatch!(level.level, simd => {
                let x = load(simd, &values);
                [rsqrt(x) * x.sqrt(), approximate_recip(x) * x, rough_sqrt(x) / x.sqrt(), rough_rsqrt(x) * x.sqrt()]
                    .map(|ratios| (ratios - 1.0).abs().reduce_max())
            });
            assert!(got.iter().zip([4e-7, 1e-4, 0.04, 0.04]).all(|(got, bound)| *got <= bound), "{got:?}");
        }
    }

    #[test]
    fn sines_and_cosines_match_the_standard_library_at_every_level() {
        let turns: [f32; LANES] = std::array::from_fn(|lane| lane as f32 * 0.35 - 2.25);
        for level in SimdLevel::available() {
            let (sines, cosines) = dispatch!(level.level, simd => {
                let (sin, cos) = sin_cos_turns(load(simd, &turns));
                (sin.to_array(), cos.to_array())
            });
            for lane in 0..LANES {
                let (sin, cos) = (turns[lane] * std::f32::consts::TAU).sin_cos();
                assert!((sines[lane] - sin).abs() + (cosines[lane] - cos).abs() < 3e-5, "at {} turns", turns[lane]);
            }
        }
    }

    #[test]
    fn powers_match_the_standard_library_at_every_level() {
        let bases: [f32; LANES] = std::array::from_fn(|lane| (lane * lane) as f32 / 130.0);
        for level in SimdLevel::available() {
            for exponent in [0.0, 0.3, 1.0, 2.5, 30.0] {
                let got = dispatch!(level.level, simd => pow(load(simd, &bases), exponent).to_array());
                for (got, base) in got.into_iter().zip(bases) {
                    let want = base.powf(exponent);
                    assert!((got - want).abs() <= 1e-5 * want + 1e-10, "{base}^{exponent} is not {got}");
                }
            }
        }
    }
}
