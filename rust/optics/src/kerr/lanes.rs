//! A spinning hole's bend and clocks, sixteen rays at a time. [`Kerr`](super::Kerr) has the equations.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::Placement;
use geodesic_simd::{F, Mask, V3, rsqrt};
use glam::Mat3A;

use super::MAX_SPIN;
use super::light::LightLanes;
use super::plunge::Plunge;

#[derive(Debug)]
pub struct KerrLanes {
    /// The opposite of the hole's, since the film follows light backward in time.
    spin: f32,
    horizon: f32,
    /// Between the world and a space in which the mass is one.
    to_unit: Mat3A,
    to_world: Mat3A,
}

/// Rays' places and constants of motion.
struct MotionLanes<S: Simd> {
    x: V3<S>,
    velocity: V3<S>,
    inverse_r2: F<S>,
    rho: F<S>,
    root_delta: F<S>,
    energy: F<S>,
    /// `c/a`
    drag: F<S>,
}

impl KerrLanes {
    pub fn new(mass: f32, spin: f32, placement: &Placement) -> Self {
        let spin = -spin.clamp(-MAX_SPIN, MAX_SPIN);
        Self {
            spin,
            horizon: 0.5 * ((1.0 - spin) * (1.0 + spin)).sqrt(),
            to_unit: placement.local_from_world().matrix3 / mass,
            to_world: placement.world_from_local().matrix3 * mass,
        }
    }

    #[inline(always)]
    fn motion<S: Simd>(&self, offset: V3<S>, direction: V3<S>) -> MotionLanes<S> {
        let (a, h2) = (self.spin, self.horizon * self.horizon);
        let (x, velocity) = (offset.transformed(&self.to_unit), direction.transformed(&self.to_unit));
        // A step samples a little beyond itself.
        let r2 = x.dot(x).max(1.004 * h2);
        let (r, inverse_r2) = (r2.sqrt(), r2.recip());
        let mirror = r * inverse_r2 * h2;
        let (rho, root_delta) = (r + mirror + 1.0, r - mirror);
        let sigma = rho.mul_add(rho, x.y * x.y * inverse_r2 * (a * a));
        let (inverse_sigma, speed2) = (sigma.recip(), velocity.dot(velocity) * inverse_r2);
        let z = rho * inverse_sigma * 2.0;

        // Σ − 2ρ and e² cancel in the ergosphere. These forms of them, by Δ, keep their digits there.
        let (delta, axial2) = (root_delta * root_delta, x.x.mul_add(x.x, x.z * x.z));
        let along = x.z.mul_add(velocity.x, -(x.x * velocity.z)) * inverse_r2 * a;
        let outward = x.x.mul_add(velocity.x, x.z * velocity.z);
        let meridional2 = (axial2 * velocity.y).mul_add(velocity.y, outward * outward) * (inverse_r2 * inverse_r2);
        let e = delta.mul_add(speed2, meridional2 * (-a * a)).max(0.0).sqrt();
        let is_with_spin = along.simd_gt(0.0);
        let over = is_with_spin.select(z * z * speed2 - along * along * (z + 1.0) * inverse_sigma, z * e - along);
        let under = is_with_spin.select(z.mul_add(e, along), (axial2 * inverse_r2).mul_add(-a * a, delta).max(1e-7));
        MotionLanes { x, velocity, inverse_r2, rho, root_delta, energy: e * inverse_sigma, drag: over / under }
    }

    /// The spin of the hole that light which is followed backward goes forward round.
    #[inline(always)]
    pub fn reversed_spin(&self) -> f32 {
        self.spin
    }

    /// In masses.
    #[inline(always)]
    pub fn horizon(&self) -> f32 {
        self.horizon
    }

    /// The rays at these offsets from the centre. The rates are by the length of `direction`.
    #[inline(always)]
    pub fn light<S: Simd>(&self, offset: V3<S>, direction: V3<S>) -> LightLanes<S> {
        let MotionLanes { x, velocity, inverse_r2, rho, root_delta, energy, drag } = self.motion(offset, direction);
        let (a, r) = (self.spin, rsqrt(inverse_r2));
        let sin2 = x.x.mul_add(x.x, x.z * x.z) * inverse_r2;
        let angular_momentum = x.z.mul_add(velocity.x, -(x.x * velocity.z)) * inverse_r2 - drag * sin2 * a;
        LightLanes {
            place: x * (r * inverse_r2),
            r,
            rho,
            root_delta,
            energy,
            angular_momentum,
            time_rate: rho.mul_add(rho, a * a) * (drag + energy) + (angular_momentum - energy * sin2 * a) * a,
            radial_rate: x.dot(velocity) * inverse_r2,
        }
    }

