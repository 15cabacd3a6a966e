//! Chooses the regions to keep.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use geodesic_pool::Pool;
use geodesic_terrain::RegionGrid;
use glam::{DVec2, Vec3, Vec3Swizzles};
use godot::classes::Engine;
use godot::prelude::*;

use super::regions::{Key, Region, RegionState};
use super::{FilePattern, TerrainStreamer3D};
use crate::captured_nodes::terrain::frame_budget::{self, spend_or_wait};
use crate::captured_nodes::terrain::servers::near_bodies::{self, BodyPlace};
use crate::captured_nodes::terrain::servers::viewers;
use crate::engine::log;
use crate::engine::wait_mode::WaitMode;

/// A region that a viewer has left stays until it is this many times `view_distance` away.
const KEPT_REACH: f64 = 1.15;
/// A region that a query or a character has needed stays for this many frames.
const KEPT_FRAMES: u64 = 120;
/// A body waits for the regions within this many metres of it, besides its next step.
const BODY_REACH: f64 = 16.0;
/// Regions start to load when a body or a character is this many metres away, or a body this many steps.
const APPROACH: f64 = 64.0;
const APPROACH_STEPS: f64 = 90.0;

impl TerrainStreamer3D {
    /// Unborrowed while it emits, since the handlers may do anything to the streamer.
    pub(super) fn tick(mut this: Gd<Self>) {
        let mut streamer = this.bind_mut();
        streamer.regions.frame += 1;
        frame_budget::charge(|| streamer.follow_viewers(None, WaitMode::NoWait));
        if Engine::singleton().is_editor_hint() && streamer.regions.frame % 30 == 1 {
            let warnings = streamer.warnings();
            if std::mem::replace(&mut streamer.regions.warnings, warnings) != streamer.regions.warnings {
                streamer.base_mut().update_configuration_warnings();
            }
        }
        let events = std::mem::take(&mut streamer.regions.events);
        drop(streamer);
        log::flush();
        for (key, provider) in events {
            match provider {
                _ if !this.is_instance_valid() => {}
                Some(provider) if provider.is_instance_valid() => {
                    this.signals().region_loaded().emit(Vector2i::from_array(key), &provider)
                }
                Some(_) => {}
                None => this.signals().region_unloaded().emit(Vector2i::from_array(key)),
            }
        }
    }

    /// Loads all that its viewers want, and a camera at `eye`.
    pub fn finish_loading(mut this: Gd<Self>, eye: Option<Vec3>) {
        this.bind_mut().follow_viewers(eye, WaitMode::Wait);
    }

    /// Loads the regions in some rectangles of the world, and waits for them. Those that are a little further are
    /// started. Returns whether any region came or went. Scripts may run.
    pub fn require(&mut self, areas: impl Iterator<Item = (DVec2, DVec2)>) -> bool {
        let Some(grid) = self.grid() else { return false };
        let (mut needed, mut coming, events) = (BTreeSet::new(), BTreeSet::new(), self.regions.events.len());
        for (min, max) in areas {
            let (middle, reach) = ((min + max) * 0.5, min.distance(max) * 0.5);
            for (region, distance) in grid.regions_near(middle, reach + APPROACH) {
                if distance <= reach { &mut needed } else { &mut coming }.insert(region.to_array());
            }
        }
        self.load_now(&Vec::from_iter(needed));
        for key in coming {
            if !self.regions.all.contains_key(&key) && self.can_start() && self.regions.count() < self.capacity() {
                self.start(key);
            }
            let now = (self.regions.frame, 0);
            self.regions.all.entry(key).and_modify(|region| region.needed_in = region.needed_in.max(Some(now)));
        }
        self.regions.events.len() != events
    }

    /// Scripts may run.
    pub(super) fn load_now(&mut self, keys: &[Key]) {
        self.regions.request += 1;
        let now = Some((self.regions.frame, self.regions.request));
        keys.iter().for_each(|key| _ = self.regions.all.entry(*key).and_modify(|region| region.needed_in = now));
        for &key in keys {
            if !self.regions.all.contains_key(&key) {
                self.make_room();
                self.start(key);
                self.regions.all.entry(key).and_modify(|region| region.needed_in = now);
            }
            self.finish(key);
        }
    }

