use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::SceneSnapshot;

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
pub struct Bus(Mutex<Board>);

#[derive(Default)]
struct Board {
    worlds: BTreeMap<WorldId, Published>,
    latest: Option<Published>,
}

impl Bus {
    pub const fn new() -> Self {
        Self(Mutex::new(Board { worlds: BTreeMap::new(), latest: None }))
    }

    pub fn publish(&self, published: Published) {
        let mut board = self.board();
        board.worlds.insert(published.world, published.clone());
        board.latest = Some(published);
    }

    /// The latest of any world.
    pub fn latest(&self) -> Option<Published> {
        self.board().latest.clone()
    }

    pub fn of_world(&self, world: WorldId) -> Option<Published> {
        self.board().worlds.get(&world).cloned()
    }

    /// Lets go of the snapshots of worlds that no longer exist.
    pub fn retain_worlds(&self, exists: impl Fn(WorldId) -> bool) {
        self.board().worlds.retain(|world, _| exists(*world));
    }

    pub fn clear(&self) {
        *self.board() = Board::default();
    }

    fn board(&self) -> MutexGuard<'_, Board> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
