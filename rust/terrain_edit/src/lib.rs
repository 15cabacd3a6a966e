//! Brushes for terrain, and the files that keep what they change.
//!
//! Brushes use no fused multiply-add and no platform `libm`, so a dab gives the same bits on every CPU.

mod atomic_file;
mod baseline;
mod brush;
mod painting;
mod sculpting;
mod tile_file;
mod tile_list;

pub use atomic_file::{has_room_beside, write_atomically};
pub use baseline::{Applied, Baseline};
pub use brush::{Brush, Dab, DabError, Picture};
pub use painting::{paint_layer, paint_walkability};
pub use sculpting::{Tool, sculpt};
pub use tile_file::{EXTENSION, TileError, TileFault};
pub use tile_list::{ReadFile, StoredTile, TileList};
