//! The collision exceptions of bodies. Godot gives no signal for them, so a body's list is read when a character is
//! near it, at most once in a physics frame.

use std::cell::RefCell;

use godot::classes::{CollisionObject3D, Engine, PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;

/// For how many physics frames a list is not read again if it has an entry with no node. Godot reports an error to the
/// debugger for each entry whose body is freed.
const FRAMES_AFTER_ERROR: u64 = 60;

struct List {
    bodies: Vec<(InstanceId, Rid)>,
    /// It has not been read, or was not empty.
    may_have_entries: bool,
    /// The physics frame from which it must be read again.
    due: u64,
}

#[derive(Default)]
pub struct Exceptions {
    lists: RefCell<FxHashMap<InstanceId, List>>,
    pub frame: u64,
}

impl Exceptions {
    /// As in Godot, it is enough that one of two bodies names the other.
    pub fn are_between(&self, a: InstanceId, b: InstanceId) -> bool {
        [(a, b), (b, a)]
            .into_iter()
            .any(|(owner, other)| self.with_list(owner, |all| all.iter().any(|it| it.0 == other)))
    }

    pub fn rids_of(&self, owner: InstanceId) -> Vec<Rid> {
        self.with_list(owner, |all| all.iter().map(|it| it.1).collect())
    }

    /// An exception with `other` has been added to a body, or removed.
    pub fn note_change(&mut self, owner: InstanceId, other: &Gd<CollisionObject3D>) {
        let list = self.lists.get_mut().entry(owner).or_default();
        list.bodies.push((other.instance_id(), other.get_rid()));
        list.due = 0;
    }

    pub fn read_all_again(&mut self) {
        self.lists.get_mut().values_mut().for_each(|list| list.due = 0);
    }

    pub fn forget(&mut self, owner: InstanceId) {
        self.lists.get_mut().remove(&owner);
    }

    fn with_list<T>(&self, owner: InstanceId, work: impl FnOnce(&[(InstanceId, Rid)]) -> T) -> T {
        let mut lists = self.lists.borrow_mut();
        let list = lists.entry(owner).or_default();
        if list.due <= self.frame {
            list.due = match Gd::<PhysicsBody3D>::try_from_instance_id(owner) {
                Ok(body) => self.frame + if list.read(body) { 1 } else { FRAMES_AFTER_ERROR },
                Err(_) => u64::MAX,
            };
        }
        work(&list.bodies)
    }
}

impl Default for List {
    fn default() -> Self {
        Self { bodies: Vec::new(), may_have_entries: true, due: 0 }
    }
}

impl List {
    /// Returns whether each entry had a node.
    fn read(&mut self, body: Gd<PhysicsBody3D>) -> bool {
        // Godot keeps an exception with a body that is freed, and prints an error whenever it lists that.
        for (_, freed) in self.bodies.drain(..).filter(|(id, _)| !id.lookup_validity()) {
            PhysicsServer3D::singleton().body_remove_collision_exception(body.get_rid(), freed);
        }
        let mut engine = std::mem::replace(&mut self.may_have_entries, false)
            .then(Engine::singleton)
            .filter(|it| it.is_printing_error_messages());
        engine.iter_mut().for_each(|it| it.set_print_error_messages(false));
        let all = body.get_collision_exceptions().upcast_any_array();
        engine.iter_mut().for_each(|it| it.set_print_error_messages(true));
        if all.is_empty() {
            return true;
        }
        self.may_have_entries = true;
        let nodes = all.iter_shared().filter_map(|it| it.try_to::<Gd<PhysicsBody3D>>().ok());
        self.bodies.extend(nodes.map(|node| (node.instance_id(), node.get_rid())));
        self.bodies.len() == all.len()
    }
}
