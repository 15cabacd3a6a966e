//! The properties of a plain MeshInstance3D. Comparing them is much faster than reading the node.

use std::hash::{Hash, Hasher};

use geodesic_scene::Sorting;
use godot::classes::MeshInstance3D;
use godot::prelude::*;
use rustc_hash::FxHasher;

use crate::capture::geometry::sorting;
use crate::capture::read_context::ReadContext;
use crate::engine::enums::read_enum;

#[derive(Clone, Copy, PartialEq)]
pub struct Fingerprint {
    resources: [Option<InstanceId>; 3],
    /// A hash of its surfaces' own materials, where those show.
    surfaces: u64,
    layers: u32,
    shadows: i32,
    transparency: f32,
    range: (f32, f32),
    fade: i32,
    sorting: Sorting,
    /// Its own, if it has a material that needs one.
    stand_in: Option<Option<InstanceId>>,
}

impl Fingerprint {
    pub fn of(node: &MeshInstance3D) -> Self {
        let (material_override, mut surfaces) = (id(node.get_material_override()), FxHasher::default());
        for surface in 0..if material_override.is_none() { node.get_surface_override_material_count() } else { 0 } {
            id(node.get_surface_override_material(surface)).hash(&mut surfaces);
        }
        let range = (node.get_visibility_range_begin(), node.get_visibility_range_end());
        Self {
            resources: [id(node.get_mesh()), material_override, id(node.get_material_overlay())],
            surfaces: surfaces.finish(),
            layers: node.get_layer_mask(),
            shadows: read_enum(node, "cast_shadow", || node.get_cast_shadows_setting()).ord(),
            transparency: node.get_transparency(),
            range,
            sorting: sorting(node),
            stand_in: None,
            fade: if range == (0.0, 0.0) {
                0
            } else {
                read_enum(node, "visibility_range_fade_mode", || node.get_visibility_range_fade_mode()).ord()
            },
        }
    }

    #[must_use]
    pub fn with_stand_in(self, node: &MeshInstance3D, context: &ReadContext) -> Self {
        Self { stand_in: Some(id(context.stand_in(node))), ..self }
    }

    pub fn matches(&self, node: &MeshInstance3D, context: &ReadContext) -> bool {
        let now = Self::of(node);
        *self == if self.stand_in.is_some() { now.with_stand_in(node, context) } else { now }
    }
}

fn id<T: GodotClass>(resource: Option<Gd<T>>) -> Option<InstanceId> {
    resource.map(|resource| resource.instance_id_unchecked())
}
