//! The nodes that are drawn.

mod csg;
mod dependency;
mod draw_settings;
mod grid_map;
mod label;
mod mesh_cache;
mod meshes;
mod multimesh;
mod multimesh_buffer;
mod quad;
mod scene_writer;
mod skeletons;
mod soft_bodies;
mod sprite;
mod static_instances;
mod terrain;
mod untraced;

pub use dependency::Dependency;
pub use draw_settings::{DrawSettings, sorting};
use geodesic_geometry::{Persistence, Placement, Pose};
use glam::Vec4;
use godot::classes::{CsgShape3D, GeometryInstance3D, Mesh, MeshInstance3D, SoftBody3D};
use godot::prelude::*;
pub use mesh_cache::MeshCache;
pub use meshes::{FirstPrimitive, first_primitive, trail_surfaces};
pub use scene_writer::SceneWriter;
pub use untraced::read as read_untraced;

use super::listing::{Drawn, Entry};
use crate::engine::error::AnyError;

/// What has been worked out for nodes, kept from one capture to the next.
#[derive(Default)]
pub struct Geometry {
    pub skeletons: skeletons::Skeletons,
    csg_meshes: csg::CsgMeshes,
    multimeshes: multimesh::MultiMeshes,
    grids: grid_map::Grids,
    sprites: sprite::Sprites,
    labels: label::Labels,
    soft_bodies: soft_bodies::SoftBodies,
    terrains: terrain::Terrains,
}

impl Geometry {
    pub fn read(&mut self, writer: &mut SceneWriter, entry: &Entry, drawn: &Drawn) -> Result<(), AnyError> {
        match drawn {
            Drawn::Mesh(node) => self.read_mesh_instance(writer, entry, node, None),
            Drawn::SoftBody(node) => self.read_mesh_instance(writer, entry, &node.clone().upcast(), Some(node)),
            Drawn::MultiMesh(node) => self.multimeshes.read(writer, entry, node),
            Drawn::Grid(node) => self.grids.read(writer, entry, node),
            Drawn::Csg(node) => self.read_csg(writer, entry, node),
            Drawn::Sprite(node) => self.sprites.read(writer, entry, node),
            Drawn::Label(node) => self.labels.read(writer, entry, node),
            Drawn::Terrain(node) => self.terrains.read(writer, entry, node),
            Drawn::Plants(node) => terrain::read_plants(writer, entry, node),
        }
    }

    /// Must come before each capture.
    pub fn refresh(&mut self) {
        self.skeletons.refresh();
        self.csg_meshes.forget_freed();
        self.multimeshes.forget_freed();
        self.grids.forget_freed();
        self.sprites.forget_freed();
        self.labels.forget_freed();
        self.soft_bodies.forget_freed();
        self.terrains.forget_freed();
    }

    fn read_mesh_instance(
        &mut self,
        writer: &mut SceneWriter,
        entry: &Entry,
        node: &Gd<MeshInstance3D>,
        soft_body: Option<&Gd<SoftBody3D>>,
    ) -> Result<(), AnyError> {
        let placement = writer.placement(&entry.node)?;
        let Some(resource) = node.get_mesh() else { return Ok(()) };
        let read = writer.mesh(&resource, Persistence::OnDisk, &entry.node)?;
        if read.surface_count() == 0 {
            return Ok(());
        }
        let morphs = (0..read.morph_count).map(|shape| node.get_blend_shape_value(shape as i32)).collect();
        let settings = DrawSettings::of(node, entry, &mut writer.context.omissions);
        // A placeholder has no surface to ask about.
        writer.set_materials(&entry.node, read.surface_count(), |surface| match read.is_placeholder {
            true => node.get_material_override(),
            false => node.get_active_material(surface),
        });
        // It may yet get a skeleton.
        writer.is_dynamic = read.has_bones;
        let bones = if read.has_bones { self.skeletons.joints(node) } else { Vec::new() };
        if read.has_bones && !node.is_instance_valid() {
            return Ok(());
        }
        let points = soft_body
            .zip(read.triangles.as_ref())
            .map(|(body, mesh)| self.soft_bodies.points(body, mesh.positions.len()));
        let pose = Pose { bones, morphs, points: points.unwrap_or_default(), grow: 0.0 };
        let placement = if pose.points.is_empty() { placement } else { Placement::IDENTITY };
        writer.draw_mesh(entry, &settings, (&read, &pose), &[(placement, Vec4::ONE)])
    }

    fn read_csg(&mut self, writer: &mut SceneWriter, entry: &Entry, node: &Gd<CsgShape3D>) -> Result<(), AnyError> {
        if let Some(placeholder) = csg::placeholder(node) {
            writer.context.omissions.note_placeholder(&entry.node, &placeholder);
        }
        let Some((mesh, persistence)) = self.csg_meshes.mesh(node, writer.wait_mode) else { return Ok(()) };
        let placement = (writer.placement(&entry.node)?, Vec4::ONE);
        draw_mesh(writer, entry, node, (&mesh, persistence), &[placement])
    }
}

/// Draws a mesh in its own materials, unless the node overrides them.
pub fn draw_mesh(
    writer: &mut SceneWriter,
    entry: &Entry,
    node: &GeometryInstance3D,
    (resource, persistence): (&Gd<Mesh>, Persistence),
    placements: &[(Placement, Vec4)],
) -> Result<(), AnyError> {
    let mesh = writer.mesh(resource, persistence, &entry.node)?;
    if mesh.surface_count() == 0 {
        return Ok(());
    }
    let (settings, material_override) =
        (DrawSettings::of(node, entry, &mut writer.context.omissions), node.get_material_override());
    writer.set_materials(&entry.node, mesh.surface_count(), |surface| {
        material_override.clone().or_else(|| resource.surface_get_material(surface))
    });
    writer.draw_mesh(entry, &settings, (&mesh, &Pose::default()), placements)
}
