//! What shading reads of a world, besides its rays.

use std::sync::Arc;

use geodesic_material::{Coverage, Lamp, LightParams, Lighting, Material, SurfaceShader};
use geodesic_raycast::{CastMode, CastQuery};
use geodesic_scene::SceneSnapshot;
use geodesic_trace::World;
use glam::{FloatExt, Vec3};

use crate::placed_decal::PlacedDecal;
use crate::probe_light::ProbeLight;
use crate::sky::SkyLight;
use crate::view::View;
use crate::voxel_light::VoxelLight;

/// A world's lights for one frame. What it has worked out of the sky is kept while that stays the same.
#[derive(Default)]
pub struct Lights {
    pub(crate) sky: SkyLight,
    /// Those that shine, with positions from the eye.
    pub lamps: Vec<Lamp>,
    pub(crate) has_shadows: bool,
    /// A sun's shadows fade out with the depth from the camera.
    pub has_fading_shadows: bool,
    /// In the order in which they are painted.
    pub(crate) decals: Vec<PlacedDecal>,
    /// These two are for the caller to fill in, before it [prepares](Self::prepare) the rest.
    pub probes: Vec<ProbeLight>,
    pub voxels: Vec<Arc<VoxelLight>>,
    /// Rays may go on from mirrors or glass.
    pub has_secondary_rays: bool,
    /// Some surface needs more than the sky, and lights with hard shadows.
    pub(crate) has_effects: bool,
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
    /// How far the clocks of discs are ahead for it.
    pub lead: f64,
}

impl ShadingContext<'_> {
    /// For shadow rays that the things on some render layers block.
    #[inline(always)]
    pub(crate) fn shadow_query(&self, casters: u32) -> CastQuery<'_> {
        let cull_mask = self.world.options.cull_mask & casters;
        CastQuery { near: 0.0, far: f32::INFINITY, mode: CastMode::Shadow, cull_mask, ..self.world.query() }
    }
}

impl Lights {
    pub fn prepare(&mut self, scene: &SceneSnapshot, lighting: &Lighting, eye: Vec3, cull_mask: u32) {
        self.sky.update(lighting, &scene.suns);
        scene.effects.seen_star_fields(cull_mask).for_each(|stars| stars.prepare());
        self.lamps.clear();
        self.lamps.extend(scene.lamps.iter().filter_map(|lamp| faded(lamp, eye)));
        let suns = scene.suns.iter().map(|sun| (sun.params, sun.size));
        let lights = suns.chain(self.lamps.iter().map(|lamp| (lamp.params, lamp.size)));
        let mut casters = lights.filter(|(params, _)| params.shadow_opacity > 0.0);
        self.has_shadows = casters.clone().next().is_some();
        self.has_fading_shadows =
            scene.suns.iter().any(|sun| sun.params.shadow_opacity > 0.0 && sun.shadow_fade.1.is_finite());

        let decals = scene.effects.decals.iter().filter(|decal| decal.seen_by & cull_mask != 0);
        self.decals.clear();
        self.decals.extend(decals.filter_map(|decal| PlacedDecal::new(decal, eye)));
        self.decals.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        self.probes.sort_by(|a, b| a.diagonal().total_cmp(&b.diagonal()));

        self.has_secondary_rays =
            lighting.has_mirrors || scene.materials.iter().any(|it| it.coverage == Coverage::Refractive);
        self.has_effects = self.has_secondary_rays
            || !(self.decals.is_empty() && self.probes.is_empty() && self.voxels.is_empty())
            || !scene.effects.baked_light.is_empty()
            || lighting.ambient_occlusion.is_some()
            || casters.any(|(params, size)| has_soft_shadows(&params, size))
            || self.lamps.iter().any(|lamp| lamp.projector.is_some())
            || scene.materials.iter().any(has_effects);
    }
}

/// A lamp as the camera's distance has faded it, with its position taken from the eye. `None` if it is out.
fn faded(lamp: &Lamp, eye: Vec3) -> Option<Lamp> {
    let mut lamp = Lamp { position: lamp.position - eye, ..lamp.clone() };
    if let Some(fade) = lamp.fade {
        let left = |begin: f32| (1.0 - (lamp.position.length() - begin) / fade.length.max(1e-6)).smoothstep(0.0, 1.0);
        (lamp.params.color, lamp.params.shadow_opacity) =
            (lamp.params.color * left(fade.light), lamp.params.shadow_opacity * left(fade.shadow));
    }
    (lamp.params.color != Vec3::ZERO && lamp.params.color.is_finite() && lamp.range > 0.0).then_some(lamp)
}

#[inline]
pub(crate) fn has_soft_shadows(params: &LightParams, size: f32) -> bool {
    size * params.shadow_scale > 0.0 || params.shadow_blur > 0.0
}

fn has_effects(material: &Material) -> bool {
    let features = material.shader().features();
    features.has_clearcoat
        || features.has_anisotropy
        || features.has_subsurface
        || features.has_own_fog
        || features.has_own_indirect_light
        || material.fade.is_some()
}
