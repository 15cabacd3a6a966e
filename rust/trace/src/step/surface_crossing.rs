//! Where a long step crosses the surface of a round field.
//!
//! A field's level along a step is nearly the cubic with the right values and rates at both ends, which lies between
//! its control points. So the step need not be aimed: it is taken whole, and cut short where that cubic changes sign.

use fearless_simd::prelude::*;
use geodesic_simd::{ALL, Bits, F, Mask, V3, approximate_recip, bits, mask, rough_sqrt, splat};

use super::active_fields::ActiveFields;
use super::nystrom::Step;
use crate::field::PreparedField;
use crate::medium::Medium;
use crate::rays::Rays;
use crate::step_curve::StepCurves;

/// What a step does at the surfaces.
pub struct SurfaceCrossing<S: Simd> {
    /// The rays that surely keep to their own side of each surface, or pass it once.
    pub is_sure: Mask<S>,
    /// The share of the step that comes before the first. Over one if it passes none.
    pub share: F<S>,
}

/// The round fields whose surfaces are close, each with the rays that are in it.
#[inline(always)]
fn round_fields<'a>(medium: &'a Medium, active: &'a ActiveFields) -> impl Iterator<Item = (&'a PreparedField, Bits)> {
    active.close.iter().map(|&(field, inside)| (&medium.sources[field], inside))
}

/// 1 for the rays that are outside, and −1 for the others.
#[inline(always)]
fn sides<S: Simd>(simd: S, inside: Bits) -> F<S> {
    mask(simd, inside).select(splat(simd, -1.0), splat(simd, 1.0))
}

/// Notes the round fields whose surfaces are within `reach` of some rays. Returns a guess at the path length to
/// each ray's next one, if it kept its present `turn`.
#[inline(always)]
pub fn guess_surface<S: Simd>(
    medium: &Medium,
    active: &mut ActiveFields,
    rays: &Rays<S>,
    turn: V3<S>,
    reach: F<S>,
) -> F<S> {
    let mut nearest = splat(rays.length.simd, f32::INFINITY);
    active.close.clear();
    for &field in active.nearby.iter().filter(|&&field| medium.sources[field].is_round()) {
        let (source, inside) = (&medium.sources[field], active.acted_on(field));
        let (side, [level, rate]) = (sides(nearest.simd, inside), source.level(rays.position, rays.direction));
        let reach = reach * source.stretch.0.recip();
        if (level * side).simd_gt(reach * (reach + 2.0 * source.r_outer)).all_true() {
            continue;
        }
        active.close.push((field, inside));
        let along = source.local_vector(rays.direction);
        let bow = (along.dot(along) + source.local(rays.position).dot(source.local_vector(turn))) * side;
        let (gap, rate) = ((level * side).max(0.0), rate * side);
        let square = rate.mul_add(rate, gap * bow * -4.0);
        let sum = square.sqrt() + rate.abs();
        let is_nearing = rate.simd_lt(0.0);
        let root = is_nearing.select(gap + gap, sum) * approximate_recip(is_nearing.select(sum, bow * -2.0));
        nearest = (root.simd_ge(0.0) & root.simd_lt(nearest)).select(root, nearest);
    }
    nearest
}

impl<S: Simd> SurfaceCrossing<S> {
    /// A bundle, whose `middle` lane is given, must also be sure of the rays between its samples.
    #[inline(always)]
    pub fn find(
        medium: &Medium,
        active: &ActiveFields,
        rays: &Rays<S>,
        (step, length): (&Step<S>, F<S>),
        middle: Option<usize>,
    ) -> Self {
        let (simd, third) = (length.simd, length * (1.0 / 3.0));
        let mut found = Self { is_sure: Mask::splat(simd, true), share: splat(simd, 2.0) };
        for (source, inside) in round_fields(medium, active) {
            let ([first, first_rate], side) = (source.level(rays.position, rays.direction), sides(simd, inside));
            let [last, last_rate] = source.level(step.position, step.direction);
            let (a, d) = ((first * side).max(0.0), last * side);
            let (b, c) = (first_rate.mul_add(third, first) * side, last_rate.mul_add(-third, last) * side);
            let (least, passes) = (b.min(c).min(d), d.simd_le(0.0) & (b.simd_gt(0.0) | c.simd_le(0.0)));
            found.is_sure &= least.simd_gt(0.0) | passes;
            if passes.any_true() {
                found.share = passes.select(found.share.min(root([a, b, c, d])), found.share);
            }
            // Rays between samples that are in a round field are in it too. Those between the others may be.
            if let Some(middle) = middle.filter(|_| inside == 0 && bits(passes) != ALL) {
                let spread = rays.position.relative_to(middle).max_abs();
                let spread = spread.max(step.position.relative_to(middle).max_abs()).reduce_max();
                let radius = source.r_outer;
                let gap = source.margin(radius, 0.85 * spread / source.stretch.0);
                let is_clear = least.min(a).simd_gt(gap * (2.0 * radius + gap)).all_true();
                let is_leaving = first_rate.min(c - b).min(last_rate).simd_gt(0.0).all_true();
                let along = source.local_vector(step.direction);
                let will_enter = last_rate.simd_lt(rough_sqrt(last * along.dot(along)) * -2.1).all_true();
                found.is_sure &= Mask::splat(simd, is_clear || is_leaving || will_enter);
            }
        }
        found
    }

    /// Ends the step of the rays that pass a surface on it, and returns its new lengths. Any that it cannot place there
    /// are no longer sure. `turn` is that at its start.
    #[inline(always)]
    pub fn cut(
        &mut self,
        medium: &Medium,
        active: &ActiveFields,
        (rays, turn): (&Rays<S>, V3<S>),
        (step, length): (&mut Step<S>, F<S>),
    ) -> F<S> {
        let (passes, t) = (self.share.simd_le(1.0), self.share.min(1.0));
        let mut after = Rays::new(step.position, step.direction);
        after.length = rays.length + length;
        let position = StepCurves::between(rays, &after).position(t);
        let direction = step.direction_at(rays.direction, turn, length, t);
        let mut rest = length;
        for (source, _) in round_fields(medium, active) {
            let [level, rate] = source.level(position, direction);
            let to_this = -level * approximate_recip(rate);
            rest = to_this.abs().simd_lt(rest.abs()).select(to_this, rest);
        }
        // What is left is short enough to be straight, with the turn added at its end.
        let (turn, cut) = (turn.lerp(step.last_turn, t), length.mul_add(t, rest));
        self.is_sure &= !passes | rest.abs().simd_lt(cut * 0.02);
        step.position = V3::select(passes, position.add_scaled(direction, rest), step.position);
        step.direction = V3::select(passes, direction.add_scaled(turn, rest).renormalize(), step.direction);
        passes.select(cut, length)
    }
}

/// Where a cubic falls through zero, from its control points.
#[inline(always)]
fn root<S: Simd>([a, b, c, d]: [F<S>; 4]) -> F<S> {
    let (linear, square) = ((b - a) * 3.0, ((a - b) + (c - b)) * 3.0);
    let cube = (b - c).mul_add(3.0, d - a);
    // From the end, where a step that was nearly aimed has its root.
    let mut t = splat(a.simd, 1.0);
    for _ in 0..3 {
        let value = cube.mul_add(t, square).mul_add(t, linear).mul_add(t, a);
        let rate = (cube * 3.0).mul_add(t, square + square).mul_add(t, linear);
        t = value.mul_add(-approximate_recip(rate.min(-1e-30)), t).max(0.0).min(1.0);
    }
    t
}
