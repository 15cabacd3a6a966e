//! Casts, rays and overlaps of every kind of shape in any pose, against brute force.

use geodesic_collision::{BodyRole, Capsule, Contact, Hit, QueryCache, SpatialQueries};
use geodesic_testkit::collision::brute_force::{self, Face, Segment};
use geodesic_testkit::collision::*;
use geodesic_testkit::{Random, ensure, for_seeds};
use glam::DVec3;

/// In metres. A closed form stands in for a pose that is within 10 µm of it, and a ray is 10 µm thick.
pub const TOLERANCE: f64 = 5e-5;

pub fn axis_of(capsule: &Capsule) -> Segment {
    [capsule.low, capsule.low + DVec3::Y * capsule.length]
}

pub fn contacts(scene: &CollisionScene, capsule: &Capsule) -> Vec<Contact> {
    let mut contacts = Vec::new();
    scene.queries(&mut QueryCache::default()).overlap(capsule, |contact| contacts.push(contact));
    contacts
}

pub fn cast(scene: &CollisionScene, capsule: &Capsule, motion: DVec3) -> Option<Hit> {
    scene.queries(&mut QueryCache::default()).cast_capsule(capsule, motion)
}

pub fn ray(scene: &CollisionScene, from: DVec3, motion: DVec3) -> Option<Hit> {
    scene.queries(&mut QueryCache::default()).cast_ray(from, motion)
}

pub fn capsule(random: &mut Random, reach: f64) -> Capsule {
    let length = random.pick(&[0.0, 0.3, 1.0, 2.0]);
    Capsule { low: random.vector(-reach, reach), length, radius: random.between(0.02, 0.8) }
}

/// Any but a one-sided open mesh.
fn body(random: &mut Random) -> TestBody {
    let (kind, place) = (random.pick(&[0, 1, 2, 3, 4, 5, 6, 8, 9]), random.vector(-1.0, 1.0));
    TestBody::new(ShapeDesc::random(kind, random), random.pose(place))
}

/// Through the middle of the scene, and often horizontal or straight down.
pub fn motion(random: &mut Random, from: DVec3) -> DVec3 {
    let ways = [DVec3::ONE, DVec3::ONE, DVec3::new(1.0, 0.0, 1.0), DVec3::Y];
    (random.vector(-1.5, 1.5) - from) * random.between(0.5, 2.0) * random.pick(&ways)
}

fn distance(body: &TestBody, capsule: &Capsule) -> f64 {
    brute_force::distance(&body.shape, &body.rest_pose, axis_of(capsule))
}

/// The least distance of the axis during a motion. That to each convex shape is convex in time.
fn nearest_pass(body: &TestBody, capsule: &Capsule, motion: DVec3) -> f64 {
    let faces = brute_force::faces(&body.shape, &body.rest_pose);
    if faces.is_empty() {
        return brute_force::minimize(|fraction| distance(body, &capsule.moved(motion * fraction))).0;
    }
    nearest_pass_of_faces(&faces, capsule, motion)
}

fn nearest_pass_of_faces(faces: &[Face], capsule: &Capsule, motion: DVec3) -> f64 {
    let pass = |face| {
        brute_force::minimize(|fraction| brute_force::to_faces([face], axis_of(&capsule.moved(motion * fraction)))).0
    };
    faces.iter().map(pass).fold(f64::INFINITY, f64::min)
}

/// A capsule with no radius is a ray. One that starts in the body proves nothing.
pub fn check_cast(scene: &CollisionScene, capsule: &Capsule, motion: DVec3) -> Result<bool, String> {
    let (body, radius) = (&scene.bodies[0], capsule.radius);
    if distance(body, capsule) < radius + 1e-3 {
        return Ok(false);
    }
    let hit = if radius == 0.0 { ray(scene, capsule.low, motion) } else { cast(scene, capsule, motion) };
    let case = || format!("{}: {capsule:?} by {motion} gave {hit:?}", body.name());
    let free = motion * hit.map_or(1.0, |hit| hit.fraction);
    // A ray's distance is zero both on the surface and beyond it.
    let short = free - motion.normalize() * if radius == 0.0 { 1e-3 } else { 0.0 };
    let nearest = nearest_pass(body, capsule, short);
    ensure!(nearest > (radius - TOLERANCE).max(1e-6), "it came within {nearest} m of {}", case());
    let Some(hit) = hit else { return Ok(false) };

    let there = capsule.moved(free);
    let gap = distance(body, &there) - radius;
    ensure!(gap < TOLERANCE, "it stopped {gap} m short of {}", case());
    ensure!(hit.body == body_key(0) && hit.normal.is_normalized() && hit.normal.dot(motion) < 0.0, "{}", case());
    // Only along the true normal does the gap to a convex shape grow as fast as the capsule moves.
    if brute_force::faces(&body.shape, &body.rest_pose).is_empty() {
        let gained = distance(body, &there.moved(hit.normal * 0.1)) - radius;
        ensure!((gained - 0.1).abs() < 2.0 * TOLERANCE, "0.1 m along the normal gained {gained} m: {}", case());
    }
    let off = distance(body, &Capsule::sphere(hit.point, 0.0));
    ensure!(off < 1e-3, "the point is {off} m off {}", case());
    Ok(true)
}

