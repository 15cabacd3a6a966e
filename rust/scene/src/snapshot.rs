use std::ops::Range;
use std::sync::{Arc, OnceLock};

use geodesic_blob::{Digest, Digester};
use glam::{Affine3A, DVec3, Vec3};

use crate::bvh::Tlas;
use crate::field::{Field, PARAM_COUNT};
use crate::{Aabb3, CurvatureGrid, Lighting, Material, Shape, Sun, Wormhole};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeshId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaterialId(pub u32);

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
}

/// What is drawn.
#[derive(Default)]
pub struct Instances {
    pub mesh: Vec<MeshId>,
    /// Where the instance's materials, one for each surface of its mesh, start in `surface_materials`.
    pub first_material: Vec<u32>,
    pub surface_materials: Vec<MaterialId>,
    pub layers: Vec<u32>,
    pub shadows: Vec<Shadows>,
    pub world_from_object: Vec<Affine3A>,
    pub object_from_world: Vec<Affine3A>,
    pub world_bounds: Vec<Aabb3>,
    /// The row of the node in [`Geometry`].
    pub geometry: Vec<u32>,
    /// The rows whose shape is a disc.
    pub discs: Vec<usize>,
}

/// The nodes that are drawn or collided with.
#[derive(Default)]
pub struct Geometry {
    pub paths: Vec<Arc<str>>,
    pub nodes: Vec<NodeId>,
    pub world_bounds: Vec<Aabb3>,
}

/// The field sources, and after them the wormholes' mouths, in the order of that table.
#[derive(Default)]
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
pub struct SceneSnapshot {
    pub instances: Instances,
    pub geometry: Geometry,
    pub fields: Fields,
    pub wormholes: Vec<Wormhole>,
    pub meshes: Vec<Shape>,
    pub materials: Vec<Material>,
    pub suns: Vec<Sun>,
    pub lighting: Lighting,
    pub scene_id: SceneId,
    /// The other worlds of the capture, from scene id 1 on. Only scene 0 holds them.
    pub children: Vec<Arc<SceneSnapshot>>,
    pub(crate) grid_center: Vec3,
    pub(crate) derived: Derived,
}

