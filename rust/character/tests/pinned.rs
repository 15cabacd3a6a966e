//! A long run gives the same bits on every machine. This is also run on aarch64.

mod test_level;

use std::collections::BTreeSet;
use std::ops::Range;

use geodesic_blob::Digest;
use geodesic_character::{NumericSetting, Settings, StepContext};
use geodesic_collision::BodyKey;
use geodesic_testkit::collision::{TERRAIN, body_key};
use test_level::*;

/// It changes with any change to how characters move, and then replays and peers of the last release no longer agree.
const PINNED: &str = "2a4b49e01e8b3df03574eeab04bc8544a794915084d943211ea96f5b9b2e628a";

/// What a run met, and the hash of all its states.
#[derive(Default)]
struct Record {
    digests: Vec<Digest>,
    walls: BTreeSet<BodyKey>,
    floors: BTreeSet<BodyKey>,
    platforms: BTreeSet<BodyKey>,
    triggers: BTreeSet<BodyKey>,
    steps_climbed: usize,
    ceilings: usize,
    headings: BTreeSet<u32>,
}

fn run_controller(record: &mut Record, terrain_kind: TerrainKind, member: usize, ticks: usize) {
    let (mut scene, mut player) = (test_level(terrain_kind), Player::at(start(member).as_dvec3()));
    player.settings = if member.is_multiple_of(2) { full_settings() } else { Settings::default() };
    for tick in 0..ticks {
        scene.set_time(tick as f64 * TICK);
        give_input(&mut player.character, member, tick);
        player.set(NumericSetting::Height, if tick % 500 < 400 { 1.8 } else { 1.0 });
        let before = player.character;
        let events = player.step(&scene, if tick % 97 == 0 { 0.25 } else { TICK });
        let after = player.character;

        let touched = player.triggers.touched().iter().flat_map(|key| key.0.to_le_bytes());
        record.digests.push(Digest::of(&player.state().into_iter().chain(touched).collect::<Vec<_>>()));
        record.walls.extend(events.collisions.iter().filter(|it| it.normal.y < 0.5).map(|it| it.body));
        record.floors.extend(after.floor());
        record.platforms.extend(after.floor().filter(|_| after.platform_velocity().length() > 0.1));
        record.triggers.extend(player.triggers.touched());
        let is_on_stairs = STAIRS.map(body_key).any(|key| after.floor() == Some(key));
        let has_risen = before.is_on_floor() && after.position().y > before.position().y + 0.02;
        record.steps_climbed += usize::from(is_on_stairs && has_risen);
        record.ceilings += usize::from(after.is_on_ceiling());
        record.headings.insert(after.facing().x.to_bits());
    }
}

fn run_crowd(record: &mut Record) {
    let (mut scene, mut crowd, settings) = (test_level(TerrainKind::Triangles), crowd(60), full_settings());
    for tick in 0..300 {
        prepare(&mut scene, crowd.members_mut(), tick);
        crowd.step(&StepContext::new(&settings, TICK).unwrap(), &scene.world, BodyKey::NONE, None);
        record.digests.push(Digest::of(&crowd.to_bytes(&settings)));
    }
}

#[test]
fn a_long_run_has_its_pinned_hash() {
    let mut record = Record::default();
    (0..8).for_each(|member| run_controller(&mut record, TerrainKind::Triangles, member, 3000));
    run_controller(&mut record, TerrainKind::Bilinear, 8, 1500);
    run_controller(&mut record, TerrainKind::Scripted, 9, 1500);
    run_crowd(&mut record);

    let missing = |bodies: Range<usize>, met: &BTreeSet<BodyKey>| {
        bodies.filter(|&index| !met.contains(&body_key(index))).collect::<Vec<_>>()
    };
    let shapes = missing(SHAPES, &(&record.walls | &record.floors));
    let is_whole_kind = |index: &usize| shapes.contains(&(index ^ 1)) || *index == SHAPES.end - 1;
    assert!(shapes.len() < 4 && !shapes.iter().any(is_whole_kind), "shapes that were never met: {shapes:?}");
    assert_eq!(missing(STAIRS, &record.floors), [], "stairs that were never stood on");
    assert_eq!(missing(PLATFORMS, &record.platforms), [], "platforms that were never ridden");
    assert_eq!(missing(TRIGGERS, &record.triggers), [], "triggers that were never touched");
    assert!(record.walls.len() > 10 && record.walls.contains(&TERRAIN) && record.floors.contains(&TERRAIN));
    let counts = (record.steps_climbed, record.ceilings, record.headings.len());
    assert!(counts.0 > 10 && counts.1 > 0 && counts.2 > 1000, "steps, ceilings and headings: {counts:?}");

    let hash = Digest::of(bytemuck::cast_slice(&record.digests)).to_string();
    assert!(hash == PINNED, "the run's hash is now {hash}");
}
