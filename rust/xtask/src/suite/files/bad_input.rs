//! Bad input: each ends in one clear error and a failing status.

use std::fs;

use anyhow::{Result, bail, ensure};

use super::{FRAMES, PLAIN_PNG, Studio, cleanly, record};
use crate::process::{Ending, Transcript};
use crate::suite::tally::Tally;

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

pub fn run(tally: &mut Tally, studio: &Studio) {
    for (options, status, error) in REFUSED {
        let outcome = record(&mut studio.command(&format!("-- --output . {options}")));
        tally.check(&format!("{options} is refused"), outcome.and_then(|it| ensure_refused(&it, status, error)));
    }
    tally.check("a game that quits is an error", stops(studio, "quit", "the game quit before frame 6", 6));
    tally.check("a game that frees its cameras is an error", stops(studio, "free", "frame 5: there is no camera", 5));
    let mut changing = studio.command(&format!("-- --output change --mkdir {FRAMES}"));
    tally.check("a game that changes scene is not", cleanly(changing.env("TROUBLE", "change")).map(drop));
    tally.check("--help lists the options", helps(studio));
    tally.check("a project that was never imported is told so", misses_addon(studio));
}

pub fn ensure_refused(Transcript { ending, log }: &Transcript, status: i32, error: &str) -> Result<()> {
    let errors: Vec<_> = log.lines().filter(|line| line.starts_with("render.gd: ")).collect();
    let is_clear = matches!(errors[..], [only] if only.contains(error));
    let is_tidy = !log.contains("SCRIPT ERROR") && !log.contains("at exit");
    match ending {
        Ending::Failure(ending) if ending.code() == Some(status) && is_clear && is_tidy => Ok(()),
        _ => bail!("it ended with {ending:?}: {log}"),
    }
}

fn stops(studio: &Studio, trouble: &str, error: &str, finished: usize) -> Result<()> {
    let mut command = studio.command(&format!("-- --output {trouble} --mkdir {FRAMES}"));
    ensure_refused(&record(command.env("TROUBLE", trouble))?, 1, error)?;
    studio.ensure_same(trouble, PLAIN_PNG, finished)
}

fn helps(studio: &Studio) -> Result<()> {
    let log = cleanly(&mut studio.command("-- --help"))?;
    ensure!(log.contains("--frames LIST"), "{log}");
    Ok(())
}

fn misses_addon(studio: &Studio) -> Result<()> {
    let cache = studio.project.path().join(".godot");
    let aside = cache.with_extension("aside");
    fs::rename(&cache, &aside)?;
    let transcript = record(&mut studio.command("-- --output ."));
    fs::rename(aside, cache)?;
    ensure_refused(&transcript?, 1, "godot --import")
}
