//! The states that a provider keeps within reach by default.

use geodesic_blob::{Blob, BlobCache};
use geodesic_terrain::*;
use glam::UVec2;

use crate::strategies::*;

fn edited_with(cache: &BlobCache, old: &Blob<Heightmap>, depth: f32) -> Blob<Heightmap> {
    Heightmap::edited(cache, old, Region { first: UVec2::ONE, last: UVec2::ONE }, &[depth]).unwrap()
}

#[test]
fn the_last_600_distinct_states_stay_and_one_that_is_used_again_moves_up() {
    let (cache, mut history) = (BlobCache::default(), History::default());
    let start = HeightSamples::of(UVec2::splat(3), |_| -1.0).heightmap(&cache);
    let mut ids = Vec::new();
    for tick in 0..700 {
        let heights = edited_with(&cache, &start, tick as f32);
        (0..2).for_each(|_| history.keep(StateBlobs { heights: Some(heights.clone()), ..StateBlobs::default() }));
        ids.push(heights.id());
        if tick == 500 {
            history.keep(StateBlobs { heights: cache.try_get(ids[0]), ..StateBlobs::default() });
        }
    }
    let is_kept = |tick: usize| cache.anchor(ids[tick]).is_some();
    assert_eq!([0, 1, 100, 101, 699].map(is_kept), [true, false, false, true, true]);
}

#[test]
fn large_states_stay_within_the_budget() {
    let (cache, mut history) = (BlobCache::default(), History::default());
    let mut cells = vec![0; 50 << 20];
    let ids = [1, 2, 3, 4].map(|mark| {
        cells[0] = mark;
        let grid = Walkability::new(&cache, 50 << 10, 1 << 10, &cells).unwrap().cells(&cache).unwrap();
        history.keep(StateBlobs { walkability: Some(grid.clone()), ..StateBlobs::default() });
        grid.id()
    });
    // The latest is in use, and costs nothing.
    assert_eq!(ids.map(|id| cache.anchor(id).is_some()), [false, true, true, true]);
}
