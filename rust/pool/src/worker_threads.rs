//! Threads that help the caller with a short job that comes every frame.
//!
//! A rayon pool leaves its caller asleep, or else allocates and waits for every helper to wake. For a job of a
//! millisecond on a busy machine, that measured slower than one thread.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::{Joiner, Pool, PoolError};

type Work<'a> = &'a (dyn Fn(usize) + Sync);

pub struct WorkerThreads {
    shared: Arc<Shared>,
    helpers: Joiner,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    has_work: Condvar,
    is_idle: Condvar,
}

#[derive(Default)]
struct State {
    /// While helpers may still join in.
    work: Option<Work<'static>>,
    generation: u64,
    busy: usize,
    panic: Option<Box<dyn Any + Send>>,
    is_stopping: bool,
}

impl WorkerThreads {
    /// `count` includes the caller.
    pub fn new(count: usize) -> Result<Self, PoolError> {
        let mut workers = Self { shared: Arc::default(), helpers: Joiner(Vec::new()) };
        for index in 1..count.min(Pool::MAX_THREADS) {
            let shared = workers.shared.clone();
            workers.helpers.spawn(index, move || shared.help(index)).map_err(|error| PoolError(error.to_string()))?;
        }
        Ok(workers)
    }

    pub fn thread_count(&self) -> usize {
        1 + self.helpers.0.len()
    }

    /// Calls `work(0)` here, and `work` with its own number on each helper that wakes before that returns. So `work`
    /// must take its items from a shared queue. It allocates nothing.
    #[allow(unsafe_code, reason = "threads that outlive the call borrow from it")]
    pub fn run(&mut self, work: Work<'_>) {
        // SAFETY: a helper takes the reference and counts itself as busy under one lock. Below, with no way out
        // between, the reference is withdrawn under that lock and no helper is busy before this returns or unwinds.
        let borrowed = unsafe { std::mem::transmute::<Work<'_>, Work<'static>>(work) };
        let mut state = self.shared.lock();
        (state.work, state.generation) = (Some(borrowed), state.generation.wrapping_add(1));
        drop(state);
        self.shared.has_work.notify_all();

        let own = catch_unwind(AssertUnwindSafe(|| work(0)));
        let mut state = self.shared.lock();
        state.work = None;
        state = self.shared.is_idle.wait_while(state, |state| state.busy > 0).unwrap_or_else(PoisonError::into_inner);
        let of_helper = state.panic.take();
        drop(state);
        if let Some(panic) = own.err().or(of_helper) {
            resume_unwind(panic);
        }
    }
}

impl Drop for WorkerThreads {
    fn drop(&mut self) {
        self.shared.lock().is_stopping = true;
        self.shared.has_work.notify_all();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn help(&self, index: usize) {
        let (mut state, mut generation) = (self.lock(), 0);
        loop {
            let has_nothing_new =
                |state: &mut State| !state.is_stopping && (state.generation == generation || state.work.is_none());
            state = self.has_work.wait_while(state, has_nothing_new).unwrap_or_else(PoisonError::into_inner);
            let Some(work) = state.work else { return };
            (generation, state.busy) = (state.generation, state.busy + 1);
            drop(state);
            let panic = catch_unwind(AssertUnwindSafe(|| work(index))).err();
            state = self.lock();
            state.panic = state.panic.take().or(panic);
            state.busy -= 1;
            self.is_idle.notify_one();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn every_item_is_done_once_before_each_run_returns() {
        let (mut workers, mut counts) = (WorkerThreads::new(4).unwrap(), [0; 50]);
        for generation in 1..=2000 {
            let queue = Mutex::new(counts.iter_mut());
            workers.run(&|_| std::iter::from_fn(|| queue.lock().unwrap().next()).for_each(|count| *count += 1));
            assert_eq!(counts, [generation; 50]);
        }
    }

    #[test]
    fn a_panic_on_any_thread_reaches_the_caller_and_the_workers_go_on() {
        let (mut workers, all) = (WorkerThreads::new(3).unwrap(), Barrier::new(3));
        for failing in [0, 2, usize::MAX] {
            let work = |index| {
                all.wait();
                assert_ne!(index, failing);
            };
            assert_eq!(catch_unwind(AssertUnwindSafe(|| workers.run(&work))).is_err(), failing < 3);
        }
    }
}
