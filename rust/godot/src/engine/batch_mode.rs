//! Whether the render command is writing frames to files, and what its pictures lack.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

static IS_RENDERING_FILES: AtomicBool = AtomicBool::new(false);
static MISSING_CONTENT: Mutex<Option<String>> = Mutex::new(None);

/// It lasts until the process ends.
pub fn begin_rendering_files() {
    IS_RENDERING_FILES.store(true, Ordering::Relaxed);
}

/// While it is, live cameras still go through wormholes, but trace nothing.
pub fn is_rendering_files() -> bool {
    IS_RENDERING_FILES.load(Ordering::Relaxed)
}

/// Tells the render command that a picture lacks something that it should show.
pub fn note_missing_content(message: impl FnOnce() -> String) {
    if is_rendering_files() {
        let message = message();
        MISSING_CONTENT.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(message);
    }
}

/// The first message since the last call.
pub fn take_missing_content() -> Option<String> {
    MISSING_CONTENT.lock().unwrap_or_else(PoisonError::into_inner).take()
}
