//! The Godot classes. They check their input, convert it, and call the crates that know nothing of the engine.

#![allow(unsafe_code, reason = "the entry point is an unsafe trait")]

mod blobs;
mod bridge;
mod capture;
mod character;
mod diagnostics;
mod editor;
mod entry;
mod film_camera;
mod optics;
mod prints;
mod snapshot;
mod terrain;

use godot::prelude::*;

struct Geodesic;

// SAFETY: the engine is only called as the binding allows; no rendering thread can call it at all.
#[gdextension(entry_symbol = geodesic_start_binding)]
unsafe impl ExtensionLibrary for Geodesic {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            diagnostics::install();
            blobs::use_default_directory();
            character::add_project_setting();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            terrain::release();
            capture::release();
            prints::release();
            diagnostics::release();
        }
    }
}
