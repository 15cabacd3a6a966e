//! Characters' capsules that go with their floors.
//!
//! A floor moves first, and its riders follow one step at a time. Those that have yet to step must already be met where
//! they will be, or on a fast deck each would be carried into the one ahead.

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Key, Platform};

#[derive(Clone, Copy, Debug)]
pub struct Rider {
    pub floor: Key,
    /// Where its last step left it, in the world and in its floor's space. The second is rounded to `f32`.
    pub feet: DVec3,
    pub anchor: DVec3,
    /// The height of its shape's origin above its feet.
    pub lift: f64,
}

impl Rider {
    pub(crate) fn center_on(&self, floor: &Platform) -> DVec3 {
        let has_moved = floor.local_from_world.transform_point3(self.feet).as_vec3() != self.anchor.as_vec3();
        DVec3::Y * self.lift + if has_moved { floor.world_from_local.transform_point3(self.anchor) } else { self.feet }
    }
}

/// By the numbers of their parts.
#[derive(Default)]
pub(crate) struct Riders {
    all: FxHashMap<usize, Rider>,
    by_floor: FxHashMap<Key, FxHashSet<usize>>,
}

impl Riders {
    pub fn set(&mut self, slot: usize, rider: Option<Rider>) {
        let old = match rider {
            Some(rider) => self.all.insert(slot, rider),
            None => self.all.remove(&slot),
        };
        let [old, new] = [old, rider].map(|rider| rider.map(|rider| rider.floor));
        if old == new {
            return;
        }
        if let Some(floor) = old
            && let Some(slots) = self.by_floor.get_mut(&floor)
            && slots.remove(&slot)
            && slots.is_empty()
        {
            self.by_floor.remove(&floor);
        }
        if let Some(floor) = new {
            self.by_floor.entry(floor).or_default().insert(slot);
        }
    }

    pub fn on(&self, floor: Key) -> impl Iterator<Item = (usize, &Rider)> {
        self.by_floor.get(&floor).into_iter().flatten().map(|slot| (*slot, &self.all[slot]))
    }
}
