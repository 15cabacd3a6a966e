//! The `TIME` of shaders. Godot does not give it out, so it is counted here as the renderer counts it: the sum of the
//! scaled steps of the frames that were drawn.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use godot::classes::{Engine, ProjectSettings, SceneTree, Time};
use godot::prelude::*;

use super::batch_mode;
use super::display::has_display;

const SIGNAL: &str = "process_frame";

#[derive(Default)]
struct Clock {
    listener: Option<Callable>,
    /// The frames that had been processed and drawn, and the seconds that had passed, before the current frame.
    frames: (u64, i32),
    before: f64,
    step: f64,
}

thread_local! {
    // With no destructor: one registered for the main thread would keep the library from being unloaded.
    static CLOCK: ManuallyDrop<RefCell<Clock>> = ManuallyDrop::default();
}

fn tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}

/// Starts counting as soon as there is a scene tree. The editor allows no such listener, and has the wall clock.
pub fn install() {
    let start = |_: &[&Variant]| {
        let listener = Callable::from_fn("geodesic_time", |_| _ = seconds());
        if let Some(mut tree) = tree() {
            tree.connect(SIGNAL, &listener);
            CLOCK.with(|clock| clock.borrow_mut().listener = Some(listener));
            seconds();
        }
    };
    if !Engine::singleton().is_editor_hint() {
        Callable::from_fn("geodesic_start_time", start).to_variant().call("call_deferred", &[]);
    }
}

pub fn release() {
    if let Some((listener, mut tree)) = CLOCK.with(|clock| clock.take().listener).zip(tree()) {
        tree.disconnect(SIGNAL, &listener);
    }
}

/// At the frame that is about to be drawn. It must be called on the main thread.
pub fn now() -> f32 {
    let rollover = ProjectSettings::singleton().get_setting_with_override("rendering/limits/time/time_rollover_secs");
    (seconds() % rollover.try_to_relaxed().unwrap_or(3600.0f64).max(1e-3)) as f32
}

fn seconds() -> f64 {
    let engine = Engine::singleton();
    if engine.is_editor_hint() {
        return Time::singleton().get_ticks_msec() as f64 / 1e3;
    }
    let frames = (engine.get_process_frames(), engine.get_frames_drawn());
    let step = tree().and_then(|tree| tree.get_root()).map_or(0.0, |root| root.get_process_delta_time());
    CLOCK.with(|clock| {
        let clock = &mut *clock.borrow_mut();
        if frames.0 != clock.frames.0 {
            let counts = frames.1 != clock.frames.1 || batch_mode::is_rendering_files() || !has_display();
            (clock.frames, clock.before) = (frames, clock.before + if counts { clock.step } else { 0.0 });
        }
        clock.step = step;
        clock.before + step
    })
}
