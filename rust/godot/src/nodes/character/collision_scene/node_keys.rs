//! Between nodes and the keys by which saved states name them.

use geodesic_collision::{BodyKey, BodyKeys};
use godot::prelude::*;

pub type Names = BodyKeys<InstanceId>;

pub fn add_node(names: &mut Names, node: &Gd<Node3D>) -> BodyKey {
    names.add(node.instance_id(), &node.get_path().to_string())
}

/// `None` once it is freed.
pub fn node_of<T: GodotClass>(names: &Names, key: BodyKey) -> Option<Gd<T>> {
    Gd::try_from_instance_id(names.id(key)?).ok()
}
