//! The licences of the crates that are compiled into the libraries.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::platform::PLATFORMS;
use crate::{process, workspace};

const HEAD: &str = "\
Geodesic's libraries hold Rust's standard library (MIT OR Apache-2.0, by the Rust Project Developers) and the crates
below, unchanged. The source of each, in the version named, is at the address given and on crates.io. That includes
those under the Mozilla Public License 2.0, whose terms are at https://mozilla.org/MPL/2.0/.

Through proj-core they also hold data from the EPSG Geodetic Parameter Dataset, which is owned by the International
Association of Oil & Gas Producers (IOGP).

Ship this file, and Geodesic's LICENSE, with a game that uses the addon.

";

pub fn collect() -> Result<String> {
    let linked =
        cargo_stdout("tree -p geodesic-godot --edges normal,no-proc-macro --prefix none --format {p}", "--target")?;
    let linked: BTreeSet<Vec<&str>> = linked.lines().map(|line| line.split(' ').take(2).collect()).collect();
    let metadata: Value = serde_json::from_str(&cargo_stdout("metadata --format-version 1", "--filter-platform")?)?;

    let (mut notices, mut users) = (HEAD.to_owned(), BTreeMap::<String, Vec<String>>::new());
    for package in metadata["packages"].as_array().context("Cargo lists no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let (name, version) = (field("name"), format!("v{}", field("version")));
        if package["source"].is_null() || !linked.contains(&vec![name, &version]) {
            continue;
        }
        let licence = package["license"].as_str().with_context(|| format!("{name} names no licence"))?;
        writeln!(notices, "{name} {version}: {licence}: {}", field("repository"))?;
        for text in licence_texts(Path::new(field("manifest_path")).parent().context("a crate has no folder")?)? {
            users.entry(text).or_default().push(name.to_owned());
        }
    }
    for (text, names) in users {
        write!(notices, "\n{}\nFrom {}:\n\n{text}\n", "=".repeat(80), names.join(", "))?;
    }
    Ok(notices)
}

/// Cargo's answer for every platform, each given by `option`.
fn cargo_stdout(arguments: &str, option: &str) -> Result<String> {
    let mut cargo = workspace::cargo();
    cargo.args(arguments.split(' ')).arg("--locked").stderr(Stdio::inherit());
    cargo.args(PLATFORMS.iter().flat_map(|platform| platform.targets).flat_map(|target| [option, target]));
    process::stdout_of(&mut cargo).with_context(|| format!("`cargo {arguments}` failed; its messages are above"))
}

fn licence_texts(folder: &Path) -> Result<BTreeSet<String>> {
    let is_notice = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
        path.is_file() && ["LICEN", "COPY", "NOTICE", "UNLICENSE"].iter().any(|start| name.starts_with(start))
    };
    let read = |path| Ok(String::from_utf8_lossy(&fs::read(path)?).replace("\r\n", "\n").trim().to_owned());
    workspace::entries(folder)?.into_iter().filter(|path| is_notice(path)).map(read).collect()
}
