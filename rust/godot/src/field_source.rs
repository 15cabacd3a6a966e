use std::fmt::Display;
use std::ops::RangeInclusive;

use geodesic_scene::Placement;
use geodesic_scene::field::{self, CurveTable, CurveType, FieldSettings, MetricModel, ShapeType};
use godot::classes::Curve;
use godot::prelude::*;

use crate::property::accepts;

// By their numbers in the script API.
const MODELS: [MetricModel; 3] = [MetricModel::Repel, MetricModel::Attract, MetricModel::BlackHole];
const SHAPES: [ShapeType; 2] = [ShapeType::Sphere, ShapeType::Box];
const CURVES: [CurveType; 5] =
    [CurveType::Linear, CurveType::Power, CurveType::Polynomial, CurveType::Exponential, CurveType::Custom];

const LIMIT: f64 = Placement::LIMIT as f64;

/// A region that bends light. It is off while hidden, and overlapping fields add.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct FieldSource3D {
    /// How the field bends light.
    #[export(enum = (Repel = 0, Attract = 1, BlackHole = 2))]
    #[var(set)]
    metric_model: i64,

    /// The shape outside which the field is zero.
    #[export(enum = (Sphere = 0, Box = 1))]
    #[var(set)]
    shape_type: i64,

    /// The radius of the sphere, or half the side of the box.
    #[export(range = (0.001, 100.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 5.0)]
    r_outer: f64,

    /// A black hole's mass, as a length. Its horizon is at half this radius, and its shadow at 5.2 times.
    #[export(range = (0.0, 10.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.25)]
    mass: f64,

    /// The bend of a repelling or attracting field where its curve is 1.
    #[export(range = (-2.0, 2.0, 0.001, or_greater, or_less, suffix = "rad/m"))]
    #[var(set)]
    #[init(val = 0.1)]
    amp: f64,

    /// The radius at which the curve starts.
    #[export(range = (0.0, 100.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    r_inner: f64,

    /// How the strength goes from [member r_inner], where u is 0, to [member r_outer], where u is 1.
    #[export(enum = (Linear = 0, Power = 1, Polynomial = 2, Exponential = 3, Custom = 4))]
    #[var(set)]
    curve_type: i64,

    /// The power, the polynomial's constant, or the exponential's rate.
    #[export]
    #[var(set)]
    #[init(val = 1.0)]
    curve_a: f64,

    /// The polynomial's coefficient of u.
    #[export]
    #[var(set)]
    curve_b: f64,

    /// The polynomial's coefficient of u².
    #[export]
    #[var(set)]
    curve_c: f64,

    /// The curve for [constant CURVE_CUSTOM], read from 0 to 1.
    #[export]
    #[var(set)]
    pub custom_curve: Option<Gd<Curve>>,

    /// [constant FLAG_INVERT_SIGN] and [constant FLAG_HOLLOW], for a repelling or attracting field.
    #[export(flags = (InvertSign = 1, Hollow = 2))]
    #[var(set)]
    mode_flags: i64,

    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for FieldSource3D {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_warnings()
    }
}

#[godot_api]
impl FieldSource3D {
    /// Bends light away from the centre, by [member amp] times the curve.
    #[constant]
    const METRIC_REPEL: i32 = MetricModel::Repel as i32;
    /// Bends light towards the centre, by [member amp] times the curve.
    #[constant]
    const METRIC_ATTRACT: i32 = MetricModel::Attract as i32;
    /// A Schwarzschild black hole of [member mass].
    #[constant]
    const METRIC_BLACK_HOLE: i32 = MetricModel::BlackHole as i32;

    /// A ball of radius [member r_outer].
    #[constant]
    const SHAPE_SPHERE: i32 = ShapeType::Sphere as i32;
    /// A cube that reaches [member r_outer] along each local axis.
    #[constant]
    const SHAPE_BOX: i32 = ShapeType::Box as i32;

    /// `1 - u`
    #[constant]
    const CURVE_LINEAR: i32 = CurveType::Linear as i32;
    /// `(1 - u)^a`
    #[constant]
    const CURVE_POWER: i32 = CurveType::Power as i32;
    /// `a + b u + c u²`
    #[constant]
    const CURVE_POLYNOMIAL: i32 = CurveType::Polynomial as i32;
    /// `e^(-a u)`
    #[constant]
    const CURVE_EXPONENTIAL: i32 = CurveType::Exponential as i32;
    /// [member custom_curve]
    #[constant]
    const CURVE_CUSTOM: i32 = CurveType::Custom as i32;

