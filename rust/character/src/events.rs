//! What happened in a step.

use arrayvec::ArrayVec;
use geodesic_collision::{Capsule, Key, SpatialQueries};
use glam::DVec3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Events {
    /// The downward speed at which it came down on a floor.
    pub landed: Option<f64>,
    /// The bodies that stopped some of its motion, each with its first normal.
    pub collisions: ArrayVec<(Key, DVec3), 16>,
    pub was_crushed: bool,
}

impl Events {
    pub(crate) fn collide(&mut self, body: Key, normal: DVec3) {
        if self.collisions.iter().all(|(known, _)| *known != body) {
            self.collisions.try_push((body, normal)).ok();
        }
    }
}

/// The areas that a character touches. They follow from where it is, so they are no part of its state.
#[derive(Clone, Debug, Default)]
pub struct Triggers {
    // Each is sorted.
    before: Vec<Key>,
    /// At any time in the last step.
    passed: Vec<Key>,
    now: Vec<Key>,
}

impl Triggers {
    pub fn touched(&self) -> &[Key] {
        &self.now
    }

    /// What the last step entered (true) and left (false), in the order to report it.
    pub fn changes(&self) -> impl Iterator<Item = (Key, bool)> {
        let lacks = |keys: &[Key], key: &Key| keys.binary_search(key).is_err();
        let left = self.before.iter().filter(move |key| lacks(&self.now, key)).map(|&key| (key, false));
        let new = self.passed.iter().filter(move |key| lacks(&self.before, key));
        left.chain(
            new.flat_map(move |key| [(*key, true)].into_iter().chain(lacks(&self.now, key).then_some((*key, false)))),
        )
    }

    /// Finds them anew, with no changes to report.
    pub fn restore(&mut self, queries: &mut impl SpatialQueries, capsule: &Capsule) {
        self.look(queries, capsule);
        self.begin_step();
    }

    pub(crate) fn begin_step(&mut self) {
        self.before.clone_from(&self.now);
        self.passed.clear();
    }

    pub(crate) fn look(&mut self, queries: &mut impl SpatialQueries, capsule: &Capsule) {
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
