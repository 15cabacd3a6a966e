//! Where a character should walk or slide on, it does not stall, shake or leave the floor.

use geodesic_character::NumericSetting;
use geodesic_collision::ScriptOverrides;
use geodesic_terrain::Interpolation;
use geodesic_testkit::collision::*;
use geodesic_testkit::{Random, ensure, for_seeds, turn};
use glam::{DAffine3, DVec2, DVec3, Vec3, Vec3Swizzles, dvec3};

use crate::test_level::{Player, TICK};

/// Standing on whatever is below a point.
fn dropped(scene: &CollisionScene, from: DVec3) -> Player {
    let mut player = Player::at(from);
    (0..4).for_each(|_| drop(player.step(scene, 0.5)));
    assert!(player.character.is_on_floor());
    player
}

/// Walks for a distance. Every step ends on the floor, and makes at least `fraction` of the desired progress along
/// `way`.
fn check_walk(
    scene: &CollisionScene,
    player: &mut Player,
    desired: DVec3,
    way: DVec3,
    fraction: f64,
    distance: f64,
) -> Result<(), String> {
    player.set_move_velocity(desired);
    let pace = desired.dot(way) * TICK;
    for step in 0..(distance / pace) as usize {
        let before = player.feet();
        player.step(scene, TICK);
        let made = (player.feet() - before).dot(way) / pace;
        let is_on_floor = player.character.is_on_floor();
        let case = || format!("in step {step} from {before:.4} to {:.4}, wanting {desired:.3}", player.feet());
        ensure!(is_on_floor, "it left the floor {}", case());
        ensure!(made >= fraction, "it made {made:.3} of its way {}", case());
    }
    Ok(())
}

/// A box, as any of the shapes that can make one.
fn block(kind: usize, min: [f64; 3], max: [f64; 3]) -> TestBody {
    let (block, size) = (TestBody::block(min, max), DVec3::from(max) - DVec3::from(min));
    let shape = match (kind, ShapeDesc::box_mesh(size)) {
        (0, _) => ShapeDesc::Cuboid(size),
        (1, ShapeDesc::Mesh { faces, .. }) => ShapeDesc::Hull(faces.concat()),
        (_, mesh) => mesh,
    };
    TestBody { shape, ..block }
}

/// Turns and moves a level as a parent node would, in single precision.
fn posed(pose: DAffine3, bodies: impl IntoIterator<Item = TestBody>) -> CollisionScene {
    let posed = |body: TestBody| TestBody { rest_pose: (pose * body.rest_pose).as_affine3a().as_daffine3(), ..body };
    CollisionScene::new(bodies.into_iter().map(posed).collect(), None)
}

fn any_yaw(random: &mut Random) -> DAffine3 {
    if random.one_in(4) { DAffine3::IDENTITY } else { DAffine3::from_quat(random.yaw()) }
}

fn speed(random: &mut Random) -> f64 {
    random.pick(&[0.5, 2.0, 5.0, 12.0])
}

#[test]
fn it_slides_over_the_seams_of_a_tiled_floor_and_wall() {
    for_seeds(40, |random| {
        let (kind, pose) = (random.below(3), any_yaw(random));
        let tiles = (-2..12).map(f64::from).flat_map(|x| {
            [block(kind, [x, 0.0, -2.0], [x + 1.0, 1.0, 1.0]), block(kind, [x, 1.0, 1.0], [x + 1.0, 4.0, 2.0])]
        });
        let scene = posed(pose, tiles);
        let mut player = dropped(&scene, pose.transform_point3(dvec3(0.0, 1.1, 0.55)));
        let desired = pose.transform_vector3(dvec3(1.0, 0.0, random.between(0.0, 2.0)).normalize()) * speed(random);
        check_walk(&scene, &mut player, desired, pose.x_axis, 0.95, 6.0)
    });
}

