//! What shading reads of a world, besides its rays.

use geodesic_material::{Lamp, Lighting};
use geodesic_scene::SceneSnapshot;
use geodesic_trace::World;
use glam::Vec3;

use crate::sky::SkyLight;
use crate::view::View;

/// A world's lights for one frame. What it has worked out of the sky is kept while that stays the same.
#[derive(Default)]
pub struct Lights {
    pub(crate) sky: SkyLight,
    /// Those that shine, with positions from the eye.
    pub(crate) lamps: Vec<Lamp>,
    pub(crate) has_shadows: bool,
    /// A sun's shadows fade out with the depth from the camera.
    pub has_fading_shadows: bool,
}

#[derive(Clone, Copy)]
pub struct ShadingContext<'a> {
    pub world: &'a World<'a>,
    pub lighting: &'a Lighting,
    pub lights: &'a Lights,
    pub view: View,
    /// Surfaces and sky are coloured by their gravitational shift.
    pub shifts_colors: bool,
    /// The camera's unit Z, along which fog measures depth.
    pub backward: Vec3,
}

impl Lights {
    pub fn prepare(&mut self, scene: &SceneSnapshot, lighting: &Lighting, eye: Vec3) {
        self.sky.update(lighting, &scene.suns);
        self.lamps.clear();
        self.lamps.extend(scene.lamps.iter().filter_map(|lamp| faded(lamp, eye)));
        let mut lights = scene.suns.iter().map(|sun| sun.params).chain(self.lamps.iter().map(|lamp| lamp.params));
        self.has_shadows = lights.any(|params| params.shadow_opacity > 0.0);
        self.has_fading_shadows =
            scene.suns.iter().any(|sun| sun.params.shadow_opacity > 0.0 && sun.shadow_fade.1.is_finite());
    }
}

/// A lamp as the camera's distance has faded it, with its position taken from the eye. `None` if it is out.
fn faded(lamp: &Lamp, eye: Vec3) -> Option<Lamp> {
    let mut lamp = Lamp { position: lamp.position - eye, ..*lamp };
    if let Some(fade) = lamp.fade {
        let left = |begin: f32| {
            let share = 1.0 - ((lamp.position.length() - begin) / fade.length.max(1e-6)).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        };
        (lamp.params.color, lamp.params.shadow_opacity) =
            (lamp.params.color * left(fade.light), lamp.params.shadow_opacity * left(fade.shadow));
    }
    (lamp.params.color != Vec3::ZERO && lamp.params.color.is_finite() && lamp.range > 0.0).then_some(lamp)
}
