//! Starts Godot again with other arguments.

use std::cell::Cell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use geodesic_frame_io::LaunchInfo;
use godot::classes::{Os, ProjectSettings};
use godot::obj::Singleton;

/// This process's own.
pub struct Arguments {
    engine: Vec<OsString>,
    /// From the `--` on.
    user: Vec<OsString>,
}

impl Arguments {
    pub fn read() -> Result<Self, &'static str> {
        let mut engine: Vec<OsString> = env::args_os().skip(1).collect();
        let separator = engine.iter().position(|argument| argument == "--" || argument == "++");
        let user = engine.split_off(separator.ok_or("Godot's own arguments cannot be read on this system")?);
        Ok(Self { engine, user })
    }

    /// The last value of one of Godot's options.
    pub fn value(&self, option: &str) -> Option<&OsString> {
        self.engine.windows(2).rfind(|pair| pair[0] == option).map(|pair| &pair[1])
    }

    /// Godot again, at a fixed rate.
    pub fn command(&self, fps: u32) -> Command {
        let mut command = Command::new(Os::singleton().get_executable_path().to_string());
        let mut rest = self.engine.iter();
        while let Some(argument) = rest.next() {
            command.arg(argument);
            // Godot has moved into the project's folder, from which a relative `--path` would lead elsewhere.
            if argument == "--path" && rest.next().is_some() {
                command.arg(project_folder());
            }
        }
        command.args(["--no-header", "--fixed-fps", &fps.to_string()]).args(&self.user);
        command
    }

    /// The folder in which Godot was started, if the arguments and the environment show it.
    pub fn start_folder(&self) -> Option<PathBuf> {
        // A shell puts the program that it starts in `$_`.
        let started = env::var_os("_").and_then(|program| Path::new(&program).canonicalize().ok());
        let launch = LaunchInfo {
            path_argument: self.value("--path").map_or(Path::new("."), Path::new),
            current_folder: &project_folder(),
            pwd: None,
            is_from_shell: started.is_some() && started == env::current_exe().and_then(|it| it.canonicalize()).ok(),
        };
        LaunchInfo { pwd: env::var_os("PWD").as_deref().map(Path::new), ..launch }.start_folder()
    }
}

fn project_folder() -> PathBuf {
    ProjectSettings::singleton().globalize_path("res://").to_string().into()
}

/// The process keeps its id, so a scheduler's signals and accounts still reach it.
#[cfg(unix)]
pub fn replace_process(mut command: Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(&mut command)
}

#[cfg(not(unix))]
pub fn replace_process(mut command: Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

/// Runs a command once Godot has quit, with `--output` and this path from the folder in which Godot was started.
///
/// Godot leaves that folder before it loads any library. On Linux it goes back there as the last thing that its `main`
/// does, and nothing else says which it was.
pub fn replace_process_at_exit(command: Command, output: PathBuf) {
    struct AtExit(Cell<Option<(Command, PathBuf)>>);

    impl Drop for AtExit {
        fn drop(&mut self) {
            let Some((mut command, output)) = self.0.take() else { return };
            let error = env::current_dir().map_or_else(std::convert::identity, |start| {
                command.arg("--output").arg(start.join(output));
                replace_process(command)
            });
            eprintln!("render.gd: Godot cannot start again ({error}); give --output an absolute path.");
        }
    }

    thread_local! {
        // The main thread's destructors run after `main`, and keep the library loaded until then.
        static AT_EXIT: AtExit = const { AtExit(Cell::new(None)) };
    }
    AT_EXIT.with(|slot| slot.0.set(Some((command, output))));
}
