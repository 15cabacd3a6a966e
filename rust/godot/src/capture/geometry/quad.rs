//! The flat mesh of a sprite or label.

use geodesic_capture::{Memo, Quad};
use geodesic_geometry::{Placement, Pose, Shape, finite};
use glam::Vec4;
use godot::classes::GeometryInstance3D;
use godot::prelude::*;

use super::{DrawSettings, SceneWriter};
use crate::capture::listing::Entry;
use crate::capture::materials::MaterialDesc;
use crate::engine::blob_cache::CACHE;
use crate::engine::convert::rgba;
use crate::engine::error::AnyError;

/// A node's quad, as it last was.
#[derive(Default)]
pub struct QuadMesh(Memo<Quad, Option<Shape>>);

impl QuadMesh {
    /// `desc` is the node's own material, which counts unless it has an override.
    pub fn draw(
        &mut self,
        writer: &mut SceneWriter,
        (entry, node): (&Entry, &GeometryInstance3D),
        quad: Quad,
        (desc, modulate): (MaterialDesc, Color),
        placement: Placement,
    ) -> Result<(), AnyError> {
        let Some(shape) = self.0.get(quad, |quad| quad.build(&CACHE)) else { return Ok(()) };
        match node.get_material_override() {
            Some(material) => writer.set_materials(&entry.node, 1, |_| Some(material.clone())),
            None => {
                writer.surface_materials.clear();
                writer.surface_materials.push(writer.material_table.add(desc));
            }
        }
        // Godot keeps it as a vertex colour, which cannot be brighter than white.
        let tint = rgba(modulate).map(finite).clamp(Vec4::ZERO, Vec4::ONE);
        let settings = DrawSettings::of(node, entry, &mut writer.context.omissions);
        Ok(writer.draw(entry, &settings, (shape, &Pose::default()), &[(placement, tint)])?)
    }
}
