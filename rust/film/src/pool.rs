use std::num::NonZero;
use std::thread::{self, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::RenderError;

/// Rendering threads that have all ended by the time this is dropped: one that outlived the library would crash.
pub struct Pool {
    // Fields drop in order: the pool tells its threads to stop, and then they are joined.
    pub(crate) threads: ThreadPool,
    _joiner: Joiner,
}

struct Joiner(Vec<JoinHandle<()>>);

impl Drop for Joiner {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            // A panic was already reported by the frame that it happened in.
            thread.join().ok();
        }
    }
}

impl Pool {
    pub const MAX_THREADS: usize = 256;

    pub fn new(count: usize) -> Result<Self, RenderError> {
        let mut joiner = Joiner(Vec::new());
        let threads = ThreadPoolBuilder::new()
            .num_threads(count.clamp(1, Self::MAX_THREADS))
            .spawn_handler(|worker| {
                let name = format!("geodesic-film-{}", worker.index());
                joiner.0.push(thread::Builder::new().name(name).spawn(|| worker.run())?);
                Ok(())
            })
            .build()
            .map_err(|error| RenderError::Threads(error.to_string()))?;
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
