//! A field's script API.

mod constants;
pub mod formula;
mod indices;
mod inspector;
mod settings;

use geodesic_geometry::Placement;
use geodesic_optics::{CurveType, IndexGrid, MetricModel, ShapeType};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Curve, Engine, Texture3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use super::boundary::RADII;
use crate::engine::inspector::refresh_inspector;
use crate::engine::property::{check_range, set_in_range};
use crate::engine::watch::WatchedValue;

// By their numbers in the script API.
const MODELS: &[MetricModel] = MetricModel::OF_SOURCES;
const SHAPES: [ShapeType; 2] = [ShapeType::Sphere, ShapeType::Box];
const CURVES: [CurveType; 5] =
    [CurveType::Linear, CurveType::Power, CurveType::Polynomial, CurveType::Exponential, CurveType::Custom];

const LIMIT: f64 = Placement::LIMIT as f64;

/// A field: a region that bends light, such as a lens, hot air or a black hole.
///
/// A [FilmCamera3D] shows its effect. It is off while it is hidden. Where fields overlap, their bends add up. The bend
/// is how sharply a field turns a ray, in radians per metre.
///
/// Several models set a refractive index, which says how much a material slows light: 1 in empty space, and about 1.5
/// in glass. Rays bend towards a higher index.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct FieldSource3D {
    /// The kind of field, which decides how it bends light.
    #[export]
    #[var(set, hint = ENUM, hint_string = MODELS.iter().map(|model| model.label()).collect::<Vec<_>>().join(",").as_str())]
    metric_model: i64,

    /// The shape of the field. It has no effect outside this shape.
    #[export(enum = (Sphere = 0, Box = 1))]
    #[var(set)]
    shape_type: i64,

    /// The radius of the sphere, or half the side of the box. A black hole has no boundary until this is set.
    #[export(range = (0.001, 100.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 5.0)]
    r_outer: f64,

    /// If `true`, a black hole bends light only within [member r_outer]. Setting [member r_outer] turns this on. The
    /// other models always have a boundary.
    #[export]
    #[var(set)]
    bounded: bool,

    /// The outer fraction of [member r_outer] over which the bend fades to zero, so that the field has no visible edge.
    #[export(range = (0.0, 1.0, 0.001))]
    #[var(set)]
    edge_fade: f64,

    /// A black hole's mass, given as a length. Its horizon, from inside which light cannot leave, has a radius of half
    /// this. Its shadow, the black disc that the camera sees, has a radius of 5.2 times this.
    #[export(range = (0.0, 10.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.25)]
    mass: f64,

    /// How fast a black hole spins, as a fraction of the fastest possible (a/M). A positive value is counter-clockwise,
    /// seen from local +Y. It acts as at most 0.998 in either direction.
    #[export(range = (-1.0, 1.0, 0.001))]
    #[var(set)]
    spin: f64,

    /// The strength of the field. For Repel and Attract, it is the bend in radians per metre where the curve is 1. For
    /// a rod, it sets how quickly rays are focused. For a mirage, it is how far the refractive index falls. For
    /// turbulence, it is the typical change of the index.
    #[export(range = (-2.0, 2.0, 0.000001, or_greater, or_less))]
    #[var(set)]
    #[init(val = 0.1)]
    amp: f64,

    /// The refractive index for [constant METRIC_FORMULA]: a `float` expression in Godot's shading language. It may read
    /// `POSITION`, which is local and in metres, and `TIME`. With an [member r_outer] of 1,
    /// `sqrt(2.0 - dot(POSITION, POSITION))` is a Luneburg lens.
    ///
    /// If it has an error, [method get_warnings] says where, and the last formula without one still bends the light.
    #[export(multiline)]
    #[var(set)]
    #[init(val = formula::FIRST_FORMULA.into())]
    index_formula: GString,

    /// The radius at which the curve starts.
    #[export_group(name = "Curve")]
    #[export(range = (0.0, 100.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    r_inner: f64,

    /// How the strength goes from [member r_inner], where u is 0, to [member r_outer], where u is 1.
    #[export(enum = (Linear = 0, Power = 1, Polynomial = 2, Exponential = 3, Custom = 4))]
    #[var(set)]
    curve_type: i64,

    /// The `a` in the formula of [member curve_type]. For a mirage, it is the depth of the hot air.
    #[export(range = (-4.0, 4.0, 0.0001, or_greater, or_less))]
    #[var(set)]
    #[init(val = 1.0)]
    curve_a: f64,

    /// The `b` in the formula of [constant CURVE_POLYNOMIAL].
    #[export(range = (-4.0, 4.0, 0.0001, or_greater, or_less))]
    #[var(set)]
    curve_b: f64,

    /// The `c` in the formula of [constant CURVE_POLYNOMIAL].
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

    /// The samples for [constant METRIC_SAMPLED], in the red channel. Headless Godot can read only a [NoiseTexture3D].
    #[export_group(name = "Sampled")]
    #[export]
    #[var(set)]
    index_texture: Option<Gd<Texture3D>>,

    /// The samples for [constant METRIC_SAMPLED] when there is no texture. X changes fastest and Z slowest. Assign the
    /// array again after you edit it.
    #[export]
    #[var(set)]
    indices: PackedFloat32Array,

    /// The number of [member indices] along each axis, up to 256.
    #[export]
    #[var(set)]
    index_grid_size: Vector3i,

    /// The refractive index is this value, plus [member index_scale] times a sample.
    #[export(range = (-2.0, 2.0, 0.000001, or_greater, or_less))]
    #[var(set)]
    index_offset: f64,

    /// Multiplies each sample. See [member index_offset].
    #[export(range = (-2.0, 2.0, 0.000001, or_greater, or_less))]
    #[var(set)]
    #[init(val = 1.0)]
    index_scale: f64,

    /// The size of the largest ripples of [constant METRIC_TURBULENCE]. It acts as at least 1/128 of [member r_outer].
    #[export_group(name = "Turbulence", prefix = "turbulence_")]
    #[export(range = (0.001, 20.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    turbulence_size: f64,

    /// The velocity of the air, in local metres per second. Faster air also changes its pattern faster.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m/s")]
    #[init(val = Vector3::UP)]
    turbulence_velocity: Vector3,

    /// The random seed of the ripples.
    #[export]
    turbulence_seed: i64,

    /// The time of the air's animation, in seconds.
    #[export(range = (0.0, 60.0, 0.001, or_greater, or_less, suffix = "s"))]
    #[var(set)]
    turbulence_time: f64,

    /// If `true`, [member turbulence_time] advances while the game runs.
    #[export]
    #[init(val = true)]
    turbulence_playing: bool,

    formula: formula::CompiledFormula,
    cached_grid: WatchedValue<indices::Grid>,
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
        self.update_property_info(property);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_warnings()
    }
}