    pub(super) fn watch_bodies(&self) {
        near_bodies::watch(self.base().instance_id(), |node, bodies| {
            node.cast::<Self>().bind_mut().follow_bodies(bodies);
            true
        });
    }

    /// How many regions fit in the budget.
    pub(super) fn capacity(&self) -> usize {
        (((self.memory_budget_mb as usize) << 20) / self.regions.bytes_each.max(1)).max(1)
    }

    pub(super) fn warnings(&self) -> PackedStringArray {
        let pattern = FilePattern::new(&self.file_pattern.to_string());
        let is_too_far = self
            .pose()
            .zip(self.side())
            .is_some_and(|(pose, side)| !RegionGrid::new(&pose, side).can_reach(self.view_distance));
        let warnings = [
            (
                self.file_pattern.is_empty() && self.descriptor.is_none(),
                "It has no ground. Set descriptor or file_pattern.",
            ),
            (!self.file_pattern.is_empty() && pattern.is_none(), "Its file_pattern must contain {x} and {z}."),
            (
                pattern.is_some_and(|it| self.regions.count() == 0 && it.files().is_empty()),
                "No file matches its file_pattern.",
            ),
            (is_too_far, "It loads at most 16 regions in each direction. Lower view_distance, or use larger regions."),
            (self.regions.is_over_budget, "Not all regions within view_distance fit in memory_budget_mb."),
        ];
        warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| GString::from(text)).collect()
    }

    fn follow_bodies(&mut self, bodies: &[BodyPlace]) {
        let (Some(grid), Some(world)) = (self.grid(), self.base().get_world_3d()) else { return };
        let layer = if self.collision_enabled { self.collision_layer } else { 0 };
        let within = |distance: f64, steps: f64| {
            let own = bodies.iter().filter(|body| body.world == world.instance_id() && body.mask & layer != 0);
            let regions = own.flat_map(|body| grid.regions_near(body.xz, distance + body.step * steps));
            Vec::from_iter(regions.map(|(region, _)| region.to_array()).collect::<BTreeSet<_>>())
        };
        self.regions.under_bodies = [within(BODY_REACH, 1.0), within(APPROACH, APPROACH_STEPS)];
        // A region keeps its shapes a little beyond the corners of a square around a body.
        let with_shapes = within(self.collision_distance * 3.0, 2.0);
        self.load_now(&self.regions.under_bodies[0].clone());
        let before = std::mem::replace(&mut self.regions.with_shapes, with_shapes);
        let keys: BTreeSet<&Key> = before.iter().chain(&self.regions.with_shapes).collect();
        keys.into_iter()
            .filter_map(|&key| self.regions.provider(key))
            .for_each(|mut it| _ = it.bind_mut().follow_bodies(bodies));
    }

    fn follow_viewers(&mut self, eye: Option<Vec3>, wait_mode: WaitMode) {
        let Some(grid) = self.grid() else { return };
        let viewers = viewers::of(&self.to_gd().upcast(), &self.viewers);
        let places = Vec::from_iter(viewers.iter().flatten().chain(&eye).map(|place| place.xz().as_dvec2()));
        // The size of a region is known only once one has been started, and which are empty once each has.
        loop {
            let bytes_each = self.regions.bytes_each;
            let kept = self.choose(grid, &places, if wait_mode == WaitMode::Wait { 1.0 } else { KEPT_REACH });
            let unwanted = Vec::from_iter(self.regions.all.keys().copied().filter(|key| !kept.contains(key)));
            unwanted.into_iter().for_each(|key| _ = spend_or_wait(wait_mode, || self.unload(key)));
            let has_started = self.load_wanted(wait_mode);
            if wait_mode == WaitMode::NoWait || (!has_started && bytes_each == self.regions.bytes_each) {
                break;
            }
        }
        self.share_settings();
        self.regions.viewers.set(viewers);
    }

    /// Starts as many as may run together, and finishes those that are ready, or with [`WaitMode::Wait`] all that were
    /// running before. Returns whether there was any work.
    fn load_wanted(&mut self, wait_mode: WaitMode) -> bool {
        let is_ready = |state: &RegionState| matches!(state, RegionState::Loading(_, job) if wait_mode == WaitMode::Wait || job.is_finished());
        let ready =
            Vec::from_iter(self.regions.all.iter().filter(|(_, region)| is_ready(&region.state)).map(|(key, _)| *key));
        let mut has_worked = !ready.is_empty();
        ready.into_iter().for_each(|key| _ = spend_or_wait(wait_mode, || self.finish(key)));
        for key in self.regions.wanted.clone() {
            if !self.regions.all.contains_key(&key)
                && self.can_start()
                && self.regions.count() < self.capacity().max(self.regions.under_bodies[1].len())
            {
                spend_or_wait(wait_mode, || self.start(key));
                has_worked = true;
            }
        }
        has_worked
    }

    /// Sets the wanted regions, the most urgent first. Returns those that may stay.
    fn choose(&mut self, grid: RegionGrid, viewers: &[DVec2], kept_reach: f64) -> BTreeSet<Key> {
        let mut distances = BTreeMap::<Key, f64>::new();
        for (region, distance) in viewers.iter().flat_map(|&xz| grid.regions_near(xz, self.view_distance * kept_reach))
        {
            distances.entry(region.to_array()).and_modify(|known| *known = known.min(distance)).or_insert(distance);
        }
        let mut by_distance = Vec::from_iter(distances);
        by_distance.sort_by(|a, b| a.1.total_cmp(&b.1));

        let (regions, capacity) = (&self.regions, self.capacity());
        let takes_memory =
            |key: &Key| regions.all.get(key).is_none_or(|region| !matches!(region.state, RegionState::Empty));
        let is_needed = |frames: u64| {
            move |(_, region): &(&Key, &Region)| {
                region.needed_in.is_some_and(|(then, _)| regions.frame <= then + frames)
            }
        };
        let mut wanted = regions.under_bodies[1].clone();
        let mut kept: BTreeSet<Key> =
            wanted.iter().chain(regions.all.iter().filter(is_needed(1)).map(|(key, _)| key)).copied().collect();
        let (mut count, mut is_over_budget) = (kept.iter().filter(|key| takes_memory(key)).count(), false);
        let lately_needed = regions.all.iter().filter(is_needed(KEPT_FRAMES)).map(|(key, _)| (*key, f64::INFINITY));
        for (key, distance) in by_distance.into_iter().chain(lately_needed) {
            let is_in_view = distance <= self.view_distance;
            if !kept.contains(&key) && (is_in_view || regions.all.contains_key(&key)) {
                if takes_memory(&key) && count >= capacity {
                    is_over_budget |= is_in_view;
                    continue;
                }
                count += usize::from(takes_memory(&key));
                kept.insert(key);
                wanted.extend(is_in_view.then_some(key));
            }
        }
        (self.regions.wanted, self.regions.is_over_budget) = (wanted, is_over_budget);
        kept
    }

    /// One core is left to the game.
    fn can_start(&self) -> bool {
        static MAX_RUNNING: LazyLock<usize> = LazyLock::new(|| (Pool::machine_threads() - 1).clamp(1, 4));
        let is_running = |state: &RegionState| matches!(state, RegionState::Loading(_, job) if !job.is_finished());
        self.regions.all.values().filter(|region| is_running(&region.state)).count() < *MAX_RUNNING
    }

    /// Before a region is loaded at once, unloads one that an earlier request needed, if the budget is used up.
    fn make_room(&mut self) {
        let regions = &self.regions;
        let is_spare = |key: &Key, request: u64| request < regions.request && !regions.wanted.contains(key);
        let spare = regions
            .all
            .iter()
            .filter_map(|(key, region)| Some((region.needed_in.filter(|it| is_spare(key, it.1))?, *key)));
        if let Some((_, key)) = spare.min().filter(|_| regions.count() >= self.capacity()) {
            self.unload(key);
        }
    }
}
