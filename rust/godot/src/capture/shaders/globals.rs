//! The values of global uniforms: those that the GPU has, or else the project's settings.

use geodesic_material::srgb_to_linear;
use geodesic_shader::{DataType, Uniform};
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

    /// A `source_color` is decoded if `is_linear`.
    pub fn words(&mut self, uniform: &Uniform, is_linear: bool) -> Option<Vec<u32>> {
        let is_read_back = has_display() && !Engine::singleton().is_editor_hint();
        let current =
            is_read_back.then(|| self.readback.get_or_insert_with(GlobalReadback::new).words(uniform)).flatten();
        let mut words = current.or_else(|| words_of(uniform, &setting(uniform), false))?;
        if is_linear
            && uniform.has_hint("source_color")
            && matches!(uniform.data_type, DataType::Numbers { rows: 3.., .. })
        {
            words.iter_mut().take(3).for_each(|word| *word = srgb_to_linear(f32::from_bits(*word)).to_bits());
        }
        Some(words)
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
