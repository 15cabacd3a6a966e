//! The surface of Godot's `BaseMaterial3D`: constants, multiplied by textures.

mod extras;
mod extras_shader;
mod mapping;
mod parallax;
mod shader;

use std::sync::Arc;

pub use extras::{
    Anisotropy, Clearcoat, Detail, DistanceField, HeightMap, Refraction, Subsurface, SurfaceExtras, Transmittance,
};
use geodesic_blob::Digester;
use geodesic_geometry::{finite, finite_vec3};
use glam::{Vec3, Vec4};

use crate::digestible::Digestible;
use crate::texture::{Map, Sampler, Texture};

/// What picks a point's place in the textures, before `uv_scale` and `uv_offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mapping {
    Uv,
    /// Its local Y, and one less the Y of its normal in the world.
    HeightAndSlope,
    /// Its position, seen along each axis and blended by the normal to the power of `sharpness`.
    Triplanar {
        sharpness: f32,
        is_in_world: bool,
    },
}

impl Mapping {
    pub(crate) fn numbers(self) -> [f32; 2] {
        match self {
            Self::Uv => [0.0, 0.0],
            Self::HeightAndSlope => [1.0, 0.0],
            Self::Triplanar { sharpness, is_in_world } => [2.0 + f32::from(is_in_world), sharpness],
        }
    }
}

/// A mapping, with the scale and offset that follow it.
#[derive(Clone, Copy)]
pub struct UvSet {
    pub mapping: Mapping,
    pub scale: Vec3,
    pub offset: Vec3,
}

impl Default for UvSet {
    fn default() -> Self {
        Self { mapping: Mapping::Uv, scale: Vec3::ONE, offset: Vec3::ZERO }
    }
}

impl Digestible for UvSet {
    fn add_to(&self, digester: &mut Digester) {
        let Self { mapping, scale, offset } = *self;
        [scale, offset].add_to(digester.floats(&mapping.numbers()));
    }
}

/// Whether the mesh's colours, times the instance's tint, multiply the albedo and alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VertexColor {
    Ignored,
    Linear,
    Srgb,
}

/// Colours are linear. Colour textures hold sRGB texels and the others data, or either holds floats.
#[derive(Clone)]
pub struct StandardSurface {
    pub albedo: Vec3,
    pub alpha: f32,
    pub albedo_texture: Option<Arc<Texture>>,
    pub vertex_color: VertexColor,
    /// Its weight is the normal scale. Only red and green are read.
    pub normal_map: Option<Map<f32>>,
    /// Each of these two is multiplied by its map.
    pub roughness: f32,
    pub roughness_map: Option<Map<Vec4>>,
    pub metallic: f32,
    pub metallic_map: Option<Map<Vec4>>,
    pub specular: f32,
    pub occlusion_map: Option<Map<Vec4>>,
    /// The share of the occlusion that darkens direct light too.
    pub occlusion_of_light: f32,
    /// The map is added to this.
    pub emission: Vec3,
    pub emission_map: Option<Map<Vec3>>,
    pub rim: f32,
    pub rim_tint: f32,
    pub backlight: Vec3,
    pub sampler: Sampler,
    pub mapping: Mapping,
    /// Z counts only for a triplanar mapping.
    pub uv_scale: Vec3,
    pub uv_offset: Vec3,
    pub extras: Option<Arc<SurfaceExtras>>,
}

impl Default for StandardSurface {
    /// The grey that Godot gives a surface with no material.
    fn default() -> Self {
        Self {
            albedo: Vec3::splat(0.6),
            alpha: 1.0,
            albedo_texture: None,
            vertex_color: VertexColor::Ignored,
            normal_map: None,
            roughness: 0.8,
            roughness_map: None,
            metallic: 0.2,
            metallic_map: None,
            specular: 0.5,
            occlusion_map: None,
            occlusion_of_light: 0.0,
            emission: Vec3::ZERO,
            emission_map: None,
            rim: 0.0,
            rim_tint: 0.0,
            backlight: Vec3::ZERO,
            sampler: Sampler::TRILINEAR,
            mapping: Mapping::Uv,
            uv_scale: Vec3::ONE,
            uv_offset: Vec3::ZERO,
            extras: None,
        }
    }
}

impl StandardSurface {
    /// It scatters light evenly, and mirrors none.
    pub fn matte(albedo: Vec3) -> Self {
        Self { albedo, roughness: 1.0, metallic: 0.0, specular: 0.0, ..Self::default() }
    }

    /// Its extras, which it is given if it has none.
    pub fn extras_mut(&mut self) -> &mut SurfaceExtras {
        Arc::make_mut(self.extras.get_or_insert_default())
    }

    pub(crate) fn finite(self) -> Self {
        let share = |value| finite(value).clamp(0.0, 1.0);
        Self {
            albedo: finite_vec3(self.albedo),
            alpha: finite(self.alpha),
            roughness: share(self.roughness),
            metallic: share(self.metallic),
            specular: finite(self.specular),
            emission: finite_vec3(self.emission),
            ..self
        }
    }
}
