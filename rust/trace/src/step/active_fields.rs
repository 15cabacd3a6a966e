//! Which fields act on each ray, and which it may meet next.

use fearless_simd::prelude::*;
use geodesic_scene::SceneSnapshot;

use super::cruise::Wake;
use super::grid::Cell;
use super::source::{Hazard, Law};
use super::sweep::{Paths, Seekers, Sweeper};
use super::{Ended, Medium, Rays, Scope};
use crate::lanes::{ALL, Bits, F, V3, bits, mask, splat};

/// Up to this many fields, testing them all is quicker than asking the TLAS.
const FEW_FIELDS: usize = 6;

/// A search for fields covers curved steps that leave their tangent by up to this share of their length.
const SEARCHED_BOW: f32 = 0.12;

/// Within this many masses of a spinning hole, steps are more careful: the turns that a ray may yet make round it
/// magnify any error.
pub const NEAR_SPIN: f32 = 6.0;
const NEAR_SPIN_LENIENCY: f32 = 0.25;

/// Beyond this many masses, a hole adds little to the error of a step through another field.
pub const FAR_FROM_HOLE: f32 = 10.0;

/// The fields round sixteen rays.
#[derive(Default)]
pub struct Surroundings {
    /// The fields that the next step may touch.
    pub(super) nearby: Vec<usize>,
    /// Those that act now, each with the rays it acts on.
    pub(super) acting: Vec<(usize, Bits)>,
    /// The round ones whose surfaces the next step may cross, each with the rays that are in it.
    pub(super) close: Vec<(usize, Bits)>,
    pub(super) wake: Option<Wake>,
    sweeper: Sweeper,
}

pub(super) struct Survey<'a, S: Simd> {
    /// Rays in at least one field.
    pub bent: Bits,
    /// Rays that go no further. None has escaped yet.
    pub ended: Ended,
    /// Rays that can only end on a horizon, but could still be followed.
    pub doomed: Bits,
    pub longest_step: F<S>,
    /// How far each ray can go before it could meet a nearby field's surface or centre.
    pub clearance: F<S>,
    /// From the nearest hole or void that acts on any ray, in its own metres.
    pub distance: F<S>,
    /// Rays can end only near a field's centre, and none is near a spinning hole.
    pub is_calm: bool,
    /// The holes that act are all far off, and leave the leniency to the other fields.
    pub is_lenient: bool,
    /// The least of the fields that decide the step.
    pub leniency: f32,
    /// The nearby fields are all that a step could meet, if it leaves its tangent by less than this share of its length.
    pub bow: f32,
    /// What stands in for the fields that are not listed as nearby.
    pub cell: Option<&'a Cell>,
}

impl Surroundings {
    /// Call this before other rays use it, or the same ones in another world.
    #[inline(always)]
    pub fn forget(&mut self) {
        self.wake = None;
        self.nearby.clear();
        self.acting.clear();
    }

