//! Keeps the inspector to the properties that have an effect.

use godot::classes::Engine;
use godot::obj::{EngineBitfield, WithBaseField};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

/// Takes a property out of the inspector if `is_ignored` says so of its name. It is still saved.
pub fn hide_if(property: &mut PropertyInfo, is_ignored: impl FnOnce(&str) -> bool) {
    if is_ignored(&property.property_name.to_string()) {
        property.usage = PropertyUsageFlags::from_ord(property.usage.ord() & !PropertyUsageFlags::EDITOR.ord());
    }
}

/// Must follow a change to which properties are hidden.
pub fn refresh_inspector<T: WithBaseField + Inherits<Object>>(object: &mut T) {
    if Engine::singleton().is_editor_hint() {
        let (mut handle, _released) = (object.to_gd().upcast::<Object>(), object.base_mut());
        handle.notify_property_list_changed();
    }
}
