//! Casts, rays and overlaps of every kind of shape in any pose, against the oracle.

use geodesic_collision::{Capsule, Contact, Hit, Nearby, Role, SpatialQueries};
use geodesic_testkit::ensure;
use glam::DVec3;

use crate::scenery::oracle::{self, Face, Segment};
use crate::scenery::*;

/// In metres. A closed form stands in for a pose that is within 10 µm of it, and a ray is 10 µm thick.
pub const TOLERANCE: f64 = 5e-5;

pub fn axis_of(capsule: &Capsule) -> Segment {
    [capsule.low, capsule.low + DVec3::Y * capsule.length]
}

pub fn contacts(stage: &Stage, capsule: &Capsule) -> Vec<Contact> {
    let mut contacts = Vec::new();
    stage.queries(&mut Nearby::default()).overlap(capsule, |contact| contacts.push(contact));
    contacts
}

pub fn cast(stage: &Stage, capsule: &Capsule, motion: DVec3) -> Option<Hit> {
    stage.queries(&mut Nearby::default()).cast_capsule(capsule, motion)
}

pub fn ray(stage: &Stage, from: DVec3, motion: DVec3) -> Option<Hit> {
    stage.queries(&mut Nearby::default()).cast_ray(from, motion)
}

pub fn capsule(random: &mut Random, reach: f64) -> Capsule {
    let length = random.pick(&[0.0, 0.3, 1.0, 2.0]);
    Capsule { low: random.vector(-reach, reach), length, radius: random.between(0.02, 0.8) }
}

/// Any but a one-sided open mesh.
fn prop(random: &mut Random) -> Prop {
    let (kind, place) = (random.pick(&[0, 1, 2, 3, 4, 5, 6, 8, 9]), random.vector(-1.0, 1.0));
    Prop::new(Figure::random(kind, random), random.pose(place))
}

/// Through the middle of the stage, and often level or straight down.
pub fn motion(random: &mut Random, from: DVec3) -> DVec3 {
    let ways = [DVec3::ONE, DVec3::ONE, DVec3::new(1.0, 0.0, 1.0), DVec3::Y];
    (random.vector(-1.5, 1.5) - from) * random.between(0.5, 2.0) * random.pick(&ways)
}

fn distance(prop: &Prop, capsule: &Capsule) -> f64 {
    oracle::distance(&prop.figure, &prop.rest, axis_of(capsule))
}

/// The least distance of the axis during a motion. That to each convex piece is convex in time.
fn nearest_pass(prop: &Prop, capsule: &Capsule, motion: DVec3) -> f64 {
    let faces = oracle::faces(&prop.figure, &prop.rest);
    if faces.is_empty() {
        return oracle::least(|share| distance(prop, &capsule.moved(motion * share))).0;
    }
    nearest_pass_of_faces(&faces, capsule, motion)
}

fn nearest_pass_of_faces(faces: &[Face], capsule: &Capsule, motion: DVec3) -> f64 {
    let pass = |face| oracle::least(|share| oracle::to_faces([face], axis_of(&capsule.moved(motion * share)))).0;
    faces.iter().map(pass).fold(f64::INFINITY, f64::min)
}

/// A capsule with no radius is a ray. One that starts in the prop proves nothing.
pub fn judge_cast(stage: &Stage, capsule: &Capsule, motion: DVec3) -> Result<bool, String> {
    let (prop, radius) = (&stage.props[0], capsule.radius);
    if distance(prop, capsule) < radius + 1e-3 {
        return Ok(false);
    }
    let hit = if radius == 0.0 { ray(stage, capsule.low, motion) } else { cast(stage, capsule, motion) };
    let case = || format!("{}: {capsule:?} by {motion} gave {hit:?}", prop.name());
    let free = motion * hit.map_or(1.0, |hit| hit.fraction);
    // A ray's distance is zero both on the surface and beyond it.
    let short = free - motion.normalize() * if radius == 0.0 { 1e-3 } else { 0.0 };
    let nearest = nearest_pass(prop, capsule, short);
    ensure!(nearest > (radius - TOLERANCE).max(1e-6), "it came within {nearest} m of {}", case());
    let Some(hit) = hit else { return Ok(false) };

    let there = capsule.moved(free);
    let gap = distance(prop, &there) - radius;
    ensure!(gap < TOLERANCE, "it stopped {gap} m short of {}", case());
    ensure!(hit.body == key_of(0) && hit.normal.is_normalized() && hit.normal.dot(motion) < 0.0, "{}", case());
    // Only along the true normal does the gap to a convex piece grow as fast as the capsule moves.
    if oracle::faces(&prop.figure, &prop.rest).is_empty() {
        let gained = distance(prop, &there.moved(hit.normal * 0.1)) - radius;
        ensure!((gained - 0.1).abs() < 2.0 * TOLERANCE, "0.1 m along the normal gained {gained} m: {}", case());
    }
    let off = distance(prop, &Capsule::ball(hit.point, 0.0));
    ensure!(off < 1e-3, "the point is {off} m off {}", case());
    Ok(true)
}

