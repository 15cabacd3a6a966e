//! The time that all terrains, streamers and scatters share in a frame, for work that can wait.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use godot::classes::Engine;
use godot::prelude::*;

use crate::engine::wait_mode::WaitMode;

/// The last piece of work may go over it.
const BUDGET: Duration = Duration::from_micros(1000);

/// The frame, and what has been spent in it.
static SPENT: Mutex<(u64, Duration)> = Mutex::new((0, Duration::ZERO));

/// Does one piece of work, unless the frame's time is used up.
pub fn spend<T>(work: impl FnOnce() -> T) -> Option<T> {
    has_time().then(|| charge(work))
}

pub fn has_time() -> bool {
    spent().1 < BUDGET
}

/// As [`spend`], but with [`WaitMode::Wait`] it is always done.
pub fn spend_or_wait<T>(wait_mode: WaitMode, work: impl FnOnce() -> T) -> Option<T> {
    if wait_mode == WaitMode::Wait { Some(charge(work)) } else { spend(work) }
}

/// Does work that cannot wait, and counts its time.
pub fn charge<T>(work: impl FnOnce() -> T) -> T {
    let (started, before) = (Instant::now(), spent().1);
    let result = work();
    spent().1 = before + started.elapsed();
    result
}

fn spent() -> MutexGuard<'static, (u64, Duration)> {
    let (frame, mut spent) =
        (Engine::singleton().get_process_frames(), SPENT.lock().unwrap_or_else(PoisonError::into_inner));
    if spent.0 != frame {
        *spent = (frame, Duration::ZERO);
    }
    spent
}
