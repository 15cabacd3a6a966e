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
        let mut vertices = Vec::with_capacity((quads + 1).element_product() as usize);
        for row in 0..=quads.y {
            vertices.extend((0..=quads.x).map(|column| mesh.add_vertex(heightfield, sample(UVec2::new(column, row)))));
        }
        let vertex = |grid_point: UVec2| vertices[(grid_point.y * (quads.x + 1) + grid_point.x) as usize];

        for rows in
            vertices.chunks(quads.x as usize + 1).collect::<Vec<_>>().windows(2).take(quads.y as usize - 1).skip(1)
        {
            for (near, far) in rows[0].windows(2).zip(rows[1].windows(2)).take(quads.x as usize - 1).skip(1) {
                let corner = |at: UVec2| [near, far][at.y as usize][at.x as usize];
                for [a, b, c] in Heightfield::TRIANGLES {
                    mesh.add_triangle([corner(a), corner(b), corner(c)]);
                }
            }
        }

        let mut outline = Vec::new();
        let outer_quads = (0..quads.y).flat_map(|row| {
            let step = if row == 0 || row + 1 == quads.y { 1 } else { (quads.x as usize - 1).max(1) };
            (0..quads.x).step_by(step).map(move |column| UVec2::new(column, row))
        });
        for quad in outer_quads {
            let is_on_edge = [quad.y == 0, quad.x + 1 == quads.x, quad.y + 1 == quads.y, quad.x == 0];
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
    #[inline(always)]
    fn add_vertex(&mut self, heightfield: &Heightfield, at: UVec2) -> Option<u32> {
        let ((height, slope), place) = (heightfield.height_and_slope(at), heightfield.place(at));
        if height.is_nan() {
            return None;
        }
        self.samples.push(at);
        self.positions.push(Vec3::new(place.x, height, place.y));
        self.slopes.push(slope);
        Some(self.positions.len() as u32 - 1)
    }

    #[inline(always)]
    fn add_triangle(&mut self, corners: [Option<u32>; 3]) {
        if let [Some(a), Some(b), Some(c)] = corners {
            self.indices.extend_from_slice(&[a, b, c]);
        }
    }
}
