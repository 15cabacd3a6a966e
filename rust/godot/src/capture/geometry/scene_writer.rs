//! From a mesh and its materials to the rows of a snapshot, for every kind of node.

use std::hash::BuildHasher;

use geodesic_capture::material::{PASS_LIMIT, PassSettings};
use geodesic_geometry::{MeshError, Persistence, Placement, PlacementError, Pose, Shape};
use geodesic_material::{Copies, Cull, Hashed, InstanceData, ShaderBinding};
use geodesic_scene::{
    Billboard, HashedMaterial, InstanceDesc, LineSet, MaterialId, MeshId, RowOffsets, Shadows, SnapshotBuilder,
    ViewDependence,
};
use glam::Vec4;
use godot::classes::{Material, Mesh};
use godot::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::dependency::Dependency;
use super::draw_settings::DrawSettings;
use super::mesh_cache::MeshCache;
use super::meshes::MeshRead;
use crate::capture::interpolation;
use crate::capture::listing::Entry;
use crate::capture::materials::{MaterialCache, MaterialDesc, MaterialHandle, MaterialTable};
use crate::capture::read_context::ReadContext;
use crate::capture::shader_binding::instance_uniforms;
use crate::captured_nodes::terrain::TerrainScatter3D;
use crate::engine::convert::placement;
use crate::engine::error::AnyError;
use crate::engine::wait_mode::WaitMode;

/// The most instances in one world.
pub const INSTANCE_LIMIT: usize = 1 << 21;

#[derive(Debug, thiserror::Error)]
#[error("a world holds at most {INSTANCE_LIMIT} instances, and it would add {0}")]
pub struct TooManyInstances(usize);

/// One instance for each place. A mesh needs several if it has further passes, or materials that move it differently.
struct Draw {
    depth: usize,
    grow: f32,
    view_dependence: ViewDependence,
    mesh: MeshId,
}

/// Writes one world's nodes to its snapshot. It looks at each resource once, however many nodes use it.
pub struct SceneWriter<'a> {
    pub builder: SnapshotBuilder,
    pub context: &'a mut ReadContext,
    pub material_table: MaterialTable<'a>,
    pub wait_mode: WaitMode,
    /// A later capture may keep its rows.
    pub is_cached: bool,
    /// The node that is being read has bones, blend shapes, lines or instance uniforms, so its rows cannot be kept.
    pub is_dynamic: bool,
    /// What a shader knows of each place at which that node's mesh is drawn.
    pub copies: Option<Hashed<Copies>>,
    dependencies: Vec<Dependency>,
    /// A live frame takes nodes where Godot draws them.
    is_interpolated: bool,
    /// The first material of each surface of the mesh that is to be drawn.
    pub surface_materials: Vec<MaterialHandle>,
    mesh_cache: &'a mut MeshCache,
    meshes: FxHashMap<InstanceId, (MeshRead, u64)>,
    draws: Vec<Draw>,
    /// For each draw, one for each surface.
    chosen: Vec<Option<MaterialId>>,
    materials: Vec<MaterialId>,
}

