//! A world that has been edited answers as one that was built afresh, to the bit.

use std::collections::BTreeMap;

use geodesic_collision::{
    BodyKey, BodyRole, BuiltInQueries, MotionType, QueryCache, QueryFilter, Shape, SpatialQueries, SurfaceVelocity,
    Terrains, World,
};
use geodesic_testkit::collision::*;
use geodesic_testkit::{Random, ensure, for_seeds};
use glam::DAffine3;

use crate::random_shapes::capsule;

struct Body {
    role: BodyRole,
    layer: u32,
    pose: DAffine3,
    parts: BTreeMap<u64, (Shape, DAffine3)>,
}

fn pose(random: &mut Random, reach: f64) -> DAffine3 {
    let place = random.vector(-reach, reach);
    if random.one_in(30) { DAffine3::ZERO } else { random.pose(place) }
}

/// Makes the same edit to a world and to its description.
fn edit(random: &mut Random, world: &mut World, bodies: &mut BTreeMap<BodyKey, Body>) {
    let (key, id) = (body_key(random.below(20)), random.below(3) as u64);
    match (random.below(16), bodies.get_mut(&key)) {
        (0, _) | (_, None) => {
            let role = random.pick(&[BodyRole::Solid, BodyRole::Solid, BodyRole::Trigger]);
            world.add_body(key, role, MotionType::Static);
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
            world.remove_collider(key, id);
            body.parts.remove(&id);
        }
        (4..10, Some(body)) => {
            let (shape, pose) = (ShapeDesc::random(random.below(ShapeDesc::KINDS), random).build(), pose(random, 2.0));
            world.set_collider(key, id, &shape, pose).ok();
            body.parts.insert(id, (shape, pose));
        }
        (roll, Some(body)) => {
            let nudged = DAffine3::from_translation(random.vector(-0.4, 0.4)) * body.pose;
            body.pose = if roll < 13 { nudged } else { pose(random, 8.0) };
            world.place_body(key, body.pose, SurfaceVelocity::default()).ok();
        }
    }
}

fn built(bodies: &BTreeMap<BodyKey, Body>) -> World {
    let mut world = World::default();
    for (&key, body) in bodies.iter().rev() {
        world.add_body(key, body.role, MotionType::Static);
        world.place_body(key, body.pose, SurfaceVelocity::default()).ok();
        for (&id, (shape, pose)) in &body.parts {
            world.set_collider(key, id, shape, *pose).ok();
        }
        world.set_layer(key, body.layer);
    }
    world
}

/// Every kind of query, as text. With `is_prefetched` they share one gathering of shapes.
fn answers(world: &World, mut random: Random, is_prefetched: bool) -> Vec<String> {
    let (mut query_cache, mut answers) = (QueryCache::default(), Vec::new());
    let filter = QueryFilter { mask: 1, own_body: BodyKey::NONE, default_ground: false, radius: 0.4 };
    let mut queries = BuiltInQueries::new(Terrains::new(world, None), filter, &mut query_cache);
    for index in 0..20 {
        let (capsule, motion) = (capsule(&mut random, 8.0), random.direction() * random.pick(&[0.3, 3.0, 30.0]));
        if is_prefetched {
            queries.prefetch(&capsule, &capsule.bounds().expand(3.0));
        }
        answers.push(format!("{index} cast {:?}", queries.cast_capsule(&capsule, motion)));
        answers.push(format!("{index} ray {:?}", queries.cast_ray(capsule.low, motion)));
        queries.overlap(&capsule, |contact| answers.push(format!("{index} {contact:?}")));
        answers.push(format!("{index} way out {:?}", queries.exit_from_mesh(capsule.low)));
        queries.triggers(&capsule, |key| answers.push(format!("{index} trigger {key:?}")));
        answers.push(format!("{index} {:?}", queries.platform(body_key(index))));
    }
    answers.sort();
    answers
}

fn after_edits(check: impl Fn(&World, &BTreeMap<BodyKey, Body>, u64) -> [Vec<String>; 2]) {
    for_seeds(40, |random| {
        let (mut world, mut bodies) = (World::default(), BTreeMap::new());
        for _ in 0..8 {
            (0..40).for_each(|_| edit(random, &mut world, &mut bodies));
            let [one, other] = check(&world, &bodies, random.next_u64());
            ensure!(one == other, "{:?}", one.iter().zip(&other).find(|(one, other)| one != other));
        }
        Ok(())
    });
}

#[test]
fn edits_give_the_same_answers_as_a_rebuild() {
    after_edits(|world, bodies, seed| [world, &built(bodies)].map(|world| answers(world, Random::new(seed), false)));
}

#[test]
fn a_prefetch_changes_no_answer() {
    after_edits(|world, _, seed| [false, true].map(|is_prefetched| answers(world, Random::new(seed), is_prefetched)));
}
