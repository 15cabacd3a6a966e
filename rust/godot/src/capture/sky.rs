//! Sky materials.

use geodesic_capture::material::TexelMeaning;
use geodesic_geometry::finite;
use geodesic_material::{BoundShader, GradientSky, Map, PhysicalSky, Sky};
use geodesic_shader::ShaderType;
use glam::Vec3;
use godot::classes::{
    Environment, Material, PanoramaSkyMaterial, PhysicalSkyMaterial, ProceduralSkyMaterial, RenderingServer,
    ShaderMaterial,
};
use godot::prelude::*;

use super::read_context::ReadContext;
use super::shader_binding::{ShaderFailure, binding_of};
use super::stand_in::chosen_stand_in;
use crate::engine::convert::finite_linear;
use crate::engine::shader_time;

const BLACK: (Sky, f32) = (Sky::Color(Vec3::ZERO), 1.0);

/// The sky, and its own energy.
pub fn read(environment: &Gd<Environment>, context: &mut ReadContext) -> (Sky, f32) {
    let Some(material) = environment.get_sky().and_then(|sky| sky.get_material()) else {
        return BLACK;
    };
    if let Some(drawn) = known(&material, context).or_else(|| known(&chosen_stand_in(material.upcast_ref())?, context))
    {
        return drawn;
    }
    let shaded = material.try_cast::<ShaderMaterial>().map_err(|_| ShaderFailure::Unfit);
    match shaded.and_then(|it| binding_of(&it, ShaderType::Sky, context)) {
        Ok(binding) => (Sky::Shader(BoundShader::new(binding, shader_time::now())), 1.0),
        Err(failure) => {
            failure.note(
                environment,
                "the clear colour as its sky",
                "procedural, physical or panorama sky material",
                context,
            );
            (Sky::Color(finite_linear(RenderingServer::singleton().get_default_clear_color())), 1.0)
        }
    }
}

fn known(material: &Gd<Material>, context: &mut ReadContext) -> Option<(Sky, f32)> {
    if let Ok(sky) = material.clone().try_cast::<ProceduralSkyMaterial>() {
        return Some((Sky::Gradient(gradient(&sky, context)), finite(sky.get_energy_multiplier())));
    }
    if let Ok(sky) = material.clone().try_cast::<PhysicalSkyMaterial>() {
        return Some((Sky::Physical(physical(&sky, context)), finite(sky.get_energy_multiplier())));
    }
    let sky = material.clone().try_cast::<PanoramaSkyMaterial>().ok()?;
    let texture = sky.get_panorama().and_then(|texture| context.texture(&texture, TexelMeaning::COLOR, &sky));
    let panorama = texture.map(|texture| Sky::Panorama { texture, smooth: sky.is_filtering_enabled() });
    Some(panorama.map_or(BLACK, |panorama| (panorama, finite(sky.get_energy_multiplier()))))
}

fn gradient(sky: &Gd<ProceduralSkyMaterial>, context: &mut ReadContext) -> GradientSky {
    // Each half's colours are brightened while they are still sRGB.
    let (above, below) = (sky.get_sky_energy_multiplier(), sky.get_ground_energy_multiplier());
    let cover = sky.get_sky_cover().and_then(|texture| context.texture(&texture, TexelMeaning::COLOR, sky));
    GradientSky {
        top: finite_linear(sky.get_sky_top_color() * above),
        sky_horizon: finite_linear(sky.get_sky_horizon_color() * above),
        sky_exponent: 0.6 / sky.get_sky_curve().max(1e-4),
        bottom: finite_linear(sky.get_ground_bottom_color() * below),
        ground_horizon: finite_linear(sky.get_ground_horizon_color() * below),
        ground_exponent: 0.6 / sky.get_ground_curve().max(1e-4),
        glow_angle: finite(sky.get_sun_angle_max()).to_radians(),
        glow_exponent: 1.6 / sky.get_sun_curve().max(1e-4).powf(1.4),
        cover: cover.map(|texture| {
            let tint = sky.get_sky_cover_modulate();
            Map { texture, weights: (finite_linear(tint) * tint.a * above).map(finite) }
        }),
    }
}

fn physical(sky: &Gd<PhysicalSkyMaterial>, context: &mut ReadContext) -> PhysicalSky {
    PhysicalSky {
        rayleigh: finite(sky.get_rayleigh_coefficient()),
        rayleigh_color: finite_linear(sky.get_rayleigh_color()),
        mie: (finite_linear(sky.get_mie_color()) * sky.get_mie_coefficient() * sky.get_turbidity()).map(finite),
        eccentricity: finite(sky.get_mie_eccentricity()),
        sun_disc_scale: finite(sky.get_sun_disk_scale()),
        ground: finite_linear(sky.get_ground_color()),
        night: sky.get_night_sky().and_then(|texture| context.texture(&texture, TexelMeaning::COLOR, sky)),
    }
}
