//! What escaped rays see, and the light that it gives.

mod light;
mod panorama;
mod physical;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_material::{Footprint, Footprints, GradientSky, Lighting, Sky, Sun, Texture, Wrap};
use geodesic_simd::{ALL, Bits, V3, map3, mask, pow, splat};
use glam::{Mat3A, Vec3};
pub use light::SkyLight;
use panorama::{PanoramaSampling, filtered_color};
use physical::physical_radiance;

/// A panorama's left and right edges meet, but its top and bottom do not.
const PANORAMA_WRAP: Wrap = [true, false];

/// What a half float holds. A shader may give anything.
const MOST_RADIANCE: f32 = 65504.0;
/// The sky draws this many suns at most.
const MOST_SUNS: usize = 4;

/// What the sky is looked at for. A shader may give each another colour.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SkyPass {
    Background,
    Cubemap,
}

/// The colour that each ray heads for. Only `lanes` are sure to be worked out.
#[simd]
pub fn sky_radiance<S: Simd>(
    simd: S,
    lighting: &Lighting,
    suns: &[Sun],
    rays: &Footprint<S>,
    lanes: Bits,
    pass: SkyPass,
) -> V3<S> {
    let turn = Mat3A::from(lighting.sky_from_world);
    let view = SkyView { direction: rays.heading.transformed(&turn), turn, rays, lanes };
    // As in Godot, a sky's rotation carries its suns round with it.
    let mut suns = suns_in_sky(lighting, suns).take(MOST_SUNS);
    let color = match &lighting.sky {
        Sky::Color(color) => V3::splat(simd, *color),
        Sky::Gradient(sky) => gradient(sky, suns, &view),
        Sky::Physical(sky) => physical_radiance(sky, suns.next(), &view),
        Sky::Shader(shader) => {
            let mut stored = Footprints::default();
            stored.set_where(mask(simd, ALL), rays);
            let color = shader.sky(simd.level(), &stored, &turn, lanes, pass == SkyPass::Cubemap).get(simd);
            map3!(color, |it| it.max_precise(0.0).min(MOST_RADIANCE))
        }
        Sky::Panorama { texture, smooth } => {
            view.panorama(texture, PanoramaSampling { smooth: *smooth, is_premultiplied: false })
        }
    };
    color * splat(simd, lighting.sky_energy)
}

/// A sun, with its colour and energy in the sky.
type SkySun<'a> = (&'a Sun, (Vec3, f32));

/// Godot exposes their energy, and then the whole sky again.
#[inline(always)]
pub fn suns_in_sky<'a>(lighting: &Lighting, suns: &'a [Sun]) -> impl Iterator<Item = SkySun<'a>> + use<'a> {
    let exposure = lighting.exposure;
    suns.iter().filter_map(move |sun| sun.in_sky.map(|(color, energy)| (sun, (color, energy * exposure))))
}

struct SkyView<'a, S: Simd> {
    /// In the sky's own space.
    direction: V3<S>,
    turn: Mat3A,
    rays: &'a Footprint<S>,
    lanes: Bits,
}

impl<S: Simd> SkyView<'_, S> {
    #[inline(always)]
    fn panorama(&self, texture: &Texture, sampling: PanoramaSampling) -> V3<S> {
        filtered_color(self.direction.x.simd, self, texture, sampling)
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
        let clouds = view.panorama(&cover.texture, PanoramaSampling { smooth: true, is_premultiplied: true });
        color = color + clouds * V3::splat(simd, cover.weights);
    }
    if is_above.all_true() {
        return color;
    }
    let share = pow(lowness, sky.ground_exponent).min(1.0);
    V3::select(is_above, color, V3::splat(simd, sky.bottom).lerp(V3::splat(simd, sky.ground_horizon), share))
}
