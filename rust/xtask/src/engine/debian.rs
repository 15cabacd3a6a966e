//! Debian's Godot package, for machines that reach a Debian mirror and little else.
//!
//! The package belongs to a newer Debian than most machines run. It is therefore unpacked into a private folder
//! with everything it needs, down to the C library, which takes no root and leaves the system's packages alone.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{process, workspace};

/// The first Debian release that has Godot 4.6.
const SUITE: &str = "forky";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";
pub const RELEASE_TEMPLATE: &str = "godot-template-release";
/// Naming this file in `VK_DRIVER_FILES` gives Vulkan without a GPU.
pub const VULKAN_DRIVER: &str = "lavapipe.json";
/// The editor and export templates; each is also the name of its package.
const PROGRAMS: [&str; 3] = ["godot", "godot-template-debug", RELEASE_TEMPLATE];
/// Godot loads these at run time, and the system's own would not match the private C library.
const DRIVERS: [&str; 6] = ["libgl1", "libegl1", "libgles2", "libglx-mesa0", "libgl1-mesa-dri", "mesa-vulkan-drivers"];

pub fn is_this_system() -> bool {
    Path::new("/etc/debian_version").exists() && process::on_path("apt-get").is_some()
}

pub fn executable(folder: &Path) -> PathBuf {
    folder.join("bin/godot")
}

/// Unpacks the engine as `folder`, which must be absolute, and returns the executable.
pub fn install(folder: &Path) -> Result<PathBuf> {
    super::install_atomically(folder, |staging| {
        let apt = staging.join("apt");
        let packages = download(&apt)?;
        eprintln!("Unpacking {} packages into {}", packages.len(), folder.display());
        for package in packages {
            process::run_as_progress(Command::new("dpkg-deb").arg("-x").arg(package).arg(staging.join("root")))?;
        }
        fs::remove_dir_all(apt)?;
        eprintln!("Pointing Godot at its private libraries");
        relink(staging, folder)?;
        if let Some(driver) = starting_with(&staging.join("root/usr/share/vulkan/icd.d"), "lvp_icd")? {
            fs::copy(driver, staging.join(VULKAN_DRIVER))?;
        }
        Ok(())
    })?;
    Ok(executable(folder))
}

/// Fetches the packages with an apt whose state is in `apt` and which believes that nothing is installed.
fn download(apt: &Path) -> Result<Vec<PathBuf>> {
    let sources = process::stdout_of(Command::new("apt-get").args(["update", "--print-uris"])).unwrap_or_default();
    let mirror = mirror(&sources).context("apt has no Debian mirror configured")?;
    for folder in ["lists/partial", "cache/archives/partial", "sources.d"] {
        fs::create_dir_all(apt.join(folder))?;
    }
    fs::write(apt.join("sources.list"), format!("deb [signed-by={KEYRING}] {mirror} {SUITE} main\n"))?;
    fs::write(apt.join("status"), "")?;
    let private_apt = || {
        let mut command = Command::new("apt-get");
        for (option, path) in [
            ("Dir::Etc::sourcelist", "sources.list"),
            ("Dir::Etc::sourceparts", "sources.d"),
            ("Dir::State::lists", "lists"),
            ("Dir::State::status", "status"),
            ("Dir::Cache", "cache"),
        ] {
            command.arg("-o").arg(format!("{option}={}", apt.join(path).display()));
        }
        command.args(["-q", "-o", "Acquire::Retries=3"]);
        command
    };
    process::run_as_progress(private_apt().arg("update"))?;
    let fetch_only = ["install", "-y", "--download-only", "--no-install-recommends"];
    process::run_as_progress(private_apt().args(fetch_only).args(PROGRAMS).args(DRIVERS).arg("patchelf"))?;
    let mut packages = workspace::entries(&apt.join("cache/archives"))?;
    packages.retain(|path| path.extension().is_some_and(|extension| extension == "deb"));
    Ok(packages)
}

/// The machine's own Debian mirror, from the output of `apt-get update --print-uris`.
fn mirror(sources: &str) -> Option<&str> {
    sources
        .lines()
        .filter_map(|line| Some(line.strip_prefix('\'')?.split_once("/dists/")?.0))
        .find(|address| address.ends_with("/debian") || address.ends_with("/debian.list"))
}

/// Makes the programs in `staging` use the loader and libraries that will be in `destination`.
fn relink(staging: &Path, destination: &Path) -> Result<()> {
    let relative = format!("root/usr/lib/{ARCH}-linux-gnu");
    let (libraries, final_libraries) = (staging.join(&relative), destination.join(&relative));
    let loader = starting_with(&libraries, "ld-linux")?.context("the packages hold no dynamic loader")?;
    // The unpacked patchelf needs the newer C library too, so it is started through that library's loader.
    let patchelf = || {
        let mut command = Command::new(&loader);
        command.arg("--library-path").arg(&libraries).arg(staging.join("root/usr/bin/patchelf"));
        command
    };

    // A library's own RUNPATH would hide the executable's RPATH from that library's dependencies.
    let mut files = workspace::entries(&libraries)?;
    for folder in files.clone() {
        files.extend(workspace::entries(&folder)?);
    }
    for file in files.iter().filter(|file| is_shared_library(file)) {
        if process::stdout_of(patchelf().arg("--print-rpath").arg(file)).is_some_and(|path| !path.is_empty()) {
            process::run_as_progress(patchelf().arg("--remove-rpath").arg(file))?;
        }
    }

    fs::create_dir(staging.join("bin"))?;
    let final_loader = destination.join(loader.strip_prefix(staging)?);
    let search_path = format!("{0}:{0}/pulseaudio", final_libraries.display());
    for name in PROGRAMS {
        let program = staging.join("bin").join(name);
        fs::rename(staging.join("root/usr/bin").join(name), &program)?;
        let mut command = patchelf();
        command.arg("--set-interpreter").arg(&final_loader).args(["--force-rpath", "--set-rpath", &search_path]);
        process::run_as_progress(command.arg(program))?;
    }
    Ok(())
}

fn is_shared_library(path: &Path) -> bool {
    !path.is_symlink() && path.is_file() && path.file_name().is_some_and(|name| name.to_string_lossy().contains(".so"))
}

fn starting_with(folder: &Path, prefix: &str) -> Result<Option<PathBuf>> {
    let matches = |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(prefix));
    Ok(workspace::entries(folder)?.into_iter().find(matches))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mirror_is_the_main_archive_among_apt_s_sources() {
        let others = "'http://vendor.invalid/tools/dists/stable/InRelease' a 0\n\
                      'http://mirror.invalid/debian-security/dists/bookworm-security/InRelease' b 0\n";
        let all = format!("{others}'http://mirror.invalid/debian/dists/bookworm/InRelease' c 0\n");
        assert_eq!(mirror(&all), Some("http://mirror.invalid/debian"));
        assert_eq!(mirror(others), None);
    }
}
