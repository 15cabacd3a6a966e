//! On a platform with constant velocity a character moves as it does at rest, and a jump in position gives no velocity.

use geodesic_character::{NumericSetting, Settings};
use geodesic_collision::SurfaceVelocity;
use geodesic_testkit::collision::*;
use geodesic_testkit::{Random, ensure, for_seeds};
use glam::{DVec3, Vec3Swizzles, dvec3};

use crate::test_level::{Player, TICK, full_settings};

fn platform() -> TestBody {
    TestBody::block([-4.0, -0.2, -4.0], [4.0, 0.0, 4.0])
}

/// A platform with thin walls, a low roof over half of it, a steep ramp and cargo. Each is a body of its own.
fn cabin(random: &mut Random) -> Vec<TestBody> {
    let mut bodies = vec![platform(), TestBody::block([-4.0, 2.3, -4.0], [0.0, 2.35, 4.0])];
    for side in [-4.05, 4.0] {
        bodies.push(TestBody::block([side, 0.0, -4.0], [side + 0.05, 9.0, 4.0]));
        bodies.push(TestBody::block([-4.0, 0.0, side], [4.0, 9.0, side + 0.05]));
    }
    let corners = [(2.5, 0.0), (4.0, 0.0), (4.0, 2.6)];
    let ramp = corners.iter().flat_map(|&(x, y)| [-4.0, 0.0].map(|z| glam::vec3(x, y, z))).collect();
    bodies.push(TestBody::at(ShapeDesc::Hull(ramp), DVec3::ZERO));
    for _ in 0..4 {
        let place = random.heading() * random.between(1.8, 3.0);
        let top = random.pick(&[0.2, 0.9, 1.6]);
        bodies.push(TestBody::block([place.x - 0.5, 0.0, place.z - 0.5], [place.x + 0.5, top, place.z + 0.5]));
    }
    bodies
}

/// Where it is in the cabin after each tick, whether it is on the floor, and how hard it landed.
fn trajectory(seed: u64, linear_velocity: DVec3) -> Vec<(DVec3, bool, Option<f64>)> {
    let random = &mut Random::new(seed);
    let mut scene =
        CollisionScene::new(cabin(random).into_iter().map(|body| TestBody { linear_velocity, ..body }).collect(), None);
    let mut player =
        Player { settings: if random.one_in(2) { full_settings() } else { Settings::default() }, ..Player::default() };
    player.step(&scene, TICK);
    let tick = |tick: usize| {
        if tick % 25 == 3 {
            player.set_move_velocity(random.heading() * random.pick(&[0.0, 2.0, 6.0]));
        }
        match random.below(60) {
            _ if tick < 3 => {}
            0..3 => player.character.jump(),
            3 => player.character.apply_impulse((random.direction() * 4.0).as_vec3()).unwrap(),
            _ => {}
        }
        scene.set_time(scene.time + TICK);
        let events = player.step(&scene, TICK);
        (player.feet() - linear_velocity * scene.time, player.character.is_on_floor(), events.landed)
    };
    (0..200).map(tick).collect()
}

#[test]
fn in_a_cabin_at_a_steady_velocity_it_moves_as_at_rest() {
    for_seeds(150, |random| {
        let ways = [random.heading(), random.direction(), DVec3::Y, DVec3::NEG_Y];
        let (seed, linear_velocity) =
            (random.next_u64(), random.pick(&ways) * random.pick(&[0.3, 3.0, 10.0, 30.0, 90.0]));
        for (tick, (still, moving)) in
            trajectory(seed, DVec3::ZERO).into_iter().zip(trajectory(seed, linear_velocity)).enumerate()
        {
            let impacts = [still.2, moving.2].map(Option::unwrap_or_default);
            let is_same = still.0.distance(moving.0) < 0.01 && still.1 == moving.1;
            ensure!(
                is_same && (impacts[0] - impacts[1]).abs() < 0.05,
                "{linear_velocity}, tick {tick}: {still:?} {moving:?}"
            );
        }
        Ok(())
    });
}

fn run(scene: &mut CollisionScene, player: &mut Player, ticks: usize) {
    for _ in 0..ticks {
        scene.set_time(scene.time + TICK);
        player.step(scene, TICK);
    }
}

fn standing_on(bodies: Vec<TestBody>) -> (CollisionScene, Player) {
    let (scene, mut player) = (CollisionScene::new(bodies, None), Player::default());
    player.step(&scene, TICK);
    assert!(player.character.is_on_floor());
    (scene, player)
}

#[test]
fn a_jump_in_the_floors_position_gives_no_velocity() {
    for_seeds(300, |random| {
        let (linear_velocity, is_movable) = (random.heading() * random.pick(&[1e-9, 2.0, 9.0]), random.one_in(2));
        let reach = random.pick(&[4.0, 400.0]);
        let floor =
            TestBody { linear_velocity, is_movable, ..TestBody::block([-reach, -0.2, -reach], [reach, 0.0, reach]) };
        let (mut scene, mut player) = standing_on(vec![floor]);
        run(&mut scene, &mut player, 10);
        let (offset, jumps_at) = (random.direction() * random.pick(&[0.2, 1.0, 3.0, 20.0, 3000.0]), random.below(4));
        for tick in 0..30 {
            if tick == 1 {
                scene.bodies[0].rest_pose.translation += offset;
            }
            if tick == jumps_at {
                player.character.jump();
            }
            run(&mut scene, &mut player, 1);
            let velocity = (player.character.velocity() + player.character.platform_velocity()).as_dvec3();
            let is_slow = velocity.xz().length() < linear_velocity.length() * 1.4 + 0.6 && velocity.y < 7.0;
            ensure!(is_slow, "{velocity} in tick {tick}, at {linear_velocity} with a leap of {offset}");
        }
        Ok(())
    });
}

