//! Makes a snapshot, from nothing or from the one before.

mod column_writer;
mod halves;
mod interner;
mod rows;

use std::ops::Range;
use std::sync::Arc;

use geodesic_geometry::{Aabb3, Placement, Shape};
use geodesic_material::{Cull, Lamp, Lighting, Material, Sun};
use geodesic_optics::{Disc, Edge, Field};
use glam::{Vec3, Vec4};
use interner::Interner;
pub use rows::RowOffsets;
use rows::Rows;

use crate::effects::Effects;
use crate::hashed_material::HashedMaterial;
use crate::line_set::LineSet;
use crate::snapshot::{Derived, Intangibles, SceneSnapshot};
use crate::tables::{Entity, Fields, MaterialId, MeshId, NodeId, SceneId, Shadows, Wormhole};
use crate::untraced::Untraced;
use crate::view_dependence::ViewDependence;

/// The TLAS of fewer instances is quick to build afresh, and then owes nothing to earlier frames.
const LEAST_REFITTED: usize = 256;

#[derive(Clone, Copy)]
pub struct InstanceDesc<'a> {
    pub mesh: MeshId,
    /// One for each surface of the mesh.
    pub materials: &'a [MaterialId],
    pub placement: Placement,
    pub layers: u32,
    pub shadows: Shadows,
    pub tint: Vec4,
    pub view_dependence: ViewDependence,
}

impl<'a> InstanceDesc<'a> {
    /// On the first layer, casting shadows.
    pub fn new(mesh: MeshId, materials: &'a [MaterialId], placement: Placement) -> Self {
        Self {
            mesh,
            materials,
            placement,
            layers: 1,
            shadows: Shadows::On,
            tint: Vec4::ONE,
            view_dependence: ViewDependence::default(),
        }
    }
}

/// Fills a snapshot's tables. Nodes are added in ordinal order of their paths.
pub struct SnapshotBuilder {
    previous: Option<Arc<SceneSnapshot>>,
    rows: Rows,
    fields: Fields,
    wormholes: Vec<Wormhole>,
    travellers: Vec<(usize, NodeId)>,
    /// Their paths and bends, which follow the sources in the field table.
    mouths: Vec<(Arc<str>, Field)>,
    meshes: Interner<Shape>,
    materials: Interner<Material>,
    suns: Vec<Sun>,
    lamps: Vec<Lamp>,
    untraced: Vec<Untraced>,
    line_sets: Vec<LineSet>,
}

impl Default for SnapshotBuilder {
    fn default() -> Self {
        Self::after(None)
    }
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
    /// The snapshot shares whatever turns out to be the same with `previous`, and may [keep](Self::keep) its rows.
    pub fn after(previous: Option<Arc<SceneSnapshot>>) -> Self {
        let (rows, meshes, materials) = match previous.as_deref() {
            Some(it) => (
                Rows::after(&it.instances, &it.geometry),
                Interner::of(&it.meshes, it.meshes.iter().map(Shape::digest).collect()),
                Interner::of(&it.materials, it.material_digests.clone()),
            ),
            None => (
                Rows::after(&Default::default(), &Default::default()),
                Interner::of(&[], vec![]),
                Interner::of(&[], vec![]),
            ),
        };
        let (fields, wormholes, travellers, mouths, suns, lamps, untraced, line_sets) = Default::default();
        Self {
            previous,
            rows,
            fields,
            wormholes,
            travellers,
            mouths,
            meshes,
            materials,
            suns,
            lamps,
            untraced,
            line_sets,
        }
    }

    /// Equal meshes get one id. Ids hold until the snapshot is finished.
    pub fn mesh_id(&mut self, mesh: impl Into<Shape>) -> MeshId {
        let mesh = mesh.into();
        MeshId(self.meshes.id(mesh.digest(), || mesh))
    }

    /// Equal materials get one id.
    pub fn material_id(&mut self, material: Material) -> MaterialId {
        self.hashed_material_id(&HashedMaterial::new(material))
    }

    pub fn hashed_material_id(&mut self, hashed: &HashedMaterial) -> MaterialId {
        MaterialId(self.materials.id(hashed.digest(), || hashed.material.clone()))
    }

    /// Where the next node's instances and geometry will start.
    pub fn row_offsets(&self) -> RowOffsets {
        self.rows.row_offsets()
    }

    /// Adds the instances and geometry that the previous snapshot has between two of its marks. None may be a disc.
    pub fn keep(&mut self, span: Range<RowOffsets>) {
        self.rows.keep(span);
    }

    /// The same for one node that has done nothing but move.
    pub fn keep_moved(&mut self, span: Range<RowOffsets>, place: &Placement) {
        self.rows.keep_moved(span, place, |mesh| self.meshes.get(mesh.0).bounds());
    }

