//! Any convex form under any transform, known only by its furthest point in each direction.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use super::triangle::offset_from_rim;
use super::{Gap, offset_from_segment};
use crate::{Bounds, Capsule};

/// The first three have a radius or half side of 1.
#[derive(Clone, Debug)]
pub enum Form {
    Cube,
    Cylinder,
    /// Round the segment from `-reach` to `reach` on Y.
    Capsule {
        reach: f64,
    },
    /// The convex hull of at least one point.
    Hull(Arc<[DVec3]>),
}

#[derive(Clone, Debug)]
pub struct Posed {
    pub form: Form,
    pub frame: DAffine3,
}

impl Posed {
    pub fn bounds(&self) -> Bounds {
        let corner = |sign: f64| DVec3::from(DVec3::AXES.map(|axis| self.furthest(axis * sign).dot(axis)));
        Bounds { min: corner(-1.0), max: corner(1.0) }
    }

    fn furthest(&self, direction: DVec3) -> DVec3 {
        let way = self.frame.matrix3.transpose() * direction;
        let sides = way.map(|part| if part < 0.0 { -1.0 } else { 1.0 });
        self.frame.transform_point3(match &self.form {
            Form::Cube => sides,
            Form::Cylinder => way.with_y(0.0).normalize_or_zero().with_y(sides.y),
            Form::Capsule { reach } => way.normalize_or_zero() + DVec3::Y * (sides.y * reach),
            Form::Hull(points) => {
                let further = |best: (f64, DVec3), &point: &DVec3| {
                    if point.dot(way) > best.0 { (point.dot(way), point) } else { best }
                };
                points.iter().fold((f64::NEG_INFINITY, points[0]), further).1
            }
        })
    }

    /// Of all the offsets from a point of this to a point of the axis, the one that goes least far in a direction.
    fn least_offset(&self, capsule: &Capsule, direction: DVec3) -> DVec3 {
        capsule.end_towards(-direction) - self.furthest(direction)
    }

    /// The method of Gilbert, Johnson and Keerthi. The offsets are a convex set, and a simplex within it closes in on
    /// the shortest.
    pub fn gap(&self, capsule: &Capsule) -> Option<Gap> {
        let mut shortest = self.least_offset(capsule, capsule.center() - self.frame.translation);
        let mut simplex = Simplex { corners: [shortest; 3], count: 1 };
        let mut is_apart = false;
        for _ in 0..64 {
            let (next, square) = (self.least_offset(capsule, shortest), shortest.length_squared());
            is_apart |= shortest.dot(next) > 0.0;
            if square - shortest.dot(next) <= 1e-10 * square {
                break;
            }
            match simplex.take(next) {
                Some(shorter) if shorter.length_squared() < square => shortest = shorter,
                // A flat simplex can seem to hold the origin, when a plane has been found between the two.
                None if !is_apart => return None,
                _ => break,
            }
        }
        Gap::of(shortest)
    }

    /// The best of the ways out that are found by starting along its faces' normals and the world's axes. From just
    /// outside along any direction, the gap's normal is a way that is no longer.
    pub fn way_out(&self, capsule: &Capsule) -> Gap {
        let along = |normal: DVec3| Gap { distance: self.least_offset(capsule, normal).dot(normal), normal };
        let improved = |way: Gap| {
            let gap = self.gap(&capsule.moved(way.normal * (1e-3 - way.distance)));
            gap.map_or(way, |gap| way.shallower(along(gap.normal)))
        };
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = self.frame.matrix3;
        let outwards = capsule.center() - self.frame.translation;
        let starts = [y.cross(z), z.cross(x), x.cross(y), DVec3::X, DVec3::Y, DVec3::Z, outwards];
        let starts = starts.into_iter().filter_map(DVec3::try_normalize).flat_map(|start| [start, -start]);
        let best = starts.map(|start| improved(improved(along(start)))).fold(along(DVec3::Y), Gap::shallower);
        (0..8).fold(best, |best, _| improved(best))
    }
}

struct Simplex {
    corners: [DVec3; 3],
    count: usize,
}

impl Simplex {
    /// Adds a corner, keeps those round the point nearest the origin, and returns that point. `None` if the origin is
    /// inside.
    fn take(&mut self, new: DVec3) -> Option<DVec3> {
        let [a, b, c] = self.corners;
        let (nearest, simplex) = match self.count {
            1 => (-offset_from_segment(a - new, -new), Self { corners: [new, a, a], count: 2 }),
            2 => Self::of_triangle([new, a, b]),
            _ => {
                let sees_origin = |&[a, b, other]: &[DVec3; 3]| {
                    let normal = (a - new).cross(b - new);
                    normal.dot(new) * normal.dot(other - new) >= 0.0
                };
                let faces = [[a, b, c], [b, c, a], [c, a, b]].into_iter().filter(sees_origin);
                let nearest = faces.map(|[a, b, _]| Self::of_triangle([new, a, b]));
                nearest.min_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()))?
            }
        };
        *self = simplex;
        Some(nearest)
    }

    fn of_triangle(corners: [DVec3; 3]) -> (DVec3, Self) {
        let (first, sides) = (corners[0], [corners[1] - corners[0], corners[2] - corners[0]]);
        let (offset, kept) = offset_from_rim(sides, -first).unwrap_or_else(|| {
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
