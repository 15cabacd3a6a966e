//! Turns a snapshot's [`Intangibles`] into instances, for one camera.

use std::sync::Arc;

use geodesic_geometry::{Column, Placement};
use geodesic_material::Lighting;
use glam::{Affine3A, Vec3};

use crate::builder::{InstanceDesc, SnapshotBuilder};
use crate::camera::Camera;
use crate::snapshot::{Intangibles, SceneSnapshot};
use crate::tables::{MaterialId, MeshId, Shadows};

impl Intangibles {
    fn lines_facing(&self, camera: &Camera, rows: u32) -> SceneSnapshot {
        let mut builder = SnapshotBuilder::default();
        for lines in self.line_sets.iter().filter(|lines| lines.layers & camera.cull_mask != 0) {
            if let Some((shape, tint)) = lines.facing(camera, rows)
                && let Ok(placement) = Placement::new(Affine3A::from_translation(camera.eye))
            {
                let materials = &[builder.hashed_material_id(&lines.material)];
                let instance = InstanceDesc::new(builder.mesh_id(shape), materials, placement);
                builder.add_instance(
                    &lines.entity,
                    InstanceDesc { layers: lines.layers, shadows: Shadows::Off, tint, ..instance },
                );
            }
        }
        builder.finish(Lighting::default(), Vec3::ZERO)
    }
}

impl SceneSnapshot {
    /// These worlds with their intangibles as instances, which come after the others. The picture has `rows` rows.
    pub fn with_intangibles(self: &Arc<Self>, camera: &Camera, rows: u32) -> Arc<Self> {
        if self.scenes().all(|scene| scene.intangibles.is_none()) {
            return self.clone();
        }
        let mut scene = Self::clone(self);
        for child in &mut scene.children {
            *child = child.with_intangibles(&self.camera_in(child.scene_id, camera), rows);
        }
        if let Some(intangibles) = scene.intangibles.take() {
            intangibles.meshes.iter().for_each(|meshes| scene.append(meshes));
            scene.append(&intangibles.lines_facing(camera, rows));
        }
        Arc::new(scene)
    }

    pub(crate) fn append(&mut self, other: &Self) {
        fn extend<T: Clone>(column: &mut Column<T>, rows: &Column<T>, shifted: impl Fn(T) -> T) {
            *column = column.iter().cloned().chain(rows.iter().cloned().map(shifted)).collect::<Vec<_>>().into();
        }
        if other.instances.mesh.is_empty() {
            return;
        }
        let (ours, theirs) = (&mut self.instances, &other.instances);
        let (rows, surfaces) = (ours.mesh.len(), ours.surface_materials.len() as u32);
        extend(&mut ours.mesh, &theirs.mesh, |id| MeshId(id.0 + self.meshes.len() as u32));
        extend(&mut ours.first_material, &theirs.first_material, |first| first + surfaces);
        extend(&mut ours.surface_materials, &theirs.surface_materials, |id| {
            MaterialId(id.0 + self.materials.len() as u32)
        });
        extend(&mut ours.layers, &theirs.layers, |it| it);
        extend(&mut ours.shadows, &theirs.shadows, |it| it);
        extend(&mut ours.tint, &theirs.tint, |it| it);
        extend(&mut ours.world_from_object, &theirs.world_from_object, |it| it);
        extend(&mut ours.object_from_world, &theirs.object_from_world, |it| it);
        extend(&mut ours.world_bounds, &theirs.world_bounds, |it| it);
        extend(&mut ours.geometry, &theirs.geometry, |row| row + self.geometry.paths.len() as u32);
        extend(&mut ours.view_dependence, &theirs.view_dependence, |(row, it)| (row + rows, it));
        extend(&mut self.geometry.paths, &other.geometry.paths, |it| it);
        extend(&mut self.geometry.nodes, &other.geometry.nodes, |it| it);
        extend(&mut self.geometry.world_bounds, &other.geometry.world_bounds, |it| it);
        self.meshes.extend_from_slice(&other.meshes);
        self.materials.extend_from_slice(&other.materials);
        self.material_digests.extend_from_slice(&other.material_digests);
        (self.derived.instance_tlas, self.derived.geometry_tlas, self.derived.hash) = Default::default();
    }
}
