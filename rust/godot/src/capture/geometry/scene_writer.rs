//! From a mesh and its materials to the rows of a snapshot, for every kind of node.

use std::hash::BuildHasher;
use std::sync::{Arc, Weak};

use geodesic_blob::Digest;
use geodesic_capture::material::{PASS_LIMIT, PassSettings};
use geodesic_geometry::{MeshError, Persistence, Placement, PlacementError, Pose, Posed, Shape};
use geodesic_scene::{InstanceDesc, MaterialId, MeshId, RowOffsets, SnapshotBuilder, ViewDependence};
use glam::Vec4;
use godot::classes::{Material, Mesh};
use godot::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::dependency::{Ingredient, InstanceBudget};
use super::draw_settings::Style;
use super::meshes::{MeshRead, Meshes};
use crate::capture::interpolation;
use crate::capture::listing::Entry;
use crate::capture::materials::{CoatId, MaterialCache, Palette};
use crate::capture::read_context::Supplies;
use crate::engine::convert::placement;
use crate::engine::property::describe;
use crate::engine::wait_mode::Patience;
use crate::engine::watch::ResourceCache;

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
    editions: ResourceCache<u64>,
    last_edition: u64,
    static_instances: InstanceBudget,
}

impl Shapes {
    /// Must come before each capture.
    pub fn refresh(&mut self) {
        self.static_instances.refresh();
        self.editions.forget_freed();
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
    view_dependence: ViewDependence,
    mesh: MeshId,
}

/// One world's capture under way. It looks at each resource once, however many nodes use it.
pub struct Pass<'a> {
    pub builder: SnapshotBuilder,
    pub supplies: &'a mut Supplies,
    pub palette: Palette<'a>,
    pub patience: Patience,
    /// A later capture may keep its rows.
    pub is_remembered: bool,
    /// The node that is being read has bones or blend shapes.
    pub is_posed: bool,
    ingredients: Vec<Ingredient>,
    /// A live frame takes nodes where Godot draws them.
    is_interpolated: bool,
    /// The first material of each surface of the mesh that is to be drawn.
    pub coats: Vec<CoatId>,
    shapes: &'a mut Shapes,
    meshes: FxHashMap<InstanceId, (MeshRead, u64)>,
    draws: Vec<Draw>,
    /// For each draw, one for each surface.
    chosen: Vec<Option<MaterialId>>,
    materials: Vec<MaterialId>,
}

impl<'a> Pass<'a> {
    pub fn new(
        supplies: &'a mut Supplies,
        shapes: &'a mut Shapes,
        materials: &'a mut MaterialCache,
        patience: Patience,
        builder: SnapshotBuilder,
    ) -> Self {
        let palette = Palette::new(materials);
        let (ingredients, meshes, coats, draws, chosen, materials) = Default::default();
        let is_interpolated = supplies.is_for_film && patience == Patience::GoOn && interpolation::is_on();
        Self {
            builder,
            supplies,
            palette,
            patience,
            is_remembered: false,
            is_posed: false,
            ingredients,
            is_interpolated,
            coats,
            shapes,
            meshes,
            draws,
            chosen,
            materials,
        }
    }

    pub fn transform(&self, node: &Gd<Node3D>) -> Transform3D {
        if self.is_interpolated { interpolation::transform(node) } else { node.get_global_transform() }
    }

    pub fn placement(&self, node: &Gd<Node3D>) -> Result<Placement, PlacementError> {
        placement(self.transform(node))
    }

    /// Returns where its rows will start.
    pub fn begin_node(&mut self) -> RowOffsets {
        self.is_posed = false;
        self.ingredients.clear();
        self.palette.begin_node();
        self.builder.row_offsets()
    }

    /// Those of the node that has just been read.
    pub fn ingredients(&mut self) -> &[Ingredient] {
        self.ingredients.extend(self.palette.take_used().map(|(key, hash)| Ingredient::Coat(key, hash)));
        &self.ingredients
    }

    /// Adds one to those of the node that is being read.
    pub fn depend_on(&mut self, ingredient: Ingredient) {
        self.ingredients.push(ingredient);
    }

    /// A number that is new whenever a resource is, or has emitted `changed`. The node depends on it.
    pub fn edition(&mut self, resource: &Gd<impl Inherits<Object>>) -> u64 {
        let Shapes { editions, last_edition, .. } = &mut *self.shapes;
        let edition = editions.get(resource, || {
            *last_edition += 1;
            *last_edition
        });
        self.depend_on(Ingredient::Resource(resource.instance_id(), edition));
        edition
    }

