//! A standard surface's values at hits.

use fearless_simd::prelude::*;
use geodesic_simd::{F, Mask, V3, mask, splat};
use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::mapping::MappedHits;
use super::{Mapping, StandardSurface, VertexColor};
use crate::color::srgb_to_linear;
use crate::interaction::{Normals, ShapeInstance, SurfaceInteraction};
use crate::surface_shader::{Outputs, Sight, SurfaceFeatures, SurfaceShader, SurfaceValues};
use crate::texture::{Map, Texel};

impl SurfaceShader for StandardSurface {
    #[inline(always)]
    fn features(&self) -> SurfaceFeatures {
        let plain = SurfaceFeatures {
            changes_normal: self.normal_map.is_some(),
            least_roughness: if self.roughness_map.is_some() { 0.0 } else { self.roughness },
            has_rim_or_backlight: self.rim != 0.0 || self.backlight != Vec3::ZERO,
            has_clearcoat: false,
            has_anisotropy: false,
            has_subsurface: false,
            has_transmittance: false,
            is_skin: false,
            has_own_fog: false,
            has_own_indirect_light: false,
            depends_on_view: self.rim != 0.0,
            depends_on_screen: false,
        };
        let Some(extras) = &self.extras else { return plain };
        let subsurface = extras.subsurface.as_ref();
        SurfaceFeatures {
            changes_normal: plain.changes_normal || extras.detail.is_some(),
            has_rim_or_backlight: plain.has_rim_or_backlight || extras.backlight_map.is_some(),
            has_clearcoat: extras.clearcoat.is_some(),
            has_anisotropy: extras.anisotropy.is_some(),
            has_subsurface: subsurface.is_some(),
            has_transmittance: subsurface.is_some_and(|it| it.transmittance.is_some()),
            is_skin: subsurface.is_some_and(|it| it.is_skin),
            depends_on_view: plain.depends_on_view || extras.height_map.is_some() || extras.clearcoat.is_some(),
            ..plain
        }
    }

    #[inline(always)]
    fn evaluate<S: Simd>(
        &self,
        hits: &SurfaceInteraction<'_, S>,
        _: &Sight<'_>,
        outputs: Outputs<'_, S>,
        values: &mut SurfaceValues,
    ) {
        if let Some(extras) = &self.extras {
            return extras.evaluate(hits.minification.simd, self, hits, outputs, values);
        }
        let mapped = MappedHits::new(self, hits);
        self.write(&mapped, self.albedo_texel(&mapped), outputs, values);
    }

    #[inline(always)]
    fn alpha<S: Simd>(&self, hits: &SurfaceInteraction<'_, S>, _: &Sight<'_>) -> F<S> {
        if let Some(extras) = &self.extras {
            return extras.alpha(hits.minification.simd, self, hits);
        }
        let mapped = MappedHits::new(self, hits);
        let alpha = self.albedo_texture.as_ref().map(
            #[inline(always)]
            |texture| mapped.alpha(texture),
        );
        self.base_color(
            hits,
            alpha.map(
                #[inline(always)]
                |alpha| (V3::broadcast(alpha), alpha),
            ),
        )
        .1
    }

    fn alpha_at(&self, instance: &ShapeInstance<'_>, triangle: u32, weights: Vec3) -> f32 {
        let mean = |values: [Vec4; 3]| values[0] * weights.x + values[1] * weights.y + values[2] * weights.z;
        let mut alpha = self.alpha;
        if self.vertex_color != VertexColor::Ignored {
            alpha *= mean(instance.shape.colors(triangle)).w * instance.tint.w;
        }
        if let Some(texture) = &self.albedo_texture {
            let field = self.extras.as_ref().and_then(|extras| extras.distance_field);
            let at = |uv: Vec2| {
                let texel = texture.level(0).sample(uv, self.sampler);
                field.map_or(texel.w, |field| field.coverage(texel, 1e4 * field.range))
            };
            let vertices = instance.shape.vertices(triangle);
            alpha *= if let Mapping::Triplanar { sharpness, is_in_world } = self.mapping {
                let mut position = mean(vertices.map(|vertex| vertex.position.extend(0.0))).xyz();
                let mut normal = mean(vertices.map(|vertex| vertex.normal.extend(0.0))).xyz();
                if is_in_world {
                    position = instance.world_from_object.transform_point3(position);
                    normal = instance.object_from_world.matrix3.transpose() * normal;
                }
                let shares = normal.normalize_or(Vec3::Y).abs().powf(sharpness);
                let p = (position * self.uv_scale + self.uv_offset) * Vec3::new(1.0, -1.0, 1.0);
                Vec3::new(at(Vec2::new(-p.z, p.y)), at(p.xz()), at(p.xy())).dot(shares) / shares.element_sum()
            } else {
                let uv = mean(vertices.map(|vertex| vertex.uv.extend(0.0).extend(0.0))).xy();
                at(uv * self.uv_scale.xy() + self.uv_offset.xy())
            };
        }
        alpha
    }
}

