//! Building for aarch64 Linux on another processor, and running the result under `qemu-user`.

use std::env;
use std::path::Path;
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
pub fn cargo() -> Result<Command> {
    ensure!(cfg!(target_os = "linux"), "qemu-user runs only on Linux");
    ensure_system_tools()?;
    let mut command = cargo_with_target()?;
    // A folder of its own, since another compiler would make Cargo build the host's dependencies afresh.
    command.env("CARGO_TARGET_DIR", workspace::target().join("aarch64")).env("CARGO_BUILD_TARGET", TARGET);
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

/// The user's own toolchain if it has the target or rustup can add it, and otherwise conda-forge's, in the cache.
fn cargo_with_target() -> Result<Command> {
    let own_rustc = workspace::path_variable("RUSTC").unwrap_or_else(|| "rustc".into());
    if has_target(&own_rustc) {
        return Ok(workspace::cargo());
    }
    let cache = workspace::cache()?;
    let _lock = workspace::lock(&cache)?;
    let environment = cache.join(format!("rust-{CONDA_RUST}-aarch64"));
    let programs = environment.join("bin");
    let rustc = programs.join("rustc");
    if !has_target(&rustc) {
        if add_with_rustup() && has_target(&own_rustc) {
            return Ok(workspace::cargo());
        }
        install_from_conda_forge(&environment)?;
    }
    let mut command = workspace::cargo_at(programs.join("cargo"));
    // That compiler links build scripts with the C compiler that lies beside it.
    let inherited = env::var_os("PATH").unwrap_or_default();
    let search_path = env::join_paths([programs].into_iter().chain(env::split_paths(&inherited)))?;
    command.env("RUSTC", rustc).env("PATH", search_path);
    Ok(command)
}

fn has_target(rustc: &Path) -> bool {
    let mut command = Command::new(rustc);
    command.current_dir(workspace::root()).args(["--print", "target-libdir", "--target", TARGET]);
    process::answer(&mut command).is_some_and(|folder| Path::new(&folder).is_dir())
}

fn add_with_rustup() -> bool {
    eprintln!("Asking rustup for {TARGET}");
    process::answer(Command::new("rustup").current_dir(workspace::root()).args(["target", "add", TARGET])).is_some()
}

fn install_from_conda_forge(environment: &Path) -> Result<()> {
    let advice = format!("Rust has no standard library for aarch64, and `rustup target add {TARGET}` failed");
    let micromamba = process::on_path("micromamba")
        .with_context(|| format!("{advice}; make that work, or put micromamba on PATH to use conda-forge's Rust"))?;
    eprintln!("Installing Rust {CONDA_RUST} from conda-forge into {}", environment.display());
    // An environment holds its own path, so it cannot be made elsewhere and renamed. This may be half of one.
    workspace::remove_folder(environment)?;
    let mut command = Command::new(micromamba);
    command.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"]);
    command.arg(environment).args([format!("rust={CONDA_RUST}"), format!("rust-std-{TARGET}={CONDA_RUST}")]);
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
