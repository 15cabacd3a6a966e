//! The terrains that are drawn in each world, so that those side by side can be lit and coloured alike.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use geodesic_scene::WorldId;
use geodesic_terrain::{Border, Ground, TerrainGroup};
use godot::prelude::*;

static WORLDS: Mutex<BTreeMap<i64, TerrainGroup<InstanceId>>> = Mutex::new(BTreeMap::new());

/// Registers a terrain among those of its world, until this is dropped.
pub struct NeighbourEntry {
    terrain: InstanceId,
    world: WorldId,
    ground: Arc<Ground>,
}

impl NeighbourEntry {
    pub fn new(terrain: InstanceId, world: WorldId, ground: Arc<Ground>) -> Self {
        worlds().entry(world.0).or_default().insert(terrain, ground.clone());
        Self { terrain, world, ground }
    }

    pub fn ground(&self) -> &Arc<Ground> {
        &self.ground
    }

    pub fn border(&self) -> Option<Arc<Border>> {
        worlds().get(&self.world.0)?.border(self.terrain)
    }

    /// The lowest and highest points of all the world's terrains that join another.
    pub fn range_of_joined(&self) -> Option<(f32, f32)> {
        worlds().get(&self.world.0)?.range_of_joined()
    }
}

impl Drop for NeighbourEntry {
    fn drop(&mut self) {
        let mut worlds = worlds();
        if let Some(world) = worlds.get_mut(&self.world.0) {
            world.remove(self.terrain);
        }
        worlds.retain(|_, world| !world.is_empty());
    }
}

fn worlds() -> MutexGuard<'static, BTreeMap<i64, TerrainGroup<InstanceId>>> {
    WORLDS.lock().unwrap_or_else(PoisonError::into_inner)
}
