//! What a surface is made of, in the terms of Godot's `BaseMaterial3D`.

use std::sync::{Arc, LazyLock};

use geodesic_blob::{Digest, Digester};
use geodesic_terrain::palette;
use glam::{Vec3, Vec4};

use crate::color::{finite, finite_color};
use crate::texture::{Sampler, Texels, Texture};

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

    /// For a ray that runs the other way.
    pub fn reversed(self) -> Self {
        match self {
            Self::Back => Self::Front,
            Self::Front => Self::Back,
            Self::Disabled => Self::Disabled,
        }
    }
}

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

/// Whether the mesh's colours, times the instance's tint, multiply the albedo and alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VertexColor {
    Ignored,
    Linear,
    Srgb,
}

/// How a surface's colour and alpha combine with what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    Mix,
    Add,
    Subtract,
    Multiply,
    Premultiplied,
}

/// What alpha does. All but `Opaque` are thresholds on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coverage {
    Opaque,
    /// Rays pass where alpha is below this.
    Cutout(f32),
    /// It casts a shadow where alpha is at least `shadow_from`, if that is given.
    Blended {
        blend: Blend,
        shadow_from: Option<f32>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diffuse {
    Burley,
    Lambert,
    Wrap,
    Toon,
}

/// The highlights of lights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gloss {
    Ggx,
    Toon,
    Off,
}

/// A texture, and the weights by which its channels count.
#[derive(Clone)]
pub struct Map<W> {
    pub texture: Arc<Texture>,
    pub weights: W,
}

/// Colours are linear. Colour textures hold [`Texels::Srgb`], the others [`Texels::Data`], or either `Linear`.
#[derive(Clone)]
pub struct Material {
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
    pub diffuse: Diffuse,
    pub gloss: Gloss,
    pub sampler: Sampler,
    pub mapping: Mapping,
    /// Z counts only for a triplanar mapping.
    pub uv_scale: Vec3,
    pub uv_offset: Vec3,
    pub cull: Cull,
    pub coverage: Coverage,
    /// Of blended surfaces in one place, the one of higher rank is in front.
    pub rank: i32,
    pub unshaded: bool,
    pub takes_shadows: bool,
    pub takes_ambient: bool,
    pub takes_fog: bool,
    /// It stands in for a shader, so Godot's own picture of it is truer.
    pub is_stand_in: bool,
}

impl Default for Material {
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
            diffuse: Diffuse::Lambert,
            gloss: Gloss::Ggx,
            sampler: Sampler::TRILINEAR,
            mapping: Mapping::Uv,
            uv_scale: Vec3::ONE,
            uv_offset: Vec3::ZERO,
            cull: Cull::Back,
            coverage: Coverage::Opaque,
            rank: 0,
            unshaded: false,
            takes_shadows: true,
            takes_ambient: true,
            takes_fog: true,
            is_stand_in: false,
        }
    }
}

impl Material {
    /// Below this alpha a blended surface stops no ray.
    pub const CLEAR: f32 = 0.5 / 255.0;

    /// A surface that scatters light evenly, and mirrors none.
    pub fn matte(albedo: Vec3) -> Self {
        Self { albedo, roughness: 1.0, metallic: 0.0, specular: 0.0, ..Self::default() }
    }

    /// For a surface that an instance leaves out.
    pub fn invisible() -> Self {
        Self { alpha: 0.0, coverage: Coverage::Cutout(0.5), ..Self::default() }
    }

    /// Terrain's default colours, spread over a range of local heights.
    pub fn of_terrain(range: (f32, f32)) -> Self {
        static PALETTE: LazyLock<Option<Arc<Texture>>> = LazyLock::new(|| {
            Texture::new(palette::SIDE, palette::SIDE, Texels::Srgb(palette::texels())).ok().map(Arc::new)
        });
        let (scale, offset) = palette::across(range);
        Self {
            albedo_texture: PALETTE.clone(),
            sampler: Sampler { repeat: false, ..Sampler::TRILINEAR },
            mapping: Mapping::HeightAndSlope,
            uv_scale: Vec3::new(scale, 1.0, 1.0),
            uv_offset: Vec3::X * offset,
            ..Self::matte(Vec3::ONE)
        }
    }

    /// The least alpha that stops a single ray, if there is one that does not.
    #[inline]
    pub fn solid_from(&self) -> Option<f32> {
        match self.coverage {
            Coverage::Opaque => None,
            Coverage::Cutout(threshold) => Some(threshold),
            Coverage::Blended { .. } => Some(Self::CLEAR),
        }
    }

    pub(crate) fn finite(self) -> Self {
        let share = |value| finite(value).clamp(0.0, 1.0);
        Self {
            albedo: finite_color(self.albedo),
            alpha: finite(self.alpha),
            roughness: share(self.roughness),
            metallic: share(self.metallic),
            specular: finite(self.specular),
            emission: finite_color(self.emission),
            ..self
        }
    }

    pub fn digest(&self) -> Digest {
        let mapping = match self.mapping {
            Mapping::Uv => [0.0, 0.0],
            Mapping::HeightAndSlope => [1.0, 0.0],
            Mapping::Triplanar { sharpness, is_in_world } => [2.0 + f32::from(is_in_world), sharpness],
        };
        let coverage = match self.coverage {
            Coverage::Opaque => [-2.0, 0.0],
            Coverage::Cutout(threshold) => [-1.0, threshold],
            Coverage::Blended { blend, shadow_from } => [f32::from(blend as u8), shadow_from.unwrap_or(f32::MAX)],
        };
        let colors = [self.albedo, self.emission, self.backlight, self.uv_scale, self.uv_offset];
        let Sampler { repeat, smooth, mipmaps, anisotropy } = self.sampler;
        let mut digester = Digester::new("material");
        digester
            .floats(colors.map(|color| color.to_array()).as_flattened())
            .floats([mapping, coverage, [self.rim, self.rim_tint], [self.alpha, self.rank as f32]].as_flattened())
            .floats(&[self.roughness, self.metallic, self.specular, self.occlusion_of_light])
            .slice(&[repeat, smooth, mipmaps, self.unshaded, self.is_stand_in])
            .slice(&[self.takes_shadows, self.takes_ambient, self.takes_fog])
            .slice(&[self.cull as u8, self.vertex_color as u8, self.diffuse as u8, self.gloss as u8, anisotropy])
            .digest(self.albedo_texture.as_deref().map(Texture::digest));
        hash_map(&mut digester, &self.normal_map, Vec4::splat);
        hash_map(&mut digester, &self.emission_map, |weights| weights.extend(0.0));
        for map in [&self.roughness_map, &self.metallic_map, &self.occlusion_map] {
            hash_map(&mut digester, map, |weights| weights);
        }
        digester.finish()
    }
}

pub(crate) fn hash_map<W: Copy>(digester: &mut Digester, map: &Option<Map<W>>, widen: fn(W) -> Vec4) {
    digester.digest(map.as_ref().map(|map| map.texture.digest()));
    if let Some(map) = map {
        digester.floats(&widen(map.weights).to_array());
    }
}
