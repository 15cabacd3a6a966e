//! Keeps the blobs of the latest saved states alive, within a budget of memory.

use std::collections::VecDeque;

use geodesic_blob::{Anchor, Blob, Payload};

use crate::{Heightmap, PaintMap};

/// Ten seconds of a game that edits and saves in every tick.
const MAX_STATES: usize = 600;
const MAX_BYTES: usize = 128 << 20;
/// Kept whatever they cost: the state before an edit, and the one after it.
const MIN_STATES: usize = 2;

/// The blobs that a state names.
#[derive(Clone, Default, PartialEq)]
pub struct StateBlobs {
    pub heights: Option<Blob<Heightmap>>,
    pub walkability: Option<Blob<Vec<u8>>>,
    /// Of the texture layers, and of the walkability.
    pub paint: [Option<Blob<PaintMap>>; 2],
}

impl StateBlobs {
    pub fn anchors(&self) -> impl Iterator<Item = Anchor> {
        let own = [self.heights.as_ref().map(Blob::anchor), self.walkability.as_ref().map(Blob::anchor)];
        own.into_iter().flatten().chain(self.paint.iter().flatten().map(Blob::anchor))
    }

    fn bytes_not_in(&self, other: &Self) -> usize {
        fn bytes<T: Payload>(
            own: &Option<Blob<T>>,
            other: &Option<Blob<T>>,
            tiles: fn(&T, Option<&T>) -> usize,
        ) -> usize {
            own.as_ref().filter(|_| own != other).map_or(0, |own| own.memory() + tiles(own, other.as_deref()))
        }
        let paint =
            self.paint.iter().zip(&other.paint).map(|(own, other)| bytes(own, other, PaintMap::tile_bytes_not_in));
        bytes(&self.heights, &other.heights, Heightmap::tile_bytes_not_in)
            + bytes(&self.walkability, &other.walkability, |_, _| 0)
            + paint.sum::<usize>()
    }
}

/// Distinct states, the one used last first.
#[derive(Default)]
pub struct History(VecDeque<Entry>);

struct Entry {
    blobs: StateBlobs,
    /// The memory that it does not share with the entry before it.
    bytes: usize,
}

impl History {
    /// For a state that has been saved or loaded.
    pub fn keep(&mut self, blobs: StateBlobs) {
        match self.0.iter().position(|entry| entry.blobs == blobs) {
            Some(0) => return,
            Some(index) => {
                self.0.remove(index);
                self.measure(index);
            }
            None => {}
        }
        self.0.push_front(Entry { blobs, bytes: 0 });
        self.measure(1);
        let mut total = 0;
        let within_budget = self.0.iter().take_while(|entry| {
            total += entry.bytes;
            total <= MAX_BYTES
        });
        self.0.truncate(within_budget.count().clamp(MIN_STATES, MAX_STATES));
    }

    fn measure(&mut self, index: usize) {
        if let (Some(newer), Some(entry)) = (self.0.get(index - 1), self.0.get(index)) {
            self.0[index].bytes = entry.blobs.bytes_not_in(&newer.blobs);
        }
    }
}
