//! Whatever the world, the settings, the input and the time step, a character ends every step in a valid position.

use geodesic_character::{BoolSetting, Character, NumericSetting};
use geodesic_collision::ScriptOverrides;
use geodesic_terrain::Interpolation;
use geodesic_testkit::collision::brute_force::{self, Segment};
use geodesic_testkit::collision::*;
use geodesic_testkit::{Random, ensure, for_seeds};
use glam::{DAffine3, DVec3, Vec3, Vec3Swizzles};

use crate::test_level::{Player, TICK};

const STEPS: usize = 120;
/// In metres. It may squeeze half a millimetre into a solid before it is crushed.
const TOLERANCE: f64 = 5.5e-4;

fn bodies(random: &mut Random, count: usize, may_move: bool) -> Vec<TestBody> {
    let body = |random: &mut Random| {
        let place = random.vector(-6.0, 6.0).with_y(random.between(-0.5, 3.0));
        let mut body = TestBody::new(ShapeDesc::random(random.below(ShapeDesc::KINDS - 1), random), random.pose(place));
        if may_move && random.one_in(3) {
            let (amplitudes, angular_amplitudes) =
                ([DVec3::ZERO, DVec3::Y, random.direction()], [DVec3::Y, random.direction()]);
            body.amplitude = random.pick(&amplitudes) * random.between(0.5, 4.0);
            body.angular_amplitude = random.pick(&angular_amplitudes) * random.pick(&[0.0, 0.3, 2.0]);
            (body.period, body.surface_velocity.linear) =
                (random.between(2.0, 12.0), random.heading() * random.pick(&[0.0, 0.0, 3.0]));
        }
        body
    };
    let mut bodies: Vec<TestBody> = (0..count).map(|_| body(random)).collect();
    if count > 0 && random.one_in(4) {
        let normal = (random.heading() + DVec3::Y * random.between(0.0, 3.0)).normalize();
        bodies.push(TestBody::at(ShapeDesc::HalfSpace { normal, offset: -3.0 }, DVec3::ZERO));
    }
    bodies
}

fn player(random: &mut Random, feet: DVec3) -> Player {
    let mut player = Player::at(feet);
    let ranges = [
        (NumericSetting::Radius, 0.1, 0.9),
        (NumericSetting::Height, 0.3, 2.5),
        (NumericSetting::MaxSlopeAngleDeg, 0.0, 89.0),
        (NumericSetting::StepHeight, 0.0, 1.0),
        (NumericSetting::FloorSnapLength, 0.0, 2.0),
        (NumericSetting::Gravity, 0.0, 60.0),
        (NumericSetting::JumpSpeed, 0.0, 15.0),
        (NumericSetting::MaxFallSpeed, 1.0, 300.0),
        (NumericSetting::CoyoteTime, 0.0, 0.5),
        (NumericSetting::JumpBufferTime, 0.0, 0.5),
        (NumericSetting::Acceleration, 0.0, 100.0),
        (NumericSetting::AirControl, 0.0, 1.0),
        (NumericSetting::TurnSpeed, 0.0, 20.0),
        (NumericSetting::KnockbackFriction, 0.0, 50.0),
    ];
    for (number, low, high) in ranges {
        if random.one_in(3) {
            player.set(number, random.between(low, high));
        }
    }
    player.settings.set_enabled(BoolSetting::StopAtHoles, !random.one_in(4));
    player
}

/// Mostly towards the middle, where the bodies are.
fn give_input(random: &mut Random, player: &mut Player) {
    if random.one_in(8) {
        let way = (random.vector(-7.0, 7.0) - player.feet()).with_y(0.0).normalize();
        player.set_move_velocity(way * random.pick(&[0.0, 0.3, 3.0, 5.0, 5.0, 12.0, 40.0, 400.0]));
        player.character.set_sprinting(random.one_in(4));
    }
    match random.below(60) {
        0..4 => player.character.jump(),
        4 => player.character.apply_impulse((random.direction() * random.pick(&[3.0, 20.0, 200.0])).as_vec3()).unwrap(),
        5 => player.set(NumericSetting::Height, random.between(0.3, 2.5)),
        6 => player.character.set_velocity(Vec3::NEG_Y * random.pick(&[0.0, 300.0])).unwrap(),
        _ => {}
    }
}

