//! What a capture left out, to be named once when a film renders it.

use std::hash::{BuildHasher, Hash};

use godot::classes::Engine;
use godot::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::bridge::property::describe_object;

/// The most warnings for one world. A game that makes new shaders for ever must not fill the log or the memory.
const LIMIT: usize = 200;

/// One world's. Each subject is named once for as long as the world lasts, with the first object that had it.
#[derive(Default)]
pub struct Omissions {
    said: FxHashSet<u64>,
    pending: Vec<(u64, String)>,
}

impl Omissions {
    pub fn note(&mut self, subject: impl Hash, message: impl FnOnce() -> String) {
        let key = FxBuildHasher.hash_one(subject);
        let has_room = self.said.len() + self.pending.len() < LIMIT;
        if has_room && !self.said.contains(&key) && self.pending.iter().all(|(known, _)| *known != key) {
            self.pending.push((key, message()));
        }
    }

    /// Notes a property that is switched on and has no effect on the film.
    pub fn ignored(&mut self, property: &'static str, owner: &Gd<impl Inherits<Object>>) {
        self.note(property, || {
            format!("The film ignores {property}, first met on {}.", describe_object(owner.clone().upcast()))
        });
    }

    pub fn has_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Drops what has been noted and not said, as the next capture may no longer have it.
    pub fn forget_pending(&mut self) {
        self.pending.clear();
    }

    /// The editor's preview says nothing, since the game will.
    pub fn announce(&mut self) {
        if !self.has_pending() || Engine::singleton().is_editor_hint() {
            return;
        }
        for (key, message) in self.pending.drain(..) {
            self.said.insert(key);
            tracing::warn!("{message}");
            if self.said.len() == LIMIT {
                tracing::warn!(
                    "The film has named {LIMIT} things that it leaves out of this world, and names no more."
                );
            }
        }
    }
}
