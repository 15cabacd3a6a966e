//! Godot's fog, taken over the length of the curved path.

use std::f32::consts::PI;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::Fog;
use glam::Vec3;

use crate::lanes::{Bits, V3, exp, mask, pow, saturate, smooth, splat};
use crate::sky::suns_in_sky;
use crate::stage::Stage;
use crate::tile::Endings;

/// Godot ignores a `fog_sun_scatter` up to this.
const LEAST_SCATTER: f32 = 0.001;

/// Over the sky's own `color`.
#[inline(always)]
pub fn over_sky<S: Simd>(stage: &Stage<'_>, fog: &Fog, heading: V3<S>, color: V3<S>) -> V3<S> {
    let simd = heading.x.simd;
    let mut haze = V3::splat(simd, fog.color).lerp(color, splat(simd, fog.aerial_perspective));
    // Godot takes the suns as the sky has them: turned with it, and in physical units π times as bright as on a surface.
    for (sun, (tint, energy)) in
        suns_in_sky(stage.lighting, &stage.scene.suns).filter(|_| fog.sun_scatter > LEAST_SCATTER)
    {
        haze = with_sun(fog, heading, (stage.lighting.sky_from_world.transpose() * sun.toward, tint * energy), haze);
    }
    color.lerp(haze, splat(simd, fog.sky_affect))
}

/// Over the `color` of rays that `hit`, and of those that were `absorbed`, which have neither a place nor a heading.
#[simd]
pub fn over_ends<S: Simd>(
    simd: S,
    stage: &Stage<'_>,
    fog: &Fog,
    endings: &Endings,
    [hit, absorbed]: [Bits; 2],
    color: V3<S>,
) -> V3<S> {
    let (length, camera, one) = (endings.length.get(simd), &stage.camera, splat(simd, 1.0));
    let mut amount = match fog.ramp {
        None => one - exp((length * -fog.density).min(0.0)),
        Some(ramp) => {
            let end = if ramp.end > 0.0 { ramp.end } else { camera.far.min(f32::MAX) };
            let begin = ramp.begin.min(end - 0.001);
            pow(smooth((length - begin) * (end - begin).max(0.001).recip()), ramp.curve) * fog.density
        }
    };
    let (is_hit, plain) = (mask(simd, hit), V3::splat(simd, fog.color));
    if fog.height_density.abs() >= 1e-4 {
        let above = endings.vector.0[1].get(simd) + (camera.eye.y - fog.height);
        amount = is_hit.select(amount.max(one - exp((above * fog.height_density).min(0.0))), amount);
    }
    let (heading, mut haze) = (endings.footprint.heading.get(simd), plain);
    if fog.aerial_perspective > 0.0 && hit != 0 {
        // The nearer the surface, the more blurred the sky that tints it.
        let depth = length * heading.dot(V3::splat(simd, camera.axes.z_axis)).abs();
        let blur = saturate((depth - camera.near) * (camera.far - camera.near).recip()).mul_add(-6.0 / 7.0, 1.0);
        let sky = stage.sky.blurred(simd, &stage.cone, heading, blur, hit);
        haze = haze.lerp(sky, one * fog.aerial_perspective);
    }
    for sun in stage.scene.suns.iter().filter(|_| fog.sun_scatter > LEAST_SCATTER) {
        haze = with_sun(fog, heading, (sun.toward, sun.shine.color * stage.lighting.exposure), haze);
    }
    let haze = V3::select(is_hit, haze, plain);
    V3::select(mask(simd, hit | absorbed), color.lerp(haze, amount), color)
}

/// The glow of a sun whose light is `color`, which is taken to come from `toward`.
#[inline(always)]
fn with_sun<S: Simd>(fog: &Fog, heading: V3<S>, (toward, color): (Vec3, Vec3), haze: V3<S>) -> V3<S> {
    let closeness = heading.dot(V3::splat(heading.x.simd, toward)).max(0.0);
    let fourth = (closeness * closeness) * (closeness * closeness);
    haze.toward(V3::splat(heading.x.simd, color * (fog.sun_scatter * PI)), fourth * fourth)
}
