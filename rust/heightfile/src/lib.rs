//! Decodes height files at full precision, with no gamma or colour conversion.

mod asc;
mod decoder;
mod encoding;
mod error;
mod exr;
mod globe;
mod grid;
mod hgt;
mod png;
mod raw;
mod signature;
mod size;
mod tiff;

pub use decoder::{Decoder, EXTENSIONS, Options};
pub use encoding::Encoding;
pub use error::Error;
pub use grid::{Grid, MAX_HEIGHT};
pub use size::{Size, SizeError};

/// Goes into the ids of decoded heightmaps. Raise it whenever some file would decode differently.
pub const VERSION: u32 = 1;
