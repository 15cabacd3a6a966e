//! The bend round an Ellis wormhole's mouth: `n = 1 + t²/r²`, outside its throat at `r = t`. No field source has it.

use fearless_simd::prelude::*;
use geodesic_geometry::Placement;
use geodesic_simd::{F, V3};
use glam::DVec3;

use super::frame::FieldFrame;
use super::interface::{Domain, Falloff, FieldModel, FieldPoint, LocalRegion, Property, StepHints, StepLimit};
use super::radial::RadialIndex;
use super::settings::FieldSettings;

#[derive(Clone, Copy, Debug)]
pub struct EllisMouth {
    throat: f32,
    r_outer: f32,
}

impl FieldModel for EllisMouth {
    fn new(settings: &FieldSettings, _: &Placement, _: (f32, f32)) -> Self {
        Self { throat: settings.r_inner, r_outer: settings.r_outer }
    }

    fn properties(&self) -> Vec<Property> {
        Vec::new()
    }

    fn warnings(&self) -> Vec<&'static str> {
        Vec::new()
    }

    fn domain(&self) -> Domain {
        Domain {
            bends: self.r_outer > self.throat,
            hollow_radius: Some(self.throat),
            has_floor: false,
            refracts: false,
            // The bend is whole at the throat.
            least_fade_start: self.throat,
            falloff: Some(Falloff::InverseCube { throat: self.throat }),
        }
    }

    fn is_singular_at(&self, _: DVec3) -> bool {
        false
    }

    fn index(&self, local: DVec3) -> f64 {
        1.0 + f64::from(self.throat).powi(2) / (4.0 * local.length_squared())
    }

    fn bend(&self, point: &FieldPoint) -> DVec3 {
        self.radial_bend(point, 0.0)
    }

    #[inline(always)]
    fn bend_lanes<S: Simd>(&self, frame: &FieldFrame, offset: V3<S>, _: V3<S>) -> V3<S> {
        self.radial_bend_lanes(frame, offset)
    }

    fn bound(&self, region: &LocalRegion) -> f32 {
        region.gradient_to_world(self.pull(region.nearest.max(self.throat.into())))
    }

    fn step_hints(&self, _: f32, _: (f32, f32)) -> StepHints {
        StepHints {
            resolution: f32::INFINITY,
            step_limit: StepLimit::Resolution,
            error_factor: 1.0,
            extra_steps: 0.0,
            singularity: None,
            has_singular_center: false,
            is_radial: true,
            surface_slack: 1e-3 * self.throat,
            surface_bend: None,
            falling_share: 1.0,
            can_be_summed: false,
        }
    }
}

impl RadialIndex for EllisMouth {
    fn pull(&self, r: f64) -> f64 {
        let throat = f64::from(self.throat);
        2.0 * throat * throat / (r * (r * r + throat * throat))
    }

    #[inline(always)]
    fn slope<S: Simd>(&self, squared: F<S>) -> F<S> {
        (squared.max(1e-18) * squared.mul_add(-0.5 / (self.throat * self.throat), -0.5)).recip()
    }
}
