//! Bad input: each ends in one clear error and a failing status.

use std::fs;

use anyhow::{Result, bail, ensure};

use super::{FRAMES, Fixture, PLAIN_PNG, record, run_cleanly};
use crate::process::{Outcome, Output};
use crate::suite::report::Report;

/// Options after `--output .`, the exit status, and part of the error.
const REFUSED: [(&str, i32, &str); 19] = [
    ("--frames 9-3", 2, "--frames must be"),
    ("--frames 0-99999999999999999999", 2, "--frames must be"),
    ("--frames 0-9:0", 2, "--frames must be"),
    ("--frames --fps 24", 2, "--frames needs a value"),
    ("--fps 23.976", 2, "--fps must be a whole number"),
    ("--part 3/2", 2, "--part must be"),
    ("--format exr --layers beauty,depth", 2, "--layers must be"),
    ("--name ../up", 2, "--name must be"),
    ("--fromes 3", 2, "\"--fromes\" is not an option"),
    ("--size 99999x10", 1, "film_size cannot be"),
    ("--samples many", 1, "samples cannot be"),
    ("--set colour=red", 1, "no property \"colour\""),
    ("--output nowhere/at/all", 1, "does not exist"),
    ("--output png/frame_0000.png", 1, "is not a folder"),
    ("--output png/frame_0000.png/under --mkdir", 1, "cannot be made"),
    ("--scene missing.tscn", 1, "missing.tscn does not exist"),
    ("--scene clock.gd", 1, "cannot be loaded as a scene"),
    ("--camera Tweened", 1, "no Camera3D \"Tweened\""),
    ("--output=", 2, "--output needs a value"),
];

pub fn run(report: &mut Report, fixture: &Fixture) {
    for (options, status, error) in REFUSED {
        let outcome = record(&mut fixture.command(&format!("-- --output . {options}")));
        report.check(&format!("{options} is refused"), outcome.and_then(|it| ensure_refused(&it, status, error)));
    }
    report.check("a game that quits is an error", stops(fixture, "quit", "the game quit before frame 6", 6));
    report.check("a game that frees its cameras is an error", stops(fixture, "free", "frame 5: there is no camera", 5));
    let mut changing = fixture.command(&format!("-- --output change --mkdir {FRAMES}"));
    report.check("a game that changes scene is not", run_cleanly(changing.env("SCENARIO", "change")).map(drop));
    report.check("--help lists the options", helps(fixture));
    report.check("a project that was never imported is told so", misses_addon(fixture));
}

pub fn ensure_refused(Output { outcome, log }: &Output, status: i32, error: &str) -> Result<()> {
    let errors: Vec<_> = log.lines().filter(|line| line.starts_with("render.gd: ")).collect();
    let is_clear = matches!(errors[..], [only] if only.contains(error));
    let is_tidy = !log.contains("SCRIPT ERROR") && !log.contains("at exit");
    match outcome {
        Outcome::Failure(exit) if exit.code() == Some(status) && is_clear && is_tidy => Ok(()),
        _ => bail!("it ended with {outcome:?}: {log}"),
    }
}

fn stops(fixture: &Fixture, scenario: &str, error: &str, finished: usize) -> Result<()> {
    let mut command = fixture.command(&format!("-- --output {scenario} --mkdir {FRAMES}"));
    ensure_refused(&record(command.env("SCENARIO", scenario))?, 1, error)?;
    fixture.ensure_same(scenario, PLAIN_PNG, finished)
}

fn helps(fixture: &Fixture) -> Result<()> {
    let log = run_cleanly(&mut fixture.command("-- --help"))?;
    ensure!(log.contains("--frames LIST"), "{log}");
    Ok(())
}

fn misses_addon(fixture: &Fixture) -> Result<()> {
    let cache = fixture.project.path().join(".godot");
    let aside = cache.with_extension("aside");
    fs::rename(&cache, &aside)?;
    let output = record(&mut fixture.command("-- --output ."));
    fs::rename(aside, cache)?;
    ensure_refused(&output?, 1, "godot --import")
}
