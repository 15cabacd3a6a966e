//! Paints decals onto the surfaces that rays have hit.

use fearless_simd::prelude::*;
use geodesic_material::{Lookup, Texel, Texture, sample};
use geodesic_simd::{Bits, V3, bits, exp2, lerp, log2, mask, smoothstep, splat};
use geodesic_trace::RayResults;
use glam::Vec3A;

use crate::placed_decal::PlacedDecal;
use crate::surfaces::Surfaces;

impl PlacedDecal {
    #[inline(always)]
    pub fn paint<S: Simd>(&self, simd: S, results: &RayResults, lanes: Bits, surfaces: &mut Surfaces) {
        let (decal, local) = (&self.decal, self.frame.points(results.vector.get(simd)));
        let lanes = lanes & bits(local.max_abs().simd_le(1.0)) & surfaces.in_layers(simd, decal.layers);
        if lanes == 0 {
            return;
        }
        let [below, above] = decal.height_fades;
        let exponent = local.y.simd_gt(0.0).select(splat(simd, above), splat(simd, below));
        let mut fade = exp2(log2(-local.y.abs() + 1.0) * exponent);
        if decal.normal_fade > 0.0 {
            let upness = surfaces.geometry.normal.get(simd).dot(V3::splat(simd, self.axes.y_axis)).mul_add(0.5, 0.5);
            fade *= smoothstep((upness - decal.normal_fade) * (1.0 - decal.normal_fade).max(1e-6).recip());
        }
        let [across, down] = surfaces.geometry.slopes(simd, results);
        let (across, down) = (across.transformed(&self.frame.matrix), down.transformed(&self.frame.matrix));
        let lookup = Lookup {
            uv: [local.x.mul_add(0.5, 0.5), local.z.mul_add(0.5, 0.5)],
            slopes: [[across.x * 0.5, across.z * 0.5], [down.x * 0.5, down.z * 0.5]],
            // Godot makes mip levels for every decal.
            minification: splat(simd, f32::from(decal.sampler.mipmaps)),
        };
        let (chosen, values, tint) =
            (mask(simd, lanes), &mut surfaces.values, V3::splat(simd, decal.modulate.truncate()));
        if let Some(texture) = &decal.emission {
            let added = self.texel(texture, &lookup, lanes).0 * tint;
            values
                .emission
                .set_where(chosen, values.emission.get(simd).add_scaled(added, fade * decal.emission_energy));
        }
        let Some(texture) = &decal.albedo else { return };
        let (color, alpha) = self.texel(texture, &lookup, lanes);
        let share = alpha * fade * decal.modulate.w;
        values.albedo.set_where(chosen, values.albedo.get(simd).lerp(color * tint, share * decal.albedo_mix));
        if let Some(texture) = &decal.normal {
            let texel = self.texel(texture, &lookup, lanes).0;
            let (x, z) = (texel.x.mul_add(2.0, -1.0), texel.y.mul_add(-2.0, 1.0));
            let own = V3 { x, y: (-x.mul_add(x, z * z) + 1.0).max(0.0).sqrt(), z }.transformed(&self.axes);
            let normal = values.normal.get(simd).lerp(own, share).normalize_or(V3::splat(simd, Vec3A::Y));
            values.normal.set_where(chosen, normal);
        }
        if let Some(texture) = &decal.orm {
            let V3 { x, y, z } = self.texel(texture, &lookup, lanes).0;
            for (value, own) in [(&mut values.occlusion, x), (&mut values.roughness, y), (&mut values.metallic, z)] {
                value.set_where(chosen, lerp(value.get(simd), own, share));
            }
        }
    }

    #[inline(always)]
    fn texel<S: Simd>(&self, texture: &Texture, lookup: &Lookup<S>, lanes: Bits) -> Texel<S> {
        sample(lookup.minification.simd, texture, self.decal.sampler, [false; 2], lookup, lanes)
    }
}
