//! What happened in a step.

use arrayvec::ArrayVec;
use geodesic_collision::{BodyKey, Capsule, Frame, SpatialQueries};
use glam::DVec3;

use crate::{Character, Settings};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Events {
    /// The downward speed at which it came down on a floor.
    pub landed: Option<f64>,
    /// The first with each body that stopped some of its motion.
    pub collisions: ArrayVec<Collision, { Self::MAX_COLLISIONS }>,
    /// The velocity that it set out with, before anything stopped it.
    pub velocity: DVec3,
    pub was_crushed: bool,
    pub crossing: Option<WormholeCrossing>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collision {
    pub body: BodyKey,
    /// A unit vector, out of the body.
    pub normal: DVec3,
    pub point: DVec3,
}

/// A step has ended early, in a wormhole's throat. Nothing behind the throat has stopped the character.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WormholeCrossing {
    /// The straight move of the capsule's centre that entered the throat.
    pub segment: [DVec3; 2],
    /// The seconds of the step that are left for the other side.
    pub time_left: f64,
    /// For a flat mouth, its place in the list of all portals.
    pub portal: Option<usize>,
}

impl Events {
    pub const MAX_COLLISIONS: usize = 16;

    pub(crate) fn collide(&mut self, collision: Collision) {
        if self.collisions.iter().all(|known| known.body != collision.body) {
            self.collisions.try_push(collision).ok();
        }
    }

    pub(crate) fn take_out_of(&mut self, frame: &Frame) {
        let collisions = self.collisions.iter_mut().flat_map(|it| [&mut it.normal, &mut it.point]);
        let segment = self.crossing.iter_mut().flat_map(|it| &mut it.segment);
        collisions.chain(segment).chain([&mut self.velocity]).for_each(|vector| *vector = frame.axes * *vector);
    }
}

/// The areas that a character touches, in order of their keys. They follow from where it is, so they are no part of its
/// state.
#[derive(Clone, Debug, Default)]
pub struct Triggers {
    passed: Vec<BodyKey>,
    now: Vec<BodyKey>,
}

impl Triggers {
    pub fn touched(&self) -> &[BodyKey] {
        &self.now
    }

    /// Those that it touched after any substep of the last step.
    pub fn passed(&self) -> &[BodyKey] {
        &self.passed
    }

    /// Finds them anew, as if it had stood there for a step.
    pub fn restore(&mut self, queries: &mut impl SpatialQueries, character: &Character, settings: &Settings) {
        self.begin_step();
        queries.use_frame(character.frame());
        self.update(queries, &character.capsule(settings));
        queries.use_frame(None);
    }

    pub(crate) fn begin_step(&mut self) {
        self.passed.clear();
    }

    pub(crate) fn update(&mut self, queries: &mut impl SpatialQueries, capsule: &Capsule) {
        self.now.clear();
        queries.triggers(capsule, |key| {
            for keys in [&mut self.now, &mut self.passed] {
                if let Err(place) = keys.binary_search(&key) {
                    keys.insert(place, key);
                }
            }
        });
    }
}