/// From the settings and the documented shape alone.
fn axis_and_radius(player: &Player) -> (Segment, f64) {
    let height = player.character.height(&player.settings);
    let radius = player.settings.get(NumericSetting::Radius).min(height * 0.5);
    ([radius, height - radius].map(|up| player.feet() + DVec3::Y * up), radius)
}

fn check_bodies(scene: &CollisionScene, player: &Player) -> Result<(), String> {
    let (axis, radius) = axis_and_radius(player);
    // It may be part of the way through a one-sided mesh, from behind.
    let is_solid =
        |(_, body): &(usize, &TestBody)| !matches!(body.shape, ShapeDesc::Mesh { kind: MeshKind::OneSided, .. });
    for (index, body) in scene.bodies.iter().enumerate().filter(is_solid) {
        let depth = radius - brute_force::distance(&body.shape, &body.pose(scene.time), axis);
        ensure!(depth < TOLERANCE, "{depth:.4} m inside body {index}, a {}", body.name());
    }
    Ok(())
}

/// Unless the terrain is enclosed, it can get under it, through a hole or around the edge.
fn check_terrain(terrain: &TestTerrain, player: &Player, is_enclosed: bool) -> Result<(), String> {
    let ((axis, radius), feet) = (axis_and_radius(player), player.feet());
    let surface = terrain.surface(feet.xz());
    let is_blocked = |place| terrain.is_blocked(place) && !surface.is_nan();
    ensure!(!is_blocked(feet.as_vec3().xz().as_dvec2()), "in a blocked cell");
    let is_under = surface > feet.y + TOLERANCE;
    ensure!(!is_under || (!is_enclosed && surface > axis[1].y), "{:.4} m below the terrain", surface - feet.y);
    if terrain.is_exact() {
        let near = terrain.faces.iter().filter(|face| face[0].xz().distance(feet.xz()) < 4.0);
        let depth = radius - brute_force::to_faces(near, axis);
        ensure!(depth < TOLERANCE, "{depth:.4} m inside the terrain");
    }
    Ok(())
}

/// Steps through random input. `check` is told whether the step crushed it.
fn run_random_steps(
    random: &mut Random,
    scene: &mut CollisionScene,
    player: &mut Player,
    mut check: impl FnMut(&CollisionScene, &Player, bool) -> Result<(), String>,
) -> Result<(), String> {
    let is_steady = random.one_in(3);
    for step in 0..STEPS {
        give_input(random, player);
        let deltas = [1e-4, 1e-3, TICK, TICK, TICK, TICK, 0.05, 0.1, random.between(0.1, 1.0), 1.0];
        let delta = if is_steady { TICK } else { random.pick(&deltas) };
        scene.set_time(scene.time + delta);
        let (before, events) = (player.feet(), player.step(scene, delta));
        let loaded = Character::from_bytes(&player.state());
        ensure!(loaded == Ok((player.character, player.settings)), "step {step}: its state loads as {loaded:?}");
        check_bodies(scene, player).and_then(|()| check(scene, player, events.was_crushed)).map_err(|fault| {
            let (after, crushed) = (player.feet(), events.was_crushed);
            format!("{fault}, in step {step} of {delta:.4} s from {before:.3} to {after:.3}, crushed: {crushed}")
        })?;
    }
    Ok(())
}

