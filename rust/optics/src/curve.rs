//! How a repelling or attracting field's strength falls from `r_inner` (`u = 0`) to `r_outer` (`u = 1`).

use std::sync::Arc;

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
