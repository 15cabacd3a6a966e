//! The values of global uniforms: those that the GPU has, or else the project's settings.

use geodesic_shader::Uniform;
use godot::classes::{Engine, ProjectSettings, ResourceLoader};
use godot::prelude::*;

use super::global_readback::GlobalReadback;
use super::values::words_of;
use crate::engine::display::has_display;
use crate::engine::wait_mode::WaitMode;

#[derive(Default)]
pub struct Globals {
    readback: Option<GlobalReadback>,
}

/// The value that a global uniform has when the game starts.
fn setting(uniform: &Uniform) -> Variant {
    let setting = ProjectSettings::singleton().get_setting(&format!("shader_globals/{}", uniform.name));
    setting.try_to::<VarDictionary>().ok().and_then(|it| it.get("value")).unwrap_or_default()
}

impl Globals {
    /// Must come before a film's capture. For one that waits, Godot may draw a frame.
    pub fn begin_film(&mut self, wait_mode: WaitMode) {
        self.readback.iter_mut().for_each(|readback| readback.update(wait_mode));
    }

    /// Whether one has been asked for that has not yet been read from the GPU.
    pub fn has_unread(&self) -> bool {
        self.readback.as_ref().is_some_and(GlobalReadback::has_unread)
    }

    /// Godot gives a shader a global colour as it is, even for a `source_color`.
    pub fn words(&mut self, uniform: &Uniform) -> Option<Vec<u32>> {
        let is_read_back = has_display() && !Engine::singleton().is_editor_hint();
        let current =
            is_read_back.then(|| self.readback.get_or_insert_with(GlobalReadback::new).words(uniform)).flatten();
        current.or_else(|| words_of(uniform, &setting(uniform), false))
    }

    /// Godot does not say which texture a script has given it.
    pub fn texture(uniform: &Uniform) -> Variant {
        let (value, mut loader) = (setting(uniform), ResourceLoader::singleton());
        match value.try_to::<GString>() {
            Ok(path) => (!path.is_empty() && loader.exists(&path)).then(|| loader.load(&path)).flatten().to_variant(),
            Err(_) => value,
        }
    }
}
