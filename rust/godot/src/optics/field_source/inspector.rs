//! Which of a field's properties its model reads, and in what units.

use geodesic_scene::field::{CurveType, MetricModel};
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use super::{CURVES, FieldSource3D, MODELS};
use crate::bridge::inspector::hide_if;
use crate::optics::boundary::omit_unset_radius;

impl FieldSource3D {
    pub(super) fn present(&self, property: &mut PropertyInfo) {
        hide_if(property, |name| !self.reads(name));
        omit_unset_radius(property, self.has_boundary());
        let unit = match (property.property_name.to_string().as_str(), MODELS[self.metric_model as usize]) {
            ("amp", MetricModel::Repel | MetricModel::Attract | MetricModel::Rod) => "rad/m",
            ("curve_a", MetricModel::Mirage) => "m",
            _ => return,
        };
        property.hint_info.hint_string = GString::from(&format!("{},suffix:{unit}", property.hint_info.hint_string));
    }

    fn reads(&self, property: &str) -> bool {
        use MetricModel::*;
        let model = MODELS[self.metric_model as usize];
        let curve = model.has_curve().then_some(CURVES[self.curve_type as usize]);
        match property {
            "shape_type" | "r_outer" | "edge_fade" => self.has_boundary(),
            "bounded" | "mass" | "spin" => model == BlackHole,
            "amp" => matches!(model, Repel | Attract | Rod | Mirage | Turbulence),
            "r_inner" | "curve_type" | "mode_flags" => curve.is_some(),
            "curve_a" => {
                model == Mirage
                    || matches!(curve, Some(CurveType::Power | CurveType::Polynomial | CurveType::Exponential))
            }
            "curve_b" | "curve_c" => curve == Some(CurveType::Polynomial),
            "custom_curve" => curve == Some(CurveType::Custom),
            "indices" | "index_grid_size" => model == Sampled && self.index_texture.is_none(),
            "index_texture" | "index_offset" | "index_scale" => model == Sampled,
            _ => model == Turbulence || !property.starts_with("turbulence_"),
        }
    }
}
