//! What the render command needs of its process, and a script cannot get.

use std::io::{self, IsTerminal};

use godot::classes::Texture2D;
use godot::prelude::*;

use super::restart::{Arguments, replace_process, replace_process_at_exit};
use crate::capture;
use crate::capture::grade::grade_of;
use crate::engine::batch_mode;
use crate::engine::wait_mode::WaitMode;
use crate::nodes::film_camera::FilmCamera3D;

/// Part of the render command, `render.gd`: fixes the process's time step, and says what a frame is made from.
#[derive(GodotClass)]
#[class(no_init, base = Object)]
pub struct GeodesicRenderProcess;

#[godot_api]
impl GeodesicRenderProcess {
    /// Returns nothing if Godot runs at this fixed rate. Otherwise Godot starts again at it, with the rest of its
    /// arguments and this absolute `output`, and this returns only to say why it could not.
    #[func]
    fn fix_time_step(fps: u32, output: GString) -> GString {
        match Arguments::read() {
            Err(why) => why.into(),
            Ok(given) if given.value("--fixed-fps").is_some_and(|rate| *rate == *fps.to_string()) => GString::new(),
            Ok(given) => {
                let mut command = given.command(fps);
                command.args(["--output", &output.to_string()]);
                let error = replace_process(command);
                GString::from(&format!("Godot cannot start again ({error}); pass it --fixed-fps {fps}"))
            }
        }
    }

    /// Has Godot start again once it has quit, at this fixed rate, and with `output` made absolute. Returns false on
    /// systems where that cannot be done.
    #[func]
    fn restart_with_absolute_output(output: GString, fps: u32) -> bool {
        let given = Arguments::read().ok().filter(|_| cfg!(target_os = "linux"));
        given.map(|given| replace_process_at_exit(given.command(fps), output.to_string().into())).is_some()
    }

    /// The folder in which Godot was started, or nothing if that cannot be known.
    #[func]
    fn get_start_folder() -> GString {
        let folder = Arguments::read().ok().and_then(|given| given.start_folder());
        folder.and_then(|folder| folder.to_str().map(GString::from)).unwrap_or_default()
    }

    /// Records what each [GPUParticles3D] has done in this frame, so that it does not matter which frames are rendered.
    #[func]
    fn follow_emitters(film: Gd<FilmCamera3D>) {
        capture::follow_emitters(&film.upcast());
    }

    /// From now on, no [FilmCamera3D] renders live frames.
    #[func]
    fn pause_live_films() {
        batch_mode::begin_rendering_files();
    }

    /// Captures a camera's world, and returns a hash of everything that decides its finished picture, except the pixels
    /// of its glow map and colour correction. Returns an empty string if the camera cannot render.
    #[func]
    fn hash_frame_inputs(film: Gd<FilmCamera3D>) -> GString {
        let Ok((request, _)) = FilmCamera3D::build_request(&film, WaitMode::Wait) else { return GString::new() };
        GString::from(&request.digest(&grade_of(&film.upcast())).to_string())
    }

    /// Every texture that a capture has met, unless it has been freed.
    #[func]
    fn get_textures() -> Array<Gd<Texture2D>> {
        capture::textures().unwrap_or_default()
    }

    /// Returns a message about the first thing that was missing from a picture since the last call, or an empty string.
    #[func]
    fn take_missing_content() -> GString {
        GString::from(&batch_mode::take_missing_content().unwrap_or_default())
    }

    /// Whether what is printed goes to a terminal.
    #[func]
    fn has_terminal() -> bool {
        io::stdout().is_terminal()
    }
}
