//! The flat mesh of a sprite or label.

use geodesic_capture::{Memo, Quad};
use geodesic_geometry::{Placement, Pose, Shape, finite};
use glam::Vec4;
use godot::classes::GeometryInstance3D;
use godot::prelude::*;

use super::{Pass, Style};
use crate::capture::Fault;
use crate::capture::listing::Entry;
use crate::capture::materials::Coat;
use crate::engine::blob_cache::CACHE;
use crate::engine::convert::rgba;

/// A node's quad, as it last was.
#[derive(Default)]
pub struct QuadMesh(Memo<Quad, Option<Shape>>);

impl QuadMesh {
    /// `coat` is the node's own material, which counts unless it has an override.
    pub fn draw(
        &mut self,
        pass: &mut Pass,
        (entry, node): (&Entry, &GeometryInstance3D),
        quad: Quad,
        (coat, modulate): (Coat, Color),
        placement: Placement,
    ) -> Result<(), Fault> {
        let Some(shape) = self.0.get(quad, |quad| quad.build(&CACHE)) else { return Ok(()) };
        match node.get_material_override() {
            Some(material) => pass.dress(&entry.node, 1, |_| Some(material.clone())),
            None => {
                pass.coats.clear();
                pass.coats.push(pass.palette.add(coat));
            }
        }
        // Godot keeps it as a vertex colour, which cannot be brighter than white.
        let tint = rgba(modulate).map(finite).clamp(Vec4::ZERO, Vec4::ONE);
        let style = Style::of(node, entry, &mut pass.supplies.omissions);
        Ok(pass.draw(entry, &style, (shape, &Pose::default()), &[(placement, tint)])?)
    }
}
