//! Panics on request, so that recovery from one can be tested in the library that is shipped.

use std::sync::atomic::{AtomicU32, Ordering};

static WANTED: AtomicU32 = AtomicU32::new(0);

/// The next `count` calls of [`point`] panic. Returns how many were still to come.
pub fn arm(count: u32) -> u32 {
    WANTED.swap(count, Ordering::Relaxed)
}

/// Stands in the middle of each kind of shared work. Unarmed, it is one load.
#[inline]
#[track_caller]
pub fn point() {
    if WANTED.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |wanted| wanted.checked_sub(1)).is_ok() {
        panic!("this is a drill");
    }
}
