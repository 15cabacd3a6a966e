//! The node that keeps a grid of terrains loaded around its viewers: its properties here, and its other jobs in a file
//! each.

mod access;
mod edits;
mod file_pattern;
mod loading;
mod regions;

use std::fmt::Display;
use std::ops::RangeInclusive;

pub use file_pattern::FilePattern;
use geodesic_terrain::{CHANNELS, LOD_DISTANCES};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Material, PhysicsMaterial};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use regions::Regions;

use super::members;
use super::provider::TerrainProvider3D;
use crate::engine::inspector::{hide_if, refresh_inspector};
use crate::engine::property::check_range;
use crate::engine::ticker::{TickOrder, Ticker};
use crate::resources::heightmap::revision::{self, RevisionWatch};
use crate::resources::heightmap::{HeightmapData, HeightmapDescriptor};
use crate::resources::painting::TerrainLayer;

/// Terrain of any size: a grid of square regions, each a [TerrainProvider3D], which load around the viewers on other
/// threads.
///
/// Region (0, 0) is centred on the node. The ground is always loaded under a character, and under a rigid body that
/// collides with it.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct TerrainStreamer3D {
    /// The recipe of region (0, 0). The other regions continue its noise without end.
    #[export]
    #[var(set)]
    descriptor: Option<Gd<HeightmapDescriptor>>,

    /// The regions' height files, with `{x}` and `{z}` for the column and the row, as in `res://world/{x}_{z}.exr`.
    /// Where there is no file, there is no ground. If this is set, [member descriptor] is not used.
    #[export]
    #[var(set)]
    file_pattern: GString,

    /// Gives the options with which the files are read, such as the encoding. Its own file is not used.
    #[export]
    #[var(set)]
    file_options: Option<Gd<HeightmapData>>,

    /// The width of the region that one file covers.
    #[export(range = (1.0, 8192.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 1024.0)]
    region_size: f64,

    /// Metres for each unit of the files' samples.
    #[export(range = (0.0, 1000.0, 0.0001, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    height_scale: f64,

    /// The regions within this distance of a viewer are loaded, nearest first.
    #[export(range = (0.0, 8192.0, 1.0, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 1024.0)]
    view_distance: f64,

    /// Regions are loaded only while their heights and coarse meshes fit in this many MiB. Those that bodies are on
    /// are loaded in any case.
    #[export(range = (1.0, 4096.0, 1.0, or_greater, suffix = "MiB"))]
    #[var(set)]
    #[init(val = 512)]
    memory_budget_mb: i64,

    /// More nodes around which regions are loaded and drawn in detail. The current camera of every viewport that shows
    /// this world always counts.
    #[export]
    viewers: Array<NodePath>,

    /// As [member TerrainProvider3D.texture_layers].
    #[export_group(name = "Drawing")]
    #[export]
    #[var(set)]
    texture_layers: Array<Option<Gd<TerrainLayer>>>,

    /// As [member TerrainProvider3D.material]. UVs go from 0 to 1 over each region.
    #[export]
    material: Option<Gd<Material>>,

    /// The world heights of the sand and the snow in the default colours. If the two are equal, it uses the heights
    /// that the recipe can give, or those of all the files that it has loaded.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m")]
    color_range: Vector2,

    /// The render layers that it is drawn on.
    #[export(flags_3d_render)]
    #[init(val = 1)]
    layers: u32,

    /// Whether it casts shadows.
    #[export]
    #[init(val = true)]
    cast_shadows: bool,

    /// As [member TerrainProvider3D.lod_distance].
    #[export(range = (1.5, 16.0, 0.1))]
    #[var(set)]
    #[init(val = 2.0)]
    lod_distance: f32,

    /// As [member TerrainProvider3D.lod_blend_time].
    #[export(range = (0.0, 2.0, 0.01, suffix = "s"))]
    #[var(set)]
    #[init(val = 0.25)]
    lod_blend_time: f32,

    /// Gives Godot's physics the ground near its bodies.
    #[export_group(name = "Collision")]
    #[export]
    #[init(val = true)]
    collision_enabled: bool,

    /// As [member TerrainProvider3D.collision_distance].
    #[export(range = (0.0, 256.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 32.0)]
    collision_distance: f64,

    /// The physics layers that the ground is on.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_layer: u32,

    /// The physics layers that the ground scans.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_mask: u32,

    /// The ground's friction and bounce.
    #[export]
    physics_material: Option<Gd<PhysicsMaterial>>,

    /// What has been sculpted and painted, by region. It is saved with the scene. To undo or to roll back, keep this
    /// value and assign it again. An empty dictionary removes all edits.
    #[var(get, set, usage_flags = [STORAGE])]
    edits: PhantomVar<VarDictionary>,

    /// The edits of the regions that are not loaded, and those that the others were loaded with.
    stored_edits: VarDictionary,
    descriptor_changes: Option<RevisionWatch>,
    regions: Regions,

    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for TerrainStreamer3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if Ticker::attach(self, what, TickOrder::Streamers, |streamer| Self::tick(streamer.cast())) {
            members::add(self.base().instance_id());
            self.enter_tree_with_regions();
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        hide_if(property, |name| {
            matches!(name, "file_options" | "region_size" | "height_scale") && self.file_pattern.is_empty()
        });
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}