#[test]
fn a_floor_that_is_put_elsewhere_takes_it_along_only_if_it_is_movable_and_would_leave_it() {
    let cases =
        [(false, 100.0, 1.0, 0.0), (false, 100.0, 30.0, 0.0), (true, 100.0, 30.0, 0.0), (true, 2.0, 30.0, 30.0)];
    for (is_movable, reach, offset, expected) in cases {
        let floor = TestBody {
            linear_velocity: DVec3::X * 1e-12,
            is_movable,
            ..TestBody::block([-reach, -1.0, -2.0], [reach, 0.0, 2.0])
        };
        let (mut scene, mut player) = standing_on(vec![floor, TestBody::block([10.0, 0.1, -9.0], [11.0, 9.0, 9.0])]);
        scene.bodies[0].rest_pose.translation.x += offset;
        run(&mut scene, &mut player, 5);
        assert!((player.feet().x - expected).abs() < 1e-3 && player.character.is_on_floor(), "{}", player.feet());
    }
}

#[test]
fn a_static_body_that_keeps_moving_carries_it() {
    let (mut scene, mut player) =
        standing_on(vec![TestBody { linear_velocity: DVec3::X * 2.0, is_movable: false, ..platform() }]);
    run(&mut scene, &mut player, 10);
    player.character.jump();
    run(&mut scene, &mut player, 110);
    assert!((player.feet().x - 4.0).abs() < 1e-3, "{}", player.feet());
}

#[test]
fn a_jump_in_the_tick_in_which_the_platform_starts_lands_where_it_began() {
    for linear_velocity in [dvec3(20.0, 0.0, 0.0), dvec3(0.0, 8.0, 3.0), dvec3(0.0, -8.0, 0.0)] {
        let (mut scene, mut player) = standing_on(vec![TestBody { linear_velocity, ..platform() }]);
        player.character.jump();
        run(&mut scene, &mut player, 58);
        assert!(!player.character.is_on_floor());
        run(&mut scene, &mut player, 6);
        assert!(
            player.character.is_on_floor() && player.feet().distance(linear_velocity * scene.time) < 0.01,
            "{}",
            player.feet()
        );
    }
}

#[test]
fn a_thin_wall_at_rest_stops_a_jump_from_a_fast_platform() {
    for_seeds(60, |random| {
        let (speed, at) = (random.pick(&[2.0, 10.0, 30.0, 90.0]), random.between(0.3, 0.7));
        // One that could move, and does not, is told from cargo only if it is touched.
        let linear_velocity = if speed < 35.0 && random.one_in(2) { DVec3::Z * 1e-12 } else { DVec3::ZERO };
        let wall =
            TestBody { linear_velocity, ..TestBody::block([speed * at, 0.1, -9.0], [speed * at + 0.02, 9.0, 9.0]) };
        let (mut scene, mut player) =
            standing_on(vec![TestBody { linear_velocity: DVec3::X * speed, ..platform() }, wall]);
        run(&mut scene, &mut player, 3);
        player.character.jump();
        run(&mut scene, &mut player, 50);
        let (gap, velocity) = (speed * at - 0.4 - player.feet().x, player.character.velocity());
        ensure!(gap.abs() < 0.01 && velocity.x.abs() < 0.01, "{gap} m short at {velocity}, from {speed} m/s");
        Ok(())
    });
}

#[test]
fn from_a_lift_it_lands_on_still_ground_with_its_speed_in_the_world() {
    for rise in [-2.0, 3.0] {
        let lift =
            TestBody { linear_velocity: DVec3::Y * rise, ..TestBody::block([-1.0, -0.2, -1.0], [0.5, 0.0, 1.0]) };
        let (mut scene, mut player) = standing_on(vec![lift, TestBody::block([1.0, -9.0, -9.0], [90.0, -1.0, 9.0])]);
        run(&mut scene, &mut player, 3);
        player.character.jump();
        player.set_move_velocity(DVec3::X * 4.0);
        let landed = (0..200).find_map(|_| {
            scene.set_time(scene.time + TICK);
            player.step(&scene, TICK).landed
        });
        let expected =
            ((rise + 5.0).powi(2) + 2.0 * player.settings.get(NumericSetting::Gravity) * (1.0 + rise * 0.05)).sqrt();
        assert!((landed.unwrap() - expected).abs() < 0.2, "{landed:?}, not {expected}");
        assert_eq!(player.character.platform_velocity(), glam::Vec3::ZERO);
    }
}

#[test]
fn an_angular_surface_velocity_moves_it_in_a_circle_and_turns_it() {
    let surface_velocity = SurfaceVelocity { linear: DVec3::ZERO, angular: DVec3::Y * 1.5 };
    let (mut scene, mut player) =
        standing_on(vec![TestBody { surface_velocity, ..TestBody::block([-1.0, -1.0, -4.0], [7.0, 0.0, 4.0]) }]);
    run(&mut scene, &mut player, 600);
    let expected = DVec3::X * 3.0 + (DVec3::NEG_X * 3.0).rotate_y(15.0);
    assert!(player.feet().distance(expected) < 0.005, "{}, not {expected}", player.feet());
    assert!(player.character.facing().xz().as_dvec2().distance(DVec3::NEG_Z.rotate_y(15.0).xz()) < 1e-3);
}
