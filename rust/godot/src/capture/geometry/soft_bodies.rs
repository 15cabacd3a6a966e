//! Where the physics engine has put the vertices of soft bodies.

use glam::Vec3;
use godot::classes::{Engine, SoftBody3D};
use godot::prelude::*;

use crate::capture::object_cache::ObjectCache;
use crate::engine::before_draw::listener_of;
use crate::engine::convert::vec3;

#[derive(Default)]
pub struct SoftBodies {
    points: ObjectCache<Vec<Vec3>>,
}

impl SoftBodies {
    /// In the world. A body that has been disabled keeps its last ones. Empty if it has never been simulated.
    pub fn points(&mut self, body: &Gd<SoftBody3D>, count: usize) -> Vec<Vec3> {
        let points = self.points.of(body);
        if !Engine::singleton().is_editor_hint() && listener_of(body).is_some() {
            *points = (0..count as i32).map(|point| vec3(body.clone().get_point_transform(point))).collect();
        }
        points.clone()
    }

    pub fn forget_freed(&mut self) {
        self.points.forget_freed();
    }
}
