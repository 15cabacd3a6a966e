//! The tools that the checks need beyond Rust and Godot.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};

use crate::engine::{self, Screen, debian};
use crate::{process, workspace};

/// Pinned, because the formatter's output changes between versions.
const GDTOOLKIT_VERSION: &str = "4.5.0";
/// Both as their makers publish them on PyPI.
const ZIG: [&str; 2] = ["cargo-zigbuild==0.24.1", "ziglang==0.15.2"];

static APT: Mutex<()> = Mutex::new(());

/// A program of gdtoolkit (`gdlint` or `gdformat`): from `PATH`, else from a Python environment in the cache.
pub fn gdtoolkit(program: &str) -> Result<PathBuf> {
    let is_pinned = |path: &PathBuf| {
        process::stdout_of(Command::new(path).arg("--version")).is_some_and(|reply| reply.ends_with(GDTOOLKIT_VERSION))
    };
    if let Some(path) = process::on_path(program).filter(is_pinned) {
        return Ok(path);
    }
    let requirement = format!("gdtoolkit=={GDTOOLKIT_VERSION}");
    let programs = python_programs(&[&requirement])
        .with_context(|| format!("install {requirement} yourself and put {program} on PATH"))?;
    Ok(programs.join(format!("{program}{EXE_SUFFIX}")))
}

/// The folder that holds `cargo-zigbuild`, and a Python that runs Zig.
pub fn zig() -> Result<PathBuf> {
    python_programs(&ZIG).context("cannot install Zig, which links the libraries")
}

/// The programs' folder of a Python environment in the cache that has these packages.
fn python_programs(requirements: &[&str]) -> Result<PathBuf> {
    let cache = workspace::cache()?;
    let _lock = workspace::lock(&cache)?;
    let environment = cache.join(requirements.join("-").replace("==", "-"));
    let programs = environment.join(if cfg!(windows) { "Scripts" } else { "bin" });
    let (own_python, is_whole) = (programs.join(format!("python{EXE_SUFFIX}")), environment.join("whole"));
    if !is_whole.is_file() || process::stdout_of(Command::new(&own_python).args(["-m", "pip", "--version"])).is_none() {
        eprintln!("Installing {} into {}", requirements.join(" and "), environment.display());
        process::run_as_progress(Command::new(python()?).args(["-m", "venv", "--clear"]).arg(&environment))?;
        let mut pip = Command::new(own_python);
        process::run_as_progress(pip.args(["-m", "pip", "install", "--disable-pip-version-check"]).args(requirements))?;
        std::fs::write(is_whole, "")?;
    }
    Ok(programs)
}

/// Somewhere to open a window. Xvfb comes first, because it is the same on every machine and steals no focus.
pub fn window() -> Result<Screen> {
    // Another job may be half way through installing it.
    drop(APT.lock());
    if cfg!(target_os = "linux") && ["xvfb-run", "xauth"].into_iter().all(|name| process::on_path(name).is_some()) {
        return Ok(Screen::Xvfb);
    }
    if engine::has_display() {
        return Ok(Screen::Desktop);
    }
    // After Xvfb come the libraries that Godot loads to draw on it, which a server usually lacks as well.
    let packages = "xvfb xauth libgl1 libgl1-mesa-dri libxcursor1 libxi6 libxinerama1 libxkbcommon0 libxrandr2";
    install("Xvfb and xauth", packages).context("there is no display")?;
    Ok(Screen::Xvfb)
}

/// Not the program of the same name in moreutils.
pub fn gnu_parallel() -> Result<PathBuf> {
    let is_gnu = |path: &PathBuf| {
        process::stdout_of(Command::new(path).arg("--version")).is_some_and(|reply| reply.starts_with("GNU parallel"))
    };
    let find = || process::on_path("parallel").filter(is_gnu);
    if find().is_none() {
        install("GNU parallel", "parallel")?;
    }
    find().context("the parallel on PATH is not GNU's")
}

/// A Python that can make virtual environments.
fn python() -> Result<&'static str> {
    let find = || {
        let works =
            |name: &&str| process::stdout_of(Command::new(name).args(["-c", "import ensurepip, venv"])).is_some();
        ["python3", "python"].into_iter().find(works)
    };
    if find().is_none() {
        install("Python 3 with its venv module", "python3 python3-venv")?;
    }
    find().context("the python3 on PATH cannot make a virtual environment; install its venv module")
}

/// Installs Debian packages when that takes no password, and otherwise says what to install.
pub fn install(what: &str, packages: &str) -> Result<()> {
    let advice = format!("install {what} (on Debian or Ubuntu: sudo apt-get install {packages})");
    let is_root = process::stdout_of(Command::new("id").arg("-u")).is_some_and(|user| user == "0");
    ensure!(is_root && debian::is_this_system(), advice);
    // Only one apt can run at a time.
    let _lock = APT.lock();
    eprintln!("Installing {packages}");
    let mut apt = Command::new("apt-get");
    apt.env("DEBIAN_FRONTEND", "noninteractive").args(["-q", "install", "-y", "--no-install-recommends"]);
    process::run_as_progress(Command::new("apt-get").args(["-q", "update"]))
        .and_then(|()| process::run_as_progress(apt.args(packages.split(' '))))
        .context(advice)
}
