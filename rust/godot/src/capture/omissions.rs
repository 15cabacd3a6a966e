//! What a capture left out. Each gets one warning, when a camera renders the snapshot.

use std::hash::{BuildHasher, Hash};

use godot::classes::Engine;
use godot::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::engine::batch_mode;
use crate::engine::describe::describe_object;
use crate::engine::display::has_display;

/// The most warnings for one world. A game that makes new shaders for ever must not fill the log or the memory.
const LIMIT: usize = 200;

/// The most nodes in one world that are named for having placeholders. An export strips them all at once.
const PLACEHOLDER_LIMIT: usize = 16;

/// One world's. Each subject is reported once for as long as the world lasts, with the first object that had it.
#[derive(Default)]
pub struct Omissions {
    reported: FxHashSet<u64>,
    pending: Vec<(u64, String)>,
    placeholder_users: FxHashSet<InstanceId>,
    is_silent: bool,
}

impl Omissions {
    /// For a read whose result no camera will render.
    pub fn silent() -> Self {
        Self { is_silent: true, ..Self::default() }
    }

    pub fn note(&mut self, subject: impl Hash, message: impl FnOnce() -> String) {
        let key = FxBuildHasher.hash_one(subject);
        let has_room = self.reported.len() + self.pending.len() < LIMIT;
        if has_room && !self.reported.contains(&key) && self.pending.iter().all(|(known, _)| *known != key) {
            self.pending.push((key, message()));
        }
    }

    /// Notes something that the film could draw, if Godot had kept it. A frame without it is not written to a file.
    pub fn note_missing(&mut self, subject: impl Hash, message: impl Fn() -> String) {
        if !self.is_silent {
            batch_mode::note_missing_content(&message);
        }
        self.note(subject, message);
    }

    /// Names a node whose mesh or material is a placeholder. It warns at once, since a server renders nothing.
    pub fn note_placeholder(&mut self, user: &Gd<Node3D>, placeholder: &Gd<impl Inherits<Object>>) {
        let message = || {
            let [user, placeholder] = [user.clone().upcast(), placeholder.clone().upcast()].map(describe_object);
            format!(
                "{user} has a {placeholder}, so rays may not end where they do for players: such a mesh counts as its \
                 bounding box, and such a material as opaque. Set the resource to Keep in the export preset."
            )
        };
        batch_mode::note_missing_content(message);
        let is_new =
            self.placeholder_users.len() < PLACEHOLDER_LIMIT && self.placeholder_users.insert(user.instance_id());
        if is_new && !Engine::singleton().is_editor_hint() {
            let ending =
                if self.placeholder_users.len() == PLACEHOLDER_LIMIT { " No more such nodes are named." } else { "" };
            tracing::warn!("{}{ending}", message());
        }
    }

    /// Notes a property that is switched on and has no effect on the film.
    pub fn note_ignored(&mut self, property: &'static str, owner: &Gd<impl Inherits<Object>>) {
        self.note(property, || {
            format!("The film ignores {property}, first met on {}.", describe_object(owner.clone().upcast()))
        });
    }

    /// Notes a part of a node's bake that Godot does not give back.
    pub fn note_unreadable(&mut self, part: &str, bake: &Gd<impl Inherits<Object>>, owner: &Gd<impl Inherits<Object>>) {
        self.note_missing((part, bake.instance_id()), || {
            let [owner, bake] = [owner.clone().upcast(), bake.clone().upcast()].map(describe_object);
            let why = if has_display() {
                "they are missing or damaged"
            } else {
                "Godot does not keep them when it is headless"
            };
            format!("The film draws {owner} without {part} of its {bake}: {why}.")
        });
    }

    pub fn has_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Drops what has been noted and not reported, as the next capture may no longer have it.
    pub fn forget_pending(&mut self) {
        self.pending.clear();
    }

    /// Prints the pending warnings. The editor's preview prints none, since the game will.
    pub fn report(&mut self) {
        if !self.has_pending() || Engine::singleton().is_editor_hint() {
            return;
        }
        for (key, message) in self.pending.drain(..) {
            self.reported.insert(key);
            tracing::warn!("{message}");
            if self.reported.len() == LIMIT {
                tracing::warn!(
                    "The film has named {LIMIT} things that it leaves out of this world, and names no more."
                );
            }
        }
    }
}
