//! Brushes give the same bits everywhere, and what they change is saved and opens again.

use std::fs;

use geodesic_blob::{BlobCache, Digest};
use geodesic_terrain::*;
use geodesic_terrain_edit::*;
use geodesic_testkit::HeightSamples;
use glam::{Affine3A, DVec3, UVec2, Vec2, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const READ: ReadFile = |path| fs::read(path).ok();

fn recipe(resolution: u32) -> Recipe {
    let noise = Noise::Perlin(Perlin { seed: 1, frequency: 0.03, octaves: 2, lacunarity: 2.0, gain: 0.5 });
    Recipe { resolution, world_size: 200.0, max_height: 20.0, offset: Vec2::ZERO, noise, storage: Storage::Inline }
}

fn ground_of(map: geodesic_blob::Blob<Heightmap>) -> Ground {
    let pose =
        Pose::new(Affine3A::from_cols_array(&[0.6, 0.0, 0.8, 0.0, 2.0, 0.0, -0.8, 0.0, 0.6, 3.0, 1.0, 2.0])).unwrap();
    let heightfield = Heightfield { cell_size: map.cell_size(), map, height_scale: 1.0, border: None };
    Ground::new(pose, Some(heightfield), Interpolation::Triangles, None, Vec2::ONE)
}

fn sculpted(cache: &BlobCache, ground: &Ground, tool: Tool, dab: &Dab) -> Ground {
    sculpt(cache, ground, (tool, dab), &|_| f32::NAN).map_or_else(|| ground.clone(), |map| ground_of(map.unwrap()))
}

#[test]
fn the_bits_of_every_tool_are_pinned() {
    let cache = BlobCache::default();
    let mut ground = ground_of(recipe(100).heightmap(&cache, &Progress::default()).unwrap());
    let mut paint = PaintMap::empty(&cache, UVec2::splat(100));
    let picture = Picture { size: UVec2::splat(2), values: vec![1.0, 0.7, 0.9, 0.6] };
    let brush = Brush { falloff: 0.6, picture: Some(picture.into()), angle: 0.4, ..Brush::default() };
    for (index, tool) in (0..).zip(Tool::ALL) {
        let from = DVec3::new(f64::from(index) * 7.3 - 20.0, 9.0, 1.7);
        let dab = Dab::new([from, from + f64::from(index % 2) * 11.0], 31.0, 0.7, brush.clone()).unwrap();
        ground = sculpted(&cache, &ground, tool, &dab);
        paint = paint_layer(&cache, &ground, &paint, (index, &dab)).unwrap();
    }
    assert_eq!(
        [ground.heightfield().unwrap().map.id(), paint.id()].map(|id| id.to_string()[..16].to_owned()),
        ["f7f9db3b02462462", "7d2b841c86a6362f"]
    );
}

#[test]
fn a_tile_file_of_version_1_opens() {
    // A zlib stream of one block that is not compressed. Every point of the tile is 5.
    let differences = [&[5][..], &[0; 4095]].concat();
    let file = [&b"GTIL\x01\0\0\0\x01\0\0\0\x78\x01\x01\0\x10\xff\xef"[..], &differences, &[0x60, 0, 0, 6]].concat();
    let (folder, name) = (tempfile::tempdir().unwrap(), Digest::of(&[5; 4096]).to_string()[..32].to_owned());
    let path = folder.path().join(format!("{name}.tile"));
    let list = TileList { folders: vec![folder.path().to_string_lossy().into()], ..TileList::default() };
    let read = |file: &[u8]| {
        fs::write(&path, file).unwrap();
        list.content(&StoredTile::of_name(name.clone()).unwrap(), READ, |_| true).map_err(|error| error.fault)
    };
    assert_eq!(read(&file), Ok(vec![5; 4096]));
    assert_eq!(read(&[&b"GTIL\x02"[..], &file[5..]].concat()), Err(TileFault::Version(2)));
    assert_eq!(read(b"version https://git-lfs.github.com/spec/v1\n"), Err(TileFault::LfsPointer));
    for place in (0..file.len()).step_by(97) {
        let mut flipped = file.clone();
        flipped[place] ^= 8;
        assert!(read(&flipped).is_err() && read(&file[..place]).is_err());
    }
}

#[test]
fn tiles_that_stay_meet_edits_that_were_made_on_other_heights() {
    let (cache, progress) = (BlobCache::default(), Progress::default());
    let level = HeightSamples::of(UVec2::splat(193), |_| -3.0).heightmap(&cache);
    let middle = Region { first: UVec2::splat(90), last: UVec2::splat(90) };
    let edits = Baseline::of(&level).changes(&Heightmap::edited(&cache, &level, middle, &[1.0]).unwrap());
    let map = Baseline::apply(Build::of_recipe(recipe(193)).unwrap(), edits, READ).0.run(&cache, &progress).unwrap();
    assert_eq!([63, 64, 90, 128].map(|at| map.sample(UVec2::splat(at)) < 0.0), [false, true, false, true]);
    let whole = Heightmap::from_samples(&cache, Size::new(193, 193).unwrap(), map.cell_size(), &map.samples());
    assert!(whole.unwrap() == map);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn dabs_stay_within_their_radius_and_open_again_from_files(
        resolution in 2..300u32,
        dabs in proptest::collection::vec((0..7usize, [-130.0..130f32, -9.0..9f32, -130.0..130f32], 0.1..60f64, -2.0..2f64), 1..8),
    ) {
        let (cache, progress) = (BlobCache::default(), Progress::default());
        let base = recipe(resolution).heightmap(&cache, &progress).unwrap();
        let (mut ground, mut paint) = (ground_of(base.clone()), PaintMap::empty(&cache, base.size()));
        for (tool, center, radius, strength) in dabs {
            let center = Vec3::from(center).as_dvec3();
            let dab = Dab::new([center; 2], radius, strength, Brush::default()).unwrap();
            let before = ground.heightfield().unwrap().map.clone();
            ground = sculpted(&cache, &ground, Tool::ALL[tool], &dab);
            paint = paint_layer(&cache, &ground, &paint, (tool as u32, &dab)).unwrap();
            for at in base.whole().points().filter(|at| at.x % 3 == 0) {
                let place = ground.world_from_grid(at.as_dvec2());
                let is_same = before.sample(at).to_bits() == ground.heightfield().unwrap().map.sample(at).to_bits();
                prop_assert!(is_same || place.distance([center.x, center.z].into()) < radius);
                prop_assert!((0..7).map(|channel| u32::from(paint.value(at, channel))).sum::<u32>() <= 255);
            }
        }
        let (folder, edited) = (tempfile::tempdir().unwrap(), &ground.heightfield().unwrap().map);
        let [heights, painted] = [Baseline::of(&base).changes(edited), TileList::default().with_paint(&paint)].map(|mut list| {
            assert_eq!(list.save(&folder.path().to_string_lossy(), folder.path(), READ).unwrap(), []);
            list.tiles.values_mut().for_each(|tile| tile.content = None);
            list
        });
        let (build, applied) = Baseline::apply(Build::of_recipe(recipe(resolution)).unwrap(), heights, READ);
        prop_assert_eq!(build.run(&cache, &progress).unwrap().content_id(), edited.content_id());
        prop_assert!(applied.get().unwrap().errors.is_empty());
        prop_assert!(painted.to_paint(&cache, base.size(), READ).unwrap().0 == paint);
    }
}
