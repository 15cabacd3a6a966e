//! What escaped rays see, and the ambient light that it gives.

use std::f32::consts::{GOLDEN_RATIO, PI, TAU};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::{GradientSky, Lighting, Sky, Sun};
use glam::{Mat3A, Vec2, Vec3A};

use crate::lanes::{ALL, Bits, LANES, Lanes3, V3, each, pow, splat};

/// Ambient light to first order: `mean + slope · normal`.
#[derive(Clone, Copy)]
pub struct SkyLight {
    mean: Vec3A,
    slope: Mat3A,
}

impl SkyLight {
    const SAMPLES: usize = 16 * LANES;

    #[simd]
    pub fn gather<S: Simd>(simd: S, lighting: &Lighting) -> Self {
        let mut light = Self { mean: lighting.ambient.color.into(), slope: Mat3A::ZERO };
        if lighting.ambient.sky_share == 0.0 {
            return light;
        }
        let (mut directions, mut colors) = (Lanes3::default(), Lanes3::default());
        for first in (0..Self::SAMPLES).step_by(LANES) {
            for lane in 0..LANES {
                // A Fibonacci spiral covers the sphere evenly.
                let index = (first + lane) as f32;
                let y = 1.0 - (2.0 * index + 1.0) / Self::SAMPLES as f32;
                let around = Vec2::from_angle(TAU * GOLDEN_RATIO * index) * (1.0 - y * y).sqrt();
                directions.set_lane(lane, Vec3A::new(around.x, y, around.y));
            }
            colors.set(radiance(lighting, &[], directions.get(simd), ALL));
            for lane in 0..LANES {
                let color = colors.lane(lane) * (lighting.ambient.sky_share / Self::SAMPLES as f32);
                // Three times the mean of colour × direction is the sky's gradient; a cosine lobe keeps two thirds.
                let lean = 2.0 * directions.lane(lane);
                light.mean += color;
                light.slope += Mat3A::from_cols(color * lean.x, color * lean.y, color * lean.z);
            }
        }
        light
    }

    #[inline(always)]
    pub fn on<S: Simd>(&self, normal: V3<S>) -> V3<S> {
        let V3 { x, y, z } = normal.transformed(&self.slope) + V3::splat(normal.x.simd, self.mean);
        V3 { x: x.max(0.0), y: y.max(0.0), z: z.max(0.0) }
    }
}

/// The colour in each unit direction. Only `lanes` are sure to be worked out.
#[inline(always)]
pub fn radiance<S: Simd>(lighting: &Lighting, suns: &[Sun], direction: V3<S>, lanes: Bits) -> V3<S> {
    let simd = direction.x.simd;
    let in_sky = direction.transformed(&lighting.sky_from_world.into());
    let color = match &lighting.sky {
        Sky::Color(color) => V3::splat(simd, *color),
        Sky::Gradient(sky) => gradient(sky, suns, direction, in_sky),
        Sky::Physical(sky) => V3::splat(simd, sky.ground),
        Sky::Panorama { texture, .. } => {
            let mut colors = Lanes3::default();
            for lane in each(lanes) {
                let toward = in_sky.lane(lane);
                let u = (toward.x.atan2(-toward.z) / TAU).rem_euclid(1.0);
                let v = toward.y.clamp(-1.0, 1.0).acos() / PI;
                colors.set_lane(
                    lane,
                    Vec3A::from_vec4(texture.level(0).sample(Vec2::new(u, v), geodesic_scene::Sampler::TRILINEAR)),
                );
            }
            colors.get(simd)
        }
    };
    color * splat(simd, lighting.sky_energy)
}

#[inline(always)]
fn gradient<S: Simd>(sky: &GradientSky, suns: &[Sun], direction: V3<S>, in_sky: V3<S>) -> V3<S> {
    let simd = direction.x.simd;
    let is_above = in_sky.y.simd_ge(0.0);
    let lowness = -in_sky.y.abs() + 1.0;
    let to_horizon = V3::splat(simd, sky.sky_horizon - sky.top);
    let mut color = V3::splat(simd, sky.top).toward(to_horizon, pow(lowness, sky.sky_exponent).min(1.0));
    for sun in suns {
        let (Some((sun_color, energy)), disc) = (sun.in_sky, sun.size) else { continue };
        let closeness = direction.dot(V3::splat(simd, sun.toward));
        let (edge, glow_edge) = (disc.cos(), sky.glow_angle.max(disc).cos());
        let glows = closeness.simd_gt(glow_edge);
        if glows.any_true() {
            let share = pow((closeness - glow_edge) * (edge - glow_edge).max(1e-9).recip(), sky.glow_exponent).min(1.0);
            color = V3::select(glows, color.toward(V3::splat(simd, sun_color * energy) - color, share), color);
        }
    }
    if is_above.all_true() {
        return color;
    }
    let to_horizon = V3::splat(simd, sky.ground_horizon - sky.bottom);
    V3::select(
        is_above,
        color,
        V3::splat(simd, sky.bottom).toward(to_horizon, pow(lowness, sky.ground_exponent).min(1.0)),
    )
}
