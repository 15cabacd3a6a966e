//! The light that fog gives off along sixteen rays.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_material::{LightParams, VolumetricFog};
use geodesic_raycast::{RayCaster, RaySet, packets_of};
use geodesic_simd::{
    Bits, F, LANES, Lanes, Lanes3, V3, bits, each_bit, mask, paired_with, pow, saturate, smoothstep, splat,
};
use geodesic_trace::{PacketPath, PathSample, RayStarts, World, lanes_in};
use glam::{Vec3A, Vec4};

use super::density::Air;
use super::grid::FogGrid;
use crate::context::ShadingContext;
use crate::lamp::{LampLight, shadow_end};

/// Fog that is thinner than this takes no light.
const THINNEST: f32 = 5e-5;

/// One thread's working memory.
#[derive(Default)]
pub struct FogSampler {
    path: PacketPath,
    samples: Vec<PathSample>,
    slab: Slab,
}

/// Sixteen slices of sixteen columns.
#[derive(Default)]
struct Slab {
    /// The cells that take light, and the light that they have.
    lit: RaySet,
    light: [Lanes3; LANES],
    /// Of the light that is being added: its strength, and the share of that which a shadow takes.
    strength: [Lanes; LANES],
    darkness: [Lanes; LANES],
    caster: RayCaster,
}

impl FogSampler {
    /// For each slice of `grid` and each ray: the light that a metre of fog adds, and its density. `contexts` has one
    /// for each of `worlds`. `stretch` is each ray's length for a metre of depth.
    pub fn sample(
        &mut self,
        (worlds, contexts): (&[World<'_>], &[ShadingContext<'_>]),
        grid: &FogGrid,
        (starts, lanes): (&RayStarts, Bits),
        stretch: &Lanes,
    ) -> Vec<[Vec4; LANES]> {
        let deepest = grid.depths().last().copied().unwrap_or_default();
        self.path.follow(worlds, starts, lanes, &Lanes(stretch.0.map(|stretch| stretch * deepest)));
        self.samples.clear();
        dispatch!(worlds[0].options.simd.level, simd => for &depth in grid.depths() {
            self.samples.push(self.path.sample(stretch.get(simd) * depth));
        });
        let mut cells = vec![[Vec4::ZERO; LANES]; grid.depths().len()];
        for (context, fog) in contexts.iter().filter_map(|it| Some((it, it.lighting.volumetric_fog.as_ref()?))) {
            let slabs = self.samples.chunks(LANES).zip(grid.depths().chunks(LANES)).zip(cells.chunks_mut(LANES));
            for ((samples, depths), cells) in slabs {
                dispatch!(context.world.options.simd.level, simd => self.slab.fill(simd, context, fog, samples, depths, cells));
            }
        }
        cells
    }
}

