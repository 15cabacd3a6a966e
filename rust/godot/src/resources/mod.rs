//! The classes that are not nodes: blobs, heightmaps, what terrain is painted with, snapshots and their bus.

pub mod blobs;
pub mod heightmap;
pub mod painting;
pub mod saved_tiles;
pub mod snapshot;
pub mod tile_saver;
