//! Godot projects that use the addon.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::workspace;

pub const SAMPLE: &str = "godot-project";
pub const TESTS: &str = "tests";
pub const BENCHES: &str = "benches";
pub const ADDONS: &str = "addons";

const EXTENSION: &str = "res://addons/geodesic/geodesic.gdextension";

/// Set once this run has built a quick library.
static QUICK_ADDONS: OnceLock<PathBuf> = OnceLock::new();

/// The `addons` folder that this run's projects get.
pub fn addons_folder() -> PathBuf {
    QUICK_ADDONS.get().cloned().unwrap_or_else(|| workspace::root().join(ADDONS))
}

/// Makes [`addons_folder`] give the copy that holds a quick library, for the rest of this run.
pub fn use_quick_addons(folder: PathBuf) {
    QUICK_ADDONS.get_or_init(|| folder);
}

/// A folder with a `project.godot`.
pub struct Project {
    path: PathBuf,
    /// Deletes a scratch copy when it is dropped.
    _scratch: Option<TempDir>,
}

impl Project {
    pub fn in_workspace(name: &str) -> Self {
        Self::at(&workspace::root().join(name))
    }

    pub fn at(path: &Path) -> Self {
        Self { path: path.to_path_buf(), _scratch: None }
    }

    /// A writable copy of `original` in the temporary folder, with the addon in it.
    pub fn scratch_copy(original: &Path) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let path = scratch.path().to_path_buf();
        copy_files(original, &sources(original)?, &path)?;
        let project = Self { path, _scratch: Some(scratch) };
        copy_addons(&project.path)?;
        project.list_extension()?;
        Ok(project)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Gives a project of the workspace the `addons` folder: a link, or a fresh copy where links are not allowed.
    pub fn connect_addon(&self) -> Result<()> {
        fs::create_dir_all(&self.path)?;
        let link = self.path.join(ADDONS);
        let addons = addons_folder();
        // A relative link still holds when the checkout is moved.
        let target = addons.strip_prefix(workspace::root()).map_or(addons.clone(), |it| Path::new("..").join(it));
        if fs::read_link(&link).is_ok_and(|old| old != target) {
            // This removes the link, and not what it leads to.
            fs::remove_dir_all(&link).with_context(|| format!("delete the old link {}", link.display()))?;
        }
        if !link.is_symlink() && link_folder(&target, &link).is_err() {
            copy_addons(&self.path)?;
        }
        self.list_extension()
    }

    /// Godot loads only the extensions in this list, which otherwise takes a run of the editor to write.
    fn list_extension(&self) -> Result<()> {
        fs::create_dir_all(self.path.join(".godot"))?;
        let list = self.path.join(".godot/extension_list.cfg");
        let listed = fs::read_to_string(&list).unwrap_or_default();
        if !listed.lines().any(|line| line == EXTENSION) {
            fs::write(&list, format!("{EXTENSION}\n{listed}"))
                .with_context(|| format!("cannot write {}", list.display()))?;
        }
        Ok(())
    }
}

/// Copies the `addons` folder into `folder`.
pub fn copy_addons(folder: &Path) -> Result<()> {
    let addons = addons_folder();
    copy_files(&addons, &sources(&addons)?, &folder.join(ADDONS))
}

/// Makes `copy` hold the files of an `addons` folder and no others. The libraries of both are left alone.
pub fn mirror_scripts(addons: &Path, copy: &Path) -> Result<()> {
    let is_script = |file: &PathBuf| !file.starts_with("geodesic/bin");
    for old in sources(copy)?.into_iter().filter(is_script) {
        fs::remove_file(copy.join(old))?;
    }
    copy_files(addons, &sources(addons)?.into_iter().filter(is_script).collect::<Vec<_>>(), copy)
}

/// The GDScript files of a folder, relative to it.
pub fn scripts(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = sources(folder)?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "gd"));
    Ok(files)
}

/// The name by which Godot knows a path inside a project.
pub fn resource_path(relative: &Path) -> String {
    format!("res://{}", with_slashes(relative))
}

pub fn with_slashes(relative: &Path) -> String {
    relative.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// Every file of a folder, relative to it, except hidden ones and what `connect_addon` put there.
pub fn sources(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut pending = workspace::entries(folder)?;
    pending.retain(|path| *path != folder.join(ADDONS));
    while let Some(path) = pending.pop() {
        if path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.')) {
            continue;
        }
        if path.is_dir() {
            pending.extend(workspace::entries(&path)?);
        } else {
            files.push(path.strip_prefix(folder)?.to_path_buf());
        }
    }
    files.sort();
    Ok(files)
}

fn copy_files(from: &Path, files: &[PathBuf], to: &Path) -> Result<()> {
    for file in files {
        let destination = to.join(file);
        fs::create_dir_all(destination.parent().unwrap_or(to))?;
        // Not `fs::copy`, which would make the copy of a read-only file read-only.
        fs::read(from.join(file))
            .and_then(|content| fs::write(&destination, content))
            .with_context(|| format!("cannot copy {} to {}", file.display(), to.display()))?;
    }
    Ok(())
}

#[cfg(unix)]
fn link_folder(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn link_folder(target: &Path, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_dir(target, link)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_s_scripts_leave_out_the_addon_and_godot_s_cache() {
        let folder = tempfile::tempdir().unwrap();
        for file in ["main.gd", "main.gd.uid", "ui/slider.gd", "addons/geodesic/plugin.gd", ".godot/old.gd"] {
            let path = folder.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        let found: Vec<_> = scripts(folder.path()).unwrap().iter().map(|path| resource_path(path)).collect();
        assert_eq!(found, ["res://main.gd", "res://ui/slider.gd"]);
    }

    #[test]
    fn the_extension_is_listed_once_and_others_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let list = folder.path().join(".godot/extension_list.cfg");
        fs::create_dir(folder.path().join(".godot")).unwrap();
        fs::write(&list, "res://other.gdextension\n").unwrap();
        let project = Project::at(folder.path());
        project.list_extension().unwrap();
        project.list_extension().unwrap();
        assert_eq!(fs::read_to_string(list).unwrap(), format!("{EXTENSION}\nres://other.gdextension\n"));
    }
}
