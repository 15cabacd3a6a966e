//! Formatters and linters for Rust and GDScript.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::report::Report;
use crate::{prerequisites, process, project, workspace};

pub fn rust(report: &mut Report) -> Result<()> {
    for arguments in ["fmt --all --check", "clippy --workspace --all-targets -- -D warnings", "check --workspace"] {
        report.check(&format!("cargo {arguments}"), process::run(workspace::cargo().args(arguments.split(' '))));
    }
    Ok(())
}

pub fn gdscript(report: &mut Report) -> Result<()> {
    report.check("gdlint", gdtoolkit("gdlint", &[]));
    report.check("gdformat --check", gdtoolkit("gdformat", &["--check"]));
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