    /// It may run scripts, as [`mesh`](Self::mesh) does. `user` is a node that was made from it.
    pub fn is_unchanged(&mut self, ingredient: &Ingredient, user: InstanceId) -> bool {
        match *ingredient {
            Ingredient::Mesh(id, persistence, hash) => {
                if !self.meshes.contains_key(&id)
                    && let (Ok(mesh), Ok(user)) = (Gd::try_from_instance_id(id), Gd::try_from_instance_id(user))
                {
                    self.read_mesh(&mesh, persistence, &user).ok();
                }
                self.meshes.get(&id).is_some_and(|(_, now)| *now == hash)
            }
            Ingredient::Coat(key, hash) => self.palette.is_unchanged(key, hash, self.supplies),
            Ingredient::Texture(texture) => self.supplies.textures.is_unchanged(&texture),
            Ingredient::Resource(id, edition) => self.shapes.editions.peek(id) == Some(&edition),
            Ingredient::Instances(instances) => {
                let turn = self.shapes.static_instances.take_turn(&instances, self.supplies.captures);
                instances.are_unchanged(turn || self.patience == Patience::Wait)
            }
            Ingredient::VisibilityParent(id, _) => {
                Gd::try_from_instance_id(id).is_ok_and(|parent| Ingredient::of_parent(&parent) == *ingredient)
            }
        }
    }

    /// A scripted mesh runs the game's code, which may free `user`. There are then no triangles.
    pub fn mesh(
        &mut self,
        mesh: &Gd<Mesh>,
        persistence: Persistence,
        user: &Gd<Node3D>,
    ) -> Result<MeshRead, MeshError> {
        let known = self.meshes.get(&mesh.instance_id()).cloned().map(|known| Ok(Some(known)));
        let Some((read, hash)) = known.unwrap_or_else(|| self.read_mesh(mesh, persistence, user))? else {
            return Ok(MeshRead::default());
        };
        self.ingredients.push(Ingredient::Mesh(mesh.instance_id(), persistence, hash));
        if read.is_placeholder {
            self.supplies.omissions.stripped(user, mesh);
        }
        Ok(read)
    }

    fn read_mesh(
        &mut self,
        mesh: &Gd<Mesh>,
        persistence: Persistence,
        user: &Gd<Node3D>,
    ) -> Result<Option<(MeshRead, u64)>, MeshError> {
        let read = self.shapes.meshes.get(mesh, persistence);
        let triangles = read.as_ref().ok().and_then(|read| read.triangles.as_ref());
        let material = |surface| mesh.surface_get_material(surface as i32).map(|it| it.instance_id());
        let materials: Vec<_> = (0..triangles.map_or(0, |it| it.surface_count())).map(material).collect();
        let hash = FxBuildHasher.hash_one((triangles.map(|it| it.digest()), materials));
        if !user.is_instance_valid() {
            return Ok(None);
        }
        let read = read?;
        if read.has_lines {
            let message = || {
                format!("The film does not draw points or lines, first met on {}.", describe(&user.clone().upcast()))
            };
            self.supplies.omissions.note("lines", message);
        }
        Ok(Some(self.meshes.entry(mesh.instance_id()).or_insert((read, hash)).clone()))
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
        if self.builder.row_offsets().instance_count() + count <= INSTANCE_LIMIT { Ok(()) } else { Err(TooMany(count)) }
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
        self.is_posed |= !(pose.bones.is_empty() && pose.morphs.is_empty());
        for (draw, chosen) in self.draws.iter().zip(self.chosen.chunks(self.coats.len())) {
            self.materials.clear();
            self.materials
                .extend(chosen.iter().map(|id| id.unwrap_or_else(|| self.palette.invisible(&mut self.builder))));
            let (mesh, materials, view_dependence) = (
                draw.mesh,
                &*self.materials,
                ViewDependence { range: style.range, sorting: style.sorting, ..draw.view_dependence },
            );
            let (layers, shadows) = (style.layers, style.shadows);
            let instance = InstanceDesc {
                layers,
                shadows,
                view_dependence,
                ..InstanceDesc::new(mesh, materials, Placement::IDENTITY)
            };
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
                let (grow, view_dependence) = (self.palette.coat(id).grow, self.palette.coat(id).view_dependence);
                let known = self
                    .draws
                    .iter()
                    .position(|it| (it.depth, it.grow, it.view_dependence) == (depth, grow, view_dependence));
                let draw = known.unwrap_or_else(|| {
                    let mesh = self.builder.mesh_id(self.shapes.posed(shape, pose, grow));
                    self.draws.push(Draw { depth, grow, view_dependence, mesh });
                    self.chosen.resize(self.draws.len() * surfaces, None);
                    self.draws.len() - 1
                });
                let depth = if grow == self.palette.coat(first).grow { depth } else { 0 };
                let worn = (id, PassSettings { depth, opacity: style.opacity });
                self.chosen[draw * surfaces + surface] =
                    Some(self.palette.material_id(worn, user, self.supplies, &mut self.builder));
            }
        }
    }
}
