//! Terrain as a hierarchy that is never stored: nodes are made from its pyramid of ranges, and leaves from its samples.

use bytemuck::Zeroable;
use geodesic_terrain::{BLOCK, Heightfield, Ranges};
use glam::UVec2;

use super::blas::Leaf;
use super::{Child, Node, Nodes, Triangles, WIDTH};
use crate::aabb::Aabb3;

/// A node's index holds its depth above these bits, and its square within them.
const SQUARE_BITS: u32 = 27;

#[derive(Clone)]
pub struct HeightfieldBvh {
    heightfield: Heightfield,
    bounds: Aabb3,
    /// How many low bits of an index hold a block's column. A triangle's number has as many more as a cell's needs.
    column_bits: u32,
}

impl HeightfieldBvh {
    /// `None` where it is all holes.
    pub fn new(heightfield: Heightfield) -> Option<Self> {
        let (min, max) = heightfield.bounds()?;
        let column_bits = heightfield.map.cells().x.div_ceil(BLOCK).next_power_of_two().ilog2();
        Some(Self { heightfield, bounds: Aabb3 { min, max }, column_bits })
    }

    pub fn heightfield(&self) -> &Heightfield {
        &self.heightfield
    }

    /// The X of five columns, and the Z of five rows.
    #[inline(always)]
    fn lines(&self, sample: impl Fn(u32) -> UVec2) -> [[f32; 5]; 2] {
        let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|line| self.heightfield.place(sample(line)));
        [[a.x, b.x, c.x, d.x, e.x], [a.y, b.y, c.y, d.y, e.y]]
    }

    /// The samples at a triangle's corners.
    #[inline]
    pub fn corners(&self, triangle: u32) -> [UVec2; 3] {
        let cell = unpack(triangle / 2, self.column_bits + BLOCK.ilog2());
        Heightfield::TRIANGLES[triangle as usize % 2].map(|corner| cell + corner)
    }
}

#[inline(always)]
fn pack(square: UVec2, column_bits: u32) -> u32 {
    square.y << column_bits | square.x
}

#[inline(always)]
fn unpack(index: u32, column_bits: u32) -> UVec2 {
    UVec2::new(index & ((1 << column_bits) - 1), index >> column_bits)
}

impl Nodes for HeightfieldBvh {
    #[inline(always)]
    fn bounds(&self) -> Aabb3 {
        self.bounds
    }

    #[inline(always)]
    fn node<'a>(&'a self, child: Child, storage: &'a mut Option<Node>) -> &'a Node {
        let Self { heightfield, column_bits, .. } = self;
        let (depth, square) = (child.0 >> SQUARE_BITS, unpack(child.0 & ((1 << SQUARE_BITS) - 1), *column_bits));
        let level = heightfield.map.top_level() - depth;
        let Ranges { min, max } = heightfield.map.ranges(level, square);
        let (low, high) = if heightfield.height_scale < 0.0 { (max, min) } else { (min, max) };
        let (first, side) = (square * 4, BLOCK << (2 * level));
        let tag = if level == 0 { Child::LEAF } else { (depth + 1) << SQUARE_BITS };

        let lines = self.lines(|line| ((first + line) * side).min(heightfield.map.cells()));
        let node = storage.get_or_insert_with(Node::zeroed);
        node.occupied = 0;
        for slot in 0..WIDTH {
            let part = Ranges::part(slot);
            for (end, heights) in [low, high].into_iter().enumerate() {
                node.bounds[end][0][slot] = lines[0][part.x as usize + end];
                node.bounds[end][1][slot] = heights[slot] * heightfield.height_scale;
                node.bounds[end][2][slot] = lines[1][part.y as usize + end];
            }
            node.children[slot] = Child(tag | pack(first + part, *column_bits));
            // A square that starts on the last row or column has samples, and no cells.
            let has_cells = ((first + part) * side).cmplt(heightfield.map.cells()).all();
            node.occupied |= u32::from(has_cells & (min[slot] <= max[slot])) << slot;
        }
        node
    }
}

impl Triangles for HeightfieldBvh {
    /// Each is two of a block's four rows of cells.
    const PARTS: usize = 2;

    #[inline(always)]
    fn leaf_count(&self) -> usize {
        2 * self.heightfield.map.cells().element_product() as usize / WIDTH
    }

    /// Lanes are four cells' first triangles, their second ones, and the same for the next row.
    #[inline(always)]
    fn leaf<'a>(&'a self, index: usize, part: usize, storage: &'a mut Option<Leaf>) -> &'a Leaf {
        let Self { heightfield, column_bits, .. } = self;
        let first = unpack(index as u32, *column_bits) * BLOCK + UVec2::Y * (2 * part as u32);
        let samples = heightfield.map.cell(first);
        let lines = self.lines(|line| first + line);

        let leaf = storage.get_or_insert_with(Leaf::zeroed);
        for row in 0..2 {
            for (half, corners) in Heightfield::TRIANGLES.into_iter().enumerate() {
                let lanes = 8 * row + 4 * half..8 * row + 4 * half + 4;
                for ([x, y, z], corner) in leaf.corners.iter_mut().zip(corners) {
                    let (across, down) = (corner.x as usize, corner.y as usize + row);
                    x[lanes.clone()].copy_from_slice(&lines[0][across..across + 4]);
                    y[lanes.clone()].copy_from_slice(samples.four(corner + UVec2::Y * row as u32));
                    z[lanes.clone()].fill(lines[1][down]);
                }
            }
        }
        for lane in 0..WIDTH {
            let mut is_hole = false;
            for [_, y, _] in &mut leaf.corners {
                y[lane] *= heightfield.height_scale;
                is_hole |= y[lane].is_nan();
            }
            let cell = first + UVec2::new(lane as u32 % 4, lane as u32 / 8);
            let triangle = 2 * pack(cell, column_bits + BLOCK.ilog2()) + lane as u32 / 4 % 2;
            leaf.triangles[lane] = if is_hole { Leaf::UNUSED } else { triangle };
        }
        leaf
    }
}
