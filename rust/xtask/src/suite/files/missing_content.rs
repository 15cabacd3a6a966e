//! A run that ends well has left nothing out. The cases are in `tests/files/cases`.

use std::fs::{self, File};
use std::process::Command;

use anyhow::{Result, ensure};

use super::bad_input::ensure_refused;
use super::pictures::read_png;
use super::{Fixture, TIME_LIMIT, record, run_cleanly};
use crate::engine::{self, Renderer, Screen};
use crate::prerequisites;
use crate::process::Outcome;
use crate::suite::report::Report;

const OPTIONS: &str = "--scene case.tscn --size 3x3 --frames 2 --overwrite --mkdir";

/// What headless Godot does not keep, and part of the error.
const LOST: [(&str, &str); 5] = [
    ("voxel_gi", "without the voxels of its VoxelGIData"),
    ("moved_instance", "moved_instance.gd calls set_instance_transform"),
    ("updated_texture", "updated_texture.gd calls update"),
    ("replaced_texture", "replaced_texture.gd calls set_image"),
    ("viewport_texture", "ViewportTexture"),
];

pub fn run(report: &mut Report, fixture: &Fixture) {
    for case in ["buffer", "animated_texture", "on_screen", "sky_shader"] {
        let outcome = run_cleanly(&mut command(fixture, case, "")).and_then(|_| ensure_white(fixture, case));
        report.check(&format!("the case {case} is rendered with no display"), outcome);
    }
    for (case, error) in LOST {
        report.check(&format!("the case {case} is refused with no display"), refuses(fixture, case, error));
    }
    let name = "with a display, a viewport's texture shows each step's picture";
    match prerequisites::window() {
        Ok(screen) => report.check(name, draws_viewports(fixture, screen)),
        Err(reason) => report.skip(&format!("{name}: {reason:#}")),
    }
    report.check("--allow-incomplete writes such a frame", runs(fixture, "replaced_texture", "--allow-incomplete"));
    report.check("a node that is not drawn gives a warning, and no error", runs(fixture, "untraced", ""));
    report.check("a script that does not compile is an error", misses_script(fixture));
    report.check("an asset that has changed since its import is an error", misses_import(fixture));
}

fn command(fixture: &Fixture, case: &str, more: &str) -> Command {
    let mut command = fixture.command(&format!("-- {OPTIONS} {more} --output"));
    command.arg(fixture.path(case)).env("CASE", case);
    command
}

fn ensure_white(fixture: &Fixture, case: &str) -> Result<()> {
    let (_, pixels) = read_png(fixture, case, 2)?;
    ensure!(pixels[12..15] == [255; 3], "the middle is {:?}", &pixels[12..15]);
    Ok(())
}

fn refuses(fixture: &Fixture, case: &str, error: &str) -> Result<()> {
    ensure_refused(&record(&mut command(fixture, case, ""))?, 1, error)?;
    ensure!(fixture.files(case)?.is_empty(), "a wrong frame was written");
    Ok(())
}

fn draws_viewports(fixture: &Fixture, screen: Screen) -> Result<()> {
    let [_, _headless, command_line @ ..] = fixture.command_line();
    let mut command = fixture.engine.command_on(screen, Renderer::Compatibility, Some(TIME_LIMIT));
    command.args(command_line).arg("--").args(OPTIONS.split(' ')).arg("--output").arg(fixture.path("drawn"));
    run_cleanly(command.env("CASE", "viewport_texture").env("XDG_DATA_HOME", fixture.path("data")))?;
    ensure_white(fixture, "drawn")
}

fn runs(fixture: &Fixture, case: &str, more: &str) -> Result<()> {
    let output = record(&mut command(fixture, case, more))?;
    let is_warned = output.log.contains("WARNING:") && !output.log.contains("ERROR:");
    ensure!(output.outcome == Outcome::Success && is_warned && fixture.files(case)?.len() == 1, "{}", output.log);
    Ok(())
}

fn misses_script(fixture: &Fixture) -> Result<()> {
    fs::write(fixture.project.path().join("cases/broken.gd"), "extends Node3D\nvar part: NoSuchClass\n")?;
    let output = record(&mut command(fixture, "broken", ""));
    fs::remove_file(fixture.project.path().join("cases/broken.gd"))?;
    let output = output?;
    let is_named = output.log.contains("broken.gd does not compile");
    ensure!(output.outcome != Outcome::Success && is_named, "{}", output.log);
    Ok(())
}

fn misses_import(fixture: &Fixture) -> Result<()> {
    let paint = |code: u8| -> Result<()> {
        let encoder = png::Encoder::new(File::create(fixture.project.path().join("paint.png"))?, 1, 1);
        Ok(encoder.write_header()?.write_image_data(&[code])?)
    };
    paint(255)?;
    engine::ensure_clean(&fixture.engine.run(&fixture.project, Screen::Headless, &["--import"])?)?;
    run_cleanly(&mut command(fixture, "imported", ""))?;
    ensure_white(fixture, "imported")?;
    paint(0)?;
    ensure_refused(&record(&mut command(fixture, "imported", ""))?, 1, "paint.png has changed since it was imported")
}
