//! The nodes that bend light, and those that show how it is bent.

pub mod accretion_disk;
mod boundary;
pub mod field_probe;
pub mod field_source;
mod ink;
pub mod ray_beam;
pub mod wormhole;
