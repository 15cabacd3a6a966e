//! The terrain nodes, and what they put into Godot's servers.

mod frame_budget;
mod ground_cache;
mod members;
mod provider;
mod scatter;
mod servers;
mod streamer;

use std::sync::{Arc, Mutex, PoisonError};

use geodesic_pool::Pool;
use glam::Vec3;
use godot::classes::World3D;
use godot::prelude::*;
pub use provider::TerrainProvider3D;
pub use scatter::{PlantShape, TerrainScatter3D};
pub use servers::layer_material::{LAYER_SAMPLERS, LayerMaterial, PAINT_SAMPLER};
pub use streamer::{FilePattern, TerrainStreamer3D};

static QUERY_POOL: Mutex<Option<Arc<Pool>>> = Mutex::new(None);

/// The threads that help with large batches of queries, started by the first.
fn query_pool() -> Option<Arc<Pool>> {
    let mut pool = QUERY_POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if pool.is_none() {
        *pool = Pool::new(Pool::machine_threads() - 1).ok().map(Arc::new);
    }
    pool.clone()
}

/// Loads the regions and places the plants of a world that its viewers need, and a camera at `eye`. A capture that
/// follows then does not depend on timing. Scripts may run.
pub fn finish_loading(world: &Gd<World3D>, eye: Option<Vec3>) {
    members::in_world::<TerrainStreamer3D>(world).for_each(|streamer| TerrainStreamer3D::finish_loading(streamer, eye));
    members::in_world::<TerrainScatter3D>(world).for_each(|scatter| TerrainScatter3D::finish_placing(scatter, eye));
}

/// Ends every thread and disconnects from the engine, which must happen before the library is unloaded.
pub fn release() {
    QUERY_POOL.lock().unwrap_or_else(PoisonError::into_inner).take();
    servers::mesh_worker::release();
    provider::navigation::release();
    servers::body_search::release();
}