    /// `clear` is a distance that takes each ray past every field.
    #[inline(always)]
    pub(super) fn survey<'a, S: Simd>(
        &mut self,
        scene: &SceneSnapshot,
        medium: &'a Medium,
        rays: &Rays<S>,
        clear: F<S>,
        live: Bits,
        scope: Scope,
    ) -> Survey<'a, S> {
        let (simd, is_bundle) = (clear.simd, matches!(scope, Scope::Bundle(_)));
        let found = medium.grid.cell_for(medium.eye, rays, live);
        let mut reach = rays.stride.min(clear);
        loop {
            self.nearby.clear();
            let mut bow = f32::INFINITY;
            match (found, scope) {
                (Some((cell, room)), _) => {
                    self.nearby
                        .extend(cell.near.iter().filter(|&&field| !(is_bundle && medium.sources[field].is_small)));
                    reach = reach.min(room);
                }
                (_, Scope::Within(field)) => self.nearby.extend(&medium.neighbourhood(scene, field).fields),
                (_, Scope::Bundle(_)) if medium.large.len() <= FEW_FIELDS => self.nearby.extend(&medium.large),
                _ if medium.sources.len() <= FEW_FIELDS => self.nearby.extend(0..medium.sources.len()),
                _ => {
                    let is_curving = bits(reach.simd_lt(clear)) & live == live;
                    bow = if is_curving { SEARCHED_BOW } else { 0.0 };
                    let paths = Paths {
                        rays,
                        reach,
                        live,
                        bow,
                        seekers: if is_bundle { Seekers::Bundle } else { Seekers::Rays },
                    };
                    self.sweeper.gather(simd, medium.fields.tlas(scene), medium, paths, &mut self.nearby);
                }
            }
            let mut survey = self.classify(medium, rays, live);
            // A ray that has just left its last field goes further than its stride.
            let freed = bits(reach.simd_lt(clear)) & live & !survey.bent;
            if bow.is_infinite() || freed == 0 {
                survey.longest_step = survey.longest_step.min(reach);
                survey.bow = if found.is_none() { bow } else { 0.0 };
                // Within a compact field, steps are far too short for a large one to have any error.
                let is_hole = |field: usize| matches!(medium.sources[field].hazard, Hazard::Hole(_));
                survey.is_lenient &= self.acting.iter().any(|&(field, rays)| !is_hole(field) && rays == live);
                let deciding = self.acting.iter().filter(|&&(field, _)| !(survey.is_lenient && is_hole(field)));
                let deciding = deciding.map(|&(field, _)| &medium.sources[field]);
                let deciding = deciding.filter(|source| source.is_compact || !matches!(scope, Scope::Within(_)));
                survey.leniency *= deciding.map(|source| source.leniency).reduce(f32::min).unwrap_or(1.0);
                if let Some((cell, _)) = found {
                    (survey.bent, survey.leniency, survey.cell) = (live, survey.leniency.min(1.0), Some(cell));
                }
                return survey;
            }
            reach = mask(simd, freed).select(clear, reach);
        }
    }

    #[inline(always)]
    fn classify<'a, S: Simd>(&mut self, medium: &Medium, rays: &Rays<S>, live: Bits) -> Survey<'a, S> {
        let far = splat(rays.length.simd, f32::INFINITY);
        let mut survey = Survey {
            bent: 0,
            ended: Ended::default(),
            doomed: 0,
            longest_step: far,
            clearance: far,
            distance: far,
            is_calm: true,
            is_lenient: true,
            leniency: 1.0,
            bow: 0.0,
            cell: None,
        };
        self.acting.clear();
        for &field in &self.nearby {
            let source = &medium.sources[field];
            let local = source.local(rays.position);
            survey.clearance = survey.clearance.min(source.clearance(local));
            let (inside, in_hollow) = source.holds(rays);
            if let Hazard::Throat(wormhole) = source.hazard {
                let arrived = bits(in_hollow & source.is_falling(local, rays)) & live;
                if survey.ended.crossing == 0 {
                    (survey.ended.crossing, survey.ended.wormhole) = (arrived, wormhole);
                } else {
                    survey.ended.waiting |= arrived;
                }
            }
            let acted_on = bits(inside) & live;
            if acted_on == 0 {
                continue;
            }
            self.acting.push((field, acted_on));
            let distance = local.length();
            survey.bent |= acted_on;
            let longest = source.longest_step(local, distance, rays.direction);
            survey.longest_step = inside.select(longest.min(survey.longest_step), survey.longest_step);
            if matches!(source.law, Law::Spinning(_))
                && bits(distance.simd_lt(NEAR_SPIN * source.settings.mass)) & acted_on != 0
            {
                (survey.leniency, survey.is_calm) = (NEAR_SPIN_LENIENCY, false);
            }
            match source.hazard {
                Hazard::Hole(_) => {
                    survey.distance = survey.distance.min(distance);
                    survey.is_lenient &= bits(distance.simd_lt(FAR_FROM_HOLE * source.settings.mass)) & acted_on == 0;
                }
                Hazard::VoidWithin(_) => survey.distance = survey.distance.min(distance),
                Hazard::None | Hazard::Throat(_) => {}
                _ => survey.is_calm = false,
            }
            match source.hazard {
                Hazard::Hole(hole) if distance.simd_lt(hole.capture).any_true() => {
                    let is_falling = source.is_falling(local, rays);
                    let is_lost = distance.simd_le(hole.horizon) | (is_falling & distance.simd_lt(hole.brink));
                    let mut is_doomed = is_falling & distance.simd_lt(hole.capture);
                    if let Law::Spinning(spinning) = &source.law {
                        let offset = rays.position - V3::splat(far.simd, source.center) + rays.residue;
                        is_doomed &= spinning.dooms(far.simd, offset, rays.direction);
                    }
                    survey.ended.absorbed |= bits(is_lost) & acted_on;
                    survey.doomed |= bits(is_lost | is_doomed) & acted_on;
                }
                Hazard::VoidBeyond(radius) => survey.ended.exhausted |= bits(distance.simd_gt(radius)) & acted_on,
                Hazard::VoidWithin(radius) => survey.ended.exhausted |= bits(distance.simd_lt(radius)) & acted_on,
                Hazard::VoidBelow(height) => survey.ended.exhausted |= bits(local.y.simd_lt(height)) & acted_on,
                _ => {}
            }
        }
        survey
    }

    #[inline(always)]
    pub(super) fn acted_on(&self, field: usize) -> Bits {
        self.acting.iter().find(|(acting, _)| *acting == field).map_or(0, |(_, rays)| *rays)
    }

    /// Whether a field that acts has features that are finer than the longest of some offsets.
    #[inline(always)]
    pub fn has_detail_within<S: Simd>(&self, medium: &Medium, offsets: V3<S>) -> bool {
        let sources = self.acting.iter().map(|&(field, _)| &medium.sources[field]);
        let finest = sources.map(|source| source.resolution * source.stretch.0).fold(f32::INFINITY, f32::min);
        offsets.dot(offsets).simd_gt(finest * finest).any_true()
    }

    /// Whether a black hole that is part of a sum may lie between a bundle's samples, where they would not feel it.
    #[inline(always)]
    pub fn may_straddle_hole<S: Simd>(&self, medium: &Medium, positions: V3<S>, middle: usize) -> bool {
        let Some((sum, _)) = &medium.fields.sum else { return false };
        let is_inside = self.acting.iter().any(|&(field, _)| matches!(medium.sources[field].law, Law::Summed(_)));
        is_inside && sum.may_straddle_hole(positions.x.simd, medium.eye, positions, middle)
    }

    /// Whether the bend depends on direction.
    #[inline(always)]
    pub(super) fn has_spin(&self, medium: &Medium) -> bool {
        self.acting.iter().any(|&(field, _)| matches!(medium.sources[field].law, Law::Spinning(_)))
    }

    /// The summed bend `a`, at `position + further`. That is not rounded until it is measured from a field's centre.
    #[inline(always)]
    pub(super) fn bend<S: Simd>(
        &self,
        medium: &Medium,
        cell: Option<&Cell>,
        [position, further]: [V3<S>; 2],
        direction: V3<S>,
    ) -> V3<S> {
        let simd = position.x.simd;
        let mut sum = match cell {
            Some(cell) => cell.bend(simd, medium.eye, position + further),
            None => V3::splat(simd, glam::Vec3A::ZERO),
        };
        for &(field, acted_on) in &self.acting {
            let source = &medium.sources[field];
            let with_field = sum + source.bend(position - V3::splat(simd, source.center) + further, direction);
            sum = if acted_on == ALL { with_field } else { V3::select(mask(simd, acted_on), with_field, sum) };
        }
        sum
    }

    /// How far along `heading` each ray's next field surface is, if that is within `reach`.
    #[inline(always)]
    pub(super) fn next_surface<S: Simd>(
        &self,
        medium: &Medium,
        rays: &Rays<S>,
        heading: V3<S>,
        reach: F<S>,
        live: Bits,
    ) -> F<S> {
        let mut nearest = splat(reach.simd, f32::INFINITY);
        for &field in &self.nearby {
            nearest = nearest.min(medium.sources[field].next_surface(rays, heading, reach, live));
        }
        nearest
    }

    /// The compact fields that the last step may have led into.
    #[inline(always)]
    pub fn compact_fields<'a>(&'a self, medium: &'a Medium) -> impl Iterator<Item = usize> + 'a {
        self.nearby.iter().copied().filter(|&field| medium.sources[field].is_compact)
    }

    /// Finds the small fields near a bundle's step.
    #[inline(always)]
    pub fn gather_small<S: Simd>(
        &mut self,
        scene: &SceneSnapshot,
        medium: &Medium,
        [rays, after]: [&Rays<S>; 2],
        found: &mut Vec<usize>,
    ) {
        found.clear();
        if medium.has_small_fields() {
            let (reach, bow) =
                (after.length - rays.length, 0.7 * (after.direction - rays.direction).length().reduce_max());
            let paths = Paths { rays, reach, live: ALL, bow, seekers: Seekers::Strays };
            self.sweeper.gather(reach.simd, medium.fields.tlas(scene), medium, paths, found);
        }
    }
}
