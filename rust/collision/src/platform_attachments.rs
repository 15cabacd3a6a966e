//! Characters' capsules that move with the platforms that they stand on.
//!
//! A platform moves first, and then the characters on it step one at a time. The capsules of those that have not
//! stepped yet must already be where they will be. Otherwise, on a fast platform, each character would be carried into
//! the one ahead.

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{BodyKey, Platform};

#[derive(Clone, Copy, Debug)]
pub struct PlatformAttachment {
    pub floor: BodyKey,
    /// Where its last step left it, in the world and in its floor's space. The second is rounded to `f32`.
    pub feet: DVec3,
    pub anchor: DVec3,
    /// From its feet to its shape's origin.
    pub center: DVec3,
}

impl PlatformAttachment {
    pub(crate) fn center_on(&self, floor: &Platform) -> DVec3 {
        let has_moved = floor.local_from_world.transform_point3(self.feet).as_vec3() != self.anchor.as_vec3();
        self.center + if has_moved { floor.world_from_local.transform_point3(self.anchor) } else { self.feet }
    }
}

/// By the slots of their colliders.
#[derive(Default)]
pub(crate) struct PlatformAttachments {
    all: FxHashMap<usize, PlatformAttachment>,
    by_floor: FxHashMap<BodyKey, FxHashSet<usize>>,
}

impl PlatformAttachments {
    pub fn set(&mut self, slot: usize, attachment: Option<PlatformAttachment>) {
        let old = match attachment {
            Some(attachment) => self.all.insert(slot, attachment),
            None => self.all.remove(&slot),
        };
        let [old, new] = [old, attachment].map(|attachment| attachment.map(|attachment| attachment.floor));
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

    pub fn on(&self, floor: BodyKey) -> impl Iterator<Item = (usize, &PlatformAttachment)> {
        self.by_floor.get(&floor).into_iter().flatten().map(|slot| (*slot, &self.all[slot]))
    }
}
