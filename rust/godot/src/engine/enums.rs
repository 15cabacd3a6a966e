//! Reads the engine's enum properties, whatever number they hold.
//!
//! Most of Godot's setters take any integer, and a newer Godot has values that the binding does not know. The binding's
//! getters panic on both. Reading by name never does, but is too slow for what is read from every node in every frame.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use geodesic_pool::guard;
use godot::classes::image::Format;
use godot::classes::{ClassDb, Image};
use godot::obj::EngineEnum;
use godot::prelude::*;

use super::describe::describe_object;

/// A game that makes bad objects for ever must not fill the log or the memory.
const MAX_REPORTS: usize = 200;

static REPORTED: Mutex<BTreeSet<(InstanceId, &str, i32)>> = Mutex::new(BTreeSet::new());

/// What `getter` gives for a property of `owner`. A value out of range counts as the property's default, with one
/// error.
#[inline]
pub fn read_enum<E: EngineEnum>(owner: &Object, property: &'static str, getter: impl FnOnce() -> E) -> E {
    guard(getter).unwrap_or_else(|_| report(owner, property))
}

/// `None` for a format that is newer than the binding. All of those have 16 bits a channel.
pub fn image_format(image: &Image) -> Option<Format> {
    guard(|| image.get_format()).ok().filter(|&format| format != Format::MAX)
}

#[cold]
fn report<E: EngineEnum>(owner: &Object, property: &'static str) -> E {
    let default =
        ClassDb::singleton().class_get_property_default_value(&StringName::from(&owner.get_class()), property);
    let default = default.try_to().ok().and_then(E::try_from_ord).unwrap_or(E::values()[0]);
    // Godot keeps most enums unsigned.
    let value = owner.get(property).try_to::<i64>().unwrap_or(-1) as i32;
    // A borrowed object has no handle, but its methods do.
    let Some(handle) = owner.get("get_class").try_to::<Callable>().ok().and_then(|method| method.object()) else {
        return default;
    };
    let key = (handle.instance_id(), property, value);
    let is_new = |reported: &mut BTreeSet<_>| reported.len() < MAX_REPORTS && reported.insert(key);
    if is_new(&mut REPORTED.lock().unwrap_or_else(PoisonError::into_inner)) {
        let ordinals = || E::values().iter().map(|value| value.ord());
        let (least, greatest) = (ordinals().min().unwrap_or(0), ordinals().max().unwrap_or(0));
        let (owner, default) = (describe_object(handle), default.ord());
        tracing::error!("{owner}: {property} must be from {least} to {greatest}, not {value}. It counts as {default}.");
    }
    default
}
