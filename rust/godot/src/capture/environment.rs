//! An Environment and CameraAttributes, as Forward+ treats them.

use geodesic_geometry::finite;
use geodesic_material::{Ambient, AmbientOcclusion, Fog, FogRamp, Lighting, Sky, VolumetricFog, srgb_to_linear};
use glam::{Mat3, Vec3};
use godot::classes::environment::{AmbientSource, BgMode, FogMode, ReflectionSource};
use godot::classes::{CameraAttributes, CameraAttributesPhysical, Environment, RenderingServer};
use godot::prelude::*;

use super::read_context::ReadContext;
use super::sky;
use crate::engine::convert::{finite_linear, mat3};
use crate::engine::enums::read_enum;
use crate::engine::project_settings::rendering_setting;
use crate::engine::wait_mode::WaitMode;

/// `exposure_sensitivity` over this is the exposure of a practical camera: that of a physical one with its defaults.
const PRACTICAL_SENSITIVITY: f32 = 3_072_007.0;

/// The most cells along a side of the volumetric fog's grid.
const MOST_FOG_CELLS: u32 = 256;

pub fn lighting(
    environment: Option<Gd<Environment>>,
    attributes: Option<Gd<CameraAttributes>>,
    wait_mode: Option<WaitMode>,
    context: &mut ReadContext,
) -> Lighting {
    let clear_color = RenderingServer::singleton().get_default_clear_color();
    let exposure = attributes.as_ref().map_or(1.0, |attributes| exposure(attributes, context));
    let Some(environment) = environment else {
        return Lighting { exposure, ..Lighting::plain(finite_linear(clear_color)) };
    };
    let background = read_enum(&environment, "background_mode", || environment.get_background());
    let source = read_enum(&environment, "ambient_light_source", || environment.get_ambient_source());
    let is_live = wait_mode == Some(WaitMode::NoWait);
    note_ignored(&environment, background, is_live, context);

    let is_sky = background == BgMode::SKY;
    let lights = source == AmbientSource::SKY || (source == AmbientSource::BG && is_sky);
    let reflects = match read_enum(&environment, "reflected_light_source", || environment.get_reflection_source()) {
        ReflectionSource::BG => is_sky,
        other => other == ReflectionSource::SKY,
    };
    let energy = finite(environment.get_bg_energy_multiplier());
    let exposed = exposure * if context.has_physical_units { finite(environment.get_bg_intensity()) } else { 1.0 };
    let brightness = finite(energy * exposed);
    let plain = if background == BgMode::COLOR { environment.get_bg_color() } else { clear_color };
    let has_fog = environment.is_fog_enabled();
    // A plain background is brightened while it is still sRGB. Under fog it is decoded and brightened a second time.
    let mut shown = finite_linear(plain * brightness);
    if has_fog || environment.is_volumetric_fog_enabled() {
        shown = (shown.map(srgb_to_linear) * brightness).map(finite);
    }
    let has_sky = is_sky || lights || reflects;
    let (sky, sky_energy, backdrop) = if has_sky {
        let (sky, own_energy) = sky::read(&environment, context);
        (sky, finite(own_energy * brightness), (!is_sky).then_some(shown))
    } else {
        (Sky::Color(shown), 1.0, None)
    };

    // The sky's light is brightened a second time as it falls on a surface.
    let sky_light = if attributes.is_some() { brightness } else { energy };
    let color =
        || finite_linear(environment.get_ambient_light_color()) * finite(environment.get_ambient_light_energy());
    let (color, sky_share) = match source {
        _ if lights => {
            let share = finite(environment.get_ambient_light_sky_contribution());
            (color() * (1.0 - share), share * sky_light)
        }
        AmbientSource::COLOR => (color(), 0.0),
        AmbientSource::BG if [BgMode::COLOR, BgMode::CLEAR_COLOR].contains(&background) => {
            (finite_linear(plain) * energy, 0.0)
        }
        _ => (Vec3::ZERO, 0.0),
    };
    let rotation = mat3(Basis::from_euler(EulerOrder::YXZ, environment.get_sky_rotation()));
    let is_clear =
        backdrop.is_none() && matches!(&sky, Sky::Shader(it) if it.binding.shader.source.has_mode("disable_fog"));
    let on_sky = |share: f32| if is_clear { 0.0 } else { share };
    Lighting {
        sky,
        sky_energy,
        sky_from_world: if rotation.is_finite() { rotation.transpose() } else { Mat3::IDENTITY },
        backdrop,
        ambient: Ambient { color: color.map(finite), sky_share },
        reflection: if reflects { sky_light } else { 0.0 },
        fog: has_fog.then(|| fog(&environment)).map(|it| Fog { sky_affect: on_sky(it.sky_affect), ..it }),
        volumetric_fog: environment
            .is_volumetric_fog_enabled()
            .then(|| volumetric_fog(&environment, has_sky))
            .map(|it| VolumetricFog { sky_affect: on_sky(it.sky_affect), ..it }),
        ambient_occlusion: environment.is_ssao_enabled().then(|| ambient_occlusion(&environment)),
        has_mirrors: environment.is_ssr_enabled(),
        exposure,
        children: Vec::new(),
    }
}

