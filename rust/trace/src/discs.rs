//! Where rays meet accretion discs.

use fearless_simd::prelude::*;
use geodesic_scene::{Disc, Status};
use glam::Vec3A;

use super::tracer::Tracer;
use crate::lanes::{Bits, F, LANES, V3, bits, each, mask, splat};
use crate::stage::Stage;
use crate::transport::{Arcs, Rays};

/// The nearest thing that each ray of a packet has met in a step.
pub struct Nearest<S: Simd> {
    /// The share of the step that comes before it.
    pub t: F<S>,
    pub on_disc: Bits,
    /// The disc's instance, and whether its upper side was met.
    pub instance: [u32; LANES],
    pub from_above: Bits,
}

/// A visible disc, with points relative to the eye.
pub struct Plate<'a> {
    pub instance: usize,
    disc: &'a Disc,
    pub center: Vec3A,
    /// Gives the local height of an offset from the centre.
    up: Vec3A,
}

#[inline(always)]
pub fn plates<'a>(stage: &'a Stage<'_>) -> impl Iterator<Item = Plate<'a>> {
    let (scene, instances) = (stage.scene, &stage.scene.instances);
    instances.discs.iter().filter(|&&instance| scene.is_seen(instance, stage.camera.cull_mask)).filter_map(
        |&instance| {
            let center = instances.world_from_object[instance].translation - Vec3A::from(stage.camera.eye);
            let up = instances.object_from_world[instance].matrix3.row(1);
            Some(Plate { instance, disc: scene.mesh_of(instance).as_disc()?, center, up })
        },
    )
}

impl Plate<'_> {
    #[inline(always)]
    fn height<S: Simd>(&self, point: V3<S>) -> F<S> {
        (point - V3::splat(point.x.simd, self.center)).dot(V3::splat(point.x.simd, self.up))
    }

    /// Whether a bundle's step may cross its plane. Interpolated rays stray by less than the samples' own range.
    #[inline(always)]
    pub fn may_part<S: Simd>(&self, before: &Rays<S>, after: &Rays<S>) -> bool {
        let (mut lowest, mut highest) = (f32::INFINITY, f32::NEG_INFINITY);
        for heights in [self.height(before.position), self.height(after.position)] {
            let (low, high) = (heights.reduce_min(), heights.reduce_max());
            (lowest, highest) = (lowest.min(low - 0.5 * (high - low)), highest.max(high + 0.5 * (high - low)));
        }
        lowest <= 0.0 && highest >= 0.0
    }

    /// On the curve itself, so that where an edge falls does not depend on where the steps do.
    #[inline(always)]
    pub fn meet<S: Simd>(&self, stage: &Stage<'_>, arcs: &Arcs<S>, live: Bits, nearest: &mut Nearest<S>) {
        let simd = arcs.length.simd;
        let (first, last) = (self.height(arcs.from), self.height(arcs.to));
        let is_above = bits(first.simd_gt(0.0));
        let crosses = (is_above ^ bits(last.simd_gt(0.0))) & live;
        if crosses == 0 {
            return;
        }
        let up = V3::splat(simd, self.up);
        let (start, bow, twist) = (arcs.start.dot(up), arcs.bow.dot(up), arcs.twist.dot(up));
        let mut t = first / (first - last);
        for _ in 0..3 {
            let height = twist.mul_add(t, bow).mul_add(t, start).mul_add(t, first);
            let next = t - height / twist.mul_add(t * 1.5, bow).mul_add(t + t, start);
            t = (next.simd_ge(0.0) & next.simd_le(1.0)).select(next, t);
        }
        let offset = arcs.position(t) - V3::splat(simd, self.center);
        let radius = offset.transformed(&stage.scene.instances.object_from_world[self.instance].matrix3).length();
        let length = arcs.length.mul_add(t, arcs.travelled);
        let is_on = radius.simd_ge(self.disc.radii.0) & radius.simd_le(self.disc.radii.1);
        let is_seen = length.simd_ge(stage.camera.near) & length.simd_le(stage.camera.far);
        let met = crosses & bits(is_on & is_seen & t.simd_lt(nearest.t));
        nearest.t = mask(simd, met).select(t, nearest.t);
        nearest.on_disc |= met;
        nearest.from_above = nearest.from_above & !met | is_above & met;
        each(met).for_each(|lane| nearest.instance[lane] = self.instance as u32);
    }
}

impl Tracer {
    #[inline(always)]
    pub(super) fn end_on_discs<S: Simd>(
        &mut self,
        stage: &Stage<'_>,
        packet: usize,
        arcs: &Arcs<S>,
        nearest: &Nearest<S>,
        shift: F<S>,
        steps: F<S>,
    ) {
        let Nearest { t, on_disc, .. } = *nearest;
        if on_disc == 0 {
            return;
        }
        let (endings, chosen) = (&mut self.endings[packet], mask(t.simd, on_disc));
        endings.record(on_disc, Status::Hit, arcs.position(t), arcs.length.mul_add(t, arcs.travelled), steps);
        endings.record_world(on_disc, stage.scene.scene_id.0 as u8, shift);
        endings.footprint.heading.set_where(chosen, arcs.direction(t));
        endings.outcomes.on_disc |= on_disc;
        let hits = &mut endings.hits;
        each(on_disc).for_each(|lane| (hits.instance[lane], hits.triangle[lane]) = (nearest.instance[lane], 0));
        hits.weights.iter_mut().for_each(|weights| weights.set_where(chosen, splat(t.simd, 0.0)));
        hits.facing.set_where(chosen, mask(t.simd, nearest.from_above).select(splat(t.simd, 1.0), splat(t.simd, -1.0)));
        self.open[packet] &= !on_disc;
        self.caster.found[packet] &= !on_disc;
    }
}
