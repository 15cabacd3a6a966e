//! Moves nodes to the other mouth.

use glam::DAffine3;
use godot::classes::{CharacterBody3D, RigidBody3D};
use godot::prelude::*;

use super::{Link, Wormhole3D};
use crate::engine::convert::{daffine, dvec3, rounded, transform};
use crate::engine::node_hooks::node_hooks;

impl Link {
    /// A node would take along a mouth that is under it.
    pub fn can_carry(&self, node: &Gd<Node3D>) -> bool {
        let holds = |mouth: &Gd<Wormhole3D>| mouth.instance_id() == node.instance_id() || node.is_ancestor_of(mouth);
        !holds(&self.entrance) && !holds(&self.exit)
    }

    pub(super) fn carry(&self, mut node: Gd<Node3D>) -> Result<(), &'static str> {
        let pose = daffine(node.get_global_transform());
        if !self.can_carry(&node) {
            return Err("the node is one of the mouths, or holds one");
        }
        if !pose.is_finite() {
            return Err("the node's transform is not finite");
        }
        let turn = self.mouth_pair.turn(pose.translation);
        for name in velocities_of(&node) {
            let velocity = dvec3(node.get(*name).try_to().unwrap_or_default());
            node.set(*name, &rounded((turn * velocity).normalize_or_zero() * velocity.length()).to_variant());
        }
        self.place(node, self.mouth_pair.pose(pose));
        Ok(())
    }

    /// Puts a node in the exit's world at `pose`, and says so. Scripts run meanwhile.
    pub fn place(&self, mut node: Gd<Node3D>, pose: DAffine3) {
        if self.move_to_exit_world(&node) {
            node.set_global_transform(transform(&pose.as_affine3a()));
            self.emit_traversed(&node);
        }
    }

    /// Puts a node in the exit's world. Scripts run meanwhile, and it returns whether they left the node in the tree.
    pub fn move_to_exit_world(&self, node: &Gd<Node3D>) -> bool {
        if node.get_world_3d() != self.exit.get_world_3d()
            && let Some(parent) = self.exit.get_parent()
        {
            (node_hooks().before_world_change)(&node.clone().upcast(), self.exit.get_viewport().as_ref());
            node.clone().reparent(&parent);
        }
        node.is_instance_valid() && node.is_inside_tree()
    }

    pub fn emit_traversed(&self, node: &Gd<Node3D>) {
        node.clone().reset_physics_interpolation();
        if self.entrance.is_instance_valid() {
            self.entrance.signals().traversed().emit(node);
        }
    }
}

fn velocities_of(node: &Gd<Node3D>) -> &'static [&'static str] {
    if node.clone().try_cast::<RigidBody3D>().is_ok() {
        &["linear_velocity", "angular_velocity"]
    } else if (node_hooks().is_controller)(&node.clone().upcast()) {
        &["velocity", "move_velocity"]
    } else if node.clone().try_cast::<CharacterBody3D>().is_ok() {
        &["velocity"]
    } else {
        &[]
    }
}
