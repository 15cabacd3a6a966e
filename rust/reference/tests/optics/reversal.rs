//! A ray that is turned round retraces its path. Round a spinning hole, time must be reversed too.

use geodesic_reference::{Query, trace};
use geodesic_scene::field::FieldSettings;
use geodesic_scene::{Chart, SceneSnapshot, Status};
use glam::{DVec3, Vec3};

use crate::dice::{Dice, MODELS};
use crate::world::{World, assert_near};

/// Returns the wormholes passed, unless the ray ends on the way.
#[track_caller]
fn there_and_back(scene: &SceneSnapshot, origin: DVec3, target: DVec3) -> Option<usize> {
    let query = Query { max_length: 45.0, ..Query::new(origin, target - origin) };
    let out = trace(scene, &query);
    if out.status != Status::Exhausted || out.length < 45.0 - 1e-6 {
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
    let mut dice = Dice::new(1);
    for model in MODELS {
        let mut trip = || {
            let scene = World::default().bend(dice.field_of(model, 5.0), dice.distortion(1.0)).finish();
            there_and_back(&scene, dice.direction() * 14.0, dice.point(3.0))
        };
        assert!((0..20).filter_map(|_| trip()).count() >= 12, "{model:?}");
    }
}

#[test]
fn in_overlapping_fields_without_spin() {
    let mut dice = Dice::new(2);
    let mut trip = || {
        let world = (0..4).fold(World::default(), |world, _| {
            world.bend(FieldSettings { spin: 0.0, ..dice.any_field(4.0) }, dice.distortion(3.0))
        });
        there_and_back(&world.finish(), dice.direction() * 16.0, dice.point(3.0))
    };
    assert!((0..60).filter_map(|_| trip()).count() >= 40);
}

#[test]
fn through_wormholes_in_one_world_and_between_two() {
    let mut dice = Dice::new(3);
    for chart in [Chart::Ellis, Chart::Portal] {
        let mut trip = |is_one_world| {
            let [a, b] = [Vec3::ZERO, Vec3::X * 9.0].map(|center| dice.mouth(chart, center));
            let scene = if is_one_world {
                World::default().pair([a, b], 6.0).finish()
            } else {
                let beyond =
                    World::default().bend(dice.any_field(3.0), dice.distortion(3.0)).mouth(b, 9.0, Some((0, a)));
                World::default().mouth(a, 6.0, Some((1, b))).with_children([beyond])
            };
            there_and_back(&scene, (dice.direction() * 9.0).with_x(-6.0), dice.point(0.9))
        };
        let crossings: usize = [true, false].repeat(25).into_iter().filter_map(&mut trip).sum();
        assert!(crossings >= 25, "{chart:?}: {crossings}");
    }
}
