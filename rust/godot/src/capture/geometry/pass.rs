//! From a mesh and its materials to the rows of a snapshot, for every kind of node.

use std::sync::{Arc, Weak};

use geodesic_blob::Digest;
use geodesic_scene::{
    Facing, InstanceDesc, Lifespan, MaterialId, MeshError, MeshId, Placement, PlacementError, Pose, Posed, Shape,
    SnapshotBuilder,
};
use glam::Vec4;
use godot::classes::{Material, Mesh};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::meshes::{MeshRead, Meshes};
use super::style::Style;
use crate::capture::interpolation;
use crate::capture::listing::Entry;
use crate::capture::materials::{CoatId, PASS_LIMIT, Palette, Supplies, Wear};
use crate::convert::placement;
use crate::property::describe;
use crate::terrain::Patience;

/// The most instances in one world.
pub const INSTANCE_LIMIT: usize = 1 << 21;

#[derive(Debug, thiserror::Error)]
#[error("a world holds at most {INSTANCE_LIMIT} instances, and it would add {0}")]
pub struct TooMany(usize);

/// What has been read from meshes, kept from one capture to the next.
#[derive(Default)]
pub struct Shapes {
    meshes: Meshes,
    /// Those that a snapshot still holds, so that a mesh that keeps its pose is not moved again.
    poses: FxHashMap<Digest, Weak<Posed>>,
}

impl Shapes {
    pub fn forget_freed(&mut self) {
        self.meshes.forget_freed();
        self.poses.retain(|_, posed| posed.strong_count() > 0);
    }

    fn posed(&mut self, shape: &Shape, pose: &Pose, grow: f32) -> Shape {
        let is_moved = grow != 0.0 || !pose.bones.is_empty() || pose.morphs.iter().any(|weight| *weight != 0.0);
        let (Shape::Mesh(rest), true) = (shape, is_moved) else { return shape.clone() };
        let posed = Posed::new(rest.clone(), Pose { grow, ..pose.clone() });
        let known = self.poses.entry(posed.digest()).or_default();
        let posed = known.upgrade().unwrap_or_else(|| Arc::new(posed));
        *known = Arc::downgrade(&posed);
        posed.into()
    }
}

/// One instance for each place. A mesh needs several if it has further passes, or materials that move it differently.
struct Draw {
    depth: usize,
    grow: f32,
    facing: Facing,
    mesh: MeshId,
}

/// One world's capture under way. It looks at each resource once, however many nodes use it.
pub struct Pass<'a> {
    pub builder: SnapshotBuilder,
    pub supplies: &'a mut Supplies,
    pub palette: Palette,
    pub patience: Patience,
    /// A live frame takes nodes where Godot draws them.
    is_interpolated: bool,
    /// The first material of each surface of the mesh that is to be drawn.
    pub coats: Vec<CoatId>,
    shapes: &'a mut Shapes,
    meshes: FxHashMap<InstanceId, MeshRead>,
    instance_count: usize,
    draws: Vec<Draw>,
    /// For each draw, one for each surface.
    chosen: Vec<Option<MaterialId>>,
    materials: Vec<MaterialId>,
}

impl<'a> Pass<'a> {
    pub fn new(supplies: &'a mut Supplies, shapes: &'a mut Shapes, patience: Patience) -> Self {
        let (builder, palette, meshes, coats, draws, chosen, materials) = Default::default();
        let is_interpolated = supplies.is_for_film && patience == Patience::GoOn && interpolation::is_on();
        Self {
            builder,
            supplies,
            palette,
            patience,
            is_interpolated,
            coats,
            shapes,
            meshes,
            instance_count: 0,
            draws,
            chosen,
            materials,
        }
    }

    pub fn placement(&self, node: &Gd<Node3D>) -> Result<Placement, PlacementError> {
        placement(if self.is_interpolated { interpolation::transform(node) } else { node.get_global_transform() })
    }

