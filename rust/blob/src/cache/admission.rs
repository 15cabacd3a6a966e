//! The admission policy of the disk: which built blobs are worth a file.
//!
//! Nothing says how long a new blob will live, so it is written at once. When blobs of one kind keep dying young, frame
//! after frame, the game is making them in passing. Their files are then deleted, and a new blob of that kind is written
//! only after it has clearly outlived them.

use std::any::Any;
use std::collections::{HashMap, VecDeque};
use std::sync::Weak;
use std::time::Duration;

use crate::{Anchor, BlobId, Disk};

/// A blob that is freed sooner than this is short-lived.
const SHORT_LIFE: Duration = Duration::from_secs(30);
/// A kind is churning while short-lived blobs of it were freed in so many frames of the window. Frames are counted
/// rather than blobs, because a loader may build, use and free any number in one frame.
const CHURN_FRAMES: usize = 8;
const WINDOW: Duration = Duration::from_secs(300);
const LEAST_DELAY: Duration = Duration::from_secs(1);

/// A build that is slower than both of these always gets a file. The rate bounds what a busy factory can write.
const SLOW_BUILD: Duration = Duration::from_millis(10);
const SLOW_BYTES_A_SECOND: f64 = 2e6;

/// Whether a build took so long that its result is worth keeping however briefly it is held.
pub(crate) fn is_slow(build: Duration, bytes: impl FnOnce() -> usize) -> bool {
    build >= SLOW_BUILD && bytes() as f64 <= build.as_secs_f64() * SLOW_BYTES_A_SECOND
}

/// A blob that has no file yet, and the function that writes one of its type.
pub(crate) struct Unwritten {
    pub blob: Weak<dyn Any + Send + Sync>,
    pub write: fn(&Disk, &Anchor),
}

#[derive(Default)]
pub(crate) struct Admission {
    /// The game's time, and the number of its frame.
    now: Duration,
    frame: u64,
    kinds: HashMap<&'static str, Kind>,
    /// The live blobs that may yet turn out to be short-lived.
    young: HashMap<BlobId, Young>,
}

struct Young {
    kind: &'static str,
    born: Duration,
    is_written: bool,
}

#[derive(Default)]
struct Kind {
    /// The latest frames in which a short-lived blob was freed, oldest first.
    deaths: VecDeque<Deaths>,
    /// With when each was built, oldest first.
    waiting: VecDeque<(Duration, BlobId, Unwritten)>,
}

struct Deaths {
    frame: u64,
    time: Duration,
    longest_life: Duration,
    /// Those that left a file.
    files: Vec<BlobId>,
}

/// What is to be done in the folder.
#[derive(Default)]
pub(crate) struct Verdicts {
    pub delete: Vec<BlobId>,
    pub write: Vec<Unwritten>,
}

impl Kind {
    fn is_churning(&self) -> bool {
        self.deaths.len() >= CHURN_FRAMES
    }

    /// How long a new blob must live to be written.
    fn delay(&self) -> Duration {
        let longest = self.deaths.iter().map(|deaths| deaths.longest_life).max().filter(|_| self.is_churning());
        longest.map_or(Duration::ZERO, |life| (2 * life).clamp(LEAST_DELAY, SHORT_LIFE))
    }
}

impl Admission {
    /// Takes note of a blob that has just been built, and returns whether to write it now.
    pub fn admit(&mut self, id: BlobId, kind: &'static str, blob: Unwritten) -> bool {
        let state = self.kinds.entry(kind).or_default();
        let is_written = !state.is_churning();
        if !is_written {
            state.waiting.push_back((self.now, id, blob));
        }
        self.young.insert(id, Young { kind, born: self.now, is_written });
        is_written
    }

    /// A file that has been read, or that was asked for, is not deleted.
    pub fn keep(&mut self, id: BlobId) {
        self.young.remove(&id);
        for deaths in self.kinds.values_mut().flat_map(|kind| &mut kind.deaths) {
            deaths.files.retain(|&file| file != id);
        }
    }

    pub fn note_freed(&mut self, id: BlobId) {
        let Some(Young { kind, born, is_written }) = self.young.remove(&id) else { return };
        let (life, state) = (self.now - born, self.kinds.entry(kind).or_default());
        if life >= SHORT_LIFE {
            return;
        }
        if state.deaths.back().is_none_or(|deaths| deaths.frame != self.frame) {
            state.deaths.push_back(Deaths { frame: self.frame, time: self.now, longest_life: life, files: Vec::new() });
        }
        if let Some(deaths) = state.deaths.back_mut() {
            deaths.longest_life = deaths.longest_life.max(life);
            deaths.files.extend(is_written.then_some(id));
        }
    }

    /// Ends a frame that took `elapsed`.
    pub fn advance(&mut self, elapsed: Duration) -> Verdicts {
        (self.now, self.frame) = (self.now.saturating_add(elapsed), self.frame + 1);
        let mut verdicts = Verdicts::default();
        for kind in self.kinds.values_mut() {
            kind.deaths.retain(|deaths| self.now - deaths.time < WINDOW);
            if kind.is_churning() {
                verdicts.delete.extend(kind.deaths.iter_mut().flat_map(|deaths| deaths.files.drain(..)));
                kind.deaths.drain(..kind.deaths.len() - CHURN_FRAMES);
            }
            let delay = kind.delay();
            while let Some((_, id, blob)) = kind.waiting.pop_front_if(|(born, ..)| self.now - *born >= delay) {
                if let Some(young) = self.young.get_mut(&id).filter(|_| blob.blob.strong_count() > 0) {
                    young.is_written = true;
                    verdicts.write.push(blob);
                }
            }
            // A weak handle keeps the allocation of a freed blob.
            kind.waiting.retain(|(.., blob)| blob.blob.strong_count() > 0);
        }
        verdicts
    }
}
