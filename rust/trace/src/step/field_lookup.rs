//! Finds which fields act on each ray, which it may meet next, and whether one ends it.

use fearless_simd::prelude::*;
use geodesic_optics::{Chart, Singularity};
use geodesic_scene::SceneSnapshot;
use geodesic_simd::{Bits, F, V3, bits, mask, splat};

use super::active_fields::ActiveFields;
use super::field_search::{Paths, SearchKind};
use super::scope::{Scope, StepOutcome};
use crate::field::{FAR_FROM_HOLE, NEAR_SPIN, Termination};
use crate::field_octree::Cell;
use crate::medium::Medium;
use crate::rays::Rays;

/// Up to this many fields, testing them all is quicker than asking the TLAS.
const FEW_FIELDS: usize = 6;

/// A search for fields covers curved steps that leave their tangent by up to this share of their length.
const SEARCHED_BOW: f32 = 0.12;

const NEAR_SPIN_ERROR_FACTOR: f32 = 0.25;

pub(super) struct FieldLookup<'a, S: Simd> {
    /// Rays in at least one field.
    pub bent: Bits,
    /// Rays that go no further. None has escaped yet.
    pub ended: StepOutcome,
    /// Rays that can only end on a horizon, but could still be followed.
    pub captured: Bits,
    pub longest_step: F<S>,
    /// How far each ray can go before it could meet a nearby field's surface or centre.
    pub clearance: F<S>,
    /// From the nearest hole or singular centre that acts on any ray, in its own metres.
    pub distance: F<S>,
    /// Rays can end only near a field's centre, and none is near a spinning hole.
    pub is_regular: bool,
    /// The holes that act are all far off, and leave the error factor to the other fields.
    pub ignores_far_holes: bool,
    /// The least of the fields that decide the step.
    pub error_factor: f32,
    /// The nearby fields are all that a step could meet, if it leaves its tangent by less than this share of its
    /// length.
    pub bow: f32,
    /// What stands in for the fields that are not listed as nearby.
    pub cell: Option<&'a Cell>,
}

