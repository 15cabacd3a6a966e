//! The mesh of one square of terrain at one level of detail.
//!
//! There are no skirts. A chunk puts its finer neighbour's samples on their common edge, so the two share every vertex
//! there, and the finest chunks are always the terrain's own triangles.

use glam::{IVec2, UVec2, Vec2, Vec3};

use crate::tile::TILE;
use crate::{Heightfield, Region};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Chunk {
    /// It takes every `2^level`th sample.
    pub level: u32,
    /// Its place in the grid of that level's chunks.
    pub square: UVec2,
    /// The level of each edge, clockwise from above, starting at −Z.
    pub edge_levels: [u32; 4],
}

/// In the heightfield's space. Triangles are clockwise from above.
pub struct ChunkMesh {
    /// The sample that each vertex is at.
    pub samples: Vec<UVec2>,
    pub positions: Vec<Vec3>,
    /// For shading. They come from the nearest samples at every level, so that chunks shade their common edge alike.
    pub slopes: Vec<Vec2>,
    pub indices: Vec<u32>,
}

impl Chunk {
    /// Across each edge.
    pub(crate) const OUTWARD: [IVec2; 4] = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X];

    pub fn region(&self, heightfield: &Heightfield) -> Region {
        Region::of_square(self.square, TILE << self.level, heightfield.map.cells())
    }

    pub fn mesh(&self, heightfield: &Heightfield) -> ChunkMesh {
        let (region, step) = (self.region(heightfield), 1 << self.level);
        let quads = (region.last - region.first + step - 1) / step;
        let sample = |grid_point: UVec2| (region.first + grid_point * step).min(region.last);
        let mut mesh = ChunkMesh::with_room_for((quads + 3).element_product() as usize);
        let grid_points = Region { first: UVec2::ZERO, last: quads }.points();
        let vertices: Vec<Option<u32>> =
            grid_points.map(|grid_point| mesh.add_vertex(heightfield, sample(grid_point))).collect();
        let vertex = |grid_point: UVec2| vertices[(grid_point.y * (quads.x + 1) + grid_point.x) as usize];

        let mut outline = Vec::new();
        for quad in (Region { first: UVec2::ZERO, last: quads - 1 }).points() {
            let is_on_edge = [quad.y == 0, quad.x + 1 == quads.x, quad.y + 1 == quads.y, quad.x == 0];
            if is_on_edge == [false; 4] {
                Heightfield::TRIANGLES.into_iter().for_each(|it| mesh.add_triangle(it.map(|at| vertex(quad + at))));
                continue;
            }
            let corners = [quad, quad + UVec2::X, quad + 1, quad + UVec2::Y];
            outline.clear();
            for edge in 0..4 {
                outline.push(vertex(corners[edge]));
                if is_on_edge[edge] && self.edge_levels[edge] < self.level {
                    let (from, to) = (sample(corners[edge]), sample(corners[(edge + 1) % 4]));
                    let between = samples_between(from, to, 1 << self.edge_levels[edge]);
                    outline.extend(between.map(|at| mesh.add_vertex(heightfield, at)));
                }
            }
            if outline.len() == 4 {
                for triangle in Heightfield::TRIANGLES {
                    mesh.add_triangle(triangle.map(|corner| vertex(quad + corner)));
                }
            } else {
                let middle = mesh.add_vertex(heightfield, (sample(quad) + sample(quad + 1)) / 2);
                for (i, &corner) in outline.iter().enumerate() {
                    mesh.add_triangle([corner, outline[(i + 1) % outline.len()], middle]);
                }
            }
        }
        mesh
    }
}

/// The multiples of `step` strictly between two samples of one row or column, in order. The lesser is such a multiple.
fn samples_between(from: UVec2, to: UVec2, step: u32) -> impl Iterator<Item = UVec2> {
    let (least, span) = (from.min(to), from.max(to) - from.min(to));
    let count = span.max_element().div_ceil(step);
    (1..count).map(move |i| least + span.min(UVec2::ONE) * step * if from == least { i } else { count - i })
}

impl ChunkMesh {
    fn with_room_for(vertices: usize) -> Self {
        Self {
            samples: Vec::with_capacity(vertices),
            positions: Vec::with_capacity(vertices),
            slopes: Vec::with_capacity(vertices),
            indices: Vec::with_capacity(6 * vertices),
        }
    }

    /// `None` at a hole.
    fn add_vertex(&mut self, heightfield: &Heightfield, at: UVec2) -> Option<u32> {
        let position = Some(heightfield.position(at)).filter(|position| !position.y.is_nan())?;
        self.samples.push(at);
        self.positions.push(position);
        self.slopes.push(heightfield.slope(at));
        Some(self.positions.len() as u32 - 1)
    }

    fn add_triangle(&mut self, corners: [Option<u32>; 3]) {
        if let [Some(a), Some(b), Some(c)] = corners {
            self.indices.extend([a, b, c]);
        }
    }
}
