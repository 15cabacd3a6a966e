use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Convex, Separation, horizontal_offset_from_segment};
use crate::{BodyKey, Bounds, Capsule, Frame};

#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    corner: DVec3,
    /// From `corner` to the other two.
    sides: [DVec3; 2],
    /// Out of the front, from which the corners run clockwise.
    normal: DVec3,
    is_two_sided: bool,
    pub body: BodyKey,
}

impl Triangle {
    /// `None` if it has no area, or a NaN.
    #[inline(always)]
    pub fn new([a, b, c]: [DVec3; 3], is_two_sided: bool, body: BodyKey) -> Option<Self> {
        let sides = [b - a, c - a];
        let normal = sides[1].cross(sides[0]);
        let size = normal.length();
        (size > 1e-18).then(|| Self { corner: a, sides, normal: normal * (1.0 / size), is_two_sided, body })
    }

    #[inline]
    pub fn bounds([a, b, c]: [DVec3; 3]) -> Bounds {
        Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    #[inline(always)]
    pub fn corners(&self) -> [DVec3; 3] {
        [self.corner, self.corner + self.sides[0], self.corner + self.sides[1]]
    }

    #[must_use]
    pub fn in_frame(&self, frame: &Frame) -> Self {
        let (sides, normal) = (self.sides.map(|side| frame.vector_to_local(side)), frame.vector_to_local(self.normal));
        Self { corner: frame.to_local(self.corner), sides, normal, ..*self }
    }

    /// The least and greatest height of the axis over its plane.
    #[inline(always)]
    fn heights(&self, capsule: &Capsule) -> (f64, f64) {
        let low = self.normal.dot(capsule.low - self.corner);
        let high = low + self.normal.y * capsule.length;
        if low < high { (low, high) } else { (high, low) }
    }

    fn horizontal_offset_to(&self, xz: DVec2) -> DVec2 {
        let (point, [u, v]) = (xz - self.corner.xz(), self.sides.map(|side| side.xz()));
        let edges = [(u, point), (v - u, point - u), (-v, point - v)];
        let is_within = |(along, point): (DVec2, DVec2)| along.perp_dot(point) * self.normal.y > 0.0;
        if self.normal.y.abs() > 1e-9 && edges.into_iter().all(is_within) {
            return DVec2::ZERO;
        }
        let [a, b, c] = edges.map(|(along, point)| horizontal_offset_from_segment(along, point));
        let shorter = |a: DVec2, b: DVec2| if b.length_squared() < a.length_squared() { b } else { a };
        shorter(shorter(a, b), c)
    }
}

/// From the nearest point of the triangle 0, `u`, `v` to `point`, with a bit for each corner that it lies between.
/// `None` if it lies within the face.
#[inline(always)]
pub(super) fn offset_from_edges([u, v]: [DVec3; 2], point: DVec3) -> Option<(DVec3, u8)> {
    let (uu, uv, vv, pu, pv) = (u.dot(u), u.dot(v), v.dot(v), point.dot(u), point.dot(v));
    // The weights of the point's projection, times `area`.
    let (area, of_u, of_v) = (uu * vv - uv * uv, vv * pu - uv * pv, uu * pv - uv * pu);
    // How far it is along the third edge from each end, times that edge's length.
    let (from_u, from_v) = (pv - pu - uv + uu, pu - pv - uv + vv);
    if of_u > 0.0 && of_v > 0.0 && of_u + of_v < area {
        None
    } else if of_v <= 0.0 && pu > 0.0 && pu < uu {
        Some((point - u * (pu / uu), 0b011))
    } else if of_u <= 0.0 && pv > 0.0 && pv < vv {
        Some((point - v * (pv / vv), 0b101))
    } else if of_u + of_v >= area && from_u > 0.0 && from_v > 0.0 {
        Some((point - u - (v - u) * (from_u / (from_u + from_v)), 0b110))
    } else if pu >= uu && from_u <= 0.0 {
        Some((point - u, 0b010))
    } else if pv >= vv && from_v <= 0.0 {
        Some((point - v, 0b100))
    } else {
        (pu <= 0.0 && pv <= 0.0).then_some((point, 0b001))
    }
}

impl Convex for Triangle {
    #[inline(always)]
    fn separation(&self, capsule: &Capsule) -> Option<Separation> {
        let offset_to = |point: DVec3| {
            let point = point - self.corner;
            offset_from_edges(self.sides, point).map_or_else(|| self.normal * self.normal.dot(point), |found| found.0)
        };
        Separation::to_axis(capsule, offset_to, |xz| self.horizontal_offset_to(xz))
    }

    /// Never over an edge, where a mesh has another triangle.
    fn penetration(&self, capsule: &Capsule) -> Separation {
        let (least, greatest) = self.heights(capsule);
        Separation { distance: least, normal: self.normal }
            .shallower(Separation { distance: -greatest, normal: -self.normal })
    }

    #[inline(always)]
    fn min_fraction(&self, capsule: &Capsule, motion: DVec3) -> Option<f64> {
        let ((least, greatest), rise) = (self.heights(capsule), self.normal.dot(motion));
        if least > capsule.radius {
            (rise < 0.0).then(|| (capsule.radius - least) / rise)
        } else if greatest < -capsule.radius {
            (rise > 0.0 && self.is_two_sided).then(|| (-capsule.radius - greatest) / rise)
        } else {
            Some(0.0)
        }
    }

    #[inline(always)]
    fn accepts_normal(&self, normal: DVec3) -> bool {
        self.is_two_sided || normal.dot(self.normal) > -1e-6
    }
}
