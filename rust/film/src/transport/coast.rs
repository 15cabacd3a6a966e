//! A run of steps round one still, round hole, where there is nothing to meet.
//!
//! Rays take most of their steps there. With no other field and no chord to cast, they stay in registers throughout.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::Aabb3;
use glam::Vec3;

use super::bend::hole_slope;
use super::neighbourhood::gap_from;
use super::nystrom::{Bend, Step, turn};
use super::source::{Hazard, Law};
use super::step::{MOST_EXCESS, growth, shared};
use super::{Medium, Rays, Scope, Surroundings};
use crate::lanes::{ALL, Bits, F, V3, bits, close_recip, mask, splat};

/// A bundle's samples are checked after this many steps, and a packet's budget.
const MOST_STEPS: [u32; 2] = [4, 64];

struct RoundHole<S: Simd> {
    center: V3<S>,
    mass: f32,
}

impl<S: Simd> Bend<S> for RoundHole<S> {
    #[inline(always)]
    fn at(&self, [position, further]: [V3<S>; 2], _: V3<S>) -> V3<S> {
        let offset = position - self.center + further;
        offset * hole_slope(offset.dot(offset), self.mass)
    }

    #[inline(always)]
    fn has_spin(&self) -> bool {
        false
    }
}

/// Returns the steps that each ray took, if any did. They keep clear of `geometry`, which is a box from the eye.
#[inline(always)]
pub fn coast<S: Simd>(
    medium: &Medium,
    around: &mut Surroundings,
    rays: &mut Rays<S>,
    live: Bits,
    scope: Scope,
    geometry: &Aabb3,
) -> Option<F<S>> {
    let wake = around.wake.as_ref().filter(|wake| wake.may_coast && wake.scope == scope)?;
    let lanes = live & wake.rays;
    if lanes == 0 { None } else { run(rays.length.simd, medium, around, rays, lanes, geometry) }
}

/// Whether the fields allow it. A bundle does not know of the small ones.
#[inline(always)]
pub(super) fn may_coast(medium: &Medium, around: &Surroundings, scope: Scope) -> bool {
    let is_round_hole = |field: usize| {
        let source = &medium.sources[field];
        matches!(source.law, Law::RoundHole(_)) && source.shrink.is_some()
    };
    let knows_all = !(matches!(scope, Scope::Bundle(_)) && medium.has_small_fields());
    knows_all && matches!(around.acting[..], [(field, _)] if is_round_hole(field))
}

#[inline(never)]
#[simd]
fn run<S: Simd>(
    simd: S,
    medium: &Medium,
    around: &mut Surroundings,
    stored: &mut Rays<S>,
    lanes: Bits,
    geometry: &Aabb3,
) -> Option<F<S>> {
    let (field, wake) = (around.acting[0].0, around.wake.as_mut()?);
    let source = &medium.sources[field];
    let (&Law::RoundHole(mass), Hazard::Hole(hazard)) = (&source.law, source.hazard) else { return None };
    let (hole, scale) = (RoundHole { center: V3::splat(simd, source.center), mass }, source.stretch.0);
    let (mut rays, mut steps, mut before) = (*stored, splat(simd, 0.0), wake.distance.get(simd) * scale);
    // The path length at which another field could be met.
    let mut last = splat(simd, f32::INFINITY);
    for other in around.nearby.iter().filter(|&&other| other != field).map(|&other| &medium.sources[other]) {
        last = last.min(rays.length + other.clearance(other.local(rays.position)));
    }
    let middle = if let Scope::Bundle(middle) = wake.scope { Some(middle) } else { None };
    let (center, extents) =
        if geometry.is_empty() { (Vec3::ZERO, Vec3::MIN) } else { (geometry.center(), geometry.extents()) };
    let mut moving = mask(simd, lanes) & rays.stride.simd_lt(f32::INFINITY);

    for _ in 0..MOST_STEPS[usize::from(middle.is_none())] {
        let offset = rays.position - hole.center + rays.residue;
        let square = offset.dot(offset);
        let (slope, distance) = (hole_slope(square, mass), square.sqrt());
        let wanted = (rays.stride * close_recip(before) * distance).min((distance - hazard.horizon * scale) * 0.5);
        // Rays between a bundle's samples are within this of its corners.
        let width = match middle {
            Some(middle) => rays.position.relative_to(middle).magnitude() * 4.0,
            None => splat(simd, 0.0),
        };
        // The step stays this near its tangent, even where it halves the distance.
        let margin = (slope * distance).mul_add(wanted * wanted * -2.5, width);
        let gap = gap_from([center, extents], rays.position, rays.direction * wanted);
        let reach = distance + wanted + width;
        moving &= (gap.simd_gt(margin) | reach.simd_lt(hazard.empty * scale))
            & reach.simd_lt(source.core - source.slack)
            & distance.simd_gt((wanted + width * 0.5).max(hazard.capture * scale))
            & (rays.length + wanted + width).simd_lt(last)
            & wanted.simd_gt(rays.position.magnitude() * 1e-6);
        if if middle.is_some() { bits(moving) != ALL } else { moving.all_false() } {
            break;
        }

        let length = shared(moving, wanted, middle.is_some());
        let step = Step::by(&hole, &rays, turn(offset * slope, rays.direction), length);
        let excess = step.error * wake.per_error;
        (rays.stride, before) = (moving.select(length * growth(excess), rays.stride), moving.select(distance, before));
        if (moving & !excess.simd_le(MOST_EXCESS)).all_false() {
            rays.go(moving, &step, length);
            steps = moving.select(steps + 1.0, steps);
        }
    }
    let has_moved = steps.simd_gt(0.0).any_true();
    has_moved.then(|| {
        *stored = rays;
        wake.distance.set(before * scale.recip());
        steps
    })
}
