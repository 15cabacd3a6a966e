//! An Environment and CameraAttributes, as Forward+ treats them.

use geodesic_geometry::finite;
use geodesic_material::{Ambient, Fog, FogRamp, Lighting, Sky, srgb_to_linear};
use glam::{Mat3, Vec3};
use godot::classes::environment::{AmbientSource, BgMode, FogMode, ReflectionSource};
use godot::classes::{
    CameraAttributes, CameraAttributesPhysical, CameraAttributesPractical, Environment, RenderingServer,
};
use godot::prelude::*;

use super::read_context::ReadContext;
use super::sky;
use super::sky_bake::SkyView;
use crate::engine::convert::{finite_linear, mat3};
use crate::engine::enums::read_enum;
use crate::engine::wait_mode::WaitMode;

/// `exposure_sensitivity` over this is the exposure of a practical camera: that of a physical one with its defaults.
const PRACTICAL_SENSITIVITY: f32 = 3_072_007.0;

pub fn lighting(
    environment: Option<Gd<Environment>>,
    attributes: Option<Gd<CameraAttributes>>,
    view: Option<&SkyView>,
    context: &mut ReadContext,
) -> Lighting {
    let clear_color = RenderingServer::singleton().get_default_clear_color();
    let exposure = attributes.as_ref().map_or(1.0, |attributes| exposure(attributes, context));
    let Some(environment) = environment else {
        return Lighting { exposure, ..Lighting::plain(finite_linear(clear_color)) };
    };
    let background = read_enum(&environment, "background_mode", || environment.get_background());
    let source = read_enum(&environment, "ambient_light_source", || environment.get_ambient_source());
    let is_live = view.is_some_and(|view| view.wait_mode == WaitMode::NoWait);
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
    if has_fog {
        shown = (shown.map(srgb_to_linear) * brightness).map(finite);
    }
    let (sky, sky_energy, backdrop) = if is_sky || lights || reflects {
        let (sky, own_energy) = sky::read(&environment, view, exposure, context);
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
    Lighting {
        sky,
        sky_energy,
        sky_from_world: if rotation.is_finite() { rotation.transpose() } else { Mat3::IDENTITY },
        backdrop,
        ambient: Ambient { color: color.map(finite), sky_share },
        reflection: if reflects { sky_light } else { 0.0 },
        fog: has_fog.then(|| fog(&environment)),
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

/// Aperture, shutter and sensitivity count only with physical light units.
fn exposure(attributes: &Gd<CameraAttributes>, context: &mut ReadContext) -> f32 {
    if attributes.is_auto_exposure_enabled() {
        context.omissions.note_ignored("auto_exposure_enabled", attributes);
    }
    let sensitivity = attributes.get_exposure_sensitivity();
    let (physical, is_blurred) = match attributes.clone().try_cast::<CameraAttributesPhysical>() {
        Ok(camera) => (sensitivity / (120.0 * camera.get_aperture().powi(2) * camera.get_shutter_speed()), true),
        Err(other) => {
            let blurs =
                |it: Gd<CameraAttributesPractical>| it.is_dof_blur_far_enabled() || it.is_dof_blur_near_enabled();
            (sensitivity / PRACTICAL_SENSITIVITY, other.try_cast().is_ok_and(blurs))
        }
    };
    if is_blurred {
        context.omissions.note_ignored("depth of field", attributes);
    }
    finite(attributes.get_exposure_multiplier() * if context.has_physical_units { physical } else { 1.0 })
}

fn note_ignored(environment: &Gd<Environment>, background: BgMode, is_live: bool, context: &mut ReadContext) {
    let is_foreign = !is_live && [BgMode::CANVAS, BgMode::KEEP, BgMode::CAMERA_FEED].contains(&background);
    let switches = [
        (is_foreign, "a background_mode of Canvas, Keep or Camera Feed"),
        (environment.is_ssao_enabled(), "ssao_enabled"),
        (environment.is_ssil_enabled(), "ssil_enabled"),
        (environment.is_ssr_enabled(), "ssr_enabled"),
        (environment.is_sdfgi_enabled(), "sdfgi_enabled"),
        (environment.is_volumetric_fog_enabled(), "volumetric_fog_enabled"),
        (environment.get_sky_custom_fov() != 0.0, "sky_custom_fov"),
    ];
    for (_, name) in switches.into_iter().filter(|(is_on, _)| *is_on) {
        context.omissions.note_ignored(name, environment);
    }
}
