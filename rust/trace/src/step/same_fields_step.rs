//! A step among the same fields as the step before, which needs no field lookup.
//!
//! A step's time is that of its longest chain of dependent arithmetic. Here its length comes from the last step, so
//! the fields are read without waiting for it to be chosen, and it is checked afterwards. It ends where it crosses a
//! round surface.

use fearless_simd::prelude::*;
use geodesic_simd::{ALL, Bits, F, Mask, V3, approximate_recip, bits, mask, rough_rsqrt, splat};

use super::active_fields::{ActiveFields, LastStep};
use super::nystrom::{Step, turning_rate};
use super::scope::{Scope, StepOutcome};
use super::step_size::{
    LANDING_STRETCH, MOST_CHORDS, MOST_EXCESS, extra_chords, growth, is_narrow, one_chord, sags, shared,
};
use super::surface_crossing::{SurfaceCrossing, guess_surface};
use crate::medium::Medium;
use crate::rays::Rays;

/// A step that ends on a surface is taken this many times as far as the guess at it, and then cut.
const OVERSHOOT: f32 = 1.12;

/// Rays whose step is too long this many times are left to a general step.
const MOST_TRIES: u32 = 2;

/// The plan for a step.
struct StepPlan<S: Simd> {
    wanted: F<S>,
    distance: F<S>,
    /// From every surface and centre, and from those that are not checked after the step.
    clearance: [F<S>; 2],
    /// The rays that need a field lookup.
    needs_lookup: Mask<S>,
}

/// Rays that need a field lookup wait until all do. Then it returns `None`, with the rays as they were.
#[inline(always)]
pub fn same_fields_step<S: Simd>(
    simd: S,
    medium: &Medium,
    active: &mut ActiveFields,
    rays: &mut Rays<S>,
    live: Bits,
    scope: Scope,
) -> Option<StepOutcome> {
    let mut last_step =
        *active.last_step.as_ref().filter(|last_step| last_step.may_reuse_fields && last_step.serves(live, scope))?;
    let StepPlan { mut wanted, distance, clearance, needs_lookup } = plan_step(medium, active, &last_step, rays);
    let middle = scope.middle();
    let trying = mask(simd, live & last_step.rays) & !needs_lookup;
    if !scope.can_go(trying) {
        return None;
    }

    let turn = turning_rate(active.bend(medium, None, [rays.position, rays.residue], rays.direction), rays.direction);
    if std::mem::take(&mut last_step.is_fresh) {
        wanted = wanted.min(first_length(medium, rays, turn, last_step.per_error));
    }
    let mut reach = trying.select(wanted * LANDING_STRETCH, splat(simd, 0.0));
    if let Some(middle) = middle {
        reach += 2.0 * rays.position.relative_to(middle).max_abs().reduce_max();
    }
    let is_in_open = (trying & !clearance[0].simd_gt(reach)).all_false();
    let past_surface = if is_in_open { wanted } else { guess_surface(medium, active, rays, turn, reach) * OVERSHOOT };
    for _ in 0..MOST_TRIES {
        let mut whole = shared(trying, wanted, middle.is_some());
        if !is_in_open {
            whole = aimed(whole, past_surface, middle.is_some())?;
        }
        let mut step = Step::take(medium, active, None, rays, turn, trying.select(whole, splat(simd, 0.0)));
        let excess = (sags(medium, rays, &step, whole) * MOST_CHORDS.powi(-2)).max(step.error * last_step.per_error);
        let (is_accurate, stride) = (excess.simd_le(MOST_EXCESS), whole * growth(excess));
        if !scope.can_go(trying & is_accurate) {
            wanted = whole * (rough_rsqrt(excess) * 0.85).max_precise(0.2).min(1.0);
            continue;
        }
        let (mut moving, mut length, mut lands) = (trying & is_accurate, whole, Mask::splat(simd, false));
        if !is_in_open {
            let mut crossing = SurfaceCrossing::find(medium, active, rays, (&step, whole), middle);
            lands = moving & crossing.share.simd_le(1.0);
            if lands.any_true() {
                if !scope.can_go(lands) {
                    return None;
                }
                length = crossing.cut(medium, active, (rays, turn), (&mut step, whole));
            }
            (last_step.rays, moving) = (last_step.rays & !bits(moving & !crossing.is_sure), moving & crossing.is_sure);
        }
        if !scope.can_go(moving)
            || middle.is_some_and(|middle| !is_narrow(step.position, middle, clearance[1] - length))
        {
            return None;
        }
        let is_sagging = sags(medium, rays, &step, length).simd_gt(MOST_EXCESS);
        let extra_chords = extra_chords(medium, rays, &step, length, moving & is_sagging);
        last_step.distance.set(distance);
        active.last_step = (moving & lands).all_false().then_some(last_step);
        rays.go(moving, &step, length);
        rays.stride = trying.select(stride, rays.stride);
        return Some(StepOutcome { extra_chords, waiting: live & !bits(moving), ..StepOutcome::default() });
    }
    None
}