fn among_bodies(random: &mut Random, may_move: bool) -> Result<(), String> {
    let (mut scene, start) = (CollisionScene::new(bodies(random, 14, may_move), None), random.vector(-6.0, 6.0));
    let mut player = player(random, DVec3::Y * -9.0);
    // Placed over nothing, it has the default ground, which it keeps through short teleports.
    player.step(&CollisionScene::new(Vec::new(), None), TICK);
    let (from, to) = (player.feet(), start.with_y(start.y.abs() * 0.5));
    (1..=20).for_each(|leg| player.character.teleport(from.lerp(to, f64::from(leg) / 20.0).as_vec3()).unwrap());
    run_random_steps(random, &mut scene, &mut player, |_, player, _| {
        ensure!(player.feet().y > -TOLERANCE, "below the default ground");
        Ok(())
    })
}

fn on_terrain(random: &mut Random, vary: impl Fn(&mut Random, &mut TerrainDesc)) -> Result<(), String> {
    let (is_enclosed, count, may_move) = (random.one_in(2), random.pick(&[0, 4, 10]), random.one_in(2));
    let mut desc = TerrainDesc::random(random, is_enclosed);
    vary(random, &mut desc);
    let (terrain, start) = (desc.build(), random.vector(-5.0, 5.0));
    let mut player = player(random, start.with_y(terrain.surface(start.xz()).max(-1.0) + start.y.abs() * 0.3));
    let mut scene = CollisionScene::new(bodies(random, count, may_move), Some(terrain));
    let (mut has_left, mut was_on_terrain) = (false, false);
    run_random_steps(random, &mut scene, &mut player, |scene, player, _| {
        let terrain = scene.terrain.as_ref().unwrap();
        let is_on_terrain = !terrain.surface(player.feet().as_vec3().xz().as_dvec2()).is_nan();
        let must_stay =
            was_on_terrain && count == 0 && (is_enclosed || player.settings.is_enabled(BoolSetting::StopAtHoles));
        ensure!(is_on_terrain || !must_stay, "over a hole or off the edge");
        // The way out of a body may lead past the enclosing cells.
        has_left |= !is_on_terrain;
        was_on_terrain = is_on_terrain && (was_on_terrain || player.character.floor() == Some(TERRAIN));
        check_terrain(terrain, player, is_enclosed && !has_left)
    })
}

#[test]
fn it_stays_out_of_still_shapes() {
    for_seeds(60, |random| among_bodies(random, false));
}

#[test]
fn it_stays_out_of_moving_shapes() {
    for_seeds(60, |random| among_bodies(random, true));
}

#[test]
fn it_stays_above_terrain_and_out_of_blocked_cells() {
    for_seeds(100, |random| on_terrain(random, |_, _| ()));
}

#[test]
fn it_stays_above_bilinear_and_scripted_terrain() {
    let vary = |random: &mut Random, desc: &mut TerrainDesc| {
        desc.overrides =
            ScriptOverrides { height: random.one_in(2), normal: random.one_in(2), walkable: random.one_in(2) };
        if !desc.overrides.height || random.one_in(2) {
            desc.interpolation = Interpolation::Bilinear;
        }
    };
    for_seeds(40, |random| on_terrain(random, vary));
    // Rare cases: a body just over a bump between samples, and forbidden ground beside a hole.
    for seed in [1525, 1541, 1627, 2841] {
        assert_eq!(on_terrain(&mut Random::new(seed), vary), Ok(()), "seed {seed}");
    }
}

