//! What changes the look of a world's surfaces, air and sky, and stops no ray.

use std::sync::Arc;

use geodesic_blob::Digest;
use geodesic_gas::GasVolume;
use geodesic_material::{BakedLight, Decal, Digestible, FogVolume, ReflectionProbe, VoxelGi};
use geodesic_stars::StarField;

#[derive(Clone, Default, PartialEq)]
pub struct Effects {
    pub decals: Vec<Decal>,
    pub reflection_probes: Vec<ReflectionProbe>,
    pub fog_volumes: Vec<FogVolume>,
    pub voxel_gis: Vec<VoxelGi>,
    pub gases: Vec<GasVolume>,
    pub star_fields: Vec<StarField>,
    /// By instance, or else empty.
    pub baked_light: Vec<Option<Arc<BakedLight>>>,
}

impl Effects {
    #[inline]
    pub fn baked_light_of(&self, instance: usize) -> Option<&BakedLight> {
        self.baked_light.get(instance)?.as_deref()
    }

    /// Those that a camera with this cull mask sees.
    #[inline]
    pub fn seen_gases(&self, cull_mask: u32) -> impl Iterator<Item = &GasVolume> {
        self.gases.iter().filter(move |it| it.seen_by & cull_mask != 0)
    }

    #[inline]
    pub fn seen_star_fields(&self, cull_mask: u32) -> impl Iterator<Item = &StarField> {
        self.star_fields.iter().filter(move |it| it.seen_by & cull_mask != 0)
    }

    /// One for each node. Baked light is hashed with its instance.
    pub(crate) fn digests(&self) -> impl Iterator<Item = Digest> {
        let Self { decals, reflection_probes, fog_volumes, voxel_gis, gases, star_fields, baked_light: _ } = self;
        (decals.iter().map(|it| it.digest_as("decal")))
            .chain(reflection_probes.iter().map(|it| it.digest_as("reflection probe")))
            .chain(fog_volumes.iter().map(|it| it.digest_as("fog volume")))
            .chain(voxel_gis.iter().map(|it| it.digest_as("voxel GI")))
            .chain(gases.iter().map(GasVolume::digest))
            .chain(star_fields.iter().map(StarField::digest))
    }
}
