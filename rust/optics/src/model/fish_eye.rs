//! Maxwell's fish-eye: `n = 2 / (1 + r²/R²)`. It brings rays from a point of its rim to the opposite point.

use fearless_simd::prelude::*;
use geodesic_geometry::Placement;
use geodesic_simd::{F, V3};
use glam::DVec3;

use super::frame::FieldFrame;
use super::interface::{Domain, FieldModel, FieldPoint, LocalRegion, Property, StepHints, StepLimit};
use super::radial::RadialIndex;
use super::settings::FieldSettings;

#[derive(Clone, Copy, Debug)]
pub struct FishEye {
    r_outer: f32,
}

impl FieldModel for FishEye {
    fn new(settings: &FieldSettings, _: &Placement, _: (f32, f32)) -> Self {
        Self { r_outer: settings.r_outer }
    }

    fn properties(&self) -> Vec<Property> {
        Vec::new()
    }

    fn warnings(&self) -> Vec<&'static str> {
        Vec::new()
    }

    fn domain(&self) -> Domain {
        Domain::WHOLE_SHAPE
    }

    fn is_singular_at(&self, _: DVec3) -> bool {
        false
    }

    fn index(&self, local: DVec3) -> f64 {
        2.0 / (1.0 + local.length_squared() / f64::from(self.r_outer).powi(2))
    }

    fn bend(&self, point: &FieldPoint) -> DVec3 {
        self.radial_bend(point, 0.0)
    }

    #[inline(always)]
    fn bend_lanes<S: Simd>(&self, frame: &FieldFrame, offset: V3<S>, _: V3<S>) -> V3<S> {
        self.radial_bend_lanes(frame, offset)
    }

    fn bound(&self, region: &LocalRegion) -> f32 {
        // The pull is greatest at the rim.
        region.gradient_to_world(self.pull(f64::from(self.r_outer).max(region.nearest).min(region.furthest)))
    }

    fn step_hints(&self, _: f32, _: (f32, f32)) -> StepHints {
        StepHints {
            resolution: 0.5 * self.r_outer,
            step_limit: StepLimit::Resolution,
            error_factor: 6.0,
            extra_steps: 0.0,
            singularity: None,
            has_singular_center: false,
            is_radial: true,
            surface_slack: 0.01 * self.r_outer,
            surface_bend: None,
            falling_share: 1.0,
            can_be_summed: true,
        }
    }
}

impl RadialIndex for FishEye {
    fn pull(&self, r: f64) -> f64 {
        let outer = f64::from(self.r_outer);
        2.0 * r / (outer * outer + r * r)
    }

    #[inline(always)]
    fn slope<S: Simd>(&self, squared: F<S>) -> F<S> {
        squared.mul_add(-0.5, -0.5 * self.r_outer * self.r_outer).recip()
    }
}
