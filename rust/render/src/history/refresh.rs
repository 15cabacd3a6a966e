//! Chooses the cells that a frame traces.

use std::array::from_fn;
use std::cmp::Reverse;

use geodesic_simd::{ALL, Bits, LANES, each_bit};
use glam::IVec2;
use rayon::prelude::*;

use super::picture::Picture;
use crate::cell::{Cell, SAME_SURFACE, TileCells};

/// Besides the stale cells, a frame traces this share of the picture, and at least so many cells.
const SHARE: f32 = 1.0 / 32.0;
const LEAST_CELLS: usize = 256;
/// While the view is at rest it traces this many times as many, so that the picture is soon exact.
const AT_REST: usize = 4;

const NEARLY_STALE: f32 = 0.4;

/// What a tile costs before its first cell, in cells.
const TILE_COST: f32 = 6.0;

/// The error that a cell is taken to gain in each frame for causes that nothing measures, and that of a stale one.
const AGEING: f32 = 1e-4;
const STALE_ERROR: f32 = 0.02;

/// Errors grow steadily, so their mean is least if cells are traced in the order of this.
fn urgency(cell: &Cell) -> f32 {
    let age = f32::from(cell.age);
    (cell.error + AGEING * age + STALE_ERROR * cell.staleness) * age
}

/// Fills `chosen` with each tile's cells. While the view is `at_rest`, whole tiles are chosen, which are then exact.
pub fn choose(picture: &Picture, is_exact: &[bool], at_rest: bool, chosen: &mut Vec<Bits>) {
    chosen.resize(picture.cells.len(), 0);
    let candidate = |(tile, (cells, chosen)): (usize, (&TileCells, &mut Bits))| {
        let stale = cells_where(|lane| cells[lane].staleness >= 1.0);
        // Those that soon will be are taken with them, to spare the tile another visit.
        let stale = if stale == 0 { 0 } else { cells_where(|lane| cells[lane].staleness >= NEARLY_STALE) };
        *chosen = if at_rest && stale != 0 { ALL } else { stale };
        if *chosen == ALL || is_exact[tile] {
            return None;
        }
        let urgencies: [f32; LANES] = from_fn(|lane| if stale & 1 << lane != 0 { 0.0 } else { urgency(&cells[lane]) });
        let mean = urgencies.iter().sum::<f32>() / LANES as f32;
        let wanted = if at_rest { ALL } else { cells_where(|lane| urgencies[lane] > 0.3 * mean) };
        let cost = wanted.count_ones() as f32 + if stale == 0 { TILE_COST } else { 0.0 };
        // Tiles that are alike are taken all over the picture.
        let dither = 1.0 + 0.1 * (tile as f32 * std::f32::consts::GOLDEN_RATIO).fract();
        Some((each_bit(wanted).map(|lane| urgencies[lane]).sum::<f32>() * dither / cost.max(1.0), tile, wanted))
    };
    let mut candidates: Vec<_> = picture.cells.par_iter().zip(&mut *chosen).enumerate().filter_map(candidate).collect();
    candidates.sort_unstable_by_key(|&(worth, tile, _)| (Reverse(worth.to_bits()), tile));
    let mut left =
        (((picture.cells.len() * LANES) as f32 * SHARE) as usize).max(LEAST_CELLS) * if at_rest { AT_REST } else { 1 };
    for (_, tile, wanted) in candidates {
        chosen[tile] |= wanted;
        left = left.saturating_sub(wanted.count_ones() as usize);
        if left == 0 {
            break;
        }
    }
}

fn cells_where(test: impl Fn(usize) -> bool) -> Bits {
    (0..LANES).fold(0, |cells, lane| cells | Bits::from(test(lane)) << lane)
}

/// Something that the last picture did not show may reach from a cell that has just been traced into its neighbours.
pub struct Newcomers<'a> {
    pub picture: &'a Picture,
    /// The nearness that each cell was expected to have at most.
    pub expected: &'a [[f32; LANES]],
    /// All the cells that this frame has traced.
    pub traced: &'a [Bits],
    /// Surfaces that differ by less nearness than this have moved alike.
    pub least_gap: f32,
}

impl Newcomers<'_> {
    /// The cells within `reach` of such places among `latest`, if there are any.
    pub fn surroundings(&self, latest: &[Bits], reach: i32) -> Option<Vec<Bits>> {
        let last = self.picture.cell_counts().as_ivec2() - 1;
        let untraced = |at: IVec2| {
            let (tile, packet) = self.picture.index_of(at.clamp(IVec2::ZERO, last).as_uvec2());
            (self.traced[tile] & 1 << packet == 0).then_some((tile, packet))
        };
        let mut found = None;
        for at in self.picture.each_of(latest) {
            let (own, index, at) = (self.picture.cell(at), self.picture.index_of(at), at.as_ivec2());
            let margin = (2.0 * SAME_SURFACE * own.near + 8.0 * own.slope.abs().max_element()).max(self.least_gap);
            let is_behind = |(tile, packet): (usize, usize)| self.expected[tile][packet] < own.near - margin;
            let sides = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
            if is_behind(index) && sides.into_iter().filter_map(|side| untraced(at + side)).any(is_behind) {
                let around = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| at + IVec2::new(x, y)));
                let found = found.get_or_insert_with(|| vec![0; latest.len()]);
                around.filter_map(untraced).for_each(|(tile, packet)| found[tile] |= 1 << packet);
            }
        }
        found
    }
}
