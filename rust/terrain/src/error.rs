use geodesic_blob::BlobError;
use geodesic_blob::memory::OutOfMemory;
use geodesic_heightfile::{MAX_HEIGHT, SizeError};
use glam::UVec2;

/// Why there is no heightmap.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Size(#[from] SizeError),
    #[error("a size of {}×{} needs {} samples, not {count}", size.x, size.y, size.as_u64vec2().element_product())]
    Count { size: UVec2, count: usize },
    #[error("sample {index} is {value}, and must be finite and within ±{MAX_HEIGHT:e}, or NaN for a hole")]
    Sample { index: usize, value: f32 },
    #[error("the region must lie within the heightmap's {}×{} samples", .0.x, .0.y)]
    Outside(UVec2),
    #[error("cannot read \"{name}\": {cause}")]
    File { name: String, cause: String },
    #[error(transparent)]
    Blob(#[from] BlobError),
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
    #[error("its build stopped: {0}")]
    Stopped(String),
    #[error(transparent)]
    Panicked(#[from] geodesic_pool::Panicked),
}
