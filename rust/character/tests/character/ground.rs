//! Whom the default ground holds, and whom a terrain's holes and edges stop.

use geodesic_character::{Character, Crowd, Switch, Tick};
use geodesic_collision::Key;
use glam::{DVec2, DVec3, Vec3, dvec3, vec3};

use crate::playground::{Actor, TICK};
use crate::scenery::*;

fn slab(x: f64, top: f64) -> Prop {
    Prop::block([x - 2.0, top - 0.5, -2.0], [x + 2.0, top, 2.0])
}

fn run(stage: &Stage, actor: &mut Actor, ticks: usize) -> DVec3 {
    (0..ticks).for_each(|_| drop(actor.step(stage, TICK)));
    actor.feet()
}

#[test]
fn the_default_ground_holds_only_one_who_is_placed_over_nothing() {
    let stage = Stage::new(vec![slab(0.0, -5.0), slab(10.0, 0.0), slab(20.0, -3000.0)], None);
    let starts = [(0.0, -4.9, -5.0), (0.0, 3.0, -5.0), (5.0, 3.0, 0.0), (5.0, -3.0, 0.0), (20.0, 1.0, -3000.0)];
    let mut crowd = Crowd::default();
    crowd.set_positions(&starts.map(|(x, y, _)| vec3(x, y, 0.0))).unwrap();
    let (mut reused, tick) = (Actor::at(DVec3::X * 50.0), Tick::new(&Default::default(), 1.0).unwrap());
    (0..70).for_each(|_| crowd.step(&tick, &stage.world, Key::NONE, None));
    for ((x, y, end), member) in starts.into_iter().zip(crowd.members()) {
        assert!((member.position().y - end).abs() < 0.01, "from {x}, {y} to {}", member.position());
        reused.character.teleport(Vec3::X * 50.0).unwrap();
        run(&stage, &mut reused, 1);
        reused.character.teleport(vec3(x, y, 0.0)).unwrap();
        (0..70).for_each(|_| drop(reused.step(&stage, 1.0)));
        assert!((reused.feet().y - end).abs() < 0.01, "teleported to {x}, {y}, it ends at {}", reused.feet());
    }
}

#[test]
fn the_choice_lasts_through_walks_corrections_and_saved_states() {
    let stage = Stage::new(vec![slab(0.0, 0.2)], None);
    for (start, is_held) in [(-4.0, true), (0.0, false)] {
        let mut actor = Actor::at(dvec3(start, 0.3, 0.0));
        actor.want(DVec3::X * 4.0);
        for _ in 0..180 {
            let feet = run(&stage, &mut actor, 1);
            actor.character.teleport(feet.as_vec3() + Vec3::Z * 0.001).unwrap();
            actor.character = Character::from_bytes(&actor.state()).unwrap().0;
        }
        assert!(actor.feet().x > 7.0 && (actor.feet().y > -0.01) == is_held, "{}", actor.feet());
        actor.character.teleport(actor.feet().as_vec3() + Vec3::X * 9.0).unwrap();
        assert_eq!(run(&stage, &mut actor, 1).y > -0.01, is_held);
    }
}

/// It reaches 20 m each way, and has a hole from X = 0 to 10.
fn with_pit(props: Vec<Prop>, height: f64) -> Stage {
    let height = |at: DVec2| if at.x > 0.0 && at.x < 10.0 && at.y.abs() < 10.0 { f64::NAN } else { height };
    Stage::new(props, Some(Plan::of(41, height).build()))
}

#[test]
fn a_gap_between_bodies_is_open_over_a_hole_beyond_an_edge_and_in_a_cave() {
    for (x, top) in [(2.0, 0.1), (2.0, 30.0), (19.0, 0.1), (500.0, -9.0), (-15.0, -9.0)] {
        let stage = with_pit(vec![slab(x, top), slab(x + 6.0, top)], 0.0);
        for jumps in [true, false] {
            let mut actor = Actor::at(dvec3(x + 1.2, top, 0.0));
            actor.want(DVec3::X * 4.0);
            run(&stage, &mut actor, 5);
            if jumps {
                actor.character.jump();
            } else {
                actor.want(DVec3::X * 1.5);
            }
            let end = run(&stage, &mut actor, 75);
            let is_right = if jumps { end.distance(dvec3(x + 6.53, top, 0.0)) < 0.05 } else { end.y < top - 1.0 };
            assert!(is_right, "from {x}, {top} to {end}");
        }
    }
}

#[test]
fn a_hole_stops_it_again_once_it_is_back_on_the_terrain() {
    let stage = with_pit(vec![slab(-6.0, 0.2)], 0.0);
    let mut actor = Actor::at(dvec3(-6.0, 0.2, 0.0));
    actor.want(DVec3::X * 4.0);
    assert!(run(&stage, &mut actor, 150).distance(DVec3::ZERO) < 0.03);
}

#[test]
fn one_who_falls_through_a_hole_and_drifts_under_the_terrain_falls_on() {
    let (stage, mut actor) = (with_pit(Vec::new(), 0.0), Actor::at(dvec3(-0.5, 0.0, 0.0)));
    actor.settings.turn(Switch::StopAtHoles, false);
    actor.want(DVec3::X * 6.0);
    let end = run(&stage, &mut actor, 150);
    assert!(end.x > 12.0 && end.y < -20.0, "{end}");
}

#[test]
fn a_train_takes_it_into_a_tunnel() {
    let mut stage = with_pit(vec![Prop { drift: DVec3::X * 5.0, ..slab(5.0, 0.0) }], 6.0);
    let mut actor = Actor::at(DVec3::X * 5.0);
    for tick in 0..120 {
        stage.set_time(f64::from(tick) * TICK);
        assert!(run(&stage, &mut actor, 1).y < 0.01, "lifted in tick {tick}");
    }
    assert!(actor.feet().x > 14.0);
}
