//! A heightmap holds exactly its samples, and an edit shares what it does not touch.

use geodesic_blob::BlobCache;
use geodesic_terrain::*;
use glam::{UVec2, Vec2};
use proptest::prelude::*;

use crate::strategies::*;

fn numbered(side: u32) -> HeightSamples {
    HeightSamples::of(UVec2::splat(side), |at| (at.y * side + at.x) as f32)
}

#[test]
fn an_edit_copies_only_the_tiles_that_hold_its_samples() {
    let cache = BlobCache::default();
    let old = numbered(257).heightmap(&cache);
    for (at, tiles) in [([0, 0], 1), ([63, 65], 1), ([64, 65], 2), ([128, 64], 4), ([256, 256], 1)] {
        let (before, point) = (cache.stats().live_blobs, Region { first: at.into(), last: at.into() });
        let new = Heightmap::edited(&cache, &old, point, &[-1.0]).unwrap();
        assert_eq!(cache.stats().live_blobs - before, tiles + 1);
        assert_eq!(new.changes_from(&old), vec![point; tiles]);
    }
    drop(old);
    assert_eq!(cache.stats().live_bytes, 0);
}

#[test]
fn a_heightmap_takes_little_more_than_its_samples() {
    let cache = BlobCache::default();
    let _held = numbered(1025).heightmap(&cache);
    assert!((1.0..1.2).contains(&(cache.stats().live_bytes as f64 / (4.0 * 1025.0 * 1025.0))));
}

#[test]
fn the_sign_of_zero_and_the_kind_of_nan_leave_the_id_alone() {
    let id = |samples: [f32; 4]| {
        HeightSamples { size: UVec2::splat(2), samples: samples.into() }.heightmap(&BlobCache::default()).id()
    };
    assert_eq!(id([0.0, f32::NAN, 1.0, 2.0]), id([-0.0, -f32::NAN, 1.0, 2.0]));
    assert_ne!(id([0.0, f32::NAN, 1.0, 2.0]), id([0.0, 0.0, 1.0, 2.0]));
}

#[test]
fn bad_samples_and_regions_are_refused_with_the_cause() {
    let cache = BlobCache::default();
    let made = |samples: &[f32]| Heightmap::from_samples(&cache, Size::new(2, 2).unwrap(), Vec2::ONE, samples);
    assert_eq!(made(&[0.0; 3]).err(), Some(Error::Count { size: UVec2::splat(2), count: 3 }));
    assert_eq!(made(&[0.0, f32::INFINITY, 0.0, 0.0]).err(), Some(Error::Sample { index: 1, value: f32::INFINITY }));
    let beyond = Region { first: UVec2::ONE, last: UVec2::new(2, 1) };
    let edited = Heightmap::edited(&cache, &made(&[0.0; 4]).unwrap(), beyond, &[0.0; 2]);
    assert_eq!(edited.err(), Some(Error::Outside(UVec2::splat(2))));
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn an_edit_equals_a_heightmap_made_afresh(source in height_samples(300, 50), corners in any::<[[u32; 2]; 2]>()) {
        let cache = BlobCache::default();
        let [a, b] = corners.map(|corner| UVec2::from(corner) % source.size);
        let region = Region { first: a.min(b), last: a.max(b) };
        let expected = HeightSamples::of(source.size, |at| if region.contains(at) { 10.0 + at.x as f32 } else { source.at(at) });
        let patch: Vec<f32> = region.points().map(|at| expected.at(at)).collect();

        let old = source.heightmap(&cache);
        let new = Heightmap::edited(&cache, &old, region, &patch).unwrap();
        prop_assert!(bits(&old.samples()) == bits(&source.samples) && bits(&new.samples()) == bits(&expected.samples));
        prop_assert!(new.whole().points().all(|at| new.sample(at).to_bits() == expected.at(at).to_bits()));
        prop_assert_eq!(new.id(), expected.heightmap(&BlobCache::default()).id());
        let valid = || expected.samples.iter().copied();
        prop_assert_eq!(new.range(), valid().reduce(f32::min).zip(valid().reduce(f32::max)));
        let changes = new.changes_from(&old);
        prop_assert!(changes.iter().all(|change| change.intersection(&region) == Some(*change)));
        prop_assert!(region.points().all(|at| changes.iter().any(|change| change.contains(at))));
    }
}
