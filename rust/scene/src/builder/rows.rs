//! The rows of a snapshot's instances and geometry, written anew or kept from the snapshot before.

use std::ops::Range;
use std::sync::Arc;

use geodesic_geometry::{Aabb3, Column, Placement, Shape, finite};
use geodesic_optics::Disc;
use glam::{Affine3A, Vec4};

use super::column_writer::ColumnWriter;
use super::{Entity, InstanceDesc};
use crate::tables::{Geometry, Instances, MaterialId, MeshId, NodeId, Shadows};
use crate::view_dependence::ViewDependence;

/// How many rows of each table come before a node's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RowOffsets {
    instances: u32,
    materials: u32,
    geometry: u32,
}

impl RowOffsets {
    pub fn instance_count(self) -> usize {
        self.instances as usize
    }

    /// Where it is once a mark before it has gone from `old` to `new`.
    #[must_use]
    pub fn shifted(self, old: Self, new: Self) -> Self {
        Self {
            instances: self.instances - old.instances + new.instances,
            materials: self.materials - old.materials + new.materials,
            geometry: self.geometry - old.geometry + new.geometry,
        }
    }
}

pub struct Rows {
    mesh: ColumnWriter<MeshId>,
    first_material: ColumnWriter<u32>,
    surface_materials: ColumnWriter<MaterialId>,
    layers: ColumnWriter<u32>,
    shadows: ColumnWriter<Shadows>,
    tint: ColumnWriter<Vec4>,
    world_from_object: ColumnWriter<Affine3A>,
    object_from_world: ColumnWriter<Affine3A>,
    world_bounds: ColumnWriter<Aabb3>,
    geometry: ColumnWriter<u32>,
    discs: Vec<(usize, Arc<Disc>)>,
    view_dependence: ColumnWriter<(usize, ViewDependence)>,
    paths: ColumnWriter<Arc<str>>,
    nodes: ColumnWriter<NodeId>,
    node_bounds: ColumnWriter<Aabb3>,
    /// The last row of the geometry, which is not written while its node may get more instances.
    open: Option<(Entity, Aabb3)>,
}

/// What is known of how the rows differ from those before.
pub struct Changes {
    pub has_same_meshes: bool,
    pub has_same_materials: bool,
    /// The instances whose bounds differ, if all kept their numbers.
    pub moved: Option<Vec<u32>>,
}

impl Rows {
    pub fn after(instances: &Instances, geometry: &Geometry) -> Self {
        Self {
            mesh: ColumnWriter::of(&instances.mesh),
            first_material: ColumnWriter::of(&instances.first_material),
            surface_materials: ColumnWriter::of(&instances.surface_materials),
            layers: ColumnWriter::of(&instances.layers),
            shadows: ColumnWriter::of(&instances.shadows),
            tint: ColumnWriter::of(&instances.tint),
            world_from_object: ColumnWriter::of(&instances.world_from_object),
            object_from_world: ColumnWriter::of(&instances.object_from_world),
            world_bounds: ColumnWriter::of(&instances.world_bounds),
            geometry: ColumnWriter::of(&instances.geometry),
            discs: Vec::new(),
            view_dependence: ColumnWriter::of(&instances.view_dependence),
            paths: ColumnWriter::of(&geometry.paths),
            nodes: ColumnWriter::of(&geometry.nodes),
            node_bounds: ColumnWriter::of(&geometry.world_bounds),
            open: None,
        }
    }

    pub fn row_offsets(&self) -> RowOffsets {
        RowOffsets {
            instances: self.mesh.len() as u32,
            materials: self.surface_materials.len() as u32,
            geometry: self.paths.len() as u32 + u32::from(self.open.is_some()),
        }
    }

    pub fn add_instances(
        &mut self,
        entity: &Entity,
        shape: &Shape,
        instance: InstanceDesc<'_>,
        places: &[(Placement, Vec4)],
    ) {
        let rows = self.mesh.len()..self.mesh.len() + places.len();

        if instance.view_dependence != ViewDependence::default() {
            self.view_dependence.extend(rows.clone().map(|row| (row, instance.view_dependence)));
        }
        self.mesh.extend(rows.clone().map(|_| instance.mesh));
        self.first_material.extend(rows.clone().map(|_| self.surface_materials.len() as u32));
        self.surface_materials.extend(instance.materials.iter().copied());
        self.layers.extend(rows.clone().map(|_| instance.layers));
        self.shadows.extend(rows.clone().map(|_| instance.shadows));
        self.tint.extend(places.iter().map(|(_, tint)| tint.map(finite)));
        let bounds = self.place(places.iter().map(|(place, _)| (place, shape.bounds())));
        match &mut self.open {
            Some((last, whole)) if last.node == entity.node && last.path == entity.path => {
                *whole = whole.union(&bounds)
            }
            _ => self.add_geometry(entity, bounds),
        }
        self.geometry.extend(rows.map(|_| self.paths.len() as u32));
    }

