//! Light from all round changes slowly over a smooth, rough surface. So it is worked out once for each such packet, and
//! for all those of a tile at once.

use fearless_simd::prelude::*;
use geodesic_raycast::{RaySet, packets_of};
use geodesic_simd::{ALL, Bits, LANES, Lanes3, V3, each_bit, equal_to, splat};
use geodesic_trace::RayResults;

use super::TileShader;
use crate::brdf::IndirectLight;
use crate::context::ShadingContext;
use crate::surfaces::{MaterialMasks, Surfaces};

/// The ray that stands for its packet.
const MIDDLE: usize = 5;
/// The most by which the others' normals, headings and roughness may differ from its own.
const MOST_SPREAD: f32 = 0.02;
const LEAST_ROUGHNESS: f32 = 0.4;
/// With fewer such packets than this, nothing is gained.
const LEAST_PACKETS: u32 = 2;

/// Each lane stands for a packet.
#[derive(Default)]
pub struct CoarseLight {
    packets: Bits,
    surfaces: Surfaces,
    results: RayResults,
    light: [Lanes3; 2],
}

impl CoarseLight {
    #[inline(always)]
    pub fn of<S: Simd>(&self, simd: S, packet: usize) -> Option<IndirectLight<S>> {
        let [ambient, reflected] = &self.light;
        (self.packets & 1 << packet != 0).then(
            #[inline(always)]
            || IndirectLight {
                ambient: V3::splat(simd, ambient.lane(packet)),
                reflected: Some(V3::splat(simd, reflected.lane(packet))),
            },
        )
    }
}

impl TileShader {
    #[inline(always)]
    pub(super) fn find_coarse_light<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        results: &[RayResults; LANES],
        shaded: &RaySet,
    ) {
        let coarse = &mut self.coarse_light;
        coarse.packets = 0;
        for packet in each_bit(packets_of(shaded)) {
            let (Surfaces { values, masks, layers, geometry, .. }, results) =
                (&self.surfaces[packet], &results[packet]);
            let special = masks.effects.clearcoat | masks.effects.anisotropic | masks.effects.own_indirect_light;
            if shaded[packet] & masks.ambient & !(special | masks.effects.baked) & equal_to(simd, layers, layers[0])
                != ALL
            {
                continue;
            }
            let (normal, heading, roughness) = (&values.normal, &results.footprint.heading, values.roughness.get(simd));
            let spread =
                normal.get(simd).relative_to(MIDDLE).max_abs().max(heading.get(simd).relative_to(MIDDLE).max_abs());
            let spread = spread.max((roughness - roughness[MIDDLE]).abs());
            let length = results.length.get(simd);
            let is_together = (length - length[MIDDLE]).abs().simd_lt(length * MOST_SPREAD);
            if roughness[MIDDLE] < LEAST_ROUGHNESS || (spread.simd_lt(MOST_SPREAD) & is_together).any_false() {
                continue;
            }
            // The first is put in every lane, so that none holds what another tile left.
            for lane in each_bit(if coarse.packets == 0 { ALL } else { 1 << packet }) {
                coarse.surfaces.values.normal.set_lane(lane, normal.lane(MIDDLE));
                coarse.surfaces.geometry.normal.set_lane(lane, geometry.normal.lane(MIDDLE));
                coarse.results.footprint.heading.set_lane(lane, heading.lane(MIDDLE));
                coarse.results.vector.set_lane(lane, results.vector.lane(MIDDLE));
                (coarse.surfaces.values.roughness.0[lane], coarse.surfaces.layers[lane]) =
                    (roughness[MIDDLE], layers[0]);
            }
            coarse.packets |= 1 << packet;
        }
        if coarse.packets.count_ones() < LEAST_PACKETS {
            coarse.packets = 0;
            return;
        }
        coarse.surfaces.masks = MaterialMasks { shaded: coarse.packets, ambient: coarse.packets, ..Default::default() };
        let IndirectLight { ambient, reflected } =
            IndirectLight::with_effects(simd, context, &coarse.surfaces, &coarse.results);
        coarse.light = [Lanes3::of(ambient), Lanes3::of(reflected.unwrap_or(V3::broadcast(splat(simd, 0.0))))];
    }
}
