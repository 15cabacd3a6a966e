//! The closed form for a sphere on terrain agrees with a cast.

use geodesic_collision::{Capsule, QueryCache, SpatialQueries};
use geodesic_testkit::collision::*;
use geodesic_testkit::{ensure, for_seeds, turn};
use glam::{DAffine3, DVec3};

#[test]
fn a_sphere_rests_where_a_cast_stops() {
    let mut answered = 0;
    for_seeds(60, |random| {
        let (roughness, scale) = (random.pick(&[0.02, 0.1, 0.3]), random.vector(0.4, 2.0));
        let rotation = turn(DVec3::Y * random.between(-2.0, 2.0));
        let pose = DAffine3::from_scale_rotation_translation(scale, rotation, random.vector(-0.5, 0.5));
        let terrain = TerrainDesc { pose, ..TerrainDesc::of(25, |_| random.between(-roughness, roughness)) }.build();
        let (scene, mut cache) = (CollisionScene::new(Vec::new(), Some(terrain)), QueryCache::default());
        let mut queries = scene.queries(&mut cache);
        for _ in 0..50 {
            let sphere = Capsule::sphere(random.vector(-2.0, 2.0).with_y(5.0), random.between(0.05, 0.9));
            let Some(rest) = queries.rest_on_open_terrain(TERRAIN, &sphere, &sphere.bounds(), 0.5) else { continue };
            let hit = queries.cast_capsule(&sphere, DVec3::NEG_Y * 10.0).unwrap();
            let height = 5.0 - 10.0 * hit.fraction;
            ensure!(
                (rest.height - height).abs() < 1e-6 && rest.normal.distance(hit.normal) < 2e-3,
                "{rest:?} and {hit:?}"
            );
            answered += 1;
        }
        Ok(())
    });
    assert!(answered > 1500, "{answered}");
}
