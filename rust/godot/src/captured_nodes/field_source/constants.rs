//! The constants of `FieldSource3D`.

use geodesic_optics::{CurveType, MetricModel, ShapeType};
use godot::prelude::*;

use super::FieldSource3D;

/// Gives each model a constant. It does not compile while one is left out.
macro_rules! model_constants {
    ($($(#[$($help:tt)*])+ $constant:ident = $model:ident,)*) => {
        #[godot_api(secondary)]
        impl FieldSource3D {
            $(
                $(#[$($help)*])+
                #[constant]
                const $constant: i32 = MetricModel::$model as i32;
            )*
        }

        const _: fn(MetricModel) = |($(MetricModel::$model)|* | MetricModel::Mouth)| {};
    };
}

model_constants! {
    /// Bends light away from the centre, by [member amp] times the curve.
    METRIC_REPEL = Repel,
    /// Bends light towards the centre, by [member amp] times the curve.
    METRIC_ATTRACT = Attract,
    /// A black hole of [member mass] and [member spin].
    METRIC_BLACK_HOLE = BlackHole,
    /// A Luneburg lens. It focuses parallel rays to one point on its far edge.
    METRIC_LUNEBURG = Luneburg,
    /// Maxwell's fish-eye lens. It brings the rays from one point on its edge to the opposite point.
    METRIC_FISHEYE = FishEye,
    /// An Eaton lens. It sends every ray back in the direction that it came from.
    METRIC_EATON = Eaton,
    /// A rod along local Z that bends rays towards its axis, like an optical fibre. Parallel rays cross the axis after
    /// `π / (2 amp)` metres.
    METRIC_ROD = Rod,
    /// Hot air over the local plane y = 0, as over a road. The refractive index at the plane is `1 - amp`, and
    /// [member curve_a] is the depth of the hot air.
    METRIC_MIRAGE = Mirage,
    /// Your own refractive indices, from [member index_texture] or [member indices]. They fill the box of
    /// [member r_outer].
    METRIC_SAMPLED = Sampled,
    /// Moving heat haze. An [member amp] of 0.0005 is easy to see.
    METRIC_TURBULENCE = Turbulence,
    /// Your own refractive index, from [member index_formula].
    METRIC_FORMULA = Formula,
}

#[godot_api(secondary)]
impl FieldSource3D {
    /// A ball of radius [member r_outer].
    #[constant]
    const SHAPE_SPHERE: i32 = ShapeType::Sphere as i32;
    /// A cube that extends [member r_outer] from the centre along each local axis.
    #[constant]
    const SHAPE_BOX: i32 = ShapeType::Box as i32;

    /// The strength is `1 - u`. See [member curve_type] for `u`.
    #[constant]
    const CURVE_LINEAR: i32 = CurveType::Linear as i32;
    /// The strength is `(1 - u)^a`.
    #[constant]
    const CURVE_POWER: i32 = CurveType::Power as i32;
    /// The strength is `a + b u + c u²`.
    #[constant]
    const CURVE_POLYNOMIAL: i32 = CurveType::Polynomial as i32;
    /// The strength is `e^(-a u)`.
    #[constant]
    const CURVE_EXPONENTIAL: i32 = CurveType::Exponential as i32;
    /// The strength comes from [member custom_curve].
    #[constant]
    const CURVE_CUSTOM: i32 = CurveType::Custom as i32;

    /// Swaps repelling and attracting.
    #[constant]
    const FLAG_INVERT_SIGN: u32 = geodesic_optics::FLAG_INVERT_SIGN;
    /// Light does not bend inside [member r_inner].
    #[constant]
    const FLAG_HOLLOW: u32 = geodesic_optics::FLAG_HOLLOW;
}
