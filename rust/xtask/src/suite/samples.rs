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
    play_characters(tally, engine)
}

fn play_terrain(engine: &Engine) -> Result<()> {
    let project = Project::in_workspace(project::SAMPLE);
    let transcript = engine.run(&project, Screen::Headless, &["--script", "res://terrain/check.gd"])?;
    engine::ensure_clean(&transcript)?;
    ensure!(transcript.log.lines().any(|line| line.trim_end() == "ok"), "Godot quit before check.gd finished");
    Ok(())
}

fn play_characters(tally: &mut Tally, engine: &Engine) -> Result<()> {
    let project = Project::in_workspace(project::SAMPLE);
    let transcript = engine.run(&project, Screen::Headless, &["--script", "res://characters/check.gd"])?;
    godot_tests::judge(tally, "characters/check.gd", &transcript);
    tally.check("the characters sample logs no error or warning", engine::ensure_clean(&transcript));
    Ok(())
}