    /// A scripted mesh runs the game's code, which may free `user`. There are then no triangles.
    pub fn mesh(&mut self, mesh: &Gd<Mesh>, lifespan: Lifespan, user: &Gd<Node3D>) -> Result<MeshRead, MeshError> {
        if let Some(known) = self.meshes.get(&mesh.instance_id()) {
            return Ok(known.clone());
        }
        let read = self.shapes.meshes.get(mesh, lifespan);
        if !user.is_instance_valid() {
            return Ok(MeshRead::default());
        }
        let read = read?;
        if read.has_lines {
            let message = || {
                format!("The film does not draw points or lines, first met on {}.", describe(&user.clone().upcast()))
            };
            self.supplies.omissions.note("lines", message);
        }
        Ok(self.meshes.entry(mesh.instance_id()).or_insert(read).clone())
    }

    /// Sets [`coats`](Self::coats).
    pub fn dress(&mut self, user: &Gd<Node3D>, surfaces: usize, material: impl Fn(i32) -> Option<Gd<Material>>) {
        self.coats.clear();
        for surface in 0..surfaces {
            self.coats.push(self.palette.read(material(surface as i32), user, self.supplies));
        }
    }

    /// Refuses instances before anything is made for them.
    pub fn has_room(&self, count: usize) -> Result<(), TooMany> {
        if self.instance_count + count <= INSTANCE_LIMIT { Ok(()) } else { Err(TooMany(count)) }
    }

    /// Adds a shape in its [`coats`](Self::coats) at each place, with that place's tint.
    pub fn draw(
        &mut self,
        entry: &Entry,
        style: &Style,
        (shape, pose): (&Shape, &Pose),
        places: &[(Placement, Vec4)],
    ) -> Result<(), TooMany> {
        if places.is_empty() {
            return Ok(());
        }
        self.plan(&entry.node, style, shape, pose);
        self.has_room(places.len() * self.draws.len())?;
        self.instance_count += places.len() * self.draws.len();
        for (draw, chosen) in self.draws.iter().zip(self.chosen.chunks(self.coats.len())) {
            self.materials.clear();
            self.materials
                .extend(chosen.iter().map(|id| id.unwrap_or_else(|| self.palette.invisible(&mut self.builder))));
            let (mesh, materials, facing) = (draw.mesh, &*self.materials, Facing { range: style.range, ..draw.facing });
            let (layers, shadows) = (style.layers, style.shadows);
            let instance =
                InstanceDesc { layers, shadows, facing, ..InstanceDesc::new(mesh, materials, Placement::IDENTITY) };
            self.builder.add_instances(&entry.entity, instance, places);
        }
        Ok(())
    }

    /// Follows each surface's chain of passes, and then the overlay's.
    fn plan(&mut self, user: &Gd<Node3D>, style: &Style, shape: &Shape, pose: &Pose) {
        let overlay = style.overlay.clone().map(|overlay| self.palette.read(Some(overlay), user, self.supplies));
        let surfaces = self.coats.len();
        self.draws.clear();
        self.chosen.clear();
        for (surface, &first) in self.coats.iter().enumerate() {
            let (mut link, mut overlay) = (Some(first), overlay);
            for depth in 0..=PASS_LIMIT {
                let Some(id) = link.or_else(|| overlay.take()) else { break };
                if depth == PASS_LIMIT {
                    self.supplies.omissions.ignored("passes after a surface's eighth", user);
                    break;
                }
                link = self.palette.next_pass(id, user, self.supplies);
                // An outline's or a highlight's shader would be guessed to be grey, and hide what it is meant to adorn.
                if depth > 0 && self.palette.is_guess(id) {
                    continue;
                }
                let (grow, facing) = (self.palette.coat(id).grow, self.palette.coat(id).facing);
                let known = self.draws.iter().position(|it| (it.depth, it.grow, it.facing) == (depth, grow, facing));
                let draw = known.unwrap_or_else(|| {
                    let mesh = self.builder.mesh_id(self.shapes.posed(shape, pose, grow));
                    self.draws.push(Draw { depth, grow, facing, mesh });
                    self.chosen.resize(self.draws.len() * surfaces, None);
                    self.draws.len() - 1
                });
                let depth = if grow == self.palette.coat(first).grow { depth } else { 0 };
                let worn = (id, Wear { depth, opacity: style.opacity });
                self.chosen[draw * surfaces + surface] =
                    Some(self.palette.material_id(worn, user, self.supplies, &mut self.builder));
            }
        }
    }
}