    /// Adds a node that is drawn, or one more instance of the node that was added last.
    pub fn add_instance(&mut self, entity: &Entity, instance: InstanceDesc<'_>) {
        self.add_instances(entity, instance, &[(instance.placement, instance.tint)]);
    }

    /// As [`add_instance`](Self::add_instance) at each of `places`, whose placement and tint replace the instance's
    /// own.
    pub fn add_instances(&mut self, entity: &Entity, instance: InstanceDesc<'_>, places: &[(Placement, Vec4)]) {
        let mesh = self.meshes.get(instance.mesh.0);
        assert_eq!(instance.materials.len(), mesh.surface_count(), "{}: each surface needs a material", entity.path);
        if !places.is_empty() {
            self.rows.add_instances(entity, mesh, instance, places);
        }
    }

    /// Adds an accretion disc, which has its hole's placement.
    pub fn add_disc(&mut self, entity: &Entity, disc: Disc, placement: Placement, layers: u32) {
        let mesh = self.mesh_id(Shape::Disc(disc.shape()));
        self.rows.mark_disc(disc);
        // Shading works out its light, and it reflects no other.
        let dark = Material { unshaded: true, takes_fog: false, cull: Cull::Disabled, ..Material::matte(Vec3::ZERO) };
        let materials = &[self.material_id(dark)];
        let instance = InstanceDesc::new(mesh, materials, placement);
        self.add_instance(entity, InstanceDesc { layers, shadows: Shadows::Off, ..instance });
    }

    /// Adds a node that takes up space, whether or not it is drawn.
    pub fn add_geometry(&mut self, entity: &Entity, world_bounds: Aabb3) {
        self.rows.add_geometry(entity, world_bounds);
    }

    pub fn add_field(&mut self, path: &Arc<str>, field: Field) {
        debug_assert!(self.fields.paths.last().is_none_or(|last| last <= path));
        self.fields.params.extend(field.packed());
        self.fields.push(path.clone(), field);
    }

    /// Only an Ellis mouth has a bend, and so an `edge`.
    pub fn add_wormhole(&mut self, path: &Arc<str>, wormhole: Wormhole, edge: Edge) {
        self.mouths.push((path.clone(), wormhole.mouth.field(edge)));
        self.wormholes.push(wormhole);
    }

    /// A drawn node of a body that is going through the flat mouth that was added last.
    pub fn add_traveller(&mut self, node: NodeId) {
        self.travellers.extend(self.wormholes.len().checked_sub(1).map(|row| (row, node)));
    }

    pub fn add_sun(&mut self, sun: Sun) {
        self.suns.push(Sun { params: sun.params.finite(), ..sun });
    }

    pub fn add_lamp(&mut self, lamp: Lamp) {
        self.lamps.push(Lamp { params: lamp.params.finite(), ..lamp });
    }

    pub fn add_lines(&mut self, lines: LineSet) {
        self.line_sets.push(lines);
    }

    pub fn add_untraced(&mut self, untraced: Untraced) {
        self.untraced.push(untraced);
    }

    /// It is scene 0, with no children.
    pub fn finish(self, lighting: Lighting, grid_center: Vec3) -> SceneSnapshot {
        let Self {
            previous,
            rows,
            mut fields,
            wormholes,
            travellers,
            mouths,
            meshes,
            materials,
            suns,
            lamps,
            untraced,
            line_sets,
        } = self;
        mouths.into_iter().for_each(|(path, field)| fields.push(path, field));
        let (previous, (mut instances, geometry, changes)) = (previous.as_deref(), rows.finish());
        let settled = |is_same, count: fn(&SceneSnapshot) -> usize| previous.filter(|_| is_same).map(count);
        let (meshes, _) = meshes.finish(&mut instances.mesh, settled(changes.has_same_meshes, |it| it.meshes.len()));
        let (materials, material_digests) = materials
            .finish(&mut instances.surface_materials, settled(changes.has_same_materials, |it| it.materials.len()));

        let mut derived = Derived::default();
        if let Some(previous) = previous {
            derived.deformations = previous.derived.deformations.clone();
            let bounds = &instances.world_bounds;
            if previous.instances.world_bounds == *bounds {
                derived.instance_tlas = previous.derived.instance_tlas.clone();
            } else if let Some(moved) = changes.moved.filter(|_| bounds.len() >= LEAST_REFITTED)
                && let Some(tlas) = previous.derived.instance_tlas.get().and_then(|it| it.refitted(bounds, &moved))
            {
                derived.instance_tlas = Arc::new(tlas.into());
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
            travellers,
            meshes,
            materials,
            material_digests,
            suns,
            lamps,
            effects: Effects::default(),
            intangibles: (!line_sets.is_empty()).then(|| Arc::new(Intangibles { meshes: None, line_sets })),
            untraced,
            lighting,
            time: 0.0,
            scene_id,
            children,
            grid_center,
            derived,
        }
    }
}