impl ActiveFields {
    /// `clear` is a distance that takes each ray past every field.
    #[inline(always)]
    pub(super) fn look_up<'a, S: Simd>(
        &mut self,
        scene: &SceneSnapshot,
        medium: &'a Medium,
        rays: &Rays<S>,
        clear: F<S>,
        live: Bits,
        scope: Scope,
    ) -> FieldLookup<'a, S> {
        let (simd, is_bundle) = (clear.simd, matches!(scope, Scope::Bundle(_)));
        let found = medium.octree.cell_for(medium.eye, rays, live);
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
                        kind: if is_bundle { SearchKind::Bundle } else { SearchKind::Rays },
                    };
                    self.search.gather(simd, medium.fields.tlas(scene), medium, paths, &mut self.nearby);
                }
            }
            let mut lookup = self.classify(medium, rays, live, is_bundle);
            // A ray that has just left its last field goes further than its stride.
            let freed = bits(reach.simd_lt(clear)) & live & !lookup.bent;
            if bow.is_infinite() || freed == 0 {
                lookup.longest_step = lookup.longest_step.min(reach);
                lookup.bow = if found.is_none() { bow } else { 0.0 };
                // Within a compact field, steps are far too short for a large one to have any error.
                let is_hole = |field: usize| matches!(medium.sources[field].termination, Termination::Horizon(_));
                lookup.ignores_far_holes &= self.acting.iter().any(|&(field, rays)| !is_hole(field) && rays == live);
                let deciding = self.acting.iter().filter(|&&(field, _)| !(lookup.ignores_far_holes && is_hole(field)));
                let deciding = deciding.map(|&(field, _)| &medium.sources[field]);
                let deciding = deciding.filter(|source| source.is_compact || !matches!(scope, Scope::Within(_)));
                lookup.error_factor *= deciding.map(|source| source.hints.error_factor).reduce(f32::min).unwrap_or(1.0);
                if let Some((cell, _)) = found {
                    (lookup.bent, lookup.error_factor, lookup.cell) = (live, lookup.error_factor.min(1.0), Some(cell));
                }
                return lookup;
            }
            reach = mask(simd, freed).select(clear, reach);
        }
    }

    #[inline(always)]
    fn classify<'a, S: Simd>(
        &mut self,
        medium: &Medium,
        rays: &Rays<S>,
        live: Bits,
        is_bundle: bool,
    ) -> FieldLookup<'a, S> {
        let far = splat(rays.length.simd, f32::INFINITY);
        let mut lookup = FieldLookup {
            bent: 0,
            ended: StepOutcome::default(),
            captured: 0,
            longest_step: far,
            clearance: far,
            distance: far,
            is_regular: true,
            ignores_far_holes: true,
            error_factor: 1.0,
            bow: 0.0,
            cell: None,
        };
        self.acting.clear();
        for &field in &self.nearby {
            let source = &medium.sources[field];
            let local = source.local(rays.position);
            lookup.clearance = lookup.clearance.min(source.clearance(local));
            let (inside, in_hollow) = source.holds(rays);
            if let Termination::Throat(wormhole, chart) = source.termination {
                let is_going_in =
                    if chart.is_flat() { source.is_at_front(local, rays) } else { source.is_falling(local, rays) };
                let mut arrived = bits(in_hollow & is_going_in) & live;
                if chart == Chart::Ellipse {
                    let in_corners = arrived & bits(local.x.mul_add(local.x, local.y * local.y).simd_gt(1.0));
                    arrived ^= in_corners;
                    // The ellipse may reach in between a bundle's samples.
                    lookup.ended.waiting |= if is_bundle { in_corners } else { 0 };
                }
                if lookup.ended.crossing == 0 {
                    (lookup.ended.crossing, lookup.ended.wormhole) = (arrived, wormhole);
                } else {
                    lookup.ended.waiting |= arrived;
                }
            }
            let acted_on = bits(inside) & live;
            if acted_on == 0 {
                continue;
            }
            self.acting.push((field, acted_on));
            let distance = local.length();
            lookup.bent |= acted_on;
            let longest = medium.longest_step(field, local, distance, rays.direction);
            lookup.longest_step = inside.select(longest.min(lookup.longest_step), lookup.longest_step);
            match source.termination {
                Termination::Never | Termination::Throat(..) => {}
                Termination::Horizon(hole) => {
                    lookup.distance = lookup.distance.min(distance);
                    lookup.ignores_far_holes &= bits(distance.simd_lt(FAR_FROM_HOLE * hole.mass)) & acted_on == 0;
                    if source.spinning_hole().is_some() && bits(distance.simd_lt(NEAR_SPIN * hole.mass)) & acted_on != 0
                    {
                        (lookup.error_factor, lookup.is_regular) = (NEAR_SPIN_ERROR_FACTOR, false);
                    }
                    if distance.simd_lt(hole.capture).any_true() {
                        let is_falling = source.is_falling(local, rays);
                        let is_absorbed =
                            distance.simd_le(hole.horizon) | (is_falling & distance.simd_lt(hole.no_return));
                        let mut is_captured = is_falling & distance.simd_lt(hole.capture);
                        if let Some(kerr) = source.spinning_hole() {
                            let offset = rays.position - V3::splat(far.simd, source.center) + rays.residue;
                            is_captured &= kerr.will_fall_in(far.simd, offset, rays.direction);
                        }
                        lookup.ended.absorbed |= bits(is_absorbed) & acted_on;
                        lookup.captured |= bits(is_absorbed | is_captured) & acted_on;
                    }
                }
                Termination::Singular(Singularity::WithinRadius(radius)) => {
                    lookup.distance = lookup.distance.min(distance);
                    lookup.ended.exhausted |= bits(distance.simd_lt(radius)) & acted_on;
                }
                Termination::Singular(Singularity::BeyondRadius(radius)) => {
                    lookup.is_regular = false;
                    lookup.ended.exhausted |= bits(distance.simd_gt(radius)) & acted_on;
                }
                Termination::Singular(Singularity::WithoutValue) => {
                    lookup.is_regular = false;
                    lookup.ended.exhausted |= source.lacks_value(local) & acted_on;
                }
                Termination::Singular(Singularity::BelowHeight(height)) => {
                    lookup.is_regular = false;
                    lookup.ended.exhausted |= bits(local.y.simd_lt(height)) & acted_on;
                }
            }
        }
        lookup
    }
}
