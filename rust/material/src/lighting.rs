//! What surrounds a scene: its sky, ambient light and fog.

use std::sync::Arc;

use geodesic_blob::{Digest, Digester};
use geodesic_geometry::finite_vec3;
use glam::{Mat3, Vec3};

use crate::digest_fields;
use crate::digestible::Digestible;
use crate::shader::BoundShader;
use crate::texture::{Map, Texture};
use crate::volumetric_fog::VolumetricFog;

/// Godot's procedural sky: each half blends to its horizon colour by `(1 − |y|)^exponent`.
#[derive(Clone)]
pub struct GradientSky {
    pub top: Vec3,
    pub sky_horizon: Vec3,
    pub sky_exponent: f32,
    pub bottom: Vec3,
    pub ground_horizon: Vec3,
    pub ground_exponent: f32,
    /// How far a sun's glow reaches from its centre, in radians.
    pub glow_angle: f32,
    pub glow_exponent: f32,
    /// A panorama that is added to the upper half, times its own alpha.
    pub cover: Option<Map<Vec3>>,
}

/// Godot's physical sky, which is lit by the first sun.
#[derive(Clone)]
pub struct PhysicalSky {
    pub rayleigh: f32,
    pub rayleigh_color: Vec3,
    /// The Mie colour, times its coefficient and the turbidity.
    pub mie: Vec3,
    pub eccentricity: f32,
    pub sun_disc_scale: f32,
    pub ground: Vec3,
    pub night: Option<Arc<Texture>>,
}

/// Panoramas are equirectangular, with −Z at their left and right edges.
#[derive(Clone)]
pub enum Sky {
    Color(Vec3),
    Gradient(GradientSky),
    Physical(PhysicalSky),
    Panorama { texture: Arc<Texture>, smooth: bool },
    Shader(BoundShader),
}

/// Light that reaches every surface: `color`, plus `sky_share` of the sky's light.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ambient {
    pub color: Vec3,
    pub sky_share: f32,
}

/// Fog that thickens from `begin` to `end`, and not exponentially. An `end` of 0 is the camera's far plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FogRamp {
    pub begin: f32,
    pub end: f32,
    pub curve: f32,
}

/// The `fog_*` properties of an Environment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// Linear, and times its energy.
    pub color: Vec3,
    pub density: f32,
    pub ramp: Option<FogRamp>,
    pub height: f32,
    pub height_density: f32,
    pub sun_scatter: f32,
    pub aerial_perspective: f32,
    /// The share of the fog's colour in what escaped rays see.
    pub sky_affect: f32,
}

/// The `ssao_*` properties of an Environment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AmbientOcclusion {
    pub radius: f32,
    pub intensity: f32,
    pub power: f32,
    /// The share of it that darkens direct light too.
    pub of_light: f32,
    /// The distances from the camera between which it fades out.
    pub fade: [f32; 2],
}

digest_fields!(AmbientOcclusion: radius, intensity, power, of_light, fade);

#[derive(Clone)]
pub struct Lighting {
    pub sky: Sky,
    pub sky_energy: f32,
    pub sky_from_world: Mat3,
    /// What escaped rays see, where the sky only gives light.
    pub backdrop: Option<Vec3>,
    pub ambient: Ambient,
    /// The factor on the sky's reflections. Zero gives none.
    pub reflection: f32,
    pub fog: Option<Fog>,
    pub volumetric_fog: Option<VolumetricFog>,
    pub ambient_occlusion: Option<AmbientOcclusion>,
    /// Smooth surfaces reflect the scene, as with `ssr_enabled`.
    pub has_mirrors: bool,
    /// The factor on lamps, emission and suns, in the sky too.
    pub exposure: f32,
    /// Those of the child scenes, in order, where a camera's own exposure replaces theirs. Otherwise it is empty.
    pub children: Vec<Lighting>,
}

impl Default for Lighting {
    fn default() -> Self {
        Self::plain(Vec3::ZERO)
    }
}

impl Sky {
    pub fn digest(&self) -> Digest {
        let mut digester = Digester::new("sky");
        let flat = |colors: [Vec3; 4]| colors.map(|color| color.to_array());
        match self {
            Self::Color(color) => digester.floats(&color.to_array()),
            Self::Gradient(sky) => {
                let GradientSky {
                    top,
                    sky_horizon,
                    sky_exponent,
                    bottom,
                    ground_horizon,
                    ground_exponent,
                    glow_angle,
                    glow_exponent,
                    ref cover,
                } = *sky;
                Map::hash_into(cover, &mut digester, |weights| weights.extend(0.0));
                digester.floats(flat([top, sky_horizon, bottom, ground_horizon]).as_flattened()).floats(&[
                    sky_exponent,
                    ground_exponent,
                    glow_angle,
                    glow_exponent,
                ])
            }
            Self::Physical(sky) => {
                let PhysicalSky { rayleigh, rayleigh_color, mie, eccentricity, sun_disc_scale, ground, ref night } =
                    *sky;
                let numbers = Vec3::new(rayleigh, eccentricity, sun_disc_scale);
                digester
                    .floats(flat([rayleigh_color, mie, ground, numbers]).as_flattened())
                    .digest(night.as_deref().map(Texture::digest))
            }
            Self::Shader(shader) => digester.digest(Some(shader.digest())),
            Self::Panorama { texture, smooth } => digester.digest(Some(texture.digest())).slice(&[*smooth]),
        }
        .finish()
    }
}

impl Lighting {
    /// One colour, as both background and ambient light.
    pub fn plain(color: Vec3) -> Self {
        let color = finite_vec3(color);
        Self {
            sky: Sky::Color(color),
            sky_energy: 1.0,
            sky_from_world: Mat3::IDENTITY,
            backdrop: None,
            ambient: Ambient { color, sky_share: 0.0 },
            reflection: 0.0,
            fog: None,
            volumetric_fog: None,
            ambient_occlusion: None,
            has_mirrors: false,
            exposure: 1.0,
            children: Vec::new(),
        }
    }

    pub fn digest(&self) -> Digest {
        let Self {
            ref sky,
            sky_energy,
            sky_from_world,
            backdrop,
            ambient,
            reflection,
            fog,
            volumetric_fog,
            ambient_occlusion,
            has_mirrors,
            exposure,
            ref children,
        } = *self;
        let Ambient { color: ambient_color, sky_share } = ambient;
        let mut digester = Digester::new("lighting");
        digester
            .digest(Some(sky.digest()))
            .floats(&sky_from_world.to_cols_array())
            .floats(&ambient_color.to_array())
            .floats(backdrop.map(|color| color.to_array()).as_slice().as_flattened())
            .floats(&[sky_energy, sky_share, reflection, exposure]);
        if let Some(Fog { color, density, ramp, height, height_density, sun_scatter, aerial_perspective, sky_affect }) =
            fog
        {
            digester
                .floats(&color.extend(density).to_array())
                .floats(&[height, height_density, sun_scatter, aerial_perspective, sky_affect])
                .floats(ramp.map(|FogRamp { begin, end, curve }| [begin, end, curve]).as_slice().as_flattened());
        }
        if volumetric_fog.is_some() || ambient_occlusion.is_some() || has_mirrors {
            volumetric_fog.add_to(&mut digester);
            ambient_occlusion.add_to(&mut digester);
            has_mirrors.add_to(&mut digester);
        }
        for child in children {
            digester.digest(Some(child.digest()));
        }
        digester.finish()
    }
}
