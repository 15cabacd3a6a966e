//! Each model's bend `a`, sixteen points at a time.

use std::f32::consts::LOG2_E;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::field::{CurveType, LEAST_INDEX, MetricModel};
use glam::Vec3A;

use super::detail;
use super::source::{Hazard, Law, Source};
use crate::lanes::{F, V3, exp2, pow, rsqrt, splat};

impl Source {
    #[inline(always)]
    pub fn local<S: Simd>(&self, point: V3<S>) -> V3<S> {
        self.local_vector(point - V3::splat(point.x.simd, self.center))
    }

    #[inline(always)]
    pub fn local_vector<S: Simd>(&self, vector: V3<S>) -> V3<S> {
        match self.shrink {
            Some(factor) => vector * splat(vector.x.simd, factor),
            None => vector.transformed(&self.to_local),
        }
    }

    /// At offsets from its centre. It is continued past the shape, and finite at the centre and the horizon, since a
    /// step samples a little beyond itself.
    #[inline(always)]
    pub fn bend<S: Simd>(&self, offset: V3<S>, direction: V3<S>) -> V3<S> {
        match self.fade_start {
            None => self.whole_bend(offset, direction),
            Some(start) => self.faded_bend(offset.x.simd, offset, direction, start),
        }
    }

    /// At points, without spin. It is zero where the field does not act.
    #[inline(always)]
    pub fn bend_if_inside<S: Simd>(&self, point: V3<S>) -> V3<S> {
        let (simd, radius) = (point.x.simd, self.radius(self.local(point)));
        let is_inside = radius.simd_le(self.settings.r_outer) & radius.simd_gt(self.hollow.unwrap_or(-1.0));
        let zero = V3::splat(simd, Vec3A::ZERO);
        if is_inside.all_false() {
            return zero;
        }
        V3::select(is_inside, self.bend(point - V3::splat(simd, self.center), zero), zero)
    }

    #[inline(never)]
    #[simd]
    fn faded_bend<S: Simd>(&self, _simd: S, offset: V3<S>, direction: V3<S>, start: f32) -> V3<S> {
        let (outer, radius) = (self.settings.r_outer, self.radius(self.local_vector(offset)));
        let t = ((-radius + outer) * (outer - start).recip()).max(0.0).min(1.0);
        self.whole_bend(offset, direction) * (t * t * t.mul_add(-2.0, 3.0))
    }

    #[inline(always)]
    fn whole_bend<S: Simd>(&self, offset: V3<S>, direction: V3<S>) -> V3<S> {
        let simd = offset.x.simd;
        match (&self.law, self.shrink) {
            (&Law::RoundHole(mass), _) => offset * hole_slope(offset.dot(offset), mass),
            (&Law::Curve { amp, ramp }, shrink) => {
                let square = offset.dot(offset).max(1e-36);
                let inverse = rsqrt(square);
                let radius = match shrink {
                    Some(factor) => inverse * (square * factor),
                    None => self.radius(offset.transformed(&self.to_local)),
                };
                let u = ((radius - self.settings.r_inner) * ramp).max(0.0);
                let strength = if self.settings.curve == CurveType::Linear {
                    -u.min(2.0) + 1.0
                } else {
                    self.curve(simd, u.min(1.0))
                };
                offset * (inverse * amp) * strength
            }
            (Law::Radial, Some(factor)) => {
                offset * (self.slope(offset.dot(offset) * (factor * factor)) * (factor * factor))
            }
            (Law::Spinning(hole), _) => hole.bend(simd, offset, direction),
            _ => self.shaped_bend(simd, offset),
        }
    }