fn fog(environment: &Environment) -> Fog {
    let color = finite_linear(environment.get_fog_light_color()) * finite(environment.get_fog_light_energy());
    Fog {
        color: color.map(finite),
        density: finite(environment.get_fog_density()),
        ramp: (read_enum(environment, "fog_mode", || environment.get_fog_mode()) == FogMode::DEPTH).then(|| FogRamp {
            begin: finite(environment.get_fog_depth_begin()),
            end: finite(environment.get_fog_depth_end()).max(0.0),
            curve: finite(environment.get_fog_depth_curve()),
        }),
        height: finite(environment.get_fog_height()),
        height_density: finite(environment.get_fog_height_density()),
        sun_scatter: finite(environment.get_fog_sun_scatter()),
        aerial_perspective: finite(environment.get_fog_aerial_perspective()),
        sky_affect: finite(environment.get_fog_sky_affect()),
    }
}

fn volumetric_fog(environment: &Environment, has_sky: bool) -> VolumetricFog {
    let cells = |name| (rendering_setting(name) as u32).clamp(1, MOST_FOG_CELLS);
    let energy = finite(environment.get_volumetric_fog_emission_energy());
    // The sky has its share whatever the ambient source is, and is black if there is none.
    let inject = finite(environment.get_volumetric_fog_ambient_inject() * environment.get_ambient_light_energy());
    let sky_share = finite(environment.get_ambient_light_sky_contribution());
    VolumetricFog {
        density: finite(environment.get_volumetric_fog_density()),
        albedo: finite_linear(environment.get_volumetric_fog_albedo()),
        emission: (finite_linear(environment.get_volumetric_fog_emission()) * energy).map(finite),
        anisotropy: finite(environment.get_volumetric_fog_anisotropy()).clamp(-0.999, 0.999),
        ambient_color: (finite_linear(environment.get_ambient_light_color()) * inject * (1.0 - sky_share)).map(finite),
        sky_inject: if has_sky { inject * sky_share } else { 0.0 },
        gi_inject: finite(environment.get_volumetric_fog_gi_inject()),
        sky_affect: finite(environment.get_volumetric_fog_sky_affect()),
        length: finite(environment.get_volumetric_fog_length()).max(1e-3),
        detail_spread: finite(environment.get_volumetric_fog_detail_spread()).clamp(0.5, 6.0),
        columns: cells("environment/volumetric_fog/volume_size"),
        slices: cells("environment/volumetric_fog/volume_depth"),
        is_filtered: rendering_setting("environment/volumetric_fog/use_filter") != 0.0,
    }
}

fn ambient_occlusion(environment: &Environment) -> AmbientOcclusion {
    AmbientOcclusion {
        radius: finite(environment.get_ssao_radius()).clamp(1e-3, 1e6),
        intensity: finite(environment.get_ssao_intensity()).max(0.0),
        power: finite(environment.get_ssao_power()).max(0.0),
        of_light: finite(environment.get_ssao_direct_light_affect() * environment.get_ssao_ao_channel_affect()),
        fade: ["environment/ssao/fadeout_from", "environment/ssao/fadeout_to"].map(rendering_setting),
    }
}

/// Aperture, shutter and sensitivity count only with physical light units.
fn exposure(attributes: &Gd<CameraAttributes>, context: &ReadContext) -> f32 {
    let divisor = match attributes.clone().try_cast::<CameraAttributesPhysical>() {
        Ok(camera) => 120.0 * camera.get_aperture().powi(2) * camera.get_shutter_speed(),
        Err(_) => PRACTICAL_SENSITIVITY,
    };
    let physical = if context.has_physical_units { attributes.get_exposure_sensitivity() / divisor } else { 1.0 };
    finite(attributes.get_exposure_multiplier() * physical)
}

fn note_ignored(environment: &Gd<Environment>, background: BgMode, is_live: bool, context: &mut ReadContext) {
    let is_foreign = !is_live && [BgMode::CANVAS, BgMode::KEEP, BgMode::CAMERA_FEED].contains(&background);
    let switches = [
        (is_foreign, "a background_mode of Canvas, Keep or Camera Feed"),
        (environment.is_ssil_enabled(), "ssil_enabled"),
        (environment.is_sdfgi_enabled(), "sdfgi_enabled"),
        (environment.get_sky_custom_fov() != 0.0, "sky_custom_fov"),
    ];
    for (_, name) in switches.into_iter().filter(|(is_on, _)| *is_on) {
        context.omissions.note_ignored(name, environment);
    }
}
