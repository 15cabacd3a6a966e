//! Where rays meet accretion discs.

use fearless_simd::prelude::*;
use geodesic_optics::Disc;
use geodesic_simd::{Bits, F, LANES, V3, bits, each_bit, mask};
use glam::Vec3A;

use crate::rays::Rays;
use crate::step_curve::StepCurves;
use crate::world::World;

/// The nearest thing that each ray of a packet has met in a step.
pub struct NearestDiscHits<S: Simd> {
    /// The share of the step that comes before it.
    pub t: F<S>,
    pub on_disc: Bits,
    /// The disc's instance, and whether its upper side was met.
    pub instance: [u32; LANES],
    pub from_above: Bits,
}

/// A visible disc, with points relative to the eye.
pub struct VisibleDisc<'a> {
    pub instance: usize,
    disc: &'a Disc,
    pub center: Vec3A,
    /// Gives the local height of an offset from the centre.
    up: Vec3A,
}

#[inline(always)]
pub fn visible_discs<'a>(world: &'a World<'_>) -> impl Iterator<Item = VisibleDisc<'a>> {
    let instances = &world.scene.instances;
    world.scene.seen_discs(world.options.cull_mask).map(|(instance, disc)| {
        let center = instances.world_from_object[instance].translation - Vec3A::from(world.eye);
        VisibleDisc { instance, disc, center, up: instances.object_from_world[instance].matrix3.row(1) }
    })
}

impl VisibleDisc<'_> {
    #[inline(always)]
    fn height<S: Simd>(&self, point: V3<S>) -> F<S> {
        (point - V3::splat(point.x.simd, self.center)).dot(V3::splat(point.x.simd, self.up))
    }

    /// Whether a bundle's step may cross its plane. Interpolated rays stray by less than the samples' own range.
    #[inline(always)]
    pub fn may_be_crossed<S: Simd>(&self, before: &Rays<S>, after: &Rays<S>) -> bool {
        let (mut lowest, mut highest) = (f32::INFINITY, f32::NEG_INFINITY);
        for heights in [self.height(before.position), self.height(after.position)] {
            let (low, high) = (heights.reduce_min(), heights.reduce_max());
            (lowest, highest) = (lowest.min(low - 0.5 * (high - low)), highest.max(high + 0.5 * (high - low)));
        }
        lowest <= 0.0 && highest >= 0.0
    }

    /// On the curve itself, so that where an edge falls does not depend on where the steps do.
    #[inline(always)]
    pub fn intersect<S: Simd>(
        &self,
        world: &World<'_>,
        curves: &StepCurves<S>,
        live: Bits,
        nearest: &mut NearestDiscHits<S>,
    ) {
        let simd = curves.length.simd;
        let (first, last) = (self.height(curves.from), self.height(curves.to));
        let is_above = bits(first.simd_gt(0.0));
        let crosses = (is_above ^ bits(last.simd_gt(0.0))) & live;
        if crosses == 0 {
            return;
        }
        let up = V3::splat(simd, self.up);
        let (start, bow, twist) = (curves.start.dot(up), curves.bow.dot(up), curves.twist.dot(up));
        let mut t = first / (first - last);
        for _ in 0..3 {
            let height = twist.mul_add(t, bow).mul_add(t, start).mul_add(t, first);
            let next = t - height / twist.mul_add(t * 1.5, bow).mul_add(t + t, start);
            t = (next.simd_ge(0.0) & next.simd_le(1.0)).select(next, t);
        }
        let offset = curves.position(t) - V3::splat(simd, self.center);
        let radius = offset.transformed(&world.scene.instances.object_from_world[self.instance].matrix3).length();
        let length = curves.length.mul_add(t, curves.travelled);
        let is_on = radius.simd_ge(self.disc.radii.0) & radius.simd_le(self.disc.radii.1);
        let is_seen = length.simd_ge(world.options.near) & length.simd_le(world.options.far);
        let met = crosses & bits(is_on & is_seen & t.simd_lt(nearest.t));
        nearest.t = mask(simd, met).select(t, nearest.t);
        nearest.on_disc |= met;
        nearest.from_above = nearest.from_above & !met | is_above & met;
        each_bit(met).for_each(|lane| nearest.instance[lane] = self.instance as u32);
    }
}
