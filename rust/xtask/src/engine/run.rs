//! Running Godot with a time limit and no user input, and checking its log.
//!
//! The exit code says little: a script error still exits with 0, and one in `_init` hangs. Hence the time limit and
//! the reading of the log.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::data_folder::DataFolder;
use super::{Engine, Renderer};
use crate::process::{self, Outcome, Output};
use crate::project::Project;
use crate::workspace;

const TIME_LIMIT: Duration = Duration::from_secs(180);
/// Without a GPU, each new material takes Vulkan seconds to compile, and each frame of the editor a fifth of one.
const LONG_TIME_LIMIT: Duration = Duration::from_secs(480);
/// Lets a limit that is applied inside xvfb-run come first.
const GRACE: Duration = Duration::from_secs(20);

/// Text that shows a script error, a panic, a crash or a leak. Plain errors and warnings are not among them, because
/// tests of bad input cause those on purpose.
const FATAL_MESSAGES: [&str; 10] = [
    "SCRIPT ERROR",
    "[panic",
    "panicked at",
    "handle_crash",
    "Program crashed",
    "leaked at exit",
    "still in use at exit",
    "in use exist at exit",
    "were leaked",
    "was leaked",
];

/// Godot leaks a cube map and its six faces once it has filled a `ReflectionProbe`, with or without the addon.
const PROBE_LEAK: &str = "WARNING: 7 RIDs of type \"Texture\" were leaked.";

/// Where Godot warns about a machine that lacks V-Sync or Vulkan.
const DRIVERS: [&str; 2] = ["at: set_use_vsync", "rendering_context_driver_vulkan.cpp"];

/// In Godot's warnings that it takes another graphics driver, such as ANGLE in a virtual machine.
const OTHER_DRIVER: &str = ", switching to ";

/// Godot says this of effects that its renderer lacks, and that a sample has for the film to draw.
const OTHER_RENDERER: &str = " only available when using the Forward+ renderer.";

/// Debian's release template says this of each child of a freed `Container`, with or without the addon.
const TEMPLATE_FAULTS: [&str; 2] =
    ["Signal: 'size_flags_changed', callable: ''.", "Signal: 'visibility_changed', callable: ''."];

/// Where Godot draws.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    Headless,
    Xvfb,
    Desktop,
}

impl Engine {
    /// Runs a project under the time limit, away from the user's own Godot data. A window is drawn by Compatibility.
    pub fn run(&self, project: &Project, screen: Screen, arguments: &[&str]) -> Result<Output> {
        self.run_with(project, screen, Renderer::Compatibility, arguments)
    }

    /// The same, for a long session in the editor.
    pub fn run_long(&self, project: &Project, screen: Screen, arguments: &[&str]) -> Result<Output> {
        let mut command = self.command_on(screen, Renderer::Compatibility, Some(LONG_TIME_LIMIT));
        record(command.arg("--path").arg(project.path()), arguments, LONG_TIME_LIMIT)
    }

    /// Runs an exported game in its own folder, as [`run`](Self::run) does a project. With no screen, it picks its own.
    pub fn run_game(program: &Path, screen: Option<Screen>, arguments: &[&str]) -> Result<Output> {
        let game = Self { path: program.to_owned() };
        let mut command = match screen {
            Some(screen) => game.command_on(screen, Renderer::Compatibility, Some(TIME_LIMIT)),
            None => game.command(),
        };
        record(command.current_dir(program.parent().unwrap_or(program)), arguments, TIME_LIMIT)
    }

    /// Runs a pack with the editor's executable, in the pack's folder.
    pub fn run_pack(&self, pack: &Path, arguments: &[&str]) -> Result<Output> {
        let mut command = self.command();
        command.current_dir(pack.parent().unwrap_or(pack)).args(["--headless", "--main-pack"]).arg(pack);
        record(&mut command, arguments, TIME_LIMIT)
    }

    pub fn run_with(
        &self,
        project: &Project,
        screen: Screen,
        renderer: Renderer,
        arguments: &[&str],
    ) -> Result<Output> {
        let limit = if renderer.needs_vulkan() { LONG_TIME_LIMIT } else { TIME_LIMIT };
        record(self.command_on(screen, renderer, Some(limit)).arg("--path").arg(project.path()), arguments, limit)
    }

    /// Starts Godot on a screen. Killing xvfb-run would orphan Godot and the X server, so under Xvfb a `limit` is
    /// applied inside it.
    pub fn command_on(&self, screen: Screen, renderer: Renderer, limit: Option<Duration>) -> Command {
        let mut command = self.command();
        if screen == Screen::Xvfb {
            command = Command::new("xvfb-run");
            // Runs that start together would otherwise find the same display free.
            static NEXT_DISPLAY: AtomicU32 = AtomicU32::new(0);
            let first = 100 + 10 * (NEXT_DISPLAY.fetch_add(1, Ordering::Relaxed) % 64);
            command
                .args(["-n", &first.to_string(), "-a"])
                .env("GODOT_SILENCE_ROOT_WARNING", "1")
                .env_remove("WAYLAND_DISPLAY");
            if let Some(limit) = limit {
                command.args(["timeout", "--foreground", "--signal=KILL"]).arg(limit.as_secs().to_string());
            }
            command.arg(&self.path);
            command.envs(self.private_vulkan_driver().map(|driver| ("VK_DRIVER_FILES", driver)));
        }
        match screen {
            Screen::Headless => command.arg("--headless"),
            Screen::Xvfb | Screen::Desktop => {
                command.args(["--audio-driver", "Dummy", "--rendering-method", renderer.method()])
            }
        };
        command
    }

