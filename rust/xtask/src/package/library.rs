//! Libraries that load on other people's machines.
//!
//! Zig links them all, on any system. It holds the stubs of every glibc and of Windows' and macOS's C libraries, so no
//! old system or SDK is needed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::platform::{Platform, System};
use crate::{cross, prerequisites, process, workspace};

/// The newest that a library may need is glibc 2.28, as in Debian 10 and RHEL 8.
const GLIBC_MINOR: u32 = 28;
const CRATE: [&str; 4] = ["--locked", "--release", "-p", "geodesic-godot"];

/// Builds a platform's library into `folder`.
pub fn build(platform: Platform, folder: &Path) -> Result<PathBuf> {
    let is_host = Platform::host().is_ok_and(|host| host == platform);
    let output = match platform.system {
        System::Windows => with_zig(platform, platform.targets[0], "")?,
        System::Linux if is_host => relink(platform)?,
        System::Linux => with_zig(platform, platform.targets[0], &format!(".2.{GLIBC_MINOR}"))?,
        System::MacOs => with_zig(platform, "universal2-apple-darwin", "")?,
    };
    let (built, library) = (output.join("release").join(platform.cargo_library()), folder.join(platform.library()));
    fs::create_dir_all(folder)?;
    fs::copy(&built, &library).with_context(|| format!("cannot copy {}", built.display()))?;
    Ok(library)
}

/// Fails if a Linux library needs too new a glibc.
pub fn check_glibc(library: &[u8]) -> Result<()> {
    let minor =
        |name: &[u8]| str::from_utf8(name.strip_prefix(b"GLIBC_2.")?).ok()?.split('.').next()?.parse::<u32>().ok();
    // The names of the versions that it needs are among its strings.
    let newest = library.split(|&byte| byte == 0).filter_map(minor).max().context("it is not linked against glibc")?;
    ensure!(newest <= GLIBC_MINOR, "it needs glibc 2.{newest}; `cargo xtask library` makes one for 2.{GLIBC_MINOR}");
    Ok(())
}

/// Returns the folder that holds `release`, here and below.
fn with_zig(platform: Platform, target: &str, glibc: &str) -> Result<PathBuf> {
    let mut cargo = cross::cargo_for(platform.targets)?;
    use_zig(&mut cargo)?;
    cargo.env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS", "-Clink-arg=rust/godot/exports.def");
    // Zig leaves no room after a Mach-O header, and `codesign` needs some there for its load command.
    for processor in ["AARCH64", "X86_64"] {
        cargo.env(format!("CARGO_TARGET_{processor}_APPLE_DARWIN_RUSTFLAGS"), "-Clink-arg=-Wl,-headerpad,0x1000");
    }
    process::run_as_progress(cargo.arg("zigbuild").args(CRATE).args(["--target", &format!("{target}{glibc}")]))?;
    Ok(cross::output().join(target))
}

/// Symbols get their versions only when they are linked, so this shares all but its last crate with `cargo xtask build`.
fn relink(platform: Platform) -> Result<PathBuf> {
    let target = platform.targets[0].replace("-unknown", "");
    let linker = workspace::target().join(format!("link-{target}.2.{GLIBC_MINOR}"));
    fs::create_dir_all(workspace::target())?;
    fs::write(&linker, format!("#!/bin/sh\nexec cargo-zigbuild zig cc -- -target {target}.2.{GLIBC_MINOR} \"$@\"\n"))?;
    process::run(Command::new("chmod").arg("+x").arg(&linker))?;
    let mut cargo = workspace::cargo();
    use_zig(&mut cargo)?;
    process::run_as_progress(
        cargo.arg("rustc").args(CRATE).args(["--", "-C"]).arg(format!("linker={}", linker.display())),
    )?;
    Ok(workspace::target())
}

fn use_zig(cargo: &mut Command) -> Result<()> {
    let programs = prerequisites::zig()?;
    cargo.env("CARGO_ZIGBUILD_PYTHON_PATH", programs.join("python"));
    process::prepend_to_path(cargo, programs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_is_judged_by_the_newest_glibc_that_it_names() {
        let verdict = |strings: &str| check_glibc(strings.as_bytes()).map_err(|error| error.to_string());
        assert_eq!(verdict("\0GLIBC_2.2.5\0GLIBC_2.28\0GLIBC_2.9\0GCC_4.2.0\0"), Ok(()));
        assert!(verdict("\0GLIBC_2.3\0GLIBC_2.34\0GLIBC_2.17\0").unwrap_err().contains("needs glibc 2.34"));
        assert!(verdict("\0not a library\0").is_err());
    }
}
