//! Suns and lamps on a tile's hits. Shadow rays are straight: the light on a surface does not bend, only the view of
//! it.

use std::f32::consts::{GOLDEN_RATIO, TAU};

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use fearless_simd_macros::simd;
use geodesic_geometry::Aabb3;
use geodesic_material::{Lamp, LightParams, Sun};
use geodesic_raycast::{CastMode, CastQuery, RayCaster, RaySet, packets_of};
use geodesic_simd::{
    Bits, F, LANES, Lanes, Lanes3, V3, bits, each_bit, mask, max_where, min_where, pow, saturate, smoothstep, splat,
};
use geodesic_trace::RayResults;
use glam::{Vec2, Vec3, Vec3A};

use super::{Pass, TileShader};
use crate::brdf::IncidentLight;
use crate::context::ShadingContext;
use crate::shadow_rays::{cast_by_depth, freed_by_lifts};

/// The light that is being added, at a packet's hits.
#[derive(Clone, Copy, Default)]
pub struct LightSample {
    toward: Lanes3,
    strength: Lanes,
    breadth: Lanes,
    /// The share of it that a shadow would take.
    darkness: Lanes,
}

/// Where a sample's shadow rays aim on a light of radius one. The first aims at its middle.
fn light_sample_offset(sample: u32, toward: Vec3A) -> Vec3A {
    let place = Vec2::from_angle(TAU * (GOLDEN_RATIO * sample as f32).fract());
    let place = place * (sample.reverse_bits() as f32 / u32::MAX as f32).sqrt();
    let (across, up) = toward.normalize_or(Vec3A::Y).any_orthonormal_pair();
    across * place.x + up * place.y
}

