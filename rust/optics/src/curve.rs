//! How a repelling or attracting field's strength falls from `r_inner` (`u = 0`) to `r_outer` (`u = 1`).

use std::sync::Arc;

use super::FieldSettings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CurveType {
    Linear = 0,
    Power = 1,
    Polynomial = 2,
    Exponential = 3,
    Custom = 4,
}

/// A user's curve, as evenly spaced samples in 0..=1 joined by straight lines.
#[derive(Clone, Debug, PartialEq)]
pub struct CurveTable(Arc<[f32]>);

impl CurveTable {
    const INTERVALS: usize = 512;

    pub fn sampling(mut curve: impl FnMut(f32) -> f32) -> Self {
        let samples = (0..=Self::INTERVALS).map(|i| curve(i as f32 / Self::INTERVALS as f32));
        Self(samples.map(|value| if value > 0.0 { value.min(1.0) } else { 0.0 }).collect())
    }

    pub fn samples(&self) -> &[f32] {
        &self.0
    }

    #[inline]
    pub fn at(&self, u: f64) -> f64 {
        let position = u * Self::INTERVALS as f64;
        let index = (position as usize).min(Self::INTERVALS - 1);
        let (low, high) = (f64::from(self.0[index]), f64::from(self.0[index + 1]));
        low + (high - low) * (position - index as f64)
    }
}

impl FieldSettings {
    /// `f(u)`, for `u` in 0..=1.
    pub fn curve_at(&self, u: f64) -> f64 {
        let [a, b, c] = self.coefficients.map(f64::from);
        let value = match self.curve {
            CurveType::Linear => 1.0 - u,
            CurveType::Power => (1.0 - u).powf(a),
            CurveType::Polynomial => a + u * (b + u * c),
            CurveType::Exponential => (-a * u).exp(),
            CurveType::Custom => self.custom_curve.as_ref().map_or(0.0, |table| table.at(u)),
        };
        value.clamp(0.0, 1.0)
    }

    /// `Fmax`: the greatest value of `f`.
    pub fn curve_peak(&self) -> f64 {
        let [_, b, c] = self.coefficients.map(f64::from);
        let ends = self.curve_at(0.0).max(self.curve_at(1.0));
        match (self.curve, &self.custom_curve) {
            (CurveType::Polynomial, _) if c < 0.0 => ends.max(self.curve_at((-b / (2.0 * c)).clamp(0.0, 1.0))),
            (CurveType::Custom, Some(table)) => table.samples().iter().copied().fold(0.0, f32::max).into(),
            _ => ends,
        }
    }

    /// The longest stretch of local radius that a step may cover without passing over a feature of the curve.
    pub fn curve_resolution(&self) -> f32 {
        let width = if self.ramp() > 0.0 { self.r_outer - self.r_inner } else { self.r_outer };
        let pieces = match self.curve {
            CurveType::Custom => 32.0,
            CurveType::Polynomial => 4.0,
            _ => 2.0,
        };
        (width / pieces).max(self.r_outer / 128.0)
    }
}