#[godot_api]
impl FieldSource3D {
    /// Returns the configuration warnings that the editor shows for this node.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    #[func]
    fn set_metric_model(&mut self, value: i64) {
        set_in_range(self, "metric_model", value, 0..=MODELS.len() as i64 - 1, |field| &mut field.metric_model);
        // In the editor a running time would be saved with the scene.
        let has_time =
            MODELS[self.metric_model as usize] == MetricModel::Turbulence && !Engine::singleton().is_editor_hint();
        self.base_mut().set_process_internal(has_time);
        refresh_inspector(self);
    }

    #[func]
    fn set_shape_type(&mut self, value: i64) {
        set_in_range(self, "shape_type", value, 0..=SHAPES.len() as i64 - 1, |field| &mut field.shape_type);
    }

    #[func]
    fn set_curve_type(&mut self, value: i64) {
        set_in_range(self, "curve_type", value, 0..=CURVES.len() as i64 - 1, |field| &mut field.curve_type);
        refresh_inspector(self);
    }

    #[func]
    fn set_mode_flags(&mut self, value: i64) {
        let all = geodesic_optics::FLAG_INVERT_SIGN | geodesic_optics::FLAG_HOLLOW;
        set_in_range(self, "mode_flags", value, 0..=all.into(), |field| &mut field.mode_flags);
    }

