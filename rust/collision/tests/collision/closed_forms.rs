//! Answers that can be worked out on paper.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_4, SQRT_2};

use geodesic_collision::{BodyKey, BuiltInQueries, Capsule, Exclude, Hit, QueryCache, QueryFilter, SpatialQueries};
use geodesic_testkit::collision::*;
use geodesic_testkit::for_seeds;
use glam::{DAffine3, DVec3, dvec3};

use crate::random_shapes::{cast, contacts, ray};

fn scene_of(shape: ShapeDesc, pose: DAffine3) -> CollisionScene {
    CollisionScene::new(vec![TestBody::new(shape, pose)], None)
}

/// Its axis runs from 0.5 to 1.5 above its feet.
fn standing_capsule(x: f64, y: f64, z: f64) -> Capsule {
    Capsule::standing(dvec3(x, y, z), 0.5, 2.0)
}

#[track_caller]
fn assert_hit(hit: Option<Hit>, fraction: f64, normal: DVec3, point: DVec3) {
    let hit = hit.unwrap();
    let is_right = hit.normal.abs_diff_eq(normal, 1e-4) && hit.point.abs_diff_eq(point, 2e-3);
    assert!(is_right && (hit.fraction - fraction).abs() < 1e-5, "{hit:?}");
}

#[test]
fn a_box_is_hit_on_its_face_edge_and_corner() {
    let scene = scene_of(ShapeDesc::Cuboid(DVec3::splat(2.0)), DAffine3::IDENTITY);
    let down = DVec3::NEG_Y * 10.0;
    assert_hit(cast(&scene, &standing_capsule(0.2, 5.0, 0.3), down), 0.4, DVec3::Y, dvec3(0.2, 1.0, 0.3));
    assert_hit(cast(&scene, &standing_capsule(1.3, 5.0, 0.0), down), 0.41, dvec3(0.6, 0.8, 0.0), dvec3(1.0, 1.0, 0.0));
    let third = 1.0 / 3.0;
    let hit = cast(&scene, &standing_capsule(1.0 + third, 5.0, 1.0 + third), down);
    assert_hit(hit, 0.45 - third * 0.05, dvec3(2.0, 1.0, 2.0) * third, DVec3::ONE);
    assert_hit(cast(&scene, &standing_capsule(0.0, -5.0, 0.0), -down), 0.2, DVec3::NEG_Y, DVec3::NEG_Y);
    assert_eq!(cast(&scene, &standing_capsule(1.501, 5.0, 0.0), down), None);
}

#[test]
fn the_side_of_a_capsule_hits_what_is_beside_its_middle() {
    let (from, across) = (standing_capsule(5.0, -0.8, 0.0), DVec3::NEG_X * 10.0);
    let on_edge = scene_of(ShapeDesc::Cuboid(dvec3(2.0, 2.0, 9.0)), DAffine3::from_rotation_z(FRAC_PI_4));
    assert!((cast(&on_edge, &from, across).unwrap().fraction - (0.45 - SQRT_2 * 0.1)).abs() < 1e-6);
    assert_hit(cast(&scene_of(ShapeDesc::Sphere(1.0), DAffine3::IDENTITY), &from, across), 0.35, DVec3::X, DVec3::X);
    let egg = scene_of(ShapeDesc::Sphere(1.0), DAffine3::from_scale(dvec3(3.0, 1.0, 0.5)));
    assert_hit(cast(&egg, &from, across), 0.15, DVec3::X, DVec3::X * 3.0);
    let log = scene_of(ShapeDesc::Cylinder { radius: 1.0, height: 8.0 }, DAffine3::from_rotation_x(2.0 * FRAC_PI_4));
    assert_hit(cast(&log, &from, across), 0.35, DVec3::X, DVec3::X);
}

#[test]
fn a_boundary_keeps_its_plane_under_uneven_scale() {
    // x + y ≤ √2 becomes x / 3 + y / 4 ≤ √2.
    let slope = ShapeDesc::HalfSpace { normal: dvec3(FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0), offset: 1.0 };
    let scene = scene_of(slope, DAffine3::from_scale(dvec3(3.0, 4.0, 1.0)));
    let hit = ray(&scene, DVec3::Y * 10.0, DVec3::NEG_Y * 10.0);
    assert_hit(hit, 1.0 - 0.4 * SQRT_2, dvec3(0.8, 0.6, 0.0), DVec3::Y * 4.0 * SQRT_2);
}

