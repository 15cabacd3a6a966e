//! The node that plants a terrain: its properties here, and its other jobs in a file each.

mod bodies;
mod instances;
mod planting;

use std::fmt::Display;
use std::ops::RangeInclusive;

pub use bodies::PlantShape;
use geodesic_terrain::CHANNELS;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Material, Mesh, Shape3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use planting::Planting;

use super::members;
use crate::engine::inspector::{hide_if, refresh_inspector};
use crate::engine::property::check_range;
use crate::engine::ticker::{TickOrder, Ticker};
use crate::resources::heightmap::revision;
use crate::resources::painting::{TerrainPaint, TerrainRule};

/// Scatters a mesh over its parent, which is a [TerrainProvider3D] or a [TerrainStreamer3D].
///
/// The plants follow edits of the ground, and are the same on every machine. The node's own transform is ignored.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct TerrainScatter3D {
    /// What is planted. Its origin is put on the ground.
    #[export]
    mesh: Option<Gd<Mesh>>,

    /// The plants in a square metre, where nothing thins them out.
    #[export(range = (0.0, 10.0, 0.0001, or_greater, exp, suffix = "/m²"))]
    #[var(set)]
    #[init(val = 0.01)]
    density: f64,

    /// Chooses the plants' places, turns and sizes.
    #[export]
    #[var(set)]
    seed: i64,

    /// If `true`, there are plants only where [method paint] has put them.
    #[export_group(name = "Where")]
    #[export]
    #[var(set)]
    painted_only: bool,

    /// The heights and slopes at which it plants. With none, it plants on all of them.
    #[export]
    #[var(set)]
    rule: Option<Gd<TerrainRule>>,

    /// It plants only as far as this one of the terrain's texture layers shows. With -1, it plants on all of them.
    #[export(range = (-1.0, 15.0, 1.0))]
    #[var(set)]
    #[init(val = -1)]
    texture_layer: i64,

    /// How far the plants gather in clumps with clearings between them.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    clumping: f64,

    /// The width of a clump.
    #[export(range = (0.1, 200.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 30.0)]
    clump_size: f64,

    /// What [method paint] has painted.
    #[export]
    #[var(set)]
    plant_paint: Option<Gd<TerrainPaint>>,

    /// The scale of the smallest plants.
    #[export_group(name = "Pose")]
    #[export(range = (0.01, 10.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 0.8)]
    min_scale: f64,

    /// The scale of the largest plants.
    #[export(range = (0.01, 10.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.2)]
    max_scale: f64,

    /// At 0 the plants are upright, and at 1 they lean with the ground.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    align_to_ground: f64,

    /// How far a plant of scale 1 is below the ground, so that its base does not show on a slope.
    #[export(range = (-2.0, 2.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    sink: f64,

    /// Simpler meshes, each of which is drawn from its entry in [member lod_distances] on.
    #[export_group(name = "Drawing")]
    #[export]
    lod_meshes: Array<Option<Gd<Mesh>>>,

    /// The distance from a viewer at which each of [member lod_meshes] starts, in metres. One that is not given starts
    /// at twice the distance of the one before it, and the first at 50 m.
    #[export]
    lod_distances: PackedFloat32Array,

    /// Above 0, plants are placed and drawn only within about this distance of a viewer. Dense plants such as grass
    /// need it.
    #[export(range = (0.0, 2000.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    view_distance: f64,

    /// A material in place of the meshes' own.
    #[export]
    material_override: Option<Gd<Material>>,

    /// The render layers that the plants are drawn on.
    #[export(flags_3d_render)]
    #[init(val = 1)]
    layers: u32,

    /// Whether the plants cast shadows.
    #[export]
    #[init(val = true)]
    cast_shadows: bool,

    /// With a shape, each plant stops characters and bodies. It is scaled and turned with the plant.
    #[export_group(name = "Collision")]
    #[export]
    #[var(set)]
    collision_shape: Option<Gd<Shape3D>>,

    /// From a plant's origin to that of its shape.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m")]
    collision_offset: Vector3,

    /// The physics layers that the plants are on.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_layer: u32,

    /// Godot's physics has the plants within this distance of the rigid bodies and characters that collide with them.
    #[export(range = (1.0, 256.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 16.0)]
    collision_distance: f64,

    planting: Planting,

    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for TerrainScatter3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if Ticker::attach(self, what, TickOrder::Scatters, |scatter| Self::tick(scatter.cast())) {
            members::add(self.base().instance_id());
            self.watch_bodies();
        }
        if what == Node3DNotification::EXIT_WORLD {
            self.planting = Planting::default();
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        hide_if(property, |name| match name {
            "rule" | "texture_layer" | "clumping" | "clump_size" => self.painted_only,
            "collision_offset" | "collision_layer" | "collision_distance" => self.collision_shape.is_none(),
            _ => false,
        });
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}

