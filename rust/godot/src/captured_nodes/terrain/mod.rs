//! The terrain classes, and what they put into Godot's servers.

pub mod arrays;
mod data;
mod descriptor;
mod noise;
mod provider;
mod revision;
mod shortcut;
mod world;

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

pub use data::{HeightmapData, file};
use geodesic_pool::Pool;
use geodesic_terrain::Jobs;
pub use provider::TerrainProvider3D;
pub use shortcut::era;

use crate::blobs::CACHE;

static JOBS: LazyLock<Jobs> = LazyLock::new(|| Jobs::new(CACHE.clone()));
static QUERY_POOL: Mutex<Option<Arc<Pool>>> = Mutex::new(None);

/// What to do about a heightmap that is still being built.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    Wait,
    /// With the one before it.
    GoOn,
}

/// The threads that help with large batches of queries, started by the first.
fn query_pool() -> Option<Arc<Pool>> {
    let mut pool = QUERY_POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if pool.is_none() {
        *pool = Pool::new(Pool::machine_threads() - 1).ok().map(Arc::new);
    }
    pool.clone()
}

/// Ends every thread and disconnects from the engine, which must happen before the library is unloaded.
pub fn release() {
    JOBS.stop();
    QUERY_POOL.lock().unwrap_or_else(PoisonError::into_inner).take();
    world::navigation::release();
    world::search::release();
}
