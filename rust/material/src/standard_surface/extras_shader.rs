//! The values of a standard surface that has extras.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_simd::{F, V3, mask, saturate, splat};
use glam::{Vec3A, Vec4};

use super::extras::{Detail, DistanceField, SurfaceExtras};
use super::mapping::MappedHits;
use super::shader::mapped_normal;
use super::{Mapping, StandardSurface};
use crate::blend::Blend;
use crate::interaction::{Normals, SurfaceInteraction};
use crate::surface_shader::{Lobes, Outputs, SurfaceValues};
use crate::texture::{Map, Texel, Texture};

/// What a normal map holds where it leaves the normal alone.
const FLAT: Vec4 = Vec4::new(0.5, 0.5, 1.0, 1.0);

impl SurfaceExtras {
    /// See [`SurfaceShader::evaluate`](crate::SurfaceShader::evaluate).
    #[inline(never)]
    #[simd]
    pub(super) fn evaluate<S: Simd>(
        &self,
        simd: S,
        surface: &StandardSurface,
        hits: &SurfaceInteraction<'_, S>,
        outputs: Outputs<'_, S>,
        values: &mut SurfaceValues,
    ) {
        let mapped = self.mapped(surface, hits);
        surface.write(&mapped, self.albedo_texel(surface, &mapped), outputs, values);
        let normals = match outputs {
            Outputs::Color => None,
            Outputs::Normal(normals) | Outputs::All(normals) => Some(normals),
        };
        if let Some(detail) = &self.detail {
            let own = if detail.is_on_uv2 { self.on_uv2(surface, hits) } else { mapped };
            detail.blend_over(surface, [&mapped, &own], normals, values);
        }
        if let Outputs::All(normals) = outputs {
            self.write_maps(surface, &mapped, values);
            self.write_lobes(&mapped, normals, &mut values.lobes);
        }
        if let Some(refraction) = &self.refraction {
            let index = mapped.channel(&refraction.map, &mut None).mul_add(refraction.excess, 1.0);
            values.lobes.refractive_index.set_where(mask(simd, hits.lanes), index);
        }
    }

    #[inline(never)]
    #[simd]
    pub(super) fn alpha<S: Simd>(&self, _simd: S, surface: &StandardSurface, hits: &SurfaceInteraction<'_, S>) -> F<S> {
        surface.base_color(hits, self.albedo_texel(surface, &self.mapped(surface, hits))).1
    }

    #[inline(always)]
    fn mapped<'a, S: Simd>(&self, surface: &StandardSurface, hits: &'a SurfaceInteraction<'a, S>) -> MappedHits<'a, S> {
        let mut mapped = MappedHits::new(surface, hits);
        if let Some(height_map) = self.height_map.as_ref().filter(|_| surface.mapping == Mapping::Uv) {
            mapped.lookup.uv = height_map.displaced(&mapped);
        }
        mapped
    }

    #[inline(always)]
    fn on_uv2<'a, S: Simd>(&self, surface: &StandardSurface, hits: &'a SurfaceInteraction<'a, S>) -> MappedHits<'a, S> {
        MappedHits::from_corners(hits, hits.uv2_corners(), self.uv2, surface.sampler)
    }

    #[inline(always)]
    fn albedo_texel<S: Simd>(&self, surface: &StandardSurface, mapped: &MappedHits<'_, S>) -> Option<Texel<S>> {
        let texture = surface.albedo_texture.as_ref()?;
        let texel = mapped.texel(texture);
        Some(match &self.distance_field {
            Some(field) => (V3::splat(texel.1.simd, Vec3A::ONE), field.coverage_over(mapped, texture, texel)),
            None => texel,
        })
    }

    /// The textures that change values which every surface has.
    #[inline(always)]
    fn write_maps<S: Simd>(&self, surface: &StandardSurface, mapped: &MappedHits<'_, S>, values: &mut SurfaceValues) {
        let simd = mapped.hits.minification.simd;
        let (chosen, white) = (mask(simd, mapped.hits.lanes), V3::splat(simd, Vec3A::ONE));
        if self.emission_on_uv2.is_some() || self.occlusion_on_uv2.is_some() {
            let second = self.on_uv2(surface, mapped.hits);
            if let Some(Map { texture, weights }) = &self.emission_on_uv2 {
                let added = second.texel(texture).0 * V3::splat(simd, *weights);
                values.emission.set_where(chosen, values.emission.get(simd) + added);
            }
            if self.occlusion_on_uv2.is_some() {
                surface.write_occlusion(chosen, second.channel(&self.occlusion_on_uv2, &mut None), values);
            }
        }
        if let Some(texture) = &self.rim_map {
            let texel = mapped.texel(texture).0;
            let tinted = white.lerp(values.albedo.get(simd), texel.y * surface.rim_tint);
            values.rim.set_where(chosen, tinted * (texel.x * surface.rim));
        }
        if let Some(texture) = &self.backlight_map {
            values.backlight.set_where(chosen, mapped.texel(texture).0 + V3::splat(simd, surface.backlight));
        }
    }

