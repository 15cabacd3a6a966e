//! The table of live blobs, and which threads are building the missing ones.

mod admission;
mod handle;
mod stored;

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use admission::{Admission, Unwritten};
pub use handle::{Anchor, AnchorWindow, Blob};
pub use stored::Stored;

use crate::{BlobId, Disk, Payload};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub builds: u64,
    pub memory_hits: u64,
    pub disk_hits: u64,
    pub live_blobs: usize,
    pub live_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BlobError {
    #[error("a live blob with other content has the id {0}, and a blob never changes")]
    Taken(BlobId),
    #[error("the factory of the blob {0} needs that same blob")]
    Cycle(BlobId),
}

/// Clones are the same cache. It starts with no disk.
#[derive(Clone, Default)]
pub struct BlobCache(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// No handle may be dropped under this lock, which the last one takes.
    table: Mutex<Table>,
    /// Notified when a claim ends.
    claim_ended: Condvar,
}

#[derive(Default)]
struct Table {
    live: HashMap<BlobId, Weak<dyn Any + Send + Sync>>,
    /// The thread that is making each missing blob, and the blob that each thread is waiting for.
    builders: HashMap<BlobId, ThreadId>,
    waiting: HashMap<ThreadId, BlobId>,
    /// From the id that a blob had in an earlier release to the one that it has now.
    aliases: HashMap<BlobId, BlobId>,
    disk: Option<Arc<Disk>>,
    admission: Admission,
    stats: Stats,
}

/// Blobs that have lived long enough to be worth a file. Writing them may take longer than a frame.
pub struct PendingWrites {
    disk: Arc<Disk>,
    blobs: Vec<Unwritten>,
}

impl PendingWrites {
    pub fn write(self) {
        for Unwritten { blob, write } in self.blobs {
            blob.upgrade().inspect(|blob| write(&self.disk, &Anchor(blob.clone())));
        }
    }
}

/// The sole right to make a blob. If it is dropped unused, by an error or a panic, a waiting thread takes its turn.
struct Claim<'a> {
    cache: &'a BlobCache,
    id: BlobId,
}

enum Found<'a, T: Payload> {
    Live(Blob<T>),
    Missing(Claim<'a>),
}

impl BlobCache {
    pub fn stats(&self) -> Stats {
        self.table().stats
    }

    pub fn set_disk(&self, disk: Option<Disk>) {
        let mut table = self.table();
        (table.disk, table.admission) = (disk.map(Arc::new), Admission::default());
    }

    /// Tells the cache that a frame of the game has passed, so that it can tell which blobs are short-lived. If this is
    /// never called, every built blob is written.
    #[must_use]
    pub fn advance_frame(&self, elapsed: Duration) -> Option<PendingWrites> {
        let mut table = self.table();
        let (disk, actions) = (table.disk.clone()?, table.admission.advance(elapsed));
        drop(table);
        actions.delete.into_iter().for_each(|id| disk.delete(id));
        (!actions.write.is_empty()).then_some(PendingWrites { disk, blobs: actions.write })
    }

    /// Finds the blob in memory or on disk, or else runs `factory`, once however many threads ask. It is written to
    /// disk unless it seems to be short-lived.
    ///
    /// A factory must not wait in a rayon pool whose other jobs ask for its blob: the waiting thread would start to run
    /// them.
    pub fn get_or_build<T: Stored, E: From<BlobError>>(
        &self,
        id: BlobId,
        factory: impl FnOnce() -> Result<T, E>,
    ) -> Result<Blob<T>, E> {
        let claim = match self.find(id)? {
            Found::Live(blob) => return Ok(self.count(blob, |stats| &mut stats.memory_hits)),
            Found::Missing(claim) => claim,
        };
        if let Some(value) = self.read(id) {
            return Ok(claim.complete(self.count(value, |stats| &mut stats.disk_hits)));
        }
        let started = Instant::now();
        let blob = claim.complete(self.count(factory()?, |stats| &mut stats.builds));
        if self.admits(&blob, started.elapsed()) {
            self.write(&blob);
        }
        Ok(blob)
    }

    /// As [`get_or_build`](Self::get_or_build), without the disk.
    pub fn get_or_build_in_memory<T: Payload, E: From<BlobError>>(
        &self,
        id: BlobId,
        factory: impl FnOnce() -> Result<T, E>,
    ) -> Result<Blob<T>, E> {
        Ok(match self.find(id)? {
            Found::Live(blob) => self.count(blob, |stats| &mut stats.memory_hits),
            Found::Missing(claim) => claim.complete(self.count(factory()?, |stats| &mut stats.builds)),
        })
    }

    /// Stores a value that is already made, under the hash of its content, so that equal ones are held once. It counts
    /// as neither a hit nor a build. If the id has been put to another use, the value gets a blob that is not shared.
    pub fn share<T: Payload>(&self, id: BlobId, value: impl FnOnce() -> T) -> Blob<T> {
        match self.find(id) {
            Ok(Found::Live(blob)) => blob,
            Ok(Found::Missing(claim)) => claim.complete(value()),
            Err(_) => self.allocate(id, value()),
        }
    }

