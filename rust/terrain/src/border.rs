//! The heights one cell beyond a terrain's edges, taken from its neighbours, so that both shade their shared edge
//! alike.

use geodesic_blob::{Digest, Digester};
use glam::UVec2;

use crate::Region;

pub struct Border {
    /// Local heights by the axis that leaves the edge, then near or far, then along the edge. NaN where there is none.
    sides: [[Vec<f32>; 2]; 2],
    digest: Digest,
}

impl PartialEq for Border {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Border {
    /// `None` if every height is NaN.
    pub(crate) fn from_sides(sides: [[Vec<f32>; 2]; 2]) -> Option<Self> {
        // The text is part of the hash, and must not change.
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

    /// For each edge on which two borders differ, the run of samples where they do.
    pub(crate) fn changes(new: Option<&Self>, old: Option<&Self>, cells: UVec2) -> impl Iterator<Item = Region> {
        [(0, false), (0, true), (1, false), (1, true)].into_iter().filter_map(move |(axis, is_far)| {
            let bits =
                |border: Option<&Self>, along| border.map_or(f32::NAN, |it| it.beyond(axis, is_far, along)).to_bits();
            let mut changed = (0..=cells[1 - axis]).filter(|&along| bits(new, along) != bits(old, along));
            let first = changed.next()?;
            let [first, last] =
                [first, changed.next_back().unwrap_or(first)].map(|at| sample_on(axis, is_far, at, cells));
            Some(Region { first, last })
        })
    }
}

pub(crate) fn sample_on(axis: usize, is_far: bool, along: u32, cells: UVec2) -> UVec2 {
    UVec2::AXES[axis] * if is_far { cells[axis] } else { 0 } + UVec2::AXES[1 - axis] * along
}
