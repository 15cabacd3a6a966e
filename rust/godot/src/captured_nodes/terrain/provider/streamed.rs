//! What a provider has as a streamer's region. There are many of those, so each works only in some frames.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use geodesic_terrain::{Border, Ground};
use glam::{Vec3, Vec3Swizzles};
use godot::prelude::*;

/// A region that nothing is known to have changed looks for changes once in so many frames.
const PERIOD: u32 = 16;
/// It works in every frame while a viewer is within this many of its widths of its middle.
const NEAR: f64 = 1.0;

/// The streamer's viewers, as of this frame.
#[derive(Clone, Default)]
pub struct SharedViewers(Arc<Mutex<Option<Vec<Vec3>>>>);

impl SharedViewers {
    pub fn set(&self, viewers: Option<Vec<Vec3>>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = viewers;
    }
}

pub struct Streamed {
    viewers: SharedViewers,
    /// What it is drawn with, which may be a few frames old.
    pub border: Option<Arc<Border>>,
    /// The ground and the paint that it last worked with.
    seen: (Weak<Ground>, Option<InstanceId>),
    frames: u32,
}

impl Streamed {
    pub fn new(viewers: SharedViewers) -> Self {
        // Regions that are loaded in one frame still take turns.
        let frames = Arc::strong_count(&viewers.0) as u32;
        Self { viewers, border: None, seen: Default::default(), frames }
    }

    pub fn viewers(&self) -> Option<Vec<Vec3>> {
        self.viewers.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Must be asked once in each frame.
    pub fn is_due(&mut self, ground: &Arc<Ground>, paint: Option<InstanceId>, is_busy: bool) -> bool {
        self.frames = self.frames.wrapping_add(1);
        let seen = std::mem::replace(&mut self.seen, (Arc::downgrade(ground), paint));
        let has_changed = seen.0.as_ptr() != Arc::as_ptr(ground) || seen.1 != paint;
        let is_near = |viewer: &Vec3| (ground.fraction(viewer.xz().as_dvec2()) - 0.5).abs().max_element() < NEAR;
        is_busy || has_changed || self.frames.is_multiple_of(PERIOD) || self.viewers().iter().flatten().any(is_near)
    }
}
