//! Between nodes and the keys by which saved states name them.

use geodesic_collision::{BodyKey, BodyKeys};
use godot::prelude::*;

pub type NodeKeys = BodyKeys<InstanceId>;

pub fn add_node(keys: &mut NodeKeys, node: &Gd<Node3D>) -> BodyKey {
    keys.add(node.instance_id(), &node.get_path().to_string())
}

/// `None` once it is freed.
pub fn node_of<T: GodotClass>(keys: &NodeKeys, key: BodyKey) -> Option<Gd<T>> {
    Gd::try_from_instance_id(keys.id(key)?).ok()
}
