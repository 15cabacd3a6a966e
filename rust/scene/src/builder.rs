use std::collections::HashMap;
use std::sync::Arc;

use geodesic_blob::Digest;
use glam::{Vec3, Vec4};

use crate::color::finite;
use crate::field::Field;
use crate::snapshot::Derived;
use crate::{
    Aabb3, Cull, Disc, Facing, Fields, Geometry, Instances, Lamp, Lighting, Material, MaterialId, MeshId, NodeId,
    Placement, SceneId, SceneSnapshot, Shadows, Shape, Sun, Untraced, Wormhole,
};

/// A node: its path from the captured root, and its id.
#[derive(Clone, Debug)]
pub struct Entity {
    pub path: Arc<str>,
    pub node: NodeId,
}

#[derive(Clone, Copy)]
pub struct InstanceDesc<'a> {
    pub mesh: MeshId,
    /// One for each surface of the mesh.
    pub materials: &'a [MaterialId],
    pub placement: Placement,
    pub layers: u32,
    pub shadows: Shadows,
    pub tint: Vec4,
    pub facing: Facing,
}

impl<'a> InstanceDesc<'a> {
    /// On the first layer, casting shadows.
    pub fn new(mesh: MeshId, materials: &'a [MaterialId], placement: Placement) -> Self {
        Self { mesh, materials, placement, layers: 1, shadows: Shadows::On, tint: Vec4::ONE, facing: Facing::default() }
    }
}

/// Fills a snapshot's tables. Nodes are added in ordinal order of their paths.
#[derive(Default)]
pub struct SnapshotBuilder {
    instances: Instances,
    geometry: Geometry,
    fields: Fields,
    wormholes: Vec<Wormhole>,
    /// Their paths and bends, which follow the sources in the field table.
    mouths: Vec<(Arc<str>, Field)>,
    meshes: Vec<Shape>,
    mesh_ids: HashMap<Digest, MeshId>,
    materials: Vec<Material>,
    material_ids: HashMap<Digest, MaterialId>,
    suns: Vec<Sun>,
    lamps: Vec<Lamp>,
    untraced: Vec<Untraced>,
}

impl Fields {
    fn push(&mut self, path: Arc<str>, field: Field) {
        self.holes.extend(field.horizon().map(|_| self.rows.len()));
        self.paths.push(path);
        self.world_bounds.push(field.world_bounds());
        self.rows.push(field);
    }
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

    /// Adds a node that is drawn, or one more instance of the node that was added last.
    pub fn add_instance(&mut self, entity: &Entity, instance: InstanceDesc<'_>) {
        self.add_instances(entity, instance, &[(instance.placement, instance.tint)]);
    }

    /// As [`add_instance`](Self::add_instance) at each of `places`, whose placement and tint replace the instance's own.
    pub fn add_instances(&mut self, entity: &Entity, instance: InstanceDesc<'_>, places: &[(Placement, Vec4)]) {
        let mesh = &self.meshes[instance.mesh.0 as usize];
        assert_eq!(instance.materials.len(), mesh.surface_count(), "{}: each surface needs a material", entity.path);
        let (table, own_bounds) = (&mut self.instances, mesh.bounds());
        let rows = table.mesh.len()..table.mesh.len() + places.len();
        if mesh.as_disc().is_some() {
            table.discs.extend(rows.clone());
        }
        if instance.facing != Facing::default() {
            table.facing.extend(rows.clone().map(|row| (row, instance.facing)));
        }
        table.mesh.resize(rows.end, instance.mesh);
        table.first_material.resize(rows.end, table.surface_materials.len() as u32);
        table.surface_materials.extend_from_slice(instance.materials);
        table.layers.resize(rows.end, instance.layers);
        table.shadows.resize(rows.end, instance.shadows);
        table.tint.extend(places.iter().map(|(_, tint)| tint.map(finite)));
        table.world_from_object.extend(places.iter().map(|(place, _)| *place.world_from_local()));
        table.object_from_world.extend(places.iter().map(|(place, _)| *place.local_from_world()));
        table.world_bounds.extend(table.world_from_object[rows.clone()].iter().map(|it| own_bounds.transformed(it)));
        let Some(bounds) = table.world_bounds[rows.clone()].iter().copied().reduce(|all, one| all.union(&one)) else {
            return;
        };
        let is_same_node =
            self.geometry.nodes.last() == Some(&entity.node) && self.geometry.paths.last() == Some(&entity.path);
        match self.geometry.world_bounds.last_mut() {
            Some(whole) if is_same_node => *whole = whole.union(&bounds),
            _ => self.add_geometry(entity, bounds),
        }
        self.instances.geometry.resize(rows.end, self.geometry.paths.len() as u32 - 1);
    }

    /// Adds an accretion disc, which has its hole's placement.
    pub fn add_disc(&mut self, entity: &Entity, disc: Disc, placement: Placement, layers: u32) {
        let mesh = self.mesh_id(Shape::Disc(Arc::new(disc)));
        // The film works out its light, and it gives back no other.
        let dark = Material { unshaded: true, takes_fog: false, cull: Cull::Disabled, ..Material::matte(Vec3::ZERO) };
        let materials = &[self.material_id(dark)];
        let instance = InstanceDesc::new(mesh, materials, placement);
        self.add_instance(entity, InstanceDesc { layers, shadows: Shadows::Off, ..instance });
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
        self.fields.params.extend(field.settings.packed());
        self.fields.push(path.clone(), field);
    }

    /// `r_outer` is where an Ellis mouth's bend stops.
    pub fn add_wormhole(&mut self, path: &Arc<str>, wormhole: Wormhole, r_outer: f32) {
        self.mouths.push((path.clone(), wormhole.mouth.field(r_outer)));
        self.wormholes.push(wormhole);
    }

    pub fn add_sun(&mut self, sun: Sun) {
        self.suns.push(Sun { shine: sun.shine.finite(), ..sun });
    }

    pub fn add_lamp(&mut self, lamp: Lamp) {
        self.lamps.push(Lamp { shine: lamp.shine.finite(), ..lamp });
    }

    pub fn add_untraced(&mut self, untraced: Untraced) {
        self.untraced.push(untraced);
    }

    /// It is scene 0, with no children. Hierarchies and the grid are shared with `previous` where what they are made from is unchanged.
    pub fn finish(self, lighting: Lighting, grid_center: Vec3, previous: Option<&SceneSnapshot>) -> SceneSnapshot {
        let Self {
            instances, geometry, mut fields, wormholes, mouths, meshes, materials, suns, lamps, untraced, ..
        } = self;
        mouths.into_iter().for_each(|(path, field)| fields.push(path, field));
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
        let (scene_id, children) = (SceneId::default(), Vec::new());
        SceneSnapshot {
            instances,
            geometry,
            fields,
            wormholes,
            meshes,
            materials,
            suns,
            lamps,
            untraced,
            lighting,
            scene_id,
            children,
            grid_center,
            derived,
        }
    }
}
