//! Splitting a range, stopping and going on.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::pictures::read_png;
use super::refusals::ensure_refused;
use super::{FRAMES, PLAIN_EXR, PLAIN_PNG, Studio, cleanly, record};
use crate::prerequisites;
use crate::process::Ending;
use crate::suite::tally::Tally;

pub fn run(tally: &mut Tally, studio: &Studio) {
    tally.check("any split and any threads give the same bytes", splits(studio));
    tally.check("finished frames are skipped, and one cut short or misplaced is not", resumes(studio));
    tally.check("a changed scene is rendered again, and other options are refused", keeps_no_old_frame(studio));
    if cfg!(unix) {
        tally.check("a full disk is an error that damages no frame", survives_full_disk(studio));
        tally.check("the temporary file of a worker killed in mid-write is cleared", survives_death_in_write(studio));
    }
    let name = "two workers under GNU parallel, one killed midway, give the same bytes";
    match prerequisites::gnu_parallel() {
        Ok(parallel) => tally.check(name, shares_work(studio, &parallel)),
        Err(reason) => tally.skip(&format!("{name}: {reason:#}")),
    }
}

fn splits(studio: &Studio) -> Result<()> {
    for options in ["--frames 11 --threads 1", "--frames 9,4-8:2 --threads 5", "--frames 0-11 --threads 3"] {
        studio.render("split", &format!("--format exr {options}"))?;
    }
    studio.ensure_same("split", PLAIN_EXR, 12)
}

fn resumes(studio: &Studio) -> Result<()> {
    let plain = studio.files(PLAIN_PNG)?;
    let (cut, swapped) = (studio.path("resumed/frame_0001.png"), studio.path("resumed/frame_0002.png"));
    fs::create_dir(studio.path("resumed"))?;
    fs::write(cut, &plain["frame_0001.png"][..100])?;
    fs::write(&swapped, &plain["frame_0009.png"])?;
    let finished = studio.path("resumed/frame_0003.png");
    fs::write(&finished, &plain["frame_0003.png"])?;
    let written = fs::metadata(&finished)?.modified()?;
    let log = studio.render("resumed", "--frames 0-3 --threads 2 --scene lanes.tscn")?;
    ensure!(log.contains("3 written, 1 already there") && log.contains("0002.png (it was out of date)"), "{log}");
    ensure!(!log.replace("\r\n", "\n").contains('\r'), "a log has no use for a bar that is redrawn");
    ensure!(fs::metadata(&finished)?.modified()? == written, "a finished frame was rendered again");
    let log = studio.render("resumed", "--frames 3 --overwrite")?;
    ensure!(log.contains("[####################] 1/1") && log.contains("1 written"), "{log}");
    studio.ensure_same("resumed", PLAIN_PNG, 4)
}

fn keeps_no_old_frame(studio: &Studio) -> Result<()> {
    let command = |background: &str, options: &str| {
        let mut command = studio.command(&format!("-- --output old --mkdir --scene case.tscn {options}"));
        command.env("BACKGROUND", background);
        command
    };
    cleanly(&mut command("red", "--size 2x2 --frames 0-1"))?;
    cleanly(&mut command("blue", "--size 2x2 --frames 0-2"))?;
    for frame in 0..3 {
        ensure!(read_png(studio, "old", frame)?.1[..3] == [0, 0, 255], "frame {frame} is not blue");
    }
    let before = studio.files("old")?;
    for options in ["--size 4x4", "--size 2x2 --frames 7 --fps 30"] {
        ensure_refused(&record(&mut command("blue", options))?, 1, "was not rendered with these options")?;
    }
    ensure!(studio.files("old")? == before, "a refusal changed the folder");
    cleanly(&mut command("blue", "--size 4x4 --name other_")).map(drop)
}

/// Runs the command with no room for a frame. Unless `prelude` has it ignored, a signal kills it in mid-write.
fn run_cramped(studio: &Studio, folder: &str, prelude: &str) -> Result<String> {
    let mut shell = studio.start(Path::new("sh"));
    shell.args(["-c", &format!("{prelude} ulimit -c 0; ulimit -f 8; exec \"$@\""), "sh"]).args(studio.words());
    let transcript =
        record(shell.args(["--", "--format", "exr", "--frames", "1-2", "--overwrite", "--output", folder]))?;
    ensure!(matches!(transcript.ending, Ending::Failure(_)), "it ended with {:?}", transcript.ending);
    Ok(transcript.log)
}

fn survives_full_disk(studio: &Studio) -> Result<()> {
    studio.render("full", "--format exr --frames 0-1")?;
    let log = run_cramped(studio, "full", "trap '' XFSZ;")?;
    ensure!(log.contains("frame_0001.exr cannot be written"), "{log}");
    studio.ensure_same("full", PLAIN_EXR, 2)
}

fn survives_death_in_write(studio: &Studio) -> Result<()> {
    studio.render("killed", "--format exr --frames 0-1")?;
    run_cramped(studio, "killed", "")?;
    ensure!(studio.files("killed")?.keys().any(|name| name.ends_with(".partial")), "it did not die in mid-write");
    studio.render("killed", "--format exr --frames 0-2")?;
    studio.ensure_same("killed", PLAIN_EXR, 3)
}

fn shares_work(studio: &Studio, parallel: &Path) -> Result<()> {
    let farm = |troubles: [&str; 2]| {
        let mut command = studio.start(parallel);
        command.env("PARALLEL_HOME", studio.scratch.path());
        command.args("--plain --jobs 2 --joblog jobs.log --resume-failed --link --quote env TROUBLE={2}".split(' '));
        command.args(studio.words()).args(format!("-- --output farm --mkdir {FRAMES} --part {{1}}/2").split(' '));
        command.args([":::", "1", "2", ":::"]).args(troubles);
        command
    };
    // The second worker has the odd frames, and is killed in frame 5.
    let first = record(&mut farm(["none", "kill"]))?;
    let done: Vec<_> = studio.files("farm")?.into_keys().collect();
    let want = [0, 1, 2, 3, 4, 6, 8, 10].map(|frame| format!("frame_{frame:04}.png"));
    ensure!(first.ending != Ending::Success && done == want, "the first round left {done:?}: {}", first.log);
    let log = cleanly(&mut farm(["none", "none"]))?;
    ensure!(log.contains("4 written, 2 already there"), "{log}");
    studio.ensure_same("farm", PLAIN_PNG, 12)
}
