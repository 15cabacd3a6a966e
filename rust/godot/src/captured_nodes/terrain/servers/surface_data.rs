//! A chunk's vertices in the form in which Godot saves a mesh, which it passes to the renderer unchanged. Letting it
//! convert arrays takes several times as long. Nothing here calls the engine.

use geodesic_geometry::Aabb3;
use geodesic_terrain::{BlendedChunk, Heightfield};
use glam::{Vec2, Vec3};

pub struct SurfaceData {
    /// All positions, and then each vertex's normal and tangent. A chunk that changes lies on its new surface.
    pub vertices: Vec<u8>,
    /// The same for the old surface of such a chunk.
    pub old_vertices: Option<Vec<u8>>,
    pub uvs: Vec<Vec2>,
    /// Of two bytes each, where that is enough.
    pub indices: Vec<u8>,
    pub index_count: usize,
    pub bounds: Aabb3,
}

impl SurfaceData {
    /// `None` where it is all holes.
    pub fn new(heightfield: &Heightfield, BlendedChunk { chunk, ends }: BlendedChunk) -> Option<Self> {
        let own = Some(chunk.mesh(heightfield)).filter(|mesh| !mesh.indices.is_empty())?;
        let (mut min, mut max) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        let mut vertex_data = |cover| {
            let laid = (cover != chunk).then(|| own.laid_on(cover, heightfield));
            let (positions, slopes) = laid.as_ref().map_or((&own.positions, &own.slopes), |laid| (&laid.0, &laid.1));
            positions.iter().for_each(|&at| (min, max) = (min.min(at), max.max(at)));
            let frames: Vec<[u16; 4]> = slopes.iter().map(|&slope| normal_and_tangent(slope)).collect();
            [bytemuck::cast_slice::<_, u8>(positions), bytemuck::cast_slice(&frames)].concat()
        };
        let (vertices, old_vertices) =
            (vertex_data(ends.map_or(chunk, |ends| ends[1])), ends.map(|ends| vertex_data(ends[0])));
        let indices = match own.samples.len() <= 1 << 16 {
            true => bytemuck::cast_slice(&Vec::from_iter(own.indices.iter().map(|&index| index as u16))).to_vec(),
            false => bytemuck::cast_slice(&own.indices).to_vec(),
        };
        let uvs = own.samples.iter().map(|&at| heightfield.uv(at)).collect();
        Some(Self { vertices, old_vertices, uvs, indices, index_count: own.indices.len(), bounds: Aabb3 { min, max } })
    }
}

/// Each as a point of an unfolded octahedron. The upper half of the tangent's range says that its sign is positive.
#[inline(always)]
fn normal_and_tangent(slope: Vec2) -> [u16; 4] {
    let Vec3 { x, y, z } = Vec3::new(-slope.x, 1.0, -slope.y) / (1.0 + slope.abs().element_sum());
    let normal = if z < 0.0 { Vec2::new((1.0 - y).copysign(x), 1.0 - x.abs()) } else { Vec2::new(x, y) } * 0.5 + 0.5;
    let tangent = Vec2::new(1.0, slope.x) / (1.0 + slope.x.abs()) * 0.5 + 0.5;
    let word = |share: f32| (share * 65535.0 + 0.5) as u16;
    [word(normal.x), word(normal.y), word(tangent.x), word(tangent.y * 0.5 + 0.5)]
}
