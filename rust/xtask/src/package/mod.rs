//! `cargo xtask package`: the zip that users install.

pub mod library;
mod notices;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

use crate::platform::{PLATFORMS, Platform, System};
use crate::{project, workspace};

const ADDON: &str = "addons/geodesic";

/// Builds the platforms' libraries, and zips them with the rest of the addon into `folder`.
pub fn build(platforms: &[Platform], folder: &Path) -> Result<PathBuf> {
    let libraries = tempfile::tempdir()?;
    for platform in platforms {
        library::build(*platform, libraries.path())?;
    }
    assemble(libraries.path(), folder)
}

/// The same, from a folder of libraries that were built before.
pub fn assemble(libraries: &Path, folder: &Path) -> Result<PathBuf> {
    let mut files = read_libraries(libraries)?;
    files.extend(read_sources()?);
    files.push(("THIRD_PARTY_NOTICES.txt".into(), notices::collect()?.into_bytes()));
    files.sort();

    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let path = folder.join(format!("geodesic-{}.zip", env!("CARGO_PKG_VERSION")));
    let partial = path.with_extension("partial");
    let mut zip =
        ZipWriter::new(File::create(&partial).with_context(|| format!("cannot write {}", partial.display()))?);
    for (name, content) in files {
        // With one date for all, the same files give the same zip.
        let options = SimpleFileOptions::default().last_modified_time(DateTime::default());
        let mode = if name.starts_with("bin/") { 0o755 } else { 0o644 };
        zip.start_file(format!("{ADDON}/{name}"), options.unix_permissions(mode))?;
        zip.write_all(&content)?;
    }
    zip.finish()?;
    fs::rename(&partial, &path)?;
    Ok(path)
}

/// Each with its path in the addon, here and below.
fn read_libraries(folder: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    for platform in PLATFORMS.into_iter().filter(|platform| folder.join(platform.library()).is_file()) {
        let content = fs::read(folder.join(platform.library()))?;
        if platform.system == System::Linux {
            library::check_glibc(&content).with_context(|| platform.library())?;
        }
        files.push((format!("bin/{}", platform.library()), content));
    }
    ensure!(!files.is_empty(), "{} holds no library; `cargo xtask library PLATFORM` makes one", folder.display());
    Ok(files)
}

fn read_sources() -> Result<Vec<(String, Vec<u8>)>> {
    let root = workspace::root();
    // Godot would import the manual's pictures, and export them with the user's game.
    let mut files = vec![("docs/.gdignore".to_owned(), Vec::new())];
    let mut add = |name: String, path: PathBuf| {
        fs::read(&path).map(|content| files.push((name, content))).with_context(|| path.display().to_string())
    };
    for name in ["CHANGELOG.md", "LICENSE", "README.md"] {
        add(name.to_owned(), root.join(name))?;
    }
    for (folder, prefix) in [(ADDON, ""), ("docs", "docs/")] {
        for file in project::sources(&root.join(folder))?.iter().filter(|file| !file.starts_with("bin")) {
            add(format!("{prefix}{}", project::with_slashes(file)), root.join(folder).join(file))?;
        }
    }
    Ok(files)
}
