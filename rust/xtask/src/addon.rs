//! Building the library, and the addon that holds it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::platform::Platform;
use crate::project::{self, Project};
use crate::{package, process, workspace};

const QUICK_PROFILE: &str = "quick";

/// Builds the optimised addon, connects the workspace's Godot projects to it, and returns its folder.
pub fn build() -> Result<PathBuf> {
    process::run(workspace::cargo().args(["build", "--release", "-p", "geodesic-godot"]))?;
    install_release(&cargo_output("release")?)
}

/// The same, with the library linked as it is for the zip. Cargo keeps one of the two, so a run that also makes the zip
/// would otherwise compile the binding twice.
pub fn build_as_packaged() -> Result<PathBuf> {
    let scratch = tempfile::tempdir()?;
    install_release(&package::library::build(Platform::host()?, scratch.path())?)
}

fn install_release(library: &Path) -> Result<PathBuf> {
    let addon = install(library)?;
    for name in [project::SAMPLE, project::TESTS, project::BENCHES] {
        Project::in_workspace(name).connect_addon()?;
    }
    Ok(addon)
}

/// Builds a quick library into a copy of the addon under `target`, and returns that copy's folder. It stays out of
/// `addons/geodesic`, because it is slower and may not run on another processor.
pub fn build_quickly() -> Result<PathBuf> {
    process::run(quick_cargo("build").args(["-p", "geodesic-godot"]))?;
    let copy = workspace::target().join(QUICK_PROFILE).join(project::ADDONS);
    project::mirror_scripts(&workspace::root().join(project::ADDONS), &copy)?;
    project::use_quick_addons(copy);
    install(&cargo_output(QUICK_PROFILE)?)
}

/// A Cargo command that compiles vector code for one level, where a release has four.
pub fn quick_cargo(subcommand: &str) -> Command {
    let mut command = workspace::cargo();
    command.args([subcommand, "--profile", QUICK_PROFILE]);
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && is_x86_feature_detected!("bmi2") {
        // `fearless_simd` leaves out the levels below the target's own.
        command.args(["--config", r#"build.rustflags=["-Ctarget-cpu=x86-64-v3", "--cfg=disable_dispatch_avx512"]"#]);
    }
    command
}

fn cargo_output(profile: &str) -> Result<PathBuf> {
    Ok(workspace::target().join(profile).join(Platform::host()?.cargo_library()))
}

fn install(library: &Path) -> Result<PathBuf> {
    let addon = project::addons_folder().join("geodesic");
    replace(library, &addon.join("bin").join(Platform::host()?.library()))?;
    let root = workspace::root();
    replace(&root.join("export_presets.cfg"), &root.join(project::SAMPLE).join("export_presets.cfg"))?;
    Ok(addon)
}

/// Copies by renaming, because writing into a library that a running Godot has mapped crashes it.
/// An unchanged file is left alone, so that an open editor does not reload for nothing.
fn replace(source: &Path, destination: &Path) -> Result<()> {
    let content = fs::read(source).with_context(|| format!("cannot read {}", source.display()))?;
    if fs::read(destination).is_ok_and(|old| old == content) {
        return Ok(());
    }
    let folder = destination.parent().context("the destination has no folder")?;
    fs::create_dir_all(folder)?;
    let partial = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(source, &partial)?;
    partial
        .persist(destination)
        .with_context(|| format!("cannot replace {}; close any Godot that has it open", destination.display()))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_reader_of_the_old_library_is_undisturbed_by_the_new_one() {
        let folder = tempfile::tempdir().unwrap();
        let (built, installed) = (folder.path().join("built"), folder.path().join("bin/installed"));
        fs::write(&built, "old").unwrap();
        replace(&built, &installed).unwrap();
        let reader = fs::File::open(&installed).unwrap();
        fs::write(&built, "new").unwrap();
        replace(&built, &installed).unwrap();
        assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
        assert_eq!(fs::read_to_string(&installed).unwrap(), "new");
        assert_eq!(workspace::entries(&folder.path().join("bin")).unwrap(), [installed]);
    }
}