    /// That of an index which has to be read in the field's own space, or of many fields.
    #[simd]
    fn shaped_bend<S: Simd>(&self, simd: S, offset: V3<S>) -> V3<S> {
        if let Law::Summed(sum) = &self.law {
            return sum.bend(simd, offset);
        }
        let (settings, zero) = (&self.settings, splat(simd, 0.0));
        let (local, amp) = (offset.transformed(&self.to_local), settings.amp);
        let gradient = match &self.law {
            Law::Radial => local * self.slope(local.dot(local)),
            Law::Rod => {
                let across = V3 { z: zero, ..local };
                let distance = across.length();
                let fall = exp2(distance * (-2.0 * LOG2_E * amp.abs()));
                across * ((fall - 1.0) * amp.abs() / ((fall + 1.0) * distance.max(1e-18)))
            }
            Law::Mirage => {
                let depth = settings.coefficients[0];
                let dip = exp2((local.y * (-LOG2_E / depth)).min(LOG2_E)) * amp;
                V3 { x: zero, y: dip / ((-dip + 1.0).max(LEAST_INDEX as f32) * depth), z: zero }
            }
            Law::Sampled(grid) => {
                let shrink = splat(simd, settings.r_outer.recip());
                detail::sampled(simd, grid, local * shrink) * shrink
            }
            Law::Turbulence(haze) => {
                detail::turbulence(simd, haze, local, settings.shape, settings.r_outer) * splat(simd, amp)
            }
            _ => V3::splat(simd, Vec3A::ZERO),
        };
        gradient.transformed(&self.to_local.transpose())
    }

    /// `(d ln n / dr) / r` of a radial index, from the local `r²`.
    #[inline(always)]
    fn slope<S: Simd>(&self, squared: F<S>) -> F<S> {
        let (outer, throat) = (self.settings.r_outer, self.settings.r_inner);
        match self.settings.model {
            MetricModel::Luneburg => (squared - 2.0 * outer * outer).min(-(LEAST_INDEX as f32 * outer).powi(2)).recip(),
            MetricModel::FishEye => squared.mul_add(-0.5, -0.5 * outer * outer).recip(),
            MetricModel::Eaton => (squared.max(1e-18) * squared.sqrt().mul_add(outer.recip(), -2.0).min(-0.1)).recip(),
            MetricModel::Mouth => (squared.max(1e-18) * squared.mul_add(-0.5 / (throat * throat), -0.5)).recip(),
            _ => hole_slope(squared, self.settings.mass),
        }
    }

    #[simd]
    fn curve<S: Simd>(&self, simd: S, u: F<S>) -> F<S> {
        let [a, b, c] = self.settings.coefficients;
        let value = match self.settings.curve {
            CurveType::Linear => -u + 1.0,
            CurveType::Power => pow(-u + 1.0, a),
            CurveType::Polynomial => u.mul_add(c, b).mul_add(u, a),
            CurveType::Exponential => exp2(u * (-a * LOG2_E)),
            CurveType::Custom => match &self.settings.custom_curve {
                Some(table) => F::load_array(simd, u.to_array().map(|u| table.at(u.into()) as f32)),
                None => splat(simd, 0.0),
            },
        };
        value.max(0.0).min(1.0)
    }

    /// Error control sees only what it samples: this keeps a step from passing over a horizon, a centre or a spike.
    /// `distance` is the length of `local`.
    #[inline(always)]
    pub fn longest_step<S: Simd>(&self, local: V3<S>, distance: F<S>, direction: V3<S>) -> F<S> {
        let length = match (&self.law, self.hazard) {
            (_, Hazard::Hole(hole)) => (distance - hole.horizon).max(1e-3 * hole.horizon) * 0.5,
            (_, Hazard::VoidWithin(_) | Hazard::Throat(_)) => distance * 0.5,
            (Law::Curve { .. }, _) => (distance * 0.6).max(self.core_step).min(self.resolution),
            (Law::Mirage, _) => {
                let descent = -direction.dot(V3::splat(distance.simd, self.to_local.row(1))) * self.stretch.0;
                local.y.max(0.0).mul_add(0.7, self.settings.coefficients[0]) / descent.max(1e-9)
            }
            (Law::Summed(sum), _) => return sum.longest_step(distance.simd, local),
            // Haze is often a flat slab, and a ray along it meets detail more slowly than one across.
            (Law::Sampled(_) | Law::Turbulence(_), _) => {
                return self.local_vector(direction).length().recip() * self.resolution;
            }
            _ => splat(distance.simd, self.resolution),
        };
        length * self.stretch.0
    }
}

/// `(d ln n / dr) / r = −M (2 − M / 2r) / (r (r² − M²/4))`, a form whose root and division do not wait for each other.
#[inline(always)]
pub fn hole_slope<S: Simd>(squared: F<S>, mass: f32) -> F<S> {
    let horizon_squared = 0.25 * mass * mass;
    let squared = squared.max(1.004 * horizon_squared + 1e-18);
    let inverse = rsqrt(squared);
    inverse.mul_add(2.0 * horizon_squared, -2.0 * mass) * (inverse * (squared - horizon_squared).recip())
}
