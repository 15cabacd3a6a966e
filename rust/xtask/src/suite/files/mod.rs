//! The render command, run on the game in `tests/files` as a user would run it.

mod bad_input;
mod farm;
mod missing_content;
mod pictures;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::report::Report;
use crate::engine::{self, Engine};
use crate::process::{self, Output};
use crate::project::Project;
use crate::workspace;

const PROJECT: &str = "tests/files";
const TIME_LIMIT: Duration = Duration::from_secs(180);

/// The frames of a plain run, which the other checks compare theirs with.
const FRAMES: &str = "--frames 0-11";
const PLAIN_PNG: &str = "png";
const PLAIN_EXR: &str = "exr";

/// A game, and a working folder from which to render it.
struct Fixture<'a> {
    engine: &'a Engine,
    project: Project,
    scratch: TempDir,
}

pub fn run(report: &mut Report, engine: &Engine) -> Result<()> {
    let project = Project::scratch_copy(&workspace::root().join(PROJECT))?;
    let fixture = Fixture { engine, project, scratch: tempfile::tempdir()? };
    fixture.render(PLAIN_PNG, FRAMES)?;
    fixture.render(PLAIN_EXR, &format!("{FRAMES} --format exr"))?;
    pictures::run(report, &fixture);
    farm::run(report, &fixture);
    missing_content::run(report, &fixture);
    bad_input::run(report, &fixture);
    Ok(())
}

impl Fixture<'_> {
    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// The program and Godot's own options.
    fn command_line(&self) -> [&Path; 6] {
        let [headless, path, script, file] =
            ["--headless", "--path", "--script", "res://addons/geodesic/render.gd"].map(Path::new);
        [self.engine.path(), headless, path, self.project.path(), script, file]
    }

    /// Any program, started in the working folder as a scheduler would, with a stale `$PWD`, and away from the user's own data.
    fn start(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.scratch.path()).env("PWD", self.path("stale")).env("GODOT_SILENCE_ROOT_WARNING", "1");
        if !cfg!(target_os = "linux") {
            // Only a shell says where a program starts there.
            command.env("PWD", self.scratch.path()).env("_", self.engine.path());
        }
        command.env("XDG_DATA_HOME", self.path("data")).env("XDG_CONFIG_HOME", self.path("config"));
        command
    }

    /// `arguments` are Godot's further ones, then `--`, then the command's.
    fn command(&self, arguments: &str) -> Command {
        let [godot, command_line @ ..] = self.command_line();
        let mut command = self.start(godot);
        command.args(command_line).args(arguments.split_whitespace());
        command
    }

    /// A run that must go well.
    fn render(&self, folder: &str, options: &str) -> Result<String> {
        run_cleanly(&mut self.command(&format!("-- --output {folder} --mkdir {options}")))
    }

    /// Every file of a folder, hidden or not.
    fn files(&self, folder: &str) -> Result<BTreeMap<String, Vec<u8>>> {
        let read = |entry: fs::DirEntry| Ok((entry.file_name().display().to_string(), fs::read(entry.path())?));
        fs::read_dir(self.path(folder))?.map(|entry| read(entry?)).collect()
    }

    /// The folder holds the first `count` files of a plain run, byte for byte, and nothing else.
    fn ensure_same(&self, folder: &str, plain: &str, count: usize) -> Result<()> {
        let (got, want) = (self.files(folder)?, self.files(plain)?);
        ensure!(got.len() == count && got.keys().eq(want.keys().take(count)), "{folder} holds {:?}", got.keys());
        let unlike: Vec<_> = got.keys().filter(|name| got[*name] != want[*name]).collect();
        ensure!(unlike.is_empty(), "{unlike:?} differ from a plain run's");
        Ok(())
    }
}

fn record(command: &mut Command) -> Result<Output> {
    process::record(command, TIME_LIMIT)
}

/// Returns the log.
fn run_cleanly(command: &mut Command) -> Result<String> {
    let output = record(command)?;
    engine::ensure_clean(&output)?;
    Ok(output.log)
}
