//! A field's properties as the snapshot takes them, and what conflicts among them.

use std::sync::Arc;

use geodesic_optics::{CurveTable, FieldModel, FieldSettings, MetricModel, Model, PlaneWaves};
use godot::prelude::*;

use super::{CURVES, FieldSource3D, MODELS, SHAPES};
use crate::engine::convert::dvec3;
use crate::engine::property::node_at;
use crate::engine::shader_time;

impl FieldSource3D {
    /// The black hole that a node's path names, or else its parent, if that is one and has a mass.
    pub fn hole_of(node: &Node3D, path: &NodePath) -> Option<(Gd<Self>, FieldSettings)> {
        let found = if path.is_empty() { node.get_parent() } else { node_at(node, path) };
        let hole = found?.try_cast::<Self>().ok()?;
        let settings = hole.bind().plain_settings();
        settings.kerr().map(|_| (hole, settings))
    }

    pub fn settings(&self, custom_curve: Option<CurveTable>) -> FieldSettings {
        let plain = self.plain_settings();
        let waves = || {
            PlaneWaves::new(
                self.eddy_size(),
                dvec3(self.turbulence_velocity),
                self.turbulence_seed,
                self.turbulence_time,
            )
        };
        FieldSettings {
            custom_curve,
            indices: (plain.model == MetricModel::Sampled).then(|| self.index_grid().ok()).flatten(),
            turbulence: (plain.model == MetricModel::Turbulence).then(|| Arc::new(waves())),
            formula: (plain.model == MetricModel::Formula)
                .then(|| self.formula.at_time(shader_time::now(), (plain.shape, plain.r_outer)))
                .flatten(),
            ..plain
        }
    }

    /// Its numbers alone, without the tables that some models need.
    pub fn plain_settings(&self) -> FieldSettings {
        FieldSettings {
            model: MODELS[self.metric_model as usize],
            shape: SHAPES[self.shape_type as usize],
            curve: CURVES[self.curve_type as usize],
            r_inner: self.r_inner as f32,
            r_outer: if self.has_boundary() { self.r_outer as f32 } else { f32::INFINITY },
            edge_fade: self.edge_fade as f32,
            amp: self.amp as f32,
            coefficients: [self.curve_a as f32, self.curve_b as f32, self.curve_c as f32],
            flags: self.mode_flags as u32,
            mass: self.mass as f32,
            spin: self.spin as f32,
            ..FieldSettings::default()
        }
    }

    pub(super) fn has_boundary(&self) -> bool {
        self.bounded || MODELS[self.metric_model as usize] != MetricModel::BlackHole
    }

    fn eddy_size(&self) -> f64 {
        self.turbulence_size.max(self.r_outer / f64::from(PlaneWaves::FINEST))
    }

    pub(super) fn warnings(&self) -> PackedStringArray {
        let settings = self.settings(self.custom_curve.as_ref().map(|_| CurveTable::sampling(|_| 0.0)));
        let mut warnings: PackedStringArray =
            Model::unplaced(&settings).warnings().into_iter().map(GString::from).collect();
        if let Some(spin) = self.refused_spin {
            warnings.push(&format!(
                "A spin of {spin} was refused, so it is still {}. Beyond ±1 there is no horizon. Give one from -1 to 1.",
                self.spin
            ));
        }
        if settings.model == MetricModel::Sampled
            && let Err(error) = self.index_grid()
        {
            warnings.push(&format!("Nothing bends: {error}. Set index_texture, or indices and index_grid_size, so that every index is positive."));
        }
        if settings.model == MetricModel::Sampled && self.loses_precision() {
            warnings.push(
                "The Compatibility renderer gives index_texture back in 8 bits, from 0 to 1. Use indices instead.",
            );
        }
        if settings.model == MetricModel::Formula {
            warnings.extend(self.formula.warnings(settings.formula.as_deref()).map(|it| GString::from(&it)));
        }
        if settings.model == MetricModel::Turbulence && self.eddy_size() > self.turbulence_size {
            let size = self.eddy_size();
            warnings.push(&format!(
                "turbulence_size acts as {size}, the least for this r_outer. Raise it, or lower r_outer."
            ));
        }
        warnings
    }
}
