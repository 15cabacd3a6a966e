//! A run that ends well has left nothing out. The cases are in `tests/files/cases`.

use std::fs::{self, File};
use std::process::Command;

use anyhow::{Result, ensure};

use super::pictures::read_png;
use super::refusals::ensure_refused;
use super::{Studio, TIME_LIMIT, cleanly, record};
use crate::engine::{self, Renderer, Screen};
use crate::prerequisites;
use crate::process::Ending;
use crate::suite::tally::Tally;

const OPTIONS: &str = "--scene case.tscn --size 3x3 --frames 2 --overwrite --mkdir";

/// What headless Godot does not keep, and part of the error.
const LOST: [(&str, &str); 5] = [
    ("moved_instance", "moved_instance.gd calls set_instance_transform"),
    ("updated_texture", "updated_texture.gd calls update"),
    ("replaced_texture", "replaced_texture.gd calls set_image"),
    ("viewport_texture", "ViewportTexture"),
    ("sky_shader", "The sky has a ShaderMaterial"),
];

pub fn run(tally: &mut Tally, studio: &Studio) {
    for case in ["buffer", "animated_texture", "on_screen"] {
        let outcome = cleanly(&mut command(studio, case, "")).and_then(|_| ensure_white(studio, case));
        tally.check(&format!("the case {case} is rendered with no display"), outcome);
    }
    for (case, error) in LOST {
        tally.check(&format!("the case {case} is refused with no display"), refuses(studio, case, error));
    }
    let name = "with a display, a viewport's texture shows each step's picture";
    match prerequisites::window() {
        Ok(screen) => tally.check(name, draws_viewports(studio, screen)),
        Err(reason) => tally.skip(&format!("{name}: {reason:#}")),
    }
    tally.check("--allow-incomplete writes such a frame", runs(studio, "sky_shader", "--allow-incomplete"));
    tally.check("particles and decals give warnings, and no error", runs(studio, "untraced", ""));
    tally.check("a script that does not compile is an error", misses_script(studio));
    tally.check("an asset that has changed since its import is an error", misses_import(studio));
}

fn command(studio: &Studio, case: &str, more: &str) -> Command {
    let mut command = studio.command(&format!("-- {OPTIONS} {more} --output"));
    command.arg(studio.path(case)).env("CASE", case);
    command
}

fn ensure_white(studio: &Studio, case: &str) -> Result<()> {
    let (_, codes) = read_png(studio, case, 2)?;
    ensure!(codes[12..15] == [255; 3], "the middle is {:?}", &codes[12..15]);
    Ok(())
}

fn refuses(studio: &Studio, case: &str, error: &str) -> Result<()> {
    ensure_refused(&record(&mut command(studio, case, ""))?, 1, error)?;
    ensure!(studio.files(case)?.is_empty(), "a wrong frame was written");
    Ok(())
}

fn draws_viewports(studio: &Studio, screen: Screen) -> Result<()> {
    let [_, _headless, words @ ..] = studio.words();
    let mut command = studio.engine.command_on(screen, Renderer::Compatibility, Some(TIME_LIMIT));
    command.args(words).arg("--").args(OPTIONS.split(' ')).arg("--output").arg(studio.path("drawn"));
    cleanly(command.env("CASE", "viewport_texture").env("XDG_DATA_HOME", studio.path("data")))?;
    ensure_white(studio, "drawn")
}

fn runs(studio: &Studio, case: &str, more: &str) -> Result<()> {
    let transcript = record(&mut command(studio, case, more))?;
    let is_warned = transcript.log.contains("WARNING:") && !transcript.log.contains("ERROR:");
    ensure!(transcript.ending == Ending::Success && is_warned && studio.files(case)?.len() == 1, "{}", transcript.log);
    Ok(())
}

fn misses_script(studio: &Studio) -> Result<()> {
    fs::write(studio.project.path().join("cases/broken.gd"), "extends Node3D\nvar part: NoSuchClass\n")?;
    let transcript = record(&mut command(studio, "broken", ""));
    fs::remove_file(studio.project.path().join("cases/broken.gd"))?;
    let transcript = transcript?;
    let is_named = transcript.log.contains("broken.gd does not compile");
    ensure!(transcript.ending != Ending::Success && is_named, "{}", transcript.log);
    Ok(())
}

fn misses_import(studio: &Studio) -> Result<()> {
    let paint = |code: u8| -> Result<()> {
        let encoder = png::Encoder::new(File::create(studio.project.path().join("paint.png"))?, 1, 1);
        Ok(encoder.write_header()?.write_image_data(&[code])?)
    };
    paint(255)?;
    engine::ensure_clean(&studio.engine.run(&studio.project, Screen::Headless, &["--import"])?)?;
    cleanly(&mut command(studio, "imported", ""))?;
    ensure_white(studio, "imported")?;
    paint(0)?;
    ensure_refused(&record(&mut command(studio, "imported", ""))?, 1, "paint.png has changed since it was imported")
}
