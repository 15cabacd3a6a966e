//! An Eaton lens: `n = √(2R/r − 1)`. It turns every ray back the way that it came.

use fearless_simd::prelude::*;
use geodesic_geometry::Placement;
use geodesic_simd::{F, V3};
use glam::DVec3;

use super::frame::FieldFrame;
use super::interface::{Domain, FieldModel, FieldPoint, LocalRegion, Property, Singularity, StepHints, StepLimit};
use super::radial::RadialIndex;
use super::settings::FieldSettings;

/// The bend is infinite at the centre. A ray is given up within this share of the radius, in `f64` and in `f32`.
const CORE: f64 = 1e-7;
const LANES_CORE: f32 = 1e-5;

#[derive(Clone, Copy, Debug)]
pub struct Eaton {
    r_outer: f32,
}

impl FieldModel for Eaton {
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

    fn is_singular_at(&self, local: DVec3) -> bool {
        local.length() < CORE * f64::from(self.r_outer)
    }

    fn index(&self, local: DVec3) -> f64 {
        (2.0 * f64::from(self.r_outer) / local.length() - 1.0).max(0.0).sqrt()
    }

    fn bend(&self, point: &FieldPoint) -> DVec3 {
        self.radial_bend(point, 0.0)
    }

    #[inline(always)]
    fn bend_lanes<S: Simd>(&self, frame: &FieldFrame, offset: V3<S>, _: V3<S>) -> V3<S> {
        self.radial_bend_lanes(frame, offset)
    }

    fn bound(&self, region: &LocalRegion) -> f32 {
        self.bound_at_ends(region)
    }

    fn step_hints(&self, _: f32, _: (f32, f32)) -> StepHints {
        StepHints {
            resolution: f32::INFINITY,
            step_limit: StepLimit::Resolution,
            error_factor: 2.0,
            extra_steps: 0.0,
            singularity: Some(Singularity::WithinRadius(LANES_CORE * self.r_outer)),
            has_singular_center: true,
            is_radial: true,
            surface_slack: 0.01 * self.r_outer,
            surface_bend: None,
            falling_share: 1.0,
            can_be_summed: true,
        }
    }
}

impl RadialIndex for Eaton {
    fn pull(&self, r: f64) -> f64 {
        let outer = f64::from(self.r_outer);
        outer / (r * (2.0 * outer - r).max(0.1 * outer))
    }

    #[inline(always)]
    fn slope<S: Simd>(&self, squared: F<S>) -> F<S> {
        (squared.max(1e-18) * squared.sqrt().mul_add(self.r_outer.recip(), -2.0).min(-0.1)).recip()
    }
}
