//! A Godot `Noise` as the source of a recipe.

use geodesic_blob::{Digest, Digester};
use geodesic_terrain::ExternalNoise;
use godot::classes::{Engine, Noise};
use godot::prelude::*;

use crate::resources::blobs::{RecipeError, digest_value};

pub struct EngineNoise {
    /// A copy that nothing else can reach, and so nothing changes.
    noise: Gd<Noise>,
    digest: Digest,
}

// SAFETY: only `get_noise_2d` is called, which is const and cannot be a script's; Godot's own NoiseTexture2D calls it
// from a thread. The count of references is atomic.
unsafe impl Send for EngineNoise {}
// SAFETY: as above.
unsafe impl Sync for EngineNoise {}

impl EngineNoise {
    pub fn new(original: &Gd<Noise>) -> Result<Self, RecipeError> {
        let version = Engine::singleton().get_version_info().get("hex").unwrap_or_default();
        let [settings, version] = [digest_value(&original.to_variant())?, digest_value(&version)?];
        let digest = Digester::new("engine noise").slice(&[settings, version]).finish();
        Ok(Self { noise: original.duplicate_resource(), digest })
    }
}

impl ExternalNoise for EngineNoise {
    fn digest(&self) -> Digest {
        self.digest
    }

    fn at(&self, x: f32, z: f32) -> f32 {
        self.noise.get_noise_2d(x, z)
    }
}
