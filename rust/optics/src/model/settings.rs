//! A field's properties, as its node has them. Each model takes those that it needs.

use std::sync::Arc;

use super::MetricModel;
use crate::curve::{CurveTable, CurveType};
use crate::formula::SurveyedFormula;
use crate::index_grid::IndexGrid;
use crate::kerr::{Kerr, MAX_SPIN};
use crate::shape_type::ShapeType;
use crate::waves::PlaneWaves;

pub const FLAG_INVERT_SIGN: u32 = 1;

/// No bend where `r < r_inner`.
pub const FLAG_HOLLOW: u32 = 2;

/// A field's settings, in its own space.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldSettings {
    pub model: MetricModel,
    pub shape: ShapeType,
    pub curve: CurveType,
    pub r_inner: f32,
    /// Infinite for a black hole or a wormhole that has no boundary. In a `Field` it is always finite.
    pub r_outer: f32,
    /// The outer share of `r_outer` over which the bend fades to zero.
    pub edge_fade: f32,
    /// In radians a metre.
    pub amp: f32,
    /// The curve's `a`, `b` and `c`.
    pub coefficients: [f32; 3],
    /// Read by [`CurveType::Custom`], which is zero without it.
    pub custom_curve: Option<CurveTable>,
    pub flags: u32,
    /// In metres.
    pub mass: f32,
    /// `a/M`. It acts as at most [`MAX_SPIN`] either way.
    pub spin: f32,
    /// Read by [`MetricModel::Sampled`], which is zero without it.
    pub indices: Option<Arc<IndexGrid>>,
    /// Likewise, by [`MetricModel::Turbulence`].
    pub turbulence: Option<Arc<PlaneWaves>>,
    /// Likewise, by [`MetricModel::Formula`].
    pub formula: Option<Arc<SurveyedFormula>>,
}

impl Default for FieldSettings {
    fn default() -> Self {
        Self {
            model: MetricModel::Repel,
            shape: ShapeType::Sphere,
            curve: CurveType::Linear,
            r_inner: 0.0,
            r_outer: 5.0,
            edge_fade: 0.0,
            amp: 0.1,
            coefficients: [1.0, 0.0, 0.0],
            custom_curve: None,
            flags: 0,
            mass: 0.25,
            spin: 0.0,
            indices: None,
            turbulence: None,
            formula: None,
        }
    }
}

impl FieldSettings {
    /// `Some` for a black hole that has a mass, whether or not it spins.
    pub fn kerr(&self) -> Option<Kerr> {
        let spin = self.spin.clamp(-MAX_SPIN, MAX_SPIN).into();
        (self.model == MetricModel::BlackHole && self.mass > 0.0).then_some(Kerr { spin })
    }

    /// The furthest that a point of the shape is from the centre.
    pub fn corner_radius(&self) -> f32 {
        if self.shape == ShapeType::Box { self.r_outer * 3f32.sqrt() } else { self.r_outer }
    }
}
