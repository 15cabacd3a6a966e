//! The folder in which a program was started, once it has moved to another.

use std::path::{Path, PathBuf};

/// The evidence for where a program was started.
#[derive(Clone, Copy)]
pub struct LaunchInfo<'a> {
    /// The path that the program changed folder by, and the folder that it is in now.
    pub path_argument: &'a Path,
    pub current_folder: &'a Path,
    /// `$PWD`. Only a shell keeps it true: any other parent hands on its own.
    pub pwd: Option<&'a Path>,
    pub is_from_shell: bool,
}

impl LaunchInfo<'_> {
    /// `None` if it cannot be known.
    pub fn start_folder(self) -> Option<PathBuf> {
        let current_folder = self.current_folder.canonicalize().ok()?;
        let leads_there =
            |start: &&Path| start.join(self.path_argument).canonicalize().is_ok_and(|end| end == current_folder);
        let pwd = self.pwd.filter(|pwd| pwd.is_absolute()).filter(leads_there);
        if let Some(pwd) = pwd.filter(|_| self.is_from_shell) {
            return Some(pwd.into());
        }
        // From anywhere, an absolute path leads to the same place. So does `..` from any sibling.
        let goes_down = self.path_argument.is_relative() && self.path_argument.iter().all(|name| name != "..");
        goes_down.then(|| pwd.or_else(|| current_folder.ancestors().find(leads_there)))?.map(Path::to_owned)
    }
}
