//! Panics on request, so that recovery from one can be tested in the library that is shipped.

use std::sync::atomic::{AtomicU32, Ordering};

static PENDING_PANICS: AtomicU32 = AtomicU32::new(0);

/// The next `count` calls of [`point`] panic. Returns how many were still to come.
pub fn arm(count: u32) -> u32 {
    PENDING_PANICS.swap(count, Ordering::Relaxed)
}

/// Called in each kind of parallel work. Unless it is armed, it costs one load.
#[inline]
#[track_caller]
pub fn point() {
    if PENDING_PANICS.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |pending| pending.checked_sub(1)).is_ok() {
        panic!("this fault was injected");
    }
}
