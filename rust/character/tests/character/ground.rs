//! Which characters the default ground supports, and which a terrain's holes and edges stop.

use geodesic_character::{BoolSetting, Character, Crowd, StepContext};
use geodesic_collision::BodyKey;
use geodesic_testkit::collision::*;
use glam::{DVec2, DVec3, Vec3, dvec3, vec3};

use crate::test_level::{Player, TICK};

fn slab(x: f64, top: f64) -> TestBody {
    TestBody::block([x - 2.0, top - 0.5, -2.0], [x + 2.0, top, 2.0])
}

fn run(scene: &CollisionScene, player: &mut Player, ticks: usize) -> DVec3 {
    (0..ticks).for_each(|_| drop(player.step(scene, TICK)));
    player.feet()
}

#[test]
fn the_default_ground_supports_only_a_character_placed_over_nothing() {
    let scene = CollisionScene::new(vec![slab(0.0, -5.0), slab(10.0, 0.0), slab(20.0, -3000.0)], None);
    let starts = [(0.0, -4.9, -5.0), (0.0, 3.0, -5.0), (5.0, 3.0, 0.0), (5.0, -3.0, 0.0), (20.0, 1.0, -3000.0)];
    let mut crowd = Crowd::default();
    crowd.set_positions(&starts.map(|(x, y, _)| vec3(x, y, 0.0))).unwrap();
    let (mut reused, tick) = (Player::at(DVec3::X * 50.0), StepContext::new(&Default::default(), 1.0).unwrap());
    (0..70).for_each(|_| crowd.step(&tick, &scene.world, BodyKey::NONE, None));
    for ((x, y, end), member) in starts.into_iter().zip(crowd.members()) {
        assert!((member.position().y - end).abs() < 0.01, "from {x}, {y} to {}", member.position());
        reused.character.teleport(Vec3::X * 50.0).unwrap();
        run(&scene, &mut reused, 1);
        reused.character.teleport(vec3(x, y, 0.0)).unwrap();
        (0..70).for_each(|_| drop(reused.step(&scene, 1.0)));
        assert!((reused.feet().y - end).abs() < 0.01, "teleported to {x}, {y}, it ends at {}", reused.feet());
    }
}

#[test]
fn the_choice_lasts_through_walks_corrections_and_saved_states() {
    let scene = CollisionScene::new(vec![slab(0.0, 0.2)], None);
    for (start, is_held) in [(-4.0, true), (0.0, false)] {
        let mut player = Player::at(dvec3(start, 0.3, 0.0));
        player.set_move_velocity(DVec3::X * 4.0);
        for _ in 0..180 {
            let feet = run(&scene, &mut player, 1);
            player.character.teleport(feet.as_vec3() + Vec3::Z * 0.001).unwrap();
            player.character = Character::from_bytes(&player.state()).unwrap().0;
        }
        assert!(player.feet().x > 7.0 && (player.feet().y > -0.01) == is_held, "{}", player.feet());
        player.character.teleport(player.feet().as_vec3() + Vec3::X * 9.0).unwrap();
        assert_eq!(run(&scene, &mut player, 1).y > -0.01, is_held);
    }
}

/// It reaches 20 m each way, and has a hole from X = 0 to 10.
fn with_pit(bodies: Vec<TestBody>, height: f64) -> CollisionScene {
    let height = |at: DVec2| if at.x > 0.0 && at.x < 10.0 && at.y.abs() < 10.0 { f64::NAN } else { height };
    CollisionScene::new(bodies, Some(TerrainDesc::of(41, height).build()))
}

#[test]
fn a_gap_between_bodies_is_open_over_a_hole_beyond_an_edge_and_in_a_cave() {
    for (x, top) in [(2.0, 0.1), (2.0, 30.0), (19.0, 0.1), (500.0, -9.0), (-15.0, -9.0)] {
        let scene = with_pit(vec![slab(x, top), slab(x + 6.0, top)], 0.0);
        for jumps in [true, false] {
            let mut player = Player::at(dvec3(x + 1.2, top, 0.0));
            player.set_move_velocity(DVec3::X * 4.0);
            run(&scene, &mut player, 5);
            if jumps {
                player.character.jump();
            } else {
                player.set_move_velocity(DVec3::X * 1.5);
            }
            let end = run(&scene, &mut player, 75);
            let is_right = if jumps { end.distance(dvec3(x + 6.53, top, 0.0)) < 0.05 } else { end.y < top - 1.0 };
            assert!(is_right, "from {x}, {top} to {end}");
        }
    }
}

#[test]
fn a_hole_stops_it_again_once_it_is_back_on_the_terrain() {
    let scene = with_pit(vec![slab(-6.0, 0.2)], 0.0);
    let mut player = Player::at(dvec3(-6.0, 0.2, 0.0));
    player.set_move_velocity(DVec3::X * 4.0);
    assert!(run(&scene, &mut player, 150).distance(DVec3::ZERO) < 0.03);
}

#[test]
fn a_character_that_falls_through_a_hole_keeps_falling_under_the_terrain() {
    let (scene, mut player) = (with_pit(Vec::new(), 0.0), Player::at(dvec3(-0.5, 0.0, 0.0)));
    player.settings.set_enabled(BoolSetting::StopAtHoles, false);
    player.set_move_velocity(DVec3::X * 6.0);
    let end = run(&scene, &mut player, 150);
    assert!(end.x > 12.0 && end.y < -20.0, "{end}");
}

#[test]
fn a_train_takes_it_into_a_tunnel() {
    let mut scene = with_pit(vec![TestBody { linear_velocity: DVec3::X * 5.0, ..slab(5.0, 0.0) }], 6.0);
    let mut player = Player::at(DVec3::X * 5.0);
    for tick in 0..120 {
        scene.set_time(f64::from(tick) * TICK);
        assert!(run(&scene, &mut player, 1).y < 0.01, "lifted in tick {tick}");
    }
    assert!(player.feet().x > 14.0);
}
