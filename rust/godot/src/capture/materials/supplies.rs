//! What reading a material, light or sky draws on.

use std::sync::Arc;

use geodesic_scene::{Sampler, ShaderText, Texture};
use godot::classes::base_material_3d::TextureFilter;
use godot::classes::{BaseMaterial3D, ProjectSettings, Shader, Texture2D};
use godot::prelude::*;

use super::textures::{Reading, Textures};
use crate::bridge::property::describe_object;
use crate::bridge::watch::ResourceCache;
use crate::capture::node_cache::NodeCache;
use crate::capture::omissions::Omissions;
use crate::capture::sky::Bakes;
use crate::terrain::Patience;

/// One live frame in this many takes a full look at every material.
const THOROUGH_PERIOD: u32 = 32;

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
    is_thorough: bool,
    /// The materials that have had a full look.
    examined: NodeCache<bool>,
    anisotropy: u8,
    films: u32,
}

impl Supplies {
    /// Must come before each capture.
    pub fn refresh(&mut self) {
        let setting = |name| ProjectSettings::singleton().get_setting_with_override(name);
        self.has_physical_units = setting("rendering/lights_and_shadows/use_physical_light_units").booleanize();
        let level = setting("rendering/textures/default_filters/anisotropic_filtering_level");
        self.anisotropy = 1 << level.try_to::<i64>().unwrap_or(2).clamp(0, 4);
        self.examined.forget_freed();
        self.textures.forget_freed();
        self.shaders.forget_freed();
        self.bakes.forget_freed();
    }

    pub fn begin_film(&mut self, patience: Patience) {
        self.is_for_film = true;
        self.is_thorough = patience == Patience::Wait || self.films.is_multiple_of(THOROUGH_PERIOD);
        self.films = self.films.wrapping_add(1);
        self.textures.outdate_drawn();
    }

    /// Whether to look for the features that the film ignores. That takes long, and a warning can wait.
    pub fn takes_full_look(&mut self, material: &Gd<BaseMaterial3D>) -> bool {
        self.is_for_film && (!std::mem::replace(self.examined.of(material), true) || self.is_thorough)
    }

    /// `None` if it has no picture, or none yet.
    pub fn texture(
        &mut self,
        texture: &Gd<Texture2D>,
        reading: Reading,
        user: &Gd<impl Inherits<Object>>,
    ) -> Option<Arc<Texture>> {
        self.textures.get(texture, reading).unwrap_or_else(|why| {
            let name = describe_object(texture.clone().upcast());
            self.omissions.note((&name, why), || {
                let user = describe_object(user.clone().upcast());
                format!("The film draws {user} without its texture: {name} {why}.")
            });
            None
        })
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

    pub fn shader(&mut self, shader: &Gd<Shader>) -> Arc<ShaderText> {
        self.shaders.get(shader, || Arc::new(ShaderText::parse(&shader.get_code().to_string())))
    }
}
