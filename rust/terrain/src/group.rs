//! The terrains of one world, so that those side by side can be lit and coloured alike.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Border, Ground};

/// `Id` names a terrain. What is derived from them is dropped at a change, and worked out again when it is asked for.
pub struct TerrainGroup<Id> {
    terrains: BTreeMap<Id, Entry>,
    range_of_joined: OnceCell<Option<(f32, f32)>>,
}

struct Entry {
    ground: Arc<Ground>,
    border: OnceCell<Option<Arc<Border>>>,
}

impl<Id> Default for TerrainGroup<Id> {
    fn default() -> Self {
        Self { terrains: BTreeMap::new(), range_of_joined: OnceCell::new() }
    }
}

impl<Id: Ord> TerrainGroup<Id> {
    /// `id` must not be in the group.
    pub fn insert(&mut self, id: Id, ground: Arc<Ground>) {
        self.invalidate_near(&ground);
        self.terrains.insert(id, Entry { ground, border: OnceCell::new() });
    }

    pub fn remove(&mut self, id: Id) {
        if let Some(entry) = self.terrains.remove(&id) {
            self.invalidate_near(&entry.ground);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.terrains.is_empty()
    }

    /// `None` for a terrain that joins no other.
    pub fn border(&self, id: Id) -> Option<Arc<Border>> {
        self.border_of(self.terrains.get(&id)?).cloned()
    }

    /// The lowest and highest points of all the terrains that join another.
    pub fn range_of_joined(&self) -> Option<(f32, f32)> {
        *self.range_of_joined.get_or_init(|| {
            let joined = self.terrains.values().filter(|entry| self.border_of(entry).is_some());
            joined.filter_map(|entry| entry.ground.height_range()).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        })
    }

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
