//! A min-max pyramid: the least and greatest heights of squares, which are four times as wide at each level.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use crate::Region;

/// The heights in each of a square's 4×4 parts, by rows. A part with none has `min` above `max`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Ranges {
    pub min: [f32; 16],
    pub max: [f32; 16],
}

pub(crate) const EMPTY_RANGE: (f32, f32) = (f32::INFINITY, f32::NEG_INFINITY);

/// The range of some ranges. A NaN fails both comparisons, and so adds nothing.
#[inline]
pub(crate) fn union_range((min, max): (f32, f32), (low, high): (f32, f32)) -> (f32, f32) {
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
        self.min.into_iter().zip(self.max).fold(EMPTY_RANGE, union_range)
    }
}

/// The levels above the tiles, up to one with a single square.
#[derive(Clone)]
pub(crate) struct Pyramid {
    levels: Vec<Level>,
}

#[derive(Clone)]
struct Level {
    squares: UVec2,
    ranges: Vec<Ranges>,
}

impl Pyramid {
    /// Over a grid of tiles that have no heights yet.
    pub fn new(tiles: UVec2) -> Self {
        let above = |below: &UVec2| (*below != UVec2::ONE).then(|| (below + 3) / 4);
        let empty = Ranges::from_fn(|_| EMPTY_RANGE);
        let level = |squares: UVec2| Level { squares, ranges: vec![empty; squares.element_product() as usize] };
        Self { levels: std::iter::successors(above(&tiles), above).map(level).collect() }
    }

    /// Takes in the ranges of a rectangle of tiles, and returns the range of the whole.
    pub fn update(&mut self, mut changed: Region, range_of_tile: impl Fn(UVec2) -> (f32, f32)) -> (f32, f32) {
        let mut below: Option<&Level> = None;
        for level in &mut self.levels {
            for part in changed.points() {
                let (square, slot) = (part / 4, (part.y % 4 * 4 + part.x % 4) as usize);
                let ranges = &mut level.ranges[(square.y * level.squares.x + square.x) as usize];
                (ranges.min[slot], ranges.max[slot]) =
                    below.map_or_else(|| range_of_tile(part), |it| it.at(part).whole());
            }
            changed = Region { first: changed.first / 4, last: changed.last / 4 };
            below = Some(level);
        }
        below.map_or_else(|| range_of_tile(UVec2::ZERO), |top| top.at(UVec2::ZERO).whole())
    }

    #[inline]
    pub fn height(&self) -> u32 {
        self.levels.len() as u32
    }

    /// Level 0 is the one just above the tiles.
    #[inline]
    pub fn at(&self, level: u32, square: UVec2) -> &Ranges {
        self.levels[level as usize].at(square)
    }

    pub fn bytes(&self) -> usize {
        self.levels.iter().map(|level| size_of_val(&level.ranges[..])).sum()
    }
}

impl Level {
    #[inline]
    fn at(&self, square: UVec2) -> &Ranges {
        &self.ranges[(square.y * self.squares.x + square.x) as usize]
    }
}
