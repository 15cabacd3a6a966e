//! Each model's bend in double precision, and bounds on it.

use glam::{DAffine3, DVec3};

use super::{Field, MetricModel, ShapeType};
use crate::Aabb3;

/// `−d ln n / dr` of a black hole, outside its horizon at `mass / 2`.
pub fn black_hole_pull(mass: f64, r: f64) -> f64 {
    let m = mass / (2.0 * r);
    mass / (r * r) * (2.0 - m) / (1.0 - m * m)
}

impl ShapeType {
    /// The distance from the centre by which the shape is `radius ≤ r_outer`.
    pub fn radius(self, local: DVec3) -> f64 {
        match self {
            Self::Sphere => local.length(),
            Self::Box => local.abs().max_element(),
        }
    }
}

impl Field {
    /// Turns an offset from the centre, or a direction, into the field's own space.
    pub fn to_local(&self, offset: DVec3) -> DVec3 {
        self.inverse().matrix3 * offset
    }

    pub fn local_point(&self, point: DVec3) -> DVec3 {
        self.to_local(point - self.center().as_dvec3())
    }

    fn inverse(&self) -> DAffine3 {
        self.placement.local_from_world().as_daffine3()
    }

    pub fn acts_at(&self, point: DVec3) -> bool {
        let r = self.settings.shape.radius(self.local_point(point));
        r <= f64::from(self.settings.r_outer)
            && self.settings.hollow_radius().is_none_or(|hollow| r >= f64::from(hollow))
    }

    /// The local radius of the horizon, if there is one.
    pub fn horizon(&self) -> Option<f64> {
        (self.settings.model == MetricModel::BlackHole && self.settings.mass > 0.0)
            .then(|| f64::from(self.settings.mass) / 2.0)
    }

    /// The bend `a`, continued smoothly past the shape. Zero at the centre and behind a horizon, where it has no value.
    pub fn bend(&self, point: DVec3) -> DVec3 {
        let settings = &self.settings;
        let local = self.local_point(point);
        if settings.model == MetricModel::BlackHole {
            let (mass, r) = (f64::from(settings.mass), local.length());
            if r <= mass / 2.0 {
                return DVec3::ZERO;
            }
            return self.inverse().matrix3.transpose() * local * (-black_hole_pull(mass, r) / r);
        }
        let u = (settings.shape.radius(local) - f64::from(settings.r_inner)) * f64::from(settings.ramp());
        let outward = (point - self.center().as_dvec3()).normalize_or_zero();
        outward * f64::from(settings.outward_amp()) * settings.curve_at(u.clamp(0.0, 1.0))
    }

    /// A bound on `|a|` over a region: zero if the field misses it, and infinite if it holds a horizon.
    pub fn bound_over(&self, region: &Aabb3) -> f32 {
        // Covers the rounding of `f32` transforms, so that the bound is a true one.
        const SAFETY: f32 = 1.0 + 1e-5;
        let settings = &self.settings;
        let (least, greatest) = self.stretch;
        let local = region.transformed(self.placement.local_from_world());
        let nearest = (region.distance_to(self.center()) / greatest).max(local.distance_to(glam::Vec3::ZERO)) / SAFETY;
        let touches = match settings.shape {
            ShapeType::Sphere => nearest <= settings.r_outer,
            ShapeType::Box => local.expand(settings.r_outer).contains(glam::Vec3::ZERO),
        };
        match self.horizon() {
            _ if !touches => 0.0,
            Some(horizon) if f64::from(nearest) <= horizon => f32::INFINITY,
            Some(horizon) => black_hole_pull(2.0 * horizon, nearest.into()) as f32 / least * SAFETY,
            None if settings.model == MetricModel::BlackHole => 0.0,
            None => settings.amp.abs() * settings.curve_peak() as f32 * (1.0 + 2.0 * f32::EPSILON),
        }
    }
}
