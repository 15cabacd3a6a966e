//! Answers that can be worked out on paper.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_4, SQRT_2};

use geodesic_collision::{BuiltIn, Capsule, Filter, Hit, Key, LeaveOut, Nearby, SpatialQueries};
use glam::{DAffine3, DVec3, dvec3};

use crate::random_shapes::{cast, contacts, ray};
use crate::scenery::*;

fn alone(figure: Figure, pose: DAffine3) -> Stage {
    Stage::new(vec![Prop::new(figure, pose)], None)
}

/// Its axis runs from 0.5 to 1.5 above its feet.
fn walker(x: f64, y: f64, z: f64) -> Capsule {
    Capsule::standing(dvec3(x, y, z), 0.5, 2.0)
}

#[track_caller]
fn assert_hit(hit: Option<Hit>, fraction: f64, normal: DVec3, point: DVec3) {
    let hit = hit.unwrap();
    let is_right = hit.normal.abs_diff_eq(normal, 1e-4) && hit.point.abs_diff_eq(point, 2e-3);
    assert!(is_right && (hit.fraction - fraction).abs() < 1e-5, "{hit:?}");
}

#[test]
fn a_box_is_met_on_its_face_edge_and_corner() {
    let stage = alone(Figure::Cuboid(DVec3::splat(2.0)), DAffine3::IDENTITY);
    let down = DVec3::NEG_Y * 10.0;
    assert_hit(cast(&stage, &walker(0.2, 5.0, 0.3), down), 0.4, DVec3::Y, dvec3(0.2, 1.0, 0.3));
    assert_hit(cast(&stage, &walker(1.3, 5.0, 0.0), down), 0.41, dvec3(0.6, 0.8, 0.0), dvec3(1.0, 1.0, 0.0));
    let third = 1.0 / 3.0;
    let hit = cast(&stage, &walker(1.0 + third, 5.0, 1.0 + third), down);
    assert_hit(hit, 0.45 - third * 0.05, dvec3(2.0, 1.0, 2.0) * third, DVec3::ONE);
    assert_hit(cast(&stage, &walker(0.0, -5.0, 0.0), -down), 0.2, DVec3::NEG_Y, DVec3::NEG_Y);
    assert_eq!(cast(&stage, &walker(1.501, 5.0, 0.0), down), None);
}

#[test]
fn the_side_of_a_capsule_meets_what_is_at_its_waist() {
    let (from, across) = (walker(5.0, -0.8, 0.0), DVec3::NEG_X * 10.0);
    let on_edge = alone(Figure::Cuboid(dvec3(2.0, 2.0, 9.0)), DAffine3::from_rotation_z(FRAC_PI_4));
    assert!((cast(&on_edge, &from, across).unwrap().fraction - (0.45 - SQRT_2 * 0.1)).abs() < 1e-6);
    assert_hit(cast(&alone(Figure::Sphere(1.0), DAffine3::IDENTITY), &from, across), 0.35, DVec3::X, DVec3::X);
    let egg = alone(Figure::Sphere(1.0), DAffine3::from_scale(dvec3(3.0, 1.0, 0.5)));
    assert_hit(cast(&egg, &from, across), 0.15, DVec3::X, DVec3::X * 3.0);
    let log = alone(Figure::Cylinder { radius: 1.0, height: 8.0 }, DAffine3::from_rotation_x(2.0 * FRAC_PI_4));
    assert_hit(cast(&log, &from, across), 0.35, DVec3::X, DVec3::X);
}

#[test]
fn a_boundary_keeps_its_plane_under_uneven_scale() {
    // x + y ≤ √2 becomes x / 3 + y / 4 ≤ √2.
    let slope = Figure::HalfSpace { normal: dvec3(FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0), offset: 1.0 };
    let stage = alone(slope, DAffine3::from_scale(dvec3(3.0, 4.0, 1.0)));
    let hit = ray(&stage, DVec3::Y * 10.0, DVec3::NEG_Y * 10.0);
    assert_hit(hit, 1.0 - 0.4 * SQRT_2, dvec3(0.8, 0.6, 0.0), DVec3::Y * 4.0 * SQRT_2);
}

