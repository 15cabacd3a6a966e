//! A group's borders and colour range follow the terrains that come and go.

use std::sync::Arc;

use geodesic_terrain::{Interpolation, TerrainGroup};
use geodesic_testkit::{HeightSamples, at};
use glam::{UVec2, Vec2};

#[test]
fn only_terrains_that_touch_share_a_range_and_only_while_both_are_there() {
    // A tile of one slope, which is 8 m wide and rises by 8 m.
    let tile = |index: u32| {
        let samples = HeightSamples::of(UVec2::splat(9), |sample| (8 * index + sample.x) as f32);
        Arc::new(samples.ground(Vec2::ONE, at(8.0 * index as f32, 0.0, 0.0), Interpolation::Triangles))
    };
    let mut group = TerrainGroup::default();
    [0, 5].into_iter().for_each(|index| group.insert(index, tile(index)));
    assert!(group.border(0).is_none() && group.range_of_joined().is_none());
    group.insert(1, tile(1));
    assert!(group.border(0).is_some() && group.border(5).is_none());
    assert_eq!(group.range_of_joined(), Some((0.0, 16.0)));
    group.remove(1);
    assert!(group.border(0).is_none() && group.range_of_joined().is_none());
}
