//! A Luneburg lens: `n = √(2 − r²/R²)`. It brings parallel rays to a point on its far rim.

use fearless_simd::prelude::*;
use geodesic_geometry::Placement;
use geodesic_simd::{F, V3};
use glam::DVec3;

use super::frame::FieldFrame;
use super::interface::{
    Domain, FieldModel, FieldPoint, LEAST_INDEX, LocalRegion, Property, Singularity, StepHints, StepLimit, warnings_if,
};
use super::radial::RadialIndex;
use super::settings::FieldSettings;
use crate::shape_type::ShapeType;

#[derive(Clone, Copy, Debug)]
pub struct Luneburg {
    r_outer: f32,
    shape: ShapeType,
    corner_radius: f32,
}

impl FieldModel for Luneburg {
    fn new(settings: &FieldSettings, _: &Placement, _: (f32, f32)) -> Self {
        Self { r_outer: settings.r_outer, shape: settings.shape, corner_radius: settings.corner_radius() }
    }

    fn properties(&self) -> Vec<Property> {
        Vec::new()
    }

    fn warnings(&self) -> Vec<&'static str> {
        warnings_if([(
            self.is_singular_at(DVec3::X * f64::from(self.corner_radius)),
            "The index is not positive in the corners of a Luneburg box, and rays there are exhausted. Use a sphere.",
        )])
    }

    fn domain(&self) -> Domain {
        Domain::WHOLE_SHAPE
    }

    fn is_singular_at(&self, local: DVec3) -> bool {
        2.0 - local.length_squared() / f64::from(self.r_outer).powi(2) < LEAST_INDEX.powi(2)
    }

    fn index(&self, local: DVec3) -> f64 {
        (2.0 - local.length_squared() / f64::from(self.r_outer).powi(2)).max(0.0).sqrt()
    }

    fn bend(&self, point: &FieldPoint) -> DVec3 {
        self.radial_bend(point, 0.0)
    }

    #[inline(always)]
    fn bend_lanes<S: Simd>(&self, frame: &FieldFrame, offset: V3<S>, _: V3<S>) -> V3<S> {
        self.radial_bend_lanes(frame, offset)
    }

    fn bound(&self, region: &LocalRegion) -> f32 {
        let is_singular = 2.0 - (region.furthest / f64::from(self.r_outer)).powi(2) < LEAST_INDEX.powi(2);
        if is_singular { f32::INFINITY } else { self.bound_at_ends(region) }
    }

    fn step_hints(&self, _: f32, _: (f32, f32)) -> StepHints {
        let (is_box, least) = (self.shape == ShapeType::Box, LEAST_INDEX as f32);
        StepHints {
            resolution: 0.5 * self.r_outer,
            step_limit: StepLimit::Resolution,
            error_factor: 6.0,
            extra_steps: 0.0,
            singularity: is_box.then(|| Singularity::BeyondRadius(self.r_outer * (2.0 - least * least).sqrt())),
            has_singular_center: false,
            is_radial: true,
            // The bend has no bound where a box's faces meet the zero of the index.
            surface_slack: if is_box { 0.0 } else { 0.01 * self.r_outer },
            surface_bend: None,
            falling_share: 1.0,
            can_be_summed: true,
        }
    }
}

impl RadialIndex for Luneburg {
    fn pull(&self, r: f64) -> f64 {
        let outer = f64::from(self.r_outer);
        r / (2.0 * outer * outer - r * r).max((LEAST_INDEX * outer).powi(2))
    }

    #[inline(always)]
    fn slope<S: Simd>(&self, squared: F<S>) -> F<S> {
        let outer = self.r_outer;
        (squared - 2.0 * outer * outer).min(-(LEAST_INDEX as f32 * outer).powi(2)).recip()
    }
}
