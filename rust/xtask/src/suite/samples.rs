//! The sample scenes: each makes its picture, and those with a `check.gd` are played.

use anyhow::{Result, ensure};

use super::godot_tests;
use super::report::Report;
use crate::demo;
use crate::engine::{self, Engine, Screen};
use crate::project::{self, Project};

pub fn run(report: &mut Report, engine: &Engine) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let png = scratch.path().join("still.png");
    for sample in demo::SAMPLES {
        let name = format!("the {} sample's picture", sample.name);
        match sample.screen() {
            Ok(screen) => report.check(&name, sample.render_still(engine, screen, &png)),
            Err(reason) => report.skip(&format!("{name}: {reason:#}")),
        }
    }
    report.check("the terrain's spheres follow the ground", play_terrain(engine));
    let touring = engine.run(&Project::in_workspace(project::SAMPLE), Screen::Headless, &["--", "--tour"])?;
    godot_tests::count_results_strictly(report, "the menu", &touring);
    ["characters", "gallery", "levels"].into_iter().try_for_each(|folder| play(report, engine, folder))
}

fn play_terrain(engine: &Engine) -> Result<()> {
    let project = Project::in_workspace(project::SAMPLE);
    let output = engine.run(&project, Screen::Headless, &["--script", "res://terrain/check.gd"])?;
    engine::ensure_clean(&output)?;
    ensure!(output.log.lines().any(|line| line.trim_end() == "ok"), "Godot quit before check.gd finished");
    Ok(())
}

/// Runs a folder's `check.gd`, which prints its verdicts as the test runner does.
fn play(report: &mut Report, engine: &Engine, folder: &str) -> Result<()> {
    let project = Project::in_workspace(project::SAMPLE);
    let script = format!("{folder}/check.gd");
    let output = engine.run(&project, Screen::Headless, &["--script", &format!("res://{script}")])?;
    godot_tests::count_results_strictly(report, &script, &output);
    Ok(())
}
