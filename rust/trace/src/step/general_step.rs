//! A step anywhere: it finds the fields, chooses a length, and takes it.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::SceneSnapshot;
use geodesic_simd::{ALL, Bits, F, Lanes, Mask, V3, bits, mask, rough_rsqrt, splat};

use super::active_fields::{ActiveFields, LastStep};
use super::nystrom::{Step, turning_rate};
use super::orbit_steps::may_take_orbit_steps;
use super::scope::{Scope, StepOutcome};
use super::step_size::{
    LANDING_STRETCH, MOST_CHORDS, MOST_EXCESS, extra_chords, growth, is_narrow, one_chord, sags, shared,
};
use crate::medium::Medium;
use crate::rays::Rays;

/// A step is cut to a fifth at most each time, so this many tries span any range of lengths that matters.
const MAX_TRIES: u32 = 12;

/// The first step among new fields is at most this share of their distance from a hole.
const FIRST_STEP: f32 = 0.2;

pub enum GeneralStep {
    Stepped(StepOutcome),
    /// The rays have not moved, but their fields are now known, so that `same_fields_step` can move them.
    FoundFields,
}

#[inline(never)]
#[simd]
pub fn general_step<S: Simd>(
    simd: S,
    scene: &SceneSnapshot,
    medium: &Medium,
    active: &mut ActiveFields,
    rays: &mut Rays<S>,
    live: Bits,
    (scope, may_defer): (Scope, bool),
) -> Option<GeneralStep> {
    active.last_step = None;
    let bundle = scope.middle();
    let clear = (rays.position - V3::splat(simd, medium.extent.0)).rough_length().mul_add(1.04, medium.extent.1);
    let lookup = active.look_up(scene, medium, rays, clear, live, scope);
    // A bundle goes on while it can, as its other samples may soon be captured too.
    let absorbed = if bundle.is_none() || lookup.captured == live { lookup.captured } else { lookup.ended.absorbed };
    let exhausted = lookup.ended.exhausted & !absorbed;
    let ended =
        StepOutcome { absorbed, exhausted, crossing: lookup.ended.crossing & !(absorbed | exhausted), ..lookup.ended };
    let is_mixed = ended.all() != 0 || active.acting.iter().any(|&(_, acted_on)| acted_on != ALL);
    if bundle.is_some() && is_mixed && absorbed != live && ended.crossing != live {
        return None;
    }
    let live = live & !ended.all();
    if live == 0 {
        return Some(GeneralStep::Stepped(ended));
    }
    let (bent, cell) = (mask(simd, lookup.bent & live), lookup.cell);
    let per_error = (medium.accuracy.step_error * lookup.error_factor).recip();
    let last_step = (cell.is_none() && lookup.is_regular).then_some(LastStep {
        rays: bits(bent),
        scope,
        per_error,
        distance: Lanes(lookup.distance.min(1e18).to_array()),
        ignores_far_holes: lookup.ignores_far_holes,
        may_reuse_fields: lookup.bow.is_infinite(),
        may_take_orbit_steps: may_take_orbit_steps(medium, active),
        is_fresh: false,
    });
    if let Some(last_step) =
        last_step.filter(|last_step| may_defer && last_step.may_reuse_fields && ended.all() == 0 && bits(bent) == live)
    {
        active.last_step = Some(LastStep { is_fresh: true, ..last_step });
        rays.stride = bent.select(clear.min(lookup.distance * FIRST_STEP), rays.stride);
        return Some(GeneralStep::FoundFields);
    }

    let turn = turning_rate(active.bend(medium, cell, [rays.position, rays.residue], rays.direction), rays.direction);
    let (curvature, radius) = (turn.rough_length(), rough_rsqrt(turn.dot(turn)));
    let by_sag = one_chord(medium, rays, turn);
    let shortest = rays.position.max_abs().mul_add(1e-6, 1e-12);
    // A step leaves its tangent by K·h/2 of its length, or twice that if the bend grows along it.
    let mut open = (lookup.clearance * (0.999 / LANDING_STRETCH)).min(radius * lookup.bow);
    if let ([only], true) = (&active.nearby[..], lookup.bent == live && lookup.bow.is_infinite())
        && medium.sources[*only].is_solid()
    {
        // A surface that can only be left is not missed for a little more sag.
        open = open.max(by_sag * 2.0);
    }
    let mut wanted = lookup.longest_step.min(by_sag.max(open.min(by_sag * MOST_CHORDS)));

    let mut tries = 0;
    loop {
        wanted = bent.select(shared(bent, wanted, bundle.is_some()).max(shortest), clear);

        // Most steps are deep inside their fields.
        let is_in_open = bits(lookup.clearance.simd_gt(wanted * LANDING_STRETCH) & bent) == live;
        let surface = if is_in_open {
            splat(simd, f32::INFINITY)
        } else {
            surface_distance(medium, active, rays, turn, curvature, (&mut wanted, bundle.is_some()), live)
        };
        let escaped = live & !bits(bent | surface.is_finite());
        let mut length = if bundle.is_some() && !is_in_open {
            land_together(surface, wanted, escaped)?
        } else {
            wanted.min(surface)
        };
        let moving = mask(simd, live & !escaped);

        let mut step = Step::take(medium, active, cell, rays, turn, moving.select(length, splat(simd, 0.0)));
        let sags = sags(medium, rays, &step, length);
        let excess = length
            .simd_le(open * LANDING_STRETCH)
            .select(sags * MOST_CHORDS.powi(-2), sags)
            .max(step.error * per_error);
        let is_too_long = bent & !excess.simd_le(MOST_EXCESS) & length.simd_gt(shortest);
        tries += 1;
        if is_too_long.any_true() && tries < MAX_TRIES {
            let factor = (rough_rsqrt(excess) * 0.85).max_precise(0.2);
            wanted = is_too_long.select(length * factor, wanted);
            continue;
        }

        if let Some(middle) = bundle
            && !(is_in_open && is_narrow(step.position, middle, lookup.clearance - length))
        {
            let heading = if escaped == 0 { (step.position - rays.position).normalize() } else { rays.direction };
            for &field in &active.nearby {
                if medium.sources[field].may_hide_in(rays.position, heading, length, middle) {
                    return None;
                }
            }
        }
        let stride = length.simd_lt(wanted).select(wanted, length * growth(excess));
        let landed = bent & length.simd_eq(surface);
        if landed.any_true() {
            length += snap_to_surface(medium, active, &mut step, landed, length);
        }
        let extra_chords = extra_chords(medium, rays, &step, length, bent & sags.simd_gt(MOST_EXCESS));
        active.last_step = last_step.map(|last_step| LastStep { rays: bits(bent & !landed), ..last_step });
        rays.go(moving, &step, length);
        rays.stride = moving.select(bent.select(stride, splat(simd, f32::INFINITY)), rays.stride);
        return Some(GeneralStep::Stepped(StepOutcome { escaped, extra_chords, ..ended }));
    }
}

