//! Keeps the blobs of the latest saved states alive, within a budget of memory.

use std::collections::VecDeque;

use geodesic_blob::Blob;

use crate::{Heightmap, Walkability};

/// Ten seconds of a game that edits and saves in every tick.
const MAX_STATES: usize = 600;
const MAX_BYTES: usize = 128 << 20;
/// Kept whatever they cost: the state before an edit, and the one after it.
const MIN_STATES: usize = 2;

/// Distinct states, the one used last first.
#[derive(Default)]
pub struct History(VecDeque<Entry>);

struct Entry {
    heights: Option<Blob<Heightmap>>,
    walkability: Option<Walkability>,
    /// The memory that it does not share with the entry before it.
    bytes: usize,
}

impl History {
    /// For a state that has been saved or loaded.
    pub fn keep(&mut self, heights: Option<&Blob<Heightmap>>, walkability: Option<&Walkability>) {
        let is_same = |entry: &Entry| entry.heights.as_ref() == heights && entry.walkability.as_ref() == walkability;
        match self.0.iter().position(is_same) {
            Some(0) => return,
            Some(index) => {
                self.0.remove(index);
                self.measure(index);
            }
            None => {}
        }
        self.0.push_front(Entry { heights: heights.cloned(), walkability: walkability.cloned(), bytes: 0 });
        self.measure(1);
        let mut total = 0;
        let within_budget = self.0.iter().take_while(|entry| {
            total += entry.bytes;
            total <= MAX_BYTES
        });
        self.0.truncate(within_budget.count().clamp(MIN_STATES, MAX_STATES));
    }

    fn measure(&mut self, index: usize) {
        let (Some(newer), Some(entry)) = (self.0.get(index - 1), self.0.get(index)) else { return };
        let heights = entry.heights.as_ref().filter(|&own| Some(own) != newer.heights.as_ref());
        let heights = heights.map_or(0, |own| own.memory() + own.tile_bytes_not_in(newer.heights.as_deref()));
        let grid = entry.walkability.as_ref().filter(|&own| Some(own) != newer.walkability.as_ref());
        self.0[index].bytes = heights + grid.map_or(0, |grid| grid.cells().memory());
    }
}
