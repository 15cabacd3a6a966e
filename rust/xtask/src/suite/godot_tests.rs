//! The GDScript tests: one engine process for each file, so that a crash or a hang costs only that file.

use std::cell::{LazyCell, OnceCell};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::jobs::Jobs;
use super::tally::Tally;
use crate::engine::{self, Engine, Renderer, Screen};
use crate::prerequisites;
use crate::process::Transcript;
use crate::project::{self, Project};

/// The last line of `tests/runner.gd`. Without it, the runner died part of the way through.
const FINISHED: &str = "runner finished";

/// Adds a job for each file whose name contains `filter`. A windowed one runs once for each renderer that it lists, or
/// else under Compatibility.
pub fn add<'a>(jobs: &mut Jobs<'a>, tally: &mut Tally, engine: &'a Engine, filter: &str) -> Result<()> {
    let project = Project::in_workspace(project::TESTS);
    let scripts = project::scripts(project.path())?;
    let files_in = |folder| -> Vec<&PathBuf> {
        scripts.iter().filter(|script| script.starts_with(folder) && is_selected(script, filter)).collect()
    };
    let (headless, windowed) = (files_in("headless"), files_in("windowed"));
    ensure!(
        !headless.is_empty() || !windowed.is_empty(),
        "no *_test.gd in tests/headless or tests/windowed has \"{filter}\" in its name"
    );

    let mut add_file = |name: String, file: &Path, screen, renderer| {
        let script = project::resource_path(file);
        jobs.add(name.clone(), move |tally| {
            let arguments = ["--script", "res://runner.gd", "--", &script];
            let transcript = engine.run_with(&Project::in_workspace(project::TESTS), screen, renderer, &arguments)?;
            report(tally, &name, &transcript);
            Ok(())
        });
    };
    let (window, vulkan) = (LazyCell::new(prerequisites::window), OnceCell::new());
    for file in windowed {
        for renderer in Renderer::declared_in(&project.path().join(file))?.unwrap_or(vec![Renderer::Compatibility]) {
            let name = format!("{} ({renderer})", file.display());
            let screen = window.as_ref().and_then(|&screen| match renderer.needs_vulkan() {
                true => vulkan.get_or_init(|| engine.ensure_vulkan(screen)).as_ref().map(|()| screen),
                false => Ok(screen),
            });
            match screen {
                Ok(screen) => add_file(name, file, screen, renderer),
                Err(reason) => tally.skip(&format!("{name}: {reason:#}")),
            }
        }
    }
    for file in headless {
        add_file(file.display().to_string(), file, Screen::Headless, Renderer::Compatibility);
    }
    Ok(())
}

fn is_selected(script: &Path, filter: &str) -> bool {
    let name = script.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with("_test.gd") && name.contains(filter)
}

/// Counts a file's verdicts, and shows its log if any is a failure.
fn report(tally: &mut Tally, name: &str, transcript: &Transcript) {
    let failures_before = tally.failures().len();
    judge(tally, name, transcript);
    if tally.failures().len() > failures_before {
        tally.say(&format!("The log of {name}:"));
        tally.quote(&transcript.log);
    }
}

/// As [`judge`], for a run that is given no bad input.
pub fn judge_strictly(tally: &mut Tally, name: &str, transcript: &Transcript) {
    judge(tally, name, transcript);
    tally.check(&format!("{name} logs no error or warning"), engine::ensure_clean(transcript));
}

/// Counts the runner's verdicts, and one failure more if the run itself was unsound.
pub fn judge(tally: &mut Tally, file: &str, transcript: &Transcript) {
    let (mut any_verdict, mut any_failure) = (false, false);
    for (verdict, test) in transcript.log.lines().filter_map(|line| line.split_once(' ')) {
        let test = format!("{file} {test}");
        match verdict {
            "ok" => tally.pass(&test),
            "skip" => tally.skip(&test),
            "FAIL" => tally.fail(&test),
            _ => continue,
        }
        any_verdict = true;
        any_failure |= verdict == "FAIL";
    }
    let fault = if any_failure { engine::breakdown(transcript) } else { engine::fault(transcript) };
    if let Some(fault) = fault {
        tally.fail(&format!("{file}: {fault}"));
    } else if !transcript.log.lines().any(|line| line.trim_end() == FINISHED) {
        tally.fail(&format!("{file}: Godot quit before the runner finished"));
    } else if !any_verdict {
        tally.fail(&format!("{file}: it holds no tests"));
    }
}

#[cfg(test)]
mod tests {
    use std::process::ExitStatus;
    use std::time::Duration;

    use super::*;
    use crate::process::Ending;

    fn exit_code(code: u8) -> Ending {
        #[cfg(unix)]
        let status: ExitStatus = std::os::unix::process::ExitStatusExt::from_raw(i32::from(code) << 8);
        #[cfg(windows)]
        let status: ExitStatus = std::os::windows::process::ExitStatusExt::from_raw(code.into());
        Ending::Failure(status)
    }

    fn count(ending: Ending, log: &str) -> String {
        let mut tally = Tally::default();
        judge(&mut tally, "a_test.gd", &Transcript { ending, log: log.to_owned() });
        tally.to_string()
    }

    #[test]
    fn verdicts_are_counted_among_expected_errors() {
        let log = "ok a\r\nERROR: Hole: mass is negative\r\nok b\r\nskip c: no GPU\r\nrunner finished\r\n";
        assert_eq!(count(Ending::Success, log), "2 passed, 0 failed, 1 skipped");
    }

    #[test]
    fn a_failed_test_counts_once_whatever_the_runner_exits_with() {
        for ending in [Ending::Success, exit_code(1)] {
            assert_eq!(count(ending, "ok a\nFAIL b: 1 is not 2\nrunner finished\n"), "1 passed, 1 failed");
        }
    }

    #[test]
    fn a_bad_ending_fails_a_file_whose_tests_passed() {
        for ending in [exit_code(1), exit_code(134), Ending::OutOfTime(Duration::from_secs(180))] {
            assert_eq!(count(ending, "ok a\nrunner finished\n"), "1 passed, 1 failed");
        }
    }

    #[test]
    fn a_leak_after_the_marker_fails_the_file() {
        let log = "ok a\nrunner finished\nWARNING: ObjectDB instances leaked at exit\n";
        assert_eq!(count(Ending::Success, log), "1 passed, 1 failed");
    }

    #[test]
    fn an_unfinished_or_empty_run_fails() {
        assert_eq!(count(Ending::Success, "ok a\n"), "1 passed, 1 failed");
        assert_eq!(count(Ending::Success, "runner finished\n"), "0 passed, 1 failed");
    }

    #[test]
    fn the_filter_matches_only_the_names_of_test_files() {
        assert!(is_selected(Path::new("headless/film_test.gd"), "film"));
        assert!(!is_selected(Path::new("headless/film_test.gd"), "head"));
        assert!(!is_selected(Path::new("headless/film_scenes.gd"), "film"));
    }
}
