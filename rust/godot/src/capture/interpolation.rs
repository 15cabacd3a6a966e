//! Where Godot draws a node while physics interpolation is on: between where it was at the last two ticks.

use godot::prelude::*;

use crate::engine::scene_tree::scene_tree;

pub fn is_on() -> bool {
    scene_tree().is_some_and(|tree| tree.is_physics_interpolation_enabled())
}

pub fn transform(node: &Gd<Node3D>) -> Transform3D {
    // A node that is not interpolated may have moved since the frame began, which is when Godot works them all out.
    let (mut node, mut below) = (node.clone(), Transform3D::IDENTITY);
    while !node.is_physics_interpolated() {
        let Some(parent) = node.get_parent_node_3d() else { return node.get_global_transform() * below };
        (below, node) = (node.get_transform() * below, parent);
    }
    node.get_global_transform_interpolated() * below
}
