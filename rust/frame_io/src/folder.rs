//! A folder in which a frame's name only ever holds a complete file.
//!
//! A file is written under a temporary name, synced and renamed. Its writer locks it meanwhile, so one that can be
//! locked was left by a process that died. Where locks do not reach between machines the clean-up may delete a live
//! one, and its writer then starts again.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::{comment, exr_file, png_file};

const PREFIX: &str = ".geodesic-";
const SUFFIX: &str = ".partial";

/// How often a write starts again after a failure that may pass.
const RETRIES: usize = 40;
const PAUSE: Duration = Duration::from_millis(50);

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("the folder {0} does not exist")]
    Missing(PathBuf),
    #[error("{0} is not a folder")]
    NotAFolder(PathBuf),
    #[error("the folder {0} cannot be made: {1}")]
    CannotCreate(PathBuf, io::Error),
    #[error("the folder {0} cannot be written to: {1}")]
    Unwritable(PathBuf, io::Error),
    #[error("{0} cannot be written: {1}")]
    Write(PathBuf, io::Error),
}

pub struct OutputFolder {
    path: PathBuf,
}

impl OutputFolder {
    /// Checks that it can be written to, and removes stale temporary files.
    pub fn open(path: &Path, create: bool) -> Result<Self, FolderError> {
        let folder = Self { path: path.to_owned() };
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => {}
            Ok(_) => return Err(FolderError::NotAFolder(folder.path)),
            Err(_) if create => {
                fs::create_dir_all(path).map_err(|error| FolderError::CannotCreate(path.into(), error))?
            }
            Err(error) if error.kind() == ErrorKind::NotFound => return Err(FolderError::Missing(folder.path)),
            Err(error) => return Err(FolderError::Unwritable(folder.path, error)),
        }
        folder.remove_stale_files();
        folder.temporary().map_err(|error| FolderError::Unwritable(path.into(), error))?;
        Ok(folder)
    }

    /// Whether there is a file of this name that is not cut short, as a copy that failed might be.
    pub fn has_complete(&self, name: &str) -> bool {
        let path = self.path.join(name);
        let is_complete = if name.ends_with(".exr") { exr_file::is_complete } else { png_file::is_complete };
        // Opening a pipe would wait for ever.
        path.is_file() && File::open(path).is_ok_and(is_complete)
    }

    /// What [`with_comment`](crate::with_comment) put in a file.
    pub fn comment(&self, name: &str) -> Option<String> {
        comment::read(File::open(Some(self.path.join(name)).filter(|path| path.is_file())?).ok()?)
    }

    /// After an error, whatever had this name is as it was.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<(), FolderError> {
        let path = self.path.join(name);
        let attempt = || {
            let mut partial = self.temporary()?;
            partial.as_file_mut().write_all(bytes)?;
            partial.as_file().sync_all()?;
            partial.persist(&path).map(drop).map_err(|refusal| refusal.error)
        };
        let mut result = attempt();
        for _ in 0..RETRIES {
            match result.as_ref().map_err(io::Error::kind) {
                Err(ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle) => {}
                // Windows replaces no file that is open, as a viewer or a virus scanner may have it for a moment.
                Err(ErrorKind::PermissionDenied) if cfg!(windows) => std::thread::sleep(PAUSE),
                _ => break,
            }
            result = attempt();
        }
        result.map_err(|error| FolderError::Write(path, error))?;
        // Not every system can sync a folder. A rename that is lost only leaves the frame to be rendered again.
        File::open(&self.path).and_then(|folder| folder.sync_all()).ok();
        Ok(())
    }

    /// Deletes the temporary files of processes that have died.
    pub fn remove_stale_files(&self) {
        for entry in fs::read_dir(&self.path).into_iter().flatten().flatten() {
            if entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX))
                && entry.file_type().is_ok_and(|kind| kind.is_file())
                && let Ok(file) = File::open(entry.path())
                && !matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock))
            {
                fs::remove_file(entry.path()).ok();
            }
        }
    }

    fn temporary(&self) -> io::Result<NamedTempFile> {
        // With the usual permissions, which a frame keeps. A plain temporary file is private.
        let partial = tempfile::Builder::new()
            .prefix(PREFIX)
            .suffix(SUFFIX)
            .make_in(&self.path, |path| File::create_new(path))?;
        partial.as_file().try_lock().ok();
        Ok(partial)
    }
}
