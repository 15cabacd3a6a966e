//! What is saved opens again. The bytes of each format version are spelled out here, and must always open.

use geodesic_blob::Digest;
use geodesic_character::{BoolSetting, Character, Crowd, NumericSetting, StateError, StepContext};
use geodesic_collision::BodyKey;
use geodesic_testkit::collision::*;
use geodesic_testkit::{Random, ensure, for_seeds};
use glam::{DVec3, Vec2, Vec3};

use crate::test_level::*;

const NUMBERS: [(NumericSetting, f32); 15] = [
    (NumericSetting::Radius, 0.25),
    (NumericSetting::Height, 1.5),
    (NumericSetting::MaxSlopeAngleDeg, 40.0),
    (NumericSetting::StepHeight, 0.125),
    (NumericSetting::FloorSnapLength, 0.75),
    (NumericSetting::Gravity, 10.0),
    (NumericSetting::JumpSpeed, 6.0),
    (NumericSetting::MaxFallSpeed, 55.0),
    (NumericSetting::CoyoteTime, 0.2),
    (NumericSetting::JumpBufferTime, 0.3),
    (NumericSetting::Acceleration, 30.0),
    (NumericSetting::AirControl, 0.5),
    (NumericSetting::SprintMultiplier, 2.0),
    (NumericSetting::TurnSpeed, 7.0),
    (NumericSetting::KnockbackFriction, 11.0),
];

// Where parts of a character's state begin.
const POSITION: usize = 80;
const VELOCITY: usize = 112;
const FLAGS_V1: usize = 232;
const FLAGS: usize = 244;

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn settings_v1() -> Vec<u8> {
    let (mask, layer, switches) = ([5, 0, 0, 0], [2, 0, 0, 0], [0b1010, 0, 0, 0]);
    [&floats(&NUMBERS.map(|(_, value)| value))[..], &mask, &layer, &switches].concat()
}

fn member_v1(x: f64) -> Vec<u8> {
    let parts = [
        [x, 2.0, -3.0].map(f64::to_le_bytes).concat(), // position
        vec![9, 0, 0, 0, 0, 0, 0, 1],                  // floor
        floats(&[4.0, 0.0, 5.0]),                      // velocity
        floats(&[6.0, 0.0, 7.0]),                      // move_velocity
        floats(&[0.6, 0.8, 0.0]),                      // floor normal
        floats(&[0.0, 0.0, -1.0]),                     // wall normal
        floats(&[0.5, 0.25, 0.125]),                   // platform velocity
        floats(&[1.0, 2.0, 3.0]),                      // anchor
        floats(&[1.0, 0.0]),                           // floor heading
        floats(&[0.1, 0.2]),                           // knock-back
        floats(&[0.3, 0.4]),                           // slip
        floats(&[-1.0, 0.0]),                          // facing
        floats(&[1.25, 0.05, 0.15, 0.175]),            // height, foothold, coyote time, jump buffer
        vec![0b10_1011, 0, 0, 0, 0, 0, 0, 0],          // settled, sprinting, on a ceiling, on a floor
    ];
    parts.concat()
}

/// What the same member is after the migration.
fn member_v2(x: f64) -> Vec<u8> {
    let parts = [
        member_v1(x)[..FLAGS_V1 - POSITION].to_vec(),
        floats(&[0.5, 0.25, 0.125]), // the anchor's velocity
        vec![0b10_1011, 1],          // the same flags, and it may have the default ground
        vec![0, 0],                  // steps for which the floor counts as moving
    ];
    parts.concat()
}

fn character_v2() -> Vec<u8> {
    with_checksum(&[b"GCHR\x02\0\0\0".to_vec(), settings_v1(), member_v2(1.0)].concat())
}

fn crowd_v2() -> Vec<u8> {
    with_checksum(&[b"GCRD\x02\0\0\0".to_vec(), settings_v1(), member_v2(1.0), member_v2(8.0)].concat())
}

fn with_checksum(content: &[u8]) -> Vec<u8> {
    [content, &bytemuck::bytes_of(&Digest::of(content))[..8]].concat()
}

fn character_v1() -> Vec<u8> {
    with_checksum(&[b"GCHR\x01\0\0\0".to_vec(), settings_v1(), member_v1(1.0)].concat())
}

fn crowd_v1() -> Vec<u8> {
    with_checksum(&[b"GCRD\x01\0\0\0".to_vec(), settings_v1(), member_v1(1.0), member_v1(8.0)].concat())
}

/// With some bytes replaced, and a checksum to match.
fn patched(state: &[u8], at: usize, bytes: &[u8]) -> Vec<u8> {
    let mut content = state[..state.len() - 8].to_vec();
    content[at..at + bytes.len()].copy_from_slice(bytes);
    with_checksum(&content)
}

