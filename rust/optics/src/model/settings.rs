//! Settings that conflict. Each message says what follows, and what to do.

use glam::DVec3;

use super::{CurveType, FieldSettings, MAX_SPIN, MetricModel};

impl FieldSettings {
    pub fn warnings(&self) -> impl Iterator<Item = &'static str> {
        let model = self.model;
        let horizon = self.kerr().map_or(0.0, |kerr| kerr.horizon() * f64::from(self.mass));
        let warnings = [
            (
                model.has_curve() && self.r_inner > self.r_outer,
                "r_inner is greater than r_outer, so the curve has no room. Lower r_inner or raise r_outer.",
            ),
            (
                model.has_curve() && self.curve == CurveType::Custom && self.custom_curve.is_none(),
                "curve_type is Custom but custom_curve is empty, so nothing bends. Give it a Curve.",
            ),
            (
                horizon >= self.r_outer.into(),
                "The horizon, at half the mass, reaches r_outer, so nothing bends. Lower mass or raise r_outer.",
            ),
            (
                model == MetricModel::BlackHole && self.spin.abs() > MAX_SPIN,
                "spin is beyond ±0.998, and acts as that. A faster hole has next to no horizon. Lower it.",
            ),
            (
                model == MetricModel::Mirage && !self.bends(),
                "curve_a, the depth of the hot air, is not positive, so nothing bends. Raise it.",
            ),
            (
                model == MetricModel::Mirage && self.is_void_at(DVec3::ZERO),
                "amp is about 1 or more, so the index is not positive near y = 0, and rays there are exhausted. Lower amp.",
            ),
            (
                model == MetricModel::Luneburg && self.is_void_at(DVec3::X * f64::from(self.corner_radius())),
                "The index is not positive in the corners of a Luneburg box, and rays there are exhausted. Use a sphere.",
            ),
        ];
        warnings.into_iter().filter_map(|(applies, text)| applies.then_some(text))
    }
}
