//! The folder in which a program was started, once it has moved to another.

use std::path::{Path, PathBuf};

/// What is left to go by.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// The path that the program followed, and where that led.
    pub followed: &'a Path,
    pub arrived: &'a Path,
    /// `$PWD`. Only a shell keeps it true: any other parent hands on its own.
    pub pwd: Option<&'a Path>,
    pub is_from_shell: bool,
}

impl Launch<'_> {
    /// `None` if it cannot be known.
    pub fn start_folder(self) -> Option<PathBuf> {
        let arrived = self.arrived.canonicalize().ok()?;
        let leads_there = |start: &&Path| start.join(self.followed).canonicalize().is_ok_and(|end| end == arrived);
        let pwd = self.pwd.filter(|pwd| pwd.is_absolute()).filter(leads_there);
        if let Some(pwd) = pwd.filter(|_| self.is_from_shell) {
            return Some(pwd.into());
        }
        // From anywhere, an absolute path leads to the same place. So does `..` from any sibling.
        let goes_down = self.followed.is_relative() && self.followed.iter().all(|name| name != "..");
        goes_down.then(|| pwd.or_else(|| arrived.ancestors().find(leads_there)))?.map(Path::to_owned)
    }
}
