//! Long orbit steps around a single non-spinning black hole, used while no geometry is near.
//!
//! Rays would take most of their steps there. With no other field and no chord to cast, they follow their [`Orbit`]s.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::Aabb3;
use geodesic_simd::{Bits, F, Mask, V3, approximate_recip, bits, mask, splat};

use super::active_fields::ActiveFields;
use super::clearance::Clearance;
use super::orbit::{Orbit, OrbitEnd};
use super::scope::Scope;
use super::step_size::{LANDING_STRETCH, shared};
use crate::field::{PreparedField, Termination};
use crate::medium::Medium;
use crate::rays::Rays;

/// A bundle's samples are checked after this many tries, and a packet's budget.
const MOST_TRIES: [u32; 2] = [2, 32];

/// A series' error estimate is near the truth, so it gets this share of what a plain step's may be.
const ERROR_SHARE: f32 = 0.1;

/// Places are only as exact as their distance from the hole, so a step must bring the path to this share of that.
const LEAST_PATH: f32 = 1.0 / 64.0;

/// Returns the steps that each ray took, if any did. They keep clear of `geometry`, which is a box from the eye.
#[inline(always)]
pub fn orbit_steps<S: Simd>(
    medium: &Medium,
    active: &mut ActiveFields,
    rays: &mut Rays<S>,
    live: Bits,
    scope: Scope,
    geometry: &Aabb3,
) -> Option<F<S>> {
    let last_step = active
        .last_step
        .as_ref()
        .filter(|last_step| last_step.may_take_orbit_steps && last_step.serves(live, scope))?;
    run(rays.length.simd, medium, active, rays, live & last_step.rays, geometry)
}

/// Whether the fields allow it.
#[inline(always)]
pub(super) fn may_take_orbit_steps(medium: &Medium, active: &ActiveFields) -> bool {
    matches!(active.acting[..], [(field, _)] if medium.sources[field].may_be_orbited)
}

#[inline(never)]
#[simd]
fn run<S: Simd>(
    simd: S,
    medium: &Medium,
    active: &mut ActiveFields,
    rays: &mut Rays<S>,
    lanes: Bits,
    geometry: &Aabb3,
) -> Option<F<S>> {
    let (hole, last_step) = (active.acting[0].0, active.last_step.as_mut()?);
    let source = &medium.sources[hole];
    let (Some(mass), Termination::Horizon(radii)) = (source.round_hole_mass(), source.termination) else { return None };
    let (center, scale) = (V3::splat(simd, source.center), source.stretch.0);
    let clearance = Clearance { medium, hole, mass, empty: radii.empty * scale, geometry };
    let (middle, never) = (last_step.scope.middle(), splat(simd, f32::INFINITY));
    // A step that is a smaller share of the distance than a plain one is not worth taking.
    let plain = (rays.stride * approximate_recip(last_step.distance.get(simd) * scale)).min(0.3);
    let (mut moving, mut steps) = (mask(simd, lanes), splat(simd, 0.0));
    let (mut limit, mut width) = (never, spread(rays.position, middle));

    for _ in 0..MOST_TRIES[usize::from(middle.is_none())] {
        let orbit = Orbit::new(mass, rays.position - center + rays.residue, rays.direction);
        let (distance, wanted) = (orbit.distance, clearance.room(rays, &orbit, width).min(limit));
        // A bundle goes on while it can, as its other samples may soon be captured too.
        let is_free = distance.simd_gt(radii.capture * scale);
        moving &= (if middle.is_some() { Mask::splat(simd, is_free.any_true()) } else { is_free })
            & wanted.simd_gt(distance * plain)
            & distance.simd_gt(mass.max(3.0 * width))
            & (rays.length + wanted).simd_gt(distance * LEAST_PATH);
        if !last_step.scope.can_go(moving) {
            break;
        }
        let past_surface = orbit.straight_out_to(source.core).mul_add(1.2, source.slack);
        let wanted = shared(moving, wanted.min(past_surface), middle.is_some());
        let may_leave = moving & past_surface.simd_lt(wanted * 5.0);
        let (end, leaves, is_exact) = step(medium, source, &orbit, wanted, may_leave, middle.is_some());

        let position = center + end.offset;
        let next_width = spread(position, middle);
        let mut goes = moving & is_exact & clearance.is_clear(rays, &orbit, (position, &end), next_width.max(width));
        goes &= Mask::splat(simd, last_step.scope.can_go(goes));
        rays.position = V3::select(goes, position, rays.position);
        rays.residue = V3::select(goes, end.offset - (position - center), rays.residue);
        rays.direction = V3::select(goes, end.direction, rays.direction);
        rays.length = goes.select(rays.length + end.length, rays.length);
        (steps, limit) = (goes.select(steps + 1.0, steps), goes.select(never, wanted * 0.5));
        width = if goes.any_true() { next_width } else { width };
        (last_step.rays, moving) = (last_step.rays & !bits(goes & leaves), moving & !(goes & leaves));
        if moving.all_false() {
            break;
        }
    }
    steps.simd_gt(0.0).any_true().then_some(steps)
}

/// One of about this length, which ends on the hole's surface for those that `may_leave` and reach it. Returns its end,
/// those rays, and the rays for which it is accurate.
#[inline(always)]
fn step<S: Simd>(
    medium: &Medium,
    hole: &PreparedField,
    orbit: &Orbit<S>,
    length: F<S>,
    may_leave: Mask<S>,
    is_bundle: bool,
) -> (OrbitEnd<S>, Mask<S>, Mask<S>) {
    let (stretch, whole) = (orbit.series(length), splat(length.simd, 1.0));
    let end = orbit.end_at(&stretch, whole);
    let is_exact = stretch.error().simd_lt(ERROR_SHARE * medium.accuracy.step_error);
    let (leaves, is_inside) =
        (may_leave & !end.distance.simd_lt(hole.core - hole.slack), end.distance.simd_lt(hole.core));
    if leaves.all_false() {
        return (end, leaves, is_exact & is_inside);
    }
    let leaves = leaves | Mask::splat(length.simd, is_bundle);
    let share = leaves.select(orbit.share_at(&stretch, hole.core), whole);
    let end = orbit.end_at(&stretch, share);
    let is_on_surface = (end.distance - hole.core).abs().simd_lt(end.cosine * (0.5 * hole.slack));
    let is_placed = leaves & is_on_surface & share.simd_gt(0.0) & share.simd_lt(LANDING_STRETCH) | !leaves & is_inside;
    (end, leaves, is_exact & is_placed)
}

/// No ray of a bundle is further than this from the nearest of its samples.
#[inline(always)]
fn spread<S: Simd>(positions: V3<S>, middle: Option<usize>) -> f32 {
    match middle {
        Some(middle) => 0.6 * positions.relative_to(middle).max_abs().reduce_max(),
        None => 0.0,
    }
}
