//! The least and greatest heights of squares, each level's four times as wide as the last.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

/// The heights in each of a square's 4×4 parts, by rows. A part with none has `min` above `max`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Ranges {
    pub min: [f32; 16],
    pub max: [f32; 16],
}

pub(crate) const NO_HEIGHTS: (f32, f32) = (f32::INFINITY, f32::NEG_INFINITY);

/// The range of some ranges. A NaN fails both comparisons, and so adds nothing.
#[inline]
pub(crate) fn enclose((min, max): (f32, f32), (low, high): (f32, f32)) -> (f32, f32) {
    (if low < min { low } else { min }, if high > max { high } else { max })
}

impl Ranges {
    pub(crate) fn from_fn(mut part: impl FnMut(UVec2) -> (f32, f32)) -> Self {
        let mut ranges = Self::zeroed();
        for slot in 0..16 {
            (ranges.min[slot], ranges.max[slot]) = part(Self::part(slot));
        }
        ranges
    }

    /// Which of the parts across and down a slot is.
    #[inline]
    pub fn part(slot: usize) -> UVec2 {
        UVec2::new(slot as u32 % 4, slot as u32 / 4)
    }

    pub(crate) fn whole(&self) -> (f32, f32) {
        self.min.into_iter().zip(self.max).fold(NO_HEIGHTS, enclose)
    }
}

/// One level above the tiles.
pub(crate) struct Level {
    squares: UVec2,
    ranges: Vec<Ranges>,
}

impl Level {
    /// The levels over a grid of tiles, up to one with a single square.
    pub fn all_above(tiles: UVec2, range_of_tile: impl Fn(UVec2) -> (f32, f32)) -> Vec<Self> {
        let mut levels: Vec<Self> = Vec::new();
        let mut below = tiles;
        while below != UVec2::ONE {
            let squares = (below + 3) / 4;
            let range = |part: UVec2| match levels.last() {
                _ if part.cmpge(below).any() => NO_HEIGHTS,
                Some(level) => level.at(part).whole(),
                None => range_of_tile(part),
            };
            let corners = (0..squares.element_product()).map(|i| UVec2::new(i % squares.x, i / squares.x) * 4);
            let ranges = corners.map(|corner| Ranges::from_fn(|part| range(corner + part))).collect();
            levels.push(Self { squares, ranges });
            below = squares;
        }
        levels
    }

    #[inline]
    pub fn at(&self, square: UVec2) -> &Ranges {
        &self.ranges[(square.y * self.squares.x + square.x) as usize]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.ranges[..])
    }
}
