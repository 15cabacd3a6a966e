//! Reads and writes height files at full precision, with no gamma or colour conversion.

mod asc;
mod crs;
mod decoder;
mod ellipsoid;
mod encoder;
mod encoding;
mod error;
mod exr;
mod extensions;
mod georeference;
mod grid;
mod hgt;
mod png;
mod raw;
mod sidecar;
mod signature;
mod size;
pub mod terrain3d;
mod tiff;

pub use decoder::{Decoder, Options};
pub use encoder::{EncodeError, OutputFormat};
pub use encoding::Encoding;
pub use error::Error;
pub use extensions::EXTENSIONS;
pub use grid::{Grid, Header, MAX_HEIGHT};
pub use sidecar::Sidecar;
pub use size::{Size, SizeError};

/// Goes into the ids of decoded heightmaps. Raise it whenever some file would decode differently.
pub const VERSION: u32 = 1;
/// As [`VERSION`], for the files of which [`Decoder::is_georeferenced`] is true.
pub const GEOREFERENCE_VERSION: u32 = 1;
