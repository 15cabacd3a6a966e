//! The arrays that a mesh is made from.

use glam::{Vec2, Vec3, Vec4};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topology {
    #[default]
    Triangles,
    Strip,
}

/// One surface's arrays. Those other than `positions` may be empty.
#[derive(Clone, Copy, Default)]
pub struct SurfaceArrays<'a> {
    pub topology: Topology,
    pub positions: &'a [Vec3],
    pub normals: &'a [Vec3],
    pub uvs: &'a [Vec2],
    pub uv2s: &'a [Vec2],
    /// W is the sign of the binormal.
    pub tangents: &'a [Vec4],
    pub colors: &'a [Vec4],
    pub customs: [&'a [Vec4]; 4],
    pub indices: &'a [u32],
    /// The same number for each vertex.
    pub bones: &'a [u32],
    pub weights: &'a [f32],
    pub morphs: &'a [Morph],
}

/// What one blend shape adds to a surface's vertices at full weight. `normals` may be empty.
#[derive(Clone, Default)]
pub struct Morph {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}
