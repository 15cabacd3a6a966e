//! The terrain node: its properties here, and its other jobs in a file each.

mod brushes;
mod edits;
mod files;
mod ground;
pub mod navigation;
mod physics_wait;
mod queries;
mod script_overrides;
mod server_sync;
mod source;
mod streamed;

pub use brushes::Action;
use geodesic_blob::{AnchorWindow, BlobId};
use geodesic_terrain::{CHANNELS, History, Interpolation, LOD_DISTANCES, Walkability, embedded};
use geodesic_terrain_edit::Tool;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, Material, PhysicsMaterial};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use ground::CachedGround;
use server_sync::ServerSync;
use source::HeightSource;
pub use streamed::SharedViewers;

use crate::engine::blob_cache::CACHE;
use crate::engine::describe::describe;
use crate::engine::inspector::{hide_if, refresh_inspector};
use crate::engine::packed_arrays;
use crate::engine::property::check_range;
use crate::engine::ticker::{TickOrder, Ticker, is_reloaded_in_tree};
use crate::resources::heightmap::revision::{self, RevisionWatch};
use crate::resources::heightmap::{HeightmapData, HeightmapDescriptor};
use crate::resources::painting::{LayerStack, TerrainLayer, TerrainPaint};

// By their numbers in the script API.
const INTERPOLATIONS: [Interpolation; 2] = [Interpolation::Triangles, Interpolation::Bilinear];

/// A terrain. Drawing, height queries, collisions and curved rays all use the same heights.
///
/// It is centred on the node, and follows the node's position, scale and rotation around Y. With no [member descriptor]
/// or [member heightmap], it is flat, endless and not drawn.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct TerrainProvider3D {
    /// The heights. If this is set, [member descriptor] is not used.
    #[export]
    #[var(set)]
    heightmap: Option<Gd<HeightmapData>>,

    /// Generates the heights, and also sets the terrain's size.
    #[export]
    #[var(set)]
    descriptor: Option<Gd<HeightmapDescriptor>>,

    /// Metres between the columns and between the rows of [member heightmap]. Zero takes the heightmap's own.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m")]
    cell_size: Vector2,

    /// Metres for each unit of [member heightmap]'s samples.
    #[export(range = (0.0, 1000.0, 0.0001, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    height_scale: f64,

    /// How queries find the height between samples.
    #[export(enum = (Triangles = 0, Bilinear = 1))]
    #[var(set)]
    interpolation: i64,

    /// The number of recent calls of [method save_state] whose data is kept in memory, so that they can be loaded. With
    /// 0, it keeps the last 600 different states, as far as they fit in 128 MiB. With -1, it keeps none.
    #[export(range = (-1.0, 600.0, 1.0, or_greater))]
    #[var(set)]
    rollback_window: i64,

    /// The kinds of ground that it is drawn with, of which there may be 16. See [method paint].
    #[export_group(name = "Painting")]
    #[export]
    #[var(set)]
    texture_layers: Array<Option<Gd<TerrainLayer>>>,

    /// What [method paint] has painted.
    #[export]
    #[var(set)]
    layer_paint: Option<Gd<TerrainPaint>>,

    /// What [method paint_walkability] has painted.
    #[export]
    #[var(set)]
    walkability_paint: Option<Gd<TerrainPaint>>,

    /// A material in place of [member texture_layers]. With neither, the terrain is coloured by height and slope. UVs
    /// go from 0 to 1 over the whole terrain.
    #[export_group(name = "Drawing")]
    #[export]
    #[var(set)]
    material: Option<Gd<Material>>,

    /// The world heights of the sand and the snow in the default colours. If the two are equal, the terrain uses its
    /// own lowest and highest points. If it then touches other terrains, it uses those of all the joined terrains.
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

    /// A chunk (a square part of the terrain) is drawn in more detail while a viewer is closer than this many times its
    /// width.
    #[export(range = (1.5, 16.0, 0.1))]
    #[var(set)]
    #[init(val = 2.0)]
    lod_distance: f32,

    /// The time in which the ground changes from one level of detail to another. With 0 it changes at once.
    #[export(range = (0.0, 2.0, 0.01, suffix = "s"))]
    #[var(set)]
    #[init(val = 0.25)]
    lod_blend_time: f32,

    /// More nodes near which the terrain is drawn in detail. The current camera of every viewport that shows this world
    /// always counts.
    #[export]
    lod_viewers: Array<NodePath>,

    /// Gives Godot's physics a matching static body, which holds a second copy of the heights.
    #[export_group(name = "Collision")]
    #[export]
    #[var(set)]
    collision_enabled: bool,

    /// Above 0, the body has shapes only within this distance of the rigid bodies and characters that collide with it.
    /// That is much faster for a large terrain, but rays pass through the rest of the ground.
    #[export(range = (0.0, 256.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    collision_distance: f64,

    /// The physics layers that the body is on.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_layer: u32,

    /// The physics layers that the body scans.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_mask: u32,

    /// The body's friction and bounce.
    #[export]
    physics_material: Option<Gd<PhysicsMaterial>>,

    /// What is saved of the walkability grid.
    #[var(get = _get_walkability, set = _set_walkability, usage_flags = [STORAGE, INTERNAL])]
    _walkability: PhantomVar<PackedByteArray>,

    /// Without its paint.
    walkability: Option<Walkability>,
    layer_stack: LayerStack,
    /// A saved grid that could not be read, kept so that saving again loses nothing.
    unread_walkability: PackedByteArray,
    source: HeightSource,
    descriptor_changes: Option<RevisionWatch>,
    /// While `heightmap` is an edit of the descriptor's heights, their id. The edit goes when that changes.
    edited_recipe: Option<BlobId>,
    is_watching_bodies: bool,
    cached: CachedGround,
    server_sync: ServerSync,
    saved_blobs: AnchorWindow,
    saved_grids: AnchorWindow,
    history: History,

    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for TerrainProvider3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if Ticker::attach(self, what, TickOrder::Terrains, |terrain| Self::tick(terrain.cast())) {
            self.base_mut().set_notify_transform(true);
        }
        match what {
            _ if what == Node3DNotification::ENTER_WORLD || is_reloaded_in_tree(self, what) => self.enter_world(),
            Node3DNotification::EXIT_WORLD => self.server_sync.leave_world(),
            Node3DNotification::TRANSFORM_CHANGED | Node3DNotification::VISIBILITY_CHANGED => {
                self.update_world();
                self.update_appearance();
            }
            Node3DNotification::APPLICATION_FOCUS_IN if Engine::singleton().is_editor_hint() => {
                self.heightmap.iter_mut().for_each(|data| data.bind_mut().reload_if_modified());
            }
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        hide_if(property, |name| match name {
            "cell_size" | "height_scale" => self.heightmap.is_none() && self.descriptor.is_some(),
            "color_range" => self.material.is_some() || !self.texture_layers.is_empty(),
            "collision_distance" | "collision_layer" | "collision_mask" | "physics_material" => !self.collision_enabled,
            _ => false,
        });
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}

