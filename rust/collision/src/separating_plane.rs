use glam::DVec3;

use crate::Capsule;

/// A plane that has a piece wholly behind it. It settles most of a step's queries about that piece with no branch to
/// guess, and never changes an answer.
#[derive(Clone, Copy)]
pub struct Fence {
    normal: DVec3,
    offset: f64,
}

impl Fence {
    /// For a triangle: square to the line from the nearest point of its rim to a viewpoint.
    #[inline(always)]
    pub fn of_triangle([a, b, c]: [DVec3; 3], viewpoint: DVec3) -> Self {
        let from_edge = |start: DVec3, end: DVec3| {
            let (along, point) = (end - start, viewpoint - start);
            let offset = point - along * least(greatest(point.dot(along) / along.length_squared(), 0.0), 1.0);
            (offset, offset.length_squared())
        };
        let nearer = |a: (DVec3, f64), b: (DVec3, f64)| std::hint::select_unpredictable(a.1 < b.1, a, b);
        let (offset, square) = nearer(nearer(from_edge(a, b), from_edge(b, c)), from_edge(c, a));
        // On the rim it is NaN, and keeps nothing off.
        let normal = offset * (1.0 / square.sqrt());
        Self { normal, offset: greatest(greatest(normal.dot(a), normal.dot(b)), normal.dot(c)) + 1e-6 }
    }

    /// Whether a capsule stays in front of it for the whole of a motion.
    #[inline(always)]
    pub fn keeps_off(&self, capsule: &Capsule, motion: DVec3) -> bool {
        let nearest = least(self.normal.y * capsule.length, 0.0) + least(self.normal.dot(motion), 0.0);
        self.normal.dot(capsule.low) + nearest - self.offset > capsule.radius
    }
}

// One instruction each, where `min` and `max` take several to look after NaN.

#[inline(always)]
fn least(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greatest(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
