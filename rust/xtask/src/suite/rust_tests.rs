//! `cargo test`, with its counts added to the report.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::report::{Counts, Report};
use crate::{process, workspace};

pub fn run(report: &mut Report) -> Result<()> {
    let mut command = workspace::cargo();
    // The extension's classes exist only inside the engine, so the Godot tests cover that crate.
    command.args(["test", "--workspace", "--exclude", "geodesic-godot", "--no-fail-fast"]);
    count(report, "Rust tests", &mut command)
}

/// Runs a `cargo test` command, which must find a test.
pub fn count(report: &mut Report, name: &str, command: &mut Command) -> Result<()> {
    let mut cargo = command.stdout(Stdio::piped()).spawn().with_context(|| process::cannot_start(command))?;
    let (mut reported_pass, mut reported_failure) = (false, false);
    for line in BufReader::new(cargo.stdout.take().expect("stdout is piped")).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        report.print_line(&line);
        if let Some(counts) = line.strip_prefix("test result:").and_then(Counts::from_summary) {
            reported_pass |= counts.passed > 0;
            reported_failure |= counts.failed > 0;
            report.add(name, counts);
        }
    }
    let status = cargo.wait()?;
    ensure!(status.success() || reported_failure, "a test program did not compile or crashed; see above");
    ensure!(reported_pass || reported_failure, "no test ran");
    Ok(())
}
