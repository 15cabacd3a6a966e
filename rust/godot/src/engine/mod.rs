//! What every class needs in order to live in the engine.

pub mod classes;
pub mod convert;
pub mod display;
pub mod enums;
pub mod grid_cells;
pub mod inspector;
pub mod news;
pub mod property;
pub mod ticker;
pub mod warnings;
pub mod watch;
