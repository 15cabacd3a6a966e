//! Textures that are projected onto surfaces.

use std::sync::Arc;

use geodesic_geometry::Placement;
use glam::{Vec3, Vec4};

use crate::digest_fields;
use crate::texture::{Sampler, Texture};

/// A `Decal`. It projects along its −Y.
#[derive(Clone, PartialEq)]
pub struct Decal {
    /// Its box reaches from −1 to 1 along each local axis.
    pub placement: Placement,
    /// The alpha of this one says where the next two show.
    pub albedo: Option<Arc<Texture>>,
    pub normal: Option<Arc<Texture>>,
    pub orm: Option<Arc<Texture>>,
    pub emission: Option<Arc<Texture>>,
    pub sampler: Sampler,
    /// Linear colour, and alpha.
    pub modulate: Vec4,
    pub emission_energy: f32,
    pub albedo_mix: f32,
    pub normal_fade: f32,
    /// The exponents by which it fades below and above its middle.
    pub height_fades: [f32; 2],
    /// The distance from the camera at which it begins to fade out, and the length over which it does.
    pub distance_fade: Option<[f32; 2]>,
    pub sorting_offset: f32,
    /// The render layers that it paints, and its own.
    pub layers: u32,
    pub seen_by: u32,
}

digest_fields!(Decal: placement, albedo, normal, orm, emission, sampler, modulate, emission_energy, albedo_mix,
    normal_fade, height_fades, distance_fade, sorting_offset, layers, seen_by);

impl Decal {
    pub fn center(&self) -> Vec3 {
        self.placement.world_from_local().translation.into()
    }
}