impl TileShader {
    /// `shaded` are the rays that hit something that takes light.
    #[simd]
    pub(super) fn add_lights<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        pass: &Pass<'_>,
        results: &[RayResults; LANES],
        shaded: &RaySet,
        caster: &mut RayCaster,
    ) {
        let Some((_, radius)) = context.world.query().extent() else { return };
        for sun in context.world.scene.suns.iter().filter(|sun| sun.params.color != Vec3::ZERO) {
            let toward = Vec3A::from(sun.toward);
            let shadow_ray =
                (toward + light_sample_offset(pass.sample, toward) * sun.size.clamp(0.0, 1.0).tan()) * (2.0 * radius);
            let (mut lit, mut tested) = ([0; LANES], [0; LANES]);
            for packet in each_bit(packets_of(shaded)) {
                self.sample_sun(simd, pass, sun, &results[packet], packet);
                (lit[packet], tested[packet]) = self.reached(simd, &sun.params, packet, shaded[packet]);
                if tested[packet] != 0 {
                    let from = self.shadow_start(simd, &results[packet], packet);
                    caster.chords[packet].set_straight(from, from + V3::splat(simd, shadow_ray));
                }
            }
            self.add_light(simd, context, (&sun.params, true), results, [&lit, &tested], caster);
        }
        if context.lights.lamps.is_empty() {
            return;
        }

        let bounds = bounds(simd, results, shaded);
        for lamp in context.lights.lamps.iter().filter(|lamp| bounds.distance_to(lamp.position) < lamp.range) {
            // It is the same for every tile, so that soft shadows have no steps between them.
            let query = Vec3A::from(lamp.position) + light_sample_offset(pass.sample, Vec3A::Y) * lamp.size;
            let (mut lit, mut tested) = ([0; LANES], [0; LANES]);
            for packet in each_bit(packets_of(shaded)) {
                let lanes = self.sample_lamp(simd, lamp, &results[packet], packet, shaded[packet]);
                if lanes != 0 {
                    (lit[packet], tested[packet]) = self.reached(simd, &lamp.params, packet, lanes);
                }
                if tested[packet] != 0 {
                    // Godot's shadow maps see nothing this near their lamp, such as its bulb or the wall that it is on.
                    let gap = self.light_samples[packet].toward.get(simd) * splat(simd, lamp.range.min(0.025));
                    let from = self.shadow_start(simd, &results[packet], packet);
                    caster.chords[packet].set_straight(from, V3::splat(simd, query) - gap);
                }
            }
            self.add_light(simd, context, (&lamp.params, false), results, [&lit, &tested], caster);
        }
    }

    #[inline(always)]
    fn sample_sun<S: Simd>(&mut self, simd: S, pass: &Pass<'_>, sun: &Sun, results: &RayResults, packet: usize) {
        let (light_sample, (begin, end)) = (&mut self.light_samples[packet], sun.shadow_fade);
        light_sample.toward.set(V3::splat(simd, sun.toward));
        light_sample.strength.set(splat(simd, 1.0));
        light_sample.breadth.set(splat(simd, 2.0 * (sun.size / 2.0).sin().powi(2)));
        let mut darkness = splat(simd, sun.params.shadow_opacity);
        if sun.params.shadow_opacity > 0.0 && end.is_finite() {
            let depth = pass.depth_rates[packet].get(simd) * results.length.get(simd);
            darkness *= smoothstep((-depth + end) * (end - begin).max(1e-6).recip());
        }
        light_sample.darkness.set(darkness);
    }

    /// Returns those of `lanes` that are within its range and cone.
    #[inline(always)]
    fn sample_lamp<S: Simd>(&mut self, simd: S, lamp: &Lamp, results: &RayResults, packet: usize, lanes: Bits) -> Bits {
        let offset = V3::splat(simd, lamp.position) - results.vector.get(simd);
        let square = offset.dot(offset).max(1e-8);
        let reach = square * (lamp.range * lamp.range).recip();
        if bits(reach.simd_lt(1.0)) & lanes == 0 {
            return 0;
        }
        let (inverse, window) = (square.sqrt().recip(), reach.mul_add(-reach, 1.0).max(0.0));
        let toward = offset * inverse;
        let mut strength = window * window * if lamp.decay == 1.0 { inverse } else { pow(inverse, lamp.decay) };
        if let Some(cone) = lamp.cone {
            let outward = (toward.dot(V3::splat(simd, cone.axis)) + 1.0) * (1.0 - cone.edge).max(1e-9).recip();
            strength *=
                outward.simd_lt(1.0).select(saturate(-pow(outward.max(1e-4), cone.exponent) + 1.0), splat(simd, 0.0));
        }
        let light_sample = &mut self.light_samples[packet];
        light_sample.toward.set(toward);
        light_sample.strength.set(strength);
        light_sample.breadth.set(if lamp.size > 0.0 {
            -(inverse * inverse).mul_add(lamp.size * lamp.size, 1.0).sqrt().recip() + 1.0
        } else {
            splat(simd, 0.0)
        });
        light_sample.darkness.set(splat(simd, lamp.params.shadow_opacity));
        bits(strength.simd_gt(0.0)) & lanes
    }

    /// Those of `lanes` that a light adds to, and those of them that need a shadow ray.
    #[inline(always)]
    fn reached<S: Simd>(&self, simd: S, params: &LightParams, packet: usize, lanes: Bits) -> (Bits, Bits) {
        let (surfaces, light_sample) = (&self.surfaces[packet], &self.light_samples[packet]);
        let is_facing = (self.cosine(simd, packet) + light_sample.breadth.get(simd)).simd_gt(0.0);
        let is_in_layers = (u32x16::load_array_ref(simd, &surfaces.layers) & params.layers).simd_ne(0);
        let lit = lanes & bits(is_in_layers) & (bits(is_facing) | surfaces.masks.lit_from_behind);
        (lit, lit & surfaces.masks.shadowed & bits(light_sample.darkness.get(simd).simd_gt(0.0)))
    }

    #[inline(always)]
    fn cosine<S: Simd>(&self, simd: S, packet: usize) -> F<S> {
        self.surfaces[packet].values.normal.get(simd).dot(self.light_samples[packet].toward.get(simd))
    }

    /// Minus one for light that comes through a surface, and so is not shadowed by it. Otherwise one.
    #[inline(always)]
    fn side<S: Simd>(&self, simd: S, packet: usize) -> F<S> {
        let is_behind =
            mask(simd, self.surfaces[packet].masks.rim_or_backlight) & self.cosine(simd, packet).simd_lt(0.0);
        is_behind.select(splat(simd, -1.0), splat(simd, 1.0))
    }

    #[inline(always)]
    fn shadow_start<S: Simd>(&self, simd: S, results: &RayResults, packet: usize) -> V3<S> {
        results
            .vector
            .get(simd)
            .add_scaled(self.surfaces[packet].shadow_origins.offset.get(simd), self.side(simd, packet))
    }

    /// Returns those of `tested` that are in shadow. The caster holds their chords.
    #[inline(always)]
    fn cast_shadows<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        (params, is_sun): (&LightParams, bool),
        results: &[RayResults; LANES],
        tested: &RaySet,
        caster: &mut RayCaster,
    ) -> RaySet {
        let cull_mask = context.world.options.cull_mask & params.casters;
        let query =
            CastQuery { near: 0.0, far: f32::INFINITY, mode: CastMode::Shadow, cull_mask, ..context.world.query() };
        let (shadowed, mut maybe_self_shadowed) = (cast_by_depth(simd, &query, results, *tested, caster), [0; LANES]);
        for packet in each_bit(packets_of(&shadowed)) {
            let (toward, side) = (self.light_samples[packet].toward.get(simd), self.side(simd, packet));
            maybe_self_shadowed[packet] =
                self.surfaces[packet].shadow_origins.lifts(toward, side, shadowed[packet], &mut self.lifts[packet]);
        }
        if packets_of(&maybe_self_shadowed) == 0 {
            return shadowed;
        }
        let freed = freed_by_lifts(simd, &query, results, (maybe_self_shadowed, &self.lifts), is_sun, caster);
        std::array::from_fn(|packet| shadowed[packet] & !freed[packet])
    }

    #[simd]
    fn add_light<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        (params, is_sun): (&LightParams, bool),
        results: &[RayResults; LANES],
        [lit, tested]: [&RaySet; 2],
        caster: &mut RayCaster,
    ) {
        let mut shadowed = [0; LANES];
        if packets_of(tested) != 0 {
            shadowed = self.cast_shadows(simd, context, (params, is_sun), results, tested, caster);
        }
        for packet in each_bit(packets_of(lit)) {
            let (light_sample, surfaces) = (&self.light_samples[packet], &self.surfaces[packet]);
            let unshadowed = light_sample.strength.get(simd);
            let dimmed = unshadowed.mul_add(-light_sample.darkness.get(simd), unshadowed);
            let strength = mask(simd, shadowed[packet]).select(dimmed, unshadowed);
            let lanes = lit[packet] & (bits(strength.simd_gt(0.0)) | surfaces.masks.rim_or_backlight);
            if lanes != 0 {
                let (toward, breadth) = (light_sample.toward.get(simd), light_sample.breadth.get(simd));
                let light = IncidentLight {
                    toward,
                    color: params.color,
                    strength,
                    unshadowed,
                    breadth,
                    specular: params.specular,
                };
                self.brdf_sums[packet].add(simd, surfaces, &light, lanes);
            }
        }
    }
}

/// A box round some hits.
#[inline(always)]
fn bounds<S: Simd>(simd: S, results: &[RayResults; LANES], rays: &RaySet) -> Aabb3 {
    let mut bounds = Aabb3::EMPTY;
    for packet in each_bit(packets_of(rays)) {
        for (axis, values) in results[packet].vector.0.iter().enumerate() {
            bounds.min[axis] = bounds.min[axis].min(min_where(mask(simd, rays[packet]), values.get(simd)));
            bounds.max[axis] = bounds.max[axis].max(max_where(mask(simd, rays[packet]), values.get(simd)));
        }
    }
    bounds
}
