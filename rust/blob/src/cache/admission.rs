//! The admission policy of the disk: which built blobs are worth a file.
//!
//! Nothing says how long a new blob will live, so it is written at once. When blobs of one kind are freed soon after
//! they are built, frame after frame, the game is using them as temporaries. Their files are then deleted, and a new
//! blob of that kind is written only after it has lived clearly longer than they did.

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
const MIN_DELAY: Duration = Duration::from_secs(1);

/// A build that is slower than both of these always gets a file. The rate bounds what a busy factory can write.
const SLOW_BUILD: Duration = Duration::from_millis(10);
const SLOW_BYTES_PER_SECOND: f64 = 2e6;

/// Whether a build took so long that its result is worth keeping however briefly it is held.
pub(crate) fn is_slow(build: Duration, bytes: impl FnOnce() -> usize) -> bool {
    build >= SLOW_BUILD && bytes() as f64 <= build.as_secs_f64() * SLOW_BYTES_PER_SECOND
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
    kinds: HashMap<&'static str, KindState>,
    /// The live blobs that may yet turn out to be short-lived.
    recent: HashMap<BlobId, RecentBlob>,
}

struct RecentBlob {
    kind: &'static str,
    built_at: Duration,
    is_written: bool,
}

#[derive(Default)]
struct KindState {
    /// The latest frames in which a short-lived blob was freed, oldest first.
    freed: VecDeque<FreedInFrame>,
    /// With when each was built, oldest first.
    waiting: VecDeque<(Duration, BlobId, Unwritten)>,
}

struct FreedInFrame {
    frame: u64,
    time: Duration,
    longest_life: Duration,
    /// Those that left a file.
    files: Vec<BlobId>,
}

/// What is to be done in the folder.
#[derive(Default)]
pub(crate) struct DiskActions {
    pub delete: Vec<BlobId>,
    pub write: Vec<Unwritten>,
}

impl KindState {
    fn is_churning(&self) -> bool {
        self.freed.len() >= CHURN_FRAMES
    }

    /// How long a new blob must live to be written.
    fn delay(&self) -> Duration {
        let longest = self.freed.iter().map(|freed| freed.longest_life).max().filter(|_| self.is_churning());
        longest.map_or(Duration::ZERO, |life| (2 * life).clamp(MIN_DELAY, SHORT_LIFE))
    }
}

impl Admission {
    /// Records a blob that has just been built, and returns whether to write it now.
    pub fn admit(&mut self, id: BlobId, kind: &'static str, blob: Unwritten) -> bool {
        let state = self.kinds.entry(kind).or_default();
        let is_written = !state.is_churning();
        if !is_written {
            state.waiting.push_back((self.now, id, blob));
        }
        self.recent.insert(id, RecentBlob { kind, built_at: self.now, is_written });
        is_written
    }

    /// A file that has been read, or that was asked for, is not deleted.
    pub fn keep(&mut self, id: BlobId) {
        self.recent.remove(&id);
        for freed in self.kinds.values_mut().flat_map(|kind| &mut kind.freed) {
            freed.files.retain(|&file| file != id);
        }
    }

    pub fn record_freed(&mut self, id: BlobId) {
        let Some(RecentBlob { kind, built_at, is_written }) = self.recent.remove(&id) else { return };
        let (life, state) = (self.now - built_at, self.kinds.entry(kind).or_default());
        if life >= SHORT_LIFE {
            return;
        }
        if state.freed.back().is_none_or(|freed| freed.frame != self.frame) {
            state.freed.push_back(FreedInFrame {
                frame: self.frame,
                time: self.now,
                longest_life: life,
                files: Vec::new(),
            });
        }
        if let Some(freed) = state.freed.back_mut() {
            freed.longest_life = freed.longest_life.max(life);
            freed.files.extend(is_written.then_some(id));
        }
    }

    /// Ends a frame that took `elapsed`.
    pub fn advance(&mut self, elapsed: Duration) -> DiskActions {
        (self.now, self.frame) = (self.now.saturating_add(elapsed), self.frame + 1);
        let mut actions = DiskActions::default();
        for kind in self.kinds.values_mut() {
            kind.freed.retain(|freed| self.now - freed.time < WINDOW);
            if kind.is_churning() {
                actions.delete.extend(kind.freed.iter_mut().flat_map(|freed| freed.files.drain(..)));
                kind.freed.drain(..kind.freed.len() - CHURN_FRAMES);
            }
            let delay = kind.delay();
            while let Some((_, id, blob)) = kind.waiting.pop_front_if(|(built_at, ..)| self.now - *built_at >= delay) {
                if let Some(recent) = self.recent.get_mut(&id).filter(|_| blob.blob.strong_count() > 0) {
                    recent.is_written = true;
                    actions.write.push(blob);
                }
            }
            // A weak handle keeps the allocation of a freed blob.
            kind.waiting.retain(|(.., blob)| blob.blob.strong_count() > 0);
        }
        actions
    }
}
