//! Building the library into `addons/geodesic/`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::platform::Platform;
use crate::project::{self, Project};
use crate::{process, workspace};

/// Builds the optimised addon, connects the workspace's Godot projects to it, and returns its folder.
pub fn build() -> Result<PathBuf> {
    let platform = Platform::host()?;
    process::run(workspace::cargo().args(["build", "--release", "-p", "geodesic-godot"]))?;
    let root = workspace::root();
    let addon = root.join("addons").join("geodesic");
    let built = workspace::target().join("release").join(platform.cargo_library());
    replace(&built, &addon.join("bin").join(platform.library()))?;

    for name in [project::SAMPLE, project::TESTS, project::BENCHES] {
        Project::in_workspace(name).connect_addon()?;
    }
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
