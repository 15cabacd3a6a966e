//! Splitting a range, stopping and going on.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::bad_input::ensure_refused;
use super::pictures::read_png;
use super::{FRAMES, Fixture, PLAIN_EXR, PLAIN_PNG, record, run_cleanly};
use crate::prerequisites;
use crate::process::Outcome;
use crate::suite::report::Report;

pub fn run(report: &mut Report, fixture: &Fixture) {
    report.check("any split and any threads give the same bytes", splits(fixture));
    report.check("finished frames are skipped, and one cut short or misplaced is not", resumes(fixture));
    report.check("a changed scene is rendered again, and other options are refused", keeps_no_old_frame(fixture));
    if cfg!(unix) {
        report.check("a full disk is an error that damages no frame", survives_full_disk(fixture));
        report.check("the temporary file of a worker killed in mid-write is cleared", survives_death_in_write(fixture));
    }
    let name = "two workers under GNU parallel, one killed midway, give the same bytes";
    match prerequisites::gnu_parallel() {
        Ok(parallel) => report.check(name, shares_work(fixture, &parallel)),
        Err(reason) => report.skip(&format!("{name}: {reason:#}")),
    }
}

fn splits(fixture: &Fixture) -> Result<()> {
    for options in ["--frames 11 --threads 1", "--frames 9,4-8:2 --threads 5", "--frames 0-11 --threads 3"] {
        fixture.render("split", &format!("--format exr {options}"))?;
    }
    fixture.ensure_same("split", PLAIN_EXR, 12)
}

fn resumes(fixture: &Fixture) -> Result<()> {
    let plain = fixture.files(PLAIN_PNG)?;
    let (cut, swapped) = (fixture.path("resumed/frame_0001.png"), fixture.path("resumed/frame_0002.png"));
    fs::create_dir(fixture.path("resumed"))?;
    fs::write(cut, &plain["frame_0001.png"][..100])?;
    fs::write(&swapped, &plain["frame_0009.png"])?;
    let finished = fixture.path("resumed/frame_0003.png");
    fs::write(&finished, &plain["frame_0003.png"])?;
    let written = fs::metadata(&finished)?.modified()?;
    let log = fixture.render("resumed", "--frames 0-3 --threads 2 --scene lanes.tscn")?;
    ensure!(log.contains("3 written, 1 already there") && log.contains("0002.png (it was out of date)"), "{log}");
    ensure!(!log.replace("\r\n", "\n").contains('\r'), "a log has no use for a bar that is redrawn");
    ensure!(fs::metadata(&finished)?.modified()? == written, "a finished frame was rendered again");
    let log = fixture.render("resumed", "--frames 3 --overwrite")?;
    ensure!(log.contains("[####################] 1/1") && log.contains("1 written"), "{log}");
    fixture.ensure_same("resumed", PLAIN_PNG, 4)
}

fn keeps_no_old_frame(fixture: &Fixture) -> Result<()> {
    let command = |background: &str, options: &str| {
        let mut command = fixture.command(&format!("-- --output old --mkdir --scene case.tscn {options}"));
        command.env("BACKGROUND", background);
        command
    };
    run_cleanly(&mut command("red", "--size 2x2 --frames 0-1"))?;
    run_cleanly(&mut command("blue", "--size 2x2 --frames 0-2"))?;
    for frame in 0..3 {
        ensure!(read_png(fixture, "old", frame)?.1[..3] == [0, 0, 255], "frame {frame} is not blue");
    }
    let before = fixture.files("old")?;
    for options in ["--size 4x4", "--size 2x2 --frames 7 --fps 30"] {
        ensure_refused(&record(&mut command("blue", options))?, 1, "was not rendered with these options")?;
    }
    ensure!(fixture.files("old")? == before, "a refusal changed the folder");
    run_cleanly(&mut command("blue", "--size 4x4 --name other_")).map(drop)
}

/// Runs the command with no room for a frame. Unless `prelude` has it ignored, a signal kills it in mid-write.
fn run_with_full_disk(fixture: &Fixture, folder: &str, prelude: &str) -> Result<String> {
    let mut shell = fixture.start(Path::new("sh"));
    shell.args(["-c", &format!("{prelude} ulimit -c 0; ulimit -f 8; exec \"$@\""), "sh"]).args(fixture.command_line());
    let output = record(shell.args(["--", "--format", "exr", "--frames", "1-2", "--overwrite", "--output", folder]))?;
    ensure!(matches!(output.outcome, Outcome::Failure(_)), "it ended with {:?}", output.outcome);
    Ok(output.log)
}

fn survives_full_disk(fixture: &Fixture) -> Result<()> {
    fixture.render("full", "--format exr --frames 0-1")?;
    let log = run_with_full_disk(fixture, "full", "trap '' XFSZ;")?;
    ensure!(log.contains("frame_0001.exr cannot be written"), "{log}");
    fixture.ensure_same("full", PLAIN_EXR, 2)
}

fn survives_death_in_write(fixture: &Fixture) -> Result<()> {
    fixture.render("killed", "--format exr --frames 0-1")?;
    run_with_full_disk(fixture, "killed", "")?;
    ensure!(fixture.files("killed")?.keys().any(|name| name.ends_with(".partial")), "it did not die in mid-write");
    fixture.render("killed", "--format exr --frames 0-2")?;
    fixture.ensure_same("killed", PLAIN_EXR, 3)
}

fn shares_work(fixture: &Fixture, parallel: &Path) -> Result<()> {
    let farm = |scenarios: [&str; 2]| {
        let mut command = fixture.start(parallel);
        command.env("PARALLEL_HOME", fixture.scratch.path());
        command.args("--plain --jobs 2 --joblog jobs.log --resume-failed --link --quote env SCENARIO={2}".split(' '));
        command
            .args(fixture.command_line())
            .args(format!("-- --output farm --mkdir {FRAMES} --part {{1}}/2").split(' '));
        command.args([":::", "1", "2", ":::"]).args(scenarios);
        command
    };
    // The second worker has the odd frames, and is killed in frame 5.
    let first = record(&mut farm(["none", "kill"]))?;
    let done: Vec<_> = fixture.files("farm")?.into_keys().collect();
    let want = [0, 1, 2, 3, 4, 6, 8, 10].map(|frame| format!("frame_{frame:04}.png"));
    ensure!(first.outcome != Outcome::Success && done == want, "the first round left {done:?}: {}", first.log);
    let log = run_cleanly(&mut farm(["none", "none"]))?;
    ensure!(log.contains("4 written, 2 already there"), "{log}");
    fixture.ensure_same("farm", PLAIN_PNG, 12)
}
