//! Reads lightmaps and light probes.

use fearless_simd::prelude::*;
use geodesic_material::{BakedLight, BakedSource, SurfaceInteraction, Texture, sample_level};
use geodesic_simd::{F, V3, map3, splat};
use glam::{Mat3A, Vec3A};

/// Ramamoorthi and Hanrahan's factors from the spherical harmonics of radiance to irradiance.
const IRRADIANCE: [f32; 9] =
    [0.886_227, 1.023_327, 1.023_327, 1.023_327, 0.858_086, 0.858_086, 0.247_708, 0.858_086, 0.429_043];

#[inline(always)]
pub fn baked_light<S: Simd>(light: &BakedLight, hits: &SurfaceInteraction<'_, S>, normal: V3<S>) -> V3<S> {
    let (simd, V3 { x, y, z }) = (normal.x.simd, normal.transformed(&Mat3A::from(light.rotation)));
    let mut sum = V3::splat(simd, Vec3A::ZERO);
    match &light.source {
        BakedSource::Lightmap(patch) => {
            let (mut uv, [second, third]) = hits.uv2_corners();
            for (axis, place) in uv.iter_mut().enumerate() {
                let on_mesh = second[axis].mul_add(hits.weights[0], third[axis].mul_add(hits.weights[1], *place));
                *place = on_mesh.mul_add(patch.scale[axis], patch.offset[axis]);
            }
            let mean = bicubic(&patch.texture, uv);
            sum = mean;
            for (texture, along) in patch.slopes.iter().flatten().zip([y, z, x]) {
                sum = sum.add_scaled(mean * map3!(bicubic(texture, uv), |it| it.mul_add(8.0, -4.0)), along);
            }
        }
        BakedSource::Probes(harmonics) => {
            let terms =
                [splat(simd, 1.0), y, z, x, x * y, y * z, (z * z).mul_add(3.0, -1.0), x * z, x.mul_sub(x, y * y)];
            for ((color, factor), term) in harmonics.iter().zip(IRRADIANCE).zip(terms) {
                sum = sum.add_scaled(V3::splat(simd, *color * factor), term);
            }
        }
    }
    map3!(sum, |it| it.max(0.0) * light.gain)
}

/// A cubic B-spline, from four bilinear samples.
#[inline(always)]
fn bicubic<S: Simd>(texture: &Texture, uv: [F<S>; 2]) -> V3<S> {
    let (simd, size) = (uv[0].simd, texture.size().as_vec2());
    let mut sum = V3::splat(simd, Vec3A::ZERO);
    for (v, down) in spline_taps(uv[1], size.y) {
        for (u, across) in spline_taps(uv[0], size.x) {
            sum = sum.add_scaled(sample_level(simd, texture.level(0), true, [false; 2], [u, v]).0, across * down);
        }
    }
    sum
}

/// The two places to sample along a side of `count` texels, each with its weight.
#[inline(always)]
fn spline_taps<S: Simd>(coordinate: F<S>, count: f32) -> [(F<S>, F<S>); 2] {
    let place = coordinate.mul_add(count, -0.5);
    let (first, t) = (place.floor(), place - place.floor());
    let (rest, second) = (-t + 1.0, (t * t).mul_add(t.mul_add(0.5, -1.0), 2.0 / 3.0));
    let (low, last) = (rest * rest * rest / 6.0 + second, t * t * t / 6.0);
    let high = -low + 1.0;
    [((first + second / low - 0.5) / count, low), ((first + last / high + 1.5) / count, high)]
}
