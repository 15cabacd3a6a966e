//! Refuses a property's value when it is bad on its own.

use std::fmt::Display;
use std::ops::RangeInclusive;

use godot::prelude::*;

/// How messages name a node: its class, and its path or name.
pub fn describe(node: &Gd<Node>) -> String {
    let name = if node.is_inside_tree() { node.get_path().to_string() } else { node.get_name().to_string() };
    format!("{} \"{name}\"", node.get_class())
}

/// Whether `value` is in `allowed`. If not, says so in Godot's output.
pub fn accepts<T: PartialOrd + Display>(node: Gd<Node>, property: &str, value: T, allowed: RangeInclusive<T>) -> bool {
    let is_allowed = allowed.contains(&value);
    if !is_allowed {
        let (node, least, greatest) = (describe(&node), allowed.start(), allowed.end());
        godot_error!("{node}: {property} must be from {least} to {greatest}, not {value}. It keeps its old value.");
    }
    is_allowed
}
