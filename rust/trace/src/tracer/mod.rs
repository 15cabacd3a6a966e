//! Follows a tile's rays to their endings: on its block's course, or else on its own, then as four, then by packets.

use fearless_simd::prelude::*;
use glam::{UVec2, Vec2};

use super::Endings;
use super::block::Blocks;
use super::course::Course;
use super::flight::Parked;
use super::layout::{Square, TILE};
use super::veils::Veils;
use crate::intersect::{Caster, Chords, RaySet, Target, packets_of};
use crate::lanes::{Bits, F, LANES, V3, bits, each, greatest, mask, splat};
use crate::stage::Stage;
use crate::transport::{Arcs, Rays, Surroundings};

#[derive(Default)]
pub struct Tracer {
    pub endings: [Endings; LANES],
    pub caster: Caster,
    pub veils: Veils,
    /// The path length before which its rays see no triangle.
    pub near: f32,
    /// The rays that have neither ended nor strayed.
    pub(super) open: RaySet,
    /// The rays that have left their bundle; where they wait; and the worlds and rows of the small fields that took any.
    pub(super) strays: RaySet,
    pub(super) parked: [Parked; LANES],
    pub(super) entered: [Vec<(u8, usize)>; LANES],
    /// Where the tile's top left ray crosses the film, in pixels.
    pub(super) origin: Vec2,
    pub(super) samples: Chords,
    pub(super) around: Surroundings,
    /// The compact fields that a packet's rays may be in.
    pub(super) small: Vec<usize>,
    /// The small fields that some packets may meet on a leg.
    pub(super) in_reach: Vec<(usize, Bits)>,
}

/// A thread's courses.
#[derive(Default)]
pub struct Courses {
    pub blocks: Blocks,
    own: Course,
}

impl Tracer {
    #[inline(always)]
    pub fn trace<S: Simd>(
        &mut self,
        simd: S,
        stages: &[Stage<'_>],
        courses: &mut Courses,
        origin: Vec2,
        rays: &RaySet,
    ) {
        (self.origin, self.open, self.strays) = (origin, *rays, [0; LANES]);
        self.endings.iter_mut().for_each(Endings::clear);
        self.veils.clear();
        self.entered.iter_mut().for_each(Vec::clear);
        let whole = Square { corner: UVec2::ZERO, side: TILE };
        if let Some((course, weights)) = courses.blocks.course_of(simd, stages, &mut self.caster, origin) {
            self.follow(simd, stages, whole, course, Some(&weights));
        } else if !self.trace_bundle(simd, stages, whole, &mut courses.own, None) {
            let fork = courses.own.fork;
            for corner in [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE] {
                let quarter = Square { corner: corner * (TILE / 2), side: TILE / 2 };
                self.trace_bundle(simd, stages, quarter, &mut courses.own, fork.as_ref());
            }
        }
        for packet in each(packets_of(&self.open) | packets_of(&self.strays)) {
            self.trace_packet(simd, stages, packet);
        }
    }

    /// Ends the rays of a packet that the caster has found a hit for.
    #[inline(always)]
    pub(super) fn record_hits<S: Simd>(&mut self, stage: &Stage<'_>, packet: usize, steps: F<S>) {
        let (simd, caster, endings) = (steps.simd, &self.caster, &mut self.endings[packet]);
        let (found, chords, hits) = (caster.found[packet], &caster.chords[packet], &caster.hits[packet]);
        endings.record_hits(found, chords, hits, steps);
        if stage.settings.view.is_averaged() {
            let footprint = chords.footprint(hits.t.get(simd), caster.peers[packet], &stage.cone);
            endings.footprint.set_where(mask(simd, found), &footprint);
        }
    }
}

/// Escaped rays, moved on until they are past all that they could hit, and past `also`, which is a sphere. `None` if
/// they already are.
#[inline(always)]
pub fn leave_scene<S: Simd>(
    target: &Target<'_>,
    rays: &Rays<S>,
    lanes: Bits,
    also: Option<(glam::Vec3A, f32)>,
) -> Option<Rays<S>> {
    let simd = rays.length.simd;
    let mut past = splat(simd, 0.0);
    if let Some((center, radius)) = target.extent() {
        past = ((V3::splat(simd, center) - rays.position).dot(rays.direction) + radius).min(-rays.length + target.far);
    }
    if let Some((center, radius)) = also {
        past = past.max((V3::splat(simd, center) - rays.position).dot(rays.direction) + radius);
    }
    let reach = greatest(mask(simd, lanes), past) * 1.01;
    let mut end = *rays;
    end.position = rays.position.toward(rays.direction, splat(simd, reach));
    end.length += reach;
    (reach > 0.0).then_some(end)
}

/// Whether the chords of `lanes` could hit anything.
#[inline(always)]
pub fn may_hit<S: Simd>(target: &Target<'_>, from: &Rays<S>, to: &Rays<S>, lanes: Bits) -> bool {
    // With a margin, since interpolated rays may be a little ahead of the samples or behind them.
    let in_range = from.length.simd_le(target.far * 1.01) & to.length.simd_ge(target.near * 0.99);
    bits(in_range) & lanes != 0 && !target.is_missed_by(from.position, to.position, lanes, 0.0)
}

/// Whether a step is clear of all geometry, so that it needs no chords. It `bulges` if it would need several.
#[inline(always)]
pub fn is_clear<S: Simd>(target: &Target<'_>, [from, to]: [&Rays<S>; 2], bulges: bool, lanes: Bits) -> bool {
    if !bulges {
        return !may_hit(target, from, to, lanes);
    }
    let arcs = Arcs::between(from, to);
    // The curve is `t (t − 1) (bow + twist (1 + t))` from its chord.
    let bulge = (arcs.bow + arcs.twist).magnitude().max((arcs.bow + arcs.twist + arcs.twist).magnitude()) * 0.25;
    target.is_missed_by(from.position, to.position, lanes, greatest(mask(bulge.simd, lanes), bulge))
}
