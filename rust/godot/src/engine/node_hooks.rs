//! What the lower layers need to know about the classes in `nodes`, which they cannot import. `nodes` fills it in when
//! the library starts.

use std::sync::OnceLock;

use glam::DVec3;
use godot::classes::Viewport;
use godot::prelude::*;

pub struct NodeHooks {
    /// Whether it is a `FieldProbe3D`.
    pub is_probe: fn(&Gd<Node>) -> bool,
    /// Whether it is a `RayBeam3D`.
    pub is_beam: fn(&Gd<Node>) -> bool,
    /// Whether it is a `KinematicCharacterController3D`.
    pub is_controller: fn(&Gd<Node>) -> bool,
    /// The centre of its capsule, if it is one.
    pub controller_center: fn(&Gd<Node>) -> Option<DVec3>,
    /// Runs before a wormhole moves a node into the world of another viewport.
    pub before_world_change: fn(&Gd<Node>, Option<&Gd<Viewport>>),
}

static HOOKS: OnceLock<NodeHooks> = OnceLock::new();

pub fn install(hooks: NodeHooks) {
    HOOKS.get_or_init(|| hooks);
}

pub fn node_hooks() -> &'static NodeHooks {
    HOOKS.get().expect("they are installed before any node is made")
}