#[godot_api]
impl TerrainStreamer3D {
    /// Emitted in the frame's processing after a region has been loaded. Children that you add to `provider` are freed
    /// with it.
    #[signal]
    fn region_loaded(region: Vector2i, provider: Gd<TerrainProvider3D>);

    /// Emitted in the frame's processing after a region has been unloaded.
    #[signal]
    fn region_unloaded(region: Vector2i);

    /// Returns the configuration warnings that the editor shows for this node.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    #[func]
    fn get_edits(&self) -> VarDictionary {
        self.current_edits()
    }

    #[func]
    fn set_edits(&mut self, value: VarDictionary) {
        self.replace_edits(&value);
    }

    #[func]
    fn set_descriptor(&mut self, value: Option<Gd<HeightmapDescriptor>>) {
        self.descriptor_changes = value.as_ref().map(|descriptor| descriptor.bind().revision.watch());
        self.descriptor = value;
        self.source_changed();
    }

    #[func]
    fn set_file_pattern(&mut self, value: GString) {
        self.file_pattern = value;
        refresh_inspector(self);
        self.source_changed();
    }

    #[func]
    fn set_file_options(&mut self, value: Option<Gd<HeightmapData>>) {
        self.file_options = value;
        self.source_changed();
    }

    #[func]
    fn set_region_size(&mut self, value: f64) {
        if self.set_checked("region_size", value, 1e-3..=1e9, |it| &mut it.region_size) {
            self.source_changed();
        }
    }

    #[func]
    fn set_height_scale(&mut self, value: f64) {
        if self.set_checked("height_scale", value, -1e9..=1e9, |it| &mut it.height_scale) {
            self.source_changed();
        }
    }

    #[func]
    fn set_texture_layers(&mut self, value: Array<Option<Gd<TerrainLayer>>>) {
        if check_range(self.to_gd().upcast(), "the size of texture_layers", value.len(), 0..=CHANNELS) {
            self.texture_layers = value;
            revision::invalidate_terrains();
        }
    }

    #[func]
    fn set_color_range(&mut self, value: Vector2) {
        if value.to_array().into_iter().all(|end| check_range(self.to_gd().upcast(), "color_range", end, -1e9..=1e9)) {
            self.color_range = value;
        }
    }

    #[func]
    fn set_view_distance(&mut self, value: f64) {
        self.set_checked("view_distance", value, 0.0..=1e9, |it| &mut it.view_distance);
    }

    #[func]
    fn set_memory_budget_mb(&mut self, value: i64) {
        self.set_checked("memory_budget_mb", value, 1..=1 << 20, |it| &mut it.memory_budget_mb);
    }

    #[func]
    fn set_lod_distance(&mut self, value: f32) {
        self.set_checked("lod_distance", value, LOD_DISTANCES, |it| &mut it.lod_distance);
    }

    #[func]
    fn set_lod_blend_time(&mut self, value: f32) {
        self.set_checked("lod_blend_time", value, 0.0..=60.0, |it| &mut it.lod_blend_time);
    }

    #[func]
    fn set_collision_distance(&mut self, value: f64) {
        self.set_checked("collision_distance", value, 0.0..=1e4, |it| &mut it.collision_distance);
    }
}

impl TerrainStreamer3D {
    /// Returns whether the value is new.
    fn set_checked<T>(
        &mut self,
        property: &str,
        value: T,
        allowed: RangeInclusive<T>,
        slot: fn(&mut Self) -> &mut T,
    ) -> bool
    where
        T: Copy + PartialOrd + Display,
    {
        check_range(self.to_gd().upcast(), property, value, allowed) && std::mem::replace(slot(self), value) != value
    }
}