impl Slab {
    #[simd]
    fn fill<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        fog: &VolumetricFog,
        samples: &[PathSample],
        depths: &[f32],
        cells: &mut [[Vec4; LANES]],
    ) {
        let mut scattering = [Lanes3::default(); LANES];
        self.lit = [0; LANES];
        for (slice, (sample, cells)) in samples.iter().zip(cells.iter_mut()).enumerate() {
            let lanes = sample.reached & lanes_in(&sample.scene_id, context.world.scene.scene_id.0 as u8);
            let air = Air::at(context, fog, sample.position.get(simd), lanes);
            each_bit(lanes).for_each(|lane| cells[lane] = air.emission.lane(lane).extend(air.density[lane]));
            scattering[slice].set(air.scattering);
            self.lit[slice] = lanes & bits(air.density.simd_gt(THINNEST));
            if self.lit[slice] != 0 {
                self.light[slice].set(indirect(context, fog, sample, air.density, self.lit[slice]));
            }
        }
        self.add_suns(simd, context, fog, samples, depths);
        self.add_lamps(simd, context, fog, samples);
        for (slice, cells) in cells.iter_mut().enumerate() {
            for lane in each_bit(self.lit[slice]) {
                cells[lane] += (self.light[slice].lane(lane) * scattering[slice].lane(lane)).extend(0.0);
            }
        }
    }

    #[inline(always)]
    fn add_suns<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        fog: &VolumetricFog,
        samples: &[PathSample],
        depths: &[f32],
    ) {
        let (middle, radius) = context.world.query().extent().unwrap_or((Vec3A::ZERO, 1.0));
        for sun in context.world.scene.suns.iter().filter(|sun| sun.params.fog_energy > 0.0) {
            let (toward, (begin, end)) = (V3::splat(simd, sun.toward), sun.shadow_fade);
            for slice in each_bit(packets_of(&self.lit)) {
                let from = samples[slice].position.get(simd);
                let left = if end.is_finite() { (end - depths[slice]) / (end - begin).max(1e-6) } else { 1.0 };
                self.strength[slice].set(phase(fog, toward.dot(samples[slice].direction.get(simd))));
                self.darkness[slice].set(smoothstep(splat(simd, left)) * sun.params.shadow_opacity);
                let past_all = ((V3::splat(simd, middle) - from).dot(toward) + radius).max(1e-3 * radius);
                self.caster.chords[slice].set_straight(from, from.add_scaled(toward, past_all));
            }
            self.add_light(simd, context, &sun.params, self.lit);
        }
    }

    #[inline(always)]
    fn add_lamps<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        fog: &VolumetricFog,
        samples: &[PathSample],
    ) {
        for lamp in context.lights.lamps.iter().filter(|lamp| lamp.params.fog_energy > 0.0) {
            let mut reached = [0; LANES];
            for slice in each_bit(packets_of(&self.lit)) {
                let from = samples[slice].position.get(simd);
                let Some(light) = LampLight::at(lamp, from, self.lit[slice]) else { continue };
                reached[slice] = self.lit[slice] & bits(light.strength.simd_gt(0.0));
                self.strength[slice]
                    .set(light.strength * phase(fog, light.toward.dot(samples[slice].direction.get(simd))));
                self.darkness[slice].set(splat(simd, lamp.params.shadow_opacity));
                self.caster.chords[slice].set_straight(from, shadow_end(lamp, light.toward));
            }
            self.add_light(simd, context, &lamp.params, reached);
        }
    }

    /// The caster holds the shadow rays. One in each 2×2 columns is cast, and another one in the next slice.
    #[simd]
    fn add_light<S: Simd>(&mut self, simd: S, context: &ShadingContext<'_>, params: &LightParams, reached: RaySet) {
        let with_neighbours = |lanes: Bits| {
            let pairs = lanes | paired_with(lanes, 0);
            pairs | paired_with(pairs, 1)
        };
        let (mut shared, mut tested) = ([0; LANES], [0; LANES]);
        for slice in each_bit(packets_of(&reached)) {
            let dark = reached[slice] & bits(self.darkness[slice].get(simd).simd_gt(0.0));
            shared[slice] = dark & [0x0505, 0xA0A0, 0x0A0A, 0x5050][slice % 4];
            tested[slice] = shared[slice] | (dark & !with_neighbours(shared[slice]));
        }
        self.caster.found = [0; LANES];
        if packets_of(&tested) != 0 && context.world.query().extent().is_some() {
            self.caster.cast(simd.level(), &context.shadow_query(params.casters), &tested, None, None);
        }
        let color = V3::splat(simd, params.color * (params.fog_energy * context.lighting.exposure));
        for slice in each_bit(packets_of(&reached)) {
            let (found, strength) = (self.caster.found[slice], self.strength[slice].get(simd));
            let shadowed = mask(simd, found | with_neighbours(found & shared[slice]));
            let strength = shadowed.select(strength.mul_add(-self.darkness[slice].get(simd), strength), strength);
            let light = &mut self.light[slice];
            light.set_where(mask(simd, reached[slice]), light.get(simd).add_scaled(color, strength));
        }
    }
}

/// Henyey and Greenstein's phase function, times π as a light's colour asks.
#[inline(always)]
fn phase<S: Simd>(fog: &VolumetricFog, cosine: F<S>) -> F<S> {
    let g = fog.anisotropy;
    pow(cosine.mul_add(-2.0 * g, 1.0 + g * g).max(1e-6), -1.5) * ((1.0 - g * g) / 4.0)
}

/// The light of the environment and of `VoxelGI`s.
#[inline(always)]
fn indirect<S: Simd>(
    context: &ShadingContext<'_>,
    fog: &VolumetricFog,
    sample: &PathSample,
    density: F<S>,
    lanes: Bits,
) -> V3<S> {
    let (simd, cone) = (density.simd, &context.world.options.cone);
    let mut light = V3::splat(simd, fog.ambient_color);
    if fog.sky_inject > 0.0 {
        // Thicker fog sees a more blurred sky.
        let blur = saturate(density).mul_add(5.0 / 7.0, 2.0 / 7.0);
        let above = context.lights.sky.blurred(simd, cone, V3::splat(simd, Vec3A::Y), blur, lanes);
        let heading = sample.direction.get(simd) * splat(simd, fog.anisotropy.signum());
        let ahead = context.lights.sky.blurred(simd, cone, heading, blur, lanes);
        light = light.add_scaled(above.lerp(ahead, splat(simd, fog.anisotropy.abs())), splat(simd, fog.sky_inject));
    }
    let mut light = Lanes3::of(light);
    for voxels in context.lights.voxels.iter().filter(|_| fog.gi_inject > 0.0) {
        for lane in each_bit(lanes) {
            let point = sample.position.lane(lane) + Vec3A::from(context.world.eye);
            light.set_lane(lane, light.lane(lane) + voxels.in_air(point) * fog.gi_inject);
        }
    }
    light.get(simd)
}