impl<'a> SceneWriter<'a> {
    pub fn new(
        context: &'a mut ReadContext,
        mesh_cache: &'a mut MeshCache,
        materials: &'a mut MaterialCache,
        wait_mode: WaitMode,
        builder: SnapshotBuilder,
    ) -> Self {
        let material_table = MaterialTable::new(materials);
        let (dependencies, meshes, surface_materials, draws, chosen, materials) = Default::default();
        let is_interpolated = context.is_for_film && wait_mode == WaitMode::NoWait && interpolation::is_on();
        Self {
            builder,
            context,
            material_table,
            wait_mode,
            is_cached: false,
            is_dynamic: false,
            copies: None,
            dependencies,
            is_interpolated,
            surface_materials,
            mesh_cache,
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
        (self.is_dynamic, self.copies) = (false, None);
        self.dependencies.clear();
        self.material_table.begin_node();
        self.builder.row_offsets()
    }

    /// The dependencies of the node that has just been read.
    pub fn dependencies(&mut self) -> &[Dependency] {
        self.dependencies.extend(self.material_table.take_used().map(|(key, hash)| Dependency::Material(key, hash)));
        &self.dependencies
    }

    /// Adds a dependency to the node that is being read.
    pub fn depend_on(&mut self, dependency: Dependency) {
        self.dependencies.push(dependency);
    }

    /// A number that is new whenever a resource is, or has emitted `changed`. The node depends on it.
    pub fn resource_version(&mut self, resource: &Gd<impl Inherits<Object>>) -> u64 {
        let version = self.mesh_cache.resource_version(resource);
        self.depend_on(Dependency::Resource(resource.instance_id(), version));
        version
    }

    /// It may run scripts, as [`mesh`](Self::mesh) does. `user` is a node that was made from it.
    pub fn is_unchanged(&mut self, dependency: &Dependency, user: InstanceId) -> bool {
        match *dependency {
            Dependency::Mesh(id, persistence, hash) => {
                if !self.meshes.contains_key(&id)
                    && let (Ok(mesh), Ok(user)) = (Gd::try_from_instance_id(id), Gd::try_from_instance_id(user))
                {
                    self.read_mesh(&mesh, persistence, &user).ok();
                }
                self.meshes.get(&id).is_some_and(|(_, now)| *now == hash)
            }
            Dependency::Material(key, hash) => self.material_table.is_unchanged(key, hash, self.context),
            Dependency::Texture(texture) => self.context.textures.is_unchanged(&texture),
            Dependency::Resource(id, resource_version) => {
                self.mesh_cache.resource_versions.peek(id) == Some(&resource_version)
            }
            Dependency::Instances(instances) => {
                let turn = self.mesh_cache.static_instances.is_due(&instances, self.context.captures);
                instances.are_unchanged(turn || self.wait_mode == WaitMode::Wait)
            }
            Dependency::Plants(id, version) => Gd::<TerrainScatter3D>::try_from_instance_id(id)
                .is_ok_and(|scatter| scatter.bind().version() == version),
            Dependency::VisibilityParent(id, _) => {
                Gd::try_from_instance_id(id).is_ok_and(|parent| Dependency::of_parent(&parent) == *dependency)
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
        self.dependencies.push(Dependency::Mesh(mesh.instance_id(), persistence, hash));
        if read.is_placeholder {
            self.context.omissions.note_placeholder(user, mesh);
        }
        Ok(read)
    }

    fn read_mesh(
        &mut self,
        mesh: &Gd<Mesh>,
        persistence: Persistence,
        user: &Gd<Node3D>,
    ) -> Result<Option<(MeshRead, u64)>, MeshError> {
        let read = self.mesh_cache.meshes.get(mesh, persistence);
        let triangles = read.as_ref().ok().and_then(|read| read.triangles.as_ref());
        let material = |surface| mesh.surface_get_material(surface as i32).map(|it| it.instance_id());
        let materials: Vec<_> = (0..triangles.map_or(0, |it| it.surface_count())).map(material).collect();
        let hash = FxBuildHasher.hash_one((
            triangles.map(|it| it.digest()),
            materials,
            read.as_ref().map(|it| it.lines.len()).ok(),
        ));
        if !user.is_instance_valid() {
            return Ok(None);
        }
        let read = read?;

        Ok(Some(self.meshes.entry(mesh.instance_id()).or_insert((read, hash)).clone()))
    }

    /// Sets [`surface_materials`](Self::surface_materials).
    pub fn set_materials(
        &mut self,
        user: &Gd<Node3D>,
        surfaces: usize,
        material: impl Fn(i32) -> Option<Gd<Material>>,
    ) {
        self.surface_materials.clear();
        for surface in 0..surfaces {
            self.surface_materials.push(self.material_table.read(material(surface as i32), user, self.context));
        }
    }

    /// Refuses instances before anything is made for them.
    pub fn check_capacity(&self, count: usize) -> Result<(), TooManyInstances> {
        if self.builder.row_offsets().instance_count() + count <= INSTANCE_LIMIT {
            Ok(())
        } else {
            Err(TooManyInstances(count))
        }
    }

    /// Adds a mesh's triangles, lines and points, as [`draw`](Self::draw) does.
    pub fn draw_mesh(
        &mut self,
        entry: &Entry,
        settings: &DrawSettings,
        (mesh, pose): (&MeshRead, &Pose),
        placements: &[(Placement, Vec4)],
    ) -> Result<(), AnyError> {
        self.is_dynamic |= !mesh.lines.is_empty();
        for (surface, vertices) in mesh.lines.iter().filter(|_| settings.shadows != Shadows::Only) {
            if vertices.vertices.len().saturating_mul(placements.len()) > LineSet::LIMIT {
                return Err(format!("its lines or points have more than {} vertices", LineSet::LIMIT).into());
            }
            let desc = self.material_table.desc(self.surface_materials[*surface]);
            self.builder.add_lines(LineSet {
                entity: entry.entity.clone(),
                vertices: vertices.clone(),
                material: HashedMaterial::new(geodesic_material::Material { cull: Cull::Disabled, ..desc.plain() }),
                point_size: desc.point_size,
                places: placements.to_vec(),
                layers: settings.layers,
            });
        }
        let Some(triangles) = mesh.triangles.clone() else { return Ok(()) };
        Ok(self.draw(entry, settings, (&triangles.into(), pose), placements)?)
    }

    /// Adds a shape in its [`surface_materials`](Self::surface_materials) at each place, with that place's tint.
    pub fn draw(
        &mut self,
        entry: &Entry,
        settings: &DrawSettings,
        (shape, pose): (&Shape, &Pose),
        placements: &[(Placement, Vec4)],
    ) -> Result<(), TooManyInstances> {
        if placements.is_empty() {
            return Ok(());
        }
        self.plan_passes(entry, settings, shape, pose);
        self.check_capacity(placements.len() * self.draws.len())?;
        self.is_dynamic |= pose.can_move();
        for (draw, chosen) in self.draws.iter().zip(self.chosen.chunks(self.surface_materials.len())) {
            self.materials.clear();
            self.materials
                .extend(chosen.iter().map(|id| id.unwrap_or_else(|| self.material_table.invisible(&mut self.builder))));
            let (mesh, materials, view_dependence) = (
                draw.mesh,
                &*self.materials,
                ViewDependence { range: settings.range, sorting: settings.sorting, ..draw.view_dependence },
            );
            let (layers, shadows) = (settings.layers, settings.shadows);
            let instance = InstanceDesc {
                layers,
                shadows,
                view_dependence,
                ..InstanceDesc::new(mesh, materials, Placement::IDENTITY)
            };
            self.builder.add_instances(&entry.entity, instance, placements);
        }
        Ok(())
    }

    /// Follows each surface's chain of passes, and then the overlay's.
    fn plan_passes(&mut self, entry: &Entry, settings: &DrawSettings, shape: &Shape, pose: &Pose) {
        let user = &entry.node;
        let overlay =
            settings.overlay.clone().map(|overlay| self.material_table.read(Some(overlay), user, self.context));
        let surfaces = self.surface_materials.len();
        self.draws.clear();
        self.chosen.clear();
        for (surface, &first) in self.surface_materials.iter().enumerate() {
            let (mut next, mut overlay) = (Some(first), overlay);
            for depth in 0..=PASS_LIMIT {
                let Some(id) = next.or_else(|| overlay.take()) else { break };
                if depth == PASS_LIMIT {
                    self.context.omissions.note_ignored("passes after a surface's eighth", user);
                    break;
                }
                next = self.material_table.next_pass(id, user, self.context);
                // An outline or a highlight that is drawn grey would hide the surface under it.
                if depth > 0 && self.material_table.has_failed(id) {
                    continue;
                }
                let MaterialDesc { grow, mut view_dependence, point_size, .. } = *self.material_table.desc(id);
                if settings.particle_frame.is_some() && view_dependence.billboard == Billboard::Full {
                    (view_dependence.billboard, view_dependence.keeps_scale) = (Billboard::Rolled, false);
                }
                if point_size.is_some() {
                    self.context.omissions.note_ignored("a material's use_point_size on triangles", user);
                }
                let known = self
                    .draws
                    .iter()
                    .position(|it| (it.depth, it.grow, it.view_dependence) == (depth, grow, view_dependence));
                let draw = known.unwrap_or_else(|| {
                    let mesh = self.builder.mesh_id(self.mesh_cache.posed(shape, pose, grow));
                    self.draws.push(Draw { depth, grow, view_dependence, mesh });
                    self.chosen.resize(self.draws.len() * surfaces, None);
                    self.draws.len() - 1
                });
                let depth = if grow == self.material_table.desc(first).grow { depth } else { 0 };
                let variant = (
                    id,
                    PassSettings { depth, opacity: settings.opacity, frame: settings.particle_frame.unwrap_or(0) },
                );
                let shaded =
                    self.material_table.desc(id).material.shader_surface.as_ref().map(|it| &*it.shader.binding);
                let uniforms = shaded.and_then(|binding| instance_uniforms(binding, user));
                let reads_copies = |it: &ShaderBinding| {
                    ["INSTANCE_ID", "INSTANCE_CUSTOM"].iter().any(|name| it.shader.source.uses(name))
                };
                let copies = self.copies.clone().filter(|_| shaded.is_some_and(reads_copies));
                self.is_dynamic |= uniforms.is_some() && !entry.is_static;
                let instance = (uniforms.is_some() || copies.is_some())
                    .then(|| InstanceData { uniforms: uniforms.unwrap_or_default(), copies });
                self.chosen[draw * surfaces + surface] =
                    Some(self.material_table.material_id(variant, instance, user, self.context, &mut self.builder));
            }
        }
    }
}