    #[func]
    fn set_r_inner(&mut self, value: f64) {
        set_in_range(self, "r_inner", value, 0.0..=LIMIT, |field| &mut field.r_inner);
    }

    #[func]
    fn set_r_outer(&mut self, value: f64) {
        let was_bounded = self.bounded;
        self.bounded |= RADII.contains(&value);
        set_in_range(self, "r_outer", value, RADII, |field| &mut field.r_outer);
        if self.bounded != was_bounded {
            refresh_inspector(self);
        }
    }

    #[func]
    fn set_bounded(&mut self, value: bool) {
        set_in_range(self, "bounded", value, false..=true, |field| &mut field.bounded);
        refresh_inspector(self);
    }

    #[func]
    fn set_edge_fade(&mut self, value: f64) {
        set_in_range(self, "edge_fade", value, 0.0..=1.0, |field| &mut field.edge_fade);
    }

    #[func]
    fn set_mass(&mut self, value: f64) {
        set_in_range(self, "mass", value, 0.0..=LIMIT, |field| &mut field.mass);
    }

    #[func]
    fn set_amp(&mut self, value: f64) {
        set_in_range(self, "amp", value, -LIMIT..=LIMIT, |field| &mut field.amp);
    }

    #[func]
    fn set_curve_a(&mut self, value: f64) {
        set_in_range(self, "curve_a", value, -LIMIT..=LIMIT, |field| &mut field.curve_a);
    }

    #[func]
    fn set_curve_b(&mut self, value: f64) {
        set_in_range(self, "curve_b", value, -LIMIT..=LIMIT, |field| &mut field.curve_b);
    }

    #[func]
    fn set_curve_c(&mut self, value: f64) {
        set_in_range(self, "curve_c", value, -LIMIT..=LIMIT, |field| &mut field.curve_c);
    }

    #[func]
    fn set_custom_curve(&mut self, value: Option<Gd<Curve>>) {
        self.custom_curve = value;
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_spin(&mut self, value: f64) {
        self.refused_spin = (!(-1.0..=1.0).contains(&value)).then_some(value);
        set_in_range(self, "spin", value, -1.0..=1.0, |field| &mut field.spin);
    }

    #[func]
    fn set_index_formula(&mut self, value: GString) {
        self.formula.set(&value.to_string());
        self.index_formula = value;
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_index_texture(&mut self, value: Option<Gd<Texture3D>>) {
        self.index_texture = value;
        refresh_inspector(self);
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
            .all(|&side| check_range(self.to_gd().upcast(), "each side of index_grid_size", side, allowed.clone()))
        {
            self.index_grid_size = value;
            self.forget_grid();
        }
    }

    #[func]
    fn set_index_offset(&mut self, value: f64) {
        set_in_range(self, "index_offset", value, -LIMIT..=LIMIT, |field| &mut field.index_offset);
        self.forget_grid();
    }

    #[func]
    fn set_index_scale(&mut self, value: f64) {
        set_in_range(self, "index_scale", value, -LIMIT..=LIMIT, |field| &mut field.index_scale);
        self.forget_grid();
    }

    #[func]
    fn set_turbulence_size(&mut self, value: f64) {
        set_in_range(self, "turbulence_size", value, 1e-6..=LIMIT, |field| &mut field.turbulence_size);
    }

    #[func]
    fn set_turbulence_velocity(&mut self, value: Vector3) {
        let is_allowed = |&speed: &f32| {
            check_range(self.to_gd().upcast(), "each axis of turbulence_velocity", speed.into(), -LIMIT..=LIMIT)
        };
        if value.to_array().iter().all(is_allowed) {
            self.turbulence_velocity = value;
        }
    }

    #[func]
    fn set_turbulence_time(&mut self, value: f64) {
        set_in_range(self, "turbulence_time", value, -LIMIT..=LIMIT, |field| &mut field.turbulence_time);
    }
}
