//! A bend away from the centre or towards it, whose strength follows a curve. It has no refractive index.

use std::f32::consts::LOG2_E;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::Placement;
use geodesic_simd::{F, V3, exp2, pow, rsqrt, splat};
use glam::DVec3;

use super::MetricModel;
use super::frame::FieldFrame;
use super::interface::{Domain, FieldModel, FieldPoint, LocalRegion, Property, StepHints, StepLimit, warnings_if};
use super::settings::{FLAG_HOLLOW, FLAG_INVERT_SIGN, FieldSettings};
use crate::curve::{CurveTable, CurveType};
use crate::shape_type::ShapeType;

#[derive(Clone, Debug)]
pub struct RepelAttract {
    /// In radians a metre, and positive outward.
    amp: f32,
    curve: CurveType,
    coefficients: [f32; 3],
    custom_curve: Option<CurveTable>,
    shape: ShapeType,
    r_inner: f32,
    r_outer: f32,
    /// `du/dr` along the curve. Where `r_inner` leaves the curve no room, `u` stays at 0.
    ramp: f32,
    is_hollow: bool,
}

impl FieldModel for RepelAttract {
    fn new(settings: &FieldSettings, _: &Placement, _: (f32, f32)) -> Self {
        let FieldSettings { model, shape, curve, r_inner, r_outer, amp, coefficients, flags, .. } = *settings;
        let is_inward = (model == MetricModel::Attract) != (flags & FLAG_INVERT_SIGN != 0);
        Self {
            amp: if is_inward { -amp } else { amp },
            curve,
            coefficients,
            custom_curve: settings.custom_curve.clone(),
            shape,
            r_inner,
            r_outer,
            ramp: if r_outer > r_inner { (r_outer - r_inner).recip().min(f32::MAX) } else { 0.0 },
            is_hollow: flags & FLAG_HOLLOW != 0,
        }
    }

    fn properties(&self) -> Vec<Property> {
        let of_curve: &[&str] = match self.curve {
            CurveType::Linear => &[],
            CurveType::Power | CurveType::Exponential => &["curve_a"],
            CurveType::Polynomial => &["curve_a", "curve_b", "curve_c"],
            CurveType::Custom => &["custom_curve"],
        };
        let names = ["r_inner", "curve_type", "mode_flags"].iter().chain(of_curve).copied();
        names.map(Property::named).chain([Property::with_unit("amp", "rad/m")]).collect()
    }

    fn warnings(&self) -> Vec<&'static str> {
        warnings_if([
            (
                self.r_inner > self.r_outer,
                "r_inner is greater than r_outer, so the curve has no room. Lower r_inner or raise r_outer.",
            ),
            (
                self.curve == CurveType::Custom && self.custom_curve.is_none(),
                "curve_type is Custom but custom_curve is empty, so nothing bends. Give it a Curve.",
            ),
        ])
    }

    fn domain(&self) -> Domain {
        Domain { hollow_radius: self.is_hollow.then_some(self.r_inner), ..Domain::WHOLE_SHAPE }
    }

    fn is_singular_at(&self, _: DVec3) -> bool {
        false
    }

    fn index(&self, _: DVec3) -> f64 {
        1.0
    }

    fn bend(&self, point: &FieldPoint) -> DVec3 {
        let u = (self.shape.radius(point.local) - f64::from(self.r_inner)) * f64::from(self.ramp);
        point.offset.normalize_or_zero() * f64::from(self.amp) * self.curve_at(u.clamp(0.0, 1.0))
    }

    #[inline(always)]
    fn bend_lanes<S: Simd>(&self, frame: &FieldFrame, offset: V3<S>, _: V3<S>) -> V3<S> {
        let square = offset.dot(offset).max(1e-36);
        let inverse = rsqrt(square);
        let radius = match frame.uniform_scale {
            Some(factor) => inverse * (square * factor),
            None => frame.radius(offset.transformed(&frame.local_from_world)),
        };
        let u = ((radius - self.r_inner) * self.ramp).max(0.0);
        let strength =
            if self.curve == CurveType::Linear { -u.min(2.0) + 1.0 } else { self.curve_lanes(u.simd, u.min(1.0)) };
        offset * (inverse * self.amp) * strength
    }

    fn bound(&self, _: &LocalRegion) -> f32 {
        self.amp.abs() * self.curve_peak() as f32 * (1.0 + 2.0 * f32::EPSILON)
    }

    fn step_hints(&self, tolerance: f32, stretch: (f32, f32)) -> StepHints {
        let is_smooth = self.curve == CurveType::Linear && self.shape == ShapeType::Sphere && self.r_inner == 0.0;
        let least = (tolerance / (self.amp.abs() * stretch.1)).max(0.002 * self.r_outer);
        StepHints {
            resolution: self.resolution(),
            step_limit: StepLimit::TowardCenter { least },
            error_factor: if is_smooth { 4.0 } else { 1.0 },
            extra_steps: 0.0,
            singularity: None,
            has_singular_center: true,
            is_radial: true,
            surface_slack: 0.01 * self.r_outer,
            surface_bend: Some(self.amp.abs() * self.curve_at(if self.ramp > 0.0 { 1.0 } else { 0.0 }) as f32),
            falling_share: 1.0 - self.r_inner / self.r_outer,
            can_be_summed: true,
        }
    }
}

