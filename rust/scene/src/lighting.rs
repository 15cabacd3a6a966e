use std::sync::Arc;

use geodesic_blob::{Digest, Digester};
use glam::{Mat3, Vec3};

use crate::texture::{Texture, finite_color};

/// A directional light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// The unit direction towards the light.
    pub toward: Vec3,
    /// What a white surface facing the light gives back, in linear colour.
    pub color: Vec3,
    /// The render layers it lights.
    pub layers: u32,
    pub shadows: bool,
    /// The angular radius of its disc in a gradient sky, if it is drawn there.
    pub disc: Option<f32>,
}

impl Sun {
    pub(crate) fn digest(&self) -> Digest {
        Digester::new("sun")
            .floats(&self.toward.to_array())
            .floats(&self.color.to_array())
            .floats(self.disc.as_slice())
            .slice(&[self.layers, u32::from(self.shadows)])
            .finish()
    }
}

/// Godot's procedural sky: each half blends to its horizon colour by `(1 − |y|)^exponent`.
#[derive(Clone, Copy, Debug, PartialEq)]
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
}

#[derive(Clone)]
pub enum Sky {
    Color(Vec3),
    Gradient(GradientSky),
    /// Equirectangular, with −Z at its left and right edges.
    Panorama(Arc<Texture>),
}

/// Light that reaches every surface: `color`, plus `sky_share` of the sky's light.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ambient {
    pub color: Vec3,
    pub sky_share: f32,
}

/// What surrounds a scene.
#[derive(Clone)]
pub struct Lighting {
    /// What escaped rays see.
    pub sky: Sky,
    pub sky_energy: f32,
    pub sky_from_world: Mat3,
    pub ambient: Ambient,
}

impl Default for Lighting {
    fn default() -> Self {
        Self::plain(Vec3::ZERO)
    }
}

impl Lighting {
    /// One colour, as both background and ambient light.
    pub fn plain(color: Vec3) -> Self {
        let color = finite_color(color);
        Self {
            sky: Sky::Color(color),
            sky_energy: 1.0,
            sky_from_world: Mat3::IDENTITY,
            ambient: Ambient { color, sky_share: 0.0 },
        }
    }

    pub(crate) fn digest(&self) -> Digest {
        let mut digester = Digester::new("lighting");
        match &self.sky {
            Sky::Color(color) => digester.floats(&color.to_array()),
            Sky::Gradient(sky) => digester
                .floats([sky.top, sky.sky_horizon, sky.bottom, sky.ground_horizon].map(|c| c.to_array()).as_flattened())
                .floats(&[sky.sky_exponent, sky.ground_exponent, sky.glow_angle, sky.glow_exponent]),
            Sky::Panorama(texture) => digester.digest(Some(texture.digest())),
        };
        digester
            .floats(&self.sky_from_world.to_cols_array())
            .floats(&self.ambient.color.to_array())
            .floats(&[self.sky_energy, self.ambient.sky_share])
            .finish()
    }
}
