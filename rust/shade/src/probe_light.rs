//! A reflection probe with its picture.

use std::sync::Arc;

use geodesic_material::{Lighting, ReflectionProbe, Sky, Texture};

use crate::sky::SkyLight;

/// What a probe sees, blurred as a sky is.
pub struct ProbePicture(pub(crate) SkyLight);

impl ProbePicture {
    /// From a panorama that is laid out as a sky's is.
    pub fn new(panorama: Texture) -> Self {
        let (mut light, sky) = (SkyLight::default(), Sky::Panorama { texture: Arc::new(panorama), smooth: true });
        light.update(&Lighting { sky, ..Lighting::default() }, &[]);
        Self(light)
    }
}

pub struct ProbeLight {
    pub probe: ReflectionProbe,
    /// `None` if it [needs none](ReflectionProbe::needs_picture).
    pub picture: Option<Arc<ProbePicture>>,
}

impl ProbeLight {
    /// Smaller probes come before larger ones.
    pub(crate) fn diagonal(&self) -> f32 {
        self.probe.half_size.length()
    }
}
