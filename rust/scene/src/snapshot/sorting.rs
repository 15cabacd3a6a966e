//! The order in which Godot draws transparent instances.

use glam::Vec3A;

use super::SceneSnapshot;
use crate::camera::{Camera, Projection};
use crate::view_dependence::Sorting;

impl SceneSnapshot {
    pub fn sorting_of(&self, instance: usize) -> Sorting {
        let rows = &self.instances.view_dependence;
        rows.binary_search_by_key(&instance, |(row, _)| *row).map_or(Sorting::default(), |at| rows[at].1.sorting)
    }

    /// Of two transparent instances with one priority, Godot draws the one with the smaller depth in front.
    pub fn sorting_depth(&self, instance: usize, camera: &Camera) -> f32 {
        let (sorting, table) = (self.sorting_of(instance), &self.instances);
        let bounds = self.geometry.world_bounds[table.geometry[instance] as usize];
        let (center, reach) = if sorting.uses_origin {
            (table.world_from_object[instance].translation, Vec3A::ZERO)
        } else {
            (bounds.center().into(), Vec3A::from(bounds.max - bounds.min) / 2.0)
        };
        let (from_eye, forward) = (center - Vec3A::from(camera.eye), -Vec3A::from(camera.axes.z_axis));
        let distance = match camera.projection {
            // That of the nearest corner.
            Projection::Orthogonal => from_eye.dot(forward) - reach.dot(forward.abs()),
            _ => from_eye.length(),
        };
        distance - sorting.offset
    }
}
