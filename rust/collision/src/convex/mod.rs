//! The convex shapes that every collider is made of, and the tests of a capsule against one.

mod gjk;
mod primitive;
mod triangle;

pub use gjk::{GjkShape, Support};
use glam::{DVec2, DVec3, Vec3Swizzles};
pub use primitive::Primitive;
pub use triangle::Triangle;

use crate::{Capsule, at_height};

/// A sweep ends this near to touching, in metres.
const CONTACT_TOLERANCE: f64 = 1e-7;
/// Nearer than this, rounding decides the direction from a convex shape to the axis.
const MIN_DISTANCE: f64 = 1e-9;

/// Between a convex shape and a capsule's axis.
#[derive(Clone, Copy, Debug)]
pub struct Separation {
    /// Negative for the depth of an axis that is inside.
    pub distance: f64,
    /// A unit vector, towards the axis.
    pub normal: DVec3,
}

impl Separation {
    #[inline(always)]
    fn of(offset: DVec3) -> Option<Self> {
        let distance = offset.length();
        (distance > MIN_DISTANCE).then(|| Self { distance, normal: offset * (1.0 / distance) })
    }

    /// The distance from a convex shape is convex along the axis. So it is least at the lower end if it grows upwards
    /// there, and at the upper end if it grows downwards there. Otherwise the shortest offset is horizontal, and is
    /// found in the XZ plane.
    #[inline(always)]
    fn to_axis(
        capsule: &Capsule,
        offset_to: impl Fn(DVec3) -> DVec3,
        horizontal_offset_to: impl FnOnce(DVec2) -> DVec2,
    ) -> Option<Self> {
        let low = offset_to(capsule.low);
        if low.y >= 0.0 || capsule.length == 0.0 {
            return Self::of(low);
        }
        let high = offset_to(capsule.high());
        Self::of(if high.y <= 0.0 { high } else { at_height(horizontal_offset_to(capsule.low.xz()), 0.0) })
    }

    /// The one that needs the shorter move, or else the first.
    fn shallower(self, other: Self) -> Self {
        if other.distance > self.distance { other } else { self }
    }
}

pub trait Convex {
    /// `None` if the axis is inside.
    fn separation(&self, capsule: &Capsule) -> Option<Separation>;

    /// The shortest way out, for an axis that is inside.
    fn penetration(&self, capsule: &Capsule) -> Separation;

    /// A quick lower bound on the fraction of a motion that is free, or `None` if they never touch.
    #[inline(always)]
    fn min_fraction(&self, _capsule: &Capsule, _motion: DVec3) -> Option<f64> {
        Some(0.0)
    }

    /// Whether a contact with this normal counts.
    #[inline(always)]
    fn accepts_normal(&self, _normal: DVec3) -> bool {
        true
    }

    /// The depth and normal, if they overlap.
    #[inline(always)]
    fn contact(&self, capsule: &Capsule) -> Option<(f64, DVec3)> {
        self.min_fraction(capsule, DVec3::ZERO)?;
        let separation = self.separation(capsule).unwrap_or_else(|| self.penetration(capsule));
        (separation.distance < capsule.radius && self.accepts_normal(separation.normal))
            .then_some((capsule.radius - separation.distance, separation.normal))
    }

    /// The free fraction of a motion, if it is at most `limit`, and the normal there.
    ///
    /// The distance is convex along the motion, so Newton's method never passes its first root, and a distance that has
    /// stopped falling never falls again. `limit` only cuts the same sequence short: it changes no bits.
    #[inline(always)]
    fn sweep(&self, capsule: &Capsule, motion: DVec3, limit: f64, start_inside: StartInside) -> Option<(f64, DVec3)> {
        let mut fraction = self.min_fraction(capsule, motion)?;
        let mut normal = DVec3::ZERO;
        for _ in 0..48 {
            if fraction > limit {
                return None;
            }
            let there = capsule.moved(motion * fraction);
            let separation = match self.separation(&there) {
                Some(separation) => separation,
                None if normal != DVec3::ZERO => break,
                None if fraction == 0.0 && start_inside == StartInside::Ignore => return None,
                None => self.penetration(&there),
            };
            let (closing, clear) = (-separation.normal.dot(motion), separation.distance - capsule.radius);
            normal = separation.normal;
            if closing <= 1e-12 {
                return None;
            } else if clear < CONTACT_TOLERANCE {
                break;
            }
            fraction += clear / closing;
        }
        (fraction <= limit && self.accepts_normal(normal)).then_some((fraction, normal))
    }

    /// Where a capsule touches it, given the normal there.
    fn contact_point(&self, capsule: &Capsule, normal: DVec3) -> DVec3 {
        if normal.y.abs() >= 1e-6 || capsule.length == 0.0 {
            return capsule.end_towards(-normal) - normal * capsule.radius;
        }
        // The side touches. Newton's method finds the lowest point of it that does.
        let mut point = capsule.low - normal * capsule.radius;
        let (mut best, mut nearest) = (point, f64::INFINITY);
        for _ in 0..16 {
            let Some(separation) = self.separation(&Capsule::sphere(point, 0.0)) else { return point };
            if separation.distance >= nearest {
                break;
            }
            (best, nearest) = (point, separation.distance);
            if separation.distance < 1e-6 || separation.normal.y > -1e-6 {
                break;
            }
            point.y = (point.y - separation.distance / separation.normal.y).min(capsule.high().y);
        }
        best
    }
}

/// What a convex shape does to a sweep that starts with its axis inside.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StartInside {
    Hit,
    Ignore,
}

/// From the nearest point of the segment `0..along` to `point`.
#[inline(always)]
fn offset_from_segment(along: DVec3, point: DVec3) -> DVec3 {
    let (projection, length_squared) = (point.dot(along), along.length_squared());
    if projection <= 0.0 {
        point
    } else {
        point - along * if projection >= length_squared { 1.0 } else { projection / length_squared }
    }
}

/// The same in the XZ plane.
#[inline(always)]
fn horizontal_offset_from_segment(along: DVec2, point: DVec2) -> DVec2 {
    offset_from_segment(at_height(along, 0.0), at_height(point, 0.0)).xz()
}
