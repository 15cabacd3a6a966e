//! The classes that are not nodes: blobs, heightmaps, snapshots and their bus.

pub mod blobs;
pub mod heightmap;
pub mod snapshot;
