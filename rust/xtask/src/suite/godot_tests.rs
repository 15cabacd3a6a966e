//! The GDScript tests: one engine process for each file, so that a crash or a hang costs only that file.

use std::cell::{LazyCell, OnceCell};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::jobs::Jobs;
use super::report::Report;
use crate::engine::{self, Engine, Renderer, Screen};
use crate::prerequisites;
use crate::process::Output;
use crate::project::{self, Project};

/// The last line of `tests/runner.gd`. Without it, the runner died part of the way through.
const FINISHED: &str = "runner finished";

/// Adds a job for each file whose name contains `filter`. A windowed one runs once for each renderer that it lists, or
/// else under Compatibility.
pub fn add<'a>(jobs: &mut Jobs<'a>, report: &mut Report, engine: &'a Engine, filter: &str) -> Result<()> {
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
        jobs.add(name.clone(), move |report| {
            let arguments = ["--script", "res://runner.gd", "--", &script];
            let output = engine.run_with(&Project::in_workspace(project::TESTS), screen, renderer, &arguments)?;
            count_and_show_log(report, &name, &output);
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
                Err(reason) => report.skip(&format!("{name}: {reason:#}")),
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
fn count_and_show_log(report: &mut Report, name: &str, output: &Output) {
    let failures_before = report.failures().len();
    count_results(report, name, output);
    if report.failures().len() > failures_before {
        report.print_line(&format!("The log of {name}:"));
        report.print_log(&output.log);
    }
}

/// As [`count_results`], for a run that is given no bad input.
pub fn count_results_strictly(report: &mut Report, name: &str, output: &Output) {
    count_results(report, name, output);
    report.check(&format!("{name} logs no error or warning"), engine::ensure_clean(output));
}

/// Counts the runner's verdicts, and one failure more if the run itself went wrong.
pub fn count_results(report: &mut Report, file: &str, output: &Output) {
    let (mut any_verdict, mut any_failure) = (false, false);
    for (verdict, test) in output.log.lines().filter_map(|line| line.split_once(' ')) {
        let test = format!("{file} {test}");
        match verdict {
            "ok" => report.pass(&test),
            "skip" => report.skip(&test),
            "FAIL" => report.fail(&test),
            _ => continue,
        }
        any_verdict = true;
        any_failure |= verdict == "FAIL";
    }
    let fault = engine::fault_besides_tests(output, any_failure);
    if let Some(fault) = fault {
        report.fail(&format!("{file}: {fault}"));
    } else if !output.log.lines().any(|line| line.trim_end() == FINISHED) {
        report.fail(&format!("{file}: Godot quit before the runner finished"));
    } else if !any_verdict {
        report.fail(&format!("{file}: it holds no tests"));
    }
}

#[cfg(test)]
mod tests {
    use std::process::ExitStatus;
    use std::time::Duration;

    use super::*;
    use crate::process::Outcome;

    fn exit_code(code: u8) -> Outcome {
        #[cfg(unix)]
        let status: ExitStatus = std::os::unix::process::ExitStatusExt::from_raw(i32::from(code) << 8);
        #[cfg(windows)]
        let status: ExitStatus = std::os::windows::process::ExitStatusExt::from_raw(code.into());
        Outcome::Failure(status)
    }

    fn count(outcome: Outcome, log: &str) -> String {
        let mut report = Report::default();
        count_results(&mut report, "a_test.gd", &Output { outcome, log: log.to_owned() });
        report.to_string()
    }

    #[test]
    fn verdicts_are_counted_among_expected_errors() {
        let log = "ok a\r\nERROR: Hole: mass is negative\r\nok b\r\nskip c: no GPU\r\nrunner finished\r\n";
        assert_eq!(count(Outcome::Success, log), "2 passed, 0 failed, 1 skipped");
    }

    #[test]
    fn a_failed_test_counts_once_whatever_the_runner_exits_with() {
        for outcome in [Outcome::Success, exit_code(1)] {
            assert_eq!(count(outcome, "ok a\nFAIL b: 1 is not 2\nrunner finished\n"), "1 passed, 1 failed");
        }
    }

    #[test]
    fn a_bad_exit_fails_a_file_whose_tests_passed() {
        for outcome in [exit_code(1), exit_code(134), Outcome::OutOfTime(Duration::from_secs(180))] {
            assert_eq!(count(outcome, "ok a\nrunner finished\n"), "1 passed, 1 failed");
        }
    }

    #[test]
    fn a_leak_after_the_marker_fails_the_file() {
        let log = "ok a\nrunner finished\nWARNING: ObjectDB instances leaked at exit\n";
        assert_eq!(count(Outcome::Success, log), "1 passed, 1 failed");
    }

    #[test]
    fn an_unfinished_or_empty_run_fails() {
        assert_eq!(count(Outcome::Success, "ok a\n"), "1 passed, 1 failed");
        assert_eq!(count(Outcome::Success, "runner finished\n"), "0 passed, 1 failed");
    }

    #[test]
    fn the_filter_matches_only_the_names_of_test_files() {
        assert!(is_selected(Path::new("headless/film_test.gd"), "film"));
        assert!(!is_selected(Path::new("headless/film_test.gd"), "head"));
        assert!(!is_selected(Path::new("headless/film_scenes.gd"), "film"));
    }
}