    /// See [`Kerr::slowness`](super::Kerr::slowness).
    #[inline(always)]
    pub fn slowness<S: Simd>(&self, offset: V3<S>, direction: V3<S>) -> F<S> {
        self.light(offset, direction).time_rate / direction.transformed(&self.to_unit).length()
    }

    /// See [`Kerr::lapse`](super::Kerr::lapse).
    #[inline(always)]
    pub fn lapse<S: Simd>(&self, offset: V3<S>) -> F<S> {
        let (x, a2, h2) = (offset.transformed(&self.to_unit), self.spin * self.spin, self.horizon * self.horizon);
        let r2 = x.dot(x).max(h2);
        let inverse = rsqrt(r2);
        let (rho, root_delta, cosine) = ((r2 + h2).mul_add(inverse, 1.0), (r2 - h2) * inverse, x.y * inverse);
        let polar = cosine * cosine * a2;
        (root_delta.mul_add(root_delta, polar - a2) / rho.mul_add(rho, polar)).max(0.0).sqrt()
    }

    /// The rest of the paths of rays that are sure to fall in.
    #[inline(always)]
    pub fn plunge<S: Simd>(&self, offset: V3<S>, direction: V3<S>) -> Plunge<S> {
        let light = self.light(offset, direction);
        let velocity = direction.transformed(&self.to_unit) * light.r.recip();
        Plunge::new(self.spin, &light, velocity, self.motion(offset, direction).drag * self.spin)
    }

    /// For offsets from the centre.
    #[simd]
    pub fn bend<S: Simd>(&self, _simd: S, offset: V3<S>, direction: V3<S>) -> V3<S> {
        let MotionLanes { x, velocity, inverse_r2, rho, root_delta, energy, drag } = self.motion(offset, direction);
        let (c, v) = (drag * self.spin, drag + energy);
        let w = V3 { x: velocity.x - x.z * c, y: velocity.y, z: x.x.mul_add(c, velocity.z) };
        let gap = energy * rho - v * (rho - 1.0);
        let polar = energy * energy * x.y * (self.spin * self.spin);
        let outward = root_delta * v * energy.mul_add(rho, gap) - polar.mul_add(x.y, w.dot(w)) * inverse_r2;
        let around = (gap / root_delta - drag) * (2.0 * self.spin) * x.dot(velocity) * inverse_r2;
        let swirl = ((w + velocity) * c).add_scaled(x, around);
        let bend =
            V3 { x: x.x.mul_add(outward, swirl.z), y: x.y.mul_add(outward, polar), z: x.z.mul_add(outward, -swirl.x) };
        bend.transformed(&self.to_world)
    }

    /// The falling rays that no turning point keeps from the horizon. It saves following them round and round it.
    #[simd]
    pub fn will_fall_in<S: Simd>(&self, _simd: S, offset: V3<S>, direction: V3<S>) -> Mask<S> {
        let MotionLanes { x, velocity, inverse_r2, rho, root_delta, energy, drag } = self.motion(offset, direction);
        // At unit energy, with t = ρ − ρ₊, a ray can be wherever (P₊ + 2ρ₊t + t²)² − K t (t + 4h) is positive.
        let inverse = energy.max(1e-20).recip();
        let (u, fall) = (root_delta * drag.mul_add(inverse, 1.0), x.dot(velocity) * inverse_r2 * inverse);
        // With a margin, for the error in a ray's constants.
        let carter = (u - fall) * (u + fall) * 1.002;
        let outer = 1.0 + 2.0 * self.horizon;
        let t = rho - outer;
        let (linear, square) = (t * (2.0 * outer), t * t);
        let p = u * root_delta - linear - square;
        let c0 = p * p;
        let c1 = p * linear * 2.0 - carter * t * (4.0 * self.horizon);
        let c2 = linear * linear + (p * 2.0 - carter) * square;
        let c3 = linear * square * 2.0;
        // It is positive from the horizon to here if its Bernstein coefficients over that span are.
        let second = c1.mul_add(0.25, c0);
        let third = c2.mul_add(1.0 / 6.0, c1.mul_add(0.5, c0));
        let fourth = c3.mul_add(0.25, c2.mul_add(0.5, c1.mul_add(0.75, c0)));
        p.simd_gt(0.0) & second.min(third).min(fourth).min(c0 + c1 + c2 + c3 + square * square).simd_gt(0.0)
    }
}
