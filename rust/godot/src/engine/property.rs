//! Refuses a property's value when it is bad on its own.

use std::fmt::Display;
use std::ops::RangeInclusive;

use godot::obj::{EngineBitfield, WithBaseField};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use crate::engine::log;

/// How messages name a node: its class, and its path or name.
pub fn describe(node: &Gd<Node>) -> String {
    // In the editor a path from the root goes through all its panels.
    let path = || match node.get_tree().get_edited_scene_root() {
        Some(scene) if scene.is_ancestor_of(node) => format!("{}/{}", scene.get_name(), scene.get_path_to(node)),
        Some(_) => node.get_name().to_string(),
        None => node.get_path().to_string(),
    };
    let name = if node.is_inside_tree() { path() } else { node.get_name().to_string() };
    if name.is_empty() { node.get_class().to_string() } else { format!("{} \"{name}\"", node.get_class()) }
}

/// As [`describe`], for a resource too: its class, and its path if it has one.
pub fn describe_object(object: Gd<Object>) -> String {
    match object.try_cast::<Node>().map_err(Gd::try_cast::<Resource>) {
        Ok(node) => describe(&node),
        Err(Ok(saved)) if !saved.get_path().is_empty() => format!("{} \"{}\"", saved.get_class(), saved.get_path()),
        Err(Ok(unsaved)) => unsaved.get_class().to_string(),
        Err(Err(other)) => other.get_class().to_string(),
    }
}

/// The names and values of what a resource saves, in order of name.
pub fn stored(resource: &Gd<Resource>) -> Vec<(String, Variant)> {
    let is_stored = |property: &VarDictionary| {
        let usage = property.get("usage").and_then(|usage| usage.try_to::<i64>().ok());
        usage.is_some_and(|usage| usage as u64 & PropertyUsageFlags::STORAGE.ord() != 0)
    };
    let list = resource.get_property_list();
    let names = list.iter_shared().filter(is_stored).filter_map(|property| property.get("name"));
    let mut stored: Vec<_> = names.map(|name| (name.to_string(), resource.get(&name.to_string()))).collect();
    stored.sort_by(|a, b| a.0.cmp(&b.0));
    stored
}

/// Whether `value` is in `allowed`. If not, says so in Godot's output.
pub fn accepts<T: PartialOrd + Display>(
    owner: Gd<Object>,
    property: &str,
    value: T,
    allowed: RangeInclusive<T>,
) -> bool {
    let is_allowed = allowed.contains(&value);
    if !is_allowed {
        let (owner, least, greatest) = (describe_object(owner), allowed.start(), allowed.end());
        godot_error!("{owner}: {property} must be from {least} to {greatest}, not {value}. It keeps its old value.");
    }
    is_allowed
}

/// Sets a node's property, if it [`accepts`] the value.
pub fn assign<N, T>(node: &mut N, property: &str, value: T, allowed: RangeInclusive<T>, slot: fn(&mut N) -> &mut T)
where
    N: WithBaseField + Inherits<Node3D>,
    T: Copy + PartialOrd + Display,
{
    let mut handle = node.to_gd().upcast::<Node3D>();
    if accepts(handle.clone().upcast(), property, value, allowed) {
        *slot(node) = value;
    }
    let _released = node.base_mut();
    handle.update_configuration_warnings();
    handle.update_gizmos();
}

/// The node that a property names. Godot reports an error if it is asked for an absolute path outside the tree.
pub fn node_at(owner: &Node3D, path: &NodePath) -> Option<Gd<Node>> {
    (owner.is_inside_tree() || !path.is_absolute()).then(|| owner.get_node_or_null(path))?
}

/// Says why a node's method or property failed, if it did and the node is still there. It flushes the log, so the caller
/// must hold no borrow that a logger could need.
pub fn reported<T, E: Display>(node: &Gd<impl Inherits<Node>>, member: &str, result: Result<T, E>) -> Option<T> {
    if result.is_ok() || !node.is_instance_valid() {
        log::flush();
        return result.ok();
    }
    log::reported(format!("{}: {member}", describe(&node.clone().upcast())), result)
}
