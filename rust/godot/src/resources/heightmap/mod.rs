//! The resources that give a terrain its heights.

mod data;
mod descriptor;
mod noise;
pub mod revision;
pub mod terrain3d;

use std::sync::LazyLock;

pub use data::{HeightmapData, file};
pub use descriptor::HeightmapDescriptor;
use geodesic_terrain::Jobs;

use crate::engine::blob_cache::CACHE;

static JOBS: LazyLock<Jobs> = LazyLock::new(|| Jobs::new(CACHE.clone()));

/// Ends every thread, which must happen before the library is unloaded.
pub fn release() {
    JOBS.stop();
}
