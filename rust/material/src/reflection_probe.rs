//! Boxes whose surfaces take their reflections and ambient light from a picture of the scene.

use geodesic_blob::Digester;
use geodesic_geometry::Placement;
use glam::Vec3;

use crate::digest_fields;
use crate::digestible::Digestible;

/// A `ReflectionProbe`.
#[derive(Clone, Copy, PartialEq)]
pub struct ReflectionProbe {
    pub placement: Placement,
    pub half_size: Vec3,
    pub view: ProbeView,
    pub intensity: f32,
    pub blend_distance: f32,
    pub has_box_projection: bool,
    pub ambient: ProbeAmbient,
    /// The render layers that it lights, and its own.
    pub layers: u32,
    pub seen_by: u32,
}

/// What decides a probe's picture, besides the scene.
#[derive(Clone, Copy, PartialEq)]
pub struct ProbeView {
    /// In the world.
    pub eye: Vec3,
    pub far: f32,
    pub cull_mask: u32,
    pub has_shadows: bool,
    /// For an interior: the colour that replaces the environment.
    pub background: Option<Vec3>,
    /// Live frames take the picture again whenever the scene changes.
    pub updates_always: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ProbeAmbient {
    Disabled,
    FromPicture,
    Color(Vec3),
}

digest_fields!(ReflectionProbe: placement, half_size, view, intensity, blend_distance, has_box_projection, ambient,
    layers, seen_by);
digest_fields!(ProbeView: eye, far, cull_mask, has_shadows, background, updates_always);

impl Digestible for ProbeAmbient {
    fn add_to(&self, digester: &mut Digester) {
        match self {
            Self::Disabled => false.add_to(digester),
            Self::FromPicture => true.add_to(digester),
            Self::Color(color) => color.add_to(digester),
        }
    }
}

impl ReflectionProbe {
    pub fn needs_picture(&self) -> bool {
        self.intensity > 0.0 || self.ambient == ProbeAmbient::FromPicture
    }
}
