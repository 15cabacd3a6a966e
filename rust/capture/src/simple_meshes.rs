//! The meshes of sprites, labels, placeholders, lines and points.

use geodesic_blob::BlobCache;
use geodesic_geometry::{MeshBuilder, Persistence, Shape, SurfaceArrays, finite};
use geodesic_scene::{LineVertex, LineVertices};
use glam::{Vec2, Vec3, Vec4};

/// The flat mesh of a sprite or label.
#[derive(Clone, Copy, PartialEq)]
pub struct Quad {
    /// The directions of its right and its top. It faces their cross product.
    pub axes: [Vec3; 2],
    /// Its top left and bottom right along those, and the texture's coordinates there.
    pub corners: [Vec2; 2],
    pub uvs: [Vec2; 2],
    /// How far it stands forward.
    pub lift: f32,
}

impl Quad {
    pub fn build(&self, cache: &BlobCache) -> Option<Shape> {
        let clockwise = |[a, b]: [Vec2; 2]| [a, Vec2::new(b.x, a.y), b, Vec2::new(a.x, b.y)];
        let ([right, up], mut builder) = (self.axes, MeshBuilder::default());
        let normal = right.cross(up);
        let surface = SurfaceArrays {
            positions: &clockwise(self.corners).map(|corner| right * corner.x + up * corner.y + normal * self.lift),
            normals: &[normal; 4],
            uvs: &clockwise(self.uvs).map(|uv| uv.map(finite)),
            tangents: &[right.extend(1.0); 4],
            indices: &[0, 1, 2, 0, 2, 3],
            ..SurfaceArrays::default()
        };
        builder.add_surface(surface).ok()?;
        builder.finish(cache, Persistence::InMemory).map(Shape::from)
    }
}

/// Three corners for each triangle, clockwise from outside.
pub fn box_triangles(min: Vec3, size: Vec3) -> Vec<Vec3> {
    const FACE: [[f32; 2]; 6] = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0], [1.0, 0.0]];
    let mut corners = Vec::new();
    for axis in 0..3 {
        let [out, across, up] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3] * size);
        corners.extend(FACE.map(|[u, v]| min + out + across * u + up * v));
        corners.extend(FACE.map(|[u, v]| min + across * v + up * u));
    }
    corners
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LinePrimitive {
    Points,
    Lines,
    Strip,
}

/// An index that has no vertex counts as the last one.
pub fn line_vertices(primitive: LinePrimitive, arrays: &SurfaceArrays<'_>) -> LineVertices {
    let vertex = |index: usize| LineVertex {
        position: arrays.positions.get(index).or(arrays.positions.last()).map_or(Vec3::ZERO, |it| it.map(finite)),
        normal: arrays.normals.get(index).map_or(Vec3::Z, |it| it.map(finite)),
        uv: arrays.uvs.get(index).map_or(Vec2::ZERO, |it| it.map(finite)),
        color: arrays.colors.get(index).map_or(Vec4::ONE, |it| it.map(finite)),
    };
    let mut vertices: Vec<LineVertex> = match arrays.indices {
        [] => (0..arrays.positions.len()).map(vertex).collect(),
        indices => indices.iter().map(|&index| vertex(index as usize)).collect(),
    };
    if primitive == LinePrimitive::Strip {
        vertices = vertices.windows(2).flatten().copied().collect();
    }
    LineVertices { are_points: primitive == LinePrimitive::Points, vertices }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strip_becomes_pairs_of_ends() {
        let arrays = SurfaceArrays { positions: &Vec3::AXES, indices: &[1, 0, 9], ..SurfaceArrays::default() };
        let ends: Vec<Vec3> =
            line_vertices(LinePrimitive::Strip, &arrays).vertices.iter().map(|it| it.position).collect();
        assert_eq!(ends, [Vec3::Y, Vec3::X, Vec3::X, Vec3::Z]);
    }

    #[test]
    fn a_box_is_closed_and_clockwise_from_outside() {
        let corners = box_triangles(Vec3::new(1.0, -2.0, 3.0), Vec3::new(2.0, 3.0, 4.0));
        // By the divergence theorem, which gives clockwise faces a negative volume.
        let volume: f32 = corners.as_chunks().0.iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum();
        assert!((volume + 24.0).abs() < 1e-3, "{volume}");
    }
}
