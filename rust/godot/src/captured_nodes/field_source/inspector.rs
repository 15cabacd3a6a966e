//! Which of a field's properties its model reads, and in what units.

use geodesic_optics::{FieldModel, Model};
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use super::FieldSource3D;
use crate::captured_nodes::boundary::omit_unset_radius;
use crate::engine::inspector::hide_if;

/// Those that only some models read.
const OF_SOME_MODELS: [&str; 22] = [
    "bounded",
    "mass",
    "spin",
    "amp",
    "r_inner",
    "curve_type",
    "curve_a",
    "curve_b",
    "curve_c",
    "custom_curve",
    "mode_flags",
    "index_formula",
    "index_texture",
    "indices",
    "index_grid_size",
    "index_offset",
    "index_scale",
    "turbulence_size",
    "turbulence_velocity",
    "turbulence_seed",
    "turbulence_time",
    "turbulence_playing",
];

impl FieldSource3D {
    pub(super) fn update_property_info(&self, property: &mut PropertyInfo) {
        let name = property.property_name.to_string();
        let read = Model::unplaced(&self.plain_settings()).properties().into_iter().find(|read| read.name == name);
        hide_if(property, |name| match name {
            "shape_type" | "r_outer" | "edge_fade" => !self.has_boundary(),
            "indices" | "index_grid_size" if self.index_texture.is_some() => true,
            _ => read.is_none() && OF_SOME_MODELS.contains(&name),
        });
        omit_unset_radius(property, self.has_boundary());
        if let Some(unit) = read.and_then(|read| read.unit) {
            property.hint_info.hint_string =
                GString::from(&format!("{},suffix:{unit}", property.hint_info.hint_string));
        }
    }
}
