//! The flat mesh of a sprite or label.

use geodesic_geometry::{MeshBuilder, Persistence, Placement, Pose, Shape, SurfaceArrays};
use glam::{Vec2, Vec3, Vec4};
use godot::classes::GeometryInstance3D;
use godot::prelude::*;

use super::{Pass, Style};
use crate::blobs;
use crate::bridge::convert::{finite, rgba};
use crate::capture::Fault;
use crate::capture::listing::Entry;
use crate::capture::materials::Coat;
use crate::capture::node_cache::Memo;

#[derive(Clone, Copy, PartialEq)]
pub struct Quad {
    /// The directions of its right and its top. It faces their cross product.
    pub axes: [Vec3; 2],
    /// Its top left and bottom right along those, and the texture's coordinates there.
    pub corners: [Vec2; 2],
    pub uvs: [Vec2; 2],
    /// How far it stands forward.
    pub lift: f32,
}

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
        let Some(shape) = self.0.get(quad, Quad::build) else { return Ok(()) };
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

impl Quad {
    fn build(&self) -> Option<Shape> {
        let clockwise = |[a, b]: [Vec2; 2]| [a, Vec2::new(b.x, a.y), b, Vec2::new(a.x, b.y)];
        let ([right, up], mut builder) = (self.axes, MeshBuilder::default());
        let normal = right.cross(up);
        let surface = SurfaceArrays {
            positions: &clockwise(self.corners).map(|corner| right * corner.x + up * corner.y + normal * self.lift),
            normals: &[normal; 4],
            uvs: &clockwise(self.uvs).map(|uv| uv.map(finite)),
            tangents: &[right.extend(1.0); 4],
            indices: &[0, 1, 2, 0, 2, 3],
            ..SurfaceArrays::default()
        };
        builder.add_surface(surface).ok()?;
        builder.finish(&blobs::CACHE, Persistence::InMemory).map(Shape::from)
    }
}