impl StandardSurface {
    /// Writes the values that every surface has. `texel` is that of the albedo texture.
    #[inline(always)]
    pub(super) fn write<S: Simd>(
        &self,
        mapped: &MappedHits<'_, S>,
        texel: Option<Texel<S>>,
        outputs: Outputs<'_, S>,
        values: &mut SurfaceValues,
    ) {
        let (hits, simd) = (mapped.hits, mapped.hits.minification.simd);
        let (chosen, one) = (mask(simd, hits.lanes), splat(simd, 1.0));
        let (albedo, alpha) = self.base_color(hits, texel);
        values.albedo.set_where(chosen, albedo);
        values.alpha.set_where(chosen, alpha);

        let (Outputs::Normal(normals) | Outputs::All(normals)) = outputs else { return };
        values.normal.set_where(chosen, self.normal(normals, mapped));

        let Outputs::All(_) = outputs else { return };
        let mut last = None;
        values.roughness.set_where(chosen, mapped.channel(&self.roughness_map, &mut last) * self.roughness);
        values.metallic.set_where(chosen, mapped.channel(&self.metallic_map, &mut last) * self.metallic);
        values.specular.set_where(chosen, splat(simd, self.specular));
        self.write_occlusion(chosen, mapped.channel(&self.occlusion_map, &mut last), values);
        let mut emission = V3::splat(simd, self.emission);
        if let Some(Map { texture, weights }) = &self.emission_map {
            emission = emission + mapped.texel(texture).0 * V3::splat(simd, *weights);
        }
        values.emission.set_where(chosen, emission);
        if self.features().has_rim_or_backlight {
            values.rim.set_where(chosen, V3::broadcast(one).lerp(albedo, one * self.rim_tint) * (one * self.rim));
            values.backlight.set_where(chosen, V3::splat(simd, self.backlight));
        }
    }

    #[inline(always)]
    pub(super) fn write_occlusion<S: Simd>(&self, chosen: Mask<S>, occlusion: F<S>, values: &mut SurfaceValues) {
        values.occlusion.set_where(chosen, occlusion);
        values.light_occlusion.set_where(chosen, (occlusion - 1.0).mul_add(self.occlusion_of_light, 1.0));
    }

    #[inline(always)]
    fn albedo_texel<S: Simd>(&self, mapped: &MappedHits<'_, S>) -> Option<Texel<S>> {
        Some(mapped.texel(self.albedo_texture.as_ref()?))
    }

    /// The albedo and alpha.
    #[inline(always)]
    pub(super) fn base_color<S: Simd>(&self, hits: &SurfaceInteraction<'_, S>, texel: Option<Texel<S>>) -> Texel<S> {
        let simd = hits.minification.simd;
        let (mut albedo, mut alpha) = (V3::splat(simd, self.albedo), splat(simd, self.alpha));
        if let Some(texel) = texel {
            (albedo, alpha) = (albedo * texel.0, alpha * texel.1);
        }
        if self.vertex_color != VertexColor::Ignored {
            let (ShapeInstance { shape, tint: &tint, .. }, is_srgb) =
                (hits.instance, self.vertex_color == VertexColor::Srgb);
            // Godot decodes at the vertices, so a gradient between them is even in linear light.
            let decoded = |color: Vec4| color.truncate().map(srgb_to_linear).extend(color.w);
            let colors =
                |triangle| shape.colors(triangle).map(|it| if is_srgb { decoded(it * tint) } else { it * tint });
            let color = hits.mix_fours(colors);
            (albedo, alpha) = (albedo * color.0, alpha * color.1);
        }
        (albedo, alpha)
    }

    #[inline(always)]
    fn normal<S: Simd>(&self, normals: &Normals<S>, mapped: &MappedHits<'_, S>) -> V3<S> {
        match &self.normal_map {
            Some(Map { texture, weights: scale }) => mapped_normal(normals, mapped, mapped.texel(texture).0, *scale),
            None => normals.shading(),
        }
    }
}

/// The normal for a normal map's `texel`.
#[inline(always)]
pub(super) fn mapped_normal<S: Simd>(
    normals: &Normals<S>,
    mapped: &MappedHits<'_, S>,
    texel: V3<S>,
    scale: f32,
) -> V3<S> {
    let (simd, front) = (normals.side.simd, normals.interpolated.normalize_or(normals.geometric));
    let (normal, [red, green]) = (front * normals.side, mapped.tangent_frame(front));
    let (x, y) = (texel.x.mul_add(2.0, -1.0), texel.y.mul_add(2.0, -1.0));
    let z = (splat(simd, 1.0) - x.mul_add(x, y * y)).max(0.0).sqrt();
    normal.lerp((normal * z).add_scaled(red, x).add_scaled(green, y), splat(simd, scale)).normalize_or(normal)
}
