//! The streamers and scatters that have been in the scene tree.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::classes::World3D;
use godot::prelude::*;

static MEMBERS: Mutex<BTreeSet<InstanceId>> = Mutex::new(BTreeSet::new());

pub fn add(node: InstanceId) {
    members().insert(node);
}

/// Those of one class. Each is checked as it is reached, since work on one may free another.
pub fn in_world<T: Inherits<Node3D>>(world: &Gd<World3D>) -> impl Iterator<Item = Gd<T>> {
    let is_in_world = |node: &Node3D| node.is_inside_tree() && node.get_world_3d().as_ref() == Some(world);
    let all = members().clone();
    all.into_iter()
        .filter_map(|id| Gd::<T>::try_from_instance_id(id).ok())
        .filter(move |node| is_in_world(node.upcast_ref()))
}

fn members() -> MutexGuard<'static, BTreeSet<InstanceId>> {
    let mut members = MEMBERS.lock().unwrap_or_else(PoisonError::into_inner);
    members.retain(|id| id.lookup_validity());
    members
}
