//! Whatever the world, the settings, the input and the time step, a character ends every step in a sound place.

use geodesic_character::{Character, Number, Switch};
use geodesic_collision::Overrides;
use geodesic_terrain::Interpolation;
use geodesic_testkit::ensure;
use glam::{DAffine3, DVec3, Vec3, Vec3Swizzles};

use crate::playground::{Actor, TICK};
use crate::scenery::oracle::{self, Segment};
use crate::scenery::*;

const STEPS: usize = 120;
/// In metres. It may squeeze half a millimetre into a solid before it is crushed.
const TOLERANCE: f64 = 5.5e-4;

fn props(random: &mut Random, count: usize, may_move: bool) -> Vec<Prop> {
    let prop = |random: &mut Random| {
        let place = random.vector(-6.0, 6.0).with_y(random.between(-0.5, 3.0));
        let mut prop = Prop::new(Figure::random(random.below(Figure::KINDS - 1), random), random.pose(place));
        if may_move && random.one_in(3) {
            let (travels, swings) = ([DVec3::ZERO, DVec3::Y, random.direction()], [DVec3::Y, random.direction()]);
            prop.travel = random.pick(&travels) * random.between(0.5, 4.0);
            prop.swing = random.pick(&swings) * random.pick(&[0.0, 0.3, 2.0]);
            (prop.period, prop.belt.linear) =
                (random.between(2.0, 12.0), random.heading() * random.pick(&[0.0, 0.0, 3.0]));
        }
        prop
    };
    let mut props: Vec<Prop> = (0..count).map(|_| prop(random)).collect();
    if count > 0 && random.one_in(4) {
        let normal = (random.heading() + DVec3::Y * random.between(0.0, 3.0)).normalize();
        props.push(Prop::at(Figure::HalfSpace { normal, offset: -3.0 }, DVec3::ZERO));
    }
    props
}

fn actor(random: &mut Random, feet: DVec3) -> Actor {
    let mut actor = Actor::at(feet);
    let ranges = [
        (Number::Radius, 0.1, 0.9),
        (Number::Height, 0.3, 2.5),
        (Number::MaxSlopeAngleDeg, 0.0, 89.0),
        (Number::StepHeight, 0.0, 1.0),
        (Number::FloorSnapLength, 0.0, 2.0),
        (Number::Gravity, 0.0, 60.0),
        (Number::JumpSpeed, 0.0, 15.0),
        (Number::MaxFallSpeed, 1.0, 300.0),
        (Number::CoyoteTime, 0.0, 0.5),
        (Number::JumpBufferTime, 0.0, 0.5),
        (Number::Acceleration, 0.0, 100.0),
        (Number::AirControl, 0.0, 1.0),
        (Number::TurnSpeed, 0.0, 20.0),
        (Number::KnockbackFriction, 0.0, 50.0),
    ];
    for (number, low, high) in ranges {
        if random.one_in(3) {
            actor.set(number, random.between(low, high));
        }
    }
    actor.settings.turn(Switch::StopAtHoles, !random.one_in(4));
    actor
}

/// Mostly towards the middle, where the props are.
fn give_input(random: &mut Random, actor: &mut Actor) {
    if random.one_in(8) {
        let way = (random.vector(-7.0, 7.0) - actor.feet()).with_y(0.0).normalize();
        actor.want(way * random.pick(&[0.0, 0.3, 3.0, 5.0, 5.0, 12.0, 40.0, 400.0]));
        actor.character.set_sprinting(random.one_in(4));
    }
    match random.below(60) {
        0..4 => actor.character.jump(),
        4 => actor.character.apply_impulse((random.direction() * random.pick(&[3.0, 20.0, 200.0])).as_vec3()).unwrap(),
        5 => actor.set(Number::Height, random.between(0.3, 2.5)),
        6 => actor.character.set_velocity(Vec3::NEG_Y * random.pick(&[0.0, 300.0])).unwrap(),
        _ => {}
    }
}

/// From the settings and the documented shape alone.
fn axis_and_radius(actor: &Actor) -> (Segment, f64) {
    let height = actor.character.height(&actor.settings);
    let radius = actor.settings.get(Number::Radius).min(height * 0.5);
    ([radius, height - radius].map(|up| actor.feet() + DVec3::Y * up), radius)
}

fn judge_props(stage: &Stage, actor: &Actor) -> Result<(), String> {
    let (axis, radius) = axis_and_radius(actor);
    // It may be part of the way through a one-sided mesh, from behind.
    let is_solid = |(_, prop): &(usize, &Prop)| !matches!(prop.figure, Figure::Mesh { kind: MeshKind::OneSided, .. });
    for (index, prop) in stage.props.iter().enumerate().filter(is_solid) {
        let depth = radius - oracle::distance(&prop.figure, &prop.pose(stage.time), axis);
        ensure!(depth < TOLERANCE, "{depth:.4} m inside prop {index}, a {}", prop.name());
    }
    Ok(())
}

