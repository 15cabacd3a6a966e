//! A material: what its surface is at each point, and its render modes.

use std::sync::{Arc, LazyLock};

use fearless_simd::Simd;
use geodesic_blob::{Digest, Digester};
use geodesic_simd::{F, splat};
use geodesic_terrain::palette;
use glam::{Vec3, Vec4};

use crate::blend::Blend;
use crate::digestible::Digestible;
use crate::fade::Fade;
use crate::interaction::{ShapeInstance, SurfaceInteraction};
use crate::shader::ShaderSurface;
use crate::standard_surface::{Mapping, StandardSurface};
use crate::surface_shader::{Outputs, Sight, SurfaceFeatures, SurfaceShader, SurfaceValues};
use crate::texture::{Map, Sampler, Texels, Texture};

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

/// What alpha does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coverage {
    Opaque,
    /// Rays pass where alpha is below this.
    Cutout(f32),
    /// Rays end on it, and what its alpha leaves comes from a refracted ray. It casts no shadow.
    Refractive,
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

#[derive(Clone)]
pub struct Material {
    /// Rendering reads these two only through [`Material::shader`].
    pub surface: StandardSurface,
    /// It takes the place of `surface`, unless it cannot be run. That one's alpha is its opacity.
    pub shader_surface: Option<Arc<ShaderSurface>>,
    pub diffuse: Diffuse,
    pub gloss: Gloss,
    pub cull: Cull,
    pub coverage: Coverage,
    /// Of blended surfaces in one place, the one of higher rank is in front.
    pub rank: i32,
    /// These two count only for a blended surface.
    pub fade: Option<Fade>,
    /// It shows through whatever is in front of it.
    pub is_on_top: bool,
    pub unshaded: bool,
    pub takes_shadows: bool,
    pub takes_ambient: bool,
    pub takes_fog: bool,
    /// It stands in for a shader, so Godot's own picture of it is truer.
    pub is_stand_in: bool,
}

impl From<StandardSurface> for Material {
    /// Opaque and lit, and seen from its front.
    fn from(surface: StandardSurface) -> Self {
        Self {
            surface,
            shader_surface: None,
            diffuse: Diffuse::Lambert,
            gloss: Gloss::Ggx,
            cull: Cull::Back,
            coverage: Coverage::Opaque,
            rank: 0,
            fade: None,
            is_on_top: false,
            unshaded: false,
            takes_shadows: true,
            takes_ambient: true,
            takes_fog: true,
            is_stand_in: false,
        }
    }
}

impl Default for Material {
    /// The grey that Godot gives a surface with no material.
    fn default() -> Self {
        StandardSurface::default().into()
    }
}

impl Material {
    /// Below this alpha a blended surface stops no ray.
    pub const CLEAR: f32 = 0.5 / 255.0;

    /// A surface that scatters light evenly, and mirrors none.
    pub fn matte(albedo: Vec3) -> Self {
        StandardSurface::matte(albedo).into()
    }

    /// For a surface that an instance leaves out.
    pub fn invisible() -> Self {
        let surface = StandardSurface { alpha: 0.0, ..StandardSurface::default() };
        Self { coverage: Coverage::Cutout(0.5), ..surface.into() }
    }

    /// Terrain's default colours, spread over a range of local heights.
    pub fn of_terrain(range: (f32, f32)) -> Self {
        static PALETTE: LazyLock<Option<Arc<Texture>>> = LazyLock::new(|| {
            Texture::new(palette::SIDE, palette::SIDE, Texels::Srgb(palette::texels())).ok().map(Arc::new)
        });
        let (scale, offset) = palette::across(range);
        Self::from(StandardSurface {
            albedo_texture: PALETTE.clone(),
            sampler: Sampler { repeat: false, ..Sampler::TRILINEAR },
            mapping: Mapping::HeightAndSlope,
            uv_scale: Vec3::new(scale, 1.0, 1.0),
            uv_offset: Vec3::X * offset,
            ..StandardSurface::matte(Vec3::ONE)
        })
    }

    #[inline(always)]
    pub fn shader(&self) -> &impl SurfaceShader {
        self
    }

    /// The least alpha that stops a single ray, if there is one that does not.
    #[inline]
    pub fn solid_from(&self) -> Option<f32> {
        match self.coverage {
            Coverage::Opaque | Coverage::Refractive => None,
            Coverage::Cutout(threshold) => Some(threshold),
            Coverage::Blended { .. } => Some(Self::CLEAR),
        }
    }

    /// With no NaN or infinity, and with shares between 0 and 1.
    #[must_use]
    pub fn finite(self) -> Self {
        Self { surface: self.surface.finite(), ..self }
    }

