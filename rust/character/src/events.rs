//! What happened in a step.

use arrayvec::ArrayVec;
use geodesic_collision::{BodyKey, Capsule, SpatialQueries};
use glam::DVec3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Events {
    /// The downward speed at which it came down on a floor.
    pub landed: Option<f64>,
    /// The bodies that stopped some of its motion, each with its first normal.
    pub collisions: ArrayVec<(BodyKey, DVec3), { Self::MAX_COLLISIONS }>,
    pub was_crushed: bool,
    pub crossing: Option<WormholeCrossing>,
}

/// A step has ended early, in a wormhole's throat. Nothing beyond the throat has stopped the character.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WormholeCrossing {
    /// The straight move of the capsule's centre that entered the throat.
    pub segment: [DVec3; 2],
    /// The seconds of the step that are left for the other side.
    pub time_left: f64,
}

impl Events {
    pub const MAX_COLLISIONS: usize = 16;

    pub(crate) fn collide(&mut self, body: BodyKey, normal: DVec3) {
        if self.collisions.iter().all(|(known, _)| *known != body) {
            self.collisions.try_push((body, normal)).ok();
        }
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
    pub fn restore(&mut self, queries: &mut impl SpatialQueries, capsule: &Capsule) {
        self.begin_step();
        self.update(queries, capsule);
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
