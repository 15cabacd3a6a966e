//! Where things are: the checkout, Cargo's output and the per-user cache.

use std::env;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

/// The top of the checkout.
pub fn root() -> PathBuf {
    // The run-time value wins because one target folder may serve several checkouts.
    let manifest = path_variable("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    manifest.ancestors().nth(2).expect("xtask lives in rust/xtask").to_path_buf()
}

/// Cargo's output folder, as an absolute path.
pub fn target() -> PathBuf {
    path_variable("CARGO_TARGET_DIR")
        .and_then(|path| std::path::absolute(path).ok())
        .unwrap_or_else(|| root().join("target"))
}

/// Cargo, set to run at the top of the checkout.
pub fn cargo() -> Command {
    cargo_at(path_variable("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// Like [`cargo`], for another toolchain's.
pub fn cargo_at(program: PathBuf) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root()).env("CARGO_TARGET_DIR", target());
    // `cargo run` describes xtask in these. Build scripts that watch them would rerun on every call.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}

/// The folder for fetched tools, shared by all checkouts. It is created if need be.
pub fn cache() -> Result<PathBuf> {
    let platform_default = if cfg!(windows) {
        path_variable("LOCALAPPDATA")
    } else {
        env::home_dir().map(|home| home.join(if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" }))
    };
    let base = path_variable("XDG_CACHE_HOME")
        .or(platform_default)
        .context("there is no home folder; set XDG_CACHE_HOME to a folder for downloads")?;
    let cache = std::path::absolute(base.join("geodesic"))?;
    fs::create_dir_all(&cache)
        .with_context(|| format!("cannot create {}; set XDG_CACHE_HOME to a writable folder", cache.display()))?;
    Ok(cache)
}

/// Keeps other runs from installing into the cache until the returned file is dropped.
pub fn lock(cache: &Path) -> Result<File> {
    let file = File::create(cache.join("lock"))
        .with_context(|| format!("cannot write to {}; set XDG_CACHE_HOME to a writable folder", cache.display()))?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        eprintln!("Waiting for another run to finish installing into {}", cache.display());
        file.lock()?;
    }
    Ok(file)
}

/// An environment variable's value, where an empty one counts as unset.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// A folder's entries, sorted so that runs repeat. A missing folder has none.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let listing = fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Deletes a folder and all in it, if it is there.
pub fn remove_folder(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(|| format!("cannot delete {}", folder.display()))?;
    }
    Ok(())
}
