//! Loads and unloads one region.

use std::collections::BTreeMap;
use std::sync::Arc;

use geodesic_terrain::{Job, Pose, RegionGrid};
use glam::{IVec2, Vec2};
use godot::classes::FileAccess;
use godot::classes::node::InternalMode;
use godot::prelude::*;

use super::{FilePattern, TerrainStreamer3D};
use crate::captured_nodes::terrain::provider::{SharedViewers, TerrainProvider3D};
use crate::engine::convert::{affine, vector2};
use crate::engine::wait_mode::WaitMode;
use crate::resources::heightmap::HeightmapData;
use crate::resources::heightmap::revision::{self, RevisionWatch};

/// The name of the hidden child that holds the providers. A node cannot get children while its own are being made
/// ready, and one of those may ask for ground.
const HOLDER: &str = "_Regions";
/// What a region takes besides its heights: its coarse meshes and its node.
const OVERHEAD_BYTES: usize = 1 << 20;
/// The properties that each provider gets from the streamer.
const SHARED: [&str; 11] = [
    "texture_layers",
    "material",
    "layers",
    "cast_shadows",
    "lod_distance",
    "lod_blend_time",
    "collision_distance",
    "collision_layer",
    "collision_mask",
    "physics_material",
    "collision_enabled",
];

/// A region's column and row.
pub type Key = [i32; 2];

#[derive(Default)]
pub struct Regions {
    pub all: BTreeMap<Key, Region>,
    holder: Option<Gd<Node3D>>,
    /// The most memory that a region has taken.
    pub bytes_each: usize,
    /// The lowest and highest samples of the files that have been loaded.
    sample_range: Option<(f32, f32)>,
    /// What the providers have been given.
    settings: Vec<(&'static str, Variant)>,
    /// Counts the frames, and the calls that need ground.
    pub frame: u64,
    pub request: u64,
    /// The regions that viewers and bodies want, as of the last frame.
    pub wanted: Vec<Key>,
    /// The regions that bodies are near, and those that they will soon be near.
    pub under_bodies: [Vec<Key>; 2],
    /// Those that may have shapes for bodies.
    pub with_shapes: Vec<Key>,
    pub viewers: SharedViewers,
    /// Regions that have been loaded or unloaded, for the signals.
    pub events: Vec<(Key, Option<Gd<TerrainProvider3D>>)>,
    pub warnings: PackedStringArray,
    /// Some that viewers want do not fit in the budget.
    pub is_over_budget: bool,
}

pub struct Region {
    pub state: RegionState,
    /// The frame and the request in which a query, an edit or a character last needed it.
    pub needed_in: Option<(u64, u64)>,
}

pub enum RegionState {
    Loading(Gd<HeightmapData>, Arc<Job>),
    /// With the heights that it was given, if those have no edits.
    Loaded(Gd<TerrainProvider3D>, Option<Gd<HeightmapData>>),
    /// It has no file, or that cannot be read.
    Empty,
}

impl Region {
    pub fn provider(&self) -> Option<&Gd<TerrainProvider3D>> {
        match &self.state {
            // A script may have freed it.
            RegionState::Loaded(provider, _) => Some(provider).filter(|provider| provider.is_instance_valid()),
            _ => None,
        }
    }
}

impl Regions {
    pub fn providers(&self) -> impl Iterator<Item = &Gd<TerrainProvider3D>> {
        self.all.values().filter_map(Region::provider)
    }

    pub fn provider(&self, key: Key) -> Option<Gd<TerrainProvider3D>> {
        self.all.get(&key)?.provider().cloned()
    }

    /// Of those that are loaded or loading.
    pub fn count(&self) -> usize {
        self.all.values().filter(|region| !matches!(region.state, RegionState::Empty)).count()
    }
}

impl TerrainStreamer3D {
    pub(super) fn enter_tree_with_regions(&mut self) {
        if self.regions.holder.is_none() {
            let mut holder = Node3D::new_alloc();
            holder.set_name(HOLDER);
            // One is left from before the library was reloaded.
            if let Some(mut old) = self.base().get_node_or_null(HOLDER) {
                self.base_mut().remove_child(&old);
                old.queue_free();
            }
            self.base_mut().add_child_ex(&holder).internal(InternalMode::FRONT).done();
            self.regions.holder = Some(holder);
        }
        self.watch_bodies();
    }

    pub(super) fn source_changed(&mut self) {
        Vec::from_iter(self.regions.all.keys().copied()).into_iter().for_each(|key| self.unload(key));
        (self.regions.bytes_each, self.regions.sample_range) = (0, None);
        revision::invalidate_terrains();
    }

    /// `None` while it has no source or no place in a world.
    pub(super) fn grid(&mut self) -> Option<RegionGrid> {
        if self.descriptor_changes.as_mut().is_some_and(RevisionWatch::take) {
            self.source_changed();
        }
        self.regions.holder.as_ref().filter(|holder| holder.is_instance_valid() && holder.is_inside_tree())?;
        Some(RegionGrid::new(&self.pose()?, self.side()?))
    }

    pub fn pose(&self) -> Option<Pose> {
        self.base().is_inside_tree().then(|| Pose::new(affine(self.base().get_global_transform())).ok())?
    }

    /// Of a region, in its own space.
    pub(super) fn side(&self) -> Option<f64> {
        match self.file_pattern.is_empty() {
            true => Some(self.descriptor.as_ref()?.bind().extent().x.into()),
            false => FilePattern::new(&self.file_pattern.to_string()).map(|_| self.region_size),
        }
    }

