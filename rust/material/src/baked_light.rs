//! Light that was worked out before the game ran: that of `LightmapGI` and of `VoxelGI`.

use std::sync::Arc;

use geodesic_blob::Digester;
use geodesic_geometry::Placement;
use glam::{Mat3, UVec3, Vec2, Vec3};

use crate::digest_fields;
use crate::digestible::{Digestible, Hashed};
use crate::texture::Texture;

/// What takes the place of one instance's ambient light.
#[derive(Clone, PartialEq)]
pub struct BakedLight {
    pub source: BakedSource,
    /// From the world to the space in which it was baked.
    pub rotation: Mat3,
    /// It undoes the exposure of the bake.
    pub gain: f32,
}

#[derive(Clone, PartialEq)]
pub enum BakedSource {
    /// It holds the light of static lamps and suns too.
    Lightmap(LightmapPatch),
    /// Spherical harmonics to the second order, in Godot's order.
    Probes([Vec3; 9]),
}

/// An instance's part of a lightmap.
#[derive(Clone, PartialEq)]
pub struct LightmapPatch {
    pub texture: Arc<Texture>,
    /// For a directional one: how the light changes with the normal's Y, Z and X. No change is 0.5.
    pub slopes: Option<[Arc<Texture>; 3]>,
    /// From the mesh's UV2.
    pub scale: Vec2,
    pub offset: Vec2,
}

digest_fields!(BakedLight: source, rotation, gain);
digest_fields!(LightmapPatch: texture, slopes, scale, offset);

impl Digestible for BakedSource {
    fn add_to(&self, digester: &mut Digester) {
        match self {
            Self::Lightmap(patch) => patch.add_to(digester),
            Self::Probes(harmonics) => harmonics.add_to(digester),
        }
    }
}

/// A `VoxelGI`.
#[derive(Clone, PartialEq)]
pub struct VoxelGi {
    pub voxels: Hashed<Voxels>,
    /// Its local unit is one voxel.
    pub placement: Placement,
    pub energy: f32,
    /// No voxel is brighter than this.
    pub dynamic_range: f32,
    /// In voxels: how far along itself a cone starts, and how far above its surface.
    pub bias: f32,
    pub normal_bias: f32,
    pub propagation: f32,
    pub has_two_bounces: bool,
    /// The sky's light does not come in.
    pub is_interior: bool,
    /// Its render layers.
    pub seen_by: u32,
}

/// The cells of a grid that surfaces pass through.
pub struct Voxels {
    pub size: UVec3,
    pub cells: Vec<Voxel>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Voxel {
    pub place: UVec3,
    pub albedo: Vec3,
    pub emission: Vec3,
    /// Zero where its surfaces face all ways.
    pub normal: Vec3,
}

digest_fields!(VoxelGi: voxels, placement, energy, dynamic_range, bias, normal_bias, propagation, has_two_bounces,
    is_interior, seen_by);
digest_fields!(Voxels: size, cells);
digest_fields!(Voxel: place, albedo, emission, normal);
