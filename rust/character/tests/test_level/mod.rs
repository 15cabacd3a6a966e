//! One busy level and a run of input for it, made with integers and arithmetic that IEEE 754 fixes.
#![allow(dead_code, reason = "each test binary uses a part")]

mod player;

use geodesic_character::{BoolSetting, Character, Crowd, NumericSetting, Settings};
use geodesic_collision::{BodyRole, ScriptOverrides, SurfaceVelocity};
use geodesic_terrain::Interpolation;
use geodesic_testkit::collision::*;
use geodesic_testkit::{Random, turn};
use glam::{DAffine3, DVec2, DVec3, Vec3, dvec3};
pub use player::{Player, TICK};

/// The first bodies are stairs, then come platforms, then triggers, and then two of each kind of shape.
pub const STAIRS: std::ops::Range<usize> = 0..4;
pub const PLATFORMS: std::ops::Range<usize> = 4..7;
pub const TRIGGERS: std::ops::Range<usize> = 7..10;
pub const SHAPES: std::ops::Range<usize> = 10..29;

#[derive(Clone, Copy)]
pub enum TerrainKind {
    Triangles,
    Bilinear,
    Scripted,
}

pub fn test_level(terrain_kind: TerrainKind) -> CollisionScene {
    let random = &mut Random::new(1);
    let stair = |at: f64| TestBody::block([-2.0 + 0.4 * at, -1.0, -2.0], [2.0 - 0.4 * at, 0.25 + 0.2 * at, 2.0]);
    let mut bodies: Vec<TestBody> = STAIRS.map(|index| stair(index as f64)).collect();
    let turntable = ShapeDesc::Cylinder { radius: 2.0, height: 0.4 };
    bodies.extend([
        TestBody { amplitude: dvec3(0.0, 0.8, 0.5), ..TestBody::block([3.0, -0.5, -1.5], [6.0, 0.1, 1.5]) },
        TestBody { angular_amplitude: DVec3::Y * 1.5, ..TestBody::at(turntable, dvec3(-4.5, 0.1, 0.0)) },
        TestBody {
            angular_amplitude: DVec3::X * 0.1,
            surface_velocity: SurfaceVelocity { linear: DVec3::X, angular: DVec3::Y * 0.3 },
            ..TestBody::at(ShapeDesc::box_mesh(dvec3(4.0, 0.4, 2.0)), DVec3::Z * 4.0)
        },
    ]);
    for kind in [0, 1, 5] {
        let place = random.vector(-3.0, 3.0).with_y(1.0);
        bodies.push(TestBody {
            role: BodyRole::Trigger,
            ..TestBody::new(ShapeDesc::random(kind, random), random.pose(place))
        });
    }
    for index in 0..2 * (ShapeDesc::KINDS - 1) {
        let (shape, place) =
            (ShapeDesc::random(index / 2, random), random.heading() * random.between(7.0, 10.0) + DVec3::Y * 0.7);
        let tilted = DAffine3::from_scale_rotation_translation(random.vector(0.6, 1.3), random.rotation(), place);
        bodies.push(if index % 2 == 0 { TestBody::at(shape, place) } else { TestBody::new(shape, tilted) });
    }
    bodies.push(TestBody::at(ShapeDesc::HalfSpace { normal: dvec3(0.8, 0.6, 0.0), offset: -8.0 }, DVec3::ZERO));

    let height = |at: DVec2| match at.length() {
        far if far > 8.0 && random.one_in(40) => f64::NAN,
        far => 0.01 * far * far * wave(at.x / 9.0) * wave(at.y / 11.0),
    };
    let mut desc = TerrainDesc { pose: DAffine3::from_quat(turn(DVec3::Y * 0.2)), ..TerrainDesc::of(27, height) };
    desc.blocked = grid(40, |at| u8::from(at.length() > 9.0 && random.one_in(25)));
    match terrain_kind {
        TerrainKind::Triangles => {}
        TerrainKind::Bilinear => desc.interpolation = Interpolation::Bilinear,
        TerrainKind::Scripted => desc.overrides = ScriptOverrides { height: true, normal: true, walkable: true },
    }
    CollisionScene::new(bodies, Some(desc.build()))
}

/// With every optional behaviour on.
pub fn full_settings() -> Settings {
    let mut settings = Settings::default();
    let numbers = [
        (NumericSetting::MaxSlopeAngleDeg, 50.0),
        (NumericSetting::CoyoteTime, 0.1),
        (NumericSetting::JumpBufferTime, 0.15),
        (NumericSetting::Acceleration, 40.0),
        (NumericSetting::AirControl, 0.5),
        (NumericSetting::TurnSpeed, 7.0),
    ];
    numbers.into_iter().for_each(|(number, value)| assert!(settings.set(number, value)));
    settings.set_enabled(BoolSetting::AvoidEachOther, true);
    settings
}

pub fn start(member: usize) -> Vec3 {
    Random::new(member as u64).vector(-7.0, 7.0).with_y(2.0).as_vec3()
}

pub fn crowd(count: usize) -> Crowd {
    let mut crowd = Crowd::default();
    crowd.set_positions(&(0..count).map(start).collect::<Vec<_>>()).unwrap();
    crowd
}

/// It heads for a new target every two seconds. The input depends only on the arguments.
pub fn give_input(character: &mut Character, member: usize, tick: usize) {
    let random = |tick: usize| Random::new((member as u64) << 32 | tick as u64);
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
pub fn prepare(scene: &mut CollisionScene, members: &mut [Character], tick: usize) {
    scene.set_time(tick as f64 * TICK);
    members.iter_mut().enumerate().for_each(|(member, character)| give_input(character, member, tick));
}
