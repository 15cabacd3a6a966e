//! A snapshot as one camera has it: billboards are turned, and what is out of range or off its layers is hidden.

use std::sync::{Arc, OnceLock};

use geodesic_geometry::Placement;
use geodesic_material::LightParams;

use super::SceneSnapshot;
use crate::camera::Camera;
use crate::tables::SceneId;
use crate::view_dependence::ViewDependence;

impl SceneSnapshot {
    /// A world beyond a wormhole is seen from the mouth that leads there.
    pub(crate) fn camera_in(&self, world: SceneId, camera: &Camera) -> Camera {
        Camera { eye: self.entrance_to(world).unwrap_or(camera.eye), ..*camera }
    }

    /// These worlds with such instances turned to a camera, or hidden from it. Every row keeps its number.
    pub fn for_camera(self: &Arc<Self>, camera: &Camera) -> Arc<Self> {
        let is_seen = |params: &LightParams| params.seen_by & camera.cull_mask != 0;
        let is_placed = |scene: &Self| {
            scene
                .instances
                .view_dependence
                .iter()
                .all(|(_, view_dependence)| *view_dependence == view_dependence.after_turning())
        };
        let is_unchanged = |scene: &Self| {
            is_placed(scene)
                && scene.suns.iter().all(|sun| is_seen(&sun.params))
                && scene.lamps.iter().all(|lamp| is_seen(&lamp.params))
        };
        if self.scenes().all(is_unchanged) {
            return self.clone();
        }
        let mut scene = Self::clone(self);
        scene.suns.retain(|sun| is_seen(&sun.params));
        scene.lamps.retain(|lamp| is_seen(&lamp.params));
        scene.derived.hash = Default::default();

        for child in &mut scene.children {
            *child = child.for_camera(&self.camera_in(child.scene_id, camera));
        }
        let table = &mut scene.instances;
        table.roll = camera.axes.x_axis.y.atan2(camera.axes.y_axis.y);
        let settled =
            table.view_dependence.iter().map(|(row, view_dependence)| (*row, view_dependence.after_turning()));
        table.view_dependence = settled
            .filter(|(_, view_dependence)| *view_dependence != ViewDependence::default())
            .collect::<Vec<_>>()
            .into();
        for &(row, view_dependence) in self
            .instances
            .view_dependence
            .iter()
            .filter(|(_, view_dependence)| *view_dependence != view_dependence.after_turning())
        {
            let distance = self.geometry.world_bounds[table.geometry[row] as usize].center().distance(camera.eye);
            let is_in_range = distance >= view_dependence.range.0
                && (view_dependence.range.1 <= 0.0 || distance < view_dependence.range.1);
            match Placement::new(view_dependence.turn(&table.world_from_object[row], camera)) {
                Ok(placement) if is_in_range => {
                    table
                        .turned
                        .extend((!view_dependence.is_fixed_size).then_some((row, table.world_from_object[row])));
                    table.world_from_object[row] = *placement.world_from_local();
                    table.object_from_world[row] = *placement.local_from_world();
                    table.world_bounds[row] = self.mesh_of(row).bounds().transformed(placement.world_from_local());
                }
                _ => table.layers[row] = 0,
            }
        }
        if !is_placed(self) {
            let moved: Vec<u32> = self.instances.view_dependence.iter().map(|(row, _)| *row as u32).collect();
            let refitted = self.instance_tlas().refitted(&table.world_bounds, &moved);
            scene.derived.instance_tlas = Arc::new(refitted.map_or_else(OnceLock::new, OnceLock::from));
        }
        Arc::new(scene)
    }
}
