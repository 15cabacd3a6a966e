//! The features that most standard surfaces lack. Each `map` multiplies the values beside it.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::UvSet;
use crate::blend::Blend;
use crate::digest_fields;
use crate::texture::{Map, Texture};

#[derive(Clone, Default)]
pub struct SurfaceExtras {
    pub uv2: UvSet,
    pub emission_on_uv2: Option<Map<Vec3>>,
    pub occlusion_on_uv2: Option<Map<Vec4>>,
    /// Red multiplies the rim, and green its tint.
    pub rim_map: Option<Arc<Texture>>,
    /// It is added to the backlight.
    pub backlight_map: Option<Arc<Texture>>,
    pub detail: Option<Detail>,
    pub height_map: Option<HeightMap>,
    pub clearcoat: Option<Clearcoat>,
    pub anisotropy: Option<Anisotropy>,
    pub subsurface: Option<Subsurface>,
    pub refraction: Option<Refraction>,
    pub distance_field: Option<DistanceField>,
}

/// A second albedo and normal map. A missing albedo or mask is white, and a missing normal map is flat.
#[derive(Clone)]
pub struct Detail {
    pub albedo: Option<Arc<Texture>>,
    pub normal: Option<Arc<Texture>>,
    /// It applies to the blend with the surface's own normal map.
    pub normal_scale: f32,
    pub mask: Option<Arc<Texture>>,
    pub blend: Blend,
    pub is_on_uv2: bool,
}

#[derive(Clone)]
pub struct HeightMap {
    /// Red is the height. Without one, the whole surface is at the greatest depth.
    pub texture: Option<Arc<Texture>>,
    /// Red is the depth instead.
    pub is_inverted: bool,
    /// How far U and V move at the greatest depth, for a view that grazes the surface. Either may be negative.
    pub reach: Vec2,
    /// For deep parallax: the steps for a view that is head-on, and for one that grazes.
    pub layers: Option<[f32; 2]>,
}

#[derive(Clone)]
pub struct Clearcoat {
    pub amount: f32,
    pub roughness: f32,
    pub map: Option<Arc<Texture>>,
}

#[derive(Clone)]
pub struct Anisotropy {
    pub amount: f32,
    /// Red and green are the direction, and alpha multiplies the amount.
    pub flow_map: Option<Arc<Texture>>,
}

#[derive(Clone)]
pub struct Subsurface {
    pub strength: f32,
    pub map: Option<Arc<Texture>>,
    pub is_skin: bool,
    pub transmittance: Option<Transmittance>,
}

#[derive(Clone)]
pub struct Transmittance {
    pub color: Vec4,
    pub map: Option<Arc<Texture>>,
    pub depth: f32,
    pub boost: f32,
}

#[derive(Clone)]
pub struct Refraction {
    /// The refractive index, less one.
    pub excess: f32,
    pub map: Option<Map<Vec4>>,
}

/// Says that the albedo texture is a multi-channel signed distance field, which gives only alpha.
#[derive(Clone, Copy)]
pub struct DistanceField {
    /// The texels over which it goes from 0 to 1.
    pub range: f32,
    /// The width of an outline, as a share of that. Zero gives the shape itself.
    pub outline: f32,
}

digest_fields!(SurfaceExtras: uv2, emission_on_uv2, occlusion_on_uv2, rim_map, backlight_map, detail, height_map,
    clearcoat, anisotropy, subsurface, refraction, distance_field);
digest_fields!(Detail: albedo, normal, normal_scale, mask, blend, is_on_uv2);
digest_fields!(HeightMap: texture, is_inverted, reach, layers);
digest_fields!(Clearcoat: amount, roughness, map);
digest_fields!(Anisotropy: amount, flow_map);
digest_fields!(Subsurface: strength, map, is_skin, transmittance);
digest_fields!(Transmittance: color, map, depth, boost);
digest_fields!(Refraction: excess, map);
digest_fields!(DistanceField: range, outline);

impl DistanceField {
    /// `outline` is in texels, and stays inside the range.
    pub fn new(range: f32, outline: f32) -> Self {
        let range = range.max(1.0);
        Self { range, outline: outline.min(range / 2.0 - 1.0).max(0.0) / range }
    }

    /// The alpha at one texel, where a pixel spans `1 / sharpness` of the range.
    pub fn coverage(&self, texel: Vec4, sharpness: f32) -> f32 {
        let median = Self::median(texel);
        let covered = match self.outline > 0.0 {
            true => (median.min(texel.w) - 0.5 + self.outline) * sharpness,
            false => (median - 0.5) * sharpness + 0.5,
        };
        covered.clamp(0.0, 1.0)
    }

    /// The distance that red, green and blue stand for.
    pub fn median(texel: Vec4) -> f32 {
        texel.x.min(texel.y).max(texel.x.max(texel.y).min(texel.z))
    }
}