/// Without a fence it can come under the terrain, by a hole or round the edge.
fn judge_hills(hills: &Hills, actor: &Actor, is_fenced: bool) -> Result<(), String> {
    let ((axis, radius), feet) = (axis_and_radius(actor), actor.feet());
    let surface = hills.surface(feet.xz());
    let is_blocked = |place| hills.is_blocked(place) && !surface.is_nan();
    ensure!(!is_blocked(feet.as_vec3().xz().as_dvec2()), "in a blocked cell");
    let is_under = surface > feet.y + TOLERANCE;
    ensure!(!is_under || (!is_fenced && surface > axis[1].y), "{:.4} m below the terrain", surface - feet.y);
    if hills.is_exact() {
        let near = hills.faces.iter().filter(|face| face[0].xz().distance(feet.xz()) < 4.0);
        let depth = radius - oracle::to_faces(near, axis);
        ensure!(depth < TOLERANCE, "{depth:.4} m inside the terrain");
    }
    Ok(())
}

/// Steps through random input. `judge` is told whether the step crushed it.
fn roam(
    random: &mut Random,
    stage: &mut Stage,
    actor: &mut Actor,
    mut judge: impl FnMut(&Stage, &Actor, bool) -> Result<(), String>,
) -> Result<(), String> {
    let is_steady = random.one_in(3);
    for step in 0..STEPS {
        give_input(random, actor);
        let deltas = [1e-4, 1e-3, TICK, TICK, TICK, TICK, 0.05, 0.1, random.between(0.1, 1.0), 1.0];
        let delta = if is_steady { TICK } else { random.pick(&deltas) };
        stage.set_time(stage.time + delta);
        let (before, events) = (actor.feet(), actor.step(stage, delta));
        let loaded = Character::from_bytes(&actor.state());
        ensure!(loaded == Ok((actor.character, actor.settings)), "step {step}: its state loads as {loaded:?}");
        judge_props(stage, actor).and_then(|()| judge(stage, actor, events.was_crushed)).map_err(|fault| {
            let (after, crushed) = (actor.feet(), events.was_crushed);
            format!("{fault}, in step {step} of {delta:.4} s from {before:.3} to {after:.3}, crushed: {crushed}")
        })?;
    }
    Ok(())
}

fn among_props(random: &mut Random, may_move: bool) -> Result<(), String> {
    let (mut stage, start) = (Stage::new(props(random, 14, may_move), None), random.vector(-6.0, 6.0));
    let mut actor = actor(random, DVec3::Y * -9.0);
    // Placed over nothing, it has the default ground, which it keeps through short teleports.
    actor.step(&Stage::new(Vec::new(), None), TICK);
    let (from, to) = (actor.feet(), start.with_y(start.y.abs() * 0.5));
    (1..=20).for_each(|leg| actor.character.teleport(from.lerp(to, f64::from(leg) / 20.0).as_vec3()).unwrap());
    roam(random, &mut stage, &mut actor, |_, actor, _| {
        ensure!(actor.feet().y > -TOLERANCE, "below the default ground");
        Ok(())
    })
}

fn on_hills(random: &mut Random, vary: impl Fn(&mut Random, &mut Plan)) -> Result<(), String> {
    let (is_fenced, count, may_move) = (random.one_in(2), random.pick(&[0, 4, 10]), random.one_in(2));
    let mut plan = Plan::random(random, is_fenced);
    vary(random, &mut plan);
    let (hills, start) = (plan.build(), random.vector(-5.0, 5.0));
    let mut actor = actor(random, start.with_y(hills.surface(start.xz()).max(-1.0) + start.y.abs() * 0.3));
    let mut stage = Stage::new(props(random, count, may_move), Some(hills));
    let (mut has_left, mut was_on_terrain) = (false, false);
    roam(random, &mut stage, &mut actor, |stage, actor, _| {
        let hills = stage.hills.as_ref().unwrap();
        let is_on_terrain = !hills.surface(actor.feet().as_vec3().xz().as_dvec2()).is_nan();
        let must_stay = was_on_terrain && count == 0 && (is_fenced || actor.settings.is_on(Switch::StopAtHoles));
        ensure!(is_on_terrain || !must_stay, "over a hole or off the edge");
        // The way out of a prop may lead over the fence.
        has_left |= !is_on_terrain;
        was_on_terrain = is_on_terrain && (was_on_terrain || actor.character.floor() == Some(TERRAIN));
        judge_hills(hills, actor, is_fenced && !has_left)
    })
}