#[test]
fn it_keeps_its_pace_up_and_down_stairs_at_any_angle() {
    for_seeds(90, |random| {
        let (kind, pose) = (random.below(3), any_yaw(random));
        let (rise, run) = (random.between(0.05, 0.3), random.between(0.25, 0.6));
        let stair = |at: f64| block(kind, [at * run, 0.0, -30.0], [20.0, (at + 1.0) * rise, 30.0]);
        let scene = posed(pose, (0..8).map(f64::from).map(stair));
        let mut player = dropped(&scene, pose.transform_point3(dvec3(-1.0, 0.1, 0.0)));
        let desired = pose.transform_vector3(dvec3(1.0, 0.0, random.between(-2.0, 2.0)).normalize()) * speed(random);
        for sign in [1.0, -1.0] {
            check_walk(&scene, &mut player, desired * sign, pose.x_axis * sign, 0.5, 8.0 * run + 2.0)
                .map_err(|fault| format!("kind {kind}, {rise:.3} by {run:.3}: {fault}"))?;
            let expected = if sign > 0.0 { 8.0 * rise } else { 0.0 };
            ensure!((player.feet().y - expected).abs() < 0.005, "it ended at {}", player.feet());
        }
        Ok(())
    });
}

#[test]
fn it_steps_onto_a_bevelled_kerb_and_over_a_log() {
    for_seeds(60, |random| {
        let (top, pose) = (random.between(0.1, 0.29) as f32, any_yaw(random));
        let bevel = random.between(0.01, 0.09) as f32;
        let section = [(0.0, 0.0), (0.0, top - bevel), (bevel * 0.7, top), (2.0, top), (2.0, 0.0)];
        let kerb = section.iter().flat_map(|&(x, y)| [Vec3::new(x, y, -20.0), Vec3::new(x, y, 20.0)]).collect();
        let radius = f64::from(top) * 0.5;
        let lying = DAffine3::from_rotation_translation(turn(DVec3::X), DVec3::Y * radius);
        let bodies = [
            TestBody::at(ShapeDesc::Hull(kerb), DVec3::ZERO),
            TestBody::new(ShapeDesc::Cylinder { radius, height: 40.0 }, lying),
            TestBody::new(ShapeDesc::Capsule { radius, height: 40.0 }, lying),
        ];
        let scene = posed(pose, [bodies[random.below(3)].clone()]);
        let mut player = dropped(&scene, pose.transform_point3(dvec3(-1.0, 0.1, 0.0)));
        let desired = pose.transform_vector3(dvec3(1.0, 0.0, random.between(-1.5, 1.5)).normalize()) * speed(random);
        check_walk(&scene, &mut player, desired, pose.x_axis, 0.5, 4.0)
            .map_err(|fault| format!("{} of {top}: {fault}", scene.bodies[0].name()))
    });
}

#[test]
fn at_the_top_of_a_slope_a_step_is_measured_from_its_foot() {
    for_seeds(200, |random| {
        let (kind, pose, grade) = (random.below(3), any_yaw(random), random.between(0.05, 0.95) as f32);
        let rise = if random.one_in(3) { random.between(0.34, 0.6) } else { random.between(0.05, 0.3) };
        let section = [(0.0, 0.0), (-9.0, -9.0 * grade), (0.0, -9.0 * grade)];
        let ramp = section.iter().flat_map(|&(x, y)| [Vec3::new(x, y, -30.0), Vec3::new(x, y, 30.0)]).collect();
        let step = block(kind, [0.0, -1.0, -30.0], [20.0, rise, 30.0]);
        let scene = posed(pose, [TestBody::at(ShapeDesc::Hull(ramp), DVec3::ZERO), step]);
        let mut player = dropped(&scene, pose.transform_point3(dvec3(-1.5, 0.0, 0.0)));
        let desired = pose.transform_vector3(dvec3(1.0, 0.0, random.between(-1.5, 1.5)).normalize()) * speed(random);
        let result = check_walk(&scene, &mut player, desired, pose.x_axis, if rise < 0.3 { 0.3 } else { -0.1 }, 3.0);
        result.map_err(|fault| format!("{rise} above a grade of {grade}: {fault}"))?;
        let is_up = (player.feet().y - rise).abs() < 0.01;
        ensure!(is_up == (rise < 0.3), "{rise} above a grade of {grade}: it ended at {}", player.feet());
        Ok(())
    });
}

