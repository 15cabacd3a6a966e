//! Directional, omni and spot lights.

use std::sync::Arc;

use geodesic_blob::{Digest, Digester};
use geodesic_geometry::{finite, finite_vec3};
use glam::{Mat3, Vec3};

use crate::digest_fields;
use crate::digestible::Digestible;
use crate::texture::{Sampler, Texture};

/// A light's `light_bake_mode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BakeMode {
    Disabled,
    /// Lightmaps hold its direct light.
    Static,
    Dynamic,
}

/// What every kind of light has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LightParams {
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
    /// The factor on its size, for its shadows.
    pub shadow_scale: f32,
    /// The radius over which its shadows are blurred: in metres for a sun, and in radians for a lamp.
    pub shadow_blur: f32,
    /// The factors on it in volumetric fog, and in a `VoxelGI`.
    pub fog_energy: f32,
    pub indirect_energy: f32,
    pub bake_mode: BakeMode,
}

impl LightParams {
    pub fn new(color: Vec3, casts_shadows: bool) -> Self {
        Self {
            color,
            layers: u32::MAX,
            seen_by: u32::MAX,
            specular: 1.0,
            shadow_opacity: casts_shadows.into(),
            casters: u32::MAX,
            shadow_scale: 1.0,
            shadow_blur: 0.0,
            fog_energy: 1.0,
            indirect_energy: 1.0,
            bake_mode: BakeMode::Dynamic,
        }
    }

    pub fn finite(self) -> Self {
        let (specular, shadow_opacity) = (finite(self.specular), finite(self.shadow_opacity).clamp(0.0, 1.0));
        Self { color: finite_vec3(self.color), specular, shadow_opacity, ..self }
    }

    fn digester(&self, kind: &str) -> Digester {
        let Self {
            color,
            layers,
            seen_by,
            specular,
            shadow_opacity,
            casters,
            shadow_scale,
            shadow_blur,
            fog_energy,
            indirect_energy,
            bake_mode,
        } = *self;
        let mut digester = Digester::new(kind);
        digester.floats(&color.to_array()).floats(&[specular, shadow_opacity]).slice(&[layers, seen_by, casters]);
        let rest = [shadow_scale, shadow_blur, fog_energy, indirect_energy];
        // Left out where they are usual, so that the frames which are stored of such scenes stay current.
        if (rest, bake_mode) != ([1.0, 0.0, 1.0, 1.0], BakeMode::Dynamic) {
            digester.floats(&rest).slice(&[bake_mode as u8]);
        }
        digester
    }
}

/// A directional light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// The unit direction towards the light.
    pub toward: Vec3,
    pub params: LightParams,
    /// Its `light_angular_distance`, in radians.
    pub size: f32,
    /// Its colour and energy in the sky, if it is drawn there.
    pub in_sky: Option<(Vec3, f32)>,
    /// The depths from a perspective camera between which its shadows fade out.
    pub shadow_fade: (f32, f32),
}

impl Sun {
    /// A point of light that is not drawn in the sky, and whose shadows never fade.
    pub fn new(toward: Vec3, params: LightParams) -> Self {
        Self { toward, params, size: 0.0, in_sky: None, shadow_fade: (f32::INFINITY, f32::INFINITY) }
    }

    pub fn digest(&self) -> Digest {
        let Self { toward, params, size, in_sky, shadow_fade } = *self;
        params
            .digester("sun")
            .floats(&toward.to_array())
            .floats(&[size, shadow_fade.0, shadow_fade.1])
            .floats(in_sky.map(|(color, energy)| color.extend(energy).to_array()).as_slice().as_flattened())
            .finish()
    }
}

/// What makes a lamp a spot light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpotCone {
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

/// A picture that a lamp shines through: a square over a spot light's cone, or a panorama round an omni light.
#[derive(Clone, PartialEq)]
pub struct Projector {
    pub texture: Arc<Texture>,
    pub sampler: Sampler,
    /// From the world to the lamp's own space.
    pub rotation: Mat3,
}

digest_fields!(Projector: texture, sampler, rotation);

/// An omni or spot light. At distance `d` it gives `(1 − (d / range)⁴)² / d^decay` of its colour.
#[derive(Clone, PartialEq)]
pub struct Lamp {
    pub position: Vec3,
    pub params: LightParams,
    pub range: f32,
    pub decay: f32,
    /// Its `light_size`.
    pub size: f32,
    pub cone: Option<SpotCone>,
    pub fade: Option<DistanceFade>,
    pub projector: Option<Projector>,
}

impl Lamp {
    pub fn digest(&self) -> Digest {
        let Self { position, params, range, decay, size, cone, fade, ref projector } = *self;
        let fade = fade.map(|DistanceFade { light, shadow, length }| [light, shadow, length]);
        let cone = cone.map(|SpotCone { axis, edge, exponent }| [axis.x, axis.y, axis.z, edge, exponent]);
        let mut digester = params.digester("lamp");
        digester
            .floats(&position.to_array())
            .floats(&[range, decay, size])
            .floats(cone.as_slice().as_flattened())
            .floats(fade.as_slice().as_flattened());
        projector.iter().for_each(|projector| projector.add_to(&mut digester));
        digester.finish()
    }
}