#[test]
fn a_capsule_deep_in_a_shape_is_sent_out_by_the_shortest_way() {
    let (slab, tilt) = (dvec3(2.0, 20.0, 20.0), DAffine3::from_rotation_x(0.5));
    let corners = (0..8).map(|bits| DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 })) * slab);
    let figures = [
        (Figure::Cuboid(slab), DAffine3::IDENTITY),
        (Figure::Cuboid(slab), tilt),
        (Figure::Hull(corners.map(|corner| corner.as_vec3()).collect()), tilt),
        (Figure::Cylinder { radius: 1.0, height: 20.0 }, DAffine3::IDENTITY),
        (Figure::Capsule { radius: 1.0, height: 20.0 }, DAffine3::IDENTITY),
        (Figure::Sphere(1.0), DAffine3::IDENTITY),
    ];
    for (figure, pose) in figures {
        let [contact] = contacts(&alone(figure, pose), &walker(0.25, -1.0, 0.0))[..] else { panic!("not one contact") };
        assert!((contact.depth - 1.25).abs() < 1e-6 && contact.normal.abs_diff_eq(DVec3::X, 1e-5), "{contact:?}");
    }
}

#[test]
fn a_shape_that_it_overlaps_stops_only_a_motion_further_in() {
    let stage = alone(Figure::Cuboid(DVec3::splat(2.0)), DAffine3::IDENTITY);
    for capsule in [walker(1.4, -1.0, 0.0), walker(0.9, -1.0, 0.0)] {
        assert_eq!(cast(&stage, &capsule, DVec3::NEG_X).map(|hit| (hit.fraction, hit.normal)), Some((0.0, DVec3::X)));
        assert_eq!([DVec3::X, DVec3::Z, DVec3::ZERO].map(|motion| cast(&stage, &capsule, motion)), [None; 3]);
    }
}

#[test]
fn a_ray_passes_out_of_the_shape_that_it_starts_in() {
    for_seeds(200, |random| {
        let (figure, pose) = (Figure::random(random.below(4), random), random.pose(DVec3::ZERO));
        let wall = Prop::block([20.0, -9.0, -9.0], [21.0, 9.0, 9.0]);
        let stage = Stage::new(vec![Prop::new(figure, pose), wall], None);
        let hit = ray(&stage, DVec3::NEG_X * 0.001, DVec3::X * 40.0);
        geodesic_testkit::ensure!(
            hit.is_some_and(|hit| hit.body == key_of(1)),
            "{hit:?} from {}",
            stage.props[0].name()
        );
        Ok(())
    });
}

#[test]
fn layers_its_own_body_and_what_is_left_out_are_not_met() {
    let slab = |top: f64| Prop::block([-1.0, top - 0.5, -1.0], [1.0, top, 1.0]);
    let mut stage = Stage::new(vec![slab(3.0), slab(2.0)], None);
    stage.world.set_layer(key_of(0), 0b110);
    let first = |stage: &Stage, mask, own, default_ground, left_out| {
        let (filter, mut nearby) = (Filter { mask, own, default_ground, radius: 0.5 }, Nearby::default());
        let mut queries = BuiltIn::new(stage.land(), filter, &mut nearby);
        queries.leave_out(left_out);
        queries.cast_capsule(&walker(0.0, 5.0, 0.0), DVec3::NEG_Y * 10.0).map(|hit| hit.body)
    };
    assert_eq!(first(&stage, 0b011, Key::NONE, true, LeaveOut::Nothing), Some(key_of(0)));
    assert_eq!(first(&stage, 0b001, Key::NONE, true, LeaveOut::Nothing), Some(key_of(1)));
    assert_eq!(first(&stage, 0b011, key_of(0), true, LeaveOut::Nothing), Some(key_of(1)));
    assert_eq!(first(&stage, 0b011, key_of(0), true, LeaveOut::Body(key_of(1))), Some(Key::NONE));
    assert_eq!(first(&stage, 0, Key::NONE, false, LeaveOut::Nothing), None);

    // Terrain is on every layer, and takes the place of the default ground.
    stage.world.set_terrain(TERRAIN, Some(Plan::of(3, |_| -2.0).build().terrain()));
    assert_eq!(first(&stage, 0, Key::NONE, true, LeaveOut::Nothing), Some(TERRAIN));
    assert_eq!(first(&stage, 0, Key::NONE, true, LeaveOut::Terrain), None);
}