fn any_terrain_kind(random: &mut Random, desc: TerrainDesc) -> CollisionScene {
    let is_scripted = random.one_in(3);
    let overrides = ScriptOverrides { height: is_scripted, normal: false, walkable: is_scripted };
    let interpolation = random.pick(&[Interpolation::Triangles, Interpolation::Triangles, Interpolation::Bilinear]);
    CollisionScene::new(Vec::new(), Some(TerrainDesc { overrides, interpolation, ..desc }.build()))
}

#[test]
fn it_keeps_its_pace_over_walkable_hills() {
    for_seeds(40, |random| {
        let desc = TerrainDesc::of(33, |at| 0.7 * wave(at.x / 13.0) * wave(at.y / 17.0) + random.between(-0.12, 0.12));
        let desc = TerrainDesc { pose: any_yaw(random), ..desc };
        let (scene, way) = (any_terrain_kind(random, desc), random.heading());
        check_walk(&scene, &mut dropped(&scene, way * -5.0 + DVec3::Y * 2.0), way * speed(random), way, 0.99, 10.0)
    });
}

#[test]
fn it_slides_along_blocked_cells_the_rim_of_a_hole_and_the_edge() {
    for_seeds(60, |random| {
        let (kind, pose, slope) = (random.below(4), any_yaw(random), random.pick(&[0.0, 0.3, -0.3]));
        let is_hole = |at: DVec2| (kind == 1 && at.y > 0.0) || (kind == 2 && at.x + at.y > 0.0);
        let mut desc =
            TerrainDesc { pose, ..TerrainDesc::of(25, |at| if is_hole(at) { f64::NAN } else { slope * at.x }) };
        desc.blocked = grid(24, |at| u8::from(kind == 0 && at.y > 0.0));
        let (way, out) = if kind == 2 { (dvec3(1.0, 0.0, -1.0), dvec3(1.0, 0.0, 1.0)) } else { (DVec3::X, DVec3::Z) };
        let [way, out] = [way, out].map(|own| pose.transform_vector3(own.normalize()));
        let scene = any_terrain_kind(random, desc);
        let mut player = dropped(&scene, way * -4.0 + out * if kind == 3 { 11.9 } else { -0.1 } + DVec3::Y * 2.0);
        let desired = (way + out * random.between(0.1, 2.0)).normalize() * speed(random);
        check_walk(&scene, &mut player, desired, way, 0.8, 6.0).map_err(|fault| format!("kind {kind}: {fault}"))
    });
}

#[test]
fn it_follows_a_jagged_line_of_blocked_cells() {
    for_seeds(40, |random| {
        let (side, pose) = (random.pick(&[24, 96, 240]), any_yaw(random));
        let desc =
            TerrainDesc { pose, blocked: grid(side, |at| u8::from(at.y > at.x * 0.5)), ..TerrainDesc::of(25, |_| 0.0) };
        let scene = any_terrain_kind(random, desc);
        let mut player = dropped(&scene, pose.transform_point3(dvec3(-4.0, 0.1, -3.0)));
        let desired = pose.transform_vector3(dvec3(1.0, 0.0, random.between(0.6, 2.0)).normalize()) * speed(random);
        check_walk(&scene, &mut player, desired, pose.x_axis, 0.8, 6.0)
    });
}

/// Flat up to X = 0, and then too steep to stand on.
fn cliff(random: &mut Random, pose: DAffine3) -> CollisionScene {
    let steepness = 1.0 + random.between(0.2, 1.0) * random.pick(&[0.2, 5.0]);
    if random.one_in(2) {
        return CollisionScene::new(
            Vec::new(),
            Some(TerrainDesc { pose, ..TerrainDesc::of(41, |at| at.x.max(0.0) * steepness) }.build()),
        );
    }
    posed(
        pose,
        [
            TestBody::at(
                ShapeDesc::HalfSpace { normal: dvec3(-steepness, 1.0, 0.0).normalize(), offset: 0.0 },
                DVec3::ZERO,
            ),
            TestBody::ground(),
        ],
    )
}