#[godot_api]
impl TerrainProvider3D {
    /// The triangles that are drawn, traced and collided with.
    #[constant]
    const INTERPOLATION_TRIANGLES: i32 = Interpolation::Triangles as i32;
    /// Smoother inside each cell, so it does not match the drawn surface exactly.
    #[constant]
    const INTERPOLATION_BILINEAR: i32 = Interpolation::Bilinear as i32;

    /// Moves the middle of the dab up by `strength` metres.
    #[constant]
    const SCULPT_RAISE: i32 = Tool::Raise as i32;
    /// Moves the middle of the dab down by `strength` metres.
    #[constant]
    const SCULPT_LOWER: i32 = Tool::Lower as i32;
    /// Blends the ground towards the mean of the ground near it, by a `strength` from 0 to 1.
    #[constant]
    const SCULPT_SMOOTH: i32 = Tool::Smooth as i32;
    /// Blends the ground towards the height of the dab's centre, by a `strength` from 0 to 1.
    #[constant]
    const SCULPT_FLATTEN: i32 = Tool::Flatten as i32;
    /// Makes a hole of all samples within the radius. It ignores `strength`.
    #[constant]
    const SCULPT_HOLE: i32 = Tool::Hole as i32;
    /// Adds bumps of up to `strength` metres.
    #[constant]
    const SCULPT_NOISE: i32 = Tool::Noise as i32;
    /// Closes holes from the ground around them, or else at the height of the dab's centre. It ignores `strength`.
    #[constant]
    const SCULPT_FILL_HOLE: i32 = Tool::FillHole as i32;

    /// Emitted every frame while a heightmap is built off the main thread, and last with 1.0.
    #[signal]
    fn build_progress(fraction: f64);

    /// Emitted in the frame's processing after the heights, their scale, the paint or the walkability have changed.
    #[signal]
    fn terrain_changed();

    /// Override this to supply [method get_height]. Normals and holes are computed from it, unless you override those
    /// too.
    #[func(virtual, gd_self, rename = "_get_height")]
    fn built_in_height(this: Gd<Self>, x: f64, z: f64) -> f64 {
        Self::get_height(this, x, z)
    }

    /// Override this to supply [method get_normal].
    #[func(virtual, gd_self, rename = "_get_normal")]
    fn built_in_normal(this: Gd<Self>, x: f64, z: f64) -> Vector3 {
        Self::get_normal(this, x, z)
    }

    /// Override this to supply [method is_walkable].
    #[func(virtual, gd_self, rename = "_is_walkable")]
    fn built_in_walkable(this: Gd<Self>, x: f64, y: f64, z: f64) -> bool {
        Self::is_walkable(this, x, y, z)
    }

    #[func]
    fn set_heightmap(&mut self, value: Option<Gd<HeightmapData>>) {
        self.edited_recipe = self.edited_recipe.filter(|_| value == self.heightmap);
        self.heightmap = value;
        refresh_inspector(self);
        self.follow_source();
    }

