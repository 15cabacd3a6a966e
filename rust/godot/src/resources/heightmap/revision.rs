//! Tells providers that one of our own resources has changed. A signal would do, but the editor drops connections to
//! Rust closures, with a warning, whenever it unloads the library.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Default)]
pub struct Revision(Arc<AtomicU64>);

pub struct RevisionWatch {
    latest: Arc<AtomicU64>,
    seen: u64,
}

impl Revision {
    pub fn advance(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
        invalidate_terrains();
    }

    pub fn watch(&self) -> RevisionWatch {
        RevisionWatch { latest: self.0.clone(), seen: self.0.load(Ordering::Relaxed) }
    }
}

impl RevisionWatch {
    /// Whether there has been a change since this was last asked.
    pub fn take(&mut self) -> bool {
        std::mem::replace(&mut self.seen, self.latest.load(Ordering::Relaxed)) != self.seen
    }
}

static TERRAIN_VERSION: AtomicU64 = AtomicU64::new(0);

/// Must follow any change to any terrain's ground, paint or plants except a move, and any terrain's leaving the tree.
pub fn invalidate_terrains() {
    TERRAIN_VERSION.fetch_add(1, Ordering::AcqRel);
}

/// Changes with [`invalidate_terrains`].
pub fn terrain_version() -> u64 {
    TERRAIN_VERSION.load(Ordering::Acquire)
}

static LAYER_VERSION: AtomicU64 = AtomicU64::new(0);

/// Must follow any change to any texture layer or rule. Plants follow those, and characters meet plants.
pub fn invalidate_layers() {
    LAYER_VERSION.fetch_add(1, Ordering::AcqRel);
    invalidate_terrains();
}

/// Changes with [`invalidate_layers`].
pub fn layer_version() -> u64 {
    LAYER_VERSION.load(Ordering::Acquire)
}
