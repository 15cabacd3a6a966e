//! Directional, omni and spot lights.

use std::f32::consts::PI;

use geodesic_capture::material::TexelMeaning;
use geodesic_geometry::{Placement, finite};
use geodesic_material::{BakeMode, DistanceFade, Lamp, LightParams, Projector, SpotCone, Sun};
use glam::Vec3;
use godot::classes::directional_light_3d::{ShadowMode, SkyMode};
use godot::classes::light_3d::{self, Param};
use godot::classes::{DirectionalLight3D, Engine, Light3D};
use godot::prelude::*;

use super::read_context::ReadContext;
use crate::engine::convert::finite_linear;
use crate::engine::enums::read_enum;
use crate::engine::project_settings::rendering_setting;

/// The texels over which Godot blurs a shadow map, for each `soft_shadow_filter_quality`. The first is a hard shadow.
const FILTER_RADII: [f32; 6] = [0.0, 1.5, 2.0, 2.0, 3.0, 4.0];
/// The width of a sun's first shadow map, over the depth to which that reaches.
const SUN_MAP_WIDTH: f32 = 3.2;
/// The texels across a lamp's shadow map, for the size of atlas that a project starts with.
const LAMP_MAP_TEXELS: f32 = 1024.0;

pub fn is_on(light: &Light3D) -> bool {
    !light.is_editor_only() || Engine::singleton().is_editor_hint()
}

pub fn sun(node: &Gd<DirectionalLight3D>, placement: &Placement, context: &mut ReadContext) -> Sun {
    let (light, mode) = (node.clone().upcast::<Light3D>(), read_enum(node, "sky_mode", || node.get_sky_mode()));
    let (color, energy) = output(&light, context);
    // In lux, of which a white surface gives back a πth in each direction.
    let share = if context.has_physical_units { 1.0 / PI } else { 1.0 };
    let mut params = params(&light, color * energy * share, context);
    if mode == SkyMode::SKY_ONLY {
        params.color = Vec3::ZERO;
    }
    let reach = Some(param(&light, Param::SHADOW_MAX_DISTANCE)).filter(|reach| *reach > 0.0).unwrap_or(f32::INFINITY);
    if let Some(texels) = extra_blur(&light, "directional_shadow").filter(|_| reach.is_finite()) {
        let is_split = read_enum(node, "directional_shadow_mode", || node.get_shadow_mode()) != ShadowMode::ORTHOGONAL;
        let depth = if is_split { 2.0 * reach * param(&light, Param::SHADOW_SPLIT_1_OFFSET) } else { reach };
        params.shadow_blur =
            finite(texels * SUN_MAP_WIDTH * depth / rendering_setting("lights_and_shadows/directional_shadow/size"));
    }
    Sun {
        toward: placement.world_from_local().matrix3.z_axis.normalize().into(),
        params,
        size: param(&light, Param::SIZE).clamp(0.0, 90.0).to_radians(),
        in_sky: (mode != SkyMode::LIGHT_ONLY).then_some((color, energy)),
        shadow_fade: (reach * param(&light, Param::SHADOW_FADE_START).clamp(1e-3, 0.999), reach),
    }
}