/// What follows from the tables. Each part is made by the first thread to need it, which keeps it off the capture.
#[derive(Default)]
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

    /// The row in the wormhole table of a field that is a mouth.
    pub fn wormhole_of(&self, field: usize) -> Option<usize> {
        field.checked_sub(self.fields.source_count())
    }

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

    /// Whether every ray would end as it does in another capture, on the same node.
    pub fn traces_like(&self, other: &Self) -> bool {
        let is_alike = |(a, b): (&Self, &Self)| {
            let (ours, theirs) = (&a.instances, &b.instances);
            (&ours.world_from_object, &ours.mesh, &ours.layers)
                == (&theirs.world_from_object, &theirs.mesh, &theirs.layers)
                && (&ours.shadows, &ours.surface_materials) == (&theirs.shadows, &theirs.surface_materials)
                && (0..ours.mesh.len()).all(|instance| a.node_of(instance) == b.node_of(instance))
                && a.meshes.iter().map(Shape::digest).eq(b.meshes.iter().map(Shape::digest))
                && a.materials.iter().map(|it| it.cull).eq(b.materials.iter().map(|it| it.cull))
                && (&a.fields.rows, &a.wormholes) == (&b.fields.rows, &b.wormholes)
        };
        self.children.len() == other.children.len() && self.scenes().zip(other.scenes()).all(is_alike)
    }

    #[inline]
    pub fn mesh_of(&self, instance: usize) -> &Shape {
        &self.meshes[self.instances.mesh[instance].0 as usize]
    }

    /// An instance's materials, by surface.
    #[inline]
    pub fn material_ids_of(&self, instance: usize) -> &[MaterialId] {
        let first = self.instances.first_material[instance] as usize;
        &self.instances.surface_materials[first..first + self.mesh_of(instance).surface_count()]
    }

    #[inline]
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

    /// The rate of a clock at rest, over that of one far from every hole.
    #[inline]
    pub fn lapse_at(&self, point: DVec3) -> f64 {
        self.fields.holes.iter().map(|&hole| self.fields.rows[hole].lapse(point)).product()
    }

    /// A ray's frequency far from every hole, over that measured where it meets an instance. Only a disc moves.
    #[inline]
    pub fn lapse_on(&self, instance: usize, point: DVec3, direction: DVec3, is_backward: bool) -> f64 {
        let Some(disc) = self.mesh_of(instance).as_disc() else { return self.lapse_at(point) };
        let to_local = self.instances.object_from_world[instance].as_daffine3().matrix3;
        let holes = self.fields.holes.iter().map(|&hole| &self.fields.rows[hole]);
        let others: f64 = holes.filter(|hole| !self.orbits(instance, hole)).map(|hole| hole.lapse(point)).product();
        others * disc.lapse(self.point_in(instance, point), to_local * direction, is_backward)
    }

    /// A point in an instance's own space.
    #[inline]
    pub fn point_in(&self, instance: usize, point: DVec3) -> DVec3 {
        let offset = point - self.instances.world_from_object[instance].translation.as_dvec3();
        self.instances.object_from_world[instance].as_daffine3().matrix3 * offset
    }

    /// Whether a disc is this hole's: it is placed by its hole's transform.
    #[inline]
    pub fn orbits(&self, disc: usize, hole: &Field) -> bool {
        self.instances.world_from_object[disc] == *hole.placement.world_from_local()
    }

    /// The hash of the content, without node ids, automatic names or the curvature grid.
    pub fn hash(&self) -> Digest {
        *self.derived.hash.get_or_init(|| {
            let materials: Vec<Digest> = self.materials.iter().map(Material::digest).collect();
            let mut geometry: Vec<Digester> = self.geometry.paths.iter().map(|path| entity("geometry", path)).collect();
            for (digester, bounds) in geometry.iter_mut().zip(&self.geometry.world_bounds) {
                digester.floats(&bounds.min.to_array()).floats(&bounds.max.to_array());
            }
            let instances = &self.instances;
            for (instance, &row) in instances.geometry.iter().enumerate() {
                let digester = geometry[row as usize]
                    .digest(Some(self.mesh_of(instance).digest()))
                    .floats(&instances.world_from_object[instance].to_cols_array())
                    .slice(&[instances.layers[instance], instances.shadows[instance] as u32]);
                for id in self.material_ids_of(instance) {
                    digester.digest(Some(materials[id.0 as usize]));
                }
            }

            let mut parts: Vec<Digest> = geometry.iter().map(Digester::finish).collect();
            for (row, (path, field)) in self.fields.paths.iter().zip(&self.fields.rows).enumerate() {
                let mut digester = entity("field", path);
                field.hash_into(&mut digester);
                if let Some(wormhole) = self.wormhole_of(row) {
                    self.wormholes[wormhole].hash_into(&mut digester);
                }
                parts.push(digester.finish());
            }
            parts.extend(self.suns.iter().map(Sun::digest));
            parts.extend(self.children.iter().map(|child| child.hash()));
            // Automatic names hold a counter, so the order that they give is no part of the content.
            parts.sort_unstable();
            let mut whole = Digester::new("snapshot 1");
            whole.digest(Some(self.lighting.digest())).slice(&[self.scene_id.0]);
            parts.into_iter().fold(&mut whole, |whole, part| whole.digest(Some(part))).finish()
        })
    }
}

fn entity(kind: &str, path: &str) -> Digester {
    let mut digester = Digester::new(kind);
    for name in path.split('/') {
        digester.slice(if name.starts_with('@') { b"@" } else { name.as_bytes() });
    }
    digester.slice::<u8>(&[]);
    digester
}