pub fn check_overlap(scene: &CollisionScene, capsule: &Capsule) -> Result<bool, String> {
    let (body, contacts) = (&scene.bodies[0], contacts(scene, capsule));
    let (apart, faces) = (distance(body, capsule), brute_force::faces(&body.shape, &body.rest_pose));
    let deepest = contacts.iter().max_by(|a, b| a.depth.total_cmp(&b.depth));
    let (depth, case) = (deepest.map_or(0.0, |it| it.depth), || format!("{}: {capsule:?}, {deepest:?}", body.name()));
    ensure!(contacts.iter().all(|it| it.normal.is_normalized() && it.depth > 0.0), "{}", case());
    if apart > 1e-4 {
        let expected = (capsule.radius - apart).max(0.0);
        ensure!((depth - expected).abs() < TOLERANCE, "the depth should be {expected} for {}", case());
    }
    if faces.is_empty() && apart < capsule.radius - TOLERANCE {
        let Some(contact) = deepest else { return Err(format!("no contact with {}", case())) };
        let gap = distance(body, &capsule.moved(contact.normal * contact.depth)) - capsule.radius;
        ensure!((-TOLERANCE..0.01).contains(&gap), "the way out ends {gap} m from {}", case());
    }
    Ok(deepest.is_some())
}

/// Several queries of each of many bodies, of which a fair share must touch.
fn for_bodies(count: u64, mut touches: impl FnMut(&mut Random, &CollisionScene) -> Result<bool, String>) {
    let (mut asked, mut touched) = (0, 0);
    for_seeds(count, |random| {
        let scene = CollisionScene::new(vec![body(random)], None);
        for _ in 0..4 {
            (asked, touched) = (asked + 1, touched + usize::from(touches(random, &scene)?));
        }
        Ok(())
    });
    assert!(touched * 8 > asked, "only {touched} of {asked} touched");
}

#[test]
fn a_capsule_stops_where_it_first_touches() {
    for_bodies(250, |random, scene| {
        let capsule = capsule(random, 4.0);
        check_cast(scene, &capsule, motion(random, capsule.low))
    });
}

#[test]
fn a_ray_stops_on_the_first_surface() {
    for_bodies(400, |random, scene| {
        let from = random.vector(-4.0, 4.0);
        check_cast(scene, &Capsule::sphere(from, 0.0), motion(random, from))
    });
}

#[test]
fn an_overlap_gives_the_true_depth_and_a_way_out() {
    for_bodies(1000, |random, scene| check_overlap(scene, &capsule(random, 2.0)));
}

#[test]
fn a_cast_from_far_away_stops_at_the_same_place() {
    for_bodies(300, |random, scene| {
        let (near, way) = (capsule(random, 1.0), random.direction());
        if matches!(scene.bodies[0].shape, ShapeDesc::HalfSpace { .. }) {
            return Ok(false);
        }
        let [short, long] = [20.0, random.pick(&[1e3, 1e5, 1e7])].map(|back| {
            let hit = cast(scene, &near.moved(way * -back), way * (2.0 * back));
            hit.map(|hit| (2.0 * hit.fraction - 1.0) * back)
        });
        let agree = short.zip(long).map_or(short == long, |(short, long)| (short - long).abs() < 1e-4);
        ensure!(agree, "{}: {short:?} from near, and {long:?} from far", scene.bodies[0].name());
        Ok(short.is_some())
    });
}

#[test]
fn a_trigger_reports_what_touches_it_and_stops_nothing() {
    for_bodies(300, |random, solid| {
        let scene = CollisionScene::new(vec![TestBody { role: BodyRole::Trigger, ..solid.bodies[0].clone() }], None);
        let (capsule, mut keys) = (capsule(random, 2.0), Vec::new());
        scene.queries(&mut QueryCache::default()).triggers(&capsule, |key| keys.push(key));
        let TestBody { shape, rest_pose, .. } = &scene.bodies[0];
        let faces = brute_force::faces(shape, rest_pose);
        let apart = if faces.is_empty() {
            distance(&scene.bodies[0], &capsule)
        } else {
            brute_force::to_faces(&faces, axis_of(&capsule))
        };
        ensure!(keys.contains(&body_key(0)) == (apart < capsule.radius), "{keys:?} at {apart} m, for {capsule:?}");
        ensure!(contacts(&scene, &capsule).is_empty(), "a trigger is solid");
        ensure!(cast(&scene, &capsule, -capsule.low).is_none(), "a trigger is in the way");
        Ok(!keys.is_empty())
    });
}

#[test]
fn a_cast_over_terrain_stops_where_it_first_touches() {
    for_seeds(25, |random| {
        let scene = CollisionScene::new(Vec::new(), Some(TerrainDesc::random(random, false).build()));
        let (faces, capsule) = (&scene.terrain.as_ref().unwrap().faces, capsule(random, 6.0).moved(DVec3::Y * 14.0));
        let motion = (random.vector(-12.0, 12.0).with_y(-7.0) - capsule.low) * random.pick(&[1.0, 100.0]);
        let hit = cast(&scene, &capsule, motion);
        let free = motion * hit.map_or(1.0, |hit| hit.fraction);
        let nearest = nearest_pass_of_faces(faces, &capsule, free);
        ensure!(nearest > capsule.radius - TOLERANCE, "it came within {nearest} m: {capsule:?}, {hit:?}");
        let gap = brute_force::to_faces(faces, axis_of(&capsule.moved(free))) - capsule.radius;
        ensure!(hit.is_none_or(|hit| gap < TOLERANCE && hit.body == TERRAIN), "it stopped {gap} m short");
        Ok(())
    });
}
