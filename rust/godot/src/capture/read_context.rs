//! The caches and project settings that are needed to read a material, light or sky.

use std::sync::Arc;

use geodesic_capture::material::TexelMeaning;
use geodesic_material::{Layers, Sampler, ShaderBinding, Texture};
use godot::classes::base_material_3d::TextureFilter;
use godot::classes::{BaseMaterial3D, ProjectSettings, Texture2D};
use godot::prelude::*;

use super::object_cache::ObjectCache;
use super::shaders::{Globals, Sources};
use super::stand_in::{self, StandInKey};
use super::textures::{TextureError, TextureUse, Textures, read_layers};
use crate::capture::omissions::Omissions;
use crate::engine::describe::describe_object;
use crate::engine::display::has_display;
use crate::engine::project_settings::rendering_setting;
use crate::engine::wait_mode::WaitMode;
use crate::engine::watch::ResourceCache;

#[derive(Default)]
pub struct ReadContext {
    pub textures: Textures,
    /// Those with layers, as colours and as data.
    layered: [ResourceCache<Option<Layers>>; 2],
    pub shaders: Sources,
    pub globals: Globals,
    /// By material.
    pub bindings: ObjectCache<Option<Arc<ShaderBinding>>>,
    /// The last film was a still. A live one leaves shaders to be compiled by its own threads.
    pub waits_for_shaders: bool,
    /// Those of the world that is being read.
    pub omissions: Omissions,
    pub has_physical_units: bool,
    /// Whether a camera is waiting for this capture.
    pub is_for_film: bool,
    /// How many captures there have been.
    pub captures: u64,
    stand_in_key: StandInKey,

    /// While they are being recorded.
    used_textures: Option<Vec<TextureUse>>,
    pub anisotropy: u8,
}

impl ReadContext {
    /// Must come before each capture. Returns whether a project setting that materials depend on has changed.
    pub fn refresh(&mut self) -> bool {
        let before = (self.has_physical_units, self.anisotropy);
        let setting = |name| ProjectSettings::singleton().get_setting_with_override(name);
        self.has_physical_units = setting("rendering/lights_and_shadows/use_physical_light_units").booleanize();
        let level = setting("rendering/textures/default_filters/anisotropic_filtering_level");
        self.anisotropy = 1 << level.try_to::<i64>().unwrap_or(2).clamp(0, 4);

        self.captures += 1;

        self.textures.refresh();
        self.shaders.forget_freed();
        self.bindings.forget_freed();
        self.layered.iter_mut().for_each(ResourceCache::forget_freed);
        before != (self.has_physical_units, self.anisotropy)
    }

    pub fn begin_film(&mut self, wait_mode: WaitMode) {
        self.globals.begin_film(wait_mode);
        (self.is_for_film, self.waits_for_shaders) = (true, wait_mode == WaitMode::Wait);
        self.textures.outdate_drawn();
    }

    /// The one that the user has set on a material or node.
    pub fn stand_in(&self, owner: &Object) -> Option<Gd<BaseMaterial3D>> {
        stand_in::chosen_under(owner, &self.stand_in_key.0)
    }

    /// With the textures that `work` asked for.
    pub fn with_textures<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<TextureUse>) {
        self.used_textures = Some(Vec::new());
        (work(self), self.used_textures.take().unwrap_or_default())
    }

    /// `None` if it has no picture, or none yet.
    pub fn texture(
        &mut self,
        texture: &Gd<Texture2D>,
        meaning: TexelMeaning,
        user: &Gd<impl Inherits<Object>>,
    ) -> Option<Arc<Texture>> {
        let read = self.textures.get(texture, meaning);
        if let Some(used) = &mut self.used_textures {
            used.push(TextureUse::new(texture.instance_id_unchecked(), meaning, &read));
        }
        if let Some(error) = read.error {
            let (name, TextureError::Empty(why) | TextureError::Unavailable(why)) =
                (describe_object(texture.clone().upcast()), error);
            let how = if read.texels.is_some() { "with an old" } else { "without its" };
            let message =
                || format!("The film draws {} {how} texture: {name} {why}.", describe_object(user.clone().upcast()));
            match error {
                TextureError::Empty(_) => self.omissions.note((&name, why), message),
                TextureError::Unavailable(_) => self.omissions.note_missing((&name, why), message),
            }
        }
        read.texels
    }

    /// The pictures of a 3D or layered texture.
    pub fn layers(
        &mut self,
        texture: &Gd<Object>,
        meaning: TexelMeaning,
        user: &Gd<impl Inherits<Object>>,
    ) -> Option<Layers> {
        let read =
            self.layered[usize::from(meaning == TexelMeaning::Data)].get(texture, || read_layers(texture, meaning));
        // A noise texture gets its pictures some frames later.
        if read.is_none() && !(has_display() && texture.is_class("NoiseTexture3D")) {
            self.omissions.note_unreadable("the pictures", texture, user);
        }
        read
    }

    pub fn sampler(&self, filter: TextureFilter, repeat: bool) -> Sampler {
        let (smooth, mipmaps, anisotropy) = match filter {
            TextureFilter::NEAREST => (false, false, 1),
            TextureFilter::LINEAR => (true, false, 1),
            TextureFilter::NEAREST_WITH_MIPMAPS => (false, true, 1),
            TextureFilter::NEAREST_WITH_MIPMAPS_ANISOTROPIC => (false, true, self.anisotropy),
            TextureFilter::LINEAR_WITH_MIPMAPS_ANISOTROPIC => (true, true, self.anisotropy),
            _ => (true, true, 1),
        };
        Sampler { repeat, smooth, mipmaps, anisotropy }
    }

    /// For decals or light projectors, whose filter is a project setting.
    pub fn sampler_from_setting(&self, name: &str) -> Sampler {
        let filter = TextureFilter::try_from_ord(rendering_setting(name) as i32);
        self.sampler(filter.unwrap_or(TextureFilter::LINEAR_WITH_MIPMAPS), false)
    }
}
