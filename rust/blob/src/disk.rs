//! A folder of blob files that processes share with no lock.
//!
//! A file appears only by a rename, and is checked as it is read, so whatever goes wrong is a miss. That is also why
//! nothing is synced.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use crate::{BlobId, Entry};

const FINISHED: &str = ".blob";
const UNFINISHED: &str = ".part";
/// An unfinished file this old was left by a process that died.
const ABANDONED: Duration = Duration::from_secs(3600);

pub struct Disk {
    folder: PathBuf,
    limit: u64,
    /// How much may be written before the folder is measured again.
    allowance: AtomicU64,
    has_warned: AtomicBool,
}

impl Disk {
    pub const DEFAULT_LIMIT: u64 = 2 << 30;

    /// The folder is made when it is first written to, and is kept within `limit` bytes.
    pub fn new(folder: PathBuf, limit: u64) -> Self {
        Self { folder, limit, allowance: AtomicU64::new(0), has_warned: AtomicBool::new(false) }
    }

    pub(crate) fn open(&self, id: BlobId, kind: &str) -> Option<Entry> {
        // Opening a pipe would block.
        let path = Some(self.path(id)).filter(|path| path.is_file())?;
        let file = File::options().read(true).write(true).open(&path).or_else(|_| File::open(&path)).ok()?;
        // Eviction goes by this time. A read-only folder evicts nothing, and so does not need it.
        file.set_modified(SystemTime::now()).ok();
        Entry::open(file, id, kind)
    }

    pub(crate) fn write<'a>(&self, id: BlobId, kind: &str, parts: impl ExactSizeIterator<Item = Cow<'a, [u8]>>) {
        let _span = tracing::info_span!("write_blob").entered();
        let Err(error) = self.try_write(id, kind, parts) else { return };
        // An id chosen by hand may have had other content.
        self.delete(id);
        if !self.has_warned.swap(true, Ordering::Relaxed) {
            let folder = self.folder.display();
            tracing::warn!("BlobCache cannot write to \"{folder}\", so the next run will build again: {error}.");
        }
    }

    pub(crate) fn delete(&self, id: BlobId) {
        fs::remove_file(self.path(id)).ok();
    }

    fn try_write<'a>(
        &self,
        id: BlobId,
        kind: &str,
        parts: impl ExactSizeIterator<Item = Cow<'a, [u8]>>,
    ) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file =
            tempfile::Builder::new().prefix(&format!("{id}.")).suffix(UNFINISHED).tempfile_in(&self.folder)?;
        let length = Entry::write(file.as_file_mut(), id, kind, parts)?;
        if length > self.limit {
            return Err(io::Error::other(format!("a blob of {length} bytes is more than max_disk_bytes")));
        }
        file.persist(self.path(id))?;
        if self.allowance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(length)).is_err() {
            self.evict(id);
        }
        Ok(())
    }

    /// Once the folder is over its limit, deletes the files used longest ago until an eighth of it is free.
    fn evict(&self, newest: BlobId) {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let Some((id, ending)) = name.to_str().and_then(|name| name.split_at_checked(64)) else { continue };
            let (Some(id), Ok(metadata)) = (BlobId::parse(id), entry.metadata()) else { continue };
            let used = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
            if ending == FINISHED {
                files.push((id == newest, used, metadata.len(), entry.path()));
            } else if ending.ends_with(UNFINISHED) && used.elapsed().is_ok_and(|age| age > ABANDONED) {
                fs::remove_file(entry.path()).ok();
            }
        }
        let mut total: u64 = files.iter().map(|(_, _, length, _)| length).sum();
        let slack = self.limit / 8;
        if total > self.limit {
            files.sort_unstable();
            for (is_newest, _, length, path) in files {
                if total > self.limit - slack && !is_newest && fs::remove_file(path).is_ok() {
                    total -= length;
                }
            }
        }
        // Never more than the slack, since other processes write here too.
        self.allowance.store(self.limit.saturating_sub(total).min(slack), Ordering::Relaxed);
    }

    fn path(&self, id: BlobId) -> PathBuf {
        self.folder.join(format!("{id}{FINISHED}"))
    }
}