    pub fn digest(&self) -> Digest {
        // Every field is named, with no `..`. A new one does not compile until it is named, nor pass the lints unused.
        let Self {
            ref surface,
            ref shader_surface,
            diffuse,
            gloss,
            cull,
            coverage,
            rank,
            fade,
            is_on_top,
            unshaded,
            takes_shadows,
            takes_ambient,
            takes_fog,
            is_stand_in,
        } = *self;
        let StandardSurface {
            albedo,
            alpha,
            ref albedo_texture,
            vertex_color,
            ref normal_map,
            roughness,
            ref roughness_map,
            metallic,
            ref metallic_map,
            specular,
            ref occlusion_map,
            occlusion_of_light,
            emission,
            ref emission_map,
            rim,
            rim_tint,
            backlight,
            sampler: Sampler { repeat, smooth, mipmaps, anisotropy },
            mapping,
            uv_scale,
            uv_offset,
            ref extras,
        } = *surface;
        let mapping = mapping.numbers();
        let coverage = match coverage {
            Coverage::Refractive => [-3.0, 0.0],
            Coverage::Opaque => [-2.0, 0.0],
            Coverage::Cutout(threshold) => [-1.0, threshold],
            Coverage::Blended { blend, shadow_from } => [f32::from(blend as u8), shadow_from.unwrap_or(f32::MAX)],
        };
        let mut digester = Digester::new("material");
        digester
            .floats([albedo, emission, backlight, uv_scale, uv_offset].map(|it| it.to_array()).as_flattened())
            .floats([mapping, coverage, [rim, rim_tint], [alpha, rank as f32]].as_flattened())
            .floats(&[roughness, metallic, specular, occlusion_of_light])
            .slice(&[repeat, smooth, mipmaps, unshaded, is_stand_in])
            .slice(&[takes_shadows, takes_ambient, takes_fog])
            .slice(&[cull as u8, vertex_color as u8, diffuse as u8, gloss as u8, anisotropy])
            .digest(albedo_texture.as_deref().map(Texture::digest));
        Map::hash_into(normal_map, &mut digester, Vec4::splat);
        Map::hash_into(emission_map, &mut digester, |weights| weights.extend(0.0));
        for map in [roughness_map, metallic_map, occlusion_map] {
            Map::hash_into(map, &mut digester, |weights| weights);
        }
        if extras.is_some() || fade.is_some() || is_on_top {
            extras.add_to(&mut digester);
            fade.add_to(&mut digester);
            is_on_top.add_to(&mut digester);
        }
        shader_surface.iter().for_each(|it| it.add_to(&mut digester));
        digester.finish()
    }

    /// Whether it may let a ray through, or move its surface.
    pub fn may_change_rays(&self) -> bool {
        self.solid_from().is_some()
            || self.shader_surface.as_ref().is_some_and(|it| it.shader.binding.may_move_vertices())
    }

    #[inline]
    pub fn casts_shadows(&self) -> bool {
        !matches!(self.coverage, Coverage::Blended { shadow_from: None, .. } | Coverage::Refractive)
    }

    /// Whether it changes with the time.
    pub fn is_animated(&self) -> bool {
        self.shader_surface.as_ref().is_some_and(|it| it.shader.binding.is_animated)
    }
}

impl SurfaceShader for Material {
    #[inline(always)]
    fn features(&self) -> SurfaceFeatures {
        self.shader_surface.as_ref().map_or_else(|| self.surface.features(), |it| it.features)
    }

    #[inline(always)]
    fn evaluate<S: Simd>(
        &self,
        hits: &SurfaceInteraction<'_, S>,
        sight: &Sight<'_>,
        outputs: Outputs<'_, S>,
        values: &mut SurfaceValues,
    ) {
        if let Some(own) = &self.shader_surface
            && own.evaluate(hits.minification.simd, (hits, sight, self.surface.alpha), outputs, values).is_some()
        {
            return;
        }
        self.surface.evaluate(hits, sight, outputs, values);
    }

    #[inline(always)]
    fn alpha<S: Simd>(&self, hits: &SurfaceInteraction<'_, S>, sight: &Sight<'_>) -> F<S> {
        let simd = hits.minification.simd;
        match &self.shader_surface {
            Some(own) => own.alpha(simd, (hits, sight, self.surface.alpha)).map_or(splat(simd, 1.0), |it| it.get(simd)),
            None => self.surface.alpha(hits, sight),
        }
    }

    fn alpha_at(&self, instance: &ShapeInstance<'_>, triangle: u32, weights: Vec3) -> f32 {
        match &self.shader_surface {
            Some(own) => own.alpha_at(instance, triangle, weights, self.surface.alpha).unwrap_or(1.0),
            None => self.surface.alpha_at(instance, triangle, weights),
        }
    }
}
