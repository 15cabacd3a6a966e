//! Ambient occlusion, from short rays.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_material::AmbientOcclusion;
use geodesic_raycast::{RayCaster, RaySet, packets_of};
use geodesic_simd::{LANES, Lanes3, V3, bits, each_bit, mask, pow, saturate, splat};
use geodesic_trace::RayResults;
use glam::Vec3A;

use super::TileShader;
use crate::context::ShadingContext;
use crate::pass::Pass;
use crate::sample_points::{interleaved, rotation};
use crate::shadow_rays::cast_by_depth;
use crate::window_filter::{FilterGuide, filter_windows};

/// The rays of each pixel. It shares those of fifteen neighbours.
const RAYS: u32 = 2;
/// What Godot's SSAO takes away at an intensity of 1, over the share of rays that is blocked.
const STRENGTH: f32 = 0.3;
/// A depth buffer shows Godot little more of a crevice than of a square corner, which blocks this share.
const MOST_BLOCKED: f32 = 0.4;

impl TileShader {
    #[inline(never)]
    #[simd]
    pub(super) fn occlude<S: Simd>(
        &mut self,
        simd: S,
        context: &ShadingContext<'_>,
        (pass, settings): (&Pass<'_>, &AmbientOcclusion),
        results: &[RayResults; LANES],
        mut rays: RaySet,
        caster: &mut RayCaster,
    ) {
        let ([begin, end], mut guides) = (settings.fade, [FilterGuide::default(); LANES]);
        for packet in each_bit(packets_of(&rays)) {
            rays[packet] &= bits(results[packet].length.get(simd).simd_lt(end));
            guides[packet] =
                FilterGuide { position: results[packet].vector, normal: self.surfaces[packet].geometry.normal };
        }
        let (query, mut blocked) = (context.shadow_query(u32::MAX), [Lanes3::default(); LANES]);
        for index in 0..RAYS {
            let points = interleaved().get(simd);
            // Lengths are spread so that nearer things count for more.
            let length = ((points.y + (2 * index + 1) as f32) / (2 * RAYS) as f32).sqrt() * settings.radius;
            let points = points.transformed(&rotation(pass.sample * RAYS + index));
            for packet in each_bit(packets_of(&rays)) {
                let (surfaces, normal) = (&self.surfaces[packet], guides[packet].normal.get(simd));
                let heading = points.add_scaled(normal, splat(simd, 1.02)).normalize();
                let face = surfaces.geometry.face_normal.get(simd);
                let heading = heading.add_scaled(face, (-heading.dot(face) + 0.1).max(0.0));
                let from = results[packet].vector.get(simd) + surfaces.shadow_origins.offset.get(simd);
                // A shadow ray that runs away from the hit would meet the far sides of things.
                caster.chords[packet].set_straight(from.add_scaled(heading, length), from);
            }
            for (sum, found) in blocked.iter_mut().zip(cast_by_depth(simd, &query, results, rays, caster)) {
                sum.set_where(mask(simd, found), sum.get(simd) + V3::splat(simd, Vec3A::X / RAYS as f32));
            }
        }
        if blocked.iter().all(|sum| sum.0[0].0 == [0.0; LANES]) {
            return;
        }
        filter_windows(simd.level(), &guides, &rays, &mut blocked);
        for packet in each_bit(packets_of(&rays)) {
            let left = saturate((-results[packet].length.get(simd) + end) * (end - begin).max(1e-6).recip());
            let taken =
                (blocked[packet].0[0].get(simd).min(MOST_BLOCKED) * (STRENGTH * settings.intensity)).min(0.98) * left;
            let (open, chosen) = (pow(-taken + 1.0, settings.power), mask(simd, rays[packet]));
            let values = &mut self.surfaces[packet].values;
            values.occlusion.set_where(chosen, values.occlusion.get(simd).min(open));
            let of_light = (open - 1.0).mul_add(settings.of_light, 1.0);
            values.light_occlusion.set_where(chosen, values.light_occlusion.get(simd).min(of_light));
        }
    }
}