pub fn judge_overlap(stage: &Stage, capsule: &Capsule) -> Result<bool, String> {
    let (prop, contacts) = (&stage.props[0], contacts(stage, capsule));
    let (apart, faces) = (distance(prop, capsule), oracle::faces(&prop.figure, &prop.rest));
    let deepest = contacts.iter().max_by(|a, b| a.depth.total_cmp(&b.depth));
    let (depth, case) = (deepest.map_or(0.0, |it| it.depth), || format!("{}: {capsule:?}, {deepest:?}", prop.name()));
    ensure!(contacts.iter().all(|it| it.normal.is_normalized() && it.depth > 0.0), "{}", case());
    if apart > 1e-4 {
        let expected = (capsule.radius - apart).max(0.0);
        ensure!((depth - expected).abs() < TOLERANCE, "the depth should be {expected} for {}", case());
    }
    if faces.is_empty() && apart < capsule.radius - TOLERANCE {
        let Some(contact) = deepest else { return Err(format!("no contact with {}", case())) };
        let gap = distance(prop, &capsule.moved(contact.normal * contact.depth)) - capsule.radius;
        ensure!((-TOLERANCE..0.01).contains(&gap), "the way out ends {gap} m from {}", case());
    }
    Ok(deepest.is_some())
}

/// Several queries of each of many props, of which a fair share must touch.
fn for_props(count: u64, mut touches: impl FnMut(&mut Random, &Stage) -> Result<bool, String>) {
    let (mut asked, mut touched) = (0, 0);
    for_seeds(count, |random| {
        let stage = Stage::new(vec![prop(random)], None);
        for _ in 0..4 {
            (asked, touched) = (asked + 1, touched + usize::from(touches(random, &stage)?));
        }
        Ok(())
    });
    assert!(touched * 8 > asked, "only {touched} of {asked} touched");
}

#[test]
fn a_capsule_stops_where_it_first_touches() {
    for_props(250, |random, stage| {
        let capsule = capsule(random, 4.0);
        judge_cast(stage, &capsule, motion(random, capsule.low))
    });
}

#[test]
fn a_ray_stops_on_the_first_surface() {
    for_props(400, |random, stage| {
        let from = random.vector(-4.0, 4.0);
        judge_cast(stage, &Capsule::ball(from, 0.0), motion(random, from))
    });
}

#[test]
fn an_overlap_gives_the_true_depth_and_a_way_out() {
    for_props(1000, |random, stage| judge_overlap(stage, &capsule(random, 2.0)));
}

#[test]
fn a_cast_from_far_away_stops_at_the_same_place() {
    for_props(300, |random, stage| {
        let (near, way) = (capsule(random, 1.0), random.direction());
        if matches!(stage.props[0].figure, Figure::HalfSpace { .. }) {
            return Ok(false);
        }
        let [short, long] = [20.0, random.pick(&[1e3, 1e5, 1e7])].map(|back| {
            let hit = cast(stage, &near.moved(way * -back), way * (2.0 * back));
            hit.map(|hit| (2.0 * hit.fraction - 1.0) * back)
        });
        let agree = short.zip(long).map_or(short == long, |(short, long)| (short - long).abs() < 1e-4);
        ensure!(agree, "{}: {short:?} from near, and {long:?} from far", stage.props[0].name());
        Ok(short.is_some())
    });
}

#[test]
fn a_trigger_reports_what_touches_it_and_stops_nothing() {
    for_props(300, |random, solid| {
        let stage = Stage::new(vec![Prop { role: Role::Trigger, ..solid.props[0].clone() }], None);
        let (capsule, mut keys) = (capsule(random, 2.0), Vec::new());
        stage.queries(&mut Nearby::default()).triggers(&capsule, |key| keys.push(key));
        let Prop { figure, rest, .. } = &stage.props[0];
        let faces = oracle::faces(figure, rest);
        let apart = if faces.is_empty() {
            distance(&stage.props[0], &capsule)
        } else {
            oracle::to_faces(&faces, axis_of(&capsule))
        };
        ensure!(keys.contains(&key_of(0)) == (apart < capsule.radius), "{keys:?} at {apart} m, for {capsule:?}");
        ensure!(contacts(&stage, &capsule).is_empty(), "a trigger is solid");
        ensure!(cast(&stage, &capsule, -capsule.low).is_none(), "a trigger is in the way");
        Ok(!keys.is_empty())
    });
}

#[test]
fn a_cast_over_terrain_stops_where_it_first_touches() {
    for_seeds(25, |random| {
        let stage = Stage::new(Vec::new(), Some(Plan::random(random, false).build()));
        let (faces, capsule) = (&stage.hills.as_ref().unwrap().faces, capsule(random, 6.0).moved(DVec3::Y * 14.0));
        let motion = (random.vector(-12.0, 12.0).with_y(-7.0) - capsule.low) * random.pick(&[1.0, 100.0]);
        let hit = cast(&stage, &capsule, motion);
        let free = motion * hit.map_or(1.0, |hit| hit.fraction);
        let nearest = nearest_pass_of_faces(faces, &capsule, free);
        ensure!(nearest > capsule.radius - TOLERANCE, "it came within {nearest} m: {capsule:?}, {hit:?}");
        let gap = oracle::to_faces(faces, axis_of(&capsule.moved(free))) - capsule.radius;
        ensure!(hit.is_none_or(|hit| gap < TOLERANCE && hit.body == TERRAIN), "it stopped {gap} m short");
        Ok(())
    });
}
