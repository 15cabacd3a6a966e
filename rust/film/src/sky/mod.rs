//! What escaped rays see, and the light that it gives.

mod light;
mod physical;

use std::f32::consts::{PI, TAU};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::{GradientSky, Lighting, Sampler, Sky, Sun, Texture};
use glam::{Mat3A, Vec3};
pub use light::SkyLight;

use crate::lanes::{Bits, V3, atan2, pow, splat};
use crate::surface::{Footprint, Lookup, Texel, Wrap, sample};

/// A panorama's left and right edges meet, but its top and bottom do not.
const ROUND: Wrap = [true, false];

/// The sky draws this many suns at most.
const MOST_SUNS: usize = 4;

/// The colour that each ray heads for. Only `lanes` are sure to be worked out.
#[simd]
pub fn radiance<S: Simd>(simd: S, lighting: &Lighting, suns: &[Sun], rays: &Footprint<S>, lanes: Bits) -> V3<S> {
    let turn = Mat3A::from(lighting.sky_from_world);
    let view = SkyView { direction: rays.heading.transformed(&turn), turn, rays, lanes };
    // As in Godot, a sky's rotation carries its suns round with it.
    let mut suns = suns.iter().filter_map(|sun| Some((sun, sun.in_sky?))).take(MOST_SUNS);
    let color = match &lighting.sky {
        Sky::Color(color) => V3::splat(simd, *color),
        Sky::Gradient(sky) => gradient(sky, suns, &view),
        Sky::Physical(sky) => physical::radiance(sky, suns.next(), &view),
        Sky::Panorama { texture, smooth } => view.panorama(texture, *smooth).0,
    };
    color * splat(simd, lighting.sky_energy)
}

/// A sun, with its colour and energy in the sky.
type SkySun<'a> = (&'a Sun, (Vec3, f32));

struct SkyView<'a, S: Simd> {
    /// In the sky's own space.
    direction: V3<S>,
    turn: Mat3A,
    rays: &'a Footprint<S>,
    lanes: Bits,
}

impl<S: Simd> SkyView<'_, S> {
    #[inline(always)]
    fn panorama(&self, texture: &Texture, smooth: bool) -> Texel<S> {
        let (V3 { x, y, z }, simd) = (self.direction, self.direction.x.simd);
        // Round a pole the texels are narrow, but no more detailed.
        let inverse = x.mul_add(x, z * z).max(0.01).recip();
        let mut slopes = [[inverse; 2]; 2];
        for (slope, spread) in slopes.iter_mut().zip(self.rays.spread) {
            let step = spread.transformed(&self.turn);
            *slope = [(x * step.z - z * step.x) * inverse * TAU.recip(), step.y * inverse.sqrt() * -PI.recip()];
        }
        // Godot finds the latitude by Eberly's fit, which is out by up to half a degree. The two skies must line up.
        let height = y.abs().min(1.0);
        let from_pole = height.mul_add(-0.156_583 / PI, 0.5) * (-height + 1.0).sqrt();
        let uv = [atan2(x, -z) * TAU.recip(), y.simd_ge(0.0).select(from_pole, -from_pole + 1.0)];
        let lookup = Lookup { uv, slopes, squeeze: self.rays.squeeze };
        sample(simd, texture, Sampler { smooth, mipmaps: false, ..Sampler::TRILINEAR }, ROUND, &lookup, self.lanes)
    }
}

#[inline(always)]
fn gradient<'a, S: Simd>(sky: &GradientSky, suns: impl Iterator<Item = SkySun<'a>>, view: &SkyView<'_, S>) -> V3<S> {
    let (direction, simd) = (view.direction, view.direction.x.simd);
    let is_above = direction.y.simd_ge(0.0);
    let lowness = -direction.y.abs() + 1.0;
    let mut color =
        V3::splat(simd, sky.top).lerp(V3::splat(simd, sky.sky_horizon), pow(lowness, sky.sky_exponent).min(1.0));
    for (sun, (tint, energy)) in suns {
        let closeness = direction.dot(V3::splat(simd, sun.toward));
        let (edge, glow_edge) = (sun.size.cos(), sky.glow_angle.max(sun.size).cos());
        let glows = closeness.simd_gt(glow_edge);
        if glows.any_true() {
            let share = pow((closeness - glow_edge) * (edge - glow_edge).max(1e-9).recip(), sky.glow_exponent).min(1.0);
            color = V3::select(glows, color.lerp(V3::splat(simd, tint * energy), share), color);
        }
    }
    if let Some(cover) = &sky.cover {
        let (clouds, alpha) = view.panorama(&cover.texture, true);
        color = color.toward(clouds * V3::splat(simd, cover.weights), alpha);
    }
    if is_above.all_true() {
        return color;
    }
    let share = pow(lowness, sky.ground_exponent).min(1.0);
    V3::select(is_above, color, V3::splat(simd, sky.bottom).lerp(V3::splat(simd, sky.ground_horizon), share))
}
