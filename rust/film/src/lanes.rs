//! Sixteen rays, boxes or triangles at once. Narrower CPUs use several registers for each value.
//!
//! Everything here is inlined, so that it is compiled with the vector instructions of its caller.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};
use glam::{Mat3A, Vec3A};

pub const LANES: usize = 16;

pub type F<S> = f32x16<S>;
pub type Mask<S> = mask32x16<S>;

/// One bit for each of sixteen lanes or packets.
pub type Bits = u16;
pub const ALL: Bits = Bits::MAX;

/// The indices of the set bits, lowest first.
#[inline(always)]
pub fn each(mut bits: Bits) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        index
    })
}

#[inline(always)]
pub fn bits<S: Simd>(mask: Mask<S>) -> Bits {
    mask.to_bitmask() as Bits
}

#[inline(always)]
pub fn mask<S: Simd>(simd: S, bits: Bits) -> Mask<S> {
    Mask::from_bitmask(simd, bits.into())
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> F<S> {
    F::splat(simd, value)
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32; LANES]) -> F<S> {
    F::load_array_ref(simd, values)
}

/// The least of the chosen lanes.
#[inline(always)]
pub fn least<S: Simd>(chosen: Mask<S>, values: F<S>) -> f32 {
    chosen.select(values, splat(values.simd, f32::INFINITY)).reduce_min()
}

#[inline(always)]
pub fn greatest<S: Simd>(chosen: Mask<S>, values: F<S>) -> f32 {
    chosen.select(values, splat(values.simd, f32::NEG_INFINITY)).reduce_max()
}

/// An [`F`] at rest, for memory that outlives the choice of instructions.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> F<S> {
        load(simd, &self.0)
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, values: F<S>) {
        values.store_array(&mut self.0);
    }

    #[inline(always)]
    pub fn set_where<S: Simd>(&mut self, chosen: Mask<S>, values: F<S>) {
        self.set(chosen.select(values, self.get(values.simd)));
    }
}

/// A [`V3`] at rest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lanes3(pub [Lanes; 3]);

impl Lanes3 {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> V3<S> {
        V3 { x: self.0[0].get(simd), y: self.0[1].get(simd), z: self.0[2].get(simd) }
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, values: V3<S>) {
        self.0[0].set(values.x);
        self.0[1].set(values.y);
        self.0[2].set(values.z);
    }

    #[inline(always)]
    pub fn set_where<S: Simd>(&mut self, chosen: Mask<S>, values: V3<S>) {
        self.set(V3::select(chosen, values, self.get(chosen.token())));
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3A {
        Vec3A::new(self.0[0].0[lane], self.0[1].0[lane], self.0[2].0[lane])
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: Vec3A) {
        (self.0[0].0[lane], self.0[1].0[lane], self.0[2].0[lane]) = value.into();
    }
}

/// Sixteen vectors.
#[derive(Clone, Copy)]
pub struct V3<S: Simd> {
    pub x: F<S>,
    pub y: F<S>,
    pub z: F<S>,
}

impl<S: Simd> V3<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: impl Into<Vec3A>) -> Self {
        let value = value.into();
        Self { x: splat(simd, value.x), y: splat(simd, value.y), z: splat(simd, value.z) }
    }

    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &[[f32; LANES]; 3]) -> Self {
        Self { x: load(simd, x), y: load(simd, y), z: load(simd, z) }
    }

    /// Each vector less the one in `lane`.
    #[inline(always)]
    pub fn relative_to(self, lane: usize) -> Self {
        self - Self::splat(self.x.simd, self.lane(lane))
    }

    #[inline(always)]
    pub fn select(chosen: Mask<S>, a: Self, b: Self) -> Self {
        Self { x: chosen.select(a.x, b.x), y: chosen.select(a.y, b.y), z: chosen.select(a.z, b.z) }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3A {
        Vec3A::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> F<S> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub fn length(self) -> F<S> {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * self.length().recip()
    }

    /// The largest magnitude among the three coordinates.
    #[inline(always)]
    pub fn magnitude(self) -> F<S> {
        self.x.abs().max(self.y.abs()).max(self.z.abs())
    }

    /// `self + along · t`
    #[inline(always)]
    pub fn toward(self, along: Self, t: F<S>) -> Self {
        Self { x: along.x.mul_add(t, self.x), y: along.y.mul_add(t, self.y), z: along.z.mul_add(t, self.z) }
    }

    #[inline(always)]
    pub fn transformed(self, matrix: &Mat3A) -> Self {
        let (a, b, c) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
        Self {
            x: self.x.mul_add(a.x, self.y.mul_add(b.x, self.z * c.x)),
            y: self.x.mul_add(a.y, self.y.mul_add(b.y, self.z * c.y)),
            z: self.x.mul_add(a.z, self.y.mul_add(b.z, self.z * c.z)),
        }
    }
}

macro_rules! by_component {
    ($trait:ident, $method:ident) => {
        impl<S: Simd> $trait for V3<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { x: self.x.$method(other.x), y: self.y.$method(other.y), z: self.z.$method(other.z) }
            }
        }
    };
}
by_component!(Add, add);
by_component!(Sub, sub);
by_component!(Mul, mul);

impl<S: Simd> Mul<F<S>> for V3<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: F<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

/// `2^x` to about seven digits, with `x` clamped to the range of normal floats.
#[inline(always)]
pub fn exp2<S: Simd>(x: F<S>) -> F<S> {
    let x = x.max(-126.0).min(126.0);
    let whole = x.round_ties_even();
    let t = (x - whole) * std::f32::consts::LN_2;
    let mut series = splat(x.simd, 1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(t, coefficient);
    }
    series * ((whole.to_int::<i32x16<S>>() + 127) << 23).bitcast::<F<S>>()
}

/// `base^exponent`, for `base ≥ 0`.
#[inline(always)]
pub fn pow<S: Simd>(base: F<S>, exponent: f32) -> F<S> {
    // Split into a power of two and a mantissa m in [√½, √2), then ln m = 2 artanh((m − 1) / (m + 1)).
    let pattern = base.max(f32::MIN_POSITIVE).bitcast::<i32x16<S>>();
    let power = (pattern - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = (pattern - (power << 23)).bitcast::<F<S>>();
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let s2 = s * s;
    let artanh = s * s2.mul_add(1.0 / 7.0, 0.2).mul_add(s2, 1.0 / 3.0).mul_add(s2, 1.0);
    exp2(artanh.mul_add(2.0 * std::f32::consts::LOG2_E, power.to_float::<F<S>>()) * exponent)
}

/// The sine and cosine of an angle in whole turns, to about five digits.
#[inline(always)]
pub fn sin_cos_turns<S: Simd>(turns: F<S>) -> (F<S>, F<S>) {
    // By the series for half the angle. The cosine's last term is trimmed to make up for those left out.
    let half = (turns - turns.round_ties_even()) * std::f32::consts::PI;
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
    use crate::SimdLevel;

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