#[test]
fn it_never_leaves_a_room_with_thin_walls() {
    for_seeds(80, |random| {
        let half = DVec3::splat(7.0);
        let rotations = [random.yaw(), random.rotation()];
        let pose = DAffine3::from_rotation_translation(random.pick(&rotations), DVec3::Y * 4.0);
        let ShapeDesc::Mesh { faces, .. } = ShapeDesc::box_mesh(half * 2.0) else { unreachable!() };
        let inwards = faces.iter().map(|&[a, b, c]| [a, c, b]).collect();
        let sides = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let mut walls = match random.below(3) {
            0 => vec![TestBody::new(ShapeDesc::Mesh { faces, kind: MeshKind::TwoSided }, pose)],
            1 => vec![TestBody::new(ShapeDesc::Mesh { faces: inwards, kind: MeshKind::OneSided }, pose)],
            _ => sides
                .map(|side| {
                    let size = half * 2.0 * (1.0 - side.abs()) + 0.001;
                    TestBody::new(ShapeDesc::Cuboid(size), pose * DAffine3::from_translation(side * half))
                })
                .collect(),
        };
        let may_move = random.one_in(2);
        walls.extend(bodies(random, 6, may_move));
        let (mut scene, mut player) = (CollisionScene::new(walls, None), player(random, DVec3::Y * 5.0));
        player.settings.set_enabled(BoolSetting::DefaultGround, random.one_in(2));
        let mut was_inside = false;
        run_random_steps(random, &mut scene, &mut player, |_, player, was_crushed| {
            let is_inside = pose.inverse().transform_point3(axis_and_radius(player).0[0]).abs().cmplt(half).all();
            ensure!(is_inside || !was_inside || was_crushed, "out of the room");
            was_inside = is_inside;
            Ok(())
        })
    });
}

#[test]
fn it_never_crosses_a_line_of_blocked_cells() {
    for_seeds(60, |random| {
        let (side, is_diagonal) = (random.pick(&[25, 101, 601]), random.one_in(2));
        let across = |at: glam::DVec2| if is_diagonal { at.x + at.y } else { at.x };
        let desc =
            TerrainDesc { blocked: grid(side, |at| u8::from(across(at) == 0.0)), ..TerrainDesc::random(random, true) };
        let (pose, count, may_move) = (desc.pose, random.pick(&[0, 6]), random.one_in(2));
        let mut player = player(random, DVec3::ZERO);
        player.settings.set_enabled(BoolSetting::StopAtHoles, true);
        let mut scene = CollisionScene::new(bodies(random, count, may_move), Some(desc.build()));
        // The edge stops it only once it is on the terrain.
        player.character.teleport(pose.transform_point3(DVec3::new(3.0, -99.0, 1.0)).as_vec3()).unwrap();
        let mut last: Option<DVec3> = None;
        run_random_steps(random, &mut scene, &mut player, |_, player, was_crushed| {
            let own = pose.inverse().transform_point3(player.feet());
            // A body may give it a floor around the end of the line.
            let last = last.replace(own).filter(|_| !was_crushed && (count == 0 || own.xz().length() < 6.0));
            let last = last.filter(|last| count == 0 || last.xz().length() < 6.0);
            ensure!(last.is_none_or(|last| across(last.xz()) * across(own.xz()) > 0.0), "across the line");
            Ok(())
        })
    });
}

#[test]
fn it_stays_out_of_shapes_whatever_its_size() {
    for_seeds(30, |random| {
        let (may_move, start) = (random.one_in(2), random.vector(0.0, 3.0));
        let bodies = [bodies(random, 14, may_move), vec![TestBody::ground()]].concat();
        let (mut scene, mut player) = (CollisionScene::new(bodies, None), player(random, start));
        player.set(NumericSetting::Radius, random.pick(&[0.01, 0.03, 3.0]));
        player.set(NumericSetting::Height, random.pick(&[0.02, 1.0, 8.0]));
        run_random_steps(random, &mut scene, &mut player, |_, _, _| Ok(()))
    });
}

#[test]
fn it_stays_above_terrain_that_changes_under_it() {
    for_seeds(15, |random| {
        let (mut scene, mut player) = (CollisionScene::new(Vec::new(), None), player(random, DVec3::ZERO));
        (0..3).try_for_each(|_| {
            let terrain = TerrainDesc { pose: DAffine3::IDENTITY, ..TerrainDesc::random(random, true) }.build();
            scene.world.set_terrain(TERRAIN, Some(terrain.collider()));
            scene.terrain = Some(terrain.clone());
            run_random_steps(random, &mut scene, &mut player, |_, player, _| check_terrain(&terrain, player, true))
        })
    });
}
