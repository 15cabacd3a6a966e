//! One busy level and a run of input for it, made with integers and arithmetic that IEEE 754 fixes.
#![allow(dead_code, reason = "each test binary uses a part")]

mod actor;

pub use actor::{Actor, TICK};
use geodesic_character::{Character, Crowd, Number, Settings, Switch};
use geodesic_collision::{Belt, Overrides, Role};
use geodesic_terrain::Interpolation;
use glam::{DAffine3, DVec2, DVec3, Vec3, dvec3};

use crate::scenery::*;

/// The first props are stairs, then come platforms, then triggers, and then two of each kind of shape.
pub const STAIRS: std::ops::Range<usize> = 0..4;
pub const PLATFORMS: std::ops::Range<usize> = 4..7;
pub const TRIGGERS: std::ops::Range<usize> = 7..10;
pub const SHAPES: std::ops::Range<usize> = 10..29;

#[derive(Clone, Copy)]
pub enum Provider {
    Triangles,
    Bilinear,
    Scripted,
}

pub fn playground(provider: Provider) -> Stage {
    let random = &mut Random(1);
    let stair = |at: f64| Prop::block([-2.0 + 0.4 * at, -1.0, -2.0], [2.0 - 0.4 * at, 0.25 + 0.2 * at, 2.0]);
    let mut props: Vec<Prop> = STAIRS.map(|index| stair(index as f64)).collect();
    let turntable = Figure::Cylinder { radius: 2.0, height: 0.4 };
    props.extend([
        Prop { travel: dvec3(0.0, 0.8, 0.5), ..Prop::block([3.0, -0.5, -1.5], [6.0, 0.1, 1.5]) },
        Prop { swing: DVec3::Y * 1.5, ..Prop::at(turntable, dvec3(-4.5, 0.1, 0.0)) },
        Prop {
            swing: DVec3::X * 0.1,
            belt: Belt { linear: DVec3::X, angular: DVec3::Y * 0.3 },
            ..Prop::at(Figure::box_mesh(dvec3(4.0, 0.4, 2.0)), DVec3::Z * 4.0)
        },
    ]);
    for kind in [0, 1, 5] {
        let place = random.vector(-3.0, 3.0).with_y(1.0);
        props.push(Prop { role: Role::Trigger, ..Prop::new(Figure::random(kind, random), random.pose(place)) });
    }
    for index in 0..2 * (Figure::KINDS - 1) {
        let (figure, place) =
            (Figure::random(index / 2, random), random.heading() * random.between(7.0, 10.0) + DVec3::Y * 0.7);
        let tilted = DAffine3::from_scale_rotation_translation(random.vector(0.6, 1.3), random.rotation(), place);
        props.push(if index % 2 == 0 { Prop::at(figure, place) } else { Prop::new(figure, tilted) });
    }
    props.push(Prop::at(Figure::HalfSpace { normal: dvec3(0.8, 0.6, 0.0), offset: -8.0 }, DVec3::ZERO));

    let height = |at: DVec2| match at.length() {
        far if far > 8.0 && random.one_in(40) => f64::NAN,
        far => 0.01 * far * far * wave(at.x / 9.0) * wave(at.y / 11.0),
    };
    let mut plan = Plan { pose: DAffine3::from_quat(turn(DVec3::Y * 0.2)), ..Plan::of(27, height) };
    plan.blocked = grid(40, |at| u8::from(at.length() > 9.0 && random.one_in(25)));
    match provider {
        Provider::Triangles => {}
        Provider::Bilinear => plan.interpolation = Interpolation::Bilinear,
        Provider::Scripted => plan.overrides = Overrides { height: true, normal: true, walkable: true },
    }
    Stage::new(props, Some(plan.build()))
}

/// With every optional behaviour on.
pub fn lively() -> Settings {
    let mut settings = Settings::default();
    let numbers = [
        (Number::MaxSlopeAngleDeg, 50.0),
        (Number::CoyoteTime, 0.1),
        (Number::JumpBufferTime, 0.15),
        (Number::Acceleration, 40.0),
        (Number::AirControl, 0.5),
        (Number::TurnSpeed, 7.0),
    ];
    numbers.into_iter().for_each(|(number, value)| assert!(settings.set(number, value)));
    settings.turn(Switch::AvoidEachOther, true);
    settings
}

pub fn start(member: usize) -> Vec3 {
    Random(member as u64).vector(-7.0, 7.0).with_y(2.0).as_vec3()
}

pub fn crowd(count: usize) -> Crowd {
    let mut crowd = Crowd::default();
    crowd.set_positions(&(0..count).map(start).collect::<Vec<_>>()).unwrap();
    crowd
}

/// It makes for a new place every two seconds. The input depends only on the arguments.
pub fn give_input(character: &mut Character, member: usize, tick: usize) {
    let random = |tick: usize| Random((member as u64) << 32 | tick as u64);
    let (mut leg, mut now) = (random(tick / 120), random(tick));
    let way = (leg.vector(-11.0, 11.0) - character.position()).with_y(0.0).clamp_length_max(1.0);
    character.set_move_velocity((way * 5.0).as_vec3()).unwrap();
    character.set_sprinting(leg.one_in(3));
    match now.below(400) {
        0..4 => character.jump(),
        4 => character.apply_impulse(now.vector(-8.0, 8.0).as_vec3()).unwrap(),
        _ => {}
    }
}

/// Puts the level where it is in a tick, and gives each member its input.
pub fn prepare(stage: &mut Stage, members: &mut [Character], tick: usize) {
    stage.set_time(tick as f64 * TICK);
    members.iter_mut().enumerate().for_each(|(member, character)| give_input(character, member, tick));
}
