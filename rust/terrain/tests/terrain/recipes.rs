//! Recipes give the same bits everywhere, and are built once.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use geodesic_blob::{BlobCache, Digest, Disk};
use geodesic_terrain::*;
use glam::{UVec2, Vec2};

use crate::strategies::bits;

const PERLIN: Perlin = Perlin { seed: 7, frequency: 0.03, octaves: 5, lacunarity: 2.0, gain: 0.5 };

fn recipe() -> Recipe {
    let (noise, storage) = (Noise::Perlin(PERLIN), Storage::Inline);
    Recipe { resolution: 300, world_size: 100.0, max_height: 20.0, offset: Vec2::ZERO, noise, storage }
}

fn samples(recipe: &Recipe) -> Vec<f32> {
    recipe.heightmap(&BlobCache::default(), &Progress::default()).unwrap().samples()
}

/// Flat noise that blocks until the test sets the lock.
#[derive(Default)]
struct Gated(OnceLock<()>);

impl ExternalNoise for Gated {
    fn digest(&self) -> Digest {
        Digest::of(b"gated")
    }

    fn at(&self, _: f32, _: f32) -> f32 {
        self.0.wait();
        0.5
    }
}

/// If this fails, saved scenes would get other ground, and players in one game would disagree.
#[test]
fn the_bits_and_the_id_are_pinned() {
    let digest = Digest::of(bytemuck::cast_slice(&samples(&recipe())));
    assert_eq!(
        [digest.to_string(), recipe().id().to_string()],
        [
            "3c65546937ce9d966559b5725638a4471852f3882bb8db6f1009d7c3872b7f58",
            "844d9295108c20acc6398805ab6412718a408b5aa1be8f1f9ed5ab532befaad8"
        ]
    );
}

#[test]
fn every_input_changes_the_id_and_the_heights() {
    let perlins = [
        PERLIN,
        Perlin { seed: 8, ..PERLIN },
        Perlin { seed: 7 + (1 << 32), ..PERLIN },
        Perlin { frequency: 0.04, ..PERLIN },
        Perlin { octaves: 4, ..PERLIN },
        Perlin { lacunarity: 2.5, ..PERLIN },
        Perlin { gain: 0.6, ..PERLIN },
    ];
    let mut recipes = perlins.map(|perlin| Recipe { noise: Noise::Perlin(perlin), ..recipe() }).to_vec();
    recipes.extend([
        Recipe { resolution: 301, ..recipe() },
        Recipe { world_size: 101.0, ..recipe() },
        Recipe { max_height: 21.0, ..recipe() },
        Recipe { offset: Vec2::X, ..recipe() },
        Recipe { offset: Vec2::Y, ..recipe() },
    ]);
    assert_eq!(recipes.iter().map(Recipe::id).collect::<HashSet<_>>().len(), recipes.len());
    assert_eq!(recipes.iter().map(|recipe| bits(&samples(recipe))).collect::<HashSet<_>>().len(), recipes.len());
    assert_eq!(Recipe { offset: -Vec2::ZERO, ..recipe() }.id(), recipe().id());
}

#[test]
fn heights_stay_in_range_at_the_greatest_inputs() {
    let noise = Noise::Perlin(Perlin { seed: i64::MIN, frequency: 1e6, octaves: 16, lacunarity: 4.0, gain: 1.0 });
    let wild = Recipe { resolution: 40, world_size: 1e9, offset: Vec2::splat(-1e9), noise, ..recipe() };
    assert!(samples(&wild).iter().all(|height| (0.0..=20.0).contains(height)));
}

#[test]
fn recipes_side_by_side_share_their_edge_to_the_bit() {
    let [west, east] = [-30.0, 70.0].map(|x| samples(&Recipe { offset: Vec2::new(x, 5.0), ..recipe() }));
    assert!((0..300).all(|row| west[row * 300 + 299] == east[row * 300]));
}

#[test]
fn each_storage_gives_the_same_heights_and_reopens_from_disk() {
    let (folder, expected) = (tempfile::tempdir().unwrap(), samples(&recipe()));
    for (storage, builds) in Storage::ALL.into_iter().flat_map(|storage| [(storage, 1), (storage, 0)]) {
        let cache = BlobCache::default();
        cache.set_disk(Some(Disk::new(folder.path().into(), Disk::DEFAULT_LIMIT)));
        let heights = Recipe { storage, ..recipe() }.heightmap(&cache, &Progress::default()).unwrap();
        assert!(heights.samples() == expected && heights.cell_size() == Vec2::splat(100.0 / 299.0));
        assert_eq!(
            heights.range(),
            expected.iter().copied().reduce(f32::min).zip(expected.iter().copied().reduce(f32::max))
        );
        assert_eq!((cache.stats().builds, cache.stats().disk_hits), (builds, 1 - builds));
    }
}

#[test]
fn a_large_recipe_is_one_job_off_the_callers_thread() {
    let (cache, gate) = (BlobCache::default(), Arc::new(Gated::default()));
    let (jobs, large) =
        (Jobs::new(cache.clone()), Recipe { resolution: 600, noise: Noise::External(gate.clone()), ..recipe() });
    let [first, second] = [large.clone(), large].map(|it| jobs.start(Build::of_recipe(it).unwrap()));
    let was_pending = !first.is_finished() && first.fraction() < 0.9;
    gate.0.set(()).unwrap();
    assert!(was_pending && Arc::ptr_eq(&first, &second));
    assert_eq!(first.wait().unwrap().sample(UVec2::splat(599)), 15.0);
    assert!(first.fraction() > 0.9);
    drop([first, second]);
    assert_eq!((cache.stats().builds, cache.stats().live_blobs), (1, 0));
}

#[test]
fn a_job_that_nobody_wants_stops_and_leaves_nothing() {
    let (cache, gate) = (BlobCache::default(), Arc::new(Gated::default()));
    let jobs = Jobs::new(cache.clone());
    drop(jobs.start(
        Build::of_recipe(Recipe { resolution: 4097, noise: Noise::External(gate.clone()), ..recipe() }).unwrap(),
    ));
    gate.0.set(()).unwrap();
    drop(jobs);
    assert_eq!((cache.stats().builds, cache.stats().live_blobs), (0, 0));
}
