//! Lets a query on the main thread reach a provider's ground without borrowing the provider. With the binding's
//! support for threads, each borrow makes system calls that take several times as long as the rest of the query.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use geodesic_terrain::Ground;
use godot::prelude::*;

use crate::resources::heightmap::revision;

/// Of providers in the scene tree, and valid only for the terrain version given.
static KNOWN: Mutex<(u64, BTreeMap<InstanceId, Entry>)> = Mutex::new((0, BTreeMap::new()));

struct Entry {
    transform: Transform3D,
    ground: Weak<Ground>,
}

/// The ground that `find` last gave for this node, if nothing has changed since.
pub fn ground_of(id: InstanceId, node: &Node3D, find: impl FnOnce() -> Option<Arc<Ground>>) -> Option<Arc<Ground>> {
    if !godot::sys::is_main_thread() {
        return find();
    }
    let (terrain_version, known) =
        (revision::terrain_version(), || KNOWN.lock().unwrap_or_else(PoisonError::into_inner));
    let mut entries = known();
    if std::mem::replace(&mut entries.0, terrain_version) != terrain_version {
        entries.1.clear();
    }
    let entry = entries.1.get(&id).filter(|entry| entry.transform == node.get_global_transform());
    if let Some(ground) = entry.and_then(|entry| entry.ground.upgrade()) {
        return Some(ground);
    }
    drop(entries);
    let ground = find()?;
    if id.lookup_validity() && node.is_inside_tree() && revision::terrain_version() == terrain_version {
        known().1.insert(id, Entry { transform: node.get_global_transform(), ground: Arc::downgrade(&ground) });
    }
    Some(ground)
}
