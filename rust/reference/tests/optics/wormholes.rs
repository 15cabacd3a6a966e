//! Rays past and through wormholes.

use std::f64::consts::PI;

use geodesic_optics::{Chart, DiscSettings, MAX_CROSSINGS, RayStatus};
use geodesic_reference::{Query, trace};
use geodesic_scene::SceneId;
use geodesic_testkit::{SceneRandom, TestScene, at, hole, mouth};
use glam::{DVec3, Vec3};

use crate::local_rays::{assert_near, trace_in};

const CHARTS: [Chart; 2] = [Chart::Ellis, Chart::Portal];

/// The complete elliptic integral of the first kind, by the arithmetic-geometric mean.
fn elliptic_k(modulus: f64) -> f64 {
    let means = (0..12).fold((1.0, (1.0 - modulus * modulus).sqrt()), |(a, b), _| ((a + b) / 2.0, f64::sqrt(a * b)));
    PI / (2.0 * means.0)
}

#[test]
fn an_ellis_wormhole_bends_by_elliptic_integrals() {
    let b = 2.0;
    let [here, there] = [1.0, 3.0].map(|throat| mouth(Chart::Ellis, throat, at(0.0, 0.0, 0.0)));
    let beyond = &mut TestScene::default();
    beyond.mouth(there, 3e5, Some((0, here)));
    let scene = TestScene::default().mouth(here, 1e5, Some((1, there))).with_children([beyond]);
    for share in [0.0, 0.2, 0.7, 0.99, 1.01, 1.3, 8.0] {
        let ray = trace(&scene, &Query::new(DVec3::new(-2e5, share * b, 0.0), DVec3::X));
        let sweep = if share < 1.0 { 2.0 * share * elliptic_k(share) } else { 2.0 * elliptic_k(share.recip()) };
        assert_eq!((ray.status, ray.scene), (RayStatus::Escaped, SceneId(u32::from(share < 1.0))), "{share}");
        assert_near(ray.direction, DVec3::new(-sweep.cos(), sweep.sin(), 0.0), 2e-6);
    }
}

#[test]
fn a_portal_moves_a_ray_to_the_far_side_of_the_other_mouth() {
    let mut random = SceneRandom::new(1);
    for _ in 0..40 {
        let nodes = [random.distortion(3.0), at(80.0, 0.0, 0.0) * random.distortion(3.0)];
        let (a, b) = (mouth(Chart::Portal, 1.0, nodes[0]), mouth(Chart::Portal, 2.5, nodes[1]));
        let scene =
            TestScene::default().mouth(a, 9.0, Some((1, b))).with_children([TestScene::default().mouth(b, 9.0, None)]);
        let p = random.direction();
        let d = (random.direction() * 0.9 - p).normalize();
        let ray = trace_in(&scene, nodes[0], p - d * 7.0, d, false);
        let to_other = nodes[1].as_daffine3().inverse() * nodes[0].as_daffine3();
        assert_eq!((ray.status, ray.scene), (RayStatus::Escaped, SceneId(1)));
        assert_near(to_other.transform_point3(ray.path[ray.crossings[0].point]), (p - 2.0 * p.dot(d) * d) * 2.5, 1e-5);
        assert_near(to_other.transform_vector3(ray.direction).normalize(), d, 1e-9);
    }
}

#[test]
fn a_cycle_is_followed_up_to_the_crossing_limit() {
    for chart in CHARTS {
        // What leaves one mouth along −Z is on its way to the other.
        let scene = TestScene::default().pair([-10.0, 10.0].map(|z| mouth(chart, 1.0, at(0.0, 0.0, z))), 4.0).finish();
        let ray = trace(&scene, &Query::new(DVec3::ZERO, -DVec3::Z));
        assert_eq!((ray.status, ray.crossings.len()), (RayStatus::Exhausted, MAX_CROSSINGS as usize), "{chart:?}");
        assert!((ray.length - 9.0 - 18.0 * f64::from(MAX_CROSSINGS)).abs() < 1e-6);
    }
}

