//! The terrains that are drawn in each world, so that each can be shaded with the heights of those beside it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use geodesic_scene::WorldId;
use geodesic_terrain::{Apron, Ground};
use godot::prelude::*;

static POSTED: Mutex<BTreeMap<InstanceId, Entry>> = Mutex::new(BTreeMap::new());

struct Entry {
    world: WorldId,
    ground: Arc<Ground>,
    /// `None` while it has to be worked out again.
    apron: Option<Option<Arc<Apron>>>,
}

/// A terrain's place among the others, which it keeps until this is dropped.
pub struct Post {
    terrain: InstanceId,
    ground: Arc<Ground>,
}

impl Post {
    pub fn new(terrain: InstanceId, world: WorldId, ground: Arc<Ground>) -> Self {
        let entry = Entry { world, ground: ground.clone(), apron: None };
        let mut posted = posted();
        disturb(&mut posted, &entry);
        posted.insert(terrain, entry);
        Self { terrain, ground }
    }

    pub fn ground(&self) -> &Arc<Ground> {
        &self.ground
    }

    pub fn apron(&self) -> Option<Arc<Apron>> {
        let mut posted = posted();
        let own = posted.get(&self.terrain)?;
        if let Some(known) = &own.apron {
            return known.clone();
        }
        let others = posted.values().filter(|other| other.world == own.world).map(|other| &*other.ground);
        let apron = Apron::new(&self.ground, others).map(Arc::new);
        posted.get_mut(&self.terrain)?.apron.insert(apron).clone()
    }
}

impl Drop for Post {
    fn drop(&mut self) {
        let mut posted = posted();
        if let Some(entry) = posted.remove(&self.terrain) {
            disturb(&mut posted, &entry);
        }
    }
}

fn disturb(posted: &mut BTreeMap<InstanceId, Entry>, changed: &Entry) {
    let is_beside = |other: &&mut Entry| other.world == changed.world && other.ground.may_be_beside(&changed.ground);
    posted.values_mut().filter(is_beside).for_each(|other| other.apron = None);
}

fn posted() -> MutexGuard<'static, BTreeMap<InstanceId, Entry>> {
    POSTED.lock().unwrap_or_else(PoisonError::into_inner)
}
