//! The terrain node, and what it puts into Godot's servers.

mod ground_cache;
mod provider;
mod servers;

use std::sync::{Arc, Mutex, PoisonError};

use geodesic_pool::Pool;
pub use provider::TerrainProvider3D;

static QUERY_POOL: Mutex<Option<Arc<Pool>>> = Mutex::new(None);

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
    QUERY_POOL.lock().unwrap_or_else(PoisonError::into_inner).take();
    provider::navigation::release();
    servers::body_search::release();
}
