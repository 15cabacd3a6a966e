//! One step of the classical Runge–Kutta–Nyström method. Its two middle stages are at one point, so it reads the fields
//! three times where Runge–Kutta would read them four.

use fearless_simd::prelude::*;
use geodesic_simd::{F, Mask, V3, splat};

use super::active_fields::ActiveFields;
use crate::field_octree::Cell;
use crate::medium::Medium;
use crate::rays::Rays;

pub struct Step<S: Simd> {
    pub position: V3<S>,
    pub residue: V3<S>,
    pub direction: V3<S>,
    /// An estimate of the error in its turn, in radians.
    pub error: F<S>,
    /// At its middle.
    pub curvature: F<S>,
    /// At its end.
    pub last_turn: V3<S>,
}

/// The bend `a` of some fields.
pub trait Bend<S: Simd> {
    /// At the sum of two points, which is not rounded until it is measured from a field's centre.
    fn at(&self, point: [V3<S>; 2], direction: V3<S>) -> V3<S>;

    /// Whether it depends on direction.
    fn has_spin(&self) -> bool;
}

impl<S: Simd> Bend<S> for (&Medium, &ActiveFields, Option<&Cell>) {
    #[inline(always)]
    fn at(&self, point: [V3<S>; 2], direction: V3<S>) -> V3<S> {
        self.1.bend(self.0, self.2, point, direction)
    }

    #[inline(always)]
    fn has_spin(&self) -> bool {
        self.1.has_spin(self.0)
    }
}

/// `dd/ds = a − (a·d) d`
#[inline(always)]
pub fn turning_rate<S: Simd>(bend: V3<S>, direction: V3<S>) -> V3<S> {
    bend.add_scaled(direction, -bend.dot(direction))
}

impl<S: Simd> Step<S> {
    /// `k1` is the turn at its start.
    #[inline(always)]
    pub fn take(
        medium: &Medium,
        active: &ActiveFields,
        cell: Option<&Cell>,
        rays: &Rays<S>,
        k1: V3<S>,
        h: F<S>,
    ) -> Self {
        let (p, residue, d1) = (rays.position, rays.residue, rays.direction);
        if active.acting.is_empty() && cell.is_none() {
            let zero = splat(h.simd, 0.0);
            return Self {
                position: p.add_scaled(d1, h),
                residue,
                direction: d1,
                error: zero,
                curvature: zero,
                last_turn: k1,
            };
        }
        Self::by(&(medium, active, cell), rays, k1, h)
    }

    #[inline(always)]
    pub fn by(fields: &impl Bend<S>, rays: &Rays<S>, k1: V3<S>, h: F<S>) -> Self {
        let (p, residue, d1) = (rays.position, rays.residue, rays.direction);
        let (half, sixth) = (h * 0.5, h * (1.0 / 6.0));
        let (middle, d2) = ([p, residue.add_scaled(d1.add_scaled(k1, h * 0.25), half)], d1.add_scaled(k1, half));
        let mut bend = fields.at(middle, d2);
        let k2 = turning_rate(bend, d2);
        let d3 = d1.add_scaled(k2, half);
        if fields.has_spin() {
            bend = fields.at(middle, d3);
        }
        let k3 = turning_rate(bend, d3);
        let d4 = d1.add_scaled(k3, h);
        let k4 = turning_rate(fields.at([p, residue.add_scaled(d1.add_scaled(k3, half), h)], d4), d4);
        let (ends, middles) = (k1 + k4, k2 + k3);
        let moved = residue.add_scaled(d1.add_scaled(k1 + middles, sixth), h);
        let position = p + moved;
        Self {
            position,
            residue: moved - (position - p),
            direction: d1.add_scaled(ends + middles + middles, sixth).renormalize(),
            // Simpson's rule less the midpoint rule: far above the true error in a smooth field, and near it at a kink.
            error: (ends - middles).rough_length() * sixth,
            curvature: middles.rough_length() * 0.5,
            last_turn: k4,
        }
    }

    /// At a share `t` of it, by the cubic that has the right turn at both ends.
    #[inline(always)]
    pub fn direction_at(&self, d1: V3<S>, k1: V3<S>, h: F<S>, t: F<S>) -> V3<S> {
        let (first, last, change) = (k1 * h, self.last_turn * h, self.direction - d1);
        let twist = (first - change) + (last - change);
        d1.add_scaled(first.add_scaled((change - first - twist).add_scaled(twist, t), t), t).renormalize()
    }
}

impl<S: Simd> Rays<S> {
    /// Moves some of them to the end of a step of this length.
    #[inline(always)]
    pub(super) fn go(&mut self, moving: Mask<S>, step: &Step<S>, length: F<S>) {
        self.position = V3::select(moving, step.position, self.position);
        self.direction = V3::select(moving, step.direction, self.direction);
        self.length = moving.select(self.length + length, self.length);
        self.residue = V3::select(moving, step.residue, self.residue);
    }
}
