//! A field's bend `a` with the fade at its edge, and the steps that it allows.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_optics::{FieldModel, Singularity, StepLimit};
use geodesic_simd::{F, V3, splat};
use glam::Vec3A;

use super::{PreparedField, Termination};

impl PreparedField {
    #[inline(always)]
    pub fn local<S: Simd>(&self, point: V3<S>) -> V3<S> {
        self.local_vector(point - V3::splat(point.x.simd, self.center))
    }

    #[inline(always)]
    pub fn local_vector<S: Simd>(&self, vector: V3<S>) -> V3<S> {
        self.frame.to_local(vector)
    }

    /// At offsets from its centre. It is continued past the shape, and finite at the centre and the horizon, since a
    /// step samples a little beyond itself.
    #[inline(always)]
    pub fn bend<S: Simd>(&self, offset: V3<S>, direction: V3<S>) -> V3<S> {
        match self.fade_start {
            None => self.whole_bend(offset, direction),
            Some(start) => self.faded_bend(offset.x.simd, offset, direction, start),
        }
    }

    /// At points, without spin. It is zero where the field does not act.
    #[inline(always)]
    pub fn bend_if_inside<S: Simd>(&self, point: V3<S>) -> V3<S> {
        let (simd, radius) = (point.x.simd, self.radius(self.local(point)));
        let is_inside = radius.simd_le(self.r_outer) & radius.simd_gt(self.hollow.unwrap_or(-1.0));
        let zero = V3::splat(simd, Vec3A::ZERO);
        if is_inside.all_false() {
            return zero;
        }
        V3::select(is_inside, self.bend(point - V3::splat(simd, self.center), zero), zero)
    }

    #[inline(never)]
    #[simd]
    fn faded_bend<S: Simd>(&self, _simd: S, offset: V3<S>, direction: V3<S>, start: f32) -> V3<S> {
        let (outer, radius) = (self.r_outer, self.radius(self.local_vector(offset)));
        let t = ((-radius + outer) * (outer - start).recip()).max(0.0).min(1.0);
        self.whole_bend(offset, direction) * (t * t * t.mul_add(-2.0, 3.0))
    }

    #[inline(always)]
    fn whole_bend<S: Simd>(&self, offset: V3<S>, direction: V3<S>) -> V3<S> {
        match &self.model {
            Some(model) => model.bend_lanes(&self.frame, offset, direction),
            None => V3::splat(offset.x.simd, Vec3A::ZERO),
        }
    }

    /// Error control sees only what it samples: this keeps a step from passing over a horizon, a centre or a spike.
    /// `distance` is the length of `local`.
    #[inline(always)]
    pub fn longest_step<S: Simd>(&self, local: V3<S>, distance: F<S>, direction: V3<S>) -> F<S> {
        let resolution = self.hints.resolution;
        let length = match (self.termination, self.hints.step_limit) {
            (Termination::Horizon(hole), _) => (distance - hole.horizon).max(1e-3 * hole.horizon) * 0.5,
            (Termination::Singular(Singularity::WithinRadius(_)) | Termination::Throat(..), _) => distance * 0.5,
            (_, StepLimit::Resolution) => splat(distance.simd, resolution),
            (_, StepLimit::ResolutionAlongRay) => return self.local_vector(direction).length().recip() * resolution,
            (_, StepLimit::TowardCenter { least }) => (distance * 0.6).max(least).min(resolution),
            (_, StepLimit::TowardFloor { depth }) => {
                let up = V3::splat(distance.simd, self.frame.local_from_world.row(1));
                local.y.max(0.0).mul_add(0.7, depth) / (-direction.dot(up) * self.stretch.0).max(1e-9)
            }
        };
        length * self.stretch.0
    }
}
