//! A user's formula for the index.

use std::sync::Arc;

use fearless_simd::Simd;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::Placement;
use geodesic_simd::{Bits, F, V3, bits, splat};
use glam::{DVec3, Vec3A};

use super::frame::FieldFrame;
use super::interface::{Domain, FieldModel, FieldPoint, LocalRegion, Property, Singularity, StepHints, StepLimit};
use super::settings::FieldSettings;
use crate::formula::{INDICES, SurveyedFormula, has_value};

#[derive(Clone, Debug)]
pub struct Formula {
    surveyed: Option<Arc<SurveyedFormula>>,
    r_outer: f32,
}

impl FieldModel for Formula {
    fn new(settings: &FieldSettings, _: &Placement, _: (f32, f32)) -> Self {
        Self { surveyed: settings.formula.clone(), r_outer: settings.r_outer }
    }

    fn properties(&self) -> Vec<Property> {
        vec![Property::named("index_formula")]
    }

    fn warnings(&self) -> Vec<&'static str> {
        Vec::new()
    }

    fn domain(&self) -> Domain {
        let refracts = self.surveyed.as_ref().is_some_and(|it| it.survey.refracts);
        Domain { bends: self.surveyed.is_some(), refracts, ..Domain::WHOLE_SHAPE }
    }

    fn is_singular_at(&self, local: DVec3) -> bool {
        self.surveyed.as_ref().is_some_and(|it| it.survey.may_end && !has_value(it.formula.at(local).0))
    }

    fn index(&self, local: DVec3) -> f64 {
        self.surveyed.as_ref().map(|it| it.formula.at(local).0).filter(|&it| has_value(it)).unwrap_or(1.0)
    }

    fn bend(&self, point: &FieldPoint) -> DVec3 {
        let slope = self.surveyed.as_ref().map(|it| it.formula.at(point.local)).filter(|(index, _)| *index > 0.0);
        let slope = slope.map(|(index, gradient)| gradient / index.max(*INDICES.start())).filter(|it| it.is_finite());
        point.gradient_to_world(slope.unwrap_or_default())
    }

    #[inline(always)]
    fn bend_lanes<S: Simd>(&self, frame: &FieldFrame, offset: V3<S>, _: V3<S>) -> V3<S> {
        self.lanes(offset.x.simd, frame, offset)
    }

    fn bound(&self, region: &LocalRegion) -> f32 {
        let steepest =
            self.surveyed.as_ref().map_or(0.0, |it| it.survey.steepest_between(region.nearest, region.furthest));
        region.gradient_to_world(steepest.into())
    }

    fn step_hints(&self, _: f32, _: (f32, f32)) -> StepHints {
        let survey = self.surveyed.as_ref().map(|it| it.survey);
        StepHints {
            resolution: self.resolution(),
            step_limit: StepLimit::ResolutionAlongRay,
            error_factor: if survey.is_some_and(|it| it.has_kinks) { 1.0 } else { 3.0 },
            extra_steps: 0.0,
            singularity: survey.is_some_and(|it| it.may_end).then_some(Singularity::WithoutValue),
            has_singular_center: false,
            is_radial: false,
            surface_slack: 0.01 * self.r_outer,
            surface_bend: None,
            falling_share: 1.0,
            can_be_summed: survey.is_some_and(|it| !it.may_end),
        }
    }
}

impl Formula {
    /// The longest step that passes over none of its features.
    pub fn resolution(&self) -> f32 {
        self.surveyed.as_ref().map_or(f32::INFINITY, |it| it.survey.resolution)
    }

    /// The index, and the lanes in which it has a value. It is 1 in the others.
    #[inline(never)]
    #[simd]
    pub fn index_lanes<S: Simd>(&self, simd: S, local: V3<S>) -> (F<S>, Bits) {
        let index = match &self.surveyed {
            Some(surveyed) => surveyed.formula.lanes(local).0,
            None => splat(simd, 1.0),
        };
        let has_value = index.simd_ge(*INDICES.start() as f32) & index.simd_le(*INDICES.end() as f32);
        (has_value.select(index, splat(simd, 1.0)), bits(has_value))
    }

    #[inline(never)]
    #[simd]
    fn lanes<S: Simd>(&self, simd: S, frame: &FieldFrame, offset: V3<S>) -> V3<S> {
        let zero = V3::splat(simd, Vec3A::ZERO);
        let Some(surveyed) = &self.surveyed else { return zero };
        let (index, gradient) = surveyed.formula.lanes(frame.to_local(offset));
        let slope = gradient * index.max(*INDICES.start() as f32).recip();
        frame.gradient_to_world(V3::select(index.simd_gt(0.0) & slope.dot(slope).simd_lt(1e30), slope, zero))
    }
}