#[test]
fn a_capsule_deep_in_a_shape_is_sent_out_by_the_shortest_way() {
    let (slab, tilt) = (dvec3(2.0, 20.0, 20.0), DAffine3::from_rotation_x(0.5));
    let corners = (0..8).map(|bits| DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 })) * slab);
    let shapes = [
        (ShapeDesc::Cuboid(slab), DAffine3::IDENTITY),
        (ShapeDesc::Cuboid(slab), tilt),
        (ShapeDesc::Hull(corners.map(|corner| corner.as_vec3()).collect()), tilt),
        (ShapeDesc::Cylinder { radius: 1.0, height: 20.0 }, DAffine3::IDENTITY),
        (ShapeDesc::Capsule { radius: 1.0, height: 20.0 }, DAffine3::IDENTITY),
        (ShapeDesc::Sphere(1.0), DAffine3::IDENTITY),
    ];
    for (shape, pose) in shapes {
        let [contact] = contacts(&scene_of(shape, pose), &standing_capsule(0.25, -1.0, 0.0))[..] else {
            panic!("not one contact")
        };
        assert!((contact.depth - 1.25).abs() < 1e-6 && contact.normal.abs_diff_eq(DVec3::X, 1e-5), "{contact:?}");
    }
}

#[test]
fn a_shape_that_it_overlaps_stops_only_a_motion_further_in() {
    let scene = scene_of(ShapeDesc::Cuboid(DVec3::splat(2.0)), DAffine3::IDENTITY);
    for capsule in [standing_capsule(1.4, -1.0, 0.0), standing_capsule(0.9, -1.0, 0.0)] {
        assert_eq!(cast(&scene, &capsule, DVec3::NEG_X).map(|hit| (hit.fraction, hit.normal)), Some((0.0, DVec3::X)));
        assert_eq!([DVec3::X, DVec3::Z, DVec3::ZERO].map(|motion| cast(&scene, &capsule, motion)), [None; 3]);
    }
}

#[test]
fn a_ray_passes_out_of_the_shape_that_it_starts_in() {
    for_seeds(200, |random| {
        let (shape, pose) = (ShapeDesc::random(random.below(4), random), random.pose(DVec3::ZERO));
        let wall = TestBody::block([20.0, -9.0, -9.0], [21.0, 9.0, 9.0]);
        let scene = CollisionScene::new(vec![TestBody::new(shape, pose), wall], None);
        let hit = ray(&scene, DVec3::NEG_X * 0.001, DVec3::X * 40.0);
        geodesic_testkit::ensure!(
            hit.is_some_and(|hit| hit.body == body_key(1)),
            "{hit:?} from {}",
            scene.bodies[0].name()
        );
        Ok(())
    });
}

#[test]
fn other_layers_its_own_body_and_excluded_bodies_are_not_hit() {
    let slab = |top: f64| TestBody::block([-1.0, top - 0.5, -1.0], [1.0, top, 1.0]);
    let mut scene = CollisionScene::new(vec![slab(3.0), slab(2.0)], None);
    scene.world.set_layer(body_key(0), 0b110);
    let first = |scene: &CollisionScene, mask, own_body, default_ground, excluded| {
        let (filter, mut query_cache) =
            (QueryFilter { mask, own_body, default_ground, radius: 0.5 }, QueryCache::default());
        let mut queries = BuiltInQueries::new(scene.terrains(), filter, &mut query_cache);
        queries.exclude(excluded);
        queries.cast_capsule(&standing_capsule(0.0, 5.0, 0.0), DVec3::NEG_Y * 10.0).map(|hit| hit.body)
    };
    assert_eq!(first(&scene, 0b011, BodyKey::NONE, true, Exclude::Nothing), Some(body_key(0)));
    assert_eq!(first(&scene, 0b001, BodyKey::NONE, true, Exclude::Nothing), Some(body_key(1)));
    assert_eq!(first(&scene, 0b011, body_key(0), true, Exclude::Nothing), Some(body_key(1)));
    assert_eq!(first(&scene, 0b011, body_key(0), true, Exclude::Body(body_key(1))), Some(BodyKey::NONE));
    assert_eq!(first(&scene, 0, BodyKey::NONE, false, Exclude::Nothing), None);

    // Terrain is on every layer, and takes the place of the default ground.
    scene.world.set_terrain(TERRAIN, Some(TerrainDesc::of(3, |_| -2.0).build().collider()));
    assert_eq!(first(&scene, 0, BodyKey::NONE, true, Exclude::Nothing), Some(TERRAIN));
    assert_eq!(first(&scene, 0, BodyKey::NONE, true, Exclude::Terrain), None);
}
