//! Rays with known endings, from an optional reference project beside the checkout.

use anyhow::{Context, Result, bail, ensure};

use super::tally::{Counts, Tally};
use crate::engine::{self, Engine, Screen};
use crate::project::Project;
use crate::workspace;

const REFERENCE: &str = "../shared/reference/optics";

pub fn run(tally: &mut Tally, engine: &Engine) -> Result<()> {
    let reference = workspace::root().join(REFERENCE);
    if !reference.is_dir() {
        tally.skip(&format!("optics reference: there is no {REFERENCE}"));
        return Ok(());
    }
    let project = Project::scratch_copy(&reference)?;
    let transcript = engine.run(&project, Screen::Headless, &["--script", "res://check.gd", "--", "all"])?;
    tally.quote(&transcript.log);
    let counts = transcript.log.lines().rev().find_map(Counts::from_summary);
    let Counts { passed, failed, .. } = counts.unwrap_or_default();
    tally.add("optics reference", counts.unwrap_or_default());
    if let Some(fault) = if failed > 0 { engine::breakdown(&transcript) } else { engine::fault(&transcript) } {
        bail!(fault);
    }
    counts.context("check.gd ended without printing its count")?;
    ensure!(passed + failed > 0, "{REFERENCE} has no cases");
    Ok(())
}
