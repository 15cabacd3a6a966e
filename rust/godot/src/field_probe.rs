use geodesic_scene::Published;
use glam::Vec3;
use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use crate::bus::FrameSnapshotBus;
use crate::capture::{self, world_id};
use crate::convert::{strings, vec3, vector3};
use crate::ticker::{Ticker, Turn};

/// Reads the fields at its own position, from its world's latest snapshot on [FrameSnapshotBus].
///
/// It sees to it that there is a new snapshot every frame.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub struct FieldProbe3D {
    has_ticker: bool,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for FieldProbe3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::ENTER_TREE && !std::mem::replace(&mut self.has_ticker, true) {
            self.base_mut().add_child_ex(&Ticker::create(Turn::Probes, Self::tick)).internal(InternalMode::BACK).done();
        }
    }
}

#[godot_api]
impl FieldProbe3D {
    /// The summed bend here, in radians a metre.
    #[func]
    fn get_accel(&self) -> Vector3 {
        self.reading().map_or(Vector3::ZERO, |(latest, here)| vector3(latest.snapshot.accel_at(here)))
    }

    /// The curvature grid's bound on the bend here. The grid is round the camera, and this is 0 outside it.
    #[func]
    fn get_kmax(&self) -> f32 {
        self.reading().map_or(0.0, |(latest, here)| latest.snapshot.curvature_grid().kmax_at(here))
    }

    /// The frame that the readings come from, or -1 if the bus holds nothing for this world.
    #[func]
    fn get_frame_id(&self) -> i64 {
        self.reading().map_or(-1, |(latest, _)| latest.frame_id)
    }

    /// The snapshot's paths of the fields that act here.
    #[func]
    fn get_field_paths(&self) -> PackedStringArray {
        let Some((Published { snapshot, .. }, here)) = self.reading() else { return PackedStringArray::new() };
        strings(snapshot.fields_at(here).into_iter().map(|field| &snapshot.fields.paths[field]))
    }

    fn reading(&self) -> Option<(Published, Vec3)> {
        let node = self.base();
        let world = node.is_inside_tree().then(|| node.get_world_3d())??;
        let latest = FrameSnapshotBus::singleton().bind().bus.of_world(world_id(&world))?;
        Some((latest, vec3(node.get_global_position())))
    }

    fn tick(probe: Gd<Node>) {
        let probe = probe.cast::<Node3D>();
        let camera = probe.get_viewport().and_then(|viewport| viewport.get_camera_3d());
        let center = camera.map_or_else(|| probe.get_global_position(), |camera| camera.get_global_position());
        // With no world to capture there is nothing to read, which the getters show.
        capture::shared_world(&probe, vec3(center)).ok();
    }
}
