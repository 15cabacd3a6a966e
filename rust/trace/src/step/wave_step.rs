//! A step over many waves of weak turbulence, where no other field acts. An ordinary step must sample each wave.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_optics::Turbulence;
use geodesic_simd::{Bits, F, Mask, V3, bits, mask, max_where, min_where, splat};

use super::active_fields::{ActiveFields, LastStep};
use super::nystrom::{Step, turning_rate};
use super::scope::{Scope, StepOutcome};
use super::step_size::{MOST_EXCESS, extra_chords, is_narrow, sags};
use crate::field::PreparedField;
use crate::medium::Medium;
use crate::rays::Rays;

/// `None`, with the rays as they were, if they need an ordinary step.
#[inline(always)]
pub fn wave_step<S: Simd>(
    simd: S,
    medium: &Medium,
    active: &mut ActiveFields,
    rays: &mut Rays<S>,
    live: Bits,
    scope: Scope,
) -> Option<StepOutcome> {
    let [(field, _)] = active.acting[..] else { return None };
    medium.sources[field].weak_turbulence()?;
    step_in(simd, medium, active, field, rays, live, scope)
}

#[inline(never)]
#[simd]
fn step_in<S: Simd>(
    simd: S,
    medium: &Medium,
    active: &mut ActiveFields,
    field: usize,
    rays: &mut Rays<S>,
    live: Bits,
    scope: Scope,
) -> Option<StepOutcome> {
    let source = &medium.sources[field];
    let (turbulence, longest) = source.weak_turbulence()?;
    // It is put back only after a step: rays may be past the surface, so an ordinary one must look the fields up.
    let last_step = active.last_step.take_if(|it| it.may_reuse_fields && it.serves(live, scope))?;
    let (moving, shortest) = (mask(simd, live & last_step.rays), source.hints.resolution * source.stretch.0);
    let mut room = splat(simd, f32::INFINITY);
    for other in active.nearby.iter().filter(|&&other| other != field).map(|&other| &medium.sources[other]) {
        room = room.min(other.clearance(other.local(rays.position)));
    }
    // Chords leave out the ripples of a path, which must be small beside its length.
    let by_ripples = min_where(moving, rays.length).mul_add(2.0, shortest);
    let most = longest.min(by_ripples).min(0.9 * min_where(moving, room));
    let is_clear = |middle| is_narrow(rays.position, middle, room - most);
    if !(most >= shortest && scope.can_go(moving) && scope.middle().is_none_or(is_clear)) {
        return None;
    }

    let length = to_surface(source, rays, (moving, scope), most);
    let (step, has_left) = (take(source, turbulence, rays, length), (moving & length.simd_eq(most)).all_false());
    let is_sagging = moving & sags(medium, rays, &step, length).simd_gt(MOST_EXCESS);
    let extra_chords = extra_chords(medium, rays, &step, length, is_sagging);
    rays.go(moving, &step, length);
    rays.stride = moving.select(length.max(shortest), rays.stride);
    active.last_step = (!has_left).then_some(LastStep { is_fresh: false, ..last_step });
    Some(StepOutcome { extra_chords, waiting: live & !bits(moving), ..StepOutcome::default() })
}

/// The length that takes each ray just out of the field, or `most` if that is less.
#[inline(always)]
fn to_surface<S: Simd>(source: &PreparedField, rays: &Rays<S>, (moving, scope): (Mask<S>, Scope), most: f32) -> F<S> {
    let simd = rays.length.simd;
    let is_near = source.radius(source.local(rays.position)).simd_ge(source.r_outer - most / source.stretch.0);
    if (moving & is_near).all_false() {
        return splat(simd, most);
    }
    let own = (source.intersect_lines(rays.position, rays.direction, 0.0).leave.max(0.0) + source.slack).min(most);
    // The bend is zero beyond the surface, so rays can stay together. But a neighbourhood says nothing of what is there.
    if let Scope::Within(_) = scope { own } else { splat(simd, max_where(moving, own)) }
}

#[inline(always)]
fn take<S: Simd>(source: &PreparedField, turbulence: &Turbulence, rays: &Rays<S>, h: F<S>) -> Step<S> {
    let (simd, d, half) = (h.simd, rays.direction, h * 0.5);
    let offset = rays.position - V3::splat(simd, source.center);
    let [mean, first] = turbulence.bend_moments(simd, &source.frame, (offset, d), h);
    let heading = d.add_scaled(turning_rate(mean, d), half);
    let (mean, first) = (turning_rate(mean, heading), turning_rate(first, heading));
    let moved = rays.residue.add_scaled(d.add_scaled(mean - first, half).renormalize(), h);
    let position = rays.position + moved;
    Step {
        position,
        residue: moved - (position - rays.position),
        direction: d.add_scaled(mean, h).renormalize(),
        error: splat(simd, 0.0),
        curvature: mean.rough_length() + first.rough_length(),
        last_turn: mean.add_scaled(first, splat(simd, 3.0)),
    }
}
