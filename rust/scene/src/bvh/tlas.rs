use std::ops::Deref;

use super::build::{Item, build};
use super::{Nodes, Tree};
use crate::Aabb3;

/// The hierarchy over a column of world bounds. A leaf's index is a row of that column.
#[derive(Clone, Debug)]
pub struct Tlas(Tree);

impl Tlas {
    pub fn new(bounds: &[Aabb3]) -> Self {
        let _span = tracing::info_span!("build_tlas").entered();
        let items = bounds.iter().zip(0..).map(|(&bounds, id)| Item { bounds, id }).collect();
        Self(build(items, 1, |items| items[0].id))
    }

    /// Visits every row whose bounds overlap `region`.
    pub fn overlapping(&self, region: &Aabb3, mut visit: impl FnMut(usize)) {
        self.query(&|bounds| bounds.overlaps(region), &mut visit);
    }
}

impl Deref for Tlas {
    type Target = Tree;

    fn deref(&self) -> &Tree {
        &self.0
    }
}
