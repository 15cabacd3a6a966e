//! Hot air over the plane `y = 0`: `n = 1 − amp · exp(−max(y, 0) / depth)`.

use std::f32::consts::LOG2_E;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::Placement;
use geodesic_simd::{V3, exp2, splat};
use glam::DVec3;

use super::frame::FieldFrame;
use super::interface::{
    Domain, FieldModel, FieldPoint, LEAST_INDEX, LocalRegion, Property, Singularity, StepHints, StepLimit, warnings_if,
};
use super::settings::FieldSettings;

#[derive(Clone, Copy, Debug)]
pub struct Mirage {
    amp: f32,
    pub depth: f32,
    r_outer: f32,
}

impl FieldModel for Mirage {
    fn new(settings: &FieldSettings, _: &Placement, _: (f32, f32)) -> Self {
        Self { amp: settings.amp, depth: settings.coefficients[0], r_outer: settings.r_outer }
    }

    fn properties(&self) -> Vec<Property> {
        vec![Property::named("amp"), Property::with_unit("curve_a", "m")]
    }

    fn warnings(&self) -> Vec<&'static str> {
        let bends = self.domain().bends;
        warnings_if([
            (!bends, "curve_a, the depth of the hot air, is not positive, so nothing bends. Raise it."),
            (
                bends && self.is_singular_at(DVec3::ZERO),
                "amp is about 1 or more, so the index is not positive near y = 0, and rays there are exhausted. Lower amp.",
            ),
        ])
    }

    fn domain(&self) -> Domain {
        Domain { bends: self.depth > 0.0, has_floor: self.has_index_at_floor(), ..Domain::WHOLE_SHAPE }
    }

    fn is_singular_at(&self, local: DVec3) -> bool {
        1.0 - f64::from(self.amp) * (-local.y.max(0.0) / f64::from(self.depth)).exp() < LEAST_INDEX
    }

    fn index(&self, local: DVec3) -> f64 {
        1.0 - f64::from(self.amp) * (-local.y.max(0.0) / f64::from(self.depth)).exp()
    }

    fn bend(&self, point: &FieldPoint) -> DVec3 {
        point.gradient_to_world(DVec3::Y * self.lift(point.local.y))
    }

    #[inline(always)]
    fn bend_lanes<S: Simd>(&self, frame: &FieldFrame, offset: V3<S>, _: V3<S>) -> V3<S> {
        self.lanes(offset.x.simd, frame, offset)
    }

    fn bound(&self, region: &LocalRegion) -> f32 {
        let is_singular = self.is_singular_at(DVec3::Y * region.lowest);
        if is_singular { f32::INFINITY } else { region.gradient_to_world(self.lift(region.lowest.max(0.0)).abs()) }
    }

    fn step_hints(&self, _: f32, _: (f32, f32)) -> StepHints {
        let least_height = || self.depth * (self.amp / (1.0 - LEAST_INDEX as f32)).ln();
        StepHints {
            resolution: f32::INFINITY,
            step_limit: StepLimit::TowardFloor { depth: self.depth },
            error_factor: 3.0,
            extra_steps: 0.0,
            singularity: (!self.has_index_at_floor()).then(|| Singularity::BelowHeight(least_height())),
            has_singular_center: false,
            is_radial: false,
            surface_slack: 0.01 * self.r_outer,
            surface_bend: None,
            falling_share: 1.0,
            // Its layer is too thin for a grid.
            can_be_summed: false,
        }
    }
}

impl Mirage {
    /// Without one, it is not switched off below its floor, and ends the rays there.
    fn has_index_at_floor(&self) -> bool {
        self.amp <= 1.0 - LEAST_INDEX as f32
    }

    /// `d ln n / dy`, continued a little below the floor.
    fn lift(&self, y: f64) -> f64 {
        let depth = f64::from(self.depth);
        let dip = f64::from(self.amp) * (-y / depth).min(1.0).exp();
        dip / (depth * (1.0 - dip).max(LEAST_INDEX))
    }

    #[inline(never)]
    #[simd]
    fn lanes<S: Simd>(&self, simd: S, frame: &FieldFrame, offset: V3<S>) -> V3<S> {
        let (y, zero) = (frame.to_local(offset).y, splat(simd, 0.0));
        let dip = exp2((y * (-LOG2_E / self.depth)).min(LOG2_E)) * self.amp;
        let lift = dip / ((-dip + 1.0).max(LEAST_INDEX as f32) * self.depth);
        frame.gradient_to_world(V3 { x: zero, y: lift, z: zero })
    }
}
