use geodesic_collision::{Capsule, Frame};
use glam::DAffine3;
use godot::classes::PhysicsServer3D;
use godot::prelude::*;

use crate::engine::convert::transform;

/// A capsule on the physics server.
pub struct ServerCapsule {
    pub rid: Rid,
    /// Its radius, and its axis's length.
    size: (f64, f64),
}

impl ServerCapsule {
    pub fn new() -> Self {
        Self { rid: PhysicsServer3D::singleton().capsule_shape_create(), size: (0.0, 0.0) }
    }

    pub fn is_sized_as(&self, capsule: &Capsule) -> bool {
        self.size == (capsule.radius, capsule.length)
    }

    pub fn size_as(&mut self, capsule: &Capsule) {
        if !self.is_sized_as(capsule) {
            self.size = (capsule.radius, capsule.length);
            let radius = capsule.radius as f32;
            let data = vdict! { "radius" => radius, "height" => capsule.length as f32 + 2.0 * radius };
            PhysicsServer3D::singleton().shape_set_data(self.rid, &data.to_variant());
        }
    }

    /// A server's capsule is centred on its origin.
    pub fn transform(capsule: &Capsule, frame: &Frame) -> Transform3D {
        transform(&DAffine3::from_mat3_translation(frame.axes, frame.to_world(capsule.center())).as_affine3a())
    }
}

impl Drop for ServerCapsule {
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.rid);
    }
}
