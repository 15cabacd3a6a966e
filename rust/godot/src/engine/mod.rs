//! What every class needs in order to live in the engine: conversions, logging, signals and input checks.

pub mod batch_mode;
pub mod before_draw;
pub mod blob_cache;
pub mod classes;
pub mod clock;
pub mod convert;
pub mod describe;
pub mod display;
pub mod enums;
pub mod error;
mod fault_injection;
pub mod files;
pub mod grid_cells;
pub mod inspector;
pub mod log;
pub mod mesh_arrays;
pub mod monitors;
pub mod node_hooks;
pub mod packed_arrays;
pub mod project_settings;
pub mod property;
pub mod resource_walk;
pub mod scene_tree;
pub mod shader_time;
pub mod shape_bounds;
pub mod spatial_shader;
pub mod texture_3d;
pub mod ticker;
pub mod tree_events;
pub mod wait_mode;
pub mod warnings;
pub mod watch;

pub fn install() {
    shader_time::install();
    log::install();
    // The binding's hook calls the engine, and would do so once for each thread that panics.
    geodesic_pool::silence_guarded_panics();
    monitors::install();
}

pub fn release() {
    shader_time::release();
    monitors::release();
    log::flush();
}
