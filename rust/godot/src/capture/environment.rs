//! The sky, ambient light and suns.

use geodesic_scene::{Ambient, GradientSky, Lighting, Placement, Shine, Sky, Sun};
use glam::{Mat3, Vec3};
use godot::classes::directional_light_3d::SkyMode;
use godot::classes::environment::{AmbientSource, BgMode};
use godot::classes::light_3d::Param;
use godot::classes::{DirectionalLight3D, Environment, PanoramaSkyMaterial, ProceduralSkyMaterial, RenderingServer};
use godot::prelude::*;

use super::materials::{Textures, texture};
use crate::convert::{linear, mat3};

pub fn sun(light: &Gd<DirectionalLight3D>, placement: &Placement) -> Sun {
    let sign = if light.is_negative() { -1.0 } else { 1.0 };
    let mode = light.get_sky_mode();
    let (color, energy) = (linear(light.get_color()), light.get_param(Param::ENERGY) * sign);
    let layers = if mode == SkyMode::SKY_ONLY { 0 } else { light.get_cull_mask() };
    let shine = Shine { layers, ..Shine::new(color * energy, light.has_shadow()) };
    Sun {
        size: light.get_param(Param::SIZE).to_radians(),
        in_sky: (mode != SkyMode::LIGHT_ONLY).then_some((color, energy)),
        ..Sun::new(placement.world_from_local().matrix3.z_axis.normalize().into(), shine)
    }
}

pub fn lighting(environment: Option<Gd<Environment>>, textures: &mut Textures) -> Lighting {
    let clear_color = linear(RenderingServer::singleton().get_default_clear_color());
    let Some(environment) = environment else { return Lighting::plain(clear_color) };
    let background = environment.get_background();
    let (sky, energy) = match background {
        BgMode::COLOR => (Sky::Color(linear(environment.get_bg_color())), 1.0),
        BgMode::SKY => sky(&environment, textures).unwrap_or((Sky::Color(clear_color), 1.0)),
        _ => (Sky::Color(clear_color), 1.0),
    };

    let color = linear(environment.get_ambient_light_color());
    let (color, sky_share) = match environment.get_ambient_source() {
        AmbientSource::DISABLED => (Vec3::ZERO, 0.0),
        AmbientSource::COLOR => (color, 0.0),
        AmbientSource::BG if background != BgMode::SKY => (Vec3::ZERO, 1.0),
        _ => (color, environment.get_ambient_light_sky_contribution()),
    };
    let ambient_energy = environment.get_ambient_light_energy();
    let rotation = mat3(Basis::from_euler(EulerOrder::YXZ, environment.get_sky_rotation()));
    Lighting {
        sky,
        sky_energy: energy * environment.get_bg_energy_multiplier(),
        sky_from_world: if rotation.is_finite() { rotation.transpose() } else { Mat3::IDENTITY },
        ambient: Ambient { color: color * (1.0 - sky_share) * ambient_energy, sky_share: sky_share * ambient_energy },
        ..Lighting::default()
    }
}

/// The sky and its energy. `None` for a sky material that the film cannot draw.
fn sky(environment: &Gd<Environment>, textures: &mut Textures) -> Option<(Sky, f32)> {
    let material = environment.get_sky()?.get_material()?;
    if let Ok(panorama) = material.clone().try_cast::<PanoramaSkyMaterial>() {
        return Some((
            Sky::Panorama { texture: texture(panorama.get_panorama(), textures)?, smooth: true },
            panorama.get_energy_multiplier(),
        ));
    }
    let sky = material.try_cast::<ProceduralSkyMaterial>().ok()?;
    let (above, below) = (sky.get_sky_energy_multiplier(), sky.get_ground_energy_multiplier());
    let gradient = GradientSky {
        top: linear(sky.get_sky_top_color()) * above,
        sky_horizon: linear(sky.get_sky_horizon_color()) * above,
        sky_exponent: 0.6 / sky.get_sky_curve().max(1e-4),
        bottom: linear(sky.get_ground_bottom_color()) * below,
        ground_horizon: linear(sky.get_ground_horizon_color()) * below,
        ground_exponent: 0.6 / sky.get_ground_curve().max(1e-4),
        glow_angle: sky.get_sun_angle_max().to_radians(),
        glow_exponent: 1.6 / sky.get_sun_curve().max(1e-4).powf(1.4),
        cover: None,
    };
    Some((Sky::Gradient(gradient), sky.get_energy_multiplier()))
}
