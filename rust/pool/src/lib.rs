//! Worker threads that have all ended by the time their owner is dropped: one that outlived the library would crash.
//! Nothing uses rayon's global pool, whose threads never end.

pub mod fault_injection;
mod guard;
mod worker_threads;

use std::num::NonZero;
use std::ops::Deref;
use std::thread::{self, JoinHandle};

pub use guard::{Panicked, guard, silence_guarded_panics};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
pub use worker_threads::WorkerThreads;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its threads could not be started: {0}")]
pub struct PoolError(String);

pub struct Pool {
    // Fields drop in order: the pool tells its threads to stop, and then they are joined.
    threads: ThreadPool,
    _joiner: Joiner,
}

struct Joiner(Vec<JoinHandle<()>>);

impl Joiner {
    fn spawn(&mut self, index: usize, run: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
        self.0.push(thread::Builder::new().name(format!("geodesic-{index}")).spawn(|| {
            guard::become_worker();
            run();
        })?);
        Ok(())
    }
}

impl Drop for Joiner {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            // A panic was already reported by the work that it happened in.
            thread.join().ok();
        }
    }
}

impl Pool {
    pub const MAX_THREADS: usize = 256;

    pub fn new(count: usize) -> Result<Self, PoolError> {
        let mut joiner = Joiner(Vec::new());
        let threads = ThreadPoolBuilder::new()
            .num_threads(count.clamp(1, Self::MAX_THREADS))
            .spawn_handler(|worker| joiner.spawn(worker.index(), || worker.run()))
            .build()
            .map_err(|error| PoolError(error.to_string()))?;
        Ok(Self { threads, _joiner: joiner })
    }

    /// How many threads this machine runs at once.
    pub fn machine_threads() -> usize {
        thread::available_parallelism().map_or(1, NonZero::get).min(Self::MAX_THREADS)
    }

    pub fn thread_count(&self) -> usize {
        self.threads.current_num_threads()
    }
}

impl Deref for Pool {
    type Target = ThreadPool;

    fn deref(&self) -> &ThreadPool {
        &self.threads
    }
}

/// Maps `0..count` in order, and stops at an error. It starts a thread for every `per_thread` items, up to the
/// machine's number, so that a long job never holds up another in a shared pool.
pub fn try_map<T: Send, E: Send + From<Panicked>>(
    count: usize,
    per_thread: usize,
    work: impl Fn(usize) -> Result<T, E> + Send + Sync,
) -> Result<Vec<T>, E> {
    let wanted = count / per_thread;
    let work = |item| {
        fault_injection::point();
        work(item)
    };
    guard(|| match (wanted > 1).then(|| Pool::new(wanted.min(Pool::machine_threads()))) {
        Some(Ok(pool)) => pool.install(|| (0..count).into_par_iter().map(work).collect()),
        _ => (0..count).map(work).collect(),
    })?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_an_error_is_passed_on() {
        for per_thread in [1, 1000] {
            assert_eq!(try_map(100, per_thread, Ok::<_, Option<Panicked>>), Ok((0..100).collect()));
            let failing = |item| if item == 70 { Err(None::<Panicked>) } else { Ok(()) };
            assert_eq!(try_map(100, per_thread, failing), Err(None));
        }
    }

    #[test]
    fn many_panics_come_back_as_one_error_with_the_message() {
        for per_thread in [1, 1000] {
            let outcome = try_map::<(), Panicked>(100, per_thread, |item| panic!("no item {}", item / 100));
            assert!(outcome.unwrap_err().to_string().starts_with("a worker panicked (no item 0"));
        }
    }
}
