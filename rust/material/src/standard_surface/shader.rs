//! A standard surface's values at hits.

use fearless_simd::prelude::*;
use geodesic_simd::{F, V3, mask, splat};
use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::mapping::MappedHits;
use super::{Mapping, StandardSurface, VertexColor};
use crate::color::srgb_to_linear;
use crate::interaction::{Normals, ShapeInstance, SurfaceInteraction};
use crate::surface_shader::{Outputs, SurfaceFeatures, SurfaceShader, SurfaceValues};
use crate::texture::{Map, Texel};

impl SurfaceShader for StandardSurface {
    #[inline(always)]
    fn features(&self) -> SurfaceFeatures {
        SurfaceFeatures {
            changes_normal: self.normal_map.is_some(),
            may_be_glossy: self.roughness < 1.0 || self.roughness_map.is_some(),
            has_rim_or_backlight: self.rim != 0.0 || self.backlight != Vec3::ZERO,
        }
    }

    #[inline(always)]
    fn evaluate<S: Simd>(&self, hits: &SurfaceInteraction<'_, S>, outputs: Outputs<'_, S>, values: &mut SurfaceValues) {
        let (simd, mapped) = (hits.minification.simd, MappedHits::new(self, hits));
        let (chosen, one) = (mask(simd, hits.lanes), splat(simd, 1.0));
        let (albedo, alpha) = self.base_color(hits, &mapped);
        values.albedo.set_where(chosen, albedo);
        values.alpha.set_where(chosen, alpha);

        let (Outputs::Normal(normals) | Outputs::All(normals)) = outputs else { return };
        values.normal.set_where(chosen, self.normal(normals, &mapped));

        let Outputs::All(_) = outputs else { return };
        let mut last = None;
        values.roughness.set_where(chosen, mapped.channel(&self.roughness_map, &mut last) * self.roughness);
        values.metallic.set_where(chosen, mapped.channel(&self.metallic_map, &mut last) * self.metallic);
        values.specular.set_where(chosen, splat(simd, self.specular));
        let occlusion = mapped.channel(&self.occlusion_map, &mut last);
        values.occlusion.set_where(chosen, occlusion);
        values.light_occlusion.set_where(chosen, (occlusion - 1.0).mul_add(self.occlusion_of_light, 1.0));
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
    fn alpha<S: Simd>(&self, hits: &SurfaceInteraction<'_, S>) -> F<S> {
        self.base_color(hits, &MappedHits::new(self, hits)).1
    }

    fn alpha_at(&self, instance: &ShapeInstance<'_>, triangle: u32, weights: Vec3) -> f32 {
        let mean = |values: [Vec4; 3]| values[0] * weights.x + values[1] * weights.y + values[2] * weights.z;
        let mut alpha = self.alpha;
        if self.vertex_color != VertexColor::Ignored {
            alpha *= mean(instance.shape.colors(triangle)).w * instance.tint.w;
        }
        if let Some(texture) = &self.albedo_texture {
            let at = |uv: Vec2| texture.level(0).sample(uv, self.sampler).w;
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
    /// The albedo and alpha.
    #[inline(always)]
    fn base_color<S: Simd>(&self, hits: &SurfaceInteraction<'_, S>, mapped: &MappedHits<'_, S>) -> Texel<S> {
        let simd = hits.minification.simd;
        let (mut albedo, mut alpha) = (V3::splat(simd, self.albedo), splat(simd, self.alpha));
        if let Some(texture) = &self.albedo_texture {
            let texel = mapped.texel(texture);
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
        let (simd, front) = (normals.side.simd, normals.interpolated.normalize_or(normals.geometric));
        let normal = front * normals.side;
        let Some(Map { texture, weights: scale }) = &self.normal_map else { return normal };
        let ([red, green], texel) = (mapped.tangent_frame(front), mapped.texel(texture).0);
        let (x, y) = (texel.x.mul_add(2.0, -1.0), texel.y.mul_add(2.0, -1.0));
        let z = (splat(simd, 1.0) - x.mul_add(x, y * y)).max(0.0).sqrt();
        normal.lerp((normal * z).add_scaled(red, x).add_scaled(green, y), splat(simd, *scale)).normalize_or(normal)
    }
}
