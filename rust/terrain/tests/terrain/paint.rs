//! Paint, and the pages that a shader reads it from.

use geodesic_blob::BlobCache;
use geodesic_terrain::*;
use glam::UVec2;
use proptest::prelude::*;

use crate::strategies::*;

proptest! {
    #![proptest_config(config())]

    /// A copy that takes only the pages whose version has changed has every point of the map.
    #[test]
    fn pages_follow_edits(size in [1..1400u32, 1..200u32], edits in proptest::collection::vec(any::<([u32; 3], u8)>(), 1..12)) {
        let (cache, size) = (BlobCache::default(), UVec2::from(size).max(UVec2::splat(2)));
        let (mut map, mut pages, mut copy) = (PaintMap::empty(&cache, size), PaintPages::default(), Vec::new());
        for ([column, row, channel], value) in edits {
            let key = TileKey::new(UVec2::new(column, row) % ((size + 63) / 64), channel % 16);
            let bytes = std::array::from_fn(|index| (value & 3).wrapping_mul(index as u8 | 1));
            map = map.with_tiles(&cache, [(key, bytes)]).unwrap();
            pages.follow(Some(&map));
            copy.resize(pages.pages().len(), (0, Vec::new()));
            for (page, known) in pages.pages().iter().zip(&mut copy).filter(|(page, known)| page.version != known.0) {
                *known = (page.version, pages.texels(page));
            }
        }
        let (table, side) = (pages.table(), pages.side());
        for square in (Region { first: UVec2::ZERO, last: pages.last_square() }).points() {
            let numbers = table[(square.y * PaintPages::SQUARES + square.x) as usize];
            let points = Region::of_square(square, side, size - 1);
            for at in points.points().filter(|at| at.x % 8 == 0 || at.y % 32 == 0) {
                let index = ((at - points.first).dot(UVec2::new(1, side + 1))) as usize;
                let texel = |page: f32| if page < 0.0 { [0; 4] } else { copy[page as usize].1[index] };
                prop_assert_eq!(numbers.map(texel).concat(), Vec::from_iter((0..16).map(|channel| map.value(at, channel))));
            }
        }
    }
}

#[test]
fn the_id_follows_the_content_alone() {
    let cache = BlobCache::default();
    let (empty, keys) =
        (PaintMap::empty(&cache, UVec2::splat(100)), [0, 1].map(|at| TileKey::new(UVec2::splat(at), at)));
    let both = empty.with_tiles(&cache, keys.map(|key| (key, [7; _]))).unwrap();
    let second = empty.with_tiles(&cache, [(keys[1], [7; _])]).unwrap();
    assert!(second.with_tiles(&cache, [(keys[0], [7; _])]).unwrap() == both);
    assert!(both.with_tiles(&cache, keys.map(|key| (key, [0; _]))).unwrap() == empty);
    assert_eq!(PaintMap::changes(Some(&both), Some(&second)), [keys[0]]);
    // States name paint by it.
    assert_eq!(both.id().to_string(), "c1ddfeb0fe62e2ee5fdf03039d90aa0196a9314efc66ae6581d6e10562a6aa46");
}
