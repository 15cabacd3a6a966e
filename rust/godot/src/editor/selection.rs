//! Makes the library part of an export of selected scenes or resources.
//!
//! Godot exports an extension only if its `.gdextension` file is among the exported files. No scene depends on that,
//! and a plugin can change neither the preset nor that list. But Godot adds every autoload to it, so the file is one
//! for as long as the list takes to make.

use godot::classes::ProjectSettings;
use godot::classes::editor_export_preset::ExportFilter;
use godot::prelude::*;

const EXTENSION: &str = "res://addons/geodesic/geodesic.gdextension";
const SETTING: &str = "autoload/GeodesicExport";

/// The feature tags of the platforms that there is a library for.
const PLATFORMS: [&str; 3] = ["linux", "macos", "windows"];

/// It must be dropped before Godot writes the game's settings.
pub struct TemporaryAutoload;

impl TemporaryAutoload {
    pub fn begin(filter: ExportFilter, features: &PackedStringArray) -> Option<Self> {
        let is_selection =
            [ExportFilter::EXPORT_SELECTED_SCENES, ExportFilter::EXPORT_SELECTED_RESOURCES].contains(&filter);
        (is_selection && PLATFORMS.iter().any(|platform| features.contains(*platform))).then(|| {
            ProjectSettings::singleton().set_setting(SETTING, &EXTENSION.to_variant());
            Self
        })
    }
}

impl Drop for TemporaryAutoload {
    fn drop(&mut self) {
        ProjectSettings::singleton().set_setting(SETTING, &Variant::nil());
    }
}
