//! Takes rays right through a compact field, if nothing else is in their way.
//!
//! With no geometry to meet and one surface to find, a step needs no field lookup and no limit on its sag, and the last
//! may overshoot: the ray leaves from where that step's curve crosses the surface.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_optics::Singularity;
use geodesic_simd::{ALL, Bits, F, V3, bits, mask, splat};

use super::active_fields::ActiveFields;
use super::nystrom::{Step, turning_rate};
use super::step_size::MOST_EXCESS;
use crate::field::Termination;
use crate::medium::{Medium, Neighbourhood, may_touch};
use crate::rays::Rays;
use crate::step_curve::StepCurves;

/// Rays that are still inside after this many tries are left to ordinary steps.
const MOST_TRIES: u32 = 64;

/// Rays that come near a horizon, a singularity or geometry stop short of it. Returns the steps that each ray took.
#[simd]
pub fn cross_field<S: Simd>(
    simd: S,
    medium: &Medium,
    active: &mut ActiveFields,
    (field, neighbourhood): (usize, &Neighbourhood),
    rays: &mut Rays<S>,
    mut live: Bits,
) -> F<S> {
    let (source, zero) = (&medium.sources[field], splat(simd, 0.0));
    let Some(fields) = &neighbourhood.enclosing else { return zero };
    active.last_step = None;
    active.acting.clear();
    active.acting.extend(fields.iter().map(|&field| (field, ALL)));
    let allowed = medium.accuracy.step_error * source.hints.error_factor;
    // The estimate for a circle is a twenty-fourth of the turn cubed.
    let widest_turn = (24.0 * allowed).cbrt();
    let (mut stride, mut steps) = (splat(simd, f32::INFINITY), zero);
    for _ in 0..MOST_TRIES {
        let local = source.local(rays.position);
        let distance = local.length();
        live &= match source.termination {
            Termination::Horizon(hole) => {
                bits(distance.simd_gt(hole.capture) | !source.is_falling(local, rays))
                    & bits(distance.simd_gt(hole.horizon))
            }
            Termination::Singular(Singularity::WithinRadius(radius)) => bits(distance.simd_gt(radius)),
            _ => ALL,
        };
        if live == 0 {
            break;
        }
        let k1 = turning_rate(active.bend(medium, None, [rays.position, rays.residue], rays.direction), rays.direction);
        let straight = source.intersect_lines(rays.position, rays.direction, 0.0).leave.max(0.0);
        let length = (medium.longest_step(field, local, distance, rays.direction).min(stride))
            .min(k1.length().max(1e-20).recip() * widest_turn)
            .min(straight.mul_add(1.15, 0.03 * source.core));
        let step = Step::take(medium, active, None, rays, k1, length);
        let excess = step.error * allowed.recip();
        stride = length * (excess.sqrt().sqrt().recip() * 0.9).min_precise(3.0).max_precise(0.2);

        let mut after = Rays::new(step.position, step.direction);
        (after.length, after.residue) = (rays.length + length, step.residue);
        live &= !may_touch(&neighbourhood.obstacles, rays, &after);
        let accepted = bits(excess.simd_le(MOST_EXCESS)) & live;
        let leaving = bits(source.radius(source.local(step.position)).simd_ge(source.r_outer)) & accepted;
        if leaving != 0 {
            let curves = StepCurves::between(rays, &after);
            let (mut t, mut rest) = ((straight / length).min(1.0), zero);
            let (mut position, mut direction) = (after.position, after.direction);
            for _ in 0..2 {
                t = (t + rest / length).max(0.0).min(1.0);
                (position, direction) = (curves.position(t), step.direction_at(rays.direction, k1, length, t));
                let span = source.intersect_lines(position, direction, 0.0);
                rest = (span.enter.simd_le(span.leave) & span.leave.abs().simd_lt(length)).select(span.leave, zero);
            }
            // What is left is short enough to be straight, with the turn added at its end.
            let (chosen, turn) = (mask(simd, leaving), k1.add_scaled(step.last_turn - k1, t));
            after.position = V3::select(chosen, position.add_scaled(direction, rest), after.position);
            after.direction = V3::select(chosen, direction.add_scaled(turn, rest).normalize(), after.direction);
            after.length = chosen.select(length.mul_add(t, rays.length) + rest, after.length);
        }
        rays.take(accepted, &after);
        steps += mask(simd, accepted).select(splat(simd, 1.0), zero);
        live &= !leaving;
        if live == 0 {
            break;
        }
    }
    steps
}