pub fn lamp(light: &Gd<Light3D>, is_spot: bool, placement: &Placement, context: &mut ReadContext) -> Lamp {
    let (color, energy) = output(light, context);
    // In lumens, which Godot spreads over a sphere, or for a spot light of any angle over a quarter of one.
    let spread = if is_spot { PI } else { 4.0 * PI };
    let share = if context.has_physical_units { 1.0 / (spread * PI) } else { 1.0 };
    let params = params(light, color * energy * share, context);
    let half_width = if is_spot { param(light, Param::SPOT_ANGLE).to_radians().tan().clamp(0.0, 4.0) } else { 1.0 };
    let shadow_blur =
        extra_blur(light, "positional_shadow").map_or(0.0, |texels| 2.0 * half_width * texels / LAMP_MAP_TEXELS);
    let transform = placement.world_from_local();
    Lamp {
        position: transform.translation.into(),
        params: LightParams { specular: 2.0 * params.specular, shadow_blur, ..params },
        range: param(light, Param::RANGE).max(1e-3),
        decay: param(light, Param::ATTENUATION),
        size: param(light, Param::SIZE).max(0.0),
        cone: is_spot.then(|| SpotCone {
            axis: (-transform.matrix3.z_axis.normalize()).into(),
            edge: param(light, Param::SPOT_ANGLE).to_radians().cos(),
            exponent: finite(param(light, Param::SPOT_ATTENUATION).recip()),
        }),
        fade: light.is_distance_fade_enabled().then(|| DistanceFade {
            light: finite(light.get_distance_fade_begin()),
            shadow: finite(light.get_distance_fade_shadow()),
            length: finite(light.get_distance_fade_length()).max(1e-6),
        }),
        projector: light.get_projector().and_then(|texture| {
            Some(Projector {
                texture: context.texture(&texture, TexelMeaning::SRGB, light)?,
                sampler: context.sampler_from_setting("textures/light_projectors/filter"),
                rotation: placement.unit_axes().transpose(),
            })
        }),
    }
}

/// The texels by which `shadow_blur` softens a point of light's shadow. The default blur only hides the map's texels,
/// which rays do not have. So it counts for nothing, and from 1.5 on it counts in full.
fn extra_blur(light: &Gd<Light3D>, kind: &str) -> Option<f32> {
    let blur = Some(param(light, Param::SHADOW_BLUR))
        .filter(|&blur| blur > 1.0 && light.has_shadow() && param(light, Param::SIZE) <= 0.0)?;
    let quality = rendering_setting(&format!("lights_and_shadows/{kind}/soft_shadow_filter_quality"));
    Some(finite(FILTER_RADII.get(quality as usize)? * blur * (2.0 * (blur - 1.0)).min(1.0)))
}

/// Its colour, and its energy in the project's units.
fn output(light: &Gd<Light3D>, context: &ReadContext) -> (Vec3, f32) {
    let sign = if light.is_negative() { -1.0 } else { 1.0 };
    let (color, energy) = (finite_linear(light.get_color()), sign * param(light, Param::ENERGY));
    match context.has_physical_units {
        true => (color * finite_linear(light.get_correlated_color()), finite(energy * param(light, Param::INTENSITY))),
        false => (color, energy),
    }
}

fn params(light: &Gd<Light3D>, color: Vec3, context: &mut ReadContext) -> LightParams {
    let has_shadow = light.has_shadow();
    if has_shadow && light.get_shadow_reverse_cull_face() {
        context.omissions.note_ignored("shadow_reverse_cull_face", light);
    }
    LightParams {
        color,
        layers: light.get_cull_mask(),
        seen_by: light.get_layer_mask(),
        specular: param(light, Param::SPECULAR),
        shadow_opacity: if has_shadow { param(light, Param::SHADOW_OPACITY) } else { 0.0 },
        casters: light.get_shadow_caster_mask(),
        shadow_scale: if param(light, Param::SIZE) > 0.0 { param(light, Param::SHADOW_BLUR).max(0.0) } else { 1.0 },
        shadow_blur: 0.0,
        fog_energy: param(light, Param::VOLUMETRIC_FOG_ENERGY),
        indirect_energy: param(light, Param::INDIRECT_ENERGY),
        bake_mode: match read_enum(light, "light_bake_mode", || light.get_bake_mode()) {
            light_3d::BakeMode::DISABLED => BakeMode::Disabled,
            light_3d::BakeMode::STATIC => BakeMode::Static,
            _ => BakeMode::Dynamic,
        },
    }
}

fn param(light: &Gd<Light3D>, param: Param) -> f32 {
    finite(light.get_param(param))
}
