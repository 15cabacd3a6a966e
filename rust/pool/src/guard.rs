//! Turns the panics of a piece of work, on however many threads, into one error for whoever asked for it.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

thread_local! {
    /// A panic on this thread will reach a [`guard`].
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Where the latest silenced panic was. A payload does not say.
static LOCATION: Mutex<Option<String>> = Mutex::new(None);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a worker panicked ({0}). That is a fault in Geodesic: please report it")]
pub struct Panicked(String);

/// Every use of a [`Pool`](crate::Pool) or a [`WorkerThreads`](crate::WorkerThreads) must be inside this. What `work`
/// was changing when it panicked may be half done.
pub fn guard<T>(work: impl FnOnce() -> T) -> Result<T, Panicked> {
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(was_guarded);
    outcome.map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        let location = LOCATION.lock().unwrap_or_else(PoisonError::into_inner).take();
        Panicked(message.unwrap_or("no message").to_owned() + &location.unwrap_or_default())
    })
}

/// Hides from the process's panic hook those panics that a [`guard`] will return.
pub fn silence_guarded_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if IS_GUARDED.get() {
            *LOCATION.lock().unwrap_or_else(PoisonError::into_inner) = panic.location().map(|at| format!(", at {at}"));
        } else {
            usual(panic);
        }
    }));
}

/// A worker's panics are passed on to the thread that gave it the work.
pub(crate) fn become_worker() {
    IS_GUARDED.set(true);
}
