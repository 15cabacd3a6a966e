//! Plants are the same everywhere, and those that are kept through an edit are those that it would give.

use std::sync::Arc;

use geodesic_blob::{BlobCache, Digest};
use geodesic_scatter::*;
use geodesic_terrain::*;
use geodesic_terrain_edit::{Brush, Dab, Tool, paint_layer, sculpt};
use geodesic_testkit::HeightSamples;
use glam::{Affine3A, DVec3, UVec2, Vec2};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn site() -> Site {
    let samples = HeightSamples::of(UVec2::new(200, 140), |at| ((at.x * at.x + 3 * at.y) % 40) as f32 / 50.0);
    let transform = Affine3A::from_cols_array(&[0.6, 0.0, 0.8, 0.0, 1.0, 0.0, 0.8, 0.0, -0.6, 30.0, 1.0, -8.0]);
    let ground = Arc::new(samples.ground(Vec2::new(0.7, 1.1), transform, Interpolation::Triangles));
    Site { id: 1, ground, cover: LayerCover { rules: [None, Some(rule(25.0))].into(), paint: None }, mask: None }
}

fn rule(min_slope: f32) -> Rule {
    Rule::new(Band { min: -9.0, max: 4.0, fade: 2.0 }, Band { min: min_slope, max: 70.0, fade: 9.0 })
}

fn planter_of(site: &Site) -> Arc<Planter> {
    let (rule, layer, scale) = (Some(rule(0.0)), Some(0), (0.5, 2.0));
    let settings = Settings {
        seed: 5,
        density: 1.5,
        rule,
        layer,
        clumping: 0.5,
        clump_size: 9.0,
        scale,
        alignment: 0.5,
        sink: 0.1,
    };
    Arc::new(Planter::new(settings, site.ground.pose(), [site.clone()]))
}

#[test]
fn the_bits_of_the_plants_are_pinned() {
    let planter = planter_of(&site());
    let plants = planter.place_all(&planter.sectors_in(None).unwrap()).unwrap().concat();
    let bytes: Vec<u8> = plants.iter().flat_map(Affine3A::to_cols_array).flat_map(f32::to_le_bytes).collect();
    assert_eq!((plants.len(), &Digest::of(&bytes).to_string()[..16]), (23752, "3e70848f2c99bae2"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_edit_outdates_every_sector_that_it_changes_and_not_all(
        dabs in proptest::collection::vec((0..3u32, [-40.0..100f64, -80.0..60f64], 1.0..12f64), 1..5),
    ) {
        let (cache, mut site) = (BlobCache::default(), site());
        let mut kept = Sectors::new(planter_of(&site));
        let all = kept.planter().sectors_in(None).unwrap();
        all.iter().for_each(|&sector| _ = kept.insert(sector, kept.planter().place(sector)));
        for (kind, [x, z], radius) in dabs {
            let dab = Dab::new([DVec3::new(x, 0.0, z); 2], radius, 2.0, Brush::default()).unwrap();
            let heightfield = site.ground.heightfield().unwrap().clone();
            let painted = |old: Option<_>| {
                let old = old.unwrap_or_else(|| PaintMap::empty(&cache, heightfield.map.size()));
                paint_layer(&cache, &site.ground, &old, (1, &dab)).ok()
            };
            match (kind, sculpt(&cache, &site.ground, (Tool::Raise, &dab), &|_| f32::NAN)) {
                (0, Some(map)) => {
                    let heightfield = Some(Heightfield { map: map.unwrap(), ..heightfield });
                    site.ground = Arc::new(Ground::new(*site.ground.pose(), heightfield, Interpolation::Triangles, None, Vec2::ONE));
                }
                (1, _) => site.cover.paint = painted(site.cover.paint.clone()),
                _ => site.mask = painted(site.mask.clone()),
            }
            let planter = planter_of(&site);
            kept.follow(&planter);
            let outdated = Vec::from_iter(all.iter().copied().filter(|&sector| kept.needs(sector)));
            prop_assert!(outdated.len() < all.len());
            outdated.into_iter().for_each(|sector| _ = kept.insert(sector, planter.place(sector)));
            prop_assert!(kept.values().eq(&planter.place_all(&all).unwrap()));
        }
    }
}
