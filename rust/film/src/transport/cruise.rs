//! A step among the same fields as the step before, which needs no survey.
//!
//! A step's time is that of its longest chain of dependent arithmetic. Here its length comes from the last step, so
//! the fields are read without waiting for it to be chosen, and it is checked afterwards.

use fearless_simd::prelude::*;

use super::nystrom::{self, Step};
use super::source::Hazard;
use super::step::{LANDING_STRETCH, MOST_CHORDS, MOST_EXCESS, extra_chords, growth, is_narrow, sags, shared};
use super::{Ended, Medium, Rays, Scope, Surroundings};
use crate::lanes::{ALL, Bits, F, Lanes, Mask, bits, close_recip, mask, splat};

/// What the last step leaves for the next.
#[derive(Clone, Copy)]
pub struct Wake {
    /// The rays for which the fields that are nearby and acting still hold.
    pub rays: Bits,
    pub scope: Scope,
    pub per_error: f32,
    /// Each ray's distance from the nearest hole. Steps shrink and grow with it.
    pub distance: Lanes,
    /// Some holes were far enough not to count in `per_error`.
    pub is_lenient: bool,
    pub may_coast: bool,
}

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
    let wake = around.wake.as_ref().filter(|wake| live & wake.rays != 0 && wake.scope == scope)?;
    let Outlook { wanted, distance, clearance, is_troubled } = look_out(medium, around, wake, rays);
    let is_bundle = matches!(scope, Scope::Bundle(_));
    let can_go = |lanes: Mask<S>| if is_bundle { bits(lanes) == ALL } else { bits(lanes) != 0 };
    let mut moving = mask(simd, live & wake.rays) & !is_troubled;
    let is_in_open = (moving & !clearance[0].simd_gt(wanted * LANDING_STRETCH)).all_false();
    if !is_in_open {
        moving &= keeps_its_side(medium, around, rays, None, wanted);
    }
    if !can_go(moving) {
        return None;
    }

    let turn = nystrom::turn(around.bend(medium, None, [rays.position, rays.residue], rays.direction), rays.direction);
    let length = shared(moving, wanted, is_bundle);
    let step = Step::take(medium, around, None, rays, turn, moving.select(length, splat(simd, 0.0)));
    let sags = sags(medium, rays, &step, length);
    let excess = (sags * MOST_CHORDS.powi(-2)).max(step.error * wake.per_error);
    let (mut is_good, mut wake) = (excess.simd_le(MOST_EXCESS), *wake);
    if !is_in_open {
        is_good &= keeps_its_side(medium, around, rays, Some(&step), length);
    }
    if (moving & !is_good).any_true() {
        (wake.rays, moving) = (wake.rays & !bits(moving & !is_good), moving & is_good);
        if !can_go(moving) {
            return None;
        }
    }
    if let Scope::Bundle(middle) = scope
        && !is_narrow(step.position, middle, bundle_room(medium, around, rays, clearance[1]) - length)
    {
        return None;
    }
    let extra_chords = extra_chords(medium, rays, &step, length, moving & sags.simd_gt(MOST_EXCESS));
    wake.distance.set(distance);
    around.wake = Some(wake);
    rays.go(moving, &step, length);
    rays.stride = moving.select(length * growth(excess), rays.stride);
    Some(Ended { extra_chords, waiting: live & !bits(moving), ..Ended::default() })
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
        if let Hazard::Hole(hole) = source.hazard {
            distance = distance.min(radius);
            is_troubled |= radius.simd_lt(source.wary_within(hole, wake.is_lenient));
        }
    }
    let wanted = (rays.stride * close_recip(wake.distance.get(simd)) * distance).min(longest);
    is_troubled |= !clearance[1].simd_gt(wanted * LANDING_STRETCH) | wanted.simd_lt(rays.position.magnitude() * 1e-6);
    Outlook { wanted, distance, clearance, is_troubled }
}

/// The rays that stay on their own side of each round field's surface. A field's level along a step is nearly the cubic
/// with the right values and rates at both ends, which lies between its control points. With no step yet, it guesses.
#[inline(always)]
fn keeps_its_side<S: Simd>(
    medium: &Medium,
    around: &Surroundings,
    rays: &Rays<S>,
    step: Option<&Step<S>>,
    length: F<S>,
) -> Mask<S> {
    let (simd, third) = (length.simd, length * (1.0 / 3.0));
    let mut keeps = Mask::splat(simd, true);
    for &field in around.nearby.iter().filter(|&&field| medium.sources[field].is_round()) {
        let (source, is_inside) = (&medium.sources[field], mask(simd, around.acted_on(field)));
        let [level, rate] = source.level(rays.position, rays.direction);
        let [a, b, c] = match step {
            Some(step) => {
                let [last, last_rate] = source.level(step.position, step.direction);
                [rate.mul_add(third, level), last_rate.mul_add(-third, last), last]
            }
            None => [rate.mul_add(length, level); 3],
        };
        keeps &= is_inside & a.max(b).max(c).simd_lt(0.0) | !is_inside & a.min(b).min(c).simd_gt(0.0);
    }
    keeps
}

/// Rays between samples that are in a round field are in it too. Those between samples that are outside it may not be.
#[inline(always)]
fn bundle_room<S: Simd>(medium: &Medium, around: &Surroundings, rays: &Rays<S>, mut room: F<S>) -> F<S> {
    for &field in around.nearby.iter().filter(|&&field| around.acted_on(field) == 0) {
        let source = &medium.sources[field];
        room = room.min(source.clearance(source.local(rays.position)));
    }
    room
}
