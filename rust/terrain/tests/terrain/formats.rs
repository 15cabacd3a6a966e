//! What is saved opens again. The bytes of each format version are spelled out here, and must always open.

use geodesic_blob::{BlobCache, BlobId, Digest};
use geodesic_terrain::*;
use glam::{UVec2, Vec2};
use proptest::prelude::*;

use crate::strategies::*;

fn heights_to_bytes(heights: &Heightmap) -> Vec<u8> {
    let mut bytes = vec![0; embedded::heights_length(heights)];
    embedded::write_heights(heights, &mut bytes);
    bytes
}

fn state() -> State {
    let id = |digits: &str| BlobId::parse(&digits.repeat(32));
    let walkability = id("22").map(|id| (UVec2::new(3, 4), id));
    State {
        heightmap: id("11"),
        is_from_descriptor: true,
        walkability,
        paint: None,
        cell_size: Vec2::new(0.5, 2.0),
        height_scale: 8.0,
    }
}

#[test]
fn a_state_of_version_1_opens() {
    let scales = [0.5f32.to_le_bytes(), 2f32.to_le_bytes()].concat();
    let size = [3, 0, 0, 0, 4, 0, 0, 0];
    let body = [&b"GTER\x01\0\x01\0"[..], &[0x11; 32], &[0x22; 32], &size, &scales, &8f64.to_le_bytes()].concat();
    let check = Digest::of(&[&body[..], &[0; 8]].concat());
    let bytes = [&body[..], &bytemuck::bytes_of(&check)[..8]].concat();
    assert_eq!(State::from_bytes(&bytes), Ok(state()));
    assert_eq!(state().to_bytes(), bytes);
}

#[test]
fn a_state_of_version_2_opens() {
    let first = state().to_bytes();
    for (paint, ids) in [([None; 2], vec![]), ([None, state().heightmap], [[0; 32], [0x11; 32]].concat())] {
        let body = [&b"GTER\x02\0"[..], &first[6..96]].concat();
        let check = Digest::of(&[&body[..], &[0; 8], &ids].concat());
        let (bytes, state) =
            ([&body[..], &bytemuck::bytes_of(&check)[..8], &ids].concat(), State { paint: Some(paint), ..state() });
        assert_eq!(State::from_bytes(&bytes), Ok(state));
        assert_eq!(state.to_bytes(), bytes);
    }
}

/// States name blobs by these.
#[test]
fn the_ids_of_samples_and_of_walkability_are_pinned() {
    let cache = BlobCache::default();
    let heights = HeightSamples::of(UVec2::new(70, 3), |at| at.x as f32 - at.y as f32).heightmap(&cache).id();
    let grid = Walkability::new(&cache, 2, 1, &[0, 1]).unwrap().cells(&cache).unwrap().id();
    assert_eq!(
        [heights.to_string(), grid.to_string()],
        [
            "b6325aea3dafae3b9fee3905d6ae3c7789fbd39d58ba94bed6771905babfb40d",
            "82dbb6a9456b226d54d38df18350a32213784bed1772e5c8c78fd3d8bec6b581"
        ]
    );
}

#[test]
fn a_damaged_or_later_state_is_refused() {
    let whole = State { paint: Some([state().heightmap; 2]), ..state() }.to_bytes();
    for place in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[place] ^= 4;
        assert!(State::from_bytes(&flipped).is_err() && State::from_bytes(&whole[..place]).is_err());
    }
    assert_eq!(State::from_bytes(b"GTER\x03\0"), Err(StateError::Version(3)));
}

#[test]
fn embedded_heights_and_walkability_of_version_1_open() {
    let (cache, floats) = (BlobCache::default(), [0.5f32, 3.0, 1.0, 2.0, 3.0, 4.0]);
    let bytes = [&b"GHTS\x01\0\0\0\x02\0\0\0\x02\0\0\0"[..], floats.map(f32::to_le_bytes).as_flattened()].concat();
    let heights = embedded::heights_from_bytes(&cache, &bytes).unwrap();
    assert_eq!((heights.cell_size(), heights.samples()), (Vec2::new(0.5, 3.0), floats[2..].into()));
    assert_eq!(heights_to_bytes(&heights), bytes);

    let bytes = b"GWLK\x01\0\0\0\x01\0\0\0\x02\0\0\0\0\x07";
    let grid = embedded::walkability_from_bytes(&cache, bytes).unwrap();
    assert_eq!((grid.size(), grid.cells(&cache).unwrap().to_vec()), (UVec2::new(1, 2), vec![0, 7]));
    assert_eq!(embedded::walkability_to_bytes(&grid).unwrap(), bytes);
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn embedded_heights_come_back_whole_or_not_at_all(source in height_samples(80, 9), cut in any::<usize>(), place in 0..16usize, flip in 1..=255u8) {
        let cache = BlobCache::default();
        let mut bytes = heights_to_bytes(&source.heightmap(&cache));
        prop_assert!(bits(&embedded::heights_from_bytes(&cache, &bytes).unwrap().samples()) == bits(&source.samples));
        prop_assert!(embedded::heights_from_bytes(&cache, &bytes[..cut % bytes.len()]).is_err());
        bytes[place] ^= flip;
        prop_assert!(embedded::heights_from_bytes(&cache, &bytes).is_err());
    }
}
