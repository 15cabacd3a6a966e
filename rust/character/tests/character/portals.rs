//! Characters in flat portals.

use geodesic_character::BoolSetting;
use geodesic_collision::{Doorway, Frame, Portal};
use geodesic_testkit::collision::*;
use geodesic_testkit::{ensure, for_seeds};
use glam::{DAffine3, DMat3, DVec2, DVec3, dvec3};

use crate::test_level::*;

/// A millimetre in front of a surface.
fn doorway(center: DVec3, normal: DVec3, half_size: DVec2, is_ellipse: bool) -> Doorway {
    let up = if normal.y == 0.0 { DVec3::Y } else { DVec3::Z };
    let frame = Frame { axes: DMat3::from_cols(up.cross(normal), up, normal), origin: center + normal * 1e-3 };
    Doorway { frame, half_size, is_ellipse }
}

fn player_between(feet: DVec3, [a, b]: [Doorway; 2]) -> Player {
    let mut player = Player::at(feet);
    player.settings.set_enabled(BoolSetting::DefaultGround, false);
    player.portals =
        [(a, b), (b, a)].map(|(entrance, exit)| Portal { entrance, exit, is_exit_in_same_world: true }).into();
    player
}

/// Its floor is at Y = 0 and its ceiling at Y = 5. Its walls are 6 m from the middle.
fn room(is_mesh: bool, thickness: f64) -> Vec<TestBody> {
    let size = dvec3(12.0, 5.0, 12.0);
    let sides = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|side| {
        let slab = size + 2.0 * thickness - side.abs() * (size + thickness);
        let shape = if is_mesh { ShapeDesc::box_mesh(slab) } else { ShapeDesc::Cuboid(slab) };
        TestBody::new(shape, DAffine3::from_translation(DVec3::Y * 2.5 + side * (size + thickness) * 0.5))
    });
    sides.collect()
}

#[test]
fn it_walks_through_a_door_in_a_wall_and_stays_on_the_floor() {
    for_seeds(60, |random| {
        let scene = CollisionScene::new(room(random.one_in(2), random.pick(&[0.05, 0.5, 3.0])), None);
        let (sill, is_ellipse) = (random.pick(&[0.0, -0.1, 0.05]), random.one_in(3));
        let (half, scale) =
            (DVec2::new(0.8, 1.2), if sill == 0.0 && !is_ellipse { random.pick(&[1.0, 1.5]) } else { 1.0 });
        let doors = [
            doorway(dvec3(0.0, half.y + sill, -6.0), DVec3::Z, half, is_ellipse),
            doorway(dvec3(6.0, half.y * scale + sill, 2.0), DVec3::NEG_X, half * scale, is_ellipse),
        ];
        let (speed, aside) =
            (random.pick(&[0.7, 4.0, 30.0]), if is_ellipse { 0.0 } else { random.between(-0.35, 0.35) });
        let mut player = player_between(dvec3(aside, 0.0, -4.0), doors);
        player.set_move_velocity(DVec3::NEG_Z * speed);
        let ticks = (4.0 / speed / TICK).round();
        for _ in 0..ticks as usize {
            player.step(&scene, TICK);
            let feet = player.feet();
            ensure!(player.character.is_on_floor() && (0.0..0.1).contains(&feet.y), "it is at {feet}");
        }
        let expected = dvec3(8.0 - speed * ticks * TICK, 0.0, 2.0 - aside * (half.x * scale - 0.4) / 0.4);
        ensure!(player.feet().distance(expected) < 0.05, "it is at {}, not {expected}", player.feet());
        Ok(())
    });
}

#[test]
fn the_wall_stops_it_beside_a_door_and_at_one_that_is_too_small() {
    let scene = CollisionScene::new(room(false, 0.5), None);
    for (aside, half) in [(1.3, DVec2::new(0.8, 1.2)), (0.0, DVec2::new(0.25, 1.2)), (0.0, DVec2::new(0.8, 0.65))] {
        let doors = [
            doorway(dvec3(0.0, half.y, -6.0), DVec3::Z, half, false),
            doorway(dvec3(6.0, half.y, 0.0), DVec3::NEG_X, half, false),
        ];
        let mut player = player_between(dvec3(aside, 0.0, -4.0), doors);
        player.set_move_velocity(DVec3::NEG_Z * 4.0);
        (0..120).for_each(|_| _ = player.step(&scene, TICK));
        let feet = player.feet();
        assert!(
            (-5.75..-5.55).contains(&feet.z) && feet.y.abs() < 0.01 && player.character.wall_normal().z > 0.5,
            "{half}: {feet}"
        );
    }
}

#[test]
fn what_stands_beyond_the_exit_stops_it_on_this_side() {
    let half = DVec2::new(0.8, 1.2);
    let doors = [
        doorway(dvec3(0.0, 1.2, -6.0), DVec3::Z, half, false),
        doorway(dvec3(6.0, 1.2, 0.0), DVec3::NEG_X, half, false),
    ];
    let bodies = [room(false, 0.5), vec![TestBody::block([5.0, 0.0, -2.0], [5.85, 3.0, 2.0])]].concat();
    let (scene, mut player) = (CollisionScene::new(bodies, None), player_between(DVec3::NEG_Z * 4.0, doors));
    player.set_move_velocity(DVec3::NEG_Z * 4.0);
    (0..120).for_each(|_| _ = player.step(&scene, TICK));
    assert!(player.feet().distance(dvec3(0.0, 0.0, -5.75)) < 0.01, "{}", player.feet());
}

#[test]
fn a_fall_from_floor_to_ceiling_never_ends() {
    let terrain = || Some(TerrainDesc::of(15, |_| 0.0).build());
    let ceiling = || vec![TestBody::block([-6.0, 5.0, -6.0], [6.0, 6.0, 6.0])];
    for scene in [
        CollisionScene::new(room(false, 0.1), None),
        CollisionScene::new(room(true, 2.0), None),
        CollisionScene::new(ceiling(), terrain()),
    ] {
        let half = DVec2::splat(0.9);
        let doors = [doorway(DVec3::ZERO, DVec3::Y, half, true), doorway(DVec3::Y * 5.0, DVec3::NEG_Y, half, true)];
        let mut player = player_between(DVec3::X * 3.0, doors);
        for tick in 0..900 {
            player.set_move_velocity(DVec3::NEG_X * if tick < 45 { 4.0 } else { 0.0 });
            let events = player.step(&scene, TICK);
            assert!(
                tick < 60 || events.collisions.is_empty() && !player.character.is_on_floor(),
                "tick {tick}: {events:?}"
            );
        }
        assert_eq!(player.character.velocity().y, -50.0);
    }
}

#[test]
fn a_fall_into_the_floor_comes_out_of_a_wall_at_the_same_speed() {
    let (scene, half) = (CollisionScene::new(room(false, 0.5), None), DVec2::new(0.8, 1.2));
    let doors = [doorway(DVec3::ZERO, DVec3::Y, half, false), doorway(dvec3(6.0, 3.0, 3.0), DVec3::NEG_X, half, false)];
    let mut player = player_between(dvec3(0.3, 3.0, 0.7), doors);
    while player.step(&scene, TICK).crossing.is_none() {
        assert!(!player.character.is_on_floor());
    }
    (0..10).for_each(|_| assert!(player.step(&scene, TICK).collisions.is_empty()));
    let speed = f64::from(-player.character.velocity().x);
    assert!((speed - (2.0 * 9.8 * 3.9f64).sqrt()).abs() < 0.2, "{speed}");
}
