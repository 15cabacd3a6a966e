//! The ids of heightmaps from files.

use std::io::Cursor;

use geodesic_blob::{Blob, BlobCache, Digester, Disk};
use geodesic_terrain::*;
use glam::Vec2;

const GRID: &[u8] = b"ncols 2\nnrows 2\nxllcorner 7\nyllcorner 8\ncellsize 0.05\n1 2 3 4";

fn load(cache: &BlobCache, prj: Option<&str>) -> Blob<Heightmap> {
    let sidecars = prj.map(|text| (Sidecar::Projection, text.into())).into_iter().collect();
    let file = HeightFile::open("a.asc", Cursor::new(GRID), Options::default(), sidecars).unwrap();
    file.heightmap(cache, &Progress::default()).unwrap()
}

#[test]
fn what_0_1_0_cached_without_a_sidecar_is_not_used_and_its_id_finds_the_right_heights() {
    let (cache, folder) = (BlobCache::default(), tempfile::tempdir().unwrap());
    cache.set_disk(Some(Disk::new(folder.path().into(), Disk::DEFAULT_LIMIT)));
    let released = Digester::recipe("heightmap file", 1).slice(b"asc").slice(GRID).id();
    assert_eq!(load(&cache, None).id(), released);

    let [metres, feet] = ["1", "0.3048"].map(|unit| format!(r#"LOCAL_CS["Site",UNIT["Own",{unit}]]"#));
    assert_eq!(load(&cache, Some(&feet)).cell_size(), Vec2::splat(0.01524));
    let right = load(&cache, Some(&metres));
    assert_eq!(right.cell_size(), Vec2::splat(0.05));
    assert!(cache.try_get(released) == Some(right));
}