/// A length that is likely to pass, for rays that would keep their present `turn`.
#[inline(always)]
fn first_length<S: Simd>(medium: &Medium, rays: &Rays<S>, turn: V3<S>, per_error: f32) -> F<S> {
    // The error estimate for a circle is a twenty-fourth of its turn cubed. At usual tolerances this is near that root.
    let by_error = rough_rsqrt(turn.dot(turn)) * (100.0 / per_error).sqrt();
    by_error.min(one_chord(medium, rays, turn) * (0.7 * MOST_CHORDS))
}

/// Steps go just past a surface that is in reach. A bundle's samples must all do so, or all stop short of it.
/// `None` if that would leave them creeping up to it.
#[inline(always)]
fn aimed<S: Simd>(wanted: F<S>, past_surface: F<S>, is_bundle: bool) -> Option<F<S>> {
    let is_in_reach = past_surface.simd_lt(wanted * LANDING_STRETCH);
    if !is_bundle || is_in_reach.all_true() {
        return Some(is_in_reach.select(past_surface, wanted));
    }
    let short = 0.7 * past_surface.reduce_min();
    wanted.simd_lt(2.0 * short).any_true().then_some(wanted.min(short))
}

#[inline(always)]
fn plan_step<S: Simd>(medium: &Medium, active: &ActiveFields, last_step: &LastStep, rays: &Rays<S>) -> StepPlan<S> {
    let (simd, far) = (rays.length.simd, splat(rays.length.simd, f32::INFINITY));
    let (mut clearance, mut longest, mut distance) = ([far; 2], far, splat(simd, 1e18));
    let mut needs_lookup = rays.stride.simd_eq(far);
    for &field in &active.nearby {
        let (source, acted_on) = (&medium.sources[field], active.acted_on(field));
        let local = source.local(rays.position);
        let (radius, whole) = (local.length(), source.clearance(local));
        let unchecked = if source.is_round() { source.inner_clearance(local) } else { whole };
        clearance = [clearance[0].min(whole), clearance[1].min(unchecked)];
        if acted_on == 0 {
            continue;
        }
        let limit = medium.longest_step(field, local, radius, rays.direction).min(longest);
        longest = if acted_on == ALL { limit } else { mask(simd, acted_on).select(limit, longest) };
        if let Some(careful) = source.careful_radius(last_step.ignores_far_holes) {
            distance = distance.min(radius);
            needs_lookup |= radius.simd_lt(careful);
        }
    }
    let wanted = (rays.stride * approximate_recip(last_step.distance.get(simd)) * distance).min(longest);
    needs_lookup |= !clearance[1].simd_gt(wanted * LANDING_STRETCH) | wanted.simd_lt(rays.position.max_abs() * 1e-6);
    StepPlan { wanted, distance, clearance, needs_lookup }
}
