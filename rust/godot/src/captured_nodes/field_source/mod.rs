//! A field's script API.

mod constants;
mod indices;
mod inspector;
mod settings;

use std::cell::RefCell;

use geodesic_geometry::Placement;
use geodesic_optics::{CurveType, IndexGrid, MetricModel, ShapeType};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Curve, Engine, Texture3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use super::boundary::RADII;
use crate::engine::inspector::relist;
use crate::engine::property::{accepts, assign};

// By their numbers in the script API.
const MODELS: &[MetricModel] = MetricModel::OF_SOURCES;
const SHAPES: [ShapeType; 2] = [ShapeType::Sphere, ShapeType::Box];
const CURVES: [CurveType; 5] =
    [CurveType::Linear, CurveType::Power, CurveType::Polynomial, CurveType::Exponential, CurveType::Custom];

const LIMIT: f64 = Placement::LIMIT as f64;

/// A region that bends light. It is off while hidden, and overlapping fields add.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct FieldSource3D {
    /// How the field bends light.
    #[export]
    #[var(set, hint = ENUM, hint_string = MODELS.iter().map(|model| model.label()).collect::<Vec<_>>().join(",").as_str())]
    metric_model: i64,

    /// The shape outside which the field is zero.
    #[export(enum = (Sphere = 0, Box = 1))]
    #[var(set)]
    shape_type: i64,

    /// The radius of the sphere, or half the side of the box. A black hole has no boundary until this is set.
    #[export(range = (0.001, 100.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 5.0)]
    r_outer: f64,

    /// Whether a black hole's bend stops at [member r_outer]. Setting that turns this on. The other models always
    /// have a boundary.
    #[export]
    #[var(set)]
    bounded: bool,

    /// The outer share of [member r_outer] over which the bend fades to zero, so that the field shows no rim.
    #[export(range = (0.0, 1.0, 0.001))]
    #[var(set)]
    edge_fade: f64,

    /// A black hole's mass, as a length. Its horizon is at half this radius, and its shadow at 5.2 times.
    #[export(range = (0.0, 10.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.25)]
    mass: f64,

    /// A black hole's a/M, right-handed about local +Y. It acts as at most 0.998 either way.
    #[export(range = (-1.0, 1.0, 0.001))]
    #[var(set)]
    spin: f64,

    /// A repelling or attracting field's bend in radians a metre, where its curve is 1. A rod's strength, how far a
    /// mirage's index falls, or the typical change of index in turbulence.
    #[export(range = (-2.0, 2.0, 0.000001, or_greater, or_less))]
    #[var(set)]
    #[init(val = 0.1)]
    amp: f64,

    /// The radius at which the curve starts.
    #[export_group(name = "Curve")]
    #[export(range = (0.0, 100.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    r_inner: f64,

    /// How the strength goes from [member r_inner], where u is 0, to [member r_outer], where u is 1.
    #[export(enum = (Linear = 0, Power = 1, Polynomial = 2, Exponential = 3, Custom = 4))]
    #[var(set)]
    curve_type: i64,

    /// The power, the polynomial's constant, or the exponential's rate. For a mirage, the depth of the hot air.
    #[export(range = (-4.0, 4.0, 0.0001, or_greater, or_less))]
    #[var(set)]
    #[init(val = 1.0)]
    curve_a: f64,

    /// The polynomial's coefficient of u.
    #[export(range = (-4.0, 4.0, 0.0001, or_greater, or_less))]
    #[var(set)]
    curve_b: f64,

    /// The polynomial's coefficient of u².
    #[export(range = (-4.0, 4.0, 0.0001, or_greater, or_less))]
    #[var(set)]
    curve_c: f64,

    /// The curve for [constant CURVE_CUSTOM], read from 0 to 1.
    #[export]
    #[var(set)]
    pub custom_curve: Option<Gd<Curve>>,

    /// [constant FLAG_INVERT_SIGN] and [constant FLAG_HOLLOW], for a repelling or attracting field.
    #[export]
    #[var(set, hint = FLAGS, hint_string = "Invert Sign,Hollow")]
    mode_flags: i64,

    /// The samples of [constant METRIC_SAMPLED], in its red channel. Headless Godot can read only a [NoiseTexture3D].
    #[export_group(name = "Sampled")]
    #[export]
    #[var(set)]
    index_texture: Option<Gd<Texture3D>>,

    /// The samples when there is no texture, with X running fastest and Z slowest. Assign it again after an edit.
    #[export]
    #[var(set)]
    indices: PackedFloat32Array,

    /// How many of [member indices] lie along each axis: up to 256.
    #[export]
    #[var(set)]
    index_grid_size: Vector3i,

    /// The index is this, plus [member index_scale] times a sample.
    #[export(range = (-2.0, 2.0, 0.000001, or_greater, or_less))]
    #[var(set)]
    index_offset: f64,

    /// See [member index_offset].
    #[export(range = (-2.0, 2.0, 0.000001, or_greater, or_less))]
    #[var(set)]
    #[init(val = 1.0)]
    index_scale: f64,

    /// The longest wavelength of [constant METRIC_TURBULENCE]. It acts as at least 1/128 of [member r_outer].
    #[export_group(name = "Turbulence", prefix = "turbulence_")]
    #[export(range = (0.001, 20.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    turbulence_size: f64,

    /// The drift of the air, in local metres a second. Eddies also churn at a rate that follows its size.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m/s")]
    #[init(val = Vector3::UP)]
    turbulence_velocity: Vector3,

    /// Picks the waves.
    #[export]
    turbulence_seed: i64,

    /// How far the air has drifted and churned.
    #[export(range = (0.0, 60.0, 0.001, or_greater, or_less, suffix = "s"))]
    #[var(set)]
    turbulence_time: f64,

    /// [member turbulence_time] runs with the game.
    #[export]
    #[init(val = true)]
    turbulence_playing: bool,

    known_grid: RefCell<Option<indices::KnownGrid>>,
    /// The last spin given, if it was out of range.
    refused_spin: Option<f64>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for FieldSource3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::INTERNAL_PROCESS && self.turbulence_playing {
            self.turbulence_time += self.base().get_process_delta_time();
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        self.present(property);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_warnings()
    }
}

