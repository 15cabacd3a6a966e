//! Character scenarios on each back end, from an optional reference project beside the checkout.

use std::fs;

use anyhow::Result;

use super::jobs::Jobs;
use super::report::{Counts, Report};
use crate::engine::{self, Engine, Screen};
use crate::process::Output;
use crate::project::Project;
use crate::workspace;

const REFERENCE: &str = "../shared/reference/controller";
/// Seed 0 is the nominal set-up. The others vary its sizes, speeds, place and yaw.
const SEEDS: [&str; 3] = ["0", "1", "2"];
/// The scenarios' name for a back end, Godot's physics engine, and whether the controller uses that engine.
const BACK_ENDS: [(&str, &str, bool); 3] =
    [("builtin", "Jolt Physics", false), ("jolt", "Jolt Physics", true), ("godot", "GodotPhysics3D", true)];

pub fn add<'a>(jobs: &mut Jobs<'a>, engine: &'a Engine) {
    for back_end in BACK_ENDS {
        jobs.add(format!("Controller reference, {}", back_end.0), move |report| run(report, engine, back_end));
    }
}

fn run(report: &mut Report, engine: &Engine, (subject, physics, is_used): (&str, &str, bool)) -> Result<()> {
    let reference = workspace::root().join(REFERENCE);
    if !reference.is_dir() {
        report.skip(&format!("controller reference, {subject}: there is no {REFERENCE}"));
        return Ok(());
    }
    let project = Project::scratch_copy(&reference)?;
    let settings = format!("[physics]\n3d/physics_engine={physics:?}\n[geodesic]\nphysics/enabled={is_used}\n");
    fs::write(project.path().join("override.cfg"), settings)?;
    for seed in SEEDS {
        let arguments = ["--script", "res://scenarios.gd", "--", subject, seed];
        count_results(report, &format!("{subject} seed {seed}"), &engine.run(&project, Screen::Headless, &arguments)?);
    }
    Ok(())
}

/// Counts each scenario's verdict, and one failure more if the run itself went wrong.
fn count_results(report: &mut Report, run: &str, output: &Output) {
    let mut any_failure = false;
    for (verdict, scenario) in output.log.lines().filter_map(|line| line.split_once(' ')) {
        let scenario = format!("{run} {scenario}");
        match verdict {
            "pass" => report.pass(&scenario),
            "skip" => report.skip(&scenario),
            "FAIL" => report.fail(&scenario),
            _ => {}
        }
        any_failure |= verdict == "FAIL";
    }
    let has_finished = output.log.lines().any(|line| Counts::from_summary(line).is_some());
    let fault = engine::fault_besides_tests(output, any_failure);
    if let Some(fault) = fault.or_else(|| (!has_finished).then(|| "Godot quit before the last scenario".to_owned())) {
        report.fail(&format!("{run}: {fault}"));
        report.print_log(&output.log);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::Outcome;

    fn count(log: &str) -> String {
        let mut report = Report::default();
        count_results(&mut report, "jolt seed 0", &Output { outcome: Outcome::Success, log: log.to_owned() });
        report.to_string()
    }

    #[test]
    fn each_scenario_counts_once() {
        let log = "pass jump 1.28 m\nFAIL lift gap 9 cm\nskip replay not promised\n1 passed, 1 failed\n";
        assert_eq!(count(log), "1 passed, 1 failed, 1 skipped");
    }

    #[test]
    fn a_run_that_stops_early_or_panics_fails() {
        assert_eq!(count("pass jump 1.28 m\n"), "1 passed, 1 failed");
        assert_eq!(count("pass jump 1.28 m\nERROR: [panic a.rs:1] x\n1 passed, 0 failed\n"), "1 passed, 1 failed");
    }
}
