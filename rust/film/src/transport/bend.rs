//! Each model's bend `a`, sixteen points at a time.

use std::f32::consts::LOG2_E;

use fearless_simd::prelude::*;
use geodesic_scene::field::{CurveType, MetricModel};

use super::medium::Source;
use crate::lanes::{F, V3, exp2, pow, splat};

impl Source {
    #[inline(always)]
    pub fn local<S: Simd>(&self, point: V3<S>) -> V3<S> {
        (point - V3::splat(point.x.simd, self.center)).transformed(&self.to_local)
    }

    /// Continued past the shape, and finite at the centre and the horizon, since a step samples a little beyond itself.
    #[inline(always)]
    pub fn bend<S: Simd>(&self, point: V3<S>) -> V3<S> {
        let simd = point.x.simd;
        let settings = &self.settings;
        let offset = point - V3::splat(simd, self.center);
        if let Some(mass) = self.round_mass {
            return offset * hole_slope(offset, mass);
        }
        let local = offset.transformed(&self.to_local);
        if settings.model == MetricModel::BlackHole {
            return local.transformed(&self.to_local.transpose()) * hole_slope(local, settings.mass);
        }
        let u = ((self.radius(local) - settings.r_inner) * settings.ramp()).max(0.0).min(1.0);
        offset * (self.curve(u) * settings.outward_amp() / offset.length().max(1e-18))
    }

    #[inline(always)]
    fn curve<S: Simd>(&self, u: F<S>) -> F<S> {
        let [a, b, c] = self.settings.coefficients;
        let value = match self.settings.curve {
            CurveType::Linear => -u + 1.0,
            CurveType::Power => pow(-u + 1.0, a),
            CurveType::Polynomial => u.mul_add(c, b).mul_add(u, a),
            CurveType::Exponential => exp2(u * (-a * LOG2_E)),
            CurveType::Custom => match &self.settings.custom_curve {
                Some(table) => F::load_array(u.simd, u.to_array().map(|u| table.at(u.into()) as f32)),
                None => splat(u.simd, 0.0),
            },
        };
        value.max(0.0).min(1.0)
    }

    /// Error control sees only what it samples: this keeps a step from passing over a horizon, a centre or a spike.
    #[inline(always)]
    pub fn longest_step<S: Simd>(&self, distance: F<S>) -> F<S> {
        let settings = &self.settings;
        let local = match self.hole {
            Some(hole) => (distance - hole.horizon).max(1e-3 * hole.horizon) * 0.5,
            None if settings.model == MetricModel::BlackHole => splat(distance.simd, settings.r_outer),
            None => (distance * 0.5).max(0.002 * settings.r_outer).min(settings.curve_resolution()),
        };
        local * self.stretch.0
    }
}

/// `(d ln n / dr) / r = −M (2r − M/2) / (r² (r² − M²/4))`, a form whose root and division do not wait for each other.
#[inline(always)]
fn hole_slope<S: Simd>(offset: V3<S>, mass: f32) -> F<S> {
    let horizon_squared = 0.25 * mass * mass;
    let squared = offset.dot(offset).max(1.004 * horizon_squared + 1e-18);
    squared.sqrt().mul_add(-2.0 * mass, 2.0 * horizon_squared) * (squared * (squared - horizon_squared)).recip()
}
