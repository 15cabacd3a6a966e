//! Rays with known results, from an optional reference project beside the checkout.

use anyhow::{Context, Result, bail, ensure};

use super::report::{Counts, Report};
use crate::engine::{self, Engine, Screen};
use crate::project::Project;
use crate::workspace;

const REFERENCE: &str = "../shared/reference/optics";

pub fn run(report: &mut Report, engine: &Engine) -> Result<()> {
    let reference = workspace::root().join(REFERENCE);
    if !reference.is_dir() {
        report.skip(&format!("optics reference: there is no {REFERENCE}"));
        return Ok(());
    }
    let project = Project::scratch_copy(&reference)?;
    let output = engine.run(&project, Screen::Headless, &["--script", "res://check.gd", "--", "all"])?;
    report.print_log(&output.log);
    let counts = output.log.lines().rev().find_map(Counts::from_summary);
    let Counts { passed, failed, .. } = counts.unwrap_or_default();
    report.add("optics reference", counts.unwrap_or_default());
    if let Some(fault) = engine::fault_besides_tests(&output, failed > 0) {
        bail!(fault);
    }
    counts.context("check.gd ended without printing its count")?;
    ensure!(passed + failed > 0, "{REFERENCE} has no cases");
    Ok(())
}
