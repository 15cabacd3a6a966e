//! The heights one cell beyond a terrain's edges, taken from its neighbours, so that both shade their common edge alike.

use geodesic_blob::{Digest, Digester};
use glam::{DVec2, UVec2};

use crate::{Ground, Region};

/// More terrains than this cannot all be beside one, and are stacked instead.
const MOST_NEIGHBOURS: usize = 32;
/// Two terrains join where their heights differ by less than this share of a cell's width.
const JOIN: f64 = 0.01;

pub struct Apron {
    /// Local heights by the axis that leaves the edge, then near or far, then along the edge. NaN where there is none.
    sides: [[Vec<f32>; 2]; 2],
    digest: Digest,
}

impl PartialEq for Apron {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Apron {
    /// `None` if none of `others` carries on from an edge of `ground`.
    pub fn new<'a>(ground: &Ground, others: impl IntoIterator<Item = &'a Ground>) -> Option<Self> {
        let relief = ground.relief()?;
        let cells = relief.map.cells();
        let neighbours: Vec<&Ground> =
            others.into_iter().filter(|other| ground.may_be_beside(other)).take(MOST_NEIGHBOURS).collect();
        if neighbours.is_empty() {
            return None;
        }

        let side = |axis: usize, is_far: bool| -> Vec<f32> {
            let outward = DVec2::AXES[axis] * if is_far { 1.0 } else { -1.0 };
            let height_beyond = |along| {
                let at = sample_on(axis, is_far, along, cells).as_dvec2();
                let (edge, beyond) = (ground.world_from_grid(at), ground.world_from_grid(at + outward));
                let joins = |other: &&&Ground| {
                    let gap = || f64::from(other.height(edge) - ground.height(edge)).abs();
                    other.covers(beyond) && gap() <= JOIN * edge.distance(beyond)
                };
                neighbours.iter().find(joins).map_or(f32::NAN, |other| ground.local_height(other.height(beyond)))
            };
            (0..=cells[1 - axis])
                .map(height_beyond)
                .map(|height| if height.is_nan() { f32::NAN } else { height })
                .collect()
        };
        let sides = [0, 1].map(|axis| [false, true].map(|is_far| side(axis, is_far)));
        let mut digester = Digester::new("apron");
        sides.as_flattened().iter().for_each(|side| _ = digester.slice(side));
        let is_joined = sides.as_flattened().iter().flatten().any(|height| !height.is_nan());
        is_joined.then(|| Self { sides, digest: digester.finish() })
    }

    #[inline]
    pub(crate) fn beyond(&self, axis: usize, is_far: bool, along: u32) -> f32 {
        self.sides[axis][usize::from(is_far)].get(along as usize).copied().unwrap_or(f32::NAN)
    }

    pub(crate) fn digest(&self) -> Digest {
        self.digest
    }

    /// For each edge on which two aprons differ, the run of samples where they do.
    pub(crate) fn changes(new: Option<&Self>, old: Option<&Self>, cells: UVec2) -> impl Iterator<Item = Region> {
        [(0, false), (0, true), (1, false), (1, true)].into_iter().filter_map(move |(axis, is_far)| {
            let bits =
                |apron: Option<&Self>, along| apron.map_or(f32::NAN, |it| it.beyond(axis, is_far, along)).to_bits();
            let mut changed = (0..=cells[1 - axis]).filter(|&along| bits(new, along) != bits(old, along));
            let first = changed.next()?;
            let [first, last] =
                [first, changed.next_back().unwrap_or(first)].map(|at| sample_on(axis, is_far, at, cells));
            Some(Region { first, last })
        })
    }
}

fn sample_on(axis: usize, is_far: bool, along: u32, cells: UVec2) -> UVec2 {
    UVec2::AXES[axis] * if is_far { cells[axis] } else { 0 } + UVec2::AXES[1 - axis] * along
}
