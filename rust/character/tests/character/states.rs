//! What is saved opens again. The bytes of each format version are written here, and must always open.

use geodesic_blob::Digest;
use geodesic_character::{BoolSetting, Character, Crowd, NumericSetting, StateError, StepContext};
use geodesic_collision::BodyKey;
use geodesic_testkit::collision::*;
use geodesic_testkit::{Random, ensure, for_seeds};
use glam::{DVec3, Vec3};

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

// Where parts of a character's state of version 1 begin.
const POSITION: usize = 80;
const VELOCITY: usize = 112;
const FLAGS_V1: usize = 232;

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

fn from_hex(text: &str) -> Vec<u8> {
    (0..text.len()).step_by(2).map(|at| u8::from_str_radix(&text[at..at + 2], 16).unwrap()).collect()
}

/// What the same states are after the migration.
fn character_v2() -> Vec<u8> {
    from_hex(concat!(
        "4743485202cc00b404047d000000f07109107d104b90af9202d0031077510610199057908940c880ae4409000000000000013500",
        "0000370000006effffffc5f9040000042a000028100100007e040000f4110000c087cdcccc3d363333f9503333d3c76666661fd8",
        "ffff6f3333538f3333333e523333e32708b86566a6050000020a190000303200006085984402"
    ))
}

fn crowd_v2() -> Vec<u8> {
    from_hex(concat!(
        "47435244020200c00c404b40d0070000001f9700d107b104f92a29003d0071176500910179059908840ce84a9400000000000010",
        "5003000070030000e0f6ffff5f9c4f000040a002008002110000e0470000401f0100007cd8ccccdc633333930f3533337d6c6666",
        "f681fdffff363333f5383333e3233533337e82805b66665a000020a090010000230300005e89730000000e04e613000010a80000",
        "a040040000f8110000d0470000001f363333f7d8cccce443cdcc4c1f9b99997d60ffffbfcdcc4c3dceccccf848cdcc8c9f20e096",
        "9999a0ffffff1500000828640000c0c8000080019d7dd0e0"
    ))
}

/// A state of version 2 with some bits flipped, and a checksum to match.
fn with_flipped_bits(state: &[u8], bits: impl Iterator<Item = usize>) -> Vec<u8> {
    let mut content = state[..state.len() - 4].to_vec();
    bits.for_each(|bit| content[bit / 8] ^= 1 << (bit % 8));
    with_checksum(&content)[..state.len()].to_vec()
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
    assert_eq!((character.platform_velocity(), character.facing()), (Vec3::new(0.5, 0.25, 0.125), Vec3::NEG_X));
    assert!(character.height(&settings) == 1.25 && character.is_sprinting() && character.is_on_ceiling());
    assert_eq!(character.to_bytes(&settings), character_v2());
    assert_eq!(Character::from_bytes(&character_v2()), Ok((character, settings)));
    assert!(character_v2().len() <= 256);
}

/// The state as version 1 held it.
fn as_v1(player: &Player) -> Vec<u8> {
    let Player { character, settings, .. } = player;
    let anchor = character.attachment(settings).anchor.as_vec3();
    let vectors =
        [character.velocity(), character.move_velocity(), Vec3::Y, Vec3::ZERO, character.platform_velocity(), anchor];
    let heading = f32::from(character.platform().is_some());
    let parts = [
        b"GCHR\x01\0\0\0".to_vec(),
        bytemuck::bytes_of(settings).to_vec(),
        bytemuck::bytes_of(&character.position()).to_vec(),
        character.floor().unwrap().0.to_le_bytes().to_vec(),
        floats(bytemuck::cast_slice(&vectors)),
        floats(&[heading, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -1.0, 1.8, -0.002, 0.0, 0.0]),
        vec![0b11_0001, 0, 0, 0, 0, 0, 0, 0], // settled, wanting to jump, on a floor
    ];
    with_checksum(&parts.concat())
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
    assert_eq!(Character::from_bytes(&crowd_v1()), Err(StateError::WrongMagic("a character's saved state")));
    assert_eq!(Crowd::default().load(&character_v1()), Err(StateError::WrongMagic("a crowd's saved state")));
    assert_eq!(Character::from_bytes(&patched(&crowd_v1(), 0, b"GCHR")), Err(StateError::Damaged));
    assert_eq!(error(4, &[3]), StateError::Version(3));
    assert_eq!(error(4, &[2]), StateError::Damaged);
    assert_eq!(error(8, &floats(&[0.0])), StateError::Value("radius"));
    assert_eq!(error(POSITION, &2e7f64.to_le_bytes()), StateError::Value("position"));
    assert_eq!(error(VELOCITY, &floats(&[10_001.0])), StateError::Value("velocity"));
    assert_eq!(error(FLAGS_V1 + 7, &[1]), StateError::Value("flags"));
    assert_eq!(error(FLAGS_V1, &[0x80]), StateError::Value("flags"));
    assert_eq!(
        Character::from_bytes(&with_flipped_bits(&character_v2(), [32].into_iter())),
        Err(StateError::Version(3))
    );
}

