//! The sample scenes: each makes its picture, and the terrain's is played.

use anyhow::{Result, ensure};

use super::tally::Tally;
use crate::demo;
use crate::engine::{self, Engine, Screen};
use crate::project::{self, Project};

pub fn run(tally: &mut Tally, engine: &Engine) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let png = scratch.path().join("still.png");
    for (name, sample) in [("the courtyard's picture", demo::COURTYARD), ("the terrain's picture", demo::TERRAIN)] {
        match sample.screen() {
            Ok(screen) => tally.check(name, sample.render_still(engine, screen, &png)),
            Err(reason) => tally.skip(&format!("{name}: {reason:#}")),
        }
    }
    tally.check("the terrain's spheres follow the ground", play_terrain(engine));
    Ok(())
}

fn play_terrain(engine: &Engine) -> Result<()> {
    let project = Project::in_workspace(project::SAMPLE);
    let transcript = engine.run(&project, Screen::Headless, &["--script", "res://terrain/check.gd"])?;
    engine::ensure_clean(&transcript)?;
    ensure!(transcript.log.lines().any(|line| line.trim_end() == "ok"), "Godot quit before check.gd finished");
    Ok(())
}
