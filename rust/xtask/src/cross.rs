//! Building for other platforms, and running aarch64 Linux programs under `qemu-user`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{prerequisites, process, workspace};

const TARGET: &str = "aarch64-unknown-linux-gnu";
const LINKER: &str = "aarch64-linux-gnu-gcc";
const EMULATOR: &str = "qemu-aarch64";
/// Where Debian puts the target's C library.
const C_LIBRARY: &str = "/usr/aarch64-linux-gnu";
/// The workspace's `rust-version`, in full.
const CONDA_RUST: &str = "1.94.0";

/// A Cargo whose `test` builds for aarch64 and runs under the emulator, or the reason why there can be none.
pub fn emulating_cargo() -> Result<Command> {
    ensure!(cfg!(target_os = "linux"), "qemu-user runs only on Linux");
    ensure_system_tools()?;
    let mut command = cargo_for(&[TARGET])?;
    command.env("CARGO_BUILD_TARGET", TARGET);
    command.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", LINKER);
    command.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER", format!("{EMULATOR} -L {C_LIBRARY}"));
    Ok(command)
}

fn ensure_system_tools() -> Result<()> {
    let has_programs = [LINKER, EMULATOR].into_iter().all(|name| process::on_path(name).is_some());
    if has_programs && Path::new(C_LIBRARY).join("lib/Scrt1.o").is_file() {
        return Ok(());
    }
    let packages = "gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user";
    prerequisites::install("a C toolchain for aarch64 and qemu-user", packages)
}

/// Where [`cargo_for`] builds. Another compiler would make Cargo build the host's dependencies afresh.
pub fn output() -> PathBuf {
    workspace::target().join("cross")
}

/// The user's own Cargo if it has the targets or rustup can add them, and otherwise conda-forge's, in the cache.
pub fn cargo_for(targets: &[&str]) -> Result<Command> {
    let mut command = toolchain_with(targets)?;
    command.env("CARGO_TARGET_DIR", output());
    Ok(command)
}

fn toolchain_with(targets: &[&str]) -> Result<Command> {
    let own_rustc = workspace::path_variable("RUSTC").unwrap_or_else(|| "rustc".into());
    let has_all = |rustc: &Path| targets.iter().all(|target| has_target(rustc, target));
    if has_all(&own_rustc) {
        return Ok(workspace::cargo());
    }
    let cache = workspace::cache()?;
    let _lock = workspace::lock(&cache)?;
    let environment = cache.join(format!("rust-{CONDA_RUST}"));
    let programs = environment.join("bin");
    let rustc = programs.join("rustc");
    if !has_all(&rustc) {
        // Once rustup has failed and conda-forge has served, it is not waited for again.
        if !rustc.is_file() && add_with_rustup(targets) && has_all(&own_rustc) {
            return Ok(workspace::cargo());
        }
        install_from_conda_forge(&environment, targets)?;
    }
    let mut command = workspace::cargo_at(programs.join("cargo"));
    // That compiler links build scripts with the C compiler that lies beside it.
    process::prepend_to_path(command.env("RUSTC", rustc), programs)?;
    Ok(command)
}

fn has_target(rustc: &Path, target: &str) -> bool {
    let mut command = Command::new(rustc);
    command.current_dir(workspace::root()).args(["--print", "target-libdir", "--target", target]);
    process::stdout_of(&mut command).is_some_and(|folder| Path::new(&folder).is_dir())
}

fn add_with_rustup(targets: &[&str]) -> bool {
    eprintln!("Asking rustup for {}", targets.join(" and "));
    let mut rustup = Command::new("rustup");
    process::stdout_of(rustup.current_dir(workspace::root()).args(["target", "add"]).args(targets)).is_some()
}

fn install_from_conda_forge(environment: &Path, targets: &[&str]) -> Result<()> {
    let advice = format!("Rust lacks a standard library, and `rustup target add {}` failed", targets.join(" "));
    let micromamba = process::on_path("micromamba")
        .with_context(|| format!("{advice}; make that work, or put micromamba on PATH to use conda-forge's Rust"))?;
    eprintln!("Installing Rust {CONDA_RUST} from conda-forge into {}", environment.display());
    let is_whole = process::stdout_of(Command::new(environment.join("bin/cargo")).arg("--version")).is_some();
    if !is_whole {
        // An environment holds its own path, so it cannot be made elsewhere and renamed. This may be half of one.
        workspace::remove_folder(environment)?;
    }
    let mut command = Command::new(micromamba);
    command.arg(if is_whole { "install" } else { "create" });
    command.args(["--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"]).arg(environment);
    command.arg(format!("rust={CONDA_RUST}")).args(targets.iter().map(|it| format!("rust-std-{it}={CONDA_RUST}")));
    process::run_as_progress(&mut command).with_context(|| format!("{advice}; nor could conda-forge's Rust be had"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conda_forge_s_rust_is_the_oldest_that_builds_the_workspace() {
        assert!(CONDA_RUST.starts_with(env!("CARGO_PKG_RUST_VERSION")));
    }
}