    /// Says that the next instance is this disc.
    pub fn mark_disc(&mut self, disc: Disc) {
        self.discs.push((self.mesh.len(), Arc::new(disc)));
    }

    pub fn add_geometry(&mut self, entity: &Entity, world_bounds: Aabb3) {
        self.close();
        self.open = Some((entity.clone(), world_bounds));
    }

    /// Adds the old rows between two marks.
    pub fn keep(&mut self, span: Range<RowOffsets>) {
        let (rows, geometry) = self.keep_unplaced(span);
        self.world_from_object.keep(rows.clone());
        self.object_from_world.keep(rows.clone());
        self.world_bounds.keep(rows);
        self.node_bounds.keep(geometry);
    }

    /// The same for one node, whose instances are now all at `place`.
    pub fn keep_moved(&mut self, span: Range<RowOffsets>, place: &Placement, own_bounds: impl Fn(MeshId) -> Aabb3) {
        let ((rows, geometry), meshes) = (self.keep_unplaced(span), self.mesh.old().clone());
        let bounds = self.place(meshes[rows].iter().map(|&mesh| (place, own_bounds(mesh))));
        self.node_bounds.extend(geometry.map(|_| bounds));
    }

    pub fn finish(mut self) -> (Instances, Geometry, Changes) {
        fn column<T: Clone + PartialEq>(writer: ColumnWriter<T>) -> Column<T> {
            writer.finish().0
        }
        self.close();
        let ((mesh, meshes), (surface_materials, materials)) = (self.mesh.finish(), self.surface_materials.finish());
        let (world_bounds, moved) = self.world_bounds.finish();
        let is_none = |changed: Option<Vec<u32>>| changed.is_some_and(|rows| rows.is_empty());
        let instances = Instances {
            turned: Vec::new(),
            roll: 0.0,
            clipped: Vec::new(),
            mesh,
            first_material: column(self.first_material),
            surface_materials,
            layers: column(self.layers),
            shadows: column(self.shadows),
            tint: column(self.tint),
            world_from_object: column(self.world_from_object),
            object_from_world: column(self.object_from_world),
            world_bounds,
            geometry: column(self.geometry),
            discs: self.discs,
            view_dependence: column(self.view_dependence),
        };
        let geometry =
            Geometry { paths: column(self.paths), nodes: column(self.nodes), world_bounds: column(self.node_bounds) };
        (
            instances,
            geometry,
            Changes { has_same_meshes: is_none(meshes), has_same_materials: is_none(materials), moved },
        )
    }

    /// Writes the transforms and bounds of some instances, and returns a box round them all.
    fn place<'a>(&mut self, places: impl Iterator<Item = (&'a Placement, Aabb3)>) -> Aabb3 {
        let mut whole = Aabb3::EMPTY;
        for (place, own_bounds) in places {
            let bounds = own_bounds.transformed(place.world_from_local());
            self.world_from_object.push(*place.world_from_local());
            self.object_from_world.push(*place.local_from_world());
            self.world_bounds.push(bounds);
            whole = whole.union(&bounds);
        }
        whole
    }

    /// Keeps all but transforms and bounds. Returns the old rows of the instances and of the geometry.
    fn keep_unplaced(&mut self, Range { start, end }: Range<RowOffsets>) -> (Range<usize>, Range<usize>) {
        self.close();
        let (here, rows) = (self.row_offsets(), start.instances as usize..end.instances as usize);
        let geometry = start.geometry as usize..end.geometry as usize;
        self.mesh.keep(rows.clone());
        self.first_material.keep_shifted(rows.clone(), start.materials, here.materials);
        self.surface_materials.keep(start.materials as usize..end.materials as usize);
        self.layers.keep(rows.clone());
        self.shadows.keep(rows.clone());
        self.tint.keep(rows.clone());
        self.geometry.keep_shifted(rows.clone(), start.geometry, here.geometry);
        self.paths.keep(geometry.clone());
        self.nodes.keep(geometry.clone());

        let [first, last] =
            [rows.start, rows.end].map(|row| self.view_dependence.old().partition_point(|it| it.0 < row));
        if start.instances == here.instances {
            self.view_dependence.keep(first..last);
        } else {
            let (old, row) =
                (self.view_dependence.old().clone(), |row: usize| row - rows.start + here.instance_count());
            self.view_dependence
                .extend(old[first..last].iter().map(|&(old, view_dependence)| (row(old), view_dependence)));
        }
        (rows, geometry)
    }

    fn close(&mut self) {
        if let Some((entity, bounds)) = self.open.take() {
            self.paths.push(entity.path);
            self.nodes.push(entity.node);
            self.node_bounds.push(bounds);
        }
    }
}