impl RepelAttract {
    /// The longest stretch of local radius that a step may cover without passing over a feature of the curve.
    pub fn resolution(&self) -> f32 {
        let width = if self.ramp > 0.0 { self.r_outer - self.r_inner } else { self.r_outer };
        let pieces = match self.curve {
            CurveType::Custom => 32.0,
            CurveType::Polynomial => 4.0,
            CurveType::Linear | CurveType::Power | CurveType::Exponential => 2.0,
        };
        (width / pieces).max(self.r_outer / 128.0)
    }

    /// `f(u)`, for `u` in 0..=1.
    fn curve_at(&self, u: f64) -> f64 {
        let [a, b, c] = self.coefficients.map(f64::from);
        let value = match self.curve {
            CurveType::Linear => 1.0 - u,
            CurveType::Power => (1.0 - u).powf(a),
            CurveType::Polynomial => a + u * (b + u * c),
            CurveType::Exponential => (-a * u).exp(),
            CurveType::Custom => self.custom_curve.as_ref().map_or(0.0, |table| table.at(u)),
        };
        value.clamp(0.0, 1.0)
    }

    #[simd]
    fn curve_lanes<S: Simd>(&self, simd: S, u: F<S>) -> F<S> {
        let [a, b, c] = self.coefficients;
        let value = match self.curve {
            CurveType::Linear => -u + 1.0,
            CurveType::Power => pow(-u + 1.0, a),
            CurveType::Polynomial => u.mul_add(c, b).mul_add(u, a),
            CurveType::Exponential => exp2(u * (-a * LOG2_E)),
            CurveType::Custom => match &self.custom_curve {
                Some(table) => F::load_array(simd, u.to_array().map(|u| table.at(u.into()) as f32)),
                None => splat(simd, 0.0),
            },
        };
        value.max(0.0).min(1.0)
    }

    /// `Fmax`: the greatest value of `f`.
    fn curve_peak(&self) -> f64 {
        let [_, b, c] = self.coefficients.map(f64::from);
        let ends = self.curve_at(0.0).max(self.curve_at(1.0));
        match (self.curve, &self.custom_curve) {
            (CurveType::Polynomial, _) if c < 0.0 => ends.max(self.curve_at((-b / (2.0 * c)).clamp(0.0, 1.0))),
            (CurveType::Custom, Some(table)) => table.samples().iter().copied().fold(0.0, f32::max).into(),
            _ => ends,
        }
    }
}