#[test]
fn a_chain_of_worlds_is_passed_in_order_and_only_the_last_ones_contents_are_met() {
    for chart in CHARTS {
        let (exit, entrance) = (mouth(chart, 1.0, at(0.0, 0.0, 30.0)), mouth(chart, 0.5, at(0.0, 0.0, 20.0)));
        let link = |to| {
            let mut world = TestScene::default();
            world.mouth(exit, 3.0, None).mouth(entrance, 3.0, Some((to, exit)));
            world
        };
        let edge_on = at(10.0, 0.0, 0.0) * glam::Affine3A::from_rotation_x(std::f32::consts::FRAC_PI_2);
        let last = &mut TestScene::default();
        last.hole_with_disc(hole(1.0, 0.0, 2.0), DiscSettings::default(), edge_on);
        let scene = link(2).with_children([last.mouth(exit, 3.0, None), &mut link(1)]);
        let ray = trace(&scene, &Query::new(DVec3::Z * 25.0, -DVec3::Z));
        assert_eq!(ray.crossings.iter().map(|crossing| crossing.scene.0).collect::<Vec<_>>(), [2, 1]);
        assert_eq!((ray.status, ray.scene), (RayStatus::Hit, SceneId(1)));
        assert_near(ray.position, DVec3::ZERO, 1e-5);
        assert!((ray.length - (4.5 + 8.5 + 29.0)).abs() < 1e-5);
        assert_eq!(trace(&scene, &Query::new(DVec3::new(20.0, 0.0, 25.0), -DVec3::Z)).status, RayStatus::Escaped);
    }
}

#[test]
fn a_closed_mouth_exhausts_only_the_rays_that_meet_its_throat() {
    for chart in CHARTS {
        let scene = TestScene::default().mouth(mouth(chart, 1.0, at(0.0, 0.0, 0.0)), 9.0, None).finish();
        let status = |miss| trace(&scene, &Query::new(DVec3::new(-20.0, miss, 0.0), DVec3::X)).status;
        assert_eq!(
            [0.0, 0.9, 3.0].map(status),
            [RayStatus::Exhausted, RayStatus::Exhausted, RayStatus::Escaped],
            "{chart:?}"
        );
    }
}

#[test]
fn what_an_eye_sees_does_not_jump_as_it_passes_an_ellis_throat() {
    let mut random = SceneRandom::new(2);
    for _ in 0..60 {
        let [a, b] = [Vec3::ZERO, Vec3::X * 5.0].map(|center| random.mouth(Chart::Ellis, center));
        let scene = TestScene::default().mouth(a, 9.0, Some((1, b))).with_children([TestScene::default().mouth(
            b,
            9.0,
            Some((0, a)),
        )]);
        let (normal, direction) = (random.direction(), random.direction());
        let from =
            |radius| trace(&scene, &Query::new(a.world_from_unit().transform_point3(normal * radius), direction));
        let outside = from(1.0 + 1e-6);
        for ray in [from(1.0), from(1.0 - 1e-6)] {
            assert_eq!((ray.status, ray.scene), (RayStatus::Escaped, outside.scene));
            assert_near(ray.direction, outside.direction, 1e-3);
        }
    }
}

#[test]
fn from_inside_a_portal_the_divide_says_which_rays_go_through() {
    let (a, b) = (mouth(Chart::Portal, 2.0, at(0.0, 0.0, 0.0)), mouth(Chart::Portal, 2.0, at(0.0, 9.0, 0.0)));
    let scene = TestScene::default().mouth(a, 2.0, Some((1, b))).with_children([TestScene::default().mouth(
        b,
        2.0,
        Some((0, a)),
    )]);
    let ends_in = |direction, portal_plane| {
        trace(
            &scene,
            &Query {
                approach: geodesic_optics::Approach { portal_plane, carrier: None },
                ..Query::new(DVec3::Z, direction)
            },
        )
        .scene
        .0
    };
    assert_eq!([ends_in(-DVec3::Z, None), ends_in(DVec3::Z, None)], [1, 0]);
    assert_eq!([ends_in(-DVec3::Z, Some(DVec3::Z)), ends_in(DVec3::Z, Some(DVec3::Z))], [0, 1]);
}
