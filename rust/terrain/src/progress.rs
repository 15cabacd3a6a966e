//! How far the build of a heightmap is, and whether it should stop.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use geodesic_blob::{Blob, BlobCache, BlobId, Stored};

use crate::Error;

#[derive(Default)]
pub struct Progress {
    begun: AtomicUsize,
    total: AtomicUsize,
    is_cancelled: AtomicBool,
    /// The game goes on meanwhile, and will soon let go of the heightmap. So the build keeps to one thread, and does
    /// not use the disk.
    is_streamed: bool,
}

impl Progress {
    pub(crate) fn streamed() -> Self {
        Self { is_streamed: true, ..Self::default() }
    }

    /// For [`geodesic_pool::try_map`].
    pub(crate) fn per_thread(&self, items: usize) -> usize {
        if self.is_streamed { usize::MAX } else { items }
    }

    pub(crate) fn get_or_build<T: Stored>(
        &self,
        cache: &BlobCache,
        id: BlobId,
        factory: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Blob<T>, Error> {
        if self.is_streamed { cache.get_or_build_in_memory(id, factory) } else { cache.get_or_build(id, factory) }
    }

    /// Called before each of `total` pieces of work.
    pub(crate) fn advance(&self, total: usize) -> Result<(), Error> {
        if self.is_cancelled.load(Ordering::Relaxed) {
            return Err(Error::Stopped("it was cancelled".into()));
        }
        if self.is_streamed {
            // The system may otherwise keep one of the game's threads waiting for milliseconds.
            std::thread::yield_now();
        }
        self.total.store(total, Ordering::Relaxed);
        self.begun.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }

    pub(crate) fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// The fraction of the tiles that are made, which stays below 1.
    pub(crate) fn fraction(&self) -> f64 {
        let Self { begun, total, .. } = self;
        (begun.load(Ordering::Relaxed) as f64 / (total.load(Ordering::Relaxed) + 1) as f64).min(0.999)
    }
}
