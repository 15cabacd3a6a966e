//! The convex pieces that every shape is made of, and how a capsule meets one.

mod gjk;
mod solid;
mod triangle;

pub use gjk::{Form, Posed};
use glam::{DVec2, DVec3, Vec3Swizzles};
pub use solid::Solid;
pub use triangle::Triangle;

use crate::{Capsule, at_height};

/// A sweep ends this near to touching, in metres.
const TOUCHING: f64 = 1e-7;
/// Nearer than this, rounding decides the direction from a piece to the axis.
const NO_DISTANCE: f64 = 1e-9;

/// Between a piece and a capsule's axis.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// Negative for the depth of an axis that is inside.
    pub distance: f64,
    /// A unit vector, towards the axis.
    pub normal: DVec3,
}

impl Gap {
    #[inline(always)]
    fn of(offset: DVec3) -> Option<Self> {
        let distance = offset.length();
        (distance > NO_DISTANCE).then(|| Self { distance, normal: offset * (1.0 / distance) })
    }

    /// The distance from a convex piece is convex along the axis. So it is least at the lower end if it grows upwards
    /// there, at the upper end if it grows downwards there, and otherwise the gap is level and is seen on the map.
    #[inline(always)]
    fn to_axis(
        capsule: &Capsule,
        offset_to: impl Fn(DVec3) -> DVec3,
        level_offset_to: impl FnOnce(DVec2) -> DVec2,
    ) -> Option<Self> {
        let low = offset_to(capsule.low);
        if low.y >= 0.0 || capsule.length == 0.0 {
            return Self::of(low);
        }
        let high = offset_to(capsule.high());
        Self::of(if high.y <= 0.0 { high } else { at_height(level_offset_to(capsule.low.xz()), 0.0) })
    }

    /// The one that needs the shorter move, or else the first.
    fn shallower(self, other: Self) -> Self {
        if other.distance > self.distance { other } else { self }
    }
}

pub trait Piece {
    /// `None` if the axis is inside.
    fn gap(&self, capsule: &Capsule) -> Option<Gap>;

    /// For an axis that is inside.
    fn way_out(&self, capsule: &Capsule) -> Gap;

    /// A quick lower bound on the share of a motion that is free, or `None` if they never touch.
    #[inline(always)]
    fn earliest(&self, _capsule: &Capsule, _motion: DVec3) -> Option<f64> {
        Some(0.0)
    }

    /// Whether a contact with this normal counts.
    #[inline(always)]
    fn faces(&self, _normal: DVec3) -> bool {
        true
    }

    /// The depth and normal, if they overlap.
    #[inline(always)]
    fn contact(&self, capsule: &Capsule) -> Option<(f64, DVec3)> {
        self.earliest(capsule, DVec3::ZERO)?;
        let gap = self.gap(capsule).unwrap_or_else(|| self.way_out(capsule));
        (gap.distance < capsule.radius && self.faces(gap.normal)).then_some((capsule.radius - gap.distance, gap.normal))
    }

    /// The free share of a motion, if it is at most `limit`, and the normal there.
    ///
    /// The gap is convex along the motion, so Newton's method never passes its first root, and a gap that has stopped
    /// closing never closes again. `limit` only cuts the same sequence short: it changes no bits.
    #[inline(always)]
    fn sweep(&self, capsule: &Capsule, motion: DVec3, limit: f64, inside: Inside) -> Option<(f64, DVec3)> {
        let mut fraction = self.earliest(capsule, motion)?;
        let mut normal = DVec3::ZERO;
        for _ in 0..48 {
            if fraction > limit {
                return None;
            }
            let there = capsule.moved(motion * fraction);
            let gap = match self.gap(&there) {
                Some(gap) => gap,
                None if normal != DVec3::ZERO => break,
                None if fraction == 0.0 && inside == Inside::Passes => return None,
                None => self.way_out(&there),
            };
            let (closing, clear) = (-gap.normal.dot(motion), gap.distance - capsule.radius);
            normal = gap.normal;
            if closing <= 1e-12 {
                return None;
            } else if clear < TOUCHING {
                break;
            }
            fraction += clear / closing;
        }
        (fraction <= limit && self.faces(normal)).then_some((fraction, normal))
    }

    /// Where a capsule touches it, given the normal there.
    fn touch_point(&self, capsule: &Capsule, normal: DVec3) -> DVec3 {
        if normal.y.abs() >= 1e-6 || capsule.length == 0.0 {
            return capsule.end_towards(-normal) - normal * capsule.radius;
        }
        // The side touches. Newton's method finds the lowest point of it that does.
        let mut point = capsule.low - normal * capsule.radius;
        let (mut best, mut nearest) = (point, f64::INFINITY);
        for _ in 0..16 {
            let Some(gap) = self.gap(&Capsule::ball(point, 0.0)) else { return point };
            if gap.distance >= nearest {
                break;
            }
            (best, nearest) = (point, gap.distance);
            if gap.distance < 1e-6 || gap.normal.y > -1e-6 {
                break;
            }
            point.y = (point.y - gap.distance / gap.normal.y).min(capsule.high().y);
        }
        best
    }
}

/// What a piece does to a sweep that starts with its axis inside.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inside {
    Stops,
    Passes,
}

/// From the nearest point of the segment `0..along` to `point`.
#[inline(always)]
fn offset_from_segment(along: DVec3, point: DVec3) -> DVec3 {
    let (reach, whole) = (point.dot(along), along.length_squared());
    if reach <= 0.0 { point } else { point - along * if reach >= whole { 1.0 } else { reach / whole } }
}

/// The same on the map.
#[inline(always)]
fn level_offset_from_segment(along: DVec2, point: DVec2) -> DVec2 {
    offset_from_segment(at_height(along, 0.0), at_height(point, 0.0)).xz()
}
