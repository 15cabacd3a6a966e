use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::digest::{Digest, Digester};
use crate::texture::{Sampler, Texture, finite_color};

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

/// A diffuse surface. Colours are linear.
#[derive(Clone)]
pub struct Material {
    pub albedo: Vec3,
    pub albedo_texture: Option<Arc<Texture>>,
    pub sampler: Sampler,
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
            uv_scale: Vec2::ONE,
            uv_offset: Vec2::ZERO,
            emission: Vec3::ZERO,
            unshaded: false,
            cull: Cull::Back,
        }
    }
}

impl Material {
    pub(crate) fn finite(self) -> Self {
        Self { albedo: finite_color(self.albedo), emission: finite_color(self.emission), ..self }
    }

    pub fn digest(&self) -> Digest {
        Digester::new("material")
            .floats(&self.albedo.to_array())
            .floats(&self.emission.to_array())
            .floats(&[self.uv_scale.x, self.uv_scale.y, self.uv_offset.x, self.uv_offset.y])
            .slice(&[self.sampler.repeat, self.sampler.smooth, self.unshaded])
            .slice(&[self.cull as u8])
            .digest(self.albedo_texture.as_deref().map(Texture::digest))
            .finish()
    }
}
