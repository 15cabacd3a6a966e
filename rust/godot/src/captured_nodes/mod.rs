//! Our own nodes that a capture reads: fields, wormholes, discs and terrain.

pub mod accretion_disk;
mod boundary;
pub mod field_source;
pub mod terrain;
pub mod wormhole;
