//! The sky as a source of light: blurred for each roughness, and as ambient light.

use std::f32::consts::{GOLDEN_RATIO, PI, TAU};
use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_material::{Footprint, Lighting, PixelCone, Sky, Sun, Texels, Texture, sample_level};
use geodesic_simd::{
    ALL, Bits, F, LANES, V3, atan2, bits, load, map3, mask, max_where, min_where, saturate, sin_cos_turns, splat,
};
use glam::{UVec2, Vec2, Vec3A};

use super::{PANORAMA_WRAP, SkyPass, sky_radiance};

/// Godot keeps the sky at eight levels of blur, and a surface reads them at seven times the root of its roughness. The
/// first two are as sharp as the sky itself, and the last is the ambient light. These are the widths of the others.
const WIDTHS: [u32; 5] = [256, 128, 64, 32, 32];
const FIRST_MAP: usize = 2;
const LAST: usize = 7;

const BLUR_SAMPLES: u32 = 48;

/// It is kept for as long as the sky and its suns stay the same. Each part is made by the first thread to need it.
#[derive(Default)]
pub struct SkyLight {
    lighting: Lighting,
    suns: Vec<Sun>,
    maps: [OnceLock<Texture>; WIDTHS.len()],
    /// The cosine-weighted mean round a normal, as factors on [`harmonics`].
    ambient: OnceLock<[Vec3A; 9]>,
}

/// The spherical harmonics to the second order, unscaled.
#[inline(always)]
fn harmonics<S: Simd>(V3 { x, y, z }: V3<S>) -> [F<S>; 9] {
    [splat(x.simd, 1.0), x, y, z, x * y, y * z, z * x, (y * y).mul_add(3.0, -1.0), x.mul_sub(x, z * z)]
}

/// For each: one over its mean square, times the share of it that a cosine lobe keeps.
const HARMONIC_GAINS: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.3125, 0.9375];

impl SkyLight {
    pub fn update(&mut self, lighting: &Lighting, suns: &[Sun]) {
        let digest =
            |sky: &Sky| if let Sky::Shader(shader) = sky { shader.cubemap_digest() } else { Some(sky.digest()) };
        let key = |it: &Lighting| (digest(&it.sky), it.sky_energy, it.sky_from_world);
        let has_suns = matches!(lighting.sky, Sky::Gradient(_) | Sky::Physical(_));
        if key(&self.lighting) != key(lighting)
            || (has_suns && (self.suns != suns || self.lighting.exposure != lighting.exposure))
        {
            *self = Self { lighting: lighting.clone(), suns: suns.to_vec(), ..Self::default() };
        }
    }

    /// The light on a matte surface.
    #[inline(always)]
    pub fn ambient<S: Simd>(&self, normal: V3<S>) -> V3<S> {
        let simd = normal.x.simd;
        if let Sky::Color(color) = self.lighting.sky {
            return V3::splat(simd, color * self.lighting.sky_energy);
        }
        let mut sum = V3::splat(simd, Vec3A::ZERO);
        for (&factor, value) in self.ambient.get_or_init(|| self.project(simd)).iter().zip(harmonics(normal)) {
            sum = sum.add_scaled(V3::splat(simd, factor), value);
        }
        map3!(sum, |it| it.max(0.0))
    }

    /// What `lanes` see in their directions, with a `blur` from 0 to 1.
    #[simd]
    pub fn blurred<S: Simd>(&self, simd: S, cone: &PixelCone, heading: V3<S>, blur: F<S>, lanes: Bits) -> V3<S> {
        let (level, chosen) =
            (blur.mul_add(LAST as f32, 0.0).max((FIRST_MAP - 1) as f32).min(LAST as f32), mask(simd, lanes));
        let (lowest, highest) =
            (min_where(chosen, level) as usize, (max_where(chosen, level).ceil() as usize).min(LAST));
        if lowest >= LAST || matches!(self.lighting.sky, Sky::Color(_)) {
            return self.ambient(heading);
        }
        let (uv, mut sum) = (on_panorama(heading), V3::splat(simd, Vec3A::ZERO));
        for index in lowest..=highest {
            let weight = saturate(-(level - index as f32).abs() + 1.0);
            let lanes = bits(weight.simd_gt(0.0)) & lanes;
            let color = match index {
                _ if lanes == 0 => continue,
                ..FIRST_MAP => sky_radiance(
                    simd,
                    &self.lighting,
                    &self.suns,
                    &cone.in_mirror(heading, lanes),
                    lanes,
                    SkyPass::Cubemap,
                ),
                LAST => self.ambient(heading),
                _ => sample_level(simd, self.map(simd, index).level(0), true, PANORAMA_WRAP, uv).0,
            };
            sum = V3::select(mask(simd, lanes), sum.add_scaled(color, weight), sum);
        }
        sum
    }

    #[inline(always)]
    fn map<S: Simd>(&self, simd: S, level: usize) -> &Texture {
        self.maps[level - FIRST_MAP].get_or_init(|| self.prefilter(simd, level))
    }