    /// Swaps repelling and attracting.
    #[constant]
    const FLAG_INVERT_SIGN: u32 = field::FLAG_INVERT_SIGN;
    /// No bend inside [member r_inner].
    #[constant]
    const FLAG_HOLLOW: u32 = field::FLAG_HOLLOW;

    /// The settings that conflict, as the editor shows them.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        let is_hole = MODELS[self.metric_model as usize] == MetricModel::BlackHole;
        let warnings = [
            (
                !is_hole && self.r_inner > self.r_outer,
                "r_inner is greater than r_outer, so the curve has no room. Lower r_inner or raise r_outer.",
            ),
            (
                !is_hole && CURVES[self.curve_type as usize] == CurveType::Custom && self.custom_curve.is_none(),
                "curve_type is Custom but custom_curve is empty, so nothing bends. Give it a Curve.",
            ),
            (
                is_hole && self.mass / 2.0 >= self.r_outer,
                "The horizon, at half the mass, reaches r_outer, so nothing bends. Lower mass or raise r_outer.",
            ),
        ];
        warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| GString::from(text)).collect()
    }

    #[func]
    fn set_metric_model(&mut self, value: i64) {
        self.assign("metric_model", value, 0..=MODELS.len() as i64 - 1, |field| &mut field.metric_model);
    }

    #[func]
    fn set_shape_type(&mut self, value: i64) {
        self.assign("shape_type", value, 0..=SHAPES.len() as i64 - 1, |field| &mut field.shape_type);
    }

    #[func]
    fn set_curve_type(&mut self, value: i64) {
        self.assign("curve_type", value, 0..=CURVES.len() as i64 - 1, |field| &mut field.curve_type);
    }

    #[func]
    fn set_mode_flags(&mut self, value: i64) {
        let all = field::FLAG_INVERT_SIGN | field::FLAG_HOLLOW;
        self.assign("mode_flags", value, 0..=all.into(), |field| &mut field.mode_flags);
    }

    #[func]
    fn set_r_inner(&mut self, value: f64) {
        self.assign("r_inner", value, 0.0..=LIMIT, |field| &mut field.r_inner);
    }

    #[func]
    fn set_r_outer(&mut self, value: f64) {
        self.assign("r_outer", value, 1e-6..=LIMIT, |field| &mut field.r_outer);
    }

    #[func]
    fn set_mass(&mut self, value: f64) {
        self.assign("mass", value, 0.0..=LIMIT, |field| &mut field.mass);
    }

    #[func]
    fn set_amp(&mut self, value: f64) {
        self.assign("amp", value, -LIMIT..=LIMIT, |field| &mut field.amp);
    }

    #[func]
    fn set_curve_a(&mut self, value: f64) {
        self.assign("curve_a", value, -LIMIT..=LIMIT, |field| &mut field.curve_a);
    }

    #[func]
    fn set_curve_b(&mut self, value: f64) {
        self.assign("curve_b", value, -LIMIT..=LIMIT, |field| &mut field.curve_b);
    }

    #[func]
    fn set_curve_c(&mut self, value: f64) {
        self.assign("curve_c", value, -LIMIT..=LIMIT, |field| &mut field.curve_c);
    }

    #[func]
    fn set_custom_curve(&mut self, value: Option<Gd<Curve>>) {
        self.custom_curve = value;
        self.base_mut().update_configuration_warnings();
    }
}

impl FieldSource3D {
    pub fn settings(&self, custom_curve: Option<CurveTable>) -> FieldSettings {
        FieldSettings {
            model: MODELS[self.metric_model as usize],
            shape: SHAPES[self.shape_type as usize],
            curve: CURVES[self.curve_type as usize],
            r_inner: self.r_inner as f32,
            r_outer: self.r_outer as f32,
            amp: self.amp as f32,
            coefficients: [self.curve_a as f32, self.curve_b as f32, self.curve_c as f32],
            custom_curve,
            flags: self.mode_flags as u32,
            mass: self.mass as f32,
        }
    }

    fn assign<T>(&mut self, property: &str, value: T, allowed: RangeInclusive<T>, slot: fn(&mut Self) -> &mut T)
    where
        T: Copy + PartialOrd + Display,
    {
        if accepts(self.to_gd().upcast(), property, value, allowed) {
            *slot(self) = value;
            self.base_mut().update_configuration_warnings();
        }
    }
}
