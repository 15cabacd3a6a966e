//! The same input gives the same bits, however the world was built and whoever does the stepping.

use geodesic_character::{BoolSetting, Character, Crowd, Settings, StepContext};
use geodesic_collision::{BodyKey, BuiltInQueries};
use geodesic_pool::WorkerThreads;
use geodesic_testkit::Random;
use geodesic_testkit::collision::*;

use crate::test_level::*;

/// Each tick's state. `between` is called before each.
fn crowd_run(
    count: usize,
    settings: &Settings,
    mut workers: Option<WorkerThreads>,
    mut between: impl FnMut(&mut CollisionScene),
) -> Vec<Vec<u8>> {
    let (mut scene, mut crowd) = (test_level(TerrainKind::Triangles), crowd(count));
    let step = StepContext::new(settings, TICK).unwrap();
    let tick = |tick| {
        between(&mut scene);
        prepare(&mut scene, crowd.members_mut(), tick);
        match &mut workers {
            Some(workers) => crowd.step_in_parallel(&step, &scene.world, BodyKey::NONE, workers),
            None => crowd.step(&step, &scene.world, BodyKey::NONE, None),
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
    let expected = crowd_run(80, &full_settings(), None, |_| ());
    let (mut random, mut tick) = (Random::new(5), 0);
    let reordered = crowd_run(80, &full_settings(), None, |scene| {
        let mut order: Vec<usize> = (0..scene.bodies.len()).collect();
        random.shuffle(&mut order);
        order.truncate(if tick % 30 == 0 { usize::MAX } else { 2 });
        order.iter().for_each(|&index| scene.world.remove(body_key(index)));
        random.shuffle(&mut order);
        order.iter().for_each(|&index| scene.add(index));
        tick += 1;
    });
    assert_same(&expected, &reordered);
}

#[test]
fn of_bodies_in_the_very_same_place_the_same_one_is_met_in_any_order() {
    let run = |order: [usize; 4]| {
        let (floor, wall) =
            (TestBody::block([-9.0, 0.0, -9.0], [9.0, 1.0, 9.0]), TestBody::block([1.0, 0.0, -9.0], [2.0, 5.0, 9.0]));
        let mut scene = CollisionScene::new(vec![floor.clone(), floor, wall.clone(), wall], None);
        (0..4).for_each(|index| scene.world.remove(body_key(index)));
        order.into_iter().for_each(|index| scene.add(index));
        let mut player = Player::at(glam::dvec3(0.0, 0.9, 0.0));
        player.set_move_velocity(glam::dvec3(3.0, 0.0, 1.0));
        (0..60).map(|_| (player.step(&scene, TICK), player.state())).collect::<Vec<_>>()
    };
    assert!(run([0, 1, 2, 3]).iter().any(|(events, _)| !events.collisions.is_empty()));
    assert_same(&run([0, 1, 2, 3]), &run([3, 2, 1, 0]));
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let expected = crowd_run(330, &full_settings(), None, |_| ());
    for threads in [1, 2, 5] {
        assert_same(&expected, &crowd_run(330, &full_settings(), Some(WorkerThreads::new(threads).unwrap()), |_| ()));
    }
}

#[test]
fn a_member_moves_as_a_lone_character_unless_it_avoids_others() {
    for terrain_kind in [TerrainKind::Triangles, TerrainKind::Bilinear, TerrainKind::Scripted] {
        let (mut scene, mut settings) = (test_level(terrain_kind), full_settings());
        let (mut crowd, mut avoiding, avoidance) = (crowd(12), crowd(12), StepContext::new(&settings, TICK).unwrap());
        settings.set_enabled(BoolSetting::AvoidEachOther, false);
        let mut players: Vec<Player> =
            (0..12).map(|member| Player { settings, ..Player::at(start(member).into()) }).collect();
        for tick in 0..300 {
            for (crowd, step) in [(&mut crowd, StepContext::new(&settings, TICK).unwrap()), (&mut avoiding, avoidance)]
            {
                prepare(&mut scene, crowd.members_mut(), tick);
                crowd.step(&step, &scene.world, BodyKey::NONE, scene.terrain.as_ref().map(|terrain| terrain as _));
            }
            for (member, player) in players.iter_mut().enumerate() {
                give_input(&mut player.character, member, tick);
                player.step(&scene, TICK);
                assert!(player.state() == crowd.members()[member].to_bytes(&settings), "member {member}, tick {tick}");
            }
        }
        assert!(crowd.members() != avoiding.members());
    }
}

#[test]
fn a_character_replays_from_any_saved_state_with_its_events_and_triggers() {
    let run = |scene: &mut CollisionScene, player: &mut Player, member, ticks: std::ops::Range<usize>| {
        let step = |tick| {
            scene.set_time(tick as f64 * TICK);
            give_input(&mut player.character, member, tick);
            (player.step(scene, TICK), player.state(), player.triggers.touched().to_vec())
        };
        ticks.map(step).collect::<Vec<_>>()
    };
    let mut ticks_in_triggers = 0;
    for member in 0..6 {
        let mut scene = test_level(TerrainKind::Triangles);
        let first = run(
            &mut scene,
            &mut Player { settings: full_settings(), ..Player::at(start(member).into()) },
            member,
            0..900,
        );
        for (tick, (_, state, triggers)) in first.iter().enumerate().take(870).step_by(7) {
            scene.set_time(tick as f64 * TICK);
            let (character, settings) = Character::from_bytes(state).unwrap();
            let mut player = Player { character, settings, ..Player::default() };
            let mut queries =
                BuiltInQueries::new(scene.terrains(), settings.filter(BodyKey::NONE), &mut player.query_cache);
            player.triggers.restore(&mut queries, &character, &settings);
            assert_eq!(player.triggers.touched(), triggers);
            assert_same(&run(&mut scene, &mut player, member, tick + 1..tick + 30), &first[tick + 1..tick + 30]);
            ticks_in_triggers += triggers.len();
        }
    }
    assert!(ticks_in_triggers > 0);
}

#[test]
fn a_crowd_replays_from_a_saved_state() {
    let first = crowd_run(80, &full_settings(), None, |_| ());
    let (mut scene, mut crowd) = (test_level(TerrainKind::Triangles), Crowd::default());
    let settings = crowd.load(&first[70]).unwrap();
    for (tick, expected) in first.iter().enumerate().skip(71) {
        prepare(&mut scene, crowd.members_mut(), tick);
        crowd.step(&StepContext::new(&settings, TICK).unwrap(), &scene.world, BodyKey::NONE, None);
        assert!(crowd.to_bytes(&settings) == *expected, "tick {tick}");
    }
}