    #[simd]
    fn prefilter<S: Simd>(&self, simd: S, level: usize) -> Texture {
        let size = UVec2::new(2, 1) * (WIDTHS[level - FIRST_MAP] / 2);
        let lobe = (level > FIRST_MAP).then(|| lobe((level as f32 / LAST as f32).powi(4)));
        let mut texels = Vec::with_capacity(size.element_product() as usize);
        for first in (0..size.element_product()).step_by(LANES) {
            let [normal, east, south] = frame(simd, size, first);
            let color = if let Some(lobe) = &lobe {
                let (sharp, mut sum) = (self.map(simd, FIRST_MAP), V3::splat(simd, Vec3A::ZERO));
                for &(toward, mip, weight) in lobe {
                    let direction = (normal * splat(simd, toward.z)).add_scaled(east, splat(simd, toward.x));
                    let uv = on_panorama(direction.add_scaled(south, splat(simd, toward.y)));
                    sum = sum.add_scaled(
                        sample_level(simd, sharp.level(mip), true, PANORAMA_WRAP, uv).0,
                        splat(simd, weight),
                    );
                }
                sum
            } else {
                let pitch = splat(simd, TAU / size.x as f32);
                let rays = Footprint {
                    heading: normal,
                    spread: [east * pitch, south * pitch],
                    minification: splat(simd, 0.0),
                };
                sky_radiance(simd, &self.lighting, &self.suns, &rays, ALL, SkyPass::Cubemap)
            };
            texels.extend((0..LANES).map(|lane| color.lane(lane).extend(1.0).to_array()));
        }
        Texture::new(size.x, size.y, Texels::Linear(texels)).expect("it has a texel for each place")
    }

    #[simd]
    fn project<S: Simd>(&self, simd: S) -> [Vec3A; 9] {
        let coarse = self.map(simd, FIRST_MAP).level(1);
        let (mut sums, mut whole) = ([V3::splat(simd, Vec3A::ZERO); 9], 0.0);
        for first in (0..coarse.size().element_product()).step_by(LANES) {
            let [normal, _, south] = frame(simd, coarse.size(), first);
            let (color, area) = (sample_level(simd, coarse, false, PANORAMA_WRAP, on_panorama(normal)).0, -south.y);
            whole += area.reduce_sum();
            for (sum, value) in sums.iter_mut().zip(harmonics(normal)) {
                *sum = sum.add_scaled(color, value * area);
            }
        }
        let mut factors = [Vec3A::ZERO; 9];
        for ((factor, sum), gain) in factors.iter_mut().zip(sums).zip(HARMONIC_GAINS) {
            *factor = Vec3A::new(sum.x.reduce_sum(), sum.y.reduce_sum(), sum.z.reduce_sum()) * (gain / whole);
        }
        factors
    }
}

#[inline(always)]
fn on_panorama<S: Simd>(V3 { x, y, z }: V3<S>) -> [F<S>; 2] {
    [atan2(x, -z) * TAU.recip(), atan2(x.mul_add(x, z * z).sqrt(), y) * PI.recip()]
}

/// The directions of sixteen texels in a row of a panorama, and those in which its columns and rows count up.
#[inline(always)]
fn frame<S: Simd>(simd: S, size: UVec2, first: u32) -> [V3<S>; 3] {
    let columns: [f32; LANES] = std::array::from_fn(|lane| (first % size.x) as f32 + lane as f32 + 0.5);
    let (sin, cos) = sin_cos_turns(load(simd, &columns) * (size.x as f32).recip());
    let (ring, height) = (((first / size.x) as f32 + 0.5) / size.y as f32 * PI).sin_cos();
    [
        V3 { x: sin * ring, y: splat(simd, height), z: -cos * ring },
        V3 { x: cos, y: splat(simd, 0.0), z: sin },
        V3 { x: sin * height, y: splat(simd, -ring), z: -cos * height },
    ]
}

/// Directions round Z that sample a GGX lobe, each with the mip level that fills the gaps between them, and its weight.
fn lobe(alpha: f32) -> Vec<(Vec3A, u32, f32)> {
    let sample = |index: u32| {
        let share = (index as f32 + 0.5) / BLUR_SAMPLES as f32;
        let square = (1.0 - share) / (1.0 + (alpha * alpha - 1.0) * share);
        let across = Vec2::from_angle(TAU * GOLDEN_RATIO * index as f32) * 2.0 * (square * (1.0 - square)).sqrt();
        let density = (alpha / (square * (alpha * alpha - 1.0) + 1.0)).powi(2) / (4.0 * PI);
        let gap = (density * BLUR_SAMPLES as f32).sqrt().recip() / (TAU / WIDTHS[0] as f32);
        (Vec3A::from((across, 2.0 * square - 1.0)), (gap.log2().round() as u32).min(4))
    };
    let samples: Vec<_> = (0..BLUR_SAMPLES).map(sample).filter(|(toward, _)| toward.z > 0.0).collect();
    let whole: f32 = samples.iter().map(|(toward, _)| toward.z).sum();
    samples.into_iter().map(|(toward, mip)| (toward, mip, toward.z / whole)).collect()
}
