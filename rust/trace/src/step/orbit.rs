//! A long stretch of light's path round a lone hole that has no spin.
//!
//! The path lies in a plane, and there `u = M / r` obeys Binet's equation `u″ = 3u² − u` in the angle `φ` round the
//! hole, where `r` is Schwarzschild's radius. That is smooth from the photon sphere to infinity, so one Taylor series
//! spans what would take Runge–Kutta several steps. Nothing here divides by the impact parameter, which may be zero.

use fearless_simd::prelude::*;
use geodesic_simd::{F, V3, approximate_recip, polynomial, rough_sqrt, rsqrt};

const TERMS: usize = 10;

/// The tangent of the widest angle that a stretch may take up round the hole.
const WIDEST: f32 = 0.7;

/// Rays as the hole sees them. `ψ` is the angle between a ray and the way out.
#[derive(Clone, Copy)]
pub struct Orbit<S: Simd> {
    mass: f32,
    pub distance: F<S>,
    outward: V3<S>,
    /// The rest of the direction, whose length is `sin ψ`.
    sideways: V3<S>,
    cosine: F<S>,
    sine_squared: F<S>,
    pub u: F<S>,
    lapse: F<S>,
}

/// `u` over its first value, as a polynomial in the share `t` of the stretch's angle.
pub struct OrbitSeries<S: Simd> {
    terms: [F<S>; TERMS],
    /// Its angle over `sin ψ`.
    sweep: F<S>,
}

/// Where a stretch ends, from the hole's centre.
pub struct OrbitEnd<S: Simd> {
    pub offset: V3<S>,
    pub distance: F<S>,
    pub direction: V3<S>,
    pub cosine: F<S>,
    pub length: F<S>,
}

impl<S: Simd> Orbit<S> {
    #[inline(always)]
    pub fn new(mass: f32, offset: V3<S>, direction: V3<S>) -> Self {
        let square = offset.dot(offset);
        let inverse = rsqrt(square);
        let (outward, cosine) = (offset * inverse, offset.dot(direction) * inverse);
        let sideways = direction.add_scaled(outward, -cosine);
        let half = inverse * (0.5 * mass);
        let shrink = (half + 1.0).recip();
        let (u, lapse) = ((half + half) * (shrink * shrink), (-half + 1.0) * shrink);
        let sine_squared = sideways.dot(sideways);
        Self { mass, distance: square * inverse, outward, sideways, cosine, sine_squared, u, lapse }
    }

    /// The longest stretch that the series is good for. It goes most of the way to `floor` at most.
    #[inline(always)]
    pub fn longest(&self, floor: f32) -> F<S> {
        let turning = self.cosine.mul_add(-WIDEST, rough_sqrt(self.sine_squared)).max(0.1);
        let falling = (self.distance - floor) * approximate_recip((self.cosine * -1.3).max(0.1));
        (self.distance * WIDEST * approximate_recip(turning)).min(falling)
    }

    /// About how far a straight line would go before it is this far out.
    #[inline(always)]
    pub fn straight_out_to(&self, distance: f32) -> F<S> {
        let (behind, square) = (self.distance * self.cosine, (-self.distance + distance) * (self.distance + distance));
        let root = rough_sqrt(behind.mul_add(behind, square));
        behind.simd_gt(0.0).select(square * approximate_recip(root + behind), root - behind)
    }

    /// One through about the angle that a straight line of this length would take up.
    #[inline(always)]
    pub fn series(&self, length: F<S>) -> OrbitSeries<S> {
        let ahead = length.mul_add(self.cosine, self.distance);
        let sweep = length * ahead / (length * length * 0.3).mul_add(self.sine_squared, ahead * ahead);
        let (angle_squared, pull) = (sweep * sweep * self.sine_squared, self.u * 3.0);
        let linear = self.u.mul_add(6.0, -1.0);
        let mut terms = [F::splat(length.simd, 1.0); TERMS];
        terms[1] = -self.lapse * self.cosine * sweep;
        terms[2] = (pull - 1.0) * (angle_squared * 0.5);
        for power in 1..TERMS - 2 {
            let mut products = F::splat(length.simd, 0.0);
            for first in 1..power.div_ceil(2) {
                products = terms[first].mul_add(terms[power - first], products);
            }
            products += products;
            if power % 2 == 0 {
                products = terms[power / 2].mul_add(terms[power / 2], products);
            }
            let scale = angle_squared * (((power + 1) * (power + 2)) as f32).recip();
            terms[power + 2] = linear.mul_add(terms[power], pull * products) * scale;
        }
        OrbitSeries { terms, sweep }
    }

