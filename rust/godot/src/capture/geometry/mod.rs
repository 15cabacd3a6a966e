//! The nodes that are drawn.

mod csg;
mod dependency;
mod draw_settings;
mod grid_map;
mod label;
mod meshes;
mod multimesh;
mod multimesh_buffer;
mod quad;
mod scene_writer;
mod skeletons;
mod sprite;
mod untraced;

pub use dependency::Ingredient;
use draw_settings::Style;
pub use draw_settings::sorting;
use geodesic_geometry::{HeightfieldBvh, Persistence, Placement, Pose};
use geodesic_scene::Shadows;
use glam::Vec4;
use godot::classes::{CsgShape3D, GeometryInstance3D, Mesh, MeshInstance3D};
use godot::prelude::*;
pub use scene_writer::{Pass, Shapes};
pub use untraced::read as read_untraced;

use super::Fault;
use super::listing::{Drawn, Entry};
use super::materials::Coat;
use crate::captured_nodes::terrain::TerrainProvider3D;

/// What has been worked out for nodes, kept from one capture to the next.
#[derive(Default)]
pub struct Geometry {
    pub skeletons: skeletons::Skeletons,
    solids: csg::Solids,
    multimeshes: multimesh::MultiMeshes,
    grids: grid_map::Grids,
    sprites: sprite::Sprites,
    labels: label::Labels,
}

impl Geometry {
    pub fn read(&mut self, pass: &mut Pass, entry: &Entry, drawn: &Drawn) -> Result<(), Fault> {
        match drawn {
            Drawn::Mesh(node) => self.read_mesh_instance(pass, entry, node),
            Drawn::MultiMesh(node) => self.multimeshes.read(pass, entry, node),
            Drawn::Grid(node) => self.grids.read(pass, entry, node),
            Drawn::Solid(node) => self.read_solid(pass, entry, node),
            Drawn::Sprite(node) => self.sprites.read(pass, entry, node),
            Drawn::Label(node) => self.labels.read(pass, entry, node),
            Drawn::Terrain(node) => read_terrain(pass, entry, node),
        }
    }

    /// Must come before each capture.
    pub fn refresh(&mut self) {
        self.skeletons.refresh();
        self.solids.forget_freed();
        self.multimeshes.forget_freed();
        self.grids.forget_freed();
        self.sprites.forget_freed();
        self.labels.forget_freed();
    }

    fn read_mesh_instance(&mut self, pass: &mut Pass, entry: &Entry, node: &Gd<MeshInstance3D>) -> Result<(), Fault> {
        let place = (pass.placement(&entry.node)?, Vec4::ONE);
        let Some(resource) = node.get_mesh() else { return Ok(()) };
        let read = pass.mesh(&resource, Persistence::OnDisk, &entry.node)?;
        let Some(mesh) = read.triangles else { return Ok(()) };
        let morphs = (0..read.morph_count).map(|shape| node.get_blend_shape_value(shape as i32)).collect();
        let style = Style::of(node, entry, &mut pass.supplies.omissions);
        // A placeholder has no surface to ask about.
        pass.dress(&entry.node, mesh.surface_count(), |surface| match read.is_placeholder {
            true => node.get_material_override(),
            false => node.get_active_material(surface),
        });
        // It may yet get a skeleton.
        pass.is_posed = read.has_bones;
        let bones = if read.has_bones { self.skeletons.joints(node) } else { Vec::new() };
        if read.has_bones && !node.is_instance_valid() {
            return Ok(());
        }
        Ok(pass.draw(entry, &style, (&mesh.into(), &Pose { bones, morphs, grow: 0.0 }), &[place])?)
    }

    fn read_solid(&mut self, pass: &mut Pass, entry: &Entry, node: &Gd<CsgShape3D>) -> Result<(), Fault> {
        if let Some(placeholder) = csg::placeholder(node) {
            pass.supplies.omissions.stripped(&entry.node, &placeholder);
        }
        let Some((mesh, persistence)) = self.solids.mesh(node, pass.patience) else { return Ok(()) };
        let place = (pass.placement(&entry.node)?, Vec4::ONE);
        draw_whole(pass, entry, node, (&mesh, persistence), &[place])
    }
}

/// Draws a mesh in its own materials, unless the node overrides them.
fn draw_whole(
    pass: &mut Pass,
    entry: &Entry,
    node: &GeometryInstance3D,
    (resource, persistence): (&Gd<Mesh>, Persistence),
    places: &[(Placement, Vec4)],
) -> Result<(), Fault> {
    let Some(mesh) = pass.mesh(resource, persistence, &entry.node)?.triangles else { return Ok(()) };
    let (style, over) = (Style::of(node, entry, &mut pass.supplies.omissions), node.get_material_override());
    pass.dress(&entry.node, mesh.surface_count(), |surface| {
        over.clone().or_else(|| resource.surface_get_material(surface))
    });
    Ok(pass.draw(entry, &style, (&mesh.into(), &Pose::default()), places)?)
}

/// Terrain has its own rule for transforms: it ignores a tilt, and allows a Y scale of zero.
fn read_terrain(pass: &mut Pass, entry: &Entry, node: &Gd<TerrainProvider3D>) -> Result<(), Fault> {
    let look = node.bind().look();
    let Some(look) = look else { return node.bind().fault().map_or(Ok(()), |fault| Err(fault.into())) };
    let Some(bvh) = HeightfieldBvh::new(look.heightfield) else { return Ok(()) };
    let place = (Placement::new(*look.pose.world_from_local())?, Vec4::ONE);
    match &look.material {
        Some(material) => pass.dress(&entry.node, 1, |_| Some(material.clone())),
        None => {
            pass.coats = vec![pass.palette.add(Coat::new(geodesic_material::Material::of_terrain(look.color_range)))]
        }
    }
    let style = Style::plain(look.layers, if look.casts_shadows { Shadows::On } else { Shadows::Off });
    Ok(pass.draw(entry, &style, (&bvh.into(), &Pose::default()), &[place])?)
}
