//! What orbit steps must keep clear of: geometry, and the other fields.

use fearless_simd::prelude::*;
use geodesic_geometry::Aabb3;
use geodesic_simd::{F, Mask, V3, approximate_recip, rsqrt, splat};

use super::orbit::{Orbit, OrbitEnd};
use crate::field::PreparedField;
use crate::medium::Medium;
use crate::rays::Rays;

/// A step is expected to turn by this many times `u` at its start.
const EXPECTED_TURN: f32 = 0.5;

pub struct Clearance<'a> {
    pub medium: &'a Medium,
    pub hole: usize,
    /// In world metres: the hole's mass, and the radius within which there is no geometry.
    pub mass: f32,
    pub empty: f32,
    pub geometry: &'a Aabb3,
}

impl Clearance<'_> {
    #[inline(always)]
    fn others(&self) -> impl Iterator<Item = &PreparedField> {
        self.medium.tracked.iter().filter(|&&field| field != self.hole).map(|&field| self.medium.source(field))
    }

    /// A guess at how far rays can go and stay `width` from everything.
    #[inline(always)]
    pub fn room<S: Simd>(&self, rays: &Rays<S>, orbit: &Orbit<S>, width: f32) -> F<S> {
        let turn = orbit.u * EXPECTED_TURN;
        let mut room = room_beside(self.geometry, rays, width, turn).max(-orbit.distance + (self.empty - width));
        for other in self.others() {
            room = room.min(room_outside(other, rays, width, turn));
        }
        if !self.medium.untracked_bounds.is_empty() {
            room = room.min(room_beside(&self.medium.untracked_bounds, rays, width, turn));
        }
        room.min(orbit.longest(0.8 * self.mass))
    }

    /// The rays that surely did, on their way to `position`.
    #[inline(always)]
    pub fn is_clear<S: Simd>(
        &self,
        rays: &Rays<S>,
        orbit: &Orbit<S>,
        (position, end): (V3<S>, &OrbitEnd<S>),
        width: f32,
    ) -> Mask<S> {
        let (hull, furthest) = (Hull::new(rays, position, end), end.distance.max(orbit.distance));
        let mut is_clear = end.distance.simd_gt((0.7 * self.mass).max(2.0 * width))
            & (hull.gap_from(self.geometry).simd_gt(width) | furthest.simd_lt(self.empty - width));
        for other in self.others() {
            is_clear &= hull.is_outside(other, width);
        }
        if !self.medium.untracked_bounds.is_empty() {
            is_clear &= hull.gap_from(&self.medium.untracked_bounds).simd_gt(width);
        }
        is_clear
    }
}

/// A guess at how far rays can go and stay `width` to one side of a box, if they turn by about `turn`.
#[inline(always)]
fn room_beside<S: Simd>(bounds: &Aabb3, rays: &Rays<S>, width: f32, turn: F<S>) -> F<S> {
    let (V3 { x, y, z }, direction) = (rays.position, rays.direction);
    let mut room = splat(turn.simd, 0.0);
    for (axis, (place, rate)) in [(x, direction.x), (y, direction.y), (z, direction.z)].into_iter().enumerate() {
        let (above, below) = (place - bounds.max[axis], -place + bounds.min[axis]);
        room = room.max(room_before(above.max(below) - width, above.simd_gt(below).select(rate, -rate), turn));
    }
    room
}

/// The same for another field.
#[inline(always)]
fn room_outside<S: Simd>(other: &PreparedField, rays: &Rays<S>, width: f32, turn: F<S>) -> F<S> {
    let (normal, gap) = tangent_plane(other, rays.position);
    let clearance = other.clearance(other.local(rays.position)) - width;
    room_before(gap - width, normal.dot(rays.direction), turn).max(clearance * 0.9)
}

/// For a plane that is `gap` away, and which rays leave at `rate`.
#[inline(always)]
fn room_before<S: Simd>(gap: F<S>, rate: F<S>, turn: F<S>) -> F<S> {
    gap * 0.9 * approximate_recip((turn - rate).max(1e-9))
}

/// The plane that touches the sphere round a field and faces each point: its normal, and the point's height over it.
#[inline(always)]
fn tangent_plane<S: Simd>(source: &PreparedField, point: V3<S>) -> (V3<S>, F<S>) {
    let offset = point - V3::splat(point.x.simd, source.center);
    let square = offset.dot(offset).max(1e-30);
    let inverse = rsqrt(square);
    (offset * inverse, square.mul_add(inverse, -source.reach))
}

/// A step turns one way in one plane, so it lies in the triangle of its chord and the tangent at either end.
struct Hull<S: Simd> {
    ends: [V3<S>; 2],
    tips: [V3<S>; 2],
    length: F<S>,
}

impl<S: Simd> Hull<S> {
    #[inline(always)]
    fn new(from: &Rays<S>, to: V3<S>, &OrbitEnd { direction, length, .. }: &OrbitEnd<S>) -> Self {
        let tips = [from.position.add_scaled(from.direction, length), to.add_scaled(direction, -length)];
        Self { ends: [from.position, to], tips, length }
    }

    /// How far it is to one side of a box.
    #[inline(always)]
    fn gap_from(&self, bounds: &Aabb3) -> F<S> {
        let ([a, b], [c, d], mut gap) = (self.ends, self.tips, splat(self.length.simd, f32::NEG_INFINITY));
        let axes = [[a.x, b.x, c.x, d.x], [a.y, b.y, c.y, d.y], [a.z, b.z, c.z, d.z]];
        for (axis, [a, b, c, d]) in axes.into_iter().enumerate() {
            let (least, most) = (a.min(b).min(c.max(d)), a.max(b).max(c.min(d)));
            gap = gap.max((least - bounds.max[axis]).max(-most + bounds.min[axis]));
        }
        gap
    }

    #[inline(always)]
    fn is_outside(&self, other: &PreparedField, margin: f32) -> Mask<S> {
        let ([from, to], [first, last]) = (self.ends, self.tips);
        let (normal, gap) = tangent_plane(other, from);
        let rise = (first - from).dot(normal).max((last - from).dot(normal)).min((to - from).dot(normal));
        (gap + rise.min(0.0)).simd_gt(margin) | other.clearance(other.local(from)).simd_gt(self.length + margin)
    }
}
