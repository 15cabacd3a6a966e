//! Where hits lie in a standard surface's textures.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_simd::{F, V3, bits, map3, mask, pow, splat};
use glam::{Mat3A, Vec3A, Vec4};

use super::{Mapping, StandardSurface, UvSet};
use crate::interaction::SurfaceInteraction;
use crate::texture::{Lookup, Map, Sampler, Texel, Texture, sample, sample_alpha};

#[derive(Clone, Copy)]
pub struct MappedHits<'a, S: Simd> {
    pub hits: &'a SurfaceInteraction<'a, S>,
    pub lookup: Lookup<S>,
    pub sampler: Sampler,
    uv_set: UvSet,
}

impl<'a, S: Simd> MappedHits<'a, S> {
    #[inline(always)]
    pub fn new(surface: &StandardSurface, hits: &'a SurfaceInteraction<'a, S>) -> Self {
        let uv_set = UvSet { mapping: surface.mapping, scale: surface.uv_scale, offset: surface.uv_offset };
        Self::from_corners(hits, (hits.first_uv, hits.uv_edges), uv_set, surface.sampler)
    }

    /// For the coordinates at each triangle's first corner, and from there to the others.
    #[inline(always)]
    pub fn from_corners(
        hits: &'a SurfaceInteraction<'a, S>,
        (first, edges): ([F<S>; 2], [[F<S>; 2]; 2]),
        uv_set: UvSet,
        sampler: Sampler,
    ) -> Self {
        let (UvSet { mapping, scale, offset }, zero) = (uv_set, splat(hits.minification.simd, 0.0));
        let mut lookup = Lookup { uv: first, slopes: [[zero; 2]; 2], minification: hits.minification };
        if mapping == Mapping::HeightAndSlope {
            let up = hits.mix(hits.normals).transformed(&hits.normal_to_world).normalize().y.abs();
            lookup.uv = [hits.mix(hits.positions).y.mul_add(scale.x, offset.x), -up + 1.0];
            return Self { hits, lookup, sampler, uv_set };
        }
        for axis in 0..2 {
            let (second, third) = (edges[0][axis] * scale[axis], edges[1][axis] * scale[axis]);
            let start = lookup.uv[axis].mul_add(scale[axis], offset[axis]);
            lookup.uv[axis] = second.mul_add(hits.weights[0], third.mul_add(hits.weights[1], start));
            for (slope, [by_second, by_third]) in lookup.slopes.iter_mut().zip(hits.slopes) {
                slope[axis] = second.mul_add(by_second, third * by_third);
            }
        }
        Self { hits, lookup, sampler, uv_set }
    }

    #[inline(always)]
    pub fn texel(&self, texture: &Texture) -> Texel<S> {
        let (simd, sampler) = (self.lookup.minification.simd, self.sampler);
        match self.uv_set.mapping {
            Mapping::Triplanar { sharpness, is_in_world } => triplanar(simd, self, texture, sharpness, is_in_world),
            _ => sample(simd, texture, sampler, [sampler.repeat; 2], &self.lookup, self.hits.lanes),
        }
    }

    #[inline(always)]
    pub fn alpha(&self, texture: &Texture) -> F<S> {
        match self.uv_set.mapping {
            Mapping::Triplanar { .. } => self.texel(texture).1,
            _ => sample_alpha(self.lookup.minification.simd, texture, self.sampler, &self.lookup, self.hits.lanes),
        }
    }

    /// One where there is no map. Maps are often channels of one texture, which is then filtered once.
    #[inline(always)]
    pub fn channel<'t>(&self, map: &'t Option<Map<Vec4>>, last: &mut Option<(&'t Texture, Texel<S>)>) -> F<S> {
        let simd = self.lookup.minification.simd;
        let Some(Map { texture, weights }) = map else { return splat(simd, 1.0) };
        let (color, alpha) = match *last {
            Some((known, texel)) if std::ptr::eq(known, &**texture) => texel,
            _ => last.insert((texture, self.texel(texture))).1,
        };
        alpha.mul_add(weights.w, color.dot(V3::splat(simd, weights.truncate())))
    }

    /// The unit directions in the world of a normal map's red and green. `normal` is that of the front face.
    #[inline(always)]
    pub fn tangent_frame(&self, normal: V3<S>) -> [V3<S>; 2] {
        let Mapping::Triplanar { is_in_world, .. } = self.uv_set.mapping else {
            return self.hits.tangent_frame(normal);
        };
        let (hits, zero) = (self.hits, V3::splat(normal.x.simd, Vec3A::ZERO));
        let V3 { x, y, z } = map3!(if is_in_world { normal } else { hits.mix(hits.normals) }, |it| it.abs());
        let (red, green) = (V3 { x: y + z, y: zero.y, z: -x }, V3 { x: zero.x, y: x + z, z: -y });
        let to_world = if is_in_world { &Mat3A::IDENTITY } else { hits.to_world };
        [red.transformed(to_world).normalize_or(zero), green.transformed(to_world).normalize_or(zero)]
    }
}

#[simd]
fn triplanar<S: Simd>(
    simd: S,
    mapped: &MappedHits<'_, S>,
    texture: &Texture,
    sharpness: f32,
    is_in_world: bool,
) -> Texel<S> {
    let MappedHits { hits, sampler, uv_set, .. } = *mapped;
    let (mut positions, zero) = (hits.positions, splat(simd, 0.0));
    let (flip, mut shares) = (V3::splat(simd, Vec3A::new(1.0, -1.0, 1.0)), hits.normals);
    let flat = (positions[2] - positions[0]).cross(positions[1] - positions[0]).normalize();
    for (position, share) in positions.iter_mut().zip(&mut shares) {
        *share = share.normalize_or(flat);
        if is_in_world {
            let origin = hits.instance.world_from_object.translation;
            *position = position.transformed(hits.to_world) + V3::splat(simd, origin);
            *share = share.transformed(&hits.normal_to_world).normalize();
        }
        *position = (*position * V3::splat(simd, uv_set.scale) + V3::splat(simd, uv_set.offset)) * flip;
        let powers = map3!(*share, |it| if sharpness == 1.0 { it.abs() } else { pow(it.abs(), sharpness) });
        *share = powers * (powers.x + powers.y + powers.z).recip();
    }
    let shares = hits.mix(shares);
    let (p, a, d) = (hits.mix(positions), hits.slope(positions, 0), hits.slope(positions, 1));
    let planes = [
        (shares.x, [-p.z, p.y], [[-a.z, a.y], [-d.z, d.y]]),
        (shares.y, [p.x, p.z], [[a.x, a.z], [d.x, d.z]]),
        (shares.z, [p.x, p.y], [[a.x, a.y], [d.x, d.y]]),
    ];
    let mut sum = (V3::broadcast(zero), zero);
    for (share, uv, slopes) in planes {
        let lanes = bits(share.simd_gt(1e-4)) & hits.lanes;
        if lanes != 0 {
            let lookup = Lookup { uv, slopes, minification: hits.minification };
            let (color, alpha) = sample(simd, texture, sampler, [sampler.repeat; 2], &lookup, lanes);
            let share = mask(simd, lanes).select(share, zero);
            sum = (sum.0.add_scaled(color, share), alpha.mul_add(share, sum.1));
        }
    }
    sum
}
