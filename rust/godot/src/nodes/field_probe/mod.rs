//! The probe's script API.

mod probe_gizmo;

use std::sync::Arc;

use geodesic_geometry::Placement;
use geodesic_reference::probe_label;
use geodesic_scene::SceneSnapshot;
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use probe_gizmo::ProbeGizmo;

use crate::capture;
use crate::engine::convert::{strings, vec3, vector3, world_id};
use crate::engine::property::set_in_range;
use crate::engine::ticker::{TickOrder, Ticker};
use crate::resources::snapshot::bus::FrameSnapshotBus;

/// Measures how the fields bend light at its own position.
///
/// It reads its world's latest snapshot on [FrameSnapshotBus], and makes sure that there is a new one every frame. It
/// shows the values in the editor and in the game.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct FieldProbe3D {
    /// If `true`, draws an arrow in the direction in which light bends.
    #[export]
    #[init(val = true)]
    show_arrow: bool,

    /// If `true`, shows [method get_readings_text] on a label.
    #[export]
    #[init(val = true)]
    show_readings: bool,

    /// The length of the arrow, in metres, for a bend of one radian per metre.
    #[export_group(name = "Arrow", prefix = "arrow_")]
    #[export(range = (0.0, 100.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 10.0)]
    arrow_scale: f64,

    /// The maximum length of the arrow.
    #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 3.0)]
    arrow_max_length: f64,

    /// The colour of the arrow and the label.
    #[export_group(name = "")]
    #[export(color_no_alpha)]
    #[init(val = Color::from_rgb(1.0, 0.75, 0.15))]
    color: Color,

    gizmo: Option<ProbeGizmo>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for FieldProbe3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        Ticker::attach(self, what, TickOrder::Probes, Self::tick);
    }
}

#[godot_api]
impl FieldProbe3D {
    /// Returns the total bend here: the direction in which rays turn, with a length in radians per metre.
    #[func]
    fn get_accel(&self) -> Vector3 {
        self.reading().map_or(Vector3::ZERO, |(scene, _, here)| vector3(scene.accel_at(here)))
    }

    /// Returns an upper limit of the bend near here, as [method SceneSnapshot.kmax_at] does. The grid is centred on the
    /// camera, and the result is 0 outside it.
    #[func]
    fn get_kmax(&self) -> f32 {
        self.reading().map_or(0.0, |(scene, _, here)| scene.kmax_at(here))
    }

    /// Returns the frame that the values come from, or -1 if there is no snapshot of this world.
    #[func]
    fn get_frame_id(&self) -> i64 {
        self.reading().map_or(-1, |(_, frame_id, _)| frame_id)
    }

    /// Returns the paths of the fields and wormhole mouths that have an effect here.
    #[func]
    fn get_field_paths(&self) -> PackedStringArray {
        let Some((scene, _, here)) = self.reading() else { return PackedStringArray::new() };
        strings(scene.fields_at(here).into_iter().map(|field| &scene.fields.paths[field]))
    }

    /// Returns a text with the size of the bend, its upper limit, and the names of the fields that have an effect here.
    #[func]
    fn get_readings_text(&self) -> GString {
        self.reading().map_or_else(GString::new, |(scene, _, here)| GString::from(&probe_label(&scene, here)))
    }

    #[func]
    fn set_arrow_scale(&mut self, value: f64) {
        set_in_range(self, "arrow_scale", value, 0.0..=Placement::LIMIT.into(), |probe| &mut probe.arrow_scale);
    }

    #[func]
    fn set_arrow_max_length(&mut self, value: f64) {
        set_in_range(self, "arrow_max_length", value, 0.0..=Placement::LIMIT.into(), |probe| {
            &mut probe.arrow_max_length
        });
    }
}

impl FieldProbe3D {
    /// The snapshot, its frame id, and the probe's position.
    fn reading(&self) -> Option<(Arc<SceneSnapshot>, i64, Vec3)> {
        let node = self.base();
        let world = node.is_inside_tree().then(|| node.get_world_3d())??;
        let here = vec3(node.get_global_position());
        let latest = FrameSnapshotBus::singleton().bind().bus.of_world(world_id(&world))?;
        Some((latest.snapshot, latest.frame_id, here))
    }

    fn tick(probe: Gd<Node>) {
        // With no world to capture there is nothing to read, which the getters show.
        let mut probe = probe.cast::<Self>();
        capture::shared_for_probe(&probe.clone().upcast()).ok();
        if probe.is_instance_valid() {
            probe.bind_mut().show();
        }
    }

    fn show(&mut self) {
        let is_wanted = self.gizmo.is_some() || self.show_arrow || self.show_readings;
        let Some((scene, _, here)) = self.reading().filter(|_| is_wanted && self.base().is_visible_in_tree()) else {
            return;
        };
        let arrow = || (scene.accel_at(here) * self.arrow_scale as f32).clamp_length_max(self.arrow_max_length as f32);
        let (arrow, text) = (self.show_arrow.then(arrow), self.show_readings.then(|| probe_label(&scene, here)));
        let mut gizmo = self.gizmo.take().unwrap_or_else(|| ProbeGizmo::new(&mut self.base_mut()));
        gizmo.show(here, arrow, text.as_deref(), self.color);
        self.gizmo = Some(gizmo);
    }
}
