//! On a steady deck all goes as it does at rest, and a jump in position is no velocity.

use geodesic_character::{Number, Settings};
use geodesic_collision::Belt;
use geodesic_testkit::ensure;
use glam::{DVec3, Vec3Swizzles, dvec3};

use crate::playground::{Actor, TICK, lively};
use crate::scenery::*;

fn deck() -> Prop {
    Prop::block([-4.0, -0.2, -4.0], [4.0, 0.0, 4.0])
}

/// A deck with thin walls, a low roof over half of it, a steep ramp and cargo. Each is a body of its own.
fn cabin(random: &mut Random) -> Vec<Prop> {
    let mut props = vec![deck(), Prop::block([-4.0, 2.3, -4.0], [0.0, 2.35, 4.0])];
    for side in [-4.05, 4.0] {
        props.push(Prop::block([side, 0.0, -4.0], [side + 0.05, 9.0, 4.0]));
        props.push(Prop::block([-4.0, 0.0, side], [4.0, 9.0, side + 0.05]));
    }
    let corners = [(2.5, 0.0), (4.0, 0.0), (4.0, 2.6)];
    let ramp = corners.iter().flat_map(|&(x, y)| [-4.0, 0.0].map(|z| glam::vec3(x, y, z))).collect();
    props.push(Prop::at(Figure::Hull(ramp), DVec3::ZERO));
    for _ in 0..4 {
        let place = random.heading() * random.between(1.8, 3.0);
        let top = random.pick(&[0.2, 0.9, 1.6]);
        props.push(Prop::block([place.x - 0.5, 0.0, place.z - 0.5], [place.x + 0.5, top, place.z + 0.5]));
    }
    props
}

/// Where it is in the cabin after each tick, whether it is on the floor, and how hard it landed.
fn journey(seed: u64, drift: DVec3) -> Vec<(DVec3, bool, Option<f64>)> {
    let random = &mut Random(seed);
    let mut stage = Stage::new(cabin(random).into_iter().map(|prop| Prop { drift, ..prop }).collect(), None);
    let mut actor =
        Actor { settings: if random.one_in(2) { lively() } else { Settings::default() }, ..Actor::default() };
    actor.step(&stage, TICK);
    let tick = |tick: usize| {
        if tick % 25 == 3 {
            actor.want(random.heading() * random.pick(&[0.0, 2.0, 6.0]));
        }
        match random.below(60) {
            _ if tick < 3 => {}
            0..3 => actor.character.jump(),
            3 => actor.character.apply_impulse((random.direction() * 4.0).as_vec3()).unwrap(),
            _ => {}
        }
        stage.set_time(stage.time + TICK);
        let events = actor.step(&stage, TICK);
        (actor.feet() - drift * stage.time, actor.character.is_on_floor(), events.landed)
    };
    (0..200).map(tick).collect()
}

#[test]
fn in_a_cabin_at_a_steady_velocity_it_moves_as_at_rest() {
    for_seeds(150, |random| {
        let ways = [random.heading(), random.direction(), DVec3::Y, DVec3::NEG_Y];
        let (seed, drift) = (random.next_u64(), random.pick(&ways) * random.pick(&[0.3, 3.0, 10.0, 30.0, 90.0]));
        for (tick, (still, moving)) in journey(seed, DVec3::ZERO).into_iter().zip(journey(seed, drift)).enumerate() {
            let impacts = [still.2, moving.2].map(Option::unwrap_or_default);
            let is_same = still.0.distance(moving.0) < 0.01 && still.1 == moving.1;
            ensure!(is_same && (impacts[0] - impacts[1]).abs() < 0.05, "{drift}, tick {tick}: {still:?} {moving:?}");
        }
        Ok(())
    });
}

fn run(stage: &mut Stage, actor: &mut Actor, ticks: usize) {
    for _ in 0..ticks {
        stage.set_time(stage.time + TICK);
        actor.step(stage, TICK);
    }
}

fn standing_on(props: Vec<Prop>) -> (Stage, Actor) {
    let (stage, mut actor) = (Stage::new(props, None), Actor::default());
    actor.step(&stage, TICK);
    assert!(actor.character.is_on_floor());
    (stage, actor)
}

#[test]
fn a_jump_in_the_floors_position_gives_no_velocity() {
    for_seeds(300, |random| {
        let (drift, is_movable) = (random.heading() * random.pick(&[1e-9, 2.0, 9.0]), random.one_in(2));
        let reach = random.pick(&[4.0, 400.0]);
        let floor = Prop { drift, is_movable, ..Prop::block([-reach, -0.2, -reach], [reach, 0.0, reach]) };
        let (mut stage, mut actor) = standing_on(vec![floor]);
        run(&mut stage, &mut actor, 10);
        let (leap, jumps_at) = (random.direction() * random.pick(&[0.2, 1.0, 3.0, 20.0, 3000.0]), random.below(4));
        for tick in 0..30 {
            if tick == 1 {
                stage.props[0].rest.translation += leap;
            }
            if tick == jumps_at {
                actor.character.jump();
            }
            run(&mut stage, &mut actor, 1);
            let velocity = (actor.character.velocity() + actor.character.platform_velocity()).as_dvec3();
            let is_calm = velocity.xz().length() < drift.length() * 1.4 + 0.6 && velocity.y < 7.0;
            ensure!(is_calm, "{velocity} in tick {tick}, at {drift} with a leap of {leap}");
        }
        Ok(())
    });
}

