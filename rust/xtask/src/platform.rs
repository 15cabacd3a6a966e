//! The platforms that the `.gdextension` file lists.

use std::env::consts::{ARCH, OS};

use anyhow::{Context, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    Windows,
    MacOs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Platform {
    /// Its key in the `.gdextension` file.
    pub name: &'static str,
    pub system: System,
    /// Rust's names for what its library holds.
    pub targets: &'static [&'static str],
}

pub const PLATFORMS: [Platform; 4] = [
    Platform { name: "linux.x86_64", system: System::Linux, targets: &["x86_64-unknown-linux-gnu"] },
    Platform { name: "linux.arm64", system: System::Linux, targets: &["aarch64-unknown-linux-gnu"] },
    Platform { name: "windows.x86_64", system: System::Windows, targets: &["x86_64-pc-windows-gnu"] },
    Platform { name: "macos", system: System::MacOs, targets: &["aarch64-apple-darwin", "x86_64-apple-darwin"] },
];

/// This machine's, as Godot names it.
pub fn architecture() -> &'static str {
    if ARCH == "aarch64" { "arm64" } else { ARCH }
}

impl Platform {
    pub fn named(name: &str) -> Result<Self> {
        let names = PLATFORMS.map(|platform| platform.name).join(", ");
        let found = PLATFORMS.into_iter().find(|platform| platform.name == name);
        found.with_context(|| format!("the addon has no platform `{name}`, only {names}"))
    }

    pub fn host() -> Result<Self> {
        Self::named(&if OS == "macos" { OS.to_owned() } else { format!("{OS}.{}", architecture()) })
    }

    /// Its library's name in the addon's `bin`.
    pub fn library(&self) -> String {
        self.file_name(&format!("geodesic.{}", self.name))
    }

    /// Its library's name as Cargo writes it.
    pub fn cargo_library(&self) -> String {
        self.file_name("geodesic")
    }

    fn file_name(&self, stem: &str) -> String {
        match self.system {
            System::Linux => format!("lib{stem}.so"),
            System::Windows => format!("{stem}.dll"),
            System::MacOs => format!("lib{stem}.dylib"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_extension_file_lists_exactly_these_libraries() {
        let file = include_str!("../../../addons/geodesic/geodesic.gdextension");
        let listed: Vec<_> = file.lines().filter(|line| line.contains("/bin/")).collect();
        let line = |it: Platform| format!("{} = \"res://addons/geodesic/bin/{}\"", it.name, it.library());
        assert_eq!(listed, PLATFORMS.map(line));
    }
}
