//! How far the build of a heightmap is, and whether it should stop.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::Error;

#[derive(Default)]
pub struct Progress {
    begun: AtomicUsize,
    total: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl Progress {
    /// Called before each of `total` pieces of work.
    pub(crate) fn advance(&self, total: usize) -> Result<(), Error> {
        if self.is_cancelled.load(Ordering::Relaxed) {
            return Err(Error::Stopped("it was cancelled".into()));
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
