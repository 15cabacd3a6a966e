//! A step among the same fields as the step before, which needs no survey.
//!
//! A step's time is that of its longest chain of dependent arithmetic. Here its length comes from the last step, so
//! the fields are read without waiting for it to be chosen, and it is checked afterwards. It ends where it crosses a
//! round surface.

use fearless_simd::prelude::*;

use super::crossing::{Crossing, guess_surface};
use super::nystrom::{self, Step};
use super::step::{
    LANDING_STRETCH, MOST_CHORDS, MOST_EXCESS, extra_chords, growth, is_narrow, one_chord, sags, shared,
};
use super::{Ended, Medium, Rays, Scope, Surroundings};
use crate::lanes::{ALL, Bits, F, Lanes, Mask, V3, bits, close_recip, mask, rough_rsqrt, splat};

/// What the last step leaves for the next.
#[derive(Clone, Copy)]
pub struct Wake {
    /// The rays for which the fields that are nearby and acting still hold.
    pub rays: Bits,
    pub scope: Scope,
    pub per_error: f32,
    /// Each ray's distance from the nearest hole or void. Steps shrink and grow with it.
    pub distance: Lanes,
    /// Some holes were far enough not to count in `per_error`.
    pub is_lenient: bool,
    /// The nearby fields are all that the rays can meet, however far they go.
    pub may_cruise: bool,
    pub may_coast: bool,
    /// No step has been taken among these fields, so the rays' strides are only bounds.
    pub is_fresh: bool,
}

impl Wake {
    #[inline(always)]
    pub fn serves(&self, live: Bits, scope: Scope) -> bool {
        live & self.rays != 0 && self.scope == scope
    }
}

/// A step that ends on a surface is taken this many times as far as the guess at it, and then cut.
const OVERSHOOT: f32 = 1.12;

/// Rays whose step is too long this many times are left to a survey.
const MOST_TRIES: u32 = 2;

/// What is known before a step.
struct Outlook<S: Simd> {
    wanted: F<S>,
    distance: F<S>,
    /// From every surface and centre, and from those that are not checked after the step.
    clearance: [F<S>; 2],
    /// The rays that need a survey.
    is_troubled: Mask<S>,
}

/// Rays that need a survey wait until all do. Then it returns `None`, with the rays as they were.
#[inline(always)]
pub fn cruise<S: Simd>(
    simd: S,
    medium: &Medium,
    around: &mut Surroundings,
    rays: &mut Rays<S>,
    live: Bits,
    scope: Scope,
) -> Option<Ended> {
    let mut wake = *around.wake.as_ref().filter(|wake| wake.may_cruise && wake.serves(live, scope))?;
    let Outlook { mut wanted, distance, clearance, is_troubled } = look_out(medium, around, &wake, rays);
    let middle = scope.middle();
    let trying = mask(simd, live & wake.rays) & !is_troubled;
    if !scope.can_go(trying) {
        return None;
    }

    let turn = nystrom::turn(around.bend(medium, None, [rays.position, rays.residue], rays.direction), rays.direction);
    if std::mem::take(&mut wake.is_fresh) {
        wanted = wanted.min(first_length(medium, rays, turn, wake.per_error));
    }
    let mut reach = trying.select(wanted * LANDING_STRETCH, splat(simd, 0.0));
    if let Some(middle) = middle {
        reach += 2.0 * rays.position.relative_to(middle).magnitude().reduce_max();
    }
    let is_in_open = (trying & !clearance[0].simd_gt(reach)).all_false();
    let past_surface = if is_in_open { wanted } else { guess_surface(medium, around, rays, turn, reach) * OVERSHOOT };
    for _ in 0..MOST_TRIES {
        let mut whole = shared(trying, wanted, middle.is_some());
        if !is_in_open {
            whole = aimed(whole, past_surface, middle.is_some())?;
        }
        let mut step = Step::take(medium, around, None, rays, turn, trying.select(whole, splat(simd, 0.0)));
        let excess = (sags(medium, rays, &step, whole) * MOST_CHORDS.powi(-2)).max(step.error * wake.per_error);
        let (is_accurate, stride) = (excess.simd_le(MOST_EXCESS), whole * growth(excess));
        if !scope.can_go(trying & is_accurate) {
            wanted = whole * (rough_rsqrt(excess) * 0.85).max_precise(0.2).min(1.0);
            continue;
        }
        let (mut moving, mut length, mut lands) = (trying & is_accurate, whole, Mask::splat(simd, false));
        if !is_in_open {
            let mut crossing = Crossing::find(medium, around, rays, (&step, whole), middle);
            lands = moving & crossing.share.simd_le(1.0);
            if lands.any_true() {
                if !scope.can_go(lands) {
                    return None;
                }
                length = crossing.cut(medium, around, (rays, turn), (&mut step, whole));
            }
            (wake.rays, moving) = (wake.rays & !bits(moving & !crossing.is_sure), moving & crossing.is_sure);
        }
        if !scope.can_go(moving)
            || middle.is_some_and(|middle| !is_narrow(step.position, middle, clearance[1] - length))
        {
            return None;
        }
        let is_sagging = sags(medium, rays, &step, length).simd_gt(MOST_EXCESS);
        let extra_chords = extra_chords(medium, rays, &step, length, moving & is_sagging);
        wake.distance.set(distance);
        around.wake = (moving & lands).all_false().then_some(wake);
        rays.go(moving, &step, length);
        rays.stride = trying.select(stride, rays.stride);
        return Some(Ended { extra_chords, waiting: live & !bits(moving), ..Ended::default() });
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
fn look_out<S: Simd>(medium: &Medium, around: &Surroundings, wake: &Wake, rays: &Rays<S>) -> Outlook<S> {
    let (simd, far) = (rays.length.simd, splat(rays.length.simd, f32::INFINITY));
    let (mut clearance, mut longest, mut distance) = ([far; 2], far, splat(simd, 1e18));
    let mut is_troubled = rays.stride.simd_eq(far);
    for &field in &around.nearby {
        let (source, acted_on) = (&medium.sources[field], around.acted_on(field));
        let local = source.local(rays.position);
        let (radius, whole) = (local.length(), source.clearance(local));
        let unchecked = if source.is_round() { source.inner_clearance(local) } else { whole };
        clearance = [clearance[0].min(whole), clearance[1].min(unchecked)];
        if acted_on == 0 {
            continue;
        }
        let limit = source.longest_step(local, radius, rays.direction).min(longest);
        longest = if acted_on == ALL { limit } else { mask(simd, acted_on).select(limit, longest) };
        if let Some(wary) = source.wary_within(wake.is_lenient) {
            distance = distance.min(radius);
            is_troubled |= radius.simd_lt(wary);
        }
    }
    let wanted = (rays.stride * close_recip(wake.distance.get(simd)) * distance).min(longest);
    is_troubled |= !clearance[1].simd_gt(wanted * LANDING_STRETCH) | wanted.simd_lt(rays.position.magnitude() * 1e-6);
    Outlook { wanted, distance, clearance, is_troubled }
}
