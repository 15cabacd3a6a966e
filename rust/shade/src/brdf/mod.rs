//! How surfaces give light back: the model of Godot's Forward+ renderer, which is Burley's diffuse and GGX's gloss.
//!
//! A light's colour is what a white matte surface gives back, so a diffuse term here is π times the physical one.

mod lobes;

use std::f32::consts::{GOLDEN_RATIO, PI, TAU};
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use geodesic_material::TexelQuad;
use geodesic_simd::{Bits, F, Lanes, Lanes3, V3, exp2, lerp, log2, mask, saturate, smoothstep, splat};
use glam::{UVec2, Vec2, Vec3A};
pub use lobes::{SCATTERING_RADIUS, transmitted, wrap};

use crate::surfaces::Surfaces;

/// What a packet's surfaces give towards the eye, as it is summed over lights.
#[derive(Clone, Copy, Default)]
pub struct BrdfSums {
    /// Towards the eye, and its cosine with the normal.
    view: Lanes3,
    facing: Lanes,
    /// The share that is mirrored head-on.
    mirror: Lanes3,
    /// Makes up for the light that a rough surface mirrors more than once.
    gain: Lanes3,
    /// Yet to be multiplied by the albedo.
    diffuse: Lanes3,
    gloss: Lanes3,
    /// Complete.
    indirect: Lanes3,
}

/// One light at each of a packet's hits.
pub struct IncidentLight<S: Simd> {
    pub toward: V3<S>,
    pub color: V3<S>,
    /// With and without its shadows. Zero where it does not shine.
    pub strength: F<S>,
    pub unshadowed: F<S>,
    /// One less the cosine of its angular size.
    pub breadth: F<S>,
    pub specular: f32,
}

/// The light from all round.
pub struct IndirectLight<S: Simd> {
    pub ambient: V3<S>,
    /// What the surface sees in its mirror direction, blurred by its roughness.
    pub reflected: Option<V3<S>>,
}

/// The GGX distribution times π, at the cosine between the normal and the half vector.
#[inline(always)]
fn ggx<S: Simd>(alpha: F<S>, aligned: F<S>) -> F<S> {
    capped_square(alpha / (aligned * alpha).mul_add(aligned * alpha, aligned.mul_add(-aligned, 1.0)).max(1e-12))
}

/// Godot's half floats cap the peak of a highlight.
#[inline(always)]
fn capped_square<S: Simd>(peak: F<S>) -> F<S> {
    (peak * peak).min(65504.0 * PI)
}

#[inline(always)]
pub fn schlick<S: Simd>(cosine: F<S>) -> F<S> {
    let rest = -cosine + 1.0;
    (rest * rest) * (rest * rest) * rest
}