#[test]
fn a_character_of_version_1_opens() {
    let (character, settings) = Character::from_bytes(&character_v1()).unwrap();
    assert!(NUMBERS.iter().all(|&(number, value)| settings.get(number) == f64::from(value)));
    assert_eq!((settings.collision_mask, settings.collision_layer), (5, 2));
    let switches = [
        BoolSetting::DefaultGround,
        BoolSetting::StopAtHoles,
        BoolSetting::TurnWithPlatform,
        BoolSetting::AvoidEachOther,
    ];
    assert_eq!(switches.map(|switch| settings.is_enabled(switch)), [false, true, false, true]);

    assert_eq!((character.position(), character.floor()), (DVec3::new(1.0, 2.0, -3.0), Some(BodyKey((1 << 56) + 9))));
    assert_eq!([character.velocity(), character.move_velocity()], [Vec3::new(4.0, 0.0, 5.0), Vec3::new(6.0, 0.0, 7.0)]);
    assert_eq!([character.floor_normal(), character.wall_normal()], [Vec3::new(0.6, 0.8, 0.0), Vec3::NEG_Z]);
    assert_eq!((character.platform_velocity(), character.facing()), (Vec3::new(0.5, 0.25, 0.125), Vec2::NEG_X));
    assert!(character.height(&settings) == 1.25 && character.is_sprinting() && character.is_on_ceiling());
    assert_eq!(character.to_bytes(&settings), character_v2());
    assert_eq!(Character::from_bytes(&character_v2()), Ok((character, settings)));
    assert!(character_v2().len() <= 256);
}

/// The state as version 1 held it.
fn as_v1(player: &Player) -> Vec<u8> {
    let state = player.state();
    let flags = u64::from(state[FLAGS] & 0x7f).to_le_bytes();
    with_checksum(&[b"GCHR\x01\0\0\0", &state[8..FLAGS_V1], &flags].concat())
}

#[test]
fn a_character_of_version_1_goes_on_as_it_was_going() {
    let train = TestBody { linear_velocity: DVec3::X * 20.0, ..TestBody::block([-9.0, -3.0, -9.0], [9.0, -2.0, 9.0]) };
    let scenes = [(vec![], None), (vec![train], None), (vec![], Some(TerrainDesc::of(5, |_| 0.0).build()))];
    for (bodies, terrain) in scenes {
        let (mut scene, mut player) = (CollisionScene::new(bodies, terrain), Player::default());
        player.character.teleport(Vec3::Y * if scene.bodies.is_empty() { 0.0 } else { -2.0 }).unwrap();
        player.set_move_velocity(DVec3::Z * 3.0);
        let mut old = Player::default();
        for tick in 0..140 {
            if tick == 60 {
                player.character.jump();
                (old.character, old.settings) = Character::from_bytes(&as_v1(&player)).unwrap();
            }
            scene.set_time(f64::from(tick) * TICK);
            player.step(&scene, TICK);
            old.step(&scene, TICK);
        }
        assert!(old.character.is_on_floor() && old.feet() == player.feet(), "{} and {}", old.feet(), player.feet());
    }
}

#[test]
fn a_crowd_of_version_1_opens() {
    let mut crowd = crowd(5);
    let settings = crowd.load(&crowd_v1()).unwrap();
    assert_eq!((crowd.members()[0], settings), Character::from_bytes(&character_v1()).unwrap());
    assert_eq!(crowd.members().iter().map(|member| member.position().x).collect::<Vec<_>>(), [1.0, 8.0]);
    assert_eq!(crowd.to_bytes(&settings), crowd_v2());

    crowd.load(&with_checksum(&[b"GCRD\x01\0\0\0".to_vec(), settings_v1()].concat())).unwrap();
    assert!(crowd.members().is_empty());
}

#[test]
fn every_truncation_extension_and_flipped_bit_is_refused() {
    let damaged = |whole: Vec<u8>| {
        let flipped = |bit: usize| {
            let mut bytes = whole.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            bytes
        };
        let (cut, longer) = (|length| whole[..length].to_vec(), |more| [whole.clone(), vec![0; more]].concat());
        (0..whole.len() * 8)
            .map(flipped)
            .chain((0..whole.len()).map(cut))
            .chain((1..200).map(longer))
            .collect::<Vec<_>>()
    };
    assert!(
        [character_v1(), character_v2()]
            .map(damaged)
            .concat()
            .iter()
            .all(|bytes| Character::from_bytes(bytes).is_err())
    );
    let mut loaded = crowd(3);
    assert!([crowd_v1(), crowd_v2()].map(damaged).concat().iter().all(|bytes| loaded.load(bytes).is_err()));
    assert_eq!(loaded.members(), crowd(3).members());
}

