//! Games are exported, and then run with their projects gone, to show that all that they need travels with them.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::godot_tests::{count_results, count_results_strictly};
use super::report::Report;
use crate::engine::{self, Engine, Screen};
use crate::platform::architecture;
use crate::process::Output;
use crate::project::{self, Project};
use crate::{prerequisites, workspace};

/// It names a height file in every way that there is.
const HEIGHT_FILES: &str = "tests/export";

/// What a trimmed template lacks, and whether the game in it has a use for each that it must say is left out.
const OPTIONAL_CLASSES: [(&str, bool); 8] = [
    ("CSGShape3D", false),
    ("GridMap", false),
    ("Noise", false),
    ("NavigationServer3D", false),
    ("PhysicsServer3D", true),
    ("CharacterBody3D", true),
    ("KinematicCollision3D", true),
    ("Label3D", true),
];

pub fn run(report: &mut Report, engine: &Engine) -> Result<()> {
    if engine.release_template().is_none() {
        report.skip("export template: none lies beside this Godot, so the editor's executable runs the packs");
    }
    let template = engine.release_template();
    for preset in ["Game", "Selected scenes"] {
        let export = Export { project: with_height_files(engine)?, preset, template: template.as_deref() };
        let playing = export.play(report, engine, Some(Screen::Headless), &[])?;
        count_results_strictly(report, &format!("{HEIGHT_FILES} for {preset}"), &playing);
    }
    if let Some(template) = &template {
        play_trimmed(report, engine, template)?;
    }

    let window = prerequisites::window().unwrap_or(Screen::Headless);
    for (preset, screen) in [("Linux", Some(window)), ("Linux dedicated server", None)] {
        let project = Project::scratch_copy(&workspace::root().join(project::SAMPLE))?;
        let arguments = ["--resolution", "480x270", "--", "--tour"];
        let touring =
            Export { project, preset, template: template.as_deref() }.play(report, engine, screen, &arguments)?;
        count_results_strictly(report, &format!("the samples for {preset}"), &touring);
        let expected = if screen.is_none() { "server: true, display: headless" } else { "server: false" };
        let is_as_expected = touring.log.contains(expected).then_some(()).with_context(|| format!("no `{expected}`"));
        report.check(&format!("{preset} knows whether it is a server"), is_as_expected);
    }
    Ok(())
}

fn with_height_files(engine: &Engine) -> Result<Project> {
    let project = Project::scratch_copy(&workspace::root().join(HEIGHT_FILES))?;
    let writing = engine.run(&project, Screen::Headless, &["--script", "res://write_files.gd"])?;
    engine::ensure_clean(&writing).context("cannot write the height files")?;
    Ok(project)
}

/// Building a template takes an hour. A copy in which some classes have other names lacks them just as well.
fn play_trimmed(report: &mut Report, engine: &Engine, template: &Path) -> Result<()> {
    let (scratch, mut program) = (tempfile::tempdir()?, fs::read(template)?);
    for end in 0..program.len() {
        let is_name = |(class, _): &(&str, bool)| program[..end].ends_with(class.as_bytes());
        if program[end] == 0
            && program[end.saturating_sub(1)].is_ascii_alphabetic()
            && OPTIONAL_CLASSES.iter().any(is_name)
        {
            program[end - 1] = b'_';
        }
    }
    let trimmed = scratch.path().join("trimmed");
    fs::write(&trimmed, program)?;

    let export = Export { project: with_height_files(engine)?, preset: "Trimmed", template: Some(&trimmed) };
    let playing = export.play(report, engine, Some(Screen::Headless), &[])?;
    count_results(report, "a trimmed template", &playing);
    let mut errors: Vec<&str> = playing.log.lines().filter(|line| line.contains("ERROR:")).collect();
    for (class, _) in OPTIONAL_CLASSES.into_iter().filter(|(_, is_needed)| *is_needed) {
        let found = errors.iter().position(|line| line.contains(&format!("has no {class},")));
        let found = found.map(|index| _ = errors.remove(index));
        report.check(&format!("a trimmed template's lack of {class} is named"), found.context("no error names it"));
    }
    // The binding adds a line of its own for each class that has lost its base.
    let left_out = ["KinematicCharacterController3D", "SlideCollision3D"];
    errors.retain(|line| !left_out.iter().any(|class| line.contains(&format!("Failed to register class `{class}`"))));
    let is_all = errors.is_empty().then_some(()).with_context(|| errors.join("\n"));
    report.check("a trimmed template logs no other error", is_all);
    Ok(())
}

struct Export<'a> {
    project: Project,
    preset: &'a str,
    /// With none, it makes only a pack.
    template: Option<&'a Path>,
}

impl Export<'_> {
    /// The project is deleted before the game can read from it.
    fn play(self, report: &mut Report, engine: &Engine, screen: Option<Screen>, arguments: &[&str]) -> Result<Output> {
        let (scratch, Self { project, preset, template }) = (tempfile::tempdir()?, self);
        template.iter().try_for_each(|template| use_template(&project, template))?;
        let (mode, extension) =
            if template.is_some() { ("--export-release", architecture()) } else { ("--export-pack", "pck") };
        let game = scratch.path().join(format!("game.{extension}"));
        let exporting = engine.run(&project, Screen::Headless, &[mode, preset, &game.to_string_lossy()])?;
        report.check(&format!("{preset} exports with no error or warning"), engine::ensure_clean(&exporting));
        ensure!(game.is_file(), "Godot did not write {}", game.display());
        drop(project);

        if template.is_some() {
            return Engine::run_game(&game, screen, arguments);
        }
        // A pack holds no libraries. Godot looks for them under the working folder.
        project::copy_addons(scratch.path())?;
        engine.run_pack(&game, arguments)
    }
}

fn use_template(project: &Project, template: &Path) -> Result<()> {
    let path = project.path().join("export_presets.cfg");
    let presets = fs::read_to_string(&path)?
        .replace("custom_template/release=\"\"", &format!("custom_template/release={template:?}"))
        .replace("architecture=\"x86_64\"", &format!("architecture={:?}", architecture()));
    Ok(fs::write(path, presets)?)
}
