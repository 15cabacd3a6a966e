//! Refuses a property's value when it is bad on its own.

use std::fmt::Display;
use std::ops::RangeInclusive;

use geodesic_relativity::SpeedError;
use godot::classes::object::ConnectFlags;
use godot::obj::{EngineBitfield, WithBaseField};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::convert::dvec3;
use super::describe::{describe, describe_object};
use crate::engine::log;

/// The names and values of what a resource saves, in order of name.
pub fn stored_properties(resource: &Gd<Resource>) -> Vec<(String, Variant)> {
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
pub fn check_range<T: PartialOrd + Display>(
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

/// Sets a node's property, if it [`check_range`] the value.
pub fn set_in_range<N, T>(
    node: &mut N,
    property: &str,
    value: T,
    allowed: RangeInclusive<T>,
    slot: fn(&mut N) -> &mut T,
) where
    N: WithBaseField + Inherits<Node3D>,
    T: Copy + PartialOrd + Display,
{
    let mut handle = node.to_gd().upcast::<Node3D>();
    if check_range(handle.clone().upcast(), property, value, allowed) {
        *slot(node) = value;
    }
    let _released = node.base_mut();
    handle.update_configuration_warnings();
    handle.update_gizmos();
}

/// Sets a resource's property that holds another, and has the `changed` signal of that call `relay`.
pub fn set_watched<T: Inherits<Resource>>(relay: &Callable, slot: &mut Option<Gd<T>>, value: Option<Gd<T>>) {
    if let Some(old) = std::mem::replace(slot, value) {
        old.upcast::<Resource>().disconnect("changed", relay);
    }
    if let Some(new) = slot.clone() {
        // Two properties may hold the same one.
        new.upcast::<Resource>().connect_flags("changed", relay, ConnectFlags::REFERENCE_COUNTED);
    }
}

/// The node that a property names. Godot reports an error if it is asked for an absolute path outside the tree.
pub fn node_at(owner: &Node3D, path: &NodePath) -> Option<Gd<Node>> {
    (owner.is_inside_tree() || !path.is_absolute()).then(|| owner.get_node_or_null(path))?
}

/// Says why a node's method or property failed, if it did and the node is still there. It flushes the log, so the
/// caller must hold no borrow that a logger could need.
pub fn ok_or_report<T, E: Display>(node: &Gd<impl Inherits<Node>>, member: &str, result: Result<T, E>) -> Option<T> {
    if result.is_ok() || !node.is_instance_valid() {
        log::flush();
        return result.ok();
    }
    log::ok_or_report(format!("{}: {member}", describe(&node.clone().upcast())), result)
}

/// Whether a velocity is less than light's. If not, says so in Godot's output.
pub fn check_speed(owner: Gd<Object>, property: &str, velocity: Vector3) -> bool {
    let report = |error: &SpeedError| refuse(owner, property, error);
    SpeedError::check(dvec3(velocity)).inspect_err(report).is_ok()
}

/// Says in Godot's output why a property keeps its old value.
pub fn refuse(owner: Gd<Object>, property: &str, cause: impl Display) {
    godot_error!("{}: {property} is refused: {cause}. It keeps its old value.", describe_object(owner));
}
