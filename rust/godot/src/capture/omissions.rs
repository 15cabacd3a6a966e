//! What a capture left out, to be named once when a film renders it.

use std::hash::{BuildHasher, Hash};

use godot::classes::Engine;
use godot::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::engine::batch_mode;
use crate::engine::property::describe_object;

/// The most warnings for one world. A game that makes new shaders for ever must not fill the log or the memory.
const LIMIT: usize = 200;

/// The most nodes in one world that are named for having placeholders. An export strips them all at once.
const STRIPPED_LIMIT: usize = 16;

/// One world's. Each subject is named once for as long as the world lasts, with the first object that had it.
#[derive(Default)]
pub struct Omissions {
    said: FxHashSet<u64>,
    pending: Vec<(u64, String)>,
    stripped: FxHashSet<InstanceId>,
    is_unheard: bool,
}

impl Omissions {
    /// For a reading that no film will see.
    pub fn unheard() -> Self {
        Self { is_unheard: true, ..Self::default() }
    }

    pub fn note(&mut self, subject: impl Hash, message: impl FnOnce() -> String) {
        let key = FxBuildHasher.hash_one(subject);
        let has_room = self.said.len() + self.pending.len() < LIMIT;
        if has_room && !self.said.contains(&key) && self.pending.iter().all(|(known, _)| *known != key) {
            self.pending.push((key, message()));
        }
    }

    /// Notes something that the film could draw, if Godot had kept it. A frame without it is not written to a file.
    pub fn lose(&mut self, subject: impl Hash, message: impl Fn() -> String) {
        if !self.is_unheard {
            batch_mode::note_loss(&message);
        }
        self.note(subject, message);
    }

    /// Names a node whose mesh or material is a placeholder. It is said at once, since a server has no film.
    pub fn stripped(&mut self, user: &Gd<Node3D>, placeholder: &Gd<impl Inherits<Object>>) {
        let message = || {
            let [user, placeholder] = [user.clone().upcast(), placeholder.clone().upcast()].map(describe_object);
            format!(
                "{user} has a {placeholder}, so rays may not end where they do for players: such a mesh counts as its \
                 bounding box, and such a material as opaque. Set the resource to Keep in the export preset."
            )
        };
        batch_mode::note_loss(message);
        let is_new = self.stripped.len() < STRIPPED_LIMIT && self.stripped.insert(user.instance_id());
        if is_new && !Engine::singleton().is_editor_hint() {
            let ending = if self.stripped.len() == STRIPPED_LIMIT { " No more such nodes are named." } else { "" };
            tracing::warn!("{}{ending}", message());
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
