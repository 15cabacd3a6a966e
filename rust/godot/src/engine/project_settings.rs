//! The project's settings.

use geodesic_geometry::finite;
use godot::classes::ProjectSettings;
use godot::prelude::*;

/// A number, an enum or a switch under `rendering/`. It is 0 if there is none.
pub fn rendering_setting(name: &str) -> f32 {
    let value = ProjectSettings::singleton().get_setting_with_override(&format!("rendering/{name}"));
    finite(value.try_to_relaxed().unwrap_or(0.0))
}
