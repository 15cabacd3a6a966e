//! Users' files, by the paths that the engine knows.

use std::path::PathBuf;

use godot::classes::file_access::ModeFlags;
use godot::classes::{FileAccess, ProjectSettings};
use godot::prelude::*;

/// Where a `res://` or `user://` path is on the disk.
pub fn on_disk(path: &str) -> PathBuf {
    ProjectSettings::singleton().globalize_path(path).to_string().into()
}

/// At most `limit` bytes from the start of a file. It may be called on any thread.
pub fn read(path: &str, limit: u64) -> Option<Vec<u8>> {
    let mut file = FileAccess::open(path, ModeFlags::READ)?;
    let length = file.get_length().min(limit);
    Some(file.get_buffer(length as i64).to_vec())
}

/// The path without its `::` part, which names a resource inside a file.
pub fn file_of(resource_path: &GString) -> String {
    resource_path.to_string().split("::").next().unwrap_or_default().into()
}
