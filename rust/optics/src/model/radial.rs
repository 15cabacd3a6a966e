//! What the models share whose index depends on the radius alone.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_simd::{F, V3};
use glam::DVec3;

use super::frame::FieldFrame;
use super::interface::{FieldPoint, LocalRegion};

pub trait RadialIndex: Sized {
    /// `−d ln n / dr`
    fn pull(&self, r: f64) -> f64;

    /// `(d ln n / dr) / r`, from `r²`.
    fn slope<S: Simd>(&self, squared: F<S>) -> F<S>;

    /// It is zero up to the radius `min_where`, where the index has no gradient.
    fn radial_bend(&self, point: &FieldPoint, least: f64) -> DVec3 {
        let r = point.local.length();
        point.gradient_to_world(if r <= least { DVec3::ZERO } else { point.local * (-self.pull(r) / r) })
    }

    #[inline(always)]
    fn radial_bend_lanes<S: Simd>(&self, frame: &FieldFrame, offset: V3<S>) -> V3<S> {
        match frame.uniform_scale {
            Some(factor) => offset * (self.slope(offset.dot(offset) * (factor * factor)) * (factor * factor)),
            None => stretched_bend(offset.x.simd, self, frame, offset),
        }
    }

    /// For a pull that has no peak inside any region.
    fn bound_at_ends(&self, region: &LocalRegion) -> f32 {
        region.gradient_to_world(self.pull(region.nearest).max(self.pull(region.furthest)))
    }
}

#[inline(never)]
#[simd]
fn stretched_bend<S: Simd, I: RadialIndex>(_simd: S, index: &I, frame: &FieldFrame, offset: V3<S>) -> V3<S> {
    let local = offset.transformed(&frame.local_from_world);
    frame.gradient_to_world(local * index.slope(local.dot(local)))
}