impl BrdfSums {
    /// Starts with light that comes from all round. Returns the factor on what the surfaces mirror.
    #[inline(always)]
    pub fn begin<S: Simd>(&mut self, simd: S, surfaces: &Surfaces, heading: V3<S>, light: &IndirectLight<S>) -> V3<S> {
        let (masks, values, black) = (&surfaces.masks, &surfaces.values, V3::splat(simd, Vec3A::ZERO));
        let (normal, albedo) = (values.normal.get(simd), values.albedo.get(simd));
        let (roughness, metallic, specular) =
            (values.roughness.get(simd), values.metallic.get(simd), values.specular.get(simd));
        let facing = (-normal.dot(heading)).max(1e-4).min(1.0);
        let mirror = V3::broadcast(specular * specular * 0.16).lerp(albedo, metallic);
        self.view.set(black - heading);
        self.facing.set(facing);
        self.mirror.set(mirror);
        self.diffuse.set(black);
        self.gloss.set(black);
        let ambient = light.ambient * values.occlusion.get(simd);
        let (mut indirect, mut share) = (ambient * albedo * (-metallic + 1.0), black);
        let [grazing_share, whole_share] = lobe(facing, roughness);
        let gain = V3::broadcast(splat(simd, 1.0)).add_scaled(mirror, whole_share.recip() - 1.0);
        self.gain.set(V3::select(mask(simd, masks.own_light), V3::broadcast(splat(simd, 1.0)), gain));
        if let Some(reflected) = light.reflected {
            // Where little ambient light arrives, little of the sky is taken to be in view.
            let openness = (ambient.dot(V3::splat(simd, Vec3A::new(0.3, 0.59, 0.11))) * 8.0).min(1.0);
            let openness = ((-roughness + 1.0) * metallic * openness * 10.0).min(1.0).max(openness);
            let grazing = V3::broadcast((mirror.y * 50.0).max(metallic).min(1.0));
            share = gain * ((grazing - mirror) * grazing_share).add_scaled(mirror, whole_share);
            if masks.toon != 0 {
                share = V3::select(mask(simd, masks.toon), albedo * (specular * metallic * 2.0), share);
            }
            indirect = indirect.add_scaled(reflected * share, openness);
        }
        self.indirect.set(V3::select(mask(simd, masks.ambient), indirect, black));
        share
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, surfaces: &Surfaces, light: &IncidentLight<S>, lanes: Bits) {
        let (masks, zero, color) = (&surfaces.masks, splat(simd, 0.0), light.color);
        let (normal, view, facing) = (surfaces.values.normal.get(simd), self.view.get(simd), self.facing.get(simd));
        let (roughness, metallic) = (surfaces.values.roughness.get(simd), surfaces.values.metallic.get(simd));
        let signed = (normal.dot(light.toward) + light.breadth).min(1.0);
        let (cosine, half) = (signed.max(0.0), (view + light.toward).normalize_or(normal));
        let half_cosine = saturate(half.dot(light.toward) + light.breadth);

        let excess = (half_cosine * half_cosine * roughness).mul_add(2.0, -0.5);
        let burley = excess.mul_add(schlick(facing), 1.0) * excess.mul_add(schlick(cosine), 1.0);
        let mut diffuse = mask(simd, masks.burley).select(burley * cosine, cosine);
        if (masks.wrapped | masks.toon | masks.toon_gloss) & lanes != 0 {
            let wrapped = (signed + roughness).max(0.0) / ((roughness + 1.0) * (roughness + 1.0));
            let toon = smoothstep((signed + roughness) / (roughness.max(0.01) + roughness));
            diffuse = mask(simd, masks.wrapped).select(wrapped, mask(simd, masks.toon).select(toon, diffuse));
            let (middle, mirrored) = ((roughness - 1.0) * (roughness - 1.0), normal * (normal.dot(light.toward) * 2.0));
            let spot = smoothstep(((mirrored - light.toward).dot(view) - middle) / roughness.max(1e-6) + 0.5) * middle;
            diffuse += mask(simd, masks.toon_gloss).select(spot * (PI * light.specular), zero);
        }
        let mut scattered = V3::broadcast(diffuse * light.strength);
        if masks.rim_or_backlight & lanes != 0 {
            let edge = exp2(log2((-facing + 1.0).max(1e-4)) * (-roughness + 1.0) * 16.0) * PI;
            let rim_or_backlight = (surfaces.values.rim.get(simd) * (edge * light.unshadowed))
                .add_scaled(surfaces.values.backlight.get(simd), (-diffuse + 1.0) * light.strength);
            scattered = V3::select(mask(simd, masks.rim_or_backlight), scattered + rim_or_backlight, scattered);
        }
        self.diffuse.set_where(mask(simd, lanes), self.diffuse.get(simd) + scattered * color);

        if masks.ggx & lanes != 0 && light.specular != 0.0 {
            let (alpha, aligned) = (roughness * roughness, saturate(half.dot(normal) + light.breadth));
            let masking = lerp(cosine * facing * 2.0, cosine + facing, alpha).max(1e-6);
            let fresnel = self.fresnel(metallic, half_cosine);
            let amount = ggx(alpha, aligned) * cosine / masking * light.strength * (0.5 * light.specular);
            self.gloss
                .set_where(mask(simd, masks.ggx & lanes), self.gloss.get(simd).add_scaled(fresnel * color, amount));
        }
    }

