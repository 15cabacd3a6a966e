//! A gradient-index rod along Z: `n = sech(amp · √(x² + y²))`.

use std::f32::consts::LOG2_E;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::Placement;
use geodesic_simd::{V3, exp2, splat};
use glam::DVec3;

use super::frame::FieldFrame;
use super::interface::{Domain, FieldModel, FieldPoint, LocalRegion, Property, StepHints, StepLimit};
use super::settings::FieldSettings;

#[derive(Clone, Copy, Debug)]
pub struct Rod {
    pub amp: f32,
    r_outer: f32,
}

impl FieldModel for Rod {
    fn new(settings: &FieldSettings, _: &Placement, _: (f32, f32)) -> Self {
        Self { amp: settings.amp, r_outer: settings.r_outer }
    }

    fn properties(&self) -> Vec<Property> {
        vec![Property::with_unit("amp", "rad/m")]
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
        (f64::from(self.amp) * local.truncate().length()).cosh().recip()
    }

    fn bend(&self, point: &FieldPoint) -> DVec3 {
        let (amp, across) = (f64::from(self.amp), point.local.with_z(0.0));
        point.gradient_to_world(across.normalize_or_zero() * (-amp * (amp * across.length()).tanh()))
    }

    #[inline(always)]
    fn bend_lanes<S: Simd>(&self, frame: &FieldFrame, offset: V3<S>, _: V3<S>) -> V3<S> {
        self.lanes(offset.x.simd, frame, offset)
    }

    fn bound(&self, region: &LocalRegion) -> f32 {
        let amp = f64::from(self.amp);
        region.gradient_to_world(amp * (amp * region.furthest).tanh())
    }

    fn step_hints(&self, _: f32, _: (f32, f32)) -> StepHints {
        StepHints {
            resolution: self.amp.abs().recip(),
            step_limit: StepLimit::Resolution,
            error_factor: 6.0,
            extra_steps: 0.0,
            singularity: None,
            has_singular_center: false,
            is_radial: false,
            surface_slack: 0.01 * self.r_outer,
            surface_bend: None,
            falling_share: 1.0,
            can_be_summed: true,
        }
    }
}

impl Rod {
    #[inline(never)]
    #[simd]
    fn lanes<S: Simd>(&self, simd: S, frame: &FieldFrame, offset: V3<S>) -> V3<S> {
        let across = V3 { z: splat(simd, 0.0), ..frame.to_local(offset) };
        let (amp, distance) = (self.amp.abs(), across.length());
        let fall = exp2(distance * (-2.0 * LOG2_E * amp));
        frame.gradient_to_world(across * ((fall - 1.0) * amp / ((fall + 1.0) * distance.max(1e-18))))
    }
}
