//! The Godot classes. They check their input, convert it, and call the crates that know nothing of the engine.
//!
//! The modules are layers, and each imports only those before it: `engine`, `resources`, `captured_nodes`, `capture`,
//! `nodes`, `batch_render`, `editor`.

#![allow(unsafe_code, reason = "the entry point is an unsafe trait")]

mod batch_render;
mod capture;
mod captured_nodes;
mod editor;
mod engine;
mod entry;
mod nodes;
mod resources;

use godot::prelude::*;

struct Geodesic;

// SAFETY: the engine is only called as the binding allows; no rendering thread can call it at all.
#[gdextension(entry_symbol = geodesic_start_binding)]
unsafe impl ExtensionLibrary for Geodesic {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            engine::install();
            resources::blobs::use_default_directory();
            resources::tile_saver::install();
            nodes::install();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            resources::tile_saver::release();
            resources::heightmap::release();
            captured_nodes::terrain::release();
            capture::release();
            engine::release();
        }
    }
}
