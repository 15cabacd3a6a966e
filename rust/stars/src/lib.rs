//! Stars as points of light, from a seed or a catalogue file.

mod catalog_file;
mod columns;
mod field;
mod gaussians;
mod lens_map;
mod numbers;
mod random;
mod sky_grid;
mod star;

pub use catalog_file::{CatalogError, CatalogFile, MOST_BYTES, read_catalog};
pub use field::{StarField, Stars};
pub use random::random_stars;
pub use star::{MOST_STARS, Star};
