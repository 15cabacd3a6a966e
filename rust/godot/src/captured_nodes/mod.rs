//! Our own nodes that a capture reads: fields, wormholes, discs, gas, stars and terrain.

pub mod accretion_disk;
mod boundary;
pub mod field_source;
pub mod gas_volume;
pub mod star_field;
pub mod terrain;
pub mod wormhole;
