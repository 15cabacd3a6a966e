//! Suns and lamps on a tile's hits. Shadow rays are straight: the light on a surface does not bend, only the view of
//! it.

use fearless_simd::prelude::*;

use fearless_simd_macros::simd;

use geodesic_material::{BakeMode, Lamp, LightParams, Sun};
use geodesic_raycast::{RayCaster, RaySet, packets_of};
use geodesic_simd::{Bits, F, LANES, Lanes, Lanes3, V3, bits, each_bit, mask, smoothstep, splat};
use geodesic_trace::RayResults;
use glam::Vec3;

use super::{TileShader, bounds};
use crate::brdf::IncidentLight;
use crate::context::ShadingContext;
use crate::lamp::{LampLight, projected, shadow_end};
use crate::pass::Pass;
use crate::shadow_rays::{cast_by_depth, freed_by_lifts};

/// The light that is being added, at a packet's hits.
#[derive(Clone, Copy, Default)]
pub struct LightSample {
    pub(super) toward: Lanes3,
    strength: Lanes,
    breadth: Lanes,
    /// The share of it that a shadow would take.
    pub(super) darkness: Lanes,
    /// The share of it that comes through a surface with transmittance.
    pub(super) through: Lanes3,
}

#[derive(Clone, Copy)]
pub(super) enum Light<'a> {
    /// With the length that takes a shadow ray past everything.
    Sun(&'a Sun, f32),
    Lamp(&'a Lamp),
}

impl Light<'_> {
    #[inline(always)]
    pub(super) fn params(&self) -> &LightParams {
        match self {
            Self::Sun(sun, _) => &sun.params,
            Self::Lamp(lamp) => &lamp.params,
        }
    }

    /// Where shadow rays end.
    #[inline(always)]
    pub(super) fn target<S: Simd>(&self, from: V3<S>, toward: V3<S>) -> V3<S> {
        let simd = from.x.simd;
        match *self {
            Self::Sun(sun, length) => from + V3::splat(simd, sun.toward * length),
            Self::Lamp(lamp) => shadow_end(lamp, toward),
        }
    }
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
            let (mut lit, mut tested) = ([0; LANES], [0; LANES]);
            for packet in each_bit(packets_of(shaded)) {
                self.sample_sun(simd, pass, sun, &results[packet], packet);
                (lit[packet], tested[packet]) = self.reached(simd, &sun.params, packet, shaded[packet]);
            }
            self.add_light(simd, context, (pass, Light::Sun(sun, 2.0 * radius)), results, [&lit, &tested], caster);
        }
        if context.lights.lamps.is_empty() {
            return;
        }

        let bounds = bounds(simd, results, shaded);
        for lamp in context.lights.lamps.iter().filter(|lamp| bounds.distance_to(lamp.position) < lamp.range) {
            let (mut lit, mut tested) = ([0; LANES], [0; LANES]);
            for packet in each_bit(packets_of(shaded)) {
                let lanes = self.sample_lamp(simd, lamp, &results[packet], packet, shaded[packet]);
                if lanes != 0 {
                    (lit[packet], tested[packet]) = self.reached(simd, &lamp.params, packet, lanes);
                }
            }
            self.add_light(simd, context, (pass, Light::Lamp(lamp)), results, [&lit, &tested], caster);
        }
    }

    #[inline(always)]
    fn sample_sun<S: Simd>(&mut self, simd: S, pass: &Pass<'_>, sun: &Sun, results: &RayResults, packet: usize) {
        let (light_sample, (begin, end)) = (&mut self.light_samples[packet], sun.shadow_fade);
        light_sample.toward.set(V3::splat(simd, sun.toward));
        light_sample.strength.set(splat(simd, 1.0));
        light_sample.breadth.set(splat(simd, 2.0 * (sun.size / 2.0).sin().powi(2)));
        let mut darkness = splat(simd, sun.params.shadow_opacity);
        if let Some(rates) = pass.depth_rates.filter(|_| sun.params.shadow_opacity > 0.0 && end.is_finite()) {
            let depth = rates[packet].get(simd) * results.length.get(simd);
            darkness *= smoothstep((-depth + end) * (end - begin).max(1e-6).recip());
        }
        light_sample.darkness.set(darkness);
    }

    /// Returns those of `lanes` that are within its range and cone.
    #[inline(always)]
    fn sample_lamp<S: Simd>(&mut self, simd: S, lamp: &Lamp, results: &RayResults, packet: usize, lanes: Bits) -> Bits {
        let Some(LampLight { toward, inverse_distance: inverse, strength }) =
            LampLight::at(lamp, results.vector.get(simd), lanes)
        else {
            return 0;
        };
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
        let baked = if params.bake_mode == BakeMode::Static { surfaces.masks.effects.lightmapped } else { 0 };
        let lit = lanes
            & !baked
            & surfaces.in_layers(simd, params.layers)
            & (bits(is_facing) | surfaces.masks.lit_from_behind);
        (lit, lit & surfaces.masks.shadowed & bits(light_sample.darkness.get(simd).simd_gt(0.0)))
    }

    #[inline(always)]
    pub(super) fn cosine<S: Simd>(&self, simd: S, packet: usize) -> F<S> {
        self.surfaces[packet].values.normal.get(simd).dot(self.light_samples[packet].toward.get(simd))
    }

    /// Minus one for light that comes through a surface, and so is not shadowed by it. Otherwise one.
    #[inline(always)]
    pub(super) fn side<S: Simd>(&self, simd: S, packet: usize) -> F<S> {
        let is_behind =
            mask(simd, self.surfaces[packet].masks.rim_or_backlight) & self.cosine(simd, packet).simd_lt(0.0);
        is_behind.select(splat(simd, -1.0), splat(simd, 1.0))
    }

    #[inline(always)]
    pub(super) fn shadow_start<S: Simd>(&self, simd: S, results: &RayResults, packet: usize) -> V3<S> {
        results
            .vector
            .get(simd)
            .add_scaled(self.surfaces[packet].shadow_origins.offset.get(simd), self.side(simd, packet))
    }

    /// Returns those of `tested` that are in shadow. The caster holds their chords.
    #[simd]
    pub(super) fn cast_shadows<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        light: Light<'_>,
        results: &[RayResults; LANES],
        tested: &RaySet,
        caster: &mut RayCaster,
    ) -> RaySet {
        let query = context.shadow_query(light.params().casters);
        let (shadowed, mut maybe_self_shadowed) = (cast_by_depth(simd, &query, results, *tested, caster), [0; LANES]);
        for packet in each_bit(packets_of(&shadowed)) {
            let (toward, side) = (self.light_samples[packet].toward.get(simd), self.side(simd, packet));
            maybe_self_shadowed[packet] =
                self.surfaces[packet].shadow_origins.lifts(toward, side, shadowed[packet], &mut self.lifts[packet]);
        }
        if packets_of(&maybe_self_shadowed) == 0 {
            return shadowed;
        }
        let freed = freed_by_lifts(
            simd,
            &query,
            results,
            (maybe_self_shadowed, &self.lifts),
            matches!(light, Light::Sun(..)),
            caster,
        );
        std::array::from_fn(|packet| shadowed[packet] & !freed[packet])
    }

    #[simd]
    fn add_light<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        (pass, light): (&Pass<'_>, Light<'_>),
        results: &[RayResults; LANES],
        [lit, tested]: [&RaySet; 2],
        caster: &mut RayCaster,
    ) {
        let (params, mut shadowed) = (light.params(), [0; LANES]);
        if context.lights.has_effects {
            self.measure_thickness(simd, context, light, results, [lit, tested], caster);
        }
        if context.lights.has_effects && self.is_soft(simd, context, light, results, tested) {
            shadowed = self.cast_soft_shadows(simd, context, (pass, light), results, tested, caster);
        } else if packets_of(tested) != 0 {
            for packet in each_bit(packets_of(tested)) {
                let from = self.shadow_start(simd, &results[packet], packet);
                caster.chords[packet]
                    .set_straight(from, light.target(from, self.light_samples[packet].toward.get(simd)));
            }
            shadowed = self.cast_shadows(simd, context, light, results, tested, caster);
        }
        for packet in each_bit(packets_of(lit)) {
            let (light_sample, surfaces) = (&self.light_samples[packet], &self.surfaces[packet]);
            let unshadowed = light_sample.strength.get(simd);
            let dimmed = unshadowed.mul_add(-light_sample.darkness.get(simd), unshadowed);
            let strength = mask(simd, shadowed[packet]).select(dimmed, unshadowed);
            let (effects, own_light) = (&surfaces.masks.effects, surfaces.masks.own_light);
            let lanes = lit[packet]
                & (bits(strength.simd_gt(0.0)) | surfaces.masks.rim_or_backlight | effects.transmitting | own_light);
            if lanes == 0 {
                continue;
            }
            let (toward, breadth) = (light_sample.toward.get(simd), light_sample.breadth.get(simd));
            let mut color = V3::splat(simd, params.color);
            if let Light::Lamp(lamp @ Lamp { projector: Some(projector), .. }) = light {
                let slopes = surfaces.geometry.slopes(simd, &results[packet]);
                color = color * projected(simd, lamp, projector, results[packet].vector.get(simd), slopes, lanes);
            }
            let incident = IncidentLight { toward, color, strength, unshadowed, breadth, specular: params.specular };
            let (by_shader, lanes) = (lanes & own_light, lanes & !own_light);
            if lanes != 0 {
                self.brdf_sums[packet].add(simd, surfaces, &incident, lanes);
            }
            if (effects.clearcoat | effects.anisotropic | effects.subsurface) & lanes != 0 {
                self.brdf_sums[packet].add_lobes(simd, surfaces, &incident, &light_sample.through, lanes);
            }
            if by_shader != 0 {
                let is_sun = matches!(light, Light::Sun(..));
                self.run_light_shaders(
                    simd,
                    (context, pass),
                    (&results[packet], packet),
                    (&incident, is_sun),
                    by_shader,
                );
            }
        }
    }
}
