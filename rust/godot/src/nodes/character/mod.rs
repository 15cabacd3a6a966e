//! The character classes, the colliders that they read from the scene, and the physics back end.

mod collision_scene;
mod controller;
mod crowd;
mod physics_queries;
mod server_capsule;
mod server_sync;
mod settings;
mod sync_to_physics;

pub use controller::KinematicCharacterController3D;
use godot::classes::ProjectSettings;
use godot::obj::WithBaseField;
use godot::prelude::*;

const USE_PHYSICS: &str = "geodesic/physics/enabled";

/// Lists the choice of back end in the project's settings.
pub fn add_project_setting() {
    let mut settings = ProjectSettings::singleton();
    if !settings.has_setting(USE_PHYSICS) {
        settings.set_setting(USE_PHYSICS, &false.to_variant());
    }
    settings.set_initial_value(USE_PHYSICS, &false.to_variant());
    settings.set_as_basic(USE_PHYSICS, true);
}

fn is_physics_chosen() -> bool {
    ProjectSettings::singleton().get_setting_with_override(USE_PHYSICS).booleanize()
}

/// Outside the tree a node has no global transform.
#[inline]
fn transform_of(node: &Node3D) -> Transform3D {
    if node.is_inside_tree() { node.get_global_transform() } else { node.get_transform() }
}

/// For a setter, which the binding always calls with the node borrowed: lets `work`, and any script that it runs,
/// borrow the node again.
fn with_borrow_released<T: WithBaseField, R>(node: &mut T, work: impl FnOnce(Gd<T>) -> R) -> R {
    let (this, _released) = (node.to_gd(), node.base_mut());
    work(this)
}
