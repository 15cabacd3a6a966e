//! Directional, omni and spot lights.

use geodesic_blob::{Digest, Digester};
use glam::Vec3;

use crate::color::{finite, finite_color};

/// What every kind of light has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shine {
    /// What a white matte surface that faces it gives back, in linear colour. For a lamp, at one metre.
    pub color: Vec3,
    /// The render layers it lights.
    pub layers: u32,
    /// Its own render layers. It is off for a camera that sees none of them.
    pub seen_by: u32,
    /// The factor on its highlights.
    pub specular: f32,
    /// The share of it that a shadow takes away. Zero casts none.
    pub shadow_opacity: f32,
    /// The render layers that cast its shadows.
    pub casters: u32,
}

impl Shine {
    pub fn new(color: Vec3, casts_shadows: bool) -> Self {
        Self {
            color,
            layers: u32::MAX,
            seen_by: u32::MAX,
            specular: 1.0,
            shadow_opacity: casts_shadows.into(),
            casters: u32::MAX,
        }
    }

    pub(crate) fn finite(self) -> Self {
        let (specular, shadow_opacity) = (finite(self.specular), finite(self.shadow_opacity).clamp(0.0, 1.0));
        Self { color: finite_color(self.color), specular, shadow_opacity, ..self }
    }

    fn digester(&self, kind: &str) -> Digester {
        let mut digester = Digester::new(kind);
        digester.floats(&self.color.to_array()).floats(&[self.specular, self.shadow_opacity]);
        digester.slice(&[self.layers, self.seen_by, self.casters]);
        digester
    }
}

/// A directional light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// The unit direction towards the light.
    pub toward: Vec3,
    pub shine: Shine,
    /// Its `light_angular_distance`, in radians.
    pub size: f32,
    /// Its colour and energy in the sky, if it is drawn there.
    pub in_sky: Option<(Vec3, f32)>,
    /// The depths from a perspective camera between which its shadows fade out.
    pub shadow_fade: (f32, f32),
}

impl Sun {
    /// A point of light that is not drawn in the sky, and whose shadows never fade.
    pub fn new(toward: Vec3, shine: Shine) -> Self {
        Self { toward, shine, size: 0.0, in_sky: None, shadow_fade: (f32::INFINITY, f32::INFINITY) }
    }

    pub fn digest(&self) -> Digest {
        self.shine
            .digester("sun")
            .floats(&self.toward.to_array())
            .floats(&[self.size, self.shadow_fade.0, self.shadow_fade.1])
            .floats(self.in_sky.map(|(color, energy)| color.extend(energy).to_array()).as_slice().as_flattened())
            .finish()
    }
}

/// What makes a lamp a spot light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// The unit direction in which it shines.
    pub axis: Vec3,
    /// The cosine of the angle from the axis to its edge.
    pub edge: f32,
    /// The light is `1 − u^exponent`, where `u` goes from 0 to 1 with the cosine.
    pub exponent: f32,
}

/// The distances from the camera at which a lamp, and its shadow, begin to fade out over `length`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DistanceFade {
    pub light: f32,
    pub shadow: f32,
    pub length: f32,
}

/// An omni or spot light. At distance `d` it gives `(1 − (d / range)⁴)² / d^decay` of its colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lamp {
    pub position: Vec3,
    pub shine: Shine,
    pub range: f32,
    pub decay: f32,
    /// Its `light_size`.
    pub size: f32,
    pub cone: Option<Cone>,
    pub fade: Option<DistanceFade>,
}

impl Lamp {
    pub(crate) fn digest(&self) -> Digest {
        let cone = self.cone.map(|Cone { axis, edge, exponent }| [axis.x, axis.y, axis.z, edge, exponent]);
        self.shine
            .digester("lamp")
            .floats(&self.position.to_array())
            .floats(&[self.range, self.decay, self.size])
            .floats(cone.as_slice().as_flattened())
            .floats(self.fade.map(|fade| [fade.light, fade.shadow, fade.length]).as_slice().as_flattened())
            .finish()
    }
}
