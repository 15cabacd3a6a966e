//! Classes that an export template may have been built without.
//!
//! No object has such a class, so a cast to it needs no check. Making one does.

use std::sync::{Mutex, PoisonError};

use godot::prelude::*;
use godot::sys;

/// What an error calls the missing feature, where that is not known.
pub const UNKNOWN_FEATURE: &str = "what needs it";

/// The classes and methods that have been reported.
static MISSING: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Whether this build of Godot has a class. If not, one error says that `feature` is left out.
pub fn has<T: GodotClass>(feature: &str) -> bool {
    has_for(&T::class_id().to_cow_str(), feature)
}

pub fn has_named(class: &str) -> bool {
    has_for(class, feature_of(class))
}

pub fn has_for(class: &str, feature: &str) -> bool {
    // SAFETY: the name outlives the call, and the tag is only compared.
    let is_there =
        || unsafe { !sys::interface_fn!(classdb_get_class_tag)(StringName::from(class).string_sys()).is_null() };
    let has_it = !was_missing(class) && is_there();
    if !has_it {
        report_missing(class, feature);
    }
    has_it
}

/// What uses a server or another singleton that Godot can do without.
fn feature_of(class: &str) -> &'static str {
    match class {
        "PhysicsServer3D" => "the physics bodies of terrains",
        "Geometry2D" => "CollisionPolygon3D shapes for characters",
        "Performance" => "the debugger's monitors",
        _ => UNKNOWN_FEATURE,
    }
}

pub fn was_missing(name: &str) -> bool {
    MISSING.lock().unwrap_or_else(PoisonError::into_inner).iter().any(|known| known == name)
}

/// Once for each name.
pub fn report_missing(name: &str, feature: &str) {
    {
        let mut missing = MISSING.lock().unwrap_or_else(PoisonError::into_inner);
        if missing.iter().any(|known| known == name) {
            return;
        }
        missing.push(name.to_owned());
    }
    godot_error!(
        "This build of Godot has no {name}, so Geodesic leaves out {feature}. Export with a template that has it."
    );
}
