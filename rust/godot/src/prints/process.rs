//! What the render command needs of its process, and a script cannot get.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::{Os, ProjectSettings};
use godot::prelude::*;

static IS_RENDERING_FILES: AtomicBool = AtomicBool::new(false);

/// While it is, live films go through wormholes as ever, but trace nothing.
pub fn is_rendering_files() -> bool {
    IS_RENDERING_FILES.load(Ordering::Relaxed)
}

/// Part of the render command, `render.gd`: fixes the process's time step, and rests its live films.
#[derive(GodotClass)]
#[class(no_init, base = Object)]
pub struct GeodesicRenderProcess;

#[godot_api]
impl GeodesicRenderProcess {
    /// Returns nothing if Godot runs at this fixed rate. Otherwise Godot starts again at it, with the rest of its
    /// arguments, and this returns only to say why it could not.
    #[func]
    fn fix_time_step(fps: u32) -> GString {
        let given: Vec<OsString> = std::env::args_os().skip(1).collect();
        let Some(divide) = given.iter().position(|argument| argument == "--" || argument == "++") else {
            return "Godot's own arguments cannot be read on this system".into();
        };
        let (engine, user) = given.split_at(divide);
        let rate = OsString::from(fps.to_string());
        let fixed = engine.windows(2).rfind(|pair| pair[0] == "--fixed-fps");
        if fixed.is_some_and(|pair| pair[1] == rate) {
            return GString::new();
        }

        // Godot has moved into the project's folder, from which a relative `--path` would lead elsewhere.
        let mut command = Command::new(Os::singleton().get_executable_path().to_string());
        let mut rest = engine.iter();
        while let Some(argument) = rest.next() {
            command.arg(argument);
            if argument == "--path" && rest.next().is_some() {
                command.arg(ProjectSettings::singleton().globalize_path("res://").to_string());
            }
        }
        command.args(["--no-header", "--fixed-fps"]).arg(rate).args(user);
        GString::from(&format!("Godot cannot start again ({}); pass it --fixed-fps {fps}", hand_over(command)))
    }

    /// From now on, live films trace nothing.
    #[func]
    fn rest_live_films() {
        IS_RENDERING_FILES.store(true, Ordering::Relaxed);
    }

    /// Whether what is printed goes to a terminal.
    #[func]
    fn has_terminal() -> bool {
        io::stdout().is_terminal()
    }
}

/// The process keeps its id, so a scheduler's signals and accounts still reach it.
#[cfg(unix)]
fn hand_over(mut command: Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(&mut command)
}

#[cfg(not(unix))]
fn hand_over(mut command: Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
