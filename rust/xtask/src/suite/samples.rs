//! The sample scenes: each makes its picture, and those with a `check.gd` are played.

use anyhow::{Result, ensure};

use super::godot_tests;
use super::tally::Tally;
use crate::demo;
use crate::engine::{self, Engine, Screen};
use crate::project::{self, Project};

pub fn run(tally: &mut Tally, engine: &Engine) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let png = scratch.path().join("still.png");
    for sample in demo::SAMPLES {
        let name = format!("the {} sample's picture", sample.name);
        match sample.screen() {
            Ok(screen) => tally.check(&name, sample.render_still(engine, screen, &png)),
            Err(reason) => tally.skip(&format!("{name}: {reason:#}")),
        }
    }
    tally.check("the terrain's spheres follow the ground", play_terrain(engine));
    let touring = engine.run(&Project::in_workspace(project::SAMPLE), Screen::Headless, &["--", "--tour"])?;
    godot_tests::judge_strictly(tally, "the menu", &touring);
    ["characters", "gallery", "levels"].into_iter().try_for_each(|folder| play(tally, engine, folder))
}

fn play_terrain(engine: &Engine) -> Result<()> {
    let project = Project::in_workspace(project::SAMPLE);
    let transcript = engine.run(&project, Screen::Headless, &["--script", "res://terrain/check.gd"])?;
    engine::ensure_clean(&transcript)?;
    ensure!(transcript.log.lines().any(|line| line.trim_end() == "ok"), "Godot quit before check.gd finished");
    Ok(())
}

/// Runs a folder's `check.gd`, which prints its verdicts as the test runner does.
fn play(tally: &mut Tally, engine: &Engine, folder: &str) -> Result<()> {
    let project = Project::in_workspace(project::SAMPLE);
    let script = format!("{folder}/check.gd");
    let transcript = engine.run(&project, Screen::Headless, &["--script", &format!("res://{script}")])?;
    godot_tests::judge_strictly(tally, &script, &transcript);
    Ok(())
}
