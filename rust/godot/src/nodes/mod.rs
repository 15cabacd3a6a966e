//! The nodes that read the world: cameras, probes and beams through snapshots, and characters through its colliders.

mod character;
mod field_probe;
pub mod film_camera;
mod free_fall;
mod ray_beam;
mod tube_mesh;

use character::KinematicCharacterController3D;
use field_probe::FieldProbe3D;
use film_camera::FilmCamera3D;
use godot::prelude::*;
use ray_beam::RayBeam3D;

use crate::engine::node_hooks::{self, NodeHooks};

pub fn install() {
    character::add_project_setting();
    node_hooks::install(NodeHooks {
        is_probe: is::<FieldProbe3D>,
        is_beam: is::<RayBeam3D>,
        is_controller: is::<KinematicCharacterController3D>,
        controller_center: character::KinematicCharacterController3D::center_of,
        before_world_change: FilmCamera3D::keep_on_screen,
    });
}

fn is<T: Inherits<Node>>(node: &Gd<Node>) -> bool {
    node.clone().try_cast::<T>().is_ok()
}