#[godot_api]
impl TerrainScatter3D {
    #[func]
    fn set_density(&mut self, value: f64) {
        self.set_checked("density", value, 0.0..=1e4, |it| &mut it.density);
    }

    #[func]
    fn set_seed(&mut self, value: i64) {
        self.set_checked("seed", value, i64::MIN..=i64::MAX, |it| &mut it.seed);
    }

    #[func]
    fn set_texture_layer(&mut self, value: i64) {
        self.set_checked("texture_layer", value, -1..=CHANNELS as i64 - 1, |it| &mut it.texture_layer);
    }

    #[func]
    fn set_clumping(&mut self, value: f64) {
        self.set_checked("clumping", value, 0.0..=1.0, |it| &mut it.clumping);
    }

    #[func]
    fn set_clump_size(&mut self, value: f64) {
        self.set_checked("clump_size", value, 1e-3..=1e9, |it| &mut it.clump_size);
    }

    #[func]
    fn set_min_scale(&mut self, value: f64) {
        self.set_checked("min_scale", value, 1e-4..=1e4, |it| &mut it.min_scale);
    }

    #[func]
    fn set_max_scale(&mut self, value: f64) {
        self.set_checked("max_scale", value, 1e-4..=1e4, |it| &mut it.max_scale);
    }

    #[func]
    fn set_align_to_ground(&mut self, value: f64) {
        self.set_checked("align_to_ground", value, 0.0..=1.0, |it| &mut it.align_to_ground);
    }

    #[func]
    fn set_sink(&mut self, value: f64) {
        self.set_checked("sink", value, -1e4..=1e4, |it| &mut it.sink);
    }

    #[func]
    fn set_view_distance(&mut self, value: f64) {
        self.set_checked("view_distance", value, 0.0..=1e9, |it| &mut it.view_distance);
    }

    #[func]
    fn set_collision_layer(&mut self, value: u32) {
        self.set_checked("collision_layer", value, 0..=u32::MAX, |it| &mut it.collision_layer);
    }

    #[func]
    fn set_collision_distance(&mut self, value: f64) {
        self.set_checked("collision_distance", value, 0.0..=1e4, |it| &mut it.collision_distance);
    }

    #[func]
    fn set_painted_only(&mut self, value: bool) {
        self.painted_only = value;
        revision::invalidate_terrains();
        refresh_inspector(self);
    }

    #[func]
    fn set_rule(&mut self, value: Option<Gd<TerrainRule>>) {
        self.rule = value;
        revision::invalidate_terrains();
    }

    #[func]
    fn set_plant_paint(&mut self, value: Option<Gd<TerrainPaint>>) {
        self.plant_paint = value;
        revision::invalidate_terrains();
    }

    #[func]
    fn set_collision_shape(&mut self, value: Option<Gd<Shape3D>>) {
        self.collision_shape = value;
        revision::invalidate_terrains();
        refresh_inspector(self);
        self.watch_bodies();
    }

    #[func]
    fn set_collision_offset(&mut self, value: Vector3) {
        if value
            .to_array()
            .into_iter()
            .all(|part| check_range(self.to_gd().upcast(), "collision_offset", part, -1e4..=1e4))
        {
            self.collision_offset = value;
            revision::invalidate_terrains();
        }
    }
}

impl TerrainScatter3D {
    fn set_checked<T>(&mut self, property: &str, value: T, allowed: RangeInclusive<T>, slot: fn(&mut Self) -> &mut T)
    where
        T: Copy + PartialOrd + Display,
    {
        if check_range(self.to_gd().upcast(), property, value, allowed) {
            *slot(self) = value;
            revision::invalidate_terrains();
        }
    }
}
