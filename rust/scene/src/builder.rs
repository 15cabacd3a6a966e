use std::collections::HashMap;
use std::sync::Arc;

use geodesic_blob::Digest;
use glam::Vec3;

use crate::field::Field;
use crate::snapshot::Derived;
use crate::texture::finite_color;
use crate::{
    Aabb3, Fields, Geometry, Instances, Lighting, Material, MaterialId, MeshId, NodeId, Placement, SceneId,
    SceneSnapshot, Shadows, Shape, Sun,
};

/// A node: its path from the captured root, and its id.
#[derive(Clone, Debug)]
pub struct Entity {
    pub path: Arc<str>,
    pub node: NodeId,
}

pub struct InstanceDesc<'a> {
    pub mesh: MeshId,
    /// One for each surface of the mesh.
    pub materials: &'a [MaterialId],
    pub placement: Placement,
    pub layers: u32,
    pub shadows: Shadows,
}

/// Fills a snapshot's tables. Nodes are added in ordinal order of their paths.
#[derive(Default)]
pub struct SnapshotBuilder {
    instances: Instances,
    geometry: Geometry,
    fields: Fields,
    meshes: Vec<Shape>,
    mesh_ids: HashMap<Digest, MeshId>,
    materials: Vec<Material>,
    material_ids: HashMap<Digest, MaterialId>,
    suns: Vec<Sun>,
}

impl SnapshotBuilder {
    /// Equal meshes get one id.
    pub fn mesh_id(&mut self, mesh: impl Into<Shape>) -> MeshId {
        let mesh = mesh.into();
        *self.mesh_ids.entry(mesh.digest()).or_insert_with(|| {
            self.meshes.push(mesh);
            MeshId(self.meshes.len() as u32 - 1)
        })
    }

    /// Equal materials get one id.
    pub fn material_id(&mut self, material: Material) -> MaterialId {
        let material = material.finite();
        *self.material_ids.entry(material.digest()).or_insert_with(|| {
            self.materials.push(material);
            MaterialId(self.materials.len() as u32 - 1)
        })
    }

    /// Adds a node that is drawn.
    pub fn add_instance(&mut self, entity: &Entity, instance: InstanceDesc<'_>) {
        let mesh = &self.meshes[instance.mesh.0 as usize];
        assert_eq!(instance.materials.len(), mesh.surface_count(), "{}: each surface needs a material", entity.path);
        let bounds = mesh.bounds().transformed(instance.placement.world_from_local());
        let table = &mut self.instances;
        table.mesh.push(instance.mesh);
        table.first_material.push(table.surface_materials.len() as u32);
        table.surface_materials.extend_from_slice(instance.materials);
        table.layers.push(instance.layers);
        table.shadows.push(instance.shadows);
        table.world_from_object.push(*instance.placement.world_from_local());
        table.object_from_world.push(*instance.placement.local_from_world());
        table.world_bounds.push(bounds);
        table.geometry.push(self.geometry.paths.len() as u32);
        self.add_geometry(entity, bounds);
    }

    /// Adds a node that takes up space, whether or not it is drawn.
    pub fn add_geometry(&mut self, entity: &Entity, world_bounds: Aabb3) {
        debug_assert!(self.geometry.paths.last().is_none_or(|last| *last <= entity.path));
        self.geometry.paths.push(entity.path.clone());
        self.geometry.nodes.push(entity.node);
        self.geometry.world_bounds.push(world_bounds);
    }

    pub fn add_field(&mut self, path: &Arc<str>, field: Field) {
        debug_assert!(self.fields.paths.last().is_none_or(|last| last <= path));
        self.fields.paths.push(path.clone());
        self.fields.params.extend(field.settings.packed());
        self.fields.world_bounds.push(field.world_bounds());
        self.fields.rows.push(field);
    }

    pub fn add_sun(&mut self, sun: Sun) {
        self.suns.push(Sun { color: finite_color(sun.color), ..sun });
    }

    /// Hierarchies and the grid are shared with `previous` where what they are made from is unchanged.
    pub fn finish(self, lighting: Lighting, grid_center: Vec3, previous: Option<&SceneSnapshot>) -> SceneSnapshot {
        let Self { instances, geometry, fields, meshes, materials, suns, .. } = self;
        let mut derived = Derived::default();
        if let Some(previous) = previous {
            if previous.instances.world_bounds == instances.world_bounds {
                derived.instance_tlas = previous.derived.instance_tlas.clone();
            }
            if previous.geometry.world_bounds == geometry.world_bounds {
                derived.geometry_tlas = previous.derived.geometry_tlas.clone();
            }
            if previous.fields.world_bounds == fields.world_bounds {
                derived.field_tlas = previous.derived.field_tlas.clone();
            }
            if previous.fields.rows == fields.rows && previous.grid_center == grid_center {
                derived.curvature_grid = previous.derived.curvature_grid.clone();
            }
        }
        let scene_id = SceneId::default();
        SceneSnapshot { instances, geometry, fields, meshes, materials, suns, lighting, scene_id, grid_center, derived }
    }
}