    #[func]
    fn set_descriptor(&mut self, value: Option<Gd<HeightmapDescriptor>>) {
        self.descriptor_changes = value.as_ref().map(|descriptor| descriptor.bind().revision.watch());
        self.edited_recipe = self.edited_recipe.filter(|_| value.is_some());
        self.descriptor = value;
        refresh_inspector(self);
        self.follow_source();
    }

    #[func]
    fn set_cell_size(&mut self, value: Vector2) {
        let is_allowed =
            |side: f32| side == 0.0 || check_range(self.to_gd().upcast(), "cell_size, unless zero,", side, 1e-6..=1e9);
        if is_allowed(value.x) && is_allowed(value.y) {
            self.cell_size = value;
            self.ground_changed();
        }
    }

    #[func]
    fn set_height_scale(&mut self, value: f64) {
        if check_range(self.to_gd().upcast(), "height_scale", value, -1e9..=1e9) {
            self.height_scale = value;
            self.ground_changed();
        }
    }

    #[func]
    fn set_interpolation(&mut self, value: i64) {
        if check_range(self.to_gd().upcast(), "interpolation", value, 0..=INTERPOLATIONS.len() as i64 - 1) {
            self.interpolation = value;
            self.ground_changed();
        }
    }

    #[func]
    fn set_rollback_window(&mut self, value: i64) {
        if check_range(self.to_gd().upcast(), "rollback_window", value, -1..=1_000_000) {
            self.rollback_window = value;
            if value != 0 {
                self.saved_blobs.truncate(value.max(0) as usize);
                self.history = History::default();
            }
        }
    }

    #[func]
    fn set_texture_layers(&mut self, value: Array<Option<Gd<TerrainLayer>>>) {
        if check_range(self.to_gd().upcast(), "the size of texture_layers", value.len(), 0..=CHANNELS) {
            self.texture_layers = value;
            revision::invalidate_terrains();
            refresh_inspector(self);
        }
    }

    #[func]
    fn set_layer_paint(&mut self, value: Option<Gd<TerrainPaint>>) {
        self.layer_paint = value;
        revision::invalidate_terrains();
    }

    #[func]
    fn set_walkability_paint(&mut self, value: Option<Gd<TerrainPaint>>) {
        self.walkability_paint = value;
        self.ground_changed();
    }

    #[func]
    fn set_lod_blend_time(&mut self, value: f32) {
        if check_range(self.to_gd().upcast(), "lod_blend_time", value, 0.0..=60.0) {
            self.lod_blend_time = value;
        }
    }

    #[func]
    fn set_collision_distance(&mut self, value: f64) {
        if check_range(self.to_gd().upcast(), "collision_distance", value, 0.0..=1e4) {
            self.collision_distance = value;
            self.update_world();
        }
    }

    #[func]
    fn set_material(&mut self, value: Option<Gd<Material>>) {
        self.material = value;
        refresh_inspector(self);
    }

    #[func]
    fn set_color_range(&mut self, value: Vector2) {
        if [value.x, value.y].into_iter().all(|end| check_range(self.to_gd().upcast(), "color_range", end, -1e9..=1e9))
        {
            self.color_range = value;
        }
    }

    #[func]
    fn set_lod_distance(&mut self, value: f32) {
        if check_range(self.to_gd().upcast(), "lod_distance", value, LOD_DISTANCES) {
            self.lod_distance = value;
        }
    }

    #[func]
    fn set_collision_enabled(&mut self, value: bool) {
        self.collision_enabled = value;
        refresh_inspector(self);
        self.update_world();
    }

    #[func]
    fn set_collision_layer(&mut self, value: u32) {
        self.collision_layer = value;
        self.update_world();
    }

    #[func]
    fn set_collision_mask(&mut self, value: u32) {
        self.collision_mask = value;
        self.update_world();
    }

    #[func]
    fn _get_walkability(&self) -> PackedByteArray {
        let Some(grid) = &self.walkability else { return self.unread_walkability.clone() };
        embedded::walkability_to_bytes(grid).and_then(|bytes| packed_arrays::copy_of(&bytes)).unwrap_or_else(|error| {
            godot_error!("{}: its walkability cells cannot be saved: {error}.", describe(&self.to_gd().upcast()));
            PackedByteArray::new()
        })
    }

    #[func]
    fn _set_walkability(&mut self, bytes: PackedByteArray) {
        match (!bytes.is_empty()).then(|| embedded::walkability_from_bytes(&CACHE, bytes.as_slice())).transpose() {
            Ok(grid) => self.use_walkability(grid, self.walkability_paint.clone()),
            Err(error) => {
                godot_error!(
                    "{}: its saved walkability cells cannot be read: {error}.",
                    describe(&self.to_gd().upcast())
                );
                self.unread_walkability = bytes;
            }
        }
    }
}