/// The path length to each ray's next field surface, if it is near. Shortens `wanted` to approach one gently.
#[inline(always)]
fn surface_distance<S: Simd>(
    medium: &Medium,
    active: &ActiveFields,
    rays: &Rays<S>,
    turn: V3<S>,
    curvature: F<S>,
    (wanted, is_bundle): (&mut F<S>, bool),
    live: Bits,
) -> F<S> {
    let reach = *wanted * LANDING_STRETCH;
    let mut surface = reach;
    // The chord's heading depends on its length, so aim again once that is roughly known.
    for pass in 0..2 {
        let heading = rays.direction.add_scaled(turn, surface.min(*wanted) * 0.5).normalize();
        let found = active.next_surface(medium, rays, heading, reach, live);
        if pass == 1 {
            return (found.simd_lt(surface * 2.0) | surface.simd_gt(reach)).select(found, surface);
        }
        surface = found;
        let lands = mask(reach.simd, live) & surface.simd_lt(reach);
        if (lands & curvature.simd_gt(1e-18)).all_false() {
            break;
        }
        let gentle = curvature.recip() * medium.accuracy.landing_turn;
        *wanted = lands.select(wanted.min(gentle.max(surface * if is_bundle { 0.7 } else { 0.9 })), *wanted);
    }
    surface
}

/// Slides the end of a curved step onto the surface that it was aimed at, and returns by how much. A bundle's samples
/// must all end on the same side of it.
#[inline(always)]
fn snap_to_surface<S: Simd>(
    medium: &Medium,
    active: &ActiveFields,
    step: &mut Step<S>,
    landed: Mask<S>,
    length: F<S>,
) -> F<S> {
    let limit = length * 0.1;
    let mut rest = limit;
    for &field in &active.nearby {
        rest = medium.sources[field].nearest_crossing(step.position, step.direction, rest);
    }
    let rest = (landed & rest.abs().simd_lt(limit)).select(rest, splat(rest.simd, 0.0));
    step.position = step.position.add_scaled(step.direction.add_scaled(step.last_turn, rest * 0.5), rest);
    step.direction = step.direction.add_scaled(step.last_turn, rest).normalize();
    rest
}

/// Step lengths by which a bundle's samples all reach the next surface, or all stop short of it.
#[inline(always)]
fn land_together<S: Simd>(surface: F<S>, wanted: F<S>, escaped: Bits) -> Option<F<S>> {
    if escaped != 0 {
        return (escaped == ALL).then_some(wanted);
    }
    let (wanted, first) = (wanted.reduce_min(), surface.reduce_min());
    if surface.simd_lt(wanted * LANDING_STRETCH).all_true() {
        return Some(surface);
    }
    if first > 0.25 * wanted { Some(splat(surface.simd, wanted.min(0.85 * first))) } else { None }
}
