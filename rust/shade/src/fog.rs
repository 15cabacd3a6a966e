//! Godot's fog, taken over the length of the curved path.

use std::f32::consts::PI;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_material::Fog;
use geodesic_simd::{Bits, F, V3, exp, mask, pow, saturate, smoothstep, splat};
use geodesic_trace::RayResults;
use glam::Vec3;

use crate::context::ShadingContext;
use crate::sky::suns_in_sky;

/// Godot ignores a `fog_sun_scatter` up to this.
const LEAST_SCATTER: f32 = 0.001;

/// Over the sky's own `color`.
#[inline(always)]
pub fn fog_over_sky<S: Simd>(context: &ShadingContext<'_>, fog: &Fog, heading: V3<S>, color: V3<S>) -> V3<S> {
    let simd = heading.x.simd;
    let mut haze = V3::splat(simd, fog.color).lerp(color, splat(simd, fog.aerial_perspective));
    // Godot takes the suns as the sky has them: turned with it, and in physical units π times as bright as on a
    // surface.
    for (sun, (tint, energy)) in
        suns_in_sky(context.lighting, &context.world.scene.suns).filter(|_| fog.sun_scatter > LEAST_SCATTER)
    {
        haze = with_sun(fog, heading, (context.lighting.sky_from_world.transpose() * sun.toward, tint * energy), haze);
    }
    color.lerp(haze, splat(simd, fog.sky_affect))
}

/// Over the `color` of rays that `hit`, and of those that were `absorbed`, which have neither a place nor a heading.
#[simd]
pub fn fog_over_surfaces<S: Simd>(
    simd: S,
    context: &ShadingContext<'_>,
    fog: &Fog,
    (results, length): (&RayResults, F<S>),
    [hit, absorbed]: [Bits; 2],
    color: V3<S>,
) -> V3<S> {
    let (options, one) = (&context.world.options, splat(simd, 1.0));
    let mut amount = match fog.ramp {
        None => one - exp((length * -fog.density).min(0.0)),
        Some(ramp) => {
            let end = if ramp.end > 0.0 { ramp.end } else { options.far.min(f32::MAX) };
            let begin = ramp.begin.min(end - 0.001);
            pow(smoothstep((length - begin) * (end - begin).max(0.001).recip()), ramp.curve) * fog.density
        }
    };
    let (is_hit, plain) = (mask(simd, hit), V3::splat(simd, fog.color));
    if fog.height_density.abs() >= 1e-4 {
        let above = results.vector.0[1].get(simd) + (context.world.eye.y - fog.height);
        amount = is_hit.select(amount.max(one - exp((above * fog.height_density).min(0.0))), amount);
    }
    let (heading, mut haze) = (results.footprint.heading.get(simd), plain);
    if fog.aerial_perspective > 0.0 && hit != 0 {
        // The nearer the surface, the more blurred the sky that tints it.
        let depth = length * heading.dot(V3::splat(simd, context.backward)).abs();
        let blur = saturate((depth - options.near) * (options.far - options.near).recip()).mul_add(-6.0 / 7.0, 1.0);
        let sky = context.lights.sky.blurred(simd, &context.world.options.cone, heading, blur, hit);
        haze = haze.lerp(sky, one * fog.aerial_perspective);
    }
    for sun in context.world.scene.suns.iter().filter(|_| fog.sun_scatter > LEAST_SCATTER) {
        haze = with_sun(fog, heading, (sun.toward, sun.params.color * context.lighting.exposure), haze);
    }
    let haze = V3::select(is_hit, haze, plain);
    V3::select(mask(simd, hit | absorbed), color.lerp(haze, amount), color)
}

/// The glow of a sun whose light is `color`, which is taken to come from `toward`.
#[inline(always)]
fn with_sun<S: Simd>(fog: &Fog, heading: V3<S>, (toward, color): (Vec3, Vec3), haze: V3<S>) -> V3<S> {
    let closeness = heading.dot(V3::splat(heading.x.simd, toward)).max(0.0);
    let fourth = (closeness * closeness) * (closeness * closeness);
    haze.add_scaled(V3::splat(heading.x.simd, color * (fog.sun_scatter * PI)), fourth * fourth)
}
