//! How the library tells Godot what it is doing, and what has gone wrong.

mod drill;
pub mod log;
pub mod monitors;

pub fn install() {
    log::install();
    // The binding's hook calls the engine, and would do so once for each thread that panics.
    geodesic_pool::silence_guarded_panics();
    monitors::install();
}

pub fn release() {
    monitors::release();
    log::flush();
}
