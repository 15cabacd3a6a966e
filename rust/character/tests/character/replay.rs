//! The same input gives the same bits, however the world was built and whoever does the stepping.

use geodesic_character::{Character, Crowd, Settings, Switch, Tick};
use geodesic_collision::{BuiltIn, Key};
use geodesic_pool::WorkerThreads;

use crate::playground::*;
use crate::scenery::*;

/// Each tick's state. `between` is called before each.
fn crowd_run(
    count: usize,
    settings: &Settings,
    mut workers: Option<WorkerThreads>,
    mut between: impl FnMut(&mut Stage),
) -> Vec<Vec<u8>> {
    let (mut stage, mut crowd) = (playground(Provider::Triangles), crowd(count));
    let step = Tick::new(settings, TICK).unwrap();
    let tick = |tick| {
        between(&mut stage);
        prepare(&mut stage, crowd.members_mut(), tick);
        match &mut workers {
            Some(workers) => crowd.step_in_parallel(&step, &stage.world, Key::NONE, workers),
            None => crowd.step(&step, &stage.world, Key::NONE, None),
        }
        crowd.to_bytes(settings)
    };
    (0..150).map(tick).collect()
}

#[track_caller]
fn assert_same<T: PartialEq>(one: &[T], other: &[T]) {
    assert_eq!(one.len(), other.len());
    assert_eq!(one.iter().zip(other).position(|(one, other)| one != other), None, "the first tick that differs");
}

#[test]
fn the_order_in_which_bodies_were_added_changes_nothing() {
    let expected = crowd_run(80, &lively(), None, |_| ());
    let (mut random, mut tick) = (Random(5), 0);
    let reordered = crowd_run(80, &lively(), None, |stage| {
        let mut order: Vec<usize> = (0..stage.props.len()).collect();
        random.shuffle(&mut order);
        order.truncate(if tick % 30 == 0 { usize::MAX } else { 2 });
        order.iter().for_each(|&index| stage.world.remove(key_of(index)));
        random.shuffle(&mut order);
        order.iter().for_each(|&index| stage.add(index));
        tick += 1;
    });
    assert_same(&expected, &reordered);
}

#[test]
fn of_bodies_in_the_very_same_place_the_same_one_is_met_in_any_order() {
    let run = |order: [usize; 4]| {
        let (floor, wall) =
            (Prop::block([-9.0, 0.0, -9.0], [9.0, 1.0, 9.0]), Prop::block([1.0, 0.0, -9.0], [2.0, 5.0, 9.0]));
        let mut stage = Stage::new(vec![floor.clone(), floor, wall.clone(), wall], None);
        (0..4).for_each(|index| stage.world.remove(key_of(index)));
        order.into_iter().for_each(|index| stage.add(index));
        let mut actor = Actor::at(glam::dvec3(0.0, 0.9, 0.0));
        actor.want(glam::dvec3(3.0, 0.0, 1.0));
        (0..60).map(|_| (actor.step(&stage, TICK), actor.state())).collect::<Vec<_>>()
    };
    assert!(run([0, 1, 2, 3]).iter().any(|(events, _)| !events.collisions.is_empty()));
    assert_same(&run([0, 1, 2, 3]), &run([3, 2, 1, 0]));
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let expected = crowd_run(330, &lively(), None, |_| ());
    for threads in [1, 2, 5] {
        assert_same(&expected, &crowd_run(330, &lively(), Some(WorkerThreads::new(threads).unwrap()), |_| ()));
    }
}

#[test]
fn a_member_moves_as_a_lone_character_unless_it_avoids_others() {
    for provider in [Provider::Triangles, Provider::Bilinear, Provider::Scripted] {
        let (mut stage, mut settings) = (playground(provider), lively());
        let (mut crowd, mut avoiding, avoidance) = (crowd(12), crowd(12), Tick::new(&settings, TICK).unwrap());
        settings.turn(Switch::AvoidEachOther, false);
        let mut actors: Vec<Actor> =
            (0..12).map(|member| Actor { settings, ..Actor::at(start(member).into()) }).collect();
        for tick in 0..300 {
            for (crowd, step) in [(&mut crowd, Tick::new(&settings, TICK).unwrap()), (&mut avoiding, avoidance)] {
                prepare(&mut stage, crowd.members_mut(), tick);
                crowd.step(&step, &stage.world, Key::NONE, stage.hills.as_ref().map(|hills| hills as _));
            }
            for (member, actor) in actors.iter_mut().enumerate() {
                give_input(&mut actor.character, member, tick);
                actor.step(&stage, TICK);
                assert!(actor.state() == crowd.members()[member].to_bytes(&settings), "member {member}, tick {tick}");
            }
        }
        assert!(crowd.members() != avoiding.members());
    }
}

#[test]
fn a_character_replays_from_any_saved_state_with_its_events_and_triggers() {
    let run = |stage: &mut Stage, actor: &mut Actor, member, ticks: std::ops::Range<usize>| {
        let step = |tick| {
            stage.set_time(tick as f64 * TICK);
            give_input(&mut actor.character, member, tick);
            (actor.step(stage, TICK), actor.state(), actor.triggers.touched().to_vec())
        };
        ticks.map(step).collect::<Vec<_>>()
    };
    let mut ticks_in_triggers = 0;
    for member in 0..6 {
        let mut stage = playground(Provider::Triangles);
        let first =
            run(&mut stage, &mut Actor { settings: lively(), ..Actor::at(start(member).into()) }, member, 0..900);
        for (tick, (_, state, triggers)) in first.iter().enumerate().take(870).step_by(7) {
            stage.set_time(tick as f64 * TICK);
            let (character, settings) = Character::from_bytes(state).unwrap();
            let mut actor = Actor { character, settings, ..Actor::default() };
            let mut queries = BuiltIn::new(stage.land(), settings.filter(Key::NONE), &mut actor.nearby);
            actor.triggers.restore(&mut queries, &character.capsule(&settings));
            assert_eq!(actor.triggers.touched(), triggers);
            assert_same(&run(&mut stage, &mut actor, member, tick + 1..tick + 30), &first[tick + 1..tick + 30]);
            ticks_in_triggers += triggers.len();
        }
    }
    assert!(ticks_in_triggers > 0);
}

#[test]
fn a_crowd_replays_from_a_saved_state() {
    let first = crowd_run(80, &lively(), None, |_| ());
    let (mut stage, mut crowd) = (playground(Provider::Triangles), Crowd::default());
    let settings = crowd.load(&first[70]).unwrap();
    for (tick, expected) in first.iter().enumerate().skip(71) {
        prepare(&mut stage, crowd.members_mut(), tick);
        crowd.step(&Tick::new(&settings, TICK).unwrap(), &stage.world, Key::NONE, None);
        assert!(crowd.to_bytes(&settings) == *expected, "tick {tick}");
    }
}
