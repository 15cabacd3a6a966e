//! Rays at points of a gas, as the observers with zero angular momentum there see them.

use fearless_simd::prelude::*;
use geodesic_optics::LightLanes;
use geodesic_simd::{F, Mask, V3, approximate_recip, rsqrt, splat};

/// Lengths are the gas's local metres.
pub struct Crossing<S: Simd> {
    /// The unit vector from the centre, and its distance from the axis.
    pub(crate) place: V3<S>,
    pub(crate) sine: F<S>,
    /// The coordinate radius, and the Boyer–Lindquist one.
    pub(crate) r: F<S>,
    pub(crate) rho: F<S>,
    /// The length that they measure for a unit of the path's parameter.
    pub(crate) length: F<S>,
    /// The frequency that they measure, over that far from the hole.
    pub(crate) frequency: F<S>,
    /// The cosines from the backward ray to the direction round +Y, and to that away from the centre.
    around: F<S>,
    outward: F<S>,
    /// Their lapse over the radius of their circle, and their angular velocity.
    speed_per_momentum: F<S>,
    omega: F<S>,
}

impl<S: Simd> Crossing<S> {
    /// `direction` is local, and the path's parameter moves the ray by it.
    #[inline(always)]
    pub fn in_flat_space(position: V3<S>, direction: V3<S>) -> Self {
        let (simd, square, length) = (position.x.simd, position.dot(position).max(1e-30), direction.length());
        let (inverse, per_length) = (rsqrt(square), length.recip());
        let (place, r) = (position * inverse, square * inverse);
        let sine = place.x.mul_add(place.x, place.z * place.z).max(1e-14).sqrt();
        let per_sine = sine.recip();
        Self {
            place,
            sine,
            r,
            rho: r,
            length,
            frequency: splat(simd, 1.0),
            around: place.around_y().dot(direction) * per_length * per_sine,
            outward: place.dot(direction) * per_length,
            speed_per_momentum: inverse * per_sine,
            omega: splat(simd, 0.0),
        }
    }

    /// `spin` is the [reversed](geodesic_optics::KerrLanes::reversed_spin) one.
    #[inline(always)]
    pub fn near_hole(light: &LightLanes<S>, spin: f32, mass: f32) -> Self {
        let (LightLanes { place, rho, root_delta, .. }, a2) = (*light, spin * spin);
        let sin2 = place.x.mul_add(place.x, place.z * place.z).max(1e-14);
        let (sigma, sum, per_sine) = (rho.mul_add(rho, place.y * place.y * a2), rho.mul_add(rho, a2), rsqrt(sin2));
        let (root_sigma, per_root_a) = (sigma * rsqrt(sigma), rsqrt(sum * sum - root_delta * root_delta * sin2 * a2));
        let (lapse, per_circle) = (root_delta * root_sigma * per_root_a, root_sigma * per_root_a * per_sine);
        let length = lapse * light.time_rate;
        let per_length = approximate_recip(length);
        Self {
            place,
            sine: sin2 * per_sine,
            r: light.r * mass,
            rho: rho * mass,
            length: length * mass,
            frequency: length * approximate_recip(sigma * light.energy),
            around: light.angular_momentum * sigma * per_circle * per_length,
            outward: root_sigma * light.radial_rate * per_length,
            speed_per_momentum: lapse * per_circle * mass.recip(),
            omega: rho * per_root_a * per_root_a * (-2.0 * spin / mass),
        }
    }

    /// For gas that moves so: its frequency over theirs, and the lanes in which it is slower than light.
    #[inline(always)]
    pub(crate) fn doppler(&self, angular_momentum: F<S>, radial_speed: F<S>) -> (F<S>, Mask<S>) {
        let room = self.omega.mul_add(-angular_momentum, 1.0);
        let speed = angular_momentum * self.speed_per_momentum * approximate_recip(room);
        let (orbit, flow) = (speed.mul_add(-speed, 1.0), radial_speed.mul_add(-radial_speed, 1.0));
        let orbiting = speed.mul_add(self.around, 1.0) * rsqrt(orbit.max(1e-12));
        let doppler = radial_speed.mul_add(self.outward, orbiting) * rsqrt(flow.max(1e-12));
        (doppler, orbit.min(flow).min(room).simd_gt(0.0) & doppler.simd_gt(0.0))
    }
}
