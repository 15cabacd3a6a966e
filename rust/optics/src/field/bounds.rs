//! True bounds on each model's bend, without spin.

use glam::Vec3;

use super::{Field, FieldSettings, LEAST_INDEX, MetricModel, ShapeType};
use crate::Aabb3;

/// Covers the rounding of `f32` transforms.
const SAFETY: f32 = 1.0 + 1e-5;

impl FieldSettings {
    /// The furthest that a point of the shape is from the centre.
    pub fn corner_radius(&self) -> f32 {
        if self.shape == ShapeType::Box { self.r_outer * 3f32.sqrt() } else { self.r_outer }
    }

    /// A bound on an index model's local `|∇ ln n|`, between two radii and above a height.
    fn steepest(&self, nearest: f64, furthest: f64, lowest: f64) -> f64 {
        let (amp, outer) = (f64::from(self.amp), f64::from(self.r_outer));
        match self.model {
            MetricModel::BlackHole if nearest <= f64::from(self.mass) / 2.0 => f64::INFINITY,
            MetricModel::Luneburg if 2.0 - (furthest / outer).powi(2) < LEAST_INDEX.powi(2) => f64::INFINITY,
            MetricModel::FishEye => self.pull(outer.max(nearest).min(furthest)),
            MetricModel::Mouth => self.pull(nearest.max(self.r_inner.into())),
            MetricModel::Rod => amp * (amp * furthest).tanh(),
            MetricModel::Mirage if self.is_void_at(glam::DVec3::Y * lowest) => f64::INFINITY,
            MetricModel::Mirage => self.mirage_lift(lowest.max(0.0)).abs(),
            MetricModel::Sampled => self.indices.as_ref().map_or(0.0, |grid| f64::from(grid.steepest()) / outer),
            MetricModel::Turbulence => self.turbulence.as_ref().map_or(0.0, |waves| amp.abs() * waves.steepest(outer)),
            _ => self.pull(nearest).max(self.pull(furthest)),
        }
    }
}

impl Field {
    /// A bound on `|a|` over a region: zero if the field misses it, and infinite if it holds a singularity.
    pub fn bound_over(&self, region: &Aabb3) -> f32 {
        let settings = &self.settings;
        let local = region.transformed(self.placement.local_from_world());
        let nearest = (region.distance_to(self.center()) / self.stretch.1).max(local.distance_to(Vec3::ZERO)) / SAFETY;
        let touches = match settings.shape {
            ShapeType::Sphere => nearest <= settings.r_outer,
            ShapeType::Box => local.expand(settings.r_outer).contains(Vec3::ZERO),
        };
        if !touches || (settings.has_floor() && local.max.y < 0.0) {
            return 0.0;
        }
        let furthest = local.magnitude().length().min(settings.corner_radius()) * SAFETY;
        self.bound_between(nearest, furthest.max(nearest), local.min.y)
    }

    /// A bound on `|a|` at the surfaces where the field starts and stops. It leaves out a box's corners.
    pub fn bound_at_surface(&self) -> f32 {
        let settings = &self.settings;
        let outer = settings.r_outer.max(settings.static_horizon().map_or(0.0, |horizon| 1.1 * horizon as f32));
        self.bound_between(settings.hollow_radius().unwrap_or(outer), outer, 0.0)
    }

    fn bound_between(&self, nearest: f32, furthest: f32, lowest: f32) -> f32 {
        let settings = &self.settings;
        if !settings.bends() {
            0.0
        } else if settings.model.has_curve() {
            settings.amp.abs() * settings.curve_peak() as f32 * (1.0 + 2.0 * f32::EPSILON)
        } else {
            settings.steepest(nearest.into(), furthest.into(), lowest.into()) as f32 / self.stretch.0 * SAFETY
        }
    }
}