#[test]
fn a_nan_in_any_number_is_refused() {
    for at in (8..68).chain(VELOCITY..FLAGS_V1).step_by(4) {
        assert!(Character::from_bytes(&patched(&character_v1(), at, &floats(&[f32::NAN]))).is_err(), "at {at}");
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
        2 => patched(state, random.pick(&[76, FLAGS_V1]), &[bits[0] >> random.below(5)]),
        3 => patched(state, 8 + 4 * random.below(58), &bits[..4]),
        4..8 => patched(state, 8 + 4 * random.below(15), &floats(&[value as f32])),
        _ => patched(state, VELOCITY + 4 * random.below(30), &floats(&[value as f32])),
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
        let (mut state, is_v1) = if random.one_in(2) { (character_v1(), true) } else { (player.state(), false) };
        for _ in 0..random.pick(&[4, 30]) {
            let bit = 40 + random.below(8 * (state.len() - 9));
            let altered =
                if is_v1 { with_random_field(random, &state) } else { with_flipped_bits(&state, [bit].into_iter()) };
            match Character::from_bytes(&altered) {
                Ok(loaded) => ((player.character, player.settings), state, accepted) = (loaded, altered, accepted + 1),
                Err(_) => refused += 1,
            }
        }
        let (mut crowd, settings) = (crowd(2), player.settings);
        crowd.members_mut().fill(player.character);
        ensure!(
            Character::from_bytes(&player.state()) == Ok((player.character, settings)),
            "{:?} is not kept",
            player.character
        );
        ensure!(player.state().len() <= 256, "{} bytes", player.state().len());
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

#[test]
fn a_walker_has_at_most_96_bytes_and_each_state_is_exact() {
    for (member, terrain_kind) in
        [TerrainKind::Triangles, TerrainKind::Bilinear, TerrainKind::Triangles].into_iter().enumerate()
    {
        let (mut scene, mut player) = (test_level(terrain_kind), Player::at(start(member).into()));
        for tick in 0..3000 {
            scene.set_time(tick as f64 * TICK);
            give_input(&mut player.character, member, tick);
            player.step(&scene, TICK);
            let state = player.state();
            assert_eq!(Character::from_bytes(&state), Ok((player.character, player.settings)));
            let is_on_still_ground =
                player.character.floor() == Some(TERRAIN) && player.character.platform_velocity() == Vec3::ZERO;
            assert!(
                state.len() <= if is_on_still_ground { 96 } else { 128 },
                "{} bytes: {:?}",
                state.len(),
                player.character
            );
        }
    }
}

#[test]
fn slices_fit_their_size_and_load_in_any_order() {
    let (mut scene, mut whole, settings) = (test_level(TerrainKind::Triangles), crowd(200), full_settings());
    for tick in 0..60 {
        prepare(&mut scene, whole.members_mut(), tick);
        whole.step(&StepContext::new(&settings, TICK).unwrap(), &scene.world, BodyKey::NONE, None);
    }
    for size in [300, 1200] {
        let (slices, mut copy) = (whole.to_slices(&settings, size).unwrap(), crowd(7));
        assert!(slices.iter().all(|slice| slice.len() as i64 <= size));
        assert!(slices[..slices.len() - 1].iter().all(|slice| slice.len() as i64 > size - 128), "a slice is not full");
        for slice in slices[1..].iter().rev() {
            assert_eq!(copy.load_slice(slice), Ok(settings));
        }
        assert!(copy.members()[0] != whole.members()[0] && copy.members()[199] == whole.members()[199]);
        copy.load_slice(&slices[0]).unwrap();
        assert_eq!(copy.members(), whole.members());
        assert_eq!(copy.load_slice(&slices[0][..40]), Err(StateError::Damaged));
        assert!(copy.load(&slices[0]).is_err() && copy.load_slice(&whole.to_bytes(&settings)).is_err());
    }
    assert!(whole.to_slices(&settings, 299).is_err());
    whole.load_slice(&Crowd::default().to_slices(&settings, 1200).unwrap()[0]).unwrap();
    assert!(whole.members().is_empty());
}