    /// Starts to load a region that is not there.
    pub(super) fn start(&mut self, key: Key) {
        let region = IVec2::from(key);
        let neighbours = || {
            let of_file =
                |step| self.source_of(region + step).filter(|_| !self.file_pattern.is_empty())?.bind().build()?.ok();
            [IVec2::X, IVec2::Y, IVec2::ONE].map(of_file)
        };
        let source = self.edited_heights(key).or_else(|| self.source_of(region));
        let mut data = source.map(|mut source| source.bind_mut().streamed(neighbours));
        let job = data.as_mut().and_then(|data| data.bind_mut().job());
        let samples = job.as_ref().map_or(0, |job| (job.footprint().0 + 1).element_product() as usize);
        // A tile has its edges twice, and the ranges of its heights.
        self.regions.bytes_each = self.regions.bytes_each.max(samples * 5 + OVERHEAD_BYTES);
        let state = data.zip(job).map_or(RegionState::Empty, |(data, job)| RegionState::Loading(data, job));
        self.regions.all.insert(key, Region { state, needed_in: None });
    }

    /// Gives a region that is loading its provider, once its heights are there. Scripts may run.
    pub(super) fn finish(&mut self, key: Key) {
        let Some(region) = self.regions.all.get_mut(&key) else { return };
        let RegionState::Loading(data, _) = &mut region.state else { return };
        let mut data = data.clone();
        let heights = data.bind_mut().heights(WaitMode::Wait);
        region.state = RegionState::Empty;
        let (Some(heights), Some(side), Some(mut holder)) = (heights, self.side(), self.regions.holder.clone()) else {
            return;
        };

        let mut provider = TerrainProvider3D::new_alloc();
        provider.set_name(&format!("Region {} {}", key[0], key[1]));
        provider.set_position(Vector3::new((f64::from(key[0]) * side) as f32, 0.0, (f64::from(key[1]) * side) as f32));
        provider.bind_mut().stream_for(self.regions.viewers.clone());
        if !self.file_pattern.is_empty() {
            provider.set("cell_size", &vector2(side as f32 / heights.cells().as_vec2()).to_variant());
            provider.set("height_scale", &self.height_scale.to_variant());
            let ranges = self.regions.sample_range.into_iter().chain(heights.range());
            self.regions.sample_range = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        }
        self.share_settings();
        self.regions.settings.iter().for_each(|(name, value)| provider.set(*name, value));
        self.restore_edits(key, &mut provider, &data);
        let unedited = self.edited_heights(key).is_none().then_some(data);
        self.regions.all.entry(key).and_modify(|region| region.state = RegionState::Loaded(provider.clone(), unedited));
        self.regions.events.push((key, Some(provider.clone())));
        let _released = self.base_mut();
        holder.add_child(&provider);
    }

    /// Its edits stay. Scripts may run.
    pub(super) fn unload(&mut self, key: Key) {
        let Some(region) = self.regions.all.remove(&key) else { return };
        self.store_edits(key, &region);
        self.discard(key, &region);
    }

    pub(super) fn discard(&mut self, key: Key, region: &Region) {
        let Some(mut provider) = region.provider().cloned() else { return };
        self.regions.events.push((key, None));
        let _released = self.base_mut();
        provider.queue_free();
        provider.get_parent().iter_mut().for_each(|holder| holder.remove_child(&provider));
    }

    /// Gives the providers those of its properties that have changed.
    pub(super) fn share_settings(&mut self) {
        let (node, color_range) = (self.to_gd(), self.shared_color_range());
        let released = self.base_mut();
        let mut settings = Vec::from(SHARED.map(|name| (name, node.get(name))));
        drop(released);
        settings.push(("color_range", color_range.to_variant()));
        let old = std::mem::replace(&mut self.regions.settings, settings);
        for (name, value) in self.regions.settings.iter().filter(|setting| !old.contains(setting)) {
            self.regions.providers().for_each(|provider| provider.clone().set(*name, value));
        }
    }

    /// One range for all regions, which does not follow what happens to be loaded.
    fn shared_color_range(&self) -> Vector2 {
        let local = match self.regions.sample_range {
            _ if self.color_range.x != self.color_range.y => return self.color_range,
            Some(range) => Vec2::from(range) * self.height_scale as f32,
            None => self.descriptor.as_ref().map_or(Vec2::ZERO, |descriptor| descriptor.bind().extent().with_x(0.0)),
        };
        let world = self.pose().map_or(glam::Affine3A::IDENTITY, |pose| *pose.world_from_local());
        vector2((local * world.matrix3.y_axis.y + world.translation.y).clamp(Vec2::splat(-1e9), Vec2::splat(1e9)))
    }

    /// The unedited heights of a region, which are not read until they are used.
    fn source_of(&self, region: IVec2) -> Option<Gd<HeightmapData>> {
        if self.file_pattern.is_empty() {
            return Some(HeightmapData::of_descriptor(&self.descriptor.as_ref()?.bind().moved_by(region)));
        }
        let path = GString::from(&FilePattern::new(&self.file_pattern.to_string())?.path(region));
        let options = self.file_options.clone().unwrap_or_else(HeightmapData::new_gd);
        FileAccess::file_exists(&path).then(|| options.bind().with_file(path))
    }
}
