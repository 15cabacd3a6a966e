//! The Godot classes. They check their input, convert it, and call the crates that know nothing of the engine.

#![allow(unsafe_code, reason = "the entry point is an unsafe trait")]

mod accretion_disk;
mod blobs;
mod bus;
mod capture;
mod character;
mod convert;
mod display;
mod field_probe;
mod field_source;
mod film_camera;
mod grid_cells;
mod log;
mod news;
mod prints;
mod property;
mod ray_beam;
mod rays;
mod snapshot;
mod terrain;
mod ticker;
mod tubes;
mod warnings;
mod watch;
mod wormhole;

use godot::prelude::*;

struct Geodesic;

// SAFETY: the engine is only called as the binding allows; no rendering thread can call it at all.
#[gdextension]
unsafe impl ExtensionLibrary for Geodesic {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            log::install();
            blobs::use_default_directory();
            character::add_project_setting();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            terrain::release();
            capture::release();
            prints::release();
            log::flush();
        }
    }
}
