//! A ray that is turned round retraces its path. Round a spinning hole, time must be reversed too.

use geodesic_optics::{Chart, FieldSettings, MetricModel, RayStatus};
use geodesic_reference::{Query, trace};
use geodesic_scene::SceneSnapshot;
use geodesic_testkit::{SceneRandom, TestScene};
use glam::{DVec3, Vec3};

use crate::local_rays::assert_near;

/// Returns the wormholes passed, unless the ray ends on the way.
#[track_caller]
fn there_and_back(scene: &SceneSnapshot, origin: DVec3, target: DVec3) -> Option<usize> {
    let query = Query { max_length: 45.0, ..Query::new(origin, target - origin) };
    let out = trace(scene, &query);
    if out.status != RayStatus::Exhausted || out.length < 45.0 - 1e-6 {
        return None;
    }
    let back = Query { scene: out.scene, origin: out.position, direction: -out.direction, is_backward: true, ..query };
    let back = trace(scene, &back);
    assert_eq!((back.scene, back.crossings.len()), (query.scene, out.crossings.len()));
    assert_near(back.position, origin, 45.0 * 1e-5);
    assert_near(-back.direction, query.direction, 1e-5);
    Some(out.crossings.len())
}

#[test]
fn in_each_model() {
    let mut random = SceneRandom::new(1);
    for &model in MetricModel::OF_SOURCES {
        let mut trip = || {
            let scene = TestScene::default().add_field(random.field_of(model, 5.0), random.distortion(1.0)).finish();
            there_and_back(&scene, random.direction() * 14.0, random.point(3.0))
        };
        assert!((0..20).filter_map(|_| trip()).count() >= 12, "{model:?}");
    }
}

#[test]
fn in_overlapping_fields_without_spin() {
    let mut random = SceneRandom::new(2);
    let mut trip = || {
        let mut world = TestScene::default();
        for _ in 0..4 {
            world.add_field(FieldSettings { spin: 0.0, ..random.any_field(4.0) }, random.distortion(3.0));
        }
        there_and_back(&world.finish(), random.direction() * 16.0, random.point(3.0))
    };
    assert!((0..60).filter_map(|_| trip()).count() >= 40);
}

#[test]
fn through_wormholes_in_one_world_and_between_two() {
    let mut random = SceneRandom::new(3);
    for chart in [Chart::Ellis, Chart::Portal] {
        let mut trip = |is_one_world| {
            let [a, b] = [Vec3::ZERO, Vec3::X * 9.0].map(|center| random.mouth(chart, center));
            let scene = if is_one_world {
                TestScene::default().pair([a, b], 6.0).finish()
            } else {
                let beyond = &mut TestScene::default();
                beyond.add_field(random.any_field(3.0), random.distortion(3.0)).mouth(b, 9.0, Some((0, a)));
                TestScene::default().mouth(a, 6.0, Some((1, b))).with_children([beyond])
            };
            there_and_back(&scene, (random.direction() * 9.0).with_x(-6.0), random.point(0.9))
        };
        let crossings: usize = [true, false].repeat(25).into_iter().filter_map(&mut trip).sum();
        assert!(crossings >= 25, "{chart:?}: {crossings}");
    }
}
