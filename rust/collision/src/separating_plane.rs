use glam::DVec3;

use crate::Capsule;

/// A plane with a triangle wholly behind it. It rejects the triangle in most of a step's queries with no branch to
/// mispredict, and never changes an answer.
#[derive(Clone, Copy)]
pub struct SeparatingPlane {
    normal: DVec3,
    offset: f64,
}

impl SeparatingPlane {
    /// Perpendicular to the line from `viewpoint` to the nearest point on the triangle's edges.
    #[inline(always)]
    pub fn from_triangle([a, b, c]: [DVec3; 3], viewpoint: DVec3) -> Self {
        let from_edge = |start: DVec3, end: DVec3| {
            let (along, point) = (end - start, viewpoint - start);
            let offset = point - along * fast_min(fast_max(point.dot(along) / along.length_squared(), 0.0), 1.0);
            (offset, offset.length_squared())
        };
        let nearer = |a: (DVec3, f64), b: (DVec3, f64)| std::hint::select_unpredictable(a.1 < b.1, a, b);
        let (offset, distance_squared) = nearer(nearer(from_edge(a, b), from_edge(b, c)), from_edge(c, a));
        // For a viewpoint on an edge this is NaN, and the plane separates nothing.
        let normal = offset * (1.0 / distance_squared.sqrt());
        Self { normal, offset: fast_max(fast_max(normal.dot(a), normal.dot(b)), normal.dot(c)) + 1e-6 }
    }

    /// Whether a capsule stays in front of it for the whole of a motion.
    #[inline(always)]
    pub fn separates(&self, capsule: &Capsule, motion: DVec3) -> bool {
        let nearest = fast_min(self.normal.y * capsule.length, 0.0) + fast_min(self.normal.dot(motion), 0.0);
        self.normal.dot(capsule.low) + nearest - self.offset > capsule.radius
    }
}

// One instruction each, where `min` and `max` take several to handle NaN.

#[inline(always)]
fn fast_min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn fast_max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