#[godot_api]
impl FieldSource3D {
    /// The settings that conflict, as the editor shows them.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    #[func]
    fn set_metric_model(&mut self, value: i64) {
        assign(self, "metric_model", value, 0..=MODELS.len() as i64 - 1, |field| &mut field.metric_model);
        // In the editor a running time would be saved with the scene.
        let has_time =
            MODELS[self.metric_model as usize] == MetricModel::Turbulence && !Engine::singleton().is_editor_hint();
        self.base_mut().set_process_internal(has_time);
        relist(self);
    }

    #[func]
    fn set_shape_type(&mut self, value: i64) {
        assign(self, "shape_type", value, 0..=SHAPES.len() as i64 - 1, |field| &mut field.shape_type);
    }

    #[func]
    fn set_curve_type(&mut self, value: i64) {
        assign(self, "curve_type", value, 0..=CURVES.len() as i64 - 1, |field| &mut field.curve_type);
        relist(self);
    }

    #[func]
    fn set_mode_flags(&mut self, value: i64) {
        let all = geodesic_optics::FLAG_INVERT_SIGN | geodesic_optics::FLAG_HOLLOW;
        assign(self, "mode_flags", value, 0..=all.into(), |field| &mut field.mode_flags);
    }

    #[func]
    fn set_r_inner(&mut self, value: f64) {
        assign(self, "r_inner", value, 0.0..=LIMIT, |field| &mut field.r_inner);
    }

    #[func]
    fn set_r_outer(&mut self, value: f64) {
        let was_bounded = self.bounded;
        self.bounded |= RADII.contains(&value);
        assign(self, "r_outer", value, RADII, |field| &mut field.r_outer);
        if self.bounded != was_bounded {
            relist(self);
        }
    }

    #[func]
    fn set_bounded(&mut self, value: bool) {
        assign(self, "bounded", value, false..=true, |field| &mut field.bounded);
        relist(self);
    }

    #[func]
    fn set_edge_fade(&mut self, value: f64) {
        assign(self, "edge_fade", value, 0.0..=1.0, |field| &mut field.edge_fade);
    }

    #[func]
    fn set_mass(&mut self, value: f64) {
        assign(self, "mass", value, 0.0..=LIMIT, |field| &mut field.mass);
    }

    #[func]
    fn set_amp(&mut self, value: f64) {
        assign(self, "amp", value, -LIMIT..=LIMIT, |field| &mut field.amp);
    }

    #[func]
    fn set_curve_a(&mut self, value: f64) {
        assign(self, "curve_a", value, -LIMIT..=LIMIT, |field| &mut field.curve_a);
    }

    #[func]
    fn set_curve_b(&mut self, value: f64) {
        assign(self, "curve_b", value, -LIMIT..=LIMIT, |field| &mut field.curve_b);
    }

    #[func]
    fn set_curve_c(&mut self, value: f64) {
        assign(self, "curve_c", value, -LIMIT..=LIMIT, |field| &mut field.curve_c);
    }

    #[func]
    fn set_custom_curve(&mut self, value: Option<Gd<Curve>>) {
        self.custom_curve = value;
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_spin(&mut self, value: f64) {
        self.refused_spin = (!(-1.0..=1.0).contains(&value)).then_some(value);
        assign(self, "spin", value, -1.0..=1.0, |field| &mut field.spin);
    }

    #[func]
    fn set_index_texture(&mut self, value: Option<Gd<Texture3D>>) {
        self.index_texture = value;
        relist(self);
        self.forget_grid();
    }

    #[func]
    fn set_indices(&mut self, value: PackedFloat32Array) {
        self.indices = value;
        self.forget_grid();
    }

    #[func]
    fn set_index_grid_size(&mut self, value: Vector3i) {
        let allowed = 0..=IndexGrid::MAX_SIDE as i32;
        if value
            .to_array()
            .iter()
            .all(|&side| accepts(self.to_gd().upcast(), "each side of index_grid_size", side, allowed.clone()))
        {
            self.index_grid_size = value;
            self.forget_grid();
        }
    }

    #[func]
    fn set_index_offset(&mut self, value: f64) {
        assign(self, "index_offset", value, -LIMIT..=LIMIT, |field| &mut field.index_offset);
        self.forget_grid();
    }

    #[func]
    fn set_index_scale(&mut self, value: f64) {
        assign(self, "index_scale", value, -LIMIT..=LIMIT, |field| &mut field.index_scale);
        self.forget_grid();
    }

    #[func]
    fn set_turbulence_size(&mut self, value: f64) {
        assign(self, "turbulence_size", value, 1e-6..=LIMIT, |field| &mut field.turbulence_size);
    }

    #[func]
    fn set_turbulence_velocity(&mut self, value: Vector3) {
        let is_allowed = |&speed: &f32| {
            accepts(self.to_gd().upcast(), "each axis of turbulence_velocity", speed.into(), -LIMIT..=LIMIT)
        };
        if value.to_array().iter().all(is_allowed) {
            self.turbulence_velocity = value;
        }
    }

    #[func]
    fn set_turbulence_time(&mut self, value: f64) {
        assign(self, "turbulence_time", value, -LIMIT..=LIMIT, |field| &mut field.turbulence_time);
    }
}