    #[inline(always)]
    fn fresnel<S: Simd>(&self, metallic: F<S>, half_cosine: F<S>) -> V3<S> {
        let mirror = self.mirror.get(metallic.simd);
        let grazing = ((mirror.x + mirror.y + mirror.z) * 16.5).max(metallic).min(1.0);
        mirror.lerp(V3::broadcast(grazing), schlick(half_cosine))
    }

    /// The sums of diffuse and of specular light, for a shader's `light()` to add to.
    pub fn direct(&mut self) -> [&mut Lanes3; 2] {
        [&mut self.diffuse, &mut self.gloss]
    }

    /// Roughly how much the light that is mirrored changes while the view turns by a radian.
    #[inline(always)]
    pub fn change_per_radian<S: Simd>(&self, simd: S, surfaces: &Surfaces) -> F<S> {
        // The contrast of what a surface is taken to mirror.
        const SURROUNDINGS: f32 = 0.15;
        let (mirror, roughness) = (self.mirror.get(simd).max_abs(), surfaces.values.roughness.get(simd));
        let share = (schlick(self.facing.get(simd)) * (-roughness + 1.0)).max(mirror);
        share.mul_add(SURROUNDINGS, self.gloss.get(simd).max_abs()) / (roughness * roughness).max(0.02)
    }

    /// All that is given back. `exposure` is the factor on direct light and emission.
    #[inline(always)]
    pub fn total<S: Simd>(&self, simd: S, surfaces: &Surfaces, exposure: f32) -> V3<S> {
        let diffuse =
            self.diffuse.get(simd) * surfaces.values.albedo.get(simd) * (-surfaces.values.metallic.get(simd) + 1.0);
        let direct = (diffuse + self.gloss.get(simd) * self.gain.get(simd)) * surfaces.values.light_occlusion.get(simd);
        self.indirect.get(simd).add_scaled(direct + surfaces.values.emission.get(simd), splat(simd, exposure))
    }
}

/// The share of light from all round that a GGX surface mirrors: if it does so only at a graze, and if it is perfect.
#[inline(always)]
fn lobe<S: Simd>(facing: F<S>, roughness: F<S>) -> [F<S>; 2] {
    let cell = TexelQuad::at(UVec2::splat(SIDE), true, [false; 2], [facing, roughness]);
    let (words, mut shares) = (cell.words(&LOBES), [[facing; 4]; 2]);
    for (corner, word) in words.into_iter().enumerate() {
        (shares[0][corner], shares[1][corner]) = ((word & 0xFFFF).to_float(), (word >> 16).to_float());
    }
    [cell.mix(shares[0]) * UNIT.recip(), cell.mix(shares[1]) * UNIT.recip()]
}

const SIDE: u32 = 32;
const UNIT: f32 = 16384.0;

/// Both in sixteen bits, by the cosine of the view across and the roughness down.
static LOBES: LazyLock<Vec<[u8; 4]>> = LazyLock::new(|| {
    const SAMPLES: u32 = 256;
    let turns: Vec<f32> = (0..SAMPLES).map(|index| (TAU * GOLDEN_RATIO * index as f32).cos()).collect();
    let texel = |index: u32| {
        let [facing, roughness] = [index % SIDE, index / SIDE].map(|place| (place as f32 + 0.5) / SIDE as f32);
        let (alpha, mut sum) = (roughness * roughness, Vec2::ZERO);
        let unmasked = |cosine: f32| cosine / (cosine * (1.0 - alpha / 2.0) + alpha / 2.0);
        for (sample, turn) in turns.iter().enumerate() {
            let share = (sample as f32 + 0.5) / SAMPLES as f32;
            let up = ((1.0 - share) / (1.0 + (alpha * alpha - 1.0) * share)).sqrt();
            let half_cosine = ((1.0 - up * up) * (1.0 - facing * facing)).sqrt() * turn + up * facing;
            let cosine = (2.0 * half_cosine * up - facing).max(0.0);
            let seen = unmasked(cosine) * unmasked(facing) * half_cosine / (up * facing);
            sum += Vec2::new((1.0 - half_cosine).powi(5), 1.0) * (seen / SAMPLES as f32);
        }
        bytemuck::cast(sum.to_array().map(|share| (share * UNIT).round() as i16))
    };
    (0..SIDE * SIDE).map(texel).collect()
});
