//! Folders for Godot's user data, which start each run empty but for their compiled shaders.
//!
//! Godot does not write its shader cache atomically, so a folder serves one run at a time.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::workspace;

/// Godot's names for its caches of shaders and of pipelines.
const SHADER_CACHES: [&str; 2] = ["shader_cache", "vulkan"];

pub struct DataFolder {
    path: PathBuf,
    _lock: File,
}

impl DataFolder {
    /// The first that is free, under `parent`.
    pub fn claim(parent: &Path) -> Result<Self> {
        fs::create_dir_all(parent)?;
        let mut number = 0;
        let lock = loop {
            let lock = File::create(parent.join(format!("{number}.lock")))?;
            match lock.try_lock() {
                Ok(()) => break lock,
                Err(TryLockError::WouldBlock) => number += 1,
                Err(TryLockError::Error(error)) => return Err(error).context("cannot lock a folder for Godot's data"),
            }
        };
        let folder = Self { path: parent.join(number.to_string()), _lock: lock };
        // A run that was killed may have left half a shader.
        if fs::remove_file(folder.marker()).is_err() {
            workspace::remove_folder(&folder.path)?;
        }
        fs::create_dir_all(&folder.path)?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Call this after a run that ended by itself.
    pub fn keep_shaders(self) -> Result<()> {
        remove_all_but_shaders(&self.path)?;
        Ok(fs::write(self.marker(), "")?)
    }

    fn marker(&self) -> PathBuf {
        self.path.with_extension("whole")
    }
}

fn remove_all_but_shaders(folder: &Path) -> Result<()> {
    for path in workspace::entries(folder)? {
        if path.is_symlink() || !path.is_dir() {
            fs::remove_file(&path)?;
        } else if !SHADER_CACHES.iter().any(|name| path.ends_with(name)) {
            remove_all_but_shaders(&path)?;
            if workspace::entries(&path)?.is_empty() {
                fs::remove_dir(&path)?;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILES: [&str; 2] = ["game/shader_cache/scene/a.cache", "game/geodesic/blobs/b.blob"];

    fn claim_and_fill(parent: &Path) -> DataFolder {
        let folder = DataFolder::claim(parent).unwrap();
        for file in FILES.map(|file| folder.path().join(file)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        folder
    }

    #[test]
    fn only_the_shaders_of_a_finished_run_are_kept_and_runs_do_not_share_a_folder() {
        let parent = tempfile::tempdir().unwrap();
        let (finished, killed) = (claim_and_fill(parent.path()), claim_and_fill(parent.path()));
        let paths = [finished.path().to_owned(), killed.path().to_owned()];
        assert_ne!(paths[0], paths[1]);
        finished.keep_shaders().unwrap();
        drop(killed);
        // A program that another test is starting may hold the old locks for a moment.
        for number in 0..2 {
            fs::remove_file(parent.path().join(format!("{number}.lock"))).unwrap();
        }
        let _next = [DataFolder::claim(parent.path()).unwrap(), DataFolder::claim(parent.path()).unwrap()];
        assert_eq!(paths.map(|path| FILES.map(|file| path.join(file).exists())), [[true, false], [false, false]]);
    }
}