    /// The software Vulkan driver that was unpacked with Debian's Godot, which cannot load the system's.
    fn private_vulkan_driver(&self) -> Option<PathBuf> {
        let folder = self.path.canonicalize().ok()?.parent()?.parent()?.to_path_buf();
        Some(folder.join(super::debian::VULKAN_DRIVER)).filter(|path| path.is_file())
    }
}

fn record(command: &mut Command, arguments: &[&str], limit: Duration) -> Result<Output> {
    let home = DataFolder::claim(&workspace::cache()?.join("godot-data"))?;
    command.env("XDG_DATA_HOME", home.path().join("data")).env("XDG_CONFIG_HOME", home.path().join("config"));
    command.env("GODOT_SILENCE_ROOT_WARNING", "1").args(["--no-header", "--fixed-fps", "60"]).args(arguments);
    let started = Instant::now();
    let mut output = process::record(command, limit + GRACE)?;
    if output.outcome != Outcome::Success && started.elapsed() >= limit {
        output.outcome = Outcome::OutOfTime(limit);
    }
    if output.outcome == Outcome::Success {
        home.keep_shaders()?;
    }
    Ok(output)
}

/// For a run that is given no bad input: fails, showing the log, on a [`fault`] or on any error or warning.
pub fn ensure_clean(output: &Output) -> Result<()> {
    // The line after an error or warning says where it was made.
    let mut pairs = output.log.lines().zip(output.log.lines().skip(1).chain([""]));
    let message = pairs.find(|(line, place)| {
        (line.contains("ERROR:") || line.contains("WARNING:"))
            && !DRIVERS.iter().any(|driver| place.contains(driver))
            && !(line.contains("WARNING:") && [OTHER_DRIVER, OTHER_RENDERER].iter().any(|text| line.contains(text)))
            && !TEMPLATE_FAULTS.iter().any(|fault| line.ends_with(fault))
    });
    if let Some(problem) = message.map(|(line, _)| line.to_owned()).or_else(|| fault(output)) {
        println!("  | {}", output.log.trim_end().replace('\n', "\n  | "));
        bail!(problem);
    }
    Ok(())
}

/// What went wrong with a run, if anything did.
pub fn fault(output: &Output) -> Option<String> {
    fatal_error(output).or_else(|| match output.outcome {
        Outcome::Failure(status) => Some(format!("Godot ended with {status}")),
        Outcome::Success | Outcome::OutOfTime(_) => None,
    })
}

/// Like [`fault`], but allows exit code 1 if a test has failed, since that is how a script reports it.
pub fn fault_besides_tests(output: &Output, has_failed_test: bool) -> Option<String> {
    if has_failed_test { fatal_error(output) } else { fault(output) }
}

/// Any fault other than exit code 1.
fn fatal_error(output: &Output) -> Option<String> {
    let sign = output
        .log
        .lines()
        .filter(|line| *line != PROBE_LEAK)
        .find(|line| FATAL_MESSAGES.iter().any(|sign| line.contains(sign)));
    sign.map(|line| line.trim().to_owned()).or_else(|| match output.outcome {
        Outcome::OutOfTime(limit) => Some(format!("Godot was still running after {} s", limit.as_secs())),
        Outcome::Failure(status) if status.code() != Some(1) => Some(format!("Godot ended with {status}")),
        Outcome::Success | Outcome::Failure(_) => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault_in(log: &str) -> Option<String> {
        fault(&Output { outcome: Outcome::Success, log: log.to_owned() })
    }

    #[test]
    fn script_errors_panics_crashes_and_leaks_fail_a_run_that_exits_with_zero() {
        for line in [
            "SCRIPT ERROR: Invalid call. Nonexistent function 'x' in base 'Nil'.",
            "ERROR: [panic src/lib.rs:10] index out of bounds",
            "thread '<unnamed>' panicked at src/lib.rs:10:5:",
            "handle_crash: Program crashed with signal 11",
            "WARNING: ObjectDB instances leaked at exit (run with --verbose for details).",
            "ERROR: 2 resources still in use at exit (run with --verbose for details).",
            "WARNING: 1 RID of type \"CanvasItem\" was leaked.",
        ] {
            assert_eq!(fault_in(&format!("ok first\n{line}\n   at: somewhere\n")).as_deref(), Some(line));
        }
    }

    #[test]
    fn plain_errors_and_tests_named_for_leaks_or_crashes_are_not_faults() {
        let log = "ERROR: /root/Hole: mass is negative\nWARNING: empty mesh\nok no_ray_leaks\nok does_not_crash\n";
        assert_eq!(fault_in(log), None);
    }

    #[test]
    fn a_clean_run_has_no_error_or_warning_at_all() {
        let is_clean = |log: &str| ensure_clean(&Output { outcome: Outcome::Success, log: log.to_owned() }).is_ok();
        assert!(is_clean("ok first\n"));
        assert!(is_clean("WARNING: Could not set V-Sync mode\n   at: set_use_vsync (gl_manager_x11.cpp:364)\n"));
        assert!(is_clean("WARNING: Virtual Machine detected, switching to ANGLE.\n   at: DisplayServerMacOS\n"));
        assert!(!is_clean("ERROR: Could not initialize ANGLE OpenGL.\n   at: DisplayServerMacOS\n"));
        for log in ["ERROR: no such file\n", "ok\nWARNING: empty mesh\n", "SHADER ERROR: bad\n", "Program crashed\n"] {
            assert!(!is_clean(log), "{log}");
        }
    }

    #[test]
    fn a_hang_is_a_fault() {
        let output = Output { outcome: Outcome::OutOfTime(TIME_LIMIT), log: String::new() };
        assert_eq!(fault(&output).as_deref(), Some("Godot was still running after 180 s"));
    }
}
