//! True bounds on a field's bend, without spin.

use geodesic_geometry::Aabb3;
use glam::Vec3;

use super::Field;
use crate::model::{FieldModel, LocalRegion};
use crate::shape_type::ShapeType;

impl Field {
    /// A bound on `|a|` over a region: zero if the field misses it, and infinite if it holds a singularity.
    pub fn bound_over(&self, region: &Aabb3) -> f32 {
        let settings = &self.settings;
        let local = region.transformed(self.placement.local_from_world());
        let nearest = (region.distance_to(self.center()) / self.stretch.1).max(local.distance_to(Vec3::ZERO))
            / LocalRegion::SAFETY;
        let touches = match settings.shape {
            ShapeType::Sphere => nearest <= settings.r_outer,
            ShapeType::Box => local.expand(settings.r_outer).contains(Vec3::ZERO),
        };
        if !touches || (self.domain.has_floor && local.max.y < 0.0) {
            return 0.0;
        }
        let furthest = local.max_abs().length().min(settings.corner_radius()) * LocalRegion::SAFETY;
        self.bound_between(nearest, furthest.max(nearest), local.min.y)
    }

    /// A bound on `|a|` at the surfaces where the field starts and stops. It leaves out a box's corners.
    pub fn bound_at_surface(&self) -> f32 {
        let static_horizon = self.black_hole().map_or(0.0, |hole| hole.mass / 2.0);
        let outer = self.settings.r_outer.max(1.1 * static_horizon);
        self.bound_between(self.domain.hollow_radius.unwrap_or(outer), outer, 0.0)
    }

    fn bound_between(&self, nearest: f32, furthest: f32, lowest: f32) -> f32 {
        let (nearest, furthest, lowest) = (nearest.into(), furthest.into(), lowest.into());
        let region = LocalRegion { nearest, furthest, lowest, least_stretch: self.stretch.0 };
        if self.domain.bends { self.model.bound(&region) } else { 0.0 }
    }
}