#[test]
fn it_stays_out_of_still_shapes() {
    for_seeds(60, |random| among_props(random, false));
}

#[test]
fn it_stays_out_of_moving_shapes() {
    for_seeds(60, |random| among_props(random, true));
}

#[test]
fn it_stays_above_terrain_and_out_of_blocked_cells() {
    for_seeds(100, |random| on_hills(random, |_, _| ()));
}

#[test]
fn it_stays_above_bilinear_and_scripted_terrain() {
    let vary = |random: &mut Random, plan: &mut Plan| {
        plan.overrides = Overrides { height: random.one_in(2), normal: random.one_in(2), walkable: random.one_in(2) };
        if !plan.overrides.height || random.one_in(2) {
            plan.interpolation = Interpolation::Bilinear;
        }
    };
    for_seeds(40, |random| on_hills(random, vary));
    // Rare cases: a body just over a bump between samples, and forbidden ground beside a hole.
    for seed in [1525, 1541, 1627, 2841] {
        assert_eq!(on_hills(&mut Random(seed), vary), Ok(()), "seed {seed}");
    }
}

#[test]
fn it_never_leaves_a_room_with_thin_walls() {
    for_seeds(80, |random| {
        let half = DVec3::splat(7.0);
        let rotations = [random.yaw(), random.rotation()];
        let pose = DAffine3::from_rotation_translation(random.pick(&rotations), DVec3::Y * 4.0);
        let Figure::Mesh { faces, .. } = Figure::box_mesh(half * 2.0) else { unreachable!() };
        let inwards = faces.iter().map(|&[a, b, c]| [a, c, b]).collect();
        let sides = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let mut walls = match random.below(3) {
            0 => vec![Prop::new(Figure::Mesh { faces, kind: MeshKind::TwoSided }, pose)],
            1 => vec![Prop::new(Figure::Mesh { faces: inwards, kind: MeshKind::OneSided }, pose)],
            _ => sides
                .map(|side| {
                    let size = half * 2.0 * (1.0 - side.abs()) + 0.001;
                    Prop::new(Figure::Cuboid(size), pose * DAffine3::from_translation(side * half))
                })
                .collect(),
        };
        let may_move = random.one_in(2);
        walls.extend(props(random, 6, may_move));
        let (mut stage, mut actor) = (Stage::new(walls, None), actor(random, DVec3::Y * 5.0));
        actor.settings.turn(Switch::DefaultGround, random.one_in(2));
        let mut was_inside = false;
        roam(random, &mut stage, &mut actor, |_, actor, was_crushed| {
            let is_inside = pose.inverse().transform_point3(axis_and_radius(actor).0[0]).abs().cmplt(half).all();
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
        let plan = Plan { blocked: grid(side, |at| u8::from(across(at) == 0.0)), ..Plan::random(random, true) };
        let (pose, count, may_move) = (plan.pose, random.pick(&[0, 6]), random.one_in(2));
        let mut actor = actor(random, DVec3::ZERO);
        actor.settings.turn(Switch::StopAtHoles, true);
        let mut stage = Stage::new(props(random, count, may_move), Some(plan.build()));
        // The edge stops it only once it is on the terrain.
        actor.character.teleport(pose.transform_point3(DVec3::new(3.0, -99.0, 1.0)).as_vec3()).unwrap();
        let mut last: Option<DVec3> = None;
        roam(random, &mut stage, &mut actor, |_, actor, was_crushed| {
            let own = pose.inverse().transform_point3(actor.feet());
            // A prop may give it a floor round the end of the line.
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
        let props = [props(random, 14, may_move), vec![Prop::ground()]].concat();
        let (mut stage, mut actor) = (Stage::new(props, None), actor(random, start));
        actor.set(Number::Radius, random.pick(&[0.01, 0.03, 3.0]));
        actor.set(Number::Height, random.pick(&[0.02, 1.0, 8.0]));
        roam(random, &mut stage, &mut actor, |_, _, _| Ok(()))
    });
}

#[test]
fn it_stays_above_terrain_that_changes_under_it() {
    for_seeds(15, |random| {
        let (mut stage, mut actor) = (Stage::new(Vec::new(), None), actor(random, DVec3::ZERO));
        (0..3).try_for_each(|_| {
            let hills = Plan { pose: DAffine3::IDENTITY, ..Plan::random(random, true) }.build();
            stage.world.set_terrain(TERRAIN, Some(hills.terrain()));
            stage.hills = Some(hills.clone());
            roam(random, &mut stage, &mut actor, |_, actor, _| judge_hills(&hills, actor, true))
        })
    });
}
