//! A game is exported, and then run with its project gone, to show that its height files travel with it.

use std::env::consts::ARCH;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::godot_tests;
use super::tally::Tally;
use crate::engine::{self, Engine, Screen};
use crate::project::{self, Project};
use crate::workspace;

const PROJECT: &str = "tests/export";
const PRESET: &str = "Game";

pub fn run(tally: &mut Tally, engine: &Engine) -> Result<()> {
    let project = Project::scratch_copy(&workspace::root().join(PROJECT))?;
    let writing = engine.run(&project, Screen::Headless, &["--script", "res://write_files.gd"])?;
    engine::ensure_clean(&writing).context("cannot write the height files")?;

    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    let playing = if let Some(template) = engine.release_template() {
        use_template(&project, &template)?;
        let game = folder.join(format!("game.{}", architecture()));
        export(tally, engine, project, "--export-release", &game)?;
        engine::run_game(&game, folder, &[])?
    } else {
        tally.skip("export template: none lies beside this Godot, so the editor's executable runs the pack");
        export(tally, engine, project, "--export-pack", &folder.join("game.pck"))?;
        // A pack holds no libraries. Godot looks for them under the working folder.
        project::copy_addons(folder)?;
        engine::run_game(engine.path(), folder, &["--main-pack", "game.pck"])?
    };
    godot_tests::judge(tally, PROJECT, &playing);
    tally.check("the exported game logs no error or warning", engine::ensure_clean(&playing));
    Ok(())
}

fn use_template(project: &Project, template: &Path) -> Result<()> {
    // The preset's options are the file's last section.
    let mut presets = File::options().append(true).open(project.path().join("export_presets.cfg"))?;
    Ok(writeln!(presets, "custom_template/release={template:?}\nbinary_format/architecture={:?}", architecture())?)
}

/// This machine's, as Godot names it.
fn architecture() -> &'static str {
    if ARCH == "aarch64" { "arm64" } else { ARCH }
}

/// Takes the project, so that it is deleted before the game can read from it.
fn export(tally: &mut Tally, engine: &Engine, project: Project, mode: &str, destination: &Path) -> Result<()> {
    let transcript = engine.run(&project, Screen::Headless, &[mode, PRESET, &destination.to_string_lossy()])?;
    tally.check("the editor exports and closes with no error or warning", engine::ensure_clean(&transcript));
    ensure!(destination.is_file(), "Godot did not write {}", destination.display());
    Ok(())
}