#[test]
fn it_slides_along_the_foot_of_a_steep_slope_without_climbing_it() {
    for_seeds(40, |random| {
        let pose = any_yaw(random);
        let scene = cliff(random, pose);
        let mut player = dropped(&scene, pose.transform_point3(dvec3(-0.2, 0.1, -4.0)));
        let inwards = random.between(0.2, 2.0) * random.pick(&[1.0, 0.1, 0.02]);
        let desired = pose.transform_vector3(dvec3(inwards, 0.0, 1.0).normalize()) * speed(random);
        check_walk(&scene, &mut player, desired, pose.z_axis, 0.95, 6.0)?;
        ensure!(player.feet().y < 0.01, "it climbed to {}", player.feet());
        Ok(())
    });
}

#[test]
fn it_slides_down_a_steep_slope_however_it_steers() {
    for_seeds(40, |random| {
        let pose = any_yaw(random);
        let (scene, mut player) = (cliff(random, pose), Player::at(pose.transform_point3(dvec3(1.0, 8.5, 0.0))));
        player.set_move_velocity(random.heading() * random.pick(&[0.0, 2.0, 5.0]));
        let delta = random.pick(&[0.002, TICK, 0.1]);
        for _ in 0..(3.0 / delta) as usize {
            let before = player.feet();
            player.step(&scene, delta);
            let is_down = player.feet().y < 0.01;
            ensure!(is_down || (player.feet().y < before.y && !player.character.is_on_floor()), "it hung at {before}");
        }
        ensure!(player.character.is_on_floor(), "it is still at {}", player.feet());
        Ok(())
    });
}

#[test]
fn pressed_into_a_corner_it_keeps_still() {
    for_seeds(60, |random| {
        let (kind, opening, lean) = (random.below(3), random.between(0.1, 0.9), random.pick(&[0.0, 0.0, 0.15, -0.15]));
        let wall = |side: f64| {
            let wall = block(kind, [-9.0, -2.0, side.min(0.0)], [2.0, 4.0, side.max(0.0)]);
            let pose = DAffine3::from_quat(turn(DVec3::Y * opening * side * 0.9) * turn(DVec3::X * lean * side));
            TestBody { rest_pose: pose * wall.rest_pose, ..wall }
        };
        let pose = any_yaw(random);
        let scene = posed(pose, [wall(1.0), wall(-1.0)]);
        let mut player = dropped(&scene, pose.transform_point3(dvec3(-6.0, 0.1, 0.0)));
        player.set(NumericSetting::Acceleration, random.pick(&[0.0, 30.0]));
        player.set_move_velocity(
            pose.transform_vector3(dvec3(1.0, 0.0, random.between(-0.1, 0.1))) * random.pick(&[3.0, 12.0]),
        );
        (0..240).for_each(|_| drop(player.step(&scene, TICK)));
        let rest = player.feet();
        for _ in 0..60 {
            player.step(&scene, TICK);
            let is_still = player.feet().distance(rest) < 1e-3 && player.character.is_on_floor();
            ensure!(is_still, "kind {kind}, {opening:.2}, {lean}: it moved from {rest:.4} to {:.4}", player.feet());
        }
        Ok(())
    });
}

#[test]
fn left_alone_on_rough_ground_it_comes_to_rest() {
    for_seeds(60, |random| {
        let desc = TerrainDesc { blocked: Vec::new(), ..TerrainDesc::random(random, true) };
        let (scene, mut player) = (any_terrain_kind(random, desc), Player::at(random.vector(-3.0, 3.0).with_y(7.0)));
        (0..600).for_each(|_| drop(player.step(&scene, TICK)));
        let (rest, terrain) = (player.feet(), scene.terrain.as_ref().unwrap());
        if grid(3, |offset| terrain.surface(rest.xz() + offset)).iter().any(|height| height.is_nan()) {
            return Ok(());
        }
        for _ in 0..30 {
            player.step(&scene, TICK);
            let is_on_floor = player.character.is_on_floor();
            let is_still = player.feet().distance(rest) < 1e-4 && is_on_floor;
            ensure!(
                is_still,
                "exact {}, floor {is_on_floor}: from {rest:.4} to {:.4}",
                terrain.is_exact(),
                player.feet()
            );
        }
        Ok(())
    });
}
