//! What reading a material, light or sky draws on.

use std::rc::Rc;
use std::sync::Arc;

use geodesic_material::{Sampler, ShaderText, Texture};
use godot::classes::base_material_3d::TextureFilter;
use godot::classes::{BaseMaterial3D, Material, ProjectSettings, Shader, Texture2D};
use godot::prelude::*;

use super::CoatKey;
use super::cache::{MaterialCache, Prepared};
use super::stand_in::{self, Key};
use super::textures::{Fault, Reading, TextureUse, Textures};
use crate::bridge::property::describe_object;
use crate::bridge::watch::ResourceCache;
use crate::capture::omissions::Omissions;
use crate::capture::sky::Bakes;

#[derive(Default)]
pub struct Supplies {
    pub textures: Textures,
    pub bakes: Bakes,
    shaders: ResourceCache<Arc<ShaderText>>,
    /// Those of the world that is being read.
    pub omissions: Omissions,
    pub has_physical_units: bool,
    /// Whether a film is waiting for this capture.
    pub is_for_film: bool,
    /// How many there have been.
    pub captures: u64,
    stand_in_key: Key,
    materials: MaterialCache,
    /// While they are being recorded.
    used_textures: Option<Vec<TextureUse>>,
    anisotropy: u8,
}

impl Supplies {
    /// Must come before each capture.
    pub fn refresh(&mut self) {
        let before = (self.has_physical_units, self.anisotropy);
        let setting = |name| ProjectSettings::singleton().get_setting_with_override(name);
        self.has_physical_units = setting("rendering/lights_and_shadows/use_physical_light_units").booleanize();
        let level = setting("rendering/textures/default_filters/anisotropic_filtering_level");
        self.anisotropy = 1 << level.try_to::<i64>().unwrap_or(2).clamp(0, 4);
        if before != (self.has_physical_units, self.anisotropy) {
            self.materials.clear();
        }
        self.captures += 1;
        self.materials.forget_freed();
        self.textures.refresh();
        self.shaders.forget_freed();
        self.bakes.forget_freed();
    }

    pub fn begin_film(&mut self) {
        self.is_for_film = true;
        self.textures.outdate_drawn();
    }

    pub(super) fn material(
        &mut self,
        material: &Gd<Material>,
        stand_in: Option<Gd<BaseMaterial3D>>,
        user: &Gd<Node3D>,
    ) -> Rc<Prepared> {
        self.with_materials(|cache, supplies| cache.get(material, stand_in, user, supplies))
    }

    /// The one that the user has set on a material or node.
    pub fn stand_in(&self, owner: &Object) -> Option<Gd<BaseMaterial3D>> {
        stand_in::chosen_under(owner, &self.stand_in_key.0)
    }

    /// Whether a material of an earlier capture still has this hash.
    pub fn is_material_unchanged(&mut self, key: CoatKey, hash: u64) -> bool {
        // A surface with no material is always the same grey.
        key[0].is_none() || self.with_materials(|cache, it| cache.unchanged(key, it).is_some_and(|it| it.hash == hash))
    }

    fn with_materials<T>(&mut self, work: impl FnOnce(&mut MaterialCache, &mut Self) -> T) -> T {
        let mut cache = std::mem::take(&mut self.materials);
        let result = work(&mut cache, self);
        self.materials = cache;
        result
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
        reading: Reading,
        user: &Gd<impl Inherits<Object>>,
    ) -> Option<Arc<Texture>> {
        let read = self.textures.get(texture, reading);
        if let Some(used) = &mut self.used_textures {
            used.push(TextureUse::new(texture.instance_id_unchecked(), reading, &read));
        }
        if let Some(fault) = read.fault {
            let (name, Fault::Empty(why) | Fault::Lost(why)) = (describe_object(texture.clone().upcast()), fault);
            let how = if read.texels.is_some() { "with an old" } else { "without its" };
            let message =
                || format!("The film draws {} {how} texture: {name} {why}.", describe_object(user.clone().upcast()));
            match fault {
                Fault::Empty(_) => self.omissions.note((&name, why), message),
                Fault::Lost(_) => self.omissions.lose((&name, why), message),
            }
        }
        read.texels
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

    /// `None` if it has changed since it was last read.
    pub fn known_shader(&self, id: InstanceId) -> Option<&ShaderText> {
        self.shaders.peek(id).map(|text| &**text)
    }

    pub fn shader(&mut self, shader: &Gd<Shader>) -> Arc<ShaderText> {
        self.shaders.get(shader, || Arc::new(ShaderText::parse(&shader.get_code().to_string())))
    }
}
