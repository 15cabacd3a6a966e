//! Sixteen three-dimensional vectors.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use glam::{Mat3A, Vec3A};

use crate::lanes::{F, LANES, Lanes, Mask, for_blending, load, paired, splat};
use crate::math::{rough_sqrt, rsqrt};

/// A [`V3`] in memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lanes3(pub [Lanes; 3]);

impl Lanes3 {
    #[inline(always)]
    pub fn of<S: Simd>(V3 { x, y, z }: V3<S>) -> Self {
        Self([Lanes::of(x), Lanes::of(y), Lanes::of(z)])
    }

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
        self.set(V3::select(chosen, values, for_blending(chosen.token(), self).get(chosen.token())));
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
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y.mul_sub(other.z, self.z * other.y),
            y: self.z.mul_sub(other.x, self.x * other.z),
            z: self.x.mul_sub(other.y, self.y * other.x),
        }
    }

    /// `Y × self`
    #[inline(always)]
    pub fn around_y(self) -> Self {
        Self { x: self.z, y: splat(self.x.simd, 0.0), z: -self.x }
    }

    /// By the right-handed angle that has this sine and cosine.
    #[inline(always)]
    pub fn turned_about_y(self, sin: F<S>, cos: F<S>) -> Self {
        Self { x: self.x.mul_add(cos, self.z * sin), y: self.y, z: self.z.mul_sub(cos, self.x * sin) }
    }

    /// One number as all three coordinates.
    #[inline(always)]
    pub fn broadcast(value: F<S>) -> Self {
        Self { x: value, y: value, z: value }
    }

    #[inline(always)]
    pub fn lerp(self, other: Self, t: F<S>) -> Self {
        self.add_scaled(other - self, t)
    }

    /// From each lane's vector to the one that it is [`paired`] with.
    #[inline(always)]
    pub fn difference_to_pair(self, axis: usize) -> Self {
        Self { x: paired(self.x, axis), y: paired(self.y, axis), z: paired(self.z, axis) } - self
    }

    #[inline(always)]
    pub fn length(self) -> F<S> {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * rsqrt(self.dot(self))
    }

    /// The same for vectors that are nearly of unit length already.
    #[inline(always)]
    pub fn renormalize(self) -> Self {
        self * self.dot(self).mul_add(-0.5, 1.5)
    }

    /// To within 4%.
    #[inline(always)]
    pub fn rough_length(self) -> F<S> {
        rough_sqrt(self.dot(self))
    }

    /// A vector that has no direction gives `other`.
    #[inline(always)]
    pub fn normalize_or(self, other: Self) -> Self {
        let square = self.dot(self);
        Self::select(square.simd_gt(1e-36) & square.simd_lt(f32::INFINITY), self * rsqrt(square), other)
    }

    /// The largest magnitude among the three coordinates.
    #[inline(always)]
    pub fn max_abs(self) -> F<S> {
        self.x.abs().max(self.y.abs()).max(self.z.abs())
    }

    /// `self + along · t`
    #[inline(always)]
    pub fn add_scaled(self, along: Self, t: F<S>) -> Self {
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

/// Calls a function of sixteen numbers on each coordinate of a [`V3`]. A closure might not be inlined.
#[macro_export]
macro_rules! map3 {
    ($vector:expr, |$value:ident| $result:expr) => {{
        let $crate::V3 { x, y, z } = $vector;
        $crate::V3 {
            x: {
                let $value = x;
                $result
            },
            y: {
                let $value = y;
                $result
            },
            z: {
                let $value = z;
                $result
            },
        }
    }};
}
