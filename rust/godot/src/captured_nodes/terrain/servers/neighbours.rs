//! The terrains that are drawn in each world, so that those side by side can be lit and coloured alike.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use geodesic_scene::WorldId;
use geodesic_terrain::{Border, Ground};
use godot::prelude::*;

static WORLDS: Mutex<BTreeMap<i64, World>> = Mutex::new(BTreeMap::new());

/// The cells are emptied by a change, and filled again when they are asked for.
#[derive(Default)]
struct World {
    terrains: BTreeMap<InstanceId, Entry>,
    range_of_joined: OnceCell<Option<(f32, f32)>>,
}

struct Entry {
    ground: Arc<Ground>,
    border: OnceCell<Option<Arc<Border>>>,
}

/// Registers a terrain among those of its world, until this is dropped.
pub struct NeighbourEntry {
    terrain: InstanceId,
    world: WorldId,
    ground: Arc<Ground>,
}

impl NeighbourEntry {
    pub fn new(terrain: InstanceId, world: WorldId, ground: Arc<Ground>) -> Self {
        let mut worlds = worlds();
        let entry = worlds.entry(world.0).or_default();
        entry.invalidate_near(&ground);
        entry.terrains.insert(terrain, Entry { ground: ground.clone(), border: OnceCell::new() });
        Self { terrain, world, ground }
    }

    pub fn ground(&self) -> &Arc<Ground> {
        &self.ground
    }

    pub fn border(&self) -> Option<Arc<Border>> {
        let worlds = worlds();
        let world = worlds.get(&self.world.0)?;
        world.border_of(world.terrains.get(&self.terrain)?).cloned()
    }

    /// The lowest and highest points of all the world's terrains that join another.
    pub fn range_of_joined(&self) -> Option<(f32, f32)> {
        let worlds = worlds();
        let world = worlds.get(&self.world.0)?;
        *world.range_of_joined.get_or_init(|| {
            let joined = world.terrains.values().filter(|entry| world.border_of(entry).is_some());
            joined.filter_map(|entry| entry.ground.height_range()).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        })
    }
}

impl Drop for NeighbourEntry {
    fn drop(&mut self) {
        let mut worlds = worlds();
        if let Some(world) = worlds.get_mut(&self.world.0) {
            world.terrains.remove(&self.terrain);
            world.invalidate_near(&self.ground);
        }
        worlds.retain(|_, world| !world.terrains.is_empty());
    }
}

impl World {
    fn border_of<'a>(&self, entry: &'a Entry) -> Option<&'a Arc<Border>> {
        let others = self.terrains.values().map(|other| &*other.ground);
        entry.border.get_or_init(|| Border::new(&entry.ground, others).map(Arc::new)).as_ref()
    }

    /// For ground that has come or gone.
    fn invalidate_near(&mut self, ground: &Ground) {
        self.range_of_joined.take();
        for entry in self.terrains.values_mut().filter(|entry| entry.ground.may_be_beside(ground)) {
            entry.border.take();
        }
    }
}

fn worlds() -> MutexGuard<'static, BTreeMap<i64, World>> {
    WORLDS.lock().unwrap_or_else(PoisonError::into_inner)
}
