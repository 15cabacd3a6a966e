//! A formula as a field holds it.

use std::sync::Arc;

use glam::DVec3;

use super::index::IndexFormula;
use super::survey::Survey;
use crate::shape_type::ShapeType;

/// A survey takes far longer than making a field, so whoever makes one in each frame should keep this.
#[derive(Debug)]
pub struct SurveyedFormula {
    pub formula: Arc<IndexFormula>,
    /// The shape that it was surveyed over, and its `r_outer`. They must be the field's.
    pub region: (ShapeType, f32),
    pub(crate) survey: Survey,
}

impl SurveyedFormula {
    pub fn new(formula: Arc<IndexFormula>, region: (ShapeType, f32)) -> Self {
        Self { survey: Survey::new(&formula, region.0, region.1), formula, region }
    }

    /// A local point at which rays are given up, if one was found.
    pub fn point_without_value(&self) -> Option<DVec3> {
        self.survey.end
    }
}

impl PartialEq for SurveyedFormula {
    fn eq(&self, other: &Self) -> bool {
        (&self.formula, self.region) == (&other.formula, other.region)
    }
}
