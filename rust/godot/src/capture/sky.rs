//! Sky materials.

use geodesic_capture::material::TexelMeaning;
use geodesic_geometry::finite;
use geodesic_material::{GradientSky, Map, PhysicalSky, Sky};
use glam::Vec3;
use godot::classes::{
    Environment, Material, PanoramaSkyMaterial, PhysicalSkyMaterial, ProceduralSkyMaterial, RenderingServer,
    ShaderMaterial,
};
use godot::prelude::*;

use super::read_context::ReadContext;
use super::sky_bake::SkyView;
use super::stand_in::{STAND_IN_KEY, chosen_stand_in};
use crate::engine::convert::finite_linear;
use crate::engine::describe::describe_object;
use crate::engine::display::has_display;

const BLACK: (Sky, f32) = (Sky::Color(Vec3::ZERO), 1.0);

/// The sky, and its own energy. A shader is baked only for a `view`, and its suns then have the camera's `exposure`.
pub fn read(
    environment: &Gd<Environment>,
    view: Option<&SkyView>,
    exposure: f32,
    context: &mut ReadContext,
) -> (Sky, f32) {
    let Some((material, sky)) = environment.get_sky().and_then(|sky| Some((sky.get_material()?, sky))) else {
        return BLACK;
    };
    if let Some(drawn) = known(&material, context).or_else(|| known(&chosen_stand_in(material.upcast_ref())?, context))
    {
        return drawn;
    }
    let message = || {
        format!(
            "The sky has a {}, which the film cannot run, so it draws {}. To choose, put a procedural, physical or \
             panorama sky material in the material's metadata \"{STAND_IN_KEY}\".",
            describe_object(material.clone().upcast()),
            if has_display() { "a still copy at the sky's radiance_size" } else { "the clear colour" }
        )
    };
    match has_display() {
        true => context.omissions.note("sky", message),
        false => context.omissions.note_missing("sky", message),
    }
    let baked = view.filter(|_| has_display()).and_then(|view| {
        let material = material.try_cast::<ShaderMaterial>().ok()?;
        let text = context.shader(&material.get_shader()?);
        context.bakes.panorama(&sky, (&material, &text), view, exposure)
    });
    let clear = || Sky::Color(finite_linear(RenderingServer::singleton().get_default_clear_color()));
    (baked.map_or_else(clear, |texture| Sky::Panorama { texture, smooth: true }), 1.0)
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
