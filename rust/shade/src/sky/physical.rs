//! Preetham's daylight model, with the constants and the tone curve of Godot's `PhysicalSkyMaterial`.

use std::f32::consts::PI;

use fearless_simd::prelude::*;
use geodesic_material::PhysicalSky;
use geodesic_simd::{V3, exp, map3, pow, smoothstep, splat};
use glam::Vec3;

use super::panorama::PanoramaSampling;
use super::{SkySun, SkyView};

/// The metres of air and of haze straight overhead.
const AIR_DEPTH: f32 = 8400.0;
const HAZE_DEPTH: f32 = 1250.0;

#[inline(always)]
pub(super) fn physical_radiance<S: Simd>(sky: &PhysicalSky, sun: Option<SkySun<'_>>, view: &SkyView<'_, S>) -> V3<S> {
    let (direction, simd) = (view.direction, view.direction.x.simd);
    let stars = match &sky.night {
        Some(texture) => view.panorama(texture, PanoramaSampling { smooth: true, is_premultiplied: false }),
        None => V3::splat(simd, Vec3::ZERO),
    };
    let Some((sun, (tint, energy))) = sun else { return stars };
    let (daylight, strength) = (sun.toward.y.exp().min(1.0), (0.757 * sun.toward.y).max(0.0) * energy);
    let (air, haze) = (sky.rayleigh_color * (sky.rayleigh + daylight - 1.0) * 1e-4, sky.mie * 4.34e-4);

    // Kasten's air mass.
    let height = direction.y.max(0.0);
    let mass = pow(height.mul_add(54.5, 3.885), -1.253).mul_add(0.15, height).recip();
    let passed = map3!(V3::splat(simd, -(air * AIR_DEPTH + haze * HAZE_DEPTH)) * mass, |depth| exp(depth));

    let closeness = direction.dot(V3::splat(simd, sun.toward));
    let (forward, g) = (closeness.mul_add(0.5, 0.5), sky.eccentricity);
    let air_phase = forward.mul_add(forward, 1.0) * (3.0 / (16.0 * PI));
    let haze_phase = pow(closeness.mul_add(-2.0 * g, 1.0 + g * g), -1.5) * ((1.0 - g * g) / (4.0 * PI));
    let per_depth = strength / (air + haze);
    let source =
        (V3::splat(simd, air * per_depth) * air_phase).add_scaled(V3::splat(simd, haze * per_depth), haze_phase);

    let white = V3::splat(simd, Vec3::ONE);
    let scattered = map3!(source * (white - passed), |it| it * it.max(0.0).sqrt());
    let dusk = splat(simd, (1.0 - sun.toward.y).powi(5).clamp(0.0, 1.0));
    let reddening = white.lerp(map3!(source * passed, |it| it.max(0.0).sqrt()), dusk);
    let ground = V3::splat(simd, sky.ground).lerp(white, smoothstep(direction.y.mul_add(5.0, 0.5)));

    let radius = sun.size * sky.sun_disc_scale;
    let (edge, core) = (radius.cos(), (radius / 2.0).cos());
    let disc = smoothstep((closeness - edge) * (core - edge).max(1e-9).recip());
    let direct = stars.add_scaled(V3::splat(simd, tint * strength), disc) * passed;
    map3!(scattered * reddening * ground + direct, |it| pow(it, (1.2 + 1.2 * daylight).recip()))
}
