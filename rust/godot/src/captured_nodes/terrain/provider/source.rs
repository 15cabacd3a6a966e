//! Follows a provider's source, and holds the last good heights that it gave.

use std::sync::Arc;

use geodesic_blob::Blob;
use geodesic_terrain::{Heightmap, Job};
use glam::{UVec2, Vec2};
use godot::prelude::*;

use crate::engine::wait_mode::WaitMode;
use crate::resources::heightmap::revision::RevisionWatch;
use crate::resources::heightmap::{HeightmapData, HeightmapDescriptor};

#[derive(Default)]
pub struct HeightSource {
    /// The provider's heightmap, or one made from its descriptor.
    wanted: Option<Gd<HeightmapData>>,
    wants_descriptor: bool,
    /// Of `wanted`, until its heights have been taken.
    job: Option<Arc<Job>>,
    is_waiting: bool,
    changes: Option<RevisionWatch>,
    pub loaded: Option<LoadedHeights>,
}

#[derive(Clone)]
pub struct LoadedHeights {
    pub data: Gd<HeightmapData>,
    pub heights: Blob<Heightmap>,
    /// It brings its own scale.
    pub is_descriptor: bool,
}

impl HeightSource {
    pub fn follow(&mut self, heightmap: Option<&Gd<HeightmapData>>, descriptor: Option<&Gd<HeightmapDescriptor>>) {
        self.wanted = heightmap.cloned().or_else(|| descriptor.map(HeightmapData::of_descriptor));
        self.wants_descriptor = heightmap.is_none();
        self.changes = heightmap.map(|data| data.bind().revision.watch());
        self.start_job();
        if self.wanted.is_none() {
            self.loaded = None;
        }
    }

    /// Takes the wanted heights if they are ready. Returns whether it stopped waiting.
    pub fn poll(&mut self) -> bool {
        if self.changes.as_mut().is_some_and(RevisionWatch::take) {
            self.start_job();
        }
        if !self.is_waiting || self.running().is_some() {
            return false;
        }
        (self.is_waiting, self.job) = (false, None);
        if let Some(data) = &mut self.wanted
            && let Some(heights) = { data.bind_mut().heights(WaitMode::NoWait) }
        {
            self.loaded = Some(LoadedHeights { data: data.clone(), heights, is_descriptor: self.wants_descriptor });
        }
        true
    }

    pub fn is_waiting(&self) -> bool {
        self.is_waiting
    }

    pub fn running(&self) -> Option<&Arc<Job>> {
        self.job.as_ref().filter(|job| !job.is_finished())
    }

    /// The cells of the heights that it is waiting for, and their own size.
    pub fn footprint(&self) -> Option<(UVec2, Vec2)> {
        self.job.as_ref().map(|job| job.footprint())
    }

    /// Why the wanted heights are not the ones held.
    pub fn error(&self) -> Option<String> {
        let wanted = self.wanted.as_ref().filter(|_| !self.is_waiting)?;
        let is_empty = self.loaded.as_ref().is_none_or(|loaded| loaded.data != *wanted);
        wanted.bind().error.clone().or_else(|| is_empty.then(|| "it has no file or samples".into()))
    }

    fn start_job(&mut self) {
        self.job = self.wanted.as_mut().and_then(|data| data.bind_mut().job());
        self.is_waiting = true;
    }
}
