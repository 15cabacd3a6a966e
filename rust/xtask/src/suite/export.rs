//! Games are exported, and then run with their projects gone, to show that all that they need travels with them.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::godot_tests::judge_strictly;
use super::tally::Tally;
use crate::engine::{self, Engine, Screen};
use crate::platform::architecture;
use crate::process::Transcript;
use crate::project::{self, Project};
use crate::{prerequisites, workspace};

/// It names a height file in every way that there is.
const HEIGHT_FILES: &str = "tests/export";

pub fn run(tally: &mut Tally, engine: &Engine) -> Result<()> {
    if engine.release_template().is_none() {
        tally.skip("export template: none lies beside this Godot, so the editor's executable runs the packs");
    }
    let project = Project::scratch_copy(&workspace::root().join(HEIGHT_FILES))?;
    let writing = engine.run(&project, Screen::Headless, &["--script", "res://write_files.gd"])?;
    engine::ensure_clean(&writing).context("cannot write the height files")?;
    let playing = export_and_play(tally, engine, project, "Game", Some(Screen::Headless), &[])?;
    judge_strictly(tally, HEIGHT_FILES, &playing);

    let window = prerequisites::window().unwrap_or(Screen::Headless);
    for (preset, screen) in [("Linux", Some(window)), ("Linux dedicated server", None)] {
        let project = Project::scratch_copy(&workspace::root().join(project::SAMPLE))?;
        let arguments = ["--resolution", "480x270", "--", "--tour"];
        let touring = export_and_play(tally, engine, project, preset, screen, &arguments)?;
        judge_strictly(tally, &format!("the samples for {preset}"), &touring);
        let expected = if screen.is_none() { "server: true, display: headless" } else { "server: false" };
        let is_as_expected = touring.log.contains(expected).then_some(()).with_context(|| format!("no `{expected}`"));
        tally.check(&format!("{preset} knows whether it is a server"), is_as_expected);
    }
    Ok(())
}

/// Takes the project, so that it is deleted before the game can read from it.
fn export_and_play(
    tally: &mut Tally,
    engine: &Engine,
    project: Project,
    preset: &str,
    screen: Option<Screen>,
    arguments: &[&str],
) -> Result<Transcript> {
    let (scratch, template) = (tempfile::tempdir()?, engine.release_template());
    template.iter().try_for_each(|template| use_template(&project, template))?;
    let (mode, extension) =
        if template.is_some() { ("--export-release", architecture()) } else { ("--export-pack", "pck") };
    let game = scratch.path().join(format!("game.{extension}"));
    let exporting = engine.run(&project, Screen::Headless, &[mode, preset, &game.to_string_lossy()])?;
    tally.check(&format!("{preset} exports with no error or warning"), engine::ensure_clean(&exporting));
    ensure!(game.is_file(), "Godot did not write {}", game.display());
    drop(project);

    if template.is_some() {
        return Engine::run_game(&game, screen, arguments);
    }
    // A pack holds no libraries. Godot looks for them under the working folder.
    project::copy_addons(scratch.path())?;
    engine.run_pack(&game, arguments)
}

fn use_template(project: &Project, template: &Path) -> Result<()> {
    let path = project.path().join("export_presets.cfg");
    let presets = fs::read_to_string(&path)?
        .replace("custom_template/release=\"\"", &format!("custom_template/release={template:?}"))
        .replace("architecture=\"x86_64\"", &format!("architecture={:?}", architecture()));
    Ok(fs::write(path, presets)?)
}
