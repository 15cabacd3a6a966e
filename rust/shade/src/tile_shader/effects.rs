//! What comes between a tile's materials and its lights, in a world that has effects.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_raycast::{RayCaster, RaySet, packets_of};
use geodesic_simd::{F, LANES, bits, each_bit, mask, saturate, smoothstep, splat};
use geodesic_trace::RayResults;

use super::{TileShader, bounds};
use crate::brdf::IndirectLight;
use crate::context::ShadingContext;
use crate::pass::Pass;

/// The roughness over which traced reflections give way to the others: for the camera's rays, and for secondary ones.
const MIRROR_FADES: [(f32, f32); 2] = [(0.6, 0.7), (0.1, 0.2)];

impl TileShader {
    #[inline(never)]
    #[simd]
    pub(super) fn apply_effects<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        pass: &Pass<'_>,
        results: &[RayResults; LANES],
        shaded: &RaySet,
        caster: &mut RayCaster,
    ) {
        let hits = self.statuses.map(|statuses| statuses.hit & !statuses.on_disc);
        if packets_of(&hits) == 0 {
            return;
        }
        if !context.lights.decals.is_empty() {
            let bounds = bounds(simd, results, &hits);
            for decal in context.lights.decals.iter().filter(|decal| decal.bounds.overlaps(&bounds)) {
                for packet in each_bit(packets_of(&hits)) {
                    decal.paint(simd, &results[packet], hits[packet], &mut self.surfaces[packet]);
                }
            }
        }
        if let Some(settings) =
            context.lighting.ambient_occlusion.as_ref().filter(|_| pass.ends.is_none() && pass.paths.is_none())
        {
            self.occlude(simd, context, (pass, settings), results, *shaded, caster);
        }
        self.find_coarse_light(simd, context, results, shaded);
        for packet in each_bit(packets_of(&hits)) {
            let (surfaces, results) = (&mut self.surfaces[packet], &results[packet]);
            if surfaces.masks.effects.refractive != 0 {
                let (values, effects) = (&mut surfaces.values, &surfaces.masks.effects);
                let alpha = mask(simd, effects.culled).select(splat(simd, 0.0), saturate(values.alpha.get(simd)));
                values.alpha.set_where(mask(simd, effects.refractive), alpha);
                values.albedo.set_where(mask(simd, effects.refractive), values.albedo.get(simd) * alpha);
            }
            if shaded[packet] == 0 {
                continue;
            }
            let mut light = match self.coarse_light.of(simd, packet) {
                Some(light) => light,
                None => IndirectLight::with_effects(simd, context, surfaces, results),
            };
            let mut traced = splat(simd, 0.0);
            if context.lighting.has_mirrors && pass.follows_mirrors && pass.ends.is_none() {
                let lanes = shaded[packet] & surfaces.masks.ambient & !surfaces.masks.effects.refractive;
                traced = mask(simd, lanes).select(traced_share(pass, surfaces.values.roughness.get(simd)), traced);
                surfaces.masks.effects.mirrors = bits(traced.simd_gt(0.0));
                if let Some(reflected) = &mut light.reflected {
                    *reflected = *reflected * (-traced + 1.0);
                }
            }
            let share = self.brdf_sums[packet].begin(simd, surfaces, results.footprint.heading.get(simd), &light);
            self.mirror_weights[packet].set(share * traced);
        }
    }
}

#[inline(always)]
fn traced_share<S: Simd>(pass: &Pass<'_>, roughness: F<S>) -> F<S> {
    let (begin, end) = MIRROR_FADES[usize::from(pass.paths.is_some())];
    smoothstep((-roughness + end) * (end - begin).recip())
}
