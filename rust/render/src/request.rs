//! What is to be rendered, and why it may be refused.

use std::sync::Arc;

use geodesic_material::{Lighting, Sky};
use geodesic_pool::{Panicked, PoolError};
use geodesic_scene::{Camera, SceneSnapshot};
use geodesic_shade::View;
use glam::UVec2;

use crate::settings::Settings;

/// Everything that decides a picture.
#[derive(Clone)]
pub struct RenderRequest {
    pub scene: Arc<SceneSnapshot>,
    pub camera: Camera,
    /// That of scene 0: its own, unless the camera has another.
    pub lighting: Lighting,
    pub settings: Settings,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RenderError {
    #[error("a film of {}×{} is refused: each side must be 1 to {}", .0.x, .0.y, Settings::MAX_SIDE)]
    Size(UVec2),
    #[error("its tolerance or number of samples is out of range")]
    Quality,
    #[error("its field of view, size or offset is not a finite number")]
    Camera,
    #[error(transparent)]
    Threads(#[from] PoolError),
    #[error(transparent)]
    Panicked(#[from] Panicked),
    #[error("the frame was cancelled")]
    Cancelled,
}

impl RenderRequest {
    /// Whether it has the same view of the same things.
    pub(crate) fn shows_the_same_as(&self, other: &Self) -> bool {
        (self.camera, self.settings) == (other.camera, other.settings)
            && self.lighting.digest() == other.lighting.digest()
            && self.scene.looks_like(&other.scene)
    }

    pub(crate) fn lighting_of<'a>(&'a self, world: &'a SceneSnapshot) -> &'a Lighting {
        if std::ptr::eq(world, &*self.scene) { &self.lighting } else { world.lighting_under(&self.lighting) }
    }

    /// The same, with the scene as its camera and view have it.
    pub(crate) fn for_camera(&self) -> Self {
        let scene = match self.settings.view {
            View::Beauty => self.scene.with_intangibles(&self.camera, self.settings.size.y),
            _ => self.scene.clone(),
        };
        let (scene, lighting) =
            scene.for_camera(&self.camera).with_halves().with_shaders(&self.camera, self.settings.size, &self.lighting);
        let shifts_colors = self.settings.shifts_colors || !self.camera.observer.is_standing();
        Self { scene, lighting, settings: Settings { shifts_colors, ..self.settings }, camera: self.camera }
    }

    pub(crate) fn has_gas_or_stars(&self) -> bool {
        let cull_mask = self.camera.cull_mask;
        self.scene.scenes().map(|scene| &scene.effects).any(|effects| {
            effects.seen_gases(cull_mask).next().is_some() || effects.seen_star_fields(cull_mask).next().is_some()
        })
    }

    /// Whether each pixel shows one surface or a smooth sky, in a colour that does not depend on how the eye moves.
    /// Only such a picture can be moved into the next frame, or take pixels from Godot's.
    pub(crate) fn shows_only_surfaces(&self) -> bool {
        self.camera.observer.is_standing() && !self.has_gas_or_stars()
    }

    /// How many of its materials, skies and fog volumes have a shader that is known not to run.
    pub fn failed_shaders(&self) -> usize {
        let intangibles = self.scene.scenes().filter_map(|scene| scene.intangibles.as_ref()?.meshes.as_ref());
        let materials = self.scene.scenes().chain(intangibles).flat_map(|scene| &scene.materials);
        let surfaces = materials.filter_map(|material| Some(&material.shader_surface.as_ref()?.shader));
        let volumes =
            self.scene.scenes().flat_map(|scene| &scene.effects.fog_volumes).filter_map(|it| it.shader.as_ref());
        let skies = self
            .scene
            .scenes()
            .filter_map(|scene| if let Sky::Shader(it) = &self.lighting_of(scene).sky { Some(it) } else { None });
        surfaces.chain(volumes).chain(skies).filter(|it| it.binding.shader.error().is_some()).count()
    }

    /// Call this before allocating the picture.
    pub fn check(&self) -> Result<(), RenderError> {
        let Self { settings, camera, .. } = self;
        if settings.size.min_element() == 0 || settings.size.max_element() > Settings::MAX_SIDE {
            return Err(RenderError::Size(settings.size));
        }
        if !Settings::TOLERANCES.contains(&settings.tolerance)
            || !Settings::SAMPLES.contains(&settings.samples)
            || settings.adaptive_samples > *Settings::SAMPLES.end()
        {
            return Err(RenderError::Quality);
        }
        let window = camera.window_size.abs() + camera.window_center.abs();
        if !(camera.eye.is_finite() && window.length_squared().is_finite()) {
            return Err(RenderError::Camera);
        }
        Ok(())
    }
}
