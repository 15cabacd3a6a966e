//! One frame of one world, and the questions that can be put to it.

mod alpha_test;
mod comparison;
mod deformation;
mod for_camera;
mod intangibles;
mod ray_start;
mod redshift;
mod shaders;
mod sorting;

use std::sync::{Arc, OnceLock};

use deformation::Deformations;
use geodesic_blob::Digest;
use geodesic_geometry::{Aabb3, Shape, Tlas};
use geodesic_material::{Lamp, Lighting, Material, ShapeInstance, Sun};
use geodesic_optics::Disc;
use glam::{DVec3, Vec3};
pub use intangibles::Intangibles;
pub use ray_start::RayStart;

use crate::curvature_grid::CurvatureGrid;
use crate::effects::Effects;
use crate::tables::{Fields, Geometry, Instances, MaterialId, NodeId, SceneId, Shadows, Wormhole};
use crate::untraced::Untraced;

/// One frame of one world. Rows are in ordinal order of their nodes' paths.
#[derive(Clone)]
pub struct SceneSnapshot {
    pub instances: Instances,
    pub geometry: Geometry,
    pub fields: Fields,
    pub wormholes: Vec<Wormhole>,
    /// The drawn nodes of the bodies that are going through flat mouths, each after that mouth's row.
    pub(crate) travellers: Vec<(usize, NodeId)>,
    pub meshes: Vec<Shape>,
    pub materials: Vec<Material>,
    pub(crate) material_digests: Vec<Digest>,
    pub suns: Vec<Sun>,
    pub lamps: Vec<Lamp>,
    /// Only a film asks for these two, apart from lines and points.
    pub effects: Effects,
    pub intangibles: Option<Arc<Intangibles>>,
    pub untraced: Vec<Untraced>,
    pub lighting: Lighting,
    /// The `TIME` of its materials.
    pub time: f32,
    pub scene_id: SceneId,
    /// The other worlds of the capture, from scene id 1 on. Only scene 0 holds them.
    pub children: Vec<Arc<SceneSnapshot>>,
    pub(crate) grid_center: Vec3,
    pub(crate) derived: Derived,
}

/// What follows from the tables. Each part is made by the first thread to need it, which keeps it off the capture.
#[derive(Clone, Default)]
pub struct Derived {
    pub instance_tlas: Arc<OnceLock<Tlas>>,
    pub geometry_tlas: Arc<OnceLock<Tlas>>,
    pub field_tlas: Arc<OnceLock<Tlas>>,
    pub curvature_grid: Arc<OnceLock<CurvatureGrid>>,
    pub hash: OnceLock<Digest>,
    /// Each snapshot of a world hands it on to the next.
    pub deformations: Arc<Deformations>,
}

