//! Any convex shape under any transform, known only by its support function: its furthest point in each direction.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use super::triangle::offset_from_edges;
use super::{Separation, offset_from_segment};
use crate::{Bounds, Capsule};

/// The first three have a radius or half side of 1.
#[derive(Clone, Debug)]
pub enum Support {
    Cube,
    Cylinder,
    /// Around the segment from `-half_height` to `half_height` on Y.
    Capsule {
        half_height: f64,
    },
    /// The convex hull of at least one point.
    Hull(Arc<[DVec3]>),
}

#[derive(Clone, Debug)]
pub struct GjkShape {
    pub support: Support,
    pub frame: DAffine3,
}

impl GjkShape {
    pub fn bounds(&self) -> Bounds {
        let corner = |sign: f64| DVec3::from(DVec3::AXES.map(|axis| self.support_point(axis * sign).dot(axis)));
        Bounds { min: corner(-1.0), max: corner(1.0) }
    }

    fn support_point(&self, direction: DVec3) -> DVec3 {
        let way = self.frame.matrix3.transpose() * direction;
        let sides = way.map(|component| if component < 0.0 { -1.0 } else { 1.0 });
        self.frame.transform_point3(match &self.support {
            Support::Cube => sides,
            Support::Cylinder => way.with_y(0.0).normalize_or_zero().with_y(sides.y),
            Support::Capsule { half_height } => way.normalize_or_zero() + DVec3::Y * (sides.y * half_height),
            Support::Hull(points) => {
                let further = |best: (f64, DVec3), &point: &DVec3| {
                    if point.dot(way) > best.0 { (point.dot(way), point) } else { best }
                };
                points.iter().fold((f64::NEG_INFINITY, points[0]), further).1
            }
        })
    }

    /// The support point of the Minkowski difference: of all the offsets from a point of this shape to a point of the
    /// axis, the one that goes least far in a direction.
    fn minkowski_support(&self, capsule: &Capsule, direction: DVec3) -> DVec3 {
        capsule.end_towards(-direction) - self.support_point(direction)
    }

    /// The Gilbert-Johnson-Keerthi algorithm. The offsets are a convex set, and a simplex within it converges on the
    /// shortest.
    pub fn separation(&self, capsule: &Capsule) -> Option<Separation> {
        let mut shortest = self.minkowski_support(capsule, capsule.center() - self.frame.translation);
        let mut simplex = Simplex { corners: [shortest; 3], count: 1 };
        let mut is_apart = false;
        for _ in 0..64 {
            let (next, length_squared) = (self.minkowski_support(capsule, shortest), shortest.length_squared());
            is_apart |= shortest.dot(next) > 0.0;
            if length_squared - shortest.dot(next) <= 1e-10 * length_squared {
                break;
            }
            match simplex.add_point(next) {
                Some(shorter) if shorter.length_squared() < length_squared => shortest = shorter,
                // A flat simplex can seem to hold the origin, when a plane has been found between the two.
                None if !is_apart => return None,
                _ => break,
            }
        }
        Separation::of(shortest)
    }

    /// The shallowest penetration that is found by starting along the face normals and the world's axes. From just
    /// outside along any direction, the separation's normal gives a penetration that is no deeper.
    pub fn penetration(&self, capsule: &Capsule) -> Separation {
        let along =
            |normal: DVec3| Separation { distance: self.minkowski_support(capsule, normal).dot(normal), normal };
        let improved = |way: Separation| {
            let separation = self.separation(&capsule.moved(way.normal * (1e-3 - way.distance)));
            separation.map_or(way, |separation| way.shallower(along(separation.normal)))
        };
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = self.frame.matrix3;
        let outwards = capsule.center() - self.frame.translation;
        let starts = [y.cross(z), z.cross(x), x.cross(y), DVec3::X, DVec3::Y, DVec3::Z, outwards];
        let starts = starts.into_iter().filter_map(DVec3::try_normalize).flat_map(|start| [start, -start]);
        let best = starts.map(|start| improved(improved(along(start)))).fold(along(DVec3::Y), Separation::shallower);
        (0..8).fold(best, |best, _| improved(best))
    }
}

struct Simplex {
    corners: [DVec3; 3],
    count: usize,
}

impl Simplex {
    /// Adds a corner, keeps those around the point nearest the origin, and returns that point. `None` if the origin is
    /// inside.
    fn add_point(&mut self, new: DVec3) -> Option<DVec3> {
        let [a, b, c] = self.corners;
        let (nearest, simplex) = match self.count {
            1 => (-offset_from_segment(a - new, -new), Self { corners: [new, a, a], count: 2 }),
            2 => Self::from_triangle([new, a, b]),
            _ => {
                let sees_origin = |&[a, b, other]: &[DVec3; 3]| {
                    let normal = (a - new).cross(b - new);
                    normal.dot(new) * normal.dot(other - new) >= 0.0
                };
                let faces = [[a, b, c], [b, c, a], [c, a, b]].into_iter().filter(sees_origin);
                let nearest = faces.map(|[a, b, _]| Self::from_triangle([new, a, b]));
                nearest.min_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()))?
            }
        };
        *self = simplex;
        Some(nearest)
    }

    fn from_triangle(corners: [DVec3; 3]) -> (DVec3, Self) {
        let (first, sides) = (corners[0], [corners[1] - corners[0], corners[2] - corners[0]]);
        let (offset, kept) = offset_from_edges(sides, -first).unwrap_or_else(|| {
            let normal = sides[0].cross(sides[1]).try_normalize();
            normal.map_or((-first, 0b001), |normal| (normal * -normal.dot(first), 0b111))
        });
        let mut simplex = Self { corners, count: 0 };
        for index in (0..3).filter(|index| kept & 1 << index != 0) {
            simplex.corners[simplex.count] = corners[index];
            simplex.count += 1;
        }
        (-offset, simplex)
    }
}
