use std::ops::Range;
use std::sync::{Arc, OnceLock};

use geodesic_blob::Digest;
use glam::{Affine3A, DVec3, Vec3, Vec4};

use crate::bvh::Tlas;
use crate::field::{Field, PARAM_COUNT};
use crate::{Aabb3, Column, CurvatureGrid, Facing, Lamp, Lighting, Material, Shape, Sun, Untraced, Wormhole};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeshId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaterialId(pub u32);

macro_rules! numbered {
    ($($id:ident),*) => {$(
        impl From<u32> for $id {
            fn from(number: u32) -> Self {
                Self(number)
            }
        }

        impl From<$id> for u32 {
            fn from(id: $id) -> Self {
                id.0
            }
        }
    )*};
}
numbered!(MeshId, MaterialId);

/// A node's Godot instance id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub i64);

/// Which world of a capture a snapshot is. The captured root's own is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SceneId(pub u32);

impl SceneId {
    /// The most worlds in one capture.
    pub const LIMIT: usize = 64;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shadows {
    Off,
    On,
    /// Casts a shadow, and is not seen.
    Only,
    /// Faces that the material culls cast one too.
    BothSides,
}

/// What is drawn.
#[derive(Clone, Default)]
pub struct Instances {
    pub mesh: Column<MeshId>,
    /// Where the instance's materials, one for each surface of its mesh, start in `surface_materials`.
    pub first_material: Column<u32>,
    pub surface_materials: Column<MaterialId>,
    pub layers: Column<u32>,
    pub shadows: Column<Shadows>,
    /// The factor on its vertex colours.
    pub tint: Column<Vec4>,
    pub world_from_object: Column<Affine3A>,
    pub object_from_world: Column<Affine3A>,
    pub world_bounds: Column<Aabb3>,
    /// The row of the node in [`Geometry`].
    pub geometry: Column<u32>,
    /// The rows whose shape is a disc.
    pub discs: Vec<usize>,
    /// The rows that depend on the camera. They are as their nodes stand: see [`SceneSnapshot::facing`].
    pub facing: Column<(usize, Facing)>,
}

/// The nodes that are drawn or collided with.
#[derive(Clone, Default)]
pub struct Geometry {
    pub paths: Column<Arc<str>>,
    pub nodes: Column<NodeId>,
    pub world_bounds: Column<Aabb3>,
}

/// The field sources, and after them the wormholes' mouths, in the order of that table.
#[derive(Clone, Default)]
pub struct Fields {
    pub paths: Vec<Arc<str>>,
    /// Model, shape, curve, flags and transforms stay together: whoever reads one of a field's reads them all.
    pub rows: Vec<Field>,
    pub world_bounds: Vec<Aabb3>,
    /// The sources' packed parameters: see [`Fields::param_range`].
    pub params: Vec<f32>,
    /// The rows that are black holes.
    pub holes: Vec<usize>,
}

impl Fields {
    /// The number of rows before the mouths.
    pub fn source_count(&self) -> usize {
        self.params.len() / PARAM_COUNT
    }

    /// The offset and length of a field's share of `params`.
    pub fn param_range(field: usize) -> Range<usize> {
        field * PARAM_COUNT..(field + 1) * PARAM_COUNT
    }
}

/// One frame of one world. Rows are in ordinal order of their nodes' paths.
#[derive(Clone)]
pub struct SceneSnapshot {
    pub instances: Instances,
    pub geometry: Geometry,
    pub fields: Fields,
    pub wormholes: Vec<Wormhole>,
    pub meshes: Vec<Shape>,
    pub materials: Vec<Material>,
    pub(crate) material_digests: Vec<Digest>,
    pub suns: Vec<Sun>,
    pub lamps: Vec<Lamp>,
    pub untraced: Vec<Untraced>,
    pub lighting: Lighting,
    pub scene_id: SceneId,
    /// The other worlds of the capture, from scene id 1 on. Only scene 0 holds them.
    pub children: Vec<Arc<SceneSnapshot>>,
    pub(crate) grid_center: Vec3,
    pub(crate) derived: Derived,
}

/// What follows from the tables. Each part is made by the first thread to need it, which keeps it off the capture.
#[derive(Clone, Default)]
pub(crate) struct Derived {
    pub instance_tlas: Arc<OnceLock<Tlas>>,
    pub geometry_tlas: Arc<OnceLock<Tlas>>,
    pub field_tlas: Arc<OnceLock<Tlas>>,
    pub curvature_grid: Arc<OnceLock<CurvatureGrid>>,
    pub hash: OnceLock<Digest>,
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
