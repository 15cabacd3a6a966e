//! Follows captured light down to the horizon itself, which ordinary steps never reach.
//!
//! In Mino time the unit vector from the centre moves over a sphere, while the hole turns it about +Y. The radius only
//! falls, so the steps are in `s = √(ρ − ρ₊)`, by which lengths near the horizon are smooth.

use std::f32::consts::TAU;

use fearless_simd::prelude::*;
use geodesic_simd::{F, Mask, V3, sin_cos_turns, splat};

use super::light::LightLanes;

/// Rays of unit energy, in units of the mass.
pub struct Plunge<S: Simd> {
    spin: f32,
    /// `ρ₊ − ρ₋`
    gap: f32,
    height: F<S>,
    place: V3<S>,
    /// How `place` moves, apart from the hole's turn.
    velocity: V3<S>,
    turn: F<S>,
    angular_momentum: F<S>,
    carter: F<S>,
}

impl<S: Simd> Plunge<S> {
    /// `velocity` is over the radius, and `swirl` is the angular velocity that the hole adds to it.
    #[inline(always)]
    pub(super) fn new(spin: f32, light: &LightLanes<S>, velocity: V3<S>, swirl: F<S>) -> Self {
        let (place, inverse) = (light.place, light.energy.max(1e-20).recip());
        let across = velocity.add_scaled(place, -light.radial_rate).add_scaled(place.around_y(), -swirl) * inverse;
        let (angular_momentum, sin2) = (light.angular_momentum * inverse, place.y.mul_add(-place.y, 1.0));
        let gap = 2.0 * (1.0 - spin * spin).sqrt();
        Self {
            spin,
            gap,
            // Δ over ρ − ρ₋, which keeps its digits at the horizon.
            height: light.root_delta / (light.rho + (0.5 * gap - 1.0)).sqrt(),
            place,
            velocity: across,
            turn: splat(swirl.simd, 0.0),
            angular_momentum,
            carter: across.dot(across) + sin2 * (spin * spin) - angular_momentum * (2.0 * spin),
        }
    }

    /// Those that have not reached the horizon.
    #[inline(always)]
    pub fn is_outside(&self) -> Mask<S> {
        self.height.simd_gt(0.0)
    }

    /// At a height: `ρ`, `√Δ`, `ρ² + a² − aL`, and how fast `ρ` falls.
    #[inline(always)]
    fn radial(&self, height: F<S>) -> [F<S>; 4] {
        let (a, above) = (self.spin, height * height);
        let (rho, delta) = (above + (1.0 + 0.5 * self.gap), above * (above + self.gap));
        let p = rho.mul_add(rho, a * a) - self.angular_momentum * a;
        [rho, delta.sqrt(), p, (p * p - delta * self.carter).max(p * p * 1e-4).sqrt()]
    }

    /// Goes on by about `share` of the radius. Returns the light halfway, and the step's length in Mino time.
    #[inline(always)]
    pub fn step(&mut self, share: F<S>) -> (LightLanes<S>, F<S>) {
        let (a, [.., fall]) = (self.spin, self.radial(self.height));
        // ln r changes by 2 ds / √(s² + gap), and the angle by the speed times the Mino time.
        let by_radius = self.height.mul_add(self.height, self.gap).sqrt();
        let by_angle = fall / (self.velocity.length() * self.height).max(1e-12);
        let drop = (by_radius.min(by_angle) * share * 0.5).min(self.height);
        let middle = drop.mul_add(-0.5, self.height);
        let [rho, root_delta, p, fall] = self.radial(middle.max(1e-6));
        let (mino, drag) = (middle * drop * 2.0 / fall, p / (root_delta * root_delta));
        let (half, swirl) = (mino * 0.5, (drag - 1.0) * a);

        let place = self.place.add_scaled(self.velocity, half).normalize();
        let velocity = self.velocity.add_scaled(polar_acceleration(place, self.velocity, splat(p.simd, a * a)), mino);
        let (sin, cos) = sin_cos_turns(swirl.mul_add(half, self.turn) * TAU.recip());
        self.place = place.add_scaled(velocity, half).normalize();
        self.velocity = velocity.add_scaled(self.place, -velocity.dot(self.place));
        (self.height, self.turn) = (self.height - drop, swirl.mul_add(mino, self.turn));

        let sin2 = place.y.mul_add(-place.y, 1.0);
        let light = LightLanes {
            place: place.turned_about_y(sin, cos),
            r: (rho - 1.0 + root_delta) * 0.5,
            rho,
            root_delta,
            energy: splat(p.simd, 1.0),
            angular_momentum: self.angular_momentum,
            time_rate: rho.mul_add(rho, a * a) * drag + (self.angular_momentum - sin2 * a) * a,
            radial_rate: -fall / root_delta,
        };
        (light, mino)
    }
}

/// How the unit vector from the centre accelerates in Mino time, apart from the hole's turn. `strength` is `a²E²`.
#[inline(always)]
pub fn polar_acceleration<S: Simd>(place: V3<S>, velocity: V3<S>, strength: F<S>) -> V3<S> {
    let pull = strength * place.y;
    let inward = place * -pull.mul_add(place.y, velocity.dot(velocity));
    V3 { y: inward.y + pull, ..inward }
}