#[test]
fn a_refusal_says_why() {
    let error = |at, bytes: &[u8]| Character::from_bytes(&patched(&character_v1(), at, bytes)).unwrap_err();
    assert_eq!(Character::from_bytes(&crowd_v1()), Err(StateError::WrongMagic("character")));
    assert_eq!(Crowd::default().load(&character_v1()), Err(StateError::WrongMagic("crowd")));
    assert_eq!(Character::from_bytes(&patched(&crowd_v1(), 0, b"GCHR")), Err(StateError::Damaged));
    assert_eq!(error(4, &[3]), StateError::Version(3));
    assert_eq!(error(4, &[2]), StateError::Damaged);
    assert_eq!(error(8, &floats(&[0.0])), StateError::Value("radius"));
    assert_eq!(error(POSITION, &2e7f64.to_le_bytes()), StateError::Value("position"));
    assert_eq!(error(VELOCITY, &floats(&[10_001.0])), StateError::Value("velocity"));
    assert_eq!(error(FLAGS_V1 + 7, &[1]), StateError::Value("flags"));
    assert_eq!(error(FLAGS_V1, &[0x80]), StateError::Value("flags"));
    for at in [FLAGS + 1, FLAGS + 2] {
        assert_eq!(Character::from_bytes(&patched(&character_v2(), at, &[8])), Err(StateError::Value("flags")));
    }
}

#[test]
fn a_nan_in_any_number_is_refused() {
    for at in (8..68).chain(VELOCITY..FLAGS).step_by(4) {
        assert!(Character::from_bytes(&patched(&character_v2(), at, &floats(&[f32::NAN]))).is_err(), "at {at}");
    }
    let mut loaded = crowd(3);
    let last_position = patched(&crowd_v1(), POSITION + member_v1(0.0).len(), &f64::NAN.to_le_bytes());
    assert_eq!(loaded.load(&last_position), Err(StateError::Value("position")));
    assert_eq!(loaded.members(), crowd(3).members());
}

/// Replaces one field with a value at or beyond the end of some range.
fn with_random_field(random: &mut Random, state: &[u8]) -> Vec<u8> {
    let sign = random.pick(&[1.0, 1.0, -1.0]);
    let sizes = [0.0, 1e-45, 1e-20, 1e-6, 0.01, 0.5, 1.0, 10.0, 89.0, 100.0, 1e4, 1e7, 1e20, 3e38, f64::INFINITY];
    let (value, bits) = (sign * random.pick(&sizes), random.next_u64().to_le_bytes());
    match random.below(12) {
        0 => patched(state, POSITION + 8 * random.below(3), &value.to_le_bytes()),
        1 => patched(state, POSITION + 24, &(random.below(32) as u64).to_le_bytes()),
        2 => patched(state, random.pick(&[76, FLAGS, FLAGS + 1, FLAGS + 2]), &[bits[0] >> random.below(5)]),
        3 => patched(state, 8 + 4 * random.below(60), &bits[..4]),
        4..8 => patched(state, 8 + 4 * random.below(15), &floats(&[value as f32])),
        _ => patched(state, VELOCITY + 4 * random.below(33), &floats(&[value as f32])),
    }
}

#[test]
fn an_altered_state_is_refused_or_steps_to_a_valid_one() {
    let scenes =
        [test_level(TerrainKind::Triangles), test_level(TerrainKind::Bilinear), CollisionScene::new(Vec::new(), None)];
    let (mut accepted, mut refused) = (0, 0);
    for_seeds(150, |random| {
        let (scene, mut player) = (&scenes[random.below(3)], Player::at(start(random.below(100)).into()));
        player.settings = full_settings();
        player.step(scene, 1.0);
        for _ in 0..random.pick(&[4, 30]) {
            match Character::from_bytes(&with_random_field(random, &player.state())) {
                Ok(loaded) => ((player.character, player.settings), accepted) = (loaded, accepted + 1),
                Err(_) => refused += 1,
            }
        }
        let (state, mut crowd) = (player.state(), Crowd::default());
        let twice = [b"GCRD", &state[4..state.len() - 8], &state[POSITION..state.len() - 8]].concat();
        let settings = crowd.load(&with_checksum(&twice)).unwrap();
        for _ in 0..3 {
            let delta = random.pick(&[1e-9, 1e-4, TICK, 1.0]);
            player.step(scene, delta);
            crowd.step(&StepContext::new(&settings, delta).unwrap(), &scene.world, BodyKey::NONE, None);
            let errors =
                [Character::from_bytes(&player.state()).err(), Crowd::default().load(&crowd.to_bytes(&settings)).err()];
            ensure!(errors == [None; 2], "{errors:?} after {delta} s, from {:?}", Character::from_bytes(&state));
        }
        Ok(())
    });
    assert!(accepted > 100 && refused > 100);
}