    #[inline(always)]
    fn write_lobes<S: Simd>(&self, mapped: &MappedHits<'_, S>, normals: &Normals<S>, lobes: &mut Lobes) {
        let simd = normals.side.simd;
        let chosen = mask(simd, mapped.hits.lanes);
        if let Some(clearcoat) = &self.clearcoat {
            let texel = texel_or(mapped, &clearcoat.map, Vec4::ONE).0;
            lobes.clearcoat.set_where(chosen, texel.x * clearcoat.amount);
            lobes.clearcoat_roughness.set_where(chosen, texel.y * clearcoat.roughness);
        }
        if let Some(anisotropy) = &self.anisotropy {
            let (flow, share) = texel_or(mapped, &anisotropy.flow_map, Vec4::new(1.0, 0.5, 0.0, 1.0));
            let [tangent, binormal] = mapped.tangent_frame(normals.interpolated.normalize_or(normals.geometric));
            let (amount, turned) =
                (share * anisotropy.amount, (tangent * (flow.x - 0.5)).add_scaled(binormal, flow.y - 0.5));
            lobes.anisotropy.set_where(chosen, amount);
            // As in Godot, a negative amount does not follow the flow map.
            lobes.flow.set_where(chosen, V3::select(amount.simd_gt(0.01), turned.normalize_or(tangent), tangent));
        }
        let Some(subsurface) = &self.subsurface else { return };
        let strength = texel_or(mapped, &subsurface.map, Vec4::ONE).0.x * subsurface.strength;
        lobes.subsurface.set_where(chosen, strength);
        if let Some(transmittance) = &subsurface.transmittance {
            let ((texel, alpha), color) = (texel_or(mapped, &transmittance.map, Vec4::ONE), transmittance.color);
            let tint = if subsurface.is_skin {
                V3::splat(simd, Vec3A::ONE)
            } else {
                texel * V3::splat(simd, color.truncate())
            };
            lobes.transmittance.set_where(chosen, tint * (alpha * color.w * strength));
            lobes.transmittance_depth.set_where(chosen, splat(simd, transmittance.depth));
            lobes.transmittance_boost.set_where(chosen, splat(simd, transmittance.boost));
        }
    }
}

#[inline(always)]
fn texel_or<S: Simd>(mapped: &MappedHits<'_, S>, texture: &Option<Arc<Texture>>, missing: Vec4) -> Texel<S> {
    let simd = mapped.hits.minification.simd;
    match texture {
        Some(texture) => mapped.texel(texture),
        None => (V3::splat(simd, missing.truncate()), splat(simd, missing.w)),
    }
}

impl Detail {
    /// `own` is for its albedo and normal map. Its mask is mapped as the surface is.
    #[inline(always)]
    fn blend_over<S: Simd>(
        &self,
        surface: &StandardSurface,
        [mapped, own]: [&MappedHits<'_, S>; 2],
        normals: Option<&Normals<S>>,
        values: &mut SurfaceValues,
    ) {
        let (color, alpha) = texel_or(own, &self.albedo, Vec4::ONE);
        let (simd, share) = (alpha.simd, alpha * texel_or(mapped, &self.mask, Vec4::ONE).0.x);
        let (chosen, under) = (mask(simd, mapped.hits.lanes), values.albedo.get(simd));
        let blended = match self.blend {
            Blend::Mix | Blend::Premultiplied => color,
            Blend::Add => under + color,
            Blend::Subtract => under - color,
            Blend::Multiply => under * color,
        };
        values.albedo.set_where(chosen, under.lerp(blended, share));
        if let Some(normals) = normals {
            let under = match &surface.normal_map {
                Some(map) => mapped.texel(&map.texture).0,
                None => V3::splat(simd, FLAT.truncate()),
            };
            let texel = under.lerp(texel_or(own, &self.normal, FLAT).0, share);
            // Where either set is triplanar, so are the tangents.
            let frame = if surface.mapping == Mapping::Uv { own } else { mapped };
            values.normal.set_where(chosen, mapped_normal(normals, frame, texel, self.normal_scale));
        }
    }
}

impl DistanceField {
    /// As [`coverage`](Self::coverage), with an edge that is one footprint wide.
    #[inline(always)]
    fn coverage_over<S: Simd>(&self, mapped: &MappedHits<'_, S>, texture: &Texture, texel: Texel<S>) -> F<S> {
        let ((V3 { x, y, z }, alpha), [across, down]) = (texel, mapped.lookup.slopes);
        let (median, size) = (x.min(y).max(x.max(y).min(z)), texture.size().as_vec2());
        let mut sharpness = splat(x.simd, 0.0);
        for axis in 0..2 {
            let texels = ((across[axis].abs() + down[axis].abs()) * size[axis]).max(1e-4);
            sharpness += texels.recip() * (0.5 * self.range);
        }
        saturate(match self.outline > 0.0 {
            true => (median.min(alpha) + (self.outline - 0.5)) * sharpness.max(1.0),
            false => (median - 0.5).mul_add(sharpness.max(1.0), 0.5),
        })
    }
}
