//! Height maps, which move each hit's place in the textures along the ray.

use fearless_simd::prelude::*;
use geodesic_simd::{F, V3, bits, lerp, mask, saturate, splat};
use glam::Vec3A;

use super::extras::HeightMap;
use super::mapping::MappedHits;
use crate::texture::{Lookup, Sampler, sample};

/// The most layers that Godot's inspector offers.
const MOST_LAYERS: f32 = 64.0;

impl HeightMap {
    /// Where the rays meet the relief.
    #[inline(always)]
    pub(super) fn displaced<S: Simd>(&self, mapped: &MappedHits<'_, S>) -> [F<S>; 2] {
        let (hits, start) = (mapped.hits, mapped.lookup.uv);
        let (simd, normals) = (hits.minification.simd, hits.world_normals(hits.minification));
        let normal = normals.interpolated.normalize_or(normals.geometric);
        let [tangent, binormal] = mapped.tangent_frame(normal);
        let ray = V3 { x: hits.heading.dot(tangent), y: -hits.heading.dot(binormal), z: hits.heading.dot(normal) };
        let ray = ray.normalize_or(V3::splat(simd, Vec3A::Z));
        let reach = [ray.x * self.reach.x, ray.y * self.reach.y];
        let depth = match self.layers {
            None => self.depth_along(mapped, reach, splat(simd, 0.0)),
            Some([fewest, most]) => {
                let layers = lerp(splat(simd, most), splat(simd, fewest), ray.z.abs()).max(1.0).min(MOST_LAYERS);
                self.march(mapped, reach, layers.recip())
            }
        };
        [reach[0].mul_add(depth, start[0]), reach[1].mul_add(depth, start[1])]
    }

    /// The depth at which each ray first goes under the relief.
    #[inline(always)]
    fn march<S: Simd>(&self, mapped: &MappedHits<'_, S>, reach: [F<S>; 2], step: F<S>) -> F<S> {
        let simd = step.simd;
        let (mut depth, mut found, mut open) = (splat(simd, 0.0), splat(simd, 0.0), mapped.hits.lanes);
        let mut gap_before = splat(simd, 1e9);
        for _ in 0..MOST_LAYERS as u32 + 2 {
            let gap = self.depth_along(mapped, reach, depth) - depth;
            let back = saturate(gap / (gap - gap_before).min(-1e-9));
            found = mask(simd, open).select(step.mul_add(-back, depth), found);
            open &= bits(gap.simd_gt(0.0));
            if open == 0 {
                break;
            }
            (depth, gap_before) = (depth + step, gap);
        }
        found
    }

    /// The relief's depth, where the rays have sunk to `depth`.
    #[inline(always)]
    fn depth_along<S: Simd>(&self, mapped: &MappedHits<'_, S>, reach: [F<S>; 2], depth: F<S>) -> F<S> {
        let (simd, [u, v]) = (depth.simd, mapped.lookup.uv);
        let red = match &self.texture {
            Some(texture) => {
                let lookup = Lookup { uv: [reach[0].mul_add(depth, u), reach[1].mul_add(depth, v)], ..mapped.lookup };
                let sampler = Sampler { smooth: true, ..mapped.sampler };
                sample(simd, texture, sampler, [sampler.repeat; 2], &lookup, mapped.hits.lanes).0.x
            }
            None => splat(simd, 0.0),
        };
        if self.is_inverted { red } else { -red + 1.0 }
    }
}