    /// The share of a stretch at which it is this far out, if that is near its end.
    #[inline(always)]
    pub fn share_at(&self, stretch: &OrbitSeries<S>, distance: f32) -> F<S> {
        let wanted = self.u.recip() * (self.mass / (distance * (1.0 + 0.5 * self.mass / distance).powi(2)));
        let mut t = F::splat(wanted.simd, 1.0);
        for _ in 0..2 {
            let [value, rate] = stretch.at(t);
            t -= (value - wanted) / rate;
        }
        t
    }

    /// At a share `t` of a stretch. It is not a number beyond the horizon.
    #[inline(always)]
    pub fn end_at(&self, stretch: &OrbitSeries<S>, t: F<S>) -> OrbitEnd<S> {
        let ([ratio, rate], [middle, _], sweep) = (stretch.at(t), stretch.at(t * 0.5), stretch.sweep * t);
        let (u, middle_u) = (self.u * ratio, self.u * middle);
        let (lapse, middle_lapse) = (u.mul_add(-2.0, 1.0).sqrt(), middle_u.mul_add(-2.0, 1.0).sqrt());
        let distance = (lapse + 1.0) * (lapse + 1.0) * (u.recip() * (0.25 * self.mass));

        let angle_squared = sweep * sweep * self.sine_squared;
        let along = polynomial(angle_squared, [-1.0 / 3_628_800.0, 1.0 / 40320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0]);
        let across = polynomial(angle_squared, [1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0]) * sweep;
        let outward = (self.outward * along).add_scaled(self.sideways, across);
        let sideways = (self.sideways * along).add_scaled(self.outward, -across * self.sine_squared);
        // Angular momentum is kept, so `sin ψ` goes as `u` times the lapse.
        let per_sweep = (stretch.sweep * self.lapse).recip();
        let (per_lapse, cosine) = (per_sweep * stretch.sweep, -rate * per_sweep);
        let direction = (outward * cosine).add_scaled(sideways, lapse * ratio * per_lapse).renormalize();

        // The offset's part along the ray grows by the length, less what turning takes off. Simpson's rule gives that.
        let turning = (self.u.mul_add(-1.5, self.lapse) + 1.0)
            + (middle_u.mul_add(-1.5, middle_lapse) + 1.0) * (middle * 4.0)
            + (u.mul_add(-1.5, lapse) + 1.0) * ratio;
        let turned = turning * (sweep * self.sine_squared * per_lapse * (self.mass / 6.0));
        let length = distance.mul_add(cosine, self.distance.mul_add(-self.cosine, turned));
        OrbitEnd { offset: outward * distance, distance, direction, cosine, length }
    }
}

impl<S: Simd> OrbitSeries<S> {
    /// An estimate of the error in the direction at its end, in radians.
    #[inline(always)]
    pub fn error(&self) -> F<S> {
        self.terms[TERMS - 1].abs().mul_add(2.0, self.terms[TERMS - 2].abs())
    }

    /// Its value and its rate.
    #[inline(always)]
    fn at(&self, t: F<S>) -> [F<S>; 2] {
        let (mut value, mut rate) = (self.terms[TERMS - 1].mul_add(t, self.terms[TERMS - 2]), self.terms[TERMS - 1]);
        for power in (0..TERMS - 2).rev() {
            (value, rate) = (value.mul_add(t, self.terms[power]), rate.mul_add(t, value));
        }
        [value, rate]
    }
}
