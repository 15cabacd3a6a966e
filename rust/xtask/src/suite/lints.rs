//! Formatters and linters for Rust and GDScript.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::tally::Tally;
use crate::{prerequisites, process, project, workspace};

pub fn rust(tally: &mut Tally) -> Result<()> {
    for arguments in ["fmt --all --check", "clippy --workspace --all-targets -- -D warnings", "check --workspace"] {
        tally.check(&format!("cargo {arguments}"), process::run(workspace::cargo().args(arguments.split(' '))));
    }
    Ok(())
}

pub fn gdscript(tally: &mut Tally) -> Result<()> {
    tally.check("gdlint", gdtoolkit("gdlint", &[]));
    tally.check("gdformat --check", gdtoolkit("gdformat", &["--check"]));
    Ok(())
}

fn gdtoolkit(program: &str, options: &[&str]) -> Result<()> {
    let root = workspace::root();
    let path = prerequisites::gdtoolkit(program)?;
    let mut command = Command::new(&path);
    command.current_dir(&root).args(options);
    for folder in [project::SAMPLE, project::TESTS, project::BENCHES, project::ADDONS] {
        command.args(project::scripts(&root.join(folder))?.iter().map(|script| Path::new(folder).join(script)));
    }
    process::run(&mut command).with_context(|| format!("run {} on the files it names", path.display()))
}
