//! Finding Godot, fetching it if there is none, and starting it.

mod data_folder;
pub mod debian;
mod official;
mod renderer;
mod run;
mod vulkan;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use self::official::{ChecksumMismatch, Release};
pub use self::renderer::Renderer;
pub use self::run::{Screen, ensure_clean, fault, fault_besides_tests};
use crate::process::{self, Outcome};
use crate::workspace;

/// The major and minor version that the tests and the samples are written for.
const OLDEST: (u32, u32) = (4, 6);
const BRING_YOUR_OWN: &str = "install Godot 4.6 or later and set GODOT to its executable";

/// A Godot executable that has been seen to run and is recent enough.
pub struct Engine {
    path: PathBuf,
}

impl Engine {
    /// Looks at `$GODOT`, then `PATH`, then the cache, which is filled if it is empty.
    pub fn find() -> Result<Self> {
        if let Some(named) = workspace::path_variable("GODOT") {
            let bare_name = named.to_str().filter(|_| named.components().count() == 1);
            let path = bare_name.and_then(process::on_path).unwrap_or(named);
            return Self::at(&path).context("GODOT must name the executable of Godot 4.6 or later; fix it or unset it");
        }
        for path in ["godot", "godot4"].into_iter().filter_map(process::on_path) {
            match Self::at(&path) {
                Ok(engine) => return Ok(engine),
                Err(error) => eprintln!("Passing over a Godot on PATH: {error:#}"),
            }
        }
        let cache = workspace::cache()?;
        Self::at(&fetch(&cache)?)
            .with_context(|| format!("delete {} to fetch Godot afresh, or {BRING_YOUR_OWN}", cache.display()))
    }

    fn at(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path)?;
        let reply = process::record(Command::new(&path).args(["--headless", "--version"]), Duration::from_secs(30))?;
        ensure!(reply.outcome == Outcome::Success, "{} does not run: {}", path.display(), reply.log.trim());
        check_version(&reply.log).with_context(|| path.display().to_string())?;
        Ok(Self { path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The template from which this engine makes a game's executable, if it lies beside it as Debian's does.
    pub fn release_template(&self) -> Option<PathBuf> {
        Some(self.path.canonicalize().ok()?.with_file_name(debian::RELEASE_TEMPLATE)).filter(|path| path.is_file())
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.env("GODOT_SILENCE_ROOT_WARNING", "1");
        command
    }
}

/// Whether a window can be opened without Xvfb.
pub fn has_display() -> bool {
    cfg!(any(windows, target_os = "macos"))
        || ["DISPLAY", "WAYLAND_DISPLAY"].into_iter().any(|name| workspace::path_variable(name).is_some())
}

fn check_version(reply: &str) -> Result<()> {
    let version = reply.lines().find_map(|line| {
        let mut numbers = line.trim().split('.').map(|part| part.parse::<u32>().ok());
        Some((numbers.next()??, numbers.next()??))
    });
    let (major, minor) = version.context("it did not print a Godot version")?;
    ensure!((major, minor) >= OLDEST, "it is Godot {major}.{minor}, older than {}.{}", OLDEST.0, OLDEST.1);
    Ok(())
}

fn fetch(cache: &Path) -> Result<PathBuf> {
    let _lock = workspace::lock(cache)?;
    let official_folder = cache.join(format!("godot-{}", official::VERSION));
    let debian_folder = cache.join("godot-debian");
    let release = Release::for_this_machine();
    let cached = release.iter().map(|release| release.executable(&official_folder));
    if let Some(path) = cached.chain([debian::executable(&debian_folder)]).find(|path| path.is_file()) {
        return Ok(path);
    }
    let error = match release.and_then(|release| release.install(&official_folder)) {
        Ok(path) => return Ok(path),
        // A wrong file is not an outage, and must not be hidden by a fallback.
        Err(error) if error.is::<ChecksumMismatch>() => return Err(error),
        Err(error) => error,
    };
    if !debian::is_this_system() {
        bail!("cannot fetch Godot ({error:#}); check the connection, or {BRING_YOUR_OWN}");
    }
    eprintln!("The official release is out of reach ({error:#}); using Debian's package");
    debian::install(&debian_folder).with_context(|| format!("cannot unpack Debian's Godot either; {BRING_YOUR_OWN}"))
}

/// Fills a folder beside `destination` and renames it, so that an interrupted install is never taken for a whole one.
fn install_atomically(destination: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let parent = destination.parent().context("an engine cannot be installed at the top of a file system")?;
    // The cache is locked, so a folder of this name can only be what an interrupted run left.
    let staging = parent.join("partial");
    workspace::remove_folder(&staging)?;
    fs::create_dir(&staging)?;
    let outcome = fill(&staging).and_then(|()| {
        workspace::remove_folder(destination)?;
        fs::rename(&staging, destination).with_context(|| format!("cannot create {}", destination.display()))
    });
    outcome.and(workspace::remove_folder(&staging))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_install_clears_away_an_interrupted_one() {
        let cache = tempfile::tempdir().unwrap();
        let folder = cache.path().join("godot");
        fs::create_dir_all(cache.path().join("partial/stale")).unwrap();
        install_atomically(&folder, |staging| Ok(fs::write(staging.join("engine"), "")?)).unwrap();
        assert_eq!(workspace::entries(&folder).unwrap(), [folder.join("engine")]);
        assert_eq!(workspace::entries(cache.path()).unwrap(), [folder]);
    }

    #[test]
    fn versions_from_4_6_on_are_accepted() {
        for reply in ["4.6.stable.official.89cea1439", "A warning.\n4.6.3.stable.debian\n", "4.10.dev1", "5.0.beta"] {
            assert!(check_version(reply).is_ok(), "{reply}");
        }
    }

    #[test]
    fn older_versions_and_other_programs_are_refused_with_the_reason() {
        let reason = |reply| check_version(reply).unwrap_err().to_string();
        assert_eq!(reason("4.5.stable.official"), "it is Godot 4.5, older than 4.6");
        assert_eq!(reason("3.6.1.stable"), "it is Godot 3.6, older than 4.6");
        assert_eq!(reason("true (GNU coreutils) 9.1"), "it did not print a Godot version");
    }
}
