//! Running other programs.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// How a program ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Success,
    Failure(ExitStatus),
    OutOfTime(Duration),
}

/// What a program did, with stdout and stderr interleaved as it wrote them.
pub struct Output {
    pub outcome: Outcome,
    pub log: String,
}

/// Runs a program on this terminal, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| cannot_start(command))?;
    ensure!(status.success(), "`{}` failed ({status}); its messages are above", program_name(command));
    Ok(())
}

/// Like [`run`], for set-up whose output is progress and must stay off stdout.
pub fn run_as_progress(command: &mut Command) -> Result<()> {
    run(command.stdin(Stdio::null()).stdout(std::io::stderr()))
}

/// A program's stdout, if it starts and succeeds.
pub fn stdout_of(command: &mut Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Runs a program and keeps its output, killing it once `limit` has passed.
pub fn record(command: &mut Command, limit: Duration) -> Result<Output> {
    // A file, because a pipe stays open for as long as any descendant of the program lives.
    let log = tempfile::NamedTempFile::new().context("cannot create a log in the temporary folder")?;
    let writer = File::options().append(true).open(log.path())?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let started = Instant::now();
    let mut child = command.spawn().with_context(|| cannot_start(command))?;
    let outcome = loop {
        match child.try_wait()? {
            Some(status) if status.success() => break Outcome::Success,
            Some(status) => break Outcome::Failure(status),
            None if started.elapsed() >= limit => {
                child.kill()?;
                child.wait()?;
                break Outcome::OutOfTime(limit);
            }
            None => std::thread::sleep(Duration::from_millis(10)),
        }
    };
    Ok(Output { outcome, log: String::from_utf8_lossy(&fs::read(log.path())?).into_owned() })
}

/// The first program of this name on `PATH`.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(&file)).find(|path| path.is_file())
}

/// Puts a folder at the front of a command's `PATH`.
pub fn prepend_to_path(command: &mut Command, folder: PathBuf) -> Result<()> {
    let own = command.get_envs().find(|(name, _)| *name == "PATH").and_then(|(_, value)| value.map(Into::into));
    let rest = own.or_else(|| env::var_os("PATH")).unwrap_or_default();
    command.env("PATH", env::join_paths([folder].into_iter().chain(env::split_paths(&rest)))?);
    Ok(())
}

pub fn cannot_start(command: &Command) -> String {
    format!("cannot start {}; check that it is installed and executable", command.get_program().display())
}

fn program_name(command: &Command) -> String {
    let program = command.get_program();
    Path::new(program).file_name().unwrap_or(program).display().to_string()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, limit: Duration) -> Output {
        record(Command::new("sh").args(["-c", script]), limit).unwrap()
    }

    #[test]
    fn the_output_keeps_both_streams_in_order_and_the_exit_code() {
        let output = shell("echo one; echo two >&2; echo three; exit 3", Duration::from_secs(60));
        assert_eq!(output.log, "one\ntwo\nthree\n");
        assert!(matches!(output.outcome, Outcome::Failure(status) if status.code() == Some(3)));
    }

    #[test]
    fn a_hung_program_is_stopped_at_the_limit() {
        let limit = Duration::from_millis(100);
        let started = Instant::now();
        assert_eq!(shell("exec sleep 60", limit).outcome, Outcome::OutOfTime(limit));
        assert!(started.elapsed() < Duration::from_secs(30));
    }
}
