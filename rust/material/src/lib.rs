//! What lies at a packet's hits: the triangles' vertices, each ray's footprint, and the texels under it.

mod cell;
mod footprint;
mod patch;
mod texel;

pub use cell::Cell;
pub use footprint::{Footprint, Footprints, PixelCone};
pub use patch::Patch;
pub use texel::{Lookup, Texel, Wrap, sample, sample_level};