impl SceneSnapshot {
    /// Every world of the capture, by id, if this is scene 0.
    pub fn scenes(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.children.iter().map(|child| &**child))
    }

    /// One of [`scenes`](Self::scenes).
    pub fn scene(&self, id: SceneId) -> &Self {
        id.0.checked_sub(1).map_or(self, |child| &self.children[child as usize])
    }

    /// The middle of the first mouth by which light comes into one of its worlds.
    pub fn entrance_to(&self, world: SceneId) -> Option<Vec3> {
        let mut exits = self.scenes().flat_map(|from| &from.wormholes).filter_map(|wormhole| wormhole.exit);
        exits.find(|(id, _)| *id == world).map(|(_, mouth)| mouth.center().as_vec3())
    }

    /// This world alone, in which light goes straight.
    #[must_use]
    pub fn without_fields(&self) -> Self {
        let derived = Derived { instance_tlas: self.derived.instance_tlas.clone(), ..Derived::default() };
        let (fields, wormholes, scene_id, children) = Default::default();
        Self { fields, wormholes, scene_id, children, derived, ..self.clone() }
    }

    /// The row in the wormhole table of a field that is a mouth.
    pub fn wormhole_of(&self, field: usize) -> Option<usize> {
        field.checked_sub(self.fields.source_count())
    }

    #[inline]
    pub fn instance_tlas(&self) -> &Tlas {
        self.derived.instance_tlas.get_or_init(|| Tlas::new(&self.instances.world_bounds))
    }

    pub fn geometry_tlas(&self) -> &Tlas {
        self.derived.geometry_tlas.get_or_init(|| Tlas::new(&self.geometry.world_bounds))
    }

    pub fn field_tlas(&self) -> &Tlas {
        self.derived.field_tlas.get_or_init(|| Tlas::new(&self.fields.world_bounds))
    }

    pub fn curvature_grid(&self) -> &CurvatureGrid {
        self.derived.curvature_grid.get_or_init(|| CurvatureGrid::new(&self.fields, self.grid_center))
    }

    /// The curvature grid's value, without making the whole grid.
    pub fn kmax_at(&self, point: Vec3) -> f32 {
        CurvatureGrid::one_cell(&self.fields, self.grid_center, point)
    }

    #[inline]
    pub fn mesh_of(&self, instance: usize) -> &Shape {
        &self.meshes[self.instances.mesh[instance].0 as usize]
    }

    #[inline(always)]
    pub fn shape_instance(&self, instance: usize) -> ShapeInstance<'_> {
        let table = &self.instances;
        ShapeInstance {
            shape: self.mesh_of(instance),
            world_from_object: &table.world_from_object[instance],
            object_from_world: &table.object_from_world[instance],
            tint: &table.tint[instance],
            row: instance,
            draws: &table.first_material,
        }
    }

    #[inline]
    pub fn disc_of(&self, instance: usize) -> Option<&Disc> {
        let discs = &self.instances.discs;
        discs.binary_search_by_key(&instance, |(row, _)| *row).ok().map(|index| &*discs[index].1)
    }

    /// The discs that a camera with this cull mask sees, each with its instance.
    #[inline(always)]
    pub fn seen_discs(&self, cull_mask: u32) -> impl Iterator<Item = (usize, &Disc)> {
        let discs = self.instances.discs.iter().map(|(instance, disc)| (*instance, &**disc));
        discs.filter(move |&(instance, _)| self.is_seen(instance, cull_mask))
    }

    /// The lighting of this child scene, for a camera that has `root` in scene 0.
    pub fn lighting_under<'a>(&'a self, root: &'a Lighting) -> &'a Lighting {
        root.children.get((self.scene_id.0 as usize).wrapping_sub(1)).unwrap_or(&self.lighting)
    }

    /// An instance's materials, by surface.
    #[inline(always)]
    pub fn material_ids_of(&self, instance: usize) -> &[MaterialId] {
        let first = self.instances.first_material[instance] as usize;
        &self.instances.surface_materials[first..first + self.mesh_of(instance).surface_count()]
    }

    #[inline(always)]
    pub fn material_of(&self, instance: usize, triangle: u32) -> &Material {
        &self.materials[self.material_ids_of(instance)[self.mesh_of(instance).surface_of(triangle)].0 as usize]
    }

    pub fn has_surface_on_top(&self, instance: usize) -> bool {
        self.material_ids_of(instance).iter().any(|id| self.materials[id.0 as usize].is_on_top)
    }

    pub fn node_of(&self, instance: usize) -> NodeId {
        self.geometry.nodes[self.instances.geometry[instance] as usize]
    }

    pub fn instance_paths(&self) -> impl Iterator<Item = &Arc<str>> {
        self.instances.geometry.iter().map(|&row| &self.geometry.paths[row as usize])
    }

    /// Whether a camera with this cull mask sees an instance.
    #[inline]
    pub fn is_seen(&self, instance: usize, cull_mask: u32) -> bool {
        self.instances.layers[instance] & cull_mask != 0 && self.instances.shadows[instance] != Shadows::Only
    }

    /// The fields that act at a point, in order.
    pub fn fields_at(&self, point: Vec3) -> Vec<usize> {
        let mut found = Vec::new();
        self.field_tlas().overlapping(&Aabb3::from_segment(point, point), |field| found.push(field));
        found.retain(|&field| self.fields.rows[field].acts_at(point.as_dvec3()));
        found.sort_unstable();
        found
    }

    /// The summed bend `a`.
    pub fn accel_at(&self, point: Vec3) -> Vec3 {
        let bends = self.fields_at(point).into_iter().map(|field| self.fields.rows[field].bend(point.as_dvec3()));
        bends.sum::<DVec3>().as_vec3()
    }
}
