//! Builds large heightmaps on threads of their own.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, JoinHandle};

use geodesic_blob::{BlobCache, BlobId};
use geodesic_pool::guard;
use glam::{UVec2, Vec2};

use crate::{Build, BuildResult, Error, Progress};

/// Up to this many samples take a few milliseconds, and are built by the caller.
const MAX_SYNCHRONOUS_SAMPLES: u32 = 513 * 513;

/// A heightmap that may still be being built. Dropping this cancels the build.
pub struct Job(Arc<JobState>);

/// The state that a job and its thread share.
#[derive(Default)]
struct JobState {
    footprint: (UVec2, Vec2),
    progress: Progress,
    result: Mutex<Option<BuildResult>>,
    finished: Condvar,
}

impl Job {
    pub fn finished(result: BuildResult) -> Arc<Self> {
        Arc::new(Self(Arc::new(JobState { result: Some(result).into(), ..JobState::default() })))
    }

    pub fn is_finished(&self) -> bool {
        lock(&self.0.result).is_some()
    }

    pub fn wait(&self) -> BuildResult {
        let mut result = lock(&self.0.result);
        loop {
            match &*result {
                Some(result) => return result.clone(),
                None => result = self.0.finished.wait(result).unwrap_or_else(PoisonError::into_inner),
            }
        }
    }

    /// The cells that it will have and their size, if it had to be started.
    pub fn footprint(&self) -> (UVec2, Vec2) {
        self.0.footprint
    }

    /// How much is done. It stays below 1.
    pub fn fraction(&self) -> f64 {
        self.0.progress.fraction()
    }
}

impl Drop for Job {
    /// The thread may hold the shared state a moment longer, and must not be what keeps a finished heightmap alive.
    fn drop(&mut self) {
        self.0.progress.cancel();
        lock(&self.0.result).take();
    }
}

fn run(build: Build, cache: &BlobCache, progress: &Progress) -> BuildResult {
    guard(|| build.run(cache, progress)).unwrap_or_else(|panic| Err(panic.into()))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts jobs, and owns their threads.
pub struct Jobs {
    cache: BlobCache,
    running: Mutex<Vec<Running>>,
}

struct Running {
    id: Option<BlobId>,
    job: Weak<Job>,
    thread: JoinHandle<()>,
}

impl Jobs {
    pub fn new(cache: BlobCache) -> Self {
        Self { cache, running: Mutex::default() }
    }

    /// Those who ask for one recipe share one job.
    pub fn start(&self, build: Build) -> Arc<Job> {
        let is_live = build.id.and_then(|id| self.cache.anchor(id)).is_some();
        if is_live || build.info.size().element_product() <= MAX_SYNCHRONOUS_SAMPLES {
            return Job::finished(run(build, &self.cache, &Progress::default()));
        }
        self.spawn(build, Progress::default())
    }

    /// On one other thread, however small it is, and with no use of the disk.
    pub fn stream(&self, build: Build) -> Arc<Job> {
        self.spawn(build, Progress::streamed())
    }

    /// Cancels every job, and waits for the threads to end.
    pub fn stop(&self) {
        let running = std::mem::take(&mut *lock(&self.running));
        running.iter().filter_map(|running| running.job.upgrade()).for_each(|job| job.0.progress.cancel());
        running.into_iter().for_each(|running| _ = running.thread.join());
    }

    fn spawn(&self, build: Build, progress: Progress) -> Arc<Job> {
        let id = build.id;
        let mut running = lock(&self.running);
        running.extract_if(.., |running| running.thread.is_finished()).for_each(|ended| _ = ended.thread.join());
        let mut same = running.iter().filter(|running| id.is_some() && running.id == id);
        if let Some(job) = same.find_map(|running| running.job.upgrade()) {
            return job;
        }

        let footprint = (build.info.size() - 1, build.info.cell_size());
        let job = Arc::new(Job(Arc::new(JobState { footprint, progress, ..JobState::default() })));
        let (cache, state) = (self.cache.clone(), job.0.clone());
        let spawned = thread::Builder::new().name("geodesic-terrain".into()).spawn(move || {
            let result = run(build, &cache, &state.progress);
            *lock(&state.result) = Some(result);
            state.finished.notify_all();
        });
        match spawned {
            Ok(thread) => running.push(Running { id, job: Arc::downgrade(&job), thread }),
            Err(error) => return Job::finished(Err(Error::Stopped(format!("no thread could be started: {error}")))),
        }
        job
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        self.stop();
    }
}
