//! Fog that lights shine into, and the volumes that make it thicker or thinner.

use geodesic_blob::Digester;
use geodesic_geometry::Placement;
use glam::Vec3;

use crate::digest_fields;
use crate::digestible::{Digestible, Hashed};
use crate::shader::BoundShader;
use crate::texture::VolumeTexture;

/// The `volumetric_fog_*` properties of an Environment, and the project's settings for them. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VolumetricFog {
    pub density: f32,
    pub albedo: Vec3,
    pub emission: Vec3,
    pub anisotropy: f32,
    /// The plain ambient light that it takes, and the factor on the sky's light.
    pub ambient_color: Vec3,
    pub sky_inject: f32,
    pub gi_inject: f32,
    pub sky_affect: f32,
    /// The depth at which it ends.
    pub length: f32,
    /// A slice's depth grows as its number to this power.
    pub detail_spread: f32,
    /// The mean number of cells across the picture and down it, and the number of slices.
    pub columns: u32,
    pub slices: u32,
    /// Each slice is blurred.
    pub is_filtered: bool,
}

digest_fields!(VolumetricFog: density, albedo, emission, anisotropy, ambient_color, sky_inject, gi_inject, sky_affect,
    length, detail_spread, columns, slices, is_filtered);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FogShape {
    Ellipsoid,
    Cone,
    Cylinder,
    Box,
    World,
}

/// A `FogVolume` with its `FogMaterial`.
#[derive(Clone, PartialEq)]
pub struct FogVolume {
    pub placement: Placement,
    pub shape: FogShape,
    pub half_size: Vec3,
    /// It is added to the fog's own, and may be negative.
    pub density: f32,
    pub albedo: Vec3,
    pub emission: Vec3,
    pub height_falloff: f32,
    pub edge_fade: f32,
    pub density_texture: Option<Hashed<VolumeTexture<f32>>>,
    /// Its render layers.
    pub seen_by: u32,
    /// It takes the place of the material.
    pub shader: Option<BoundShader>,
}

digest_fields!(FogVolume: placement, shape, half_size, density, albedo, emission, height_falloff, edge_fade,
    density_texture, seen_by, shader);

impl Digestible for FogShape {
    fn add_to(&self, digester: &mut Digester) {
        (*self as u32).add_to(digester);
    }
}