    /// Stores a value under an id chosen by hand, in place of whatever an earlier run left on disk.
    pub fn put<T: Stored + PartialEq>(&self, id: BlobId, value: T) -> Result<Blob<T>, BlobError> {
        match self.find::<T>(id)? {
            Found::Live(blob) if *blob == value => Ok(blob),
            Found::Live(_) => Err(BlobError::Taken(id)),
            Found::Missing(claim) => {
                self.table().admission.keep(id);
                Ok(claim.complete(value)).inspect(|blob| self.write(blob))
            }
        }
    }

    /// The blob, if it is live or on disk, and holds a `T`.
    pub fn try_get<T: Stored>(&self, id: BlobId) -> Option<Blob<T>> {
        if let Some(anchor) = self.anchor(id) {
            return Some(self.count(anchor.handle()?, |stats| &mut stats.memory_hits));
        }
        let renamed = self.table().aliases.get(&id).copied();
        renamed.and_then(|id| self.try_get(id)).or_else(|| {
            let value = self.read(id)?;
            Some(self.count(self.share(id, || value), |stats| &mut stats.disk_hits))
        })
    }

    /// Lets [`try_get`](Self::try_get) find the blob `id` by the id that it had in an earlier release, which saved
    /// states may hold. `id` must be a hash of `former`, so that no chain of aliases is a loop.
    pub fn alias(&self, former: BlobId, id: BlobId) {
        self.table().aliases.insert(former, id);
    }

    /// The blob, of any type, if it is live.
    pub fn anchor(&self, id: BlobId) -> Option<Anchor> {
        self.table().anchor(id)
    }

    /// Called by a blob as it is freed. Its id may already be another's.
    pub(crate) fn unregister(&self, id: BlobId, bytes: usize) {
        let mut table = self.table();
        if table.live.get(&id).is_some_and(|blob| blob.strong_count() == 0) {
            table.live.remove(&id);
            table.admission.record_freed(id);
        }
        table.stats.live_blobs -= 1;
        table.stats.live_bytes -= bytes;
    }

    /// Waits while another thread is making the blob.
    fn find<T: Payload>(&self, id: BlobId) -> Result<Found<'_, T>, BlobError> {
        let me = thread::current().id();
        let mut table = self.table();
        loop {
            if let Some(anchor) = table.anchor(id) {
                drop(table);
                return anchor.handle().map(Found::Live).ok_or(BlobError::Taken(id));
            }
            let Some(&builder) = table.builders.get(&id) else {
                table.builders.insert(id, me);
                return Ok(Found::Missing(Claim { cache: self, id }));
            };
            let awaited = |thread: &ThreadId| table.builders.get(table.waiting.get(thread)?).copied();
            if std::iter::successors(Some(builder), awaited).any(|thread| thread == me) {
                return Err(BlobError::Cycle(id));
            }
            table.waiting.insert(me, id);
            table = self.0.claim_ended.wait(table).unwrap_or_else(PoisonError::into_inner);
            table.waiting.remove(&me);
        }
    }

    fn allocate<T: Payload>(&self, id: BlobId, value: T) -> Blob<T> {
        let blob = Blob::new(self, id, value);
        let stats = &mut self.table().stats;
        stats.live_blobs += 1;
        stats.live_bytes += blob.memory();
        blob
    }

    fn read<T: Stored>(&self, id: BlobId) -> Option<T> {
        let disk = self.table().disk.clone()?;
        T::read(&disk.open(id, T::KIND)?, self).inspect(|_| self.table().admission.keep(id))
    }

    /// Whether to write now a blob whose factory took `build`.
    fn admits<T: Stored>(&self, blob: &Blob<T>, build: Duration) -> bool {
        if self.table().disk.is_none() {
            return false;
        }
        let bytes = || stored::parts(&**blob).map(|part| part.len()).sum();
        let write = |disk: &Disk, anchor: &Anchor| {
            _ = anchor.handle::<T>().map(|blob| disk.write(blob.id(), T::KIND, stored::parts(&*blob)))
        };
        let unwritten = Unwritten { blob: Arc::downgrade(&blob.anchor().0), write };
        admission::is_slow(build, bytes) || self.table().admission.admit(blob.id(), T::KIND, unwritten)
    }

    fn write<T: Stored>(&self, blob: &Blob<T>) {
        let disk = self.table().disk.clone();
        if let Some(disk) = disk {
            disk.write(blob.id(), T::KIND, stored::parts(&**blob));
        }
    }

    fn count<V>(&self, value: V, counter: fn(&mut Stats) -> &mut u64) -> V {
        *counter(&mut self.table().stats) += 1;
        value
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.0.table.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Table {
    fn anchor(&self, id: BlobId) -> Option<Anchor> {
        self.live.get(&id)?.upgrade().map(Anchor)
    }
}

impl Claim<'_> {
    fn complete<T: Payload>(self, value: T) -> Blob<T> {
        let blob = self.cache.allocate(self.id, value);
        let weak = Arc::downgrade(&blob.anchor().0);
        self.cache.table().live.insert(self.id, weak);
        blob
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut table = self.cache.table();
        table.builders.remove(&self.id);
        if !table.waiting.is_empty() {
            self.cache.0.claim_ended.notify_all();
        }
    }
}
