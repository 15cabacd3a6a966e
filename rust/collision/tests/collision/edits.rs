//! A world that has been edited answers as one that was built afresh, to the bit.

use std::collections::BTreeMap;

use geodesic_collision::{Belt, BuiltIn, Filter, Key, Land, Mobility, Nearby, Role, Shape, SpatialQueries, World};
use geodesic_testkit::ensure;
use glam::DAffine3;

use crate::random_shapes::capsule;
use crate::scenery::*;

struct Body {
    role: Role,
    layer: u32,
    pose: DAffine3,
    parts: BTreeMap<u64, (Shape, DAffine3)>,
}

fn pose(random: &mut Random, reach: f64) -> DAffine3 {
    let place = random.vector(-reach, reach);
    if random.one_in(30) { DAffine3::ZERO } else { random.pose(place) }
}

/// Makes the same edit to a world and to its description.
fn edit(random: &mut Random, world: &mut World, bodies: &mut BTreeMap<Key, Body>) {
    let (key, id) = (key_of(random.below(20)), random.below(3) as u64);
    match (random.below(16), bodies.get_mut(&key)) {
        (0, _) | (_, None) => {
            let role = random.pick(&[Role::Solid, Role::Solid, Role::Trigger]);
            world.add_body(key, role, Mobility::Static);
            world.set_layer(key, 1);
            bodies.insert(key, Body { role, layer: 1, pose: DAffine3::IDENTITY, parts: BTreeMap::new() });
        }
        (1, _) => {
            world.remove(key);
            bodies.remove(&key);
        }
        (2, Some(body)) => {
            body.layer = random.below(4) as u32;
            world.set_layer(key, body.layer);
        }
        (3, Some(body)) => {
            world.remove_part(key, id);
            body.parts.remove(&id);
        }
        (4..10, Some(body)) => {
            let (shape, pose) = (Figure::random(random.below(Figure::KINDS), random).shape(), pose(random, 2.0));
            world.set_part(key, id, &shape, pose).ok();
            body.parts.insert(id, (shape, pose));
        }
        (roll, Some(body)) => {
            let nudged = DAffine3::from_translation(random.vector(-0.4, 0.4)) * body.pose;
            body.pose = if roll < 13 { nudged } else { pose(random, 8.0) };
            world.place_body(key, body.pose, Belt::default()).ok();
        }
    }
}

fn built(bodies: &BTreeMap<Key, Body>) -> World {
    let mut world = World::default();
    for (&key, body) in bodies.iter().rev() {
        world.add_body(key, body.role, Mobility::Static);
        world.place_body(key, body.pose, Belt::default()).ok();
        for (&id, (shape, pose)) in &body.parts {
            world.set_part(key, id, shape, *pose).ok();
        }
        world.set_layer(key, body.layer);
    }
    world
}

/// Every kind of query, as text. With `is_focused` they share one gathering of pieces.
fn answers(world: &World, mut random: Random, is_focused: bool) -> Vec<String> {
    let (mut nearby, mut answers) = (Nearby::default(), Vec::new());
    let filter = Filter { mask: 1, own: Key::NONE, default_ground: false, radius: 0.4 };
    let mut queries = BuiltIn::new(Land::new(world, None), filter, &mut nearby);
    for index in 0..20 {
        let (capsule, motion) = (capsule(&mut random, 8.0), random.direction() * random.pick(&[0.3, 3.0, 30.0]));
        if is_focused {
            queries.focus(&capsule, &capsule.bounds().expand(3.0));
        }
        answers.push(format!("{index} cast {:?}", queries.cast_capsule(&capsule, motion)));
        answers.push(format!("{index} ray {:?}", queries.cast_ray(capsule.low, motion)));
        queries.overlap(&capsule, |contact| answers.push(format!("{index} {contact:?}")));
        answers.push(format!("{index} way out {:?}", queries.way_out_of_mesh(capsule.low)));
        queries.triggers(&capsule, |key| answers.push(format!("{index} trigger {key:?}")));
        answers.push(format!("{index} {:?}", queries.platform(key_of(index))));
    }
    answers.sort();
    answers
}

fn after_edits(judge: impl Fn(&World, &BTreeMap<Key, Body>, u64) -> [Vec<String>; 2]) {
    for_seeds(40, |random| {
        let (mut world, mut bodies) = (World::default(), BTreeMap::new());
        for _ in 0..8 {
            (0..40).for_each(|_| edit(random, &mut world, &mut bodies));
            let [one, other] = judge(&world, &bodies, random.next_u64());
            ensure!(one == other, "{:?}", one.iter().zip(&other).find(|(one, other)| one != other));
        }
        Ok(())
    });
}

#[test]
fn edits_give_the_same_answers_as_a_rebuild() {
    after_edits(|world, bodies, seed| [world, &built(bodies)].map(|world| answers(world, Random(seed), false)));
}

#[test]
fn a_focus_changes_no_answer() {
    after_edits(|world, _, seed| [false, true].map(|is_focused| answers(world, Random(seed), is_focused)));
}
