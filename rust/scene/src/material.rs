use std::sync::{Arc, LazyLock};

use geodesic_blob::{Digest, Digester};
use geodesic_terrain::palette;
use glam::{Vec2, Vec3};

use crate::texture::{Sampler, Texels, Texture, finite_color};

/// Which faces rays pass through. A face's front is where its corners run clockwise in the mesh's own space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cull {
    Back,
    Front,
    Disabled,
}

impl Cull {
    pub fn hides(self, front_face: bool) -> bool {
        self == if front_face { Self::Front } else { Self::Back }
    }
}

/// What picks a point's place in the albedo texture, before `uv_scale` and `uv_offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mapping {
    Uv,
    /// Its local Y, and one less the Y of its normal in the world.
    HeightAndSlope,
}

/// A diffuse surface. Colours are linear.
#[derive(Clone)]
pub struct Material {
    pub albedo: Vec3,
    pub albedo_texture: Option<Arc<Texture>>,
    pub sampler: Sampler,
    pub mapping: Mapping,
    pub uv_scale: Vec2,
    pub uv_offset: Vec2,
    pub emission: Vec3,
    pub unshaded: bool,
    pub cull: Cull,
}

impl Default for Material {
    /// The grey that Godot gives a surface with no material.
    fn default() -> Self {
        Self {
            albedo: Vec3::splat(0.6),
            albedo_texture: None,
            sampler: Sampler { repeat: true, smooth: true },
            mapping: Mapping::Uv,
            uv_scale: Vec2::ONE,
            uv_offset: Vec2::ZERO,
            emission: Vec3::ZERO,
            unshaded: false,
            cull: Cull::Back,
        }
    }
}

impl Material {
    /// Terrain's default colours, spread over a range of local heights.
    pub fn of_terrain(range: (f32, f32)) -> Self {
        static PALETTE: LazyLock<Option<Arc<Texture>>> = LazyLock::new(|| {
            Texture::new(palette::SIDE, palette::SIDE, Texels::Srgb(palette::texels())).ok().map(Arc::new)
        });
        let (scale, offset) = palette::across(range);
        Self {
            albedo: Vec3::ONE,
            albedo_texture: PALETTE.clone(),
            sampler: Sampler { repeat: false, smooth: true },
            mapping: Mapping::HeightAndSlope,
            uv_scale: Vec2::new(scale, 1.0),
            uv_offset: Vec2::new(offset, 0.0),
            ..Self::default()
        }
    }

    pub(crate) fn finite(self) -> Self {
        Self { albedo: finite_color(self.albedo), emission: finite_color(self.emission), ..self }
    }

    pub fn digest(&self) -> Digest {
        Digester::new(if self.mapping == Mapping::Uv { "material" } else { "terrain material" })
            .floats(&self.albedo.to_array())
            .floats(&self.emission.to_array())
            .floats(&[self.uv_scale.x, self.uv_scale.y, self.uv_offset.x, self.uv_offset.y])
            .slice(&[self.sampler.repeat, self.sampler.smooth, self.unshaded])
            .slice(&[self.cull as u8])
            .digest(self.albedo_texture.as_deref().map(Texture::digest))
            .finish()
    }
}