#[test]
fn a_floor_that_is_put_elsewhere_takes_it_along_only_if_it_is_movable_and_would_leave_it() {
    let cases =
        [(false, 100.0, 1.0, 0.0), (false, 100.0, 30.0, 0.0), (true, 100.0, 30.0, 0.0), (true, 2.0, 30.0, 30.0)];
    for (is_movable, reach, leap, expected) in cases {
        let floor =
            Prop { drift: DVec3::X * 1e-12, is_movable, ..Prop::block([-reach, -1.0, -2.0], [reach, 0.0, 2.0]) };
        let (mut stage, mut actor) = standing_on(vec![floor, Prop::block([10.0, 0.1, -9.0], [11.0, 9.0, 9.0])]);
        stage.props[0].rest.translation.x += leap;
        run(&mut stage, &mut actor, 5);
        assert!((actor.feet().x - expected).abs() < 1e-3 && actor.character.is_on_floor(), "{}", actor.feet());
    }
}

#[test]
fn a_static_body_that_keeps_moving_carries_it() {
    let (mut stage, mut actor) = standing_on(vec![Prop { drift: DVec3::X * 2.0, is_movable: false, ..deck() }]);
    run(&mut stage, &mut actor, 10);
    actor.character.jump();
    run(&mut stage, &mut actor, 110);
    assert!((actor.feet().x - 4.0).abs() < 1e-3, "{}", actor.feet());
}

#[test]
fn a_jump_in_the_tick_in_which_the_deck_starts_lands_where_it_began() {
    for drift in [dvec3(20.0, 0.0, 0.0), dvec3(0.0, 8.0, 3.0), dvec3(0.0, -8.0, 0.0)] {
        let (mut stage, mut actor) = standing_on(vec![Prop { drift, ..deck() }]);
        actor.character.jump();
        run(&mut stage, &mut actor, 58);
        assert!(!actor.character.is_on_floor());
        run(&mut stage, &mut actor, 6);
        assert!(actor.character.is_on_floor() && actor.feet().distance(drift * stage.time) < 0.01, "{}", actor.feet());
    }
}

#[test]
fn a_thin_wall_at_rest_stops_one_who_jumps_from_a_fast_deck() {
    for_seeds(60, |random| {
        let (speed, at) = (random.pick(&[2.0, 10.0, 30.0, 90.0]), random.between(0.3, 0.7));
        // One that could move, and does not, is told from cargo only if it is touched.
        let drift = if speed < 35.0 && random.one_in(2) { DVec3::Z * 1e-12 } else { DVec3::ZERO };
        let wall = Prop { drift, ..Prop::block([speed * at, 0.1, -9.0], [speed * at + 0.02, 9.0, 9.0]) };
        let (mut stage, mut actor) = standing_on(vec![Prop { drift: DVec3::X * speed, ..deck() }, wall]);
        run(&mut stage, &mut actor, 3);
        actor.character.jump();
        run(&mut stage, &mut actor, 50);
        let (gap, velocity) = (speed * at - 0.4 - actor.feet().x, actor.character.velocity());
        ensure!(gap.abs() < 0.01 && velocity.x.abs() < 0.01, "{gap} m short at {velocity}, from {speed} m/s");
        Ok(())
    });
}

#[test]
fn from_a_lift_it_lands_on_still_ground_with_its_speed_in_the_world() {
    for rise in [-2.0, 3.0] {
        let lift = Prop { drift: DVec3::Y * rise, ..Prop::block([-1.0, -0.2, -1.0], [0.5, 0.0, 1.0]) };
        let (mut stage, mut actor) = standing_on(vec![lift, Prop::block([1.0, -9.0, -9.0], [90.0, -1.0, 9.0])]);
        run(&mut stage, &mut actor, 3);
        actor.character.jump();
        actor.want(DVec3::X * 4.0);
        let landed = (0..200).find_map(|_| {
            stage.set_time(stage.time + TICK);
            actor.step(&stage, TICK).landed
        });
        let expected = ((rise + 5.0).powi(2) + 2.0 * actor.settings.get(Number::Gravity) * (1.0 + rise * 0.05)).sqrt();
        assert!((landed.unwrap() - expected).abs() < 0.2, "{landed:?}, not {expected}");
        assert_eq!(actor.character.platform_velocity(), glam::Vec3::ZERO);
    }
}

#[test]
fn a_turning_belt_takes_it_round_a_circle_and_turns_it() {
    let belt = Belt { linear: DVec3::ZERO, angular: DVec3::Y * 1.5 };
    let (mut stage, mut actor) = standing_on(vec![Prop { belt, ..Prop::block([-1.0, -1.0, -4.0], [7.0, 0.0, 4.0]) }]);
    run(&mut stage, &mut actor, 600);
    let expected = DVec3::X * 3.0 + (DVec3::NEG_X * 3.0).rotate_y(15.0);
    assert!(actor.feet().distance(expected) < 0.005, "{}, not {expected}", actor.feet());
    assert!(actor.character.facing().as_dvec2().distance(DVec3::NEG_Z.rotate_y(15.0).xz()) < 1e-3);
}
