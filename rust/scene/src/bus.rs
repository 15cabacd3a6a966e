use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::snapshot::SceneSnapshot;

/// Names a world within one process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WorldId(pub i64);

#[derive(Clone)]
pub struct Published {
    pub snapshot: Arc<SceneSnapshot>,
    pub world: WorldId,
    pub frame_id: i64,
}

/// Holds the latest snapshot of each world, for any thread to read.
#[derive(Default)]
pub struct Bus(Mutex<Snapshots>);

#[derive(Default)]
struct Snapshots {
    worlds: BTreeMap<WorldId, Published>,
    latest: Option<Published>,
}

impl Bus {
    pub const fn new() -> Self {
        Self(Mutex::new(Snapshots { worlds: BTreeMap::new(), latest: None }))
    }

    pub fn publish(&self, published: Published) {
        let mut snapshots = self.snapshots();
        snapshots.worlds.insert(published.world, published.clone());
        snapshots.latest = Some(published);
    }

    /// The latest of any world.
    pub fn latest(&self) -> Option<Published> {
        self.snapshots().latest.clone()
    }

    pub fn of_world(&self, world: WorldId) -> Option<Published> {
        self.snapshots().worlds.get(&world).cloned()
    }

    /// Lets go of the snapshots of worlds that no longer exist.
    pub fn retain_worlds(&self, exists: impl Fn(WorldId) -> bool) {
        self.snapshots().worlds.retain(|world, _| exists(*world));
    }

    pub fn clear(&self) {
        *self.snapshots() = Snapshots::default();
    }

    fn snapshots(&self) -> MutexGuard<'_, Snapshots> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
