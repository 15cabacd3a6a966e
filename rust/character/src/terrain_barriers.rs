//! The walls that terrain's rules put up: blocked cells, holes, edges, and whatever a script forbids.
//! They stop the capsule's axis.

use geodesic_collision::{Capsule, Hit, Land, LeaveOut, SpatialQueries, at_height};
use glam::{DVec2, DVec3, Vec3Swizzles};

/// How far the axis keeps from a barrier, in metres.
const MARGIN: f64 = 0.01;
/// How far down a floor is looked for, in metres.
const FLOOR_DEPTH: f64 = 1000.0;
/// The radius of the circle on which a barrier's direction is found, in metres.
const CIRCLE: f64 = 0.02;
const MOST_SAMPLES: f64 = 4096.0;

#[derive(Clone, Copy)]
pub struct Barriers<'a> {
    pub land: Land<'a>,
    /// What the queries go back to leaving out, after one about floors.
    pub left_out: LeaveOut,
    radius: f64,
    /// Of the top of the axis above the feet. A surface that is higher is a roof.
    head: f64,
    /// Holes and edges stop only one who is on the terrain.
    pub stop_at_holes: bool,
}

impl<'a> Barriers<'a> {
    #[inline]
    pub fn new(land: Land<'a>, capsule: &Capsule, stop_at_holes: bool) -> Self {
        let (radius, head) = (capsule.radius, capsule.radius + capsule.length);
        Self { land, left_out: LeaveOut::Nothing, radius, head, stop_at_holes }
    }

    /// Whether feet may be here. Scripts see positions as `f32`, so that is what is judged.
    #[inline]
    pub fn allow(&self, queries: &mut impl SpatialQueries, feet: DVec3) -> bool {
        let feet = feet.as_vec3().as_dvec3();
        let is_over_ground =
            !self.stop_at_holes || self.land.is_empty() || self.land.has_surface_below(feet + DVec3::Y * self.head);
        !self.land.is_blocked(feet) && (is_over_ground || self.has_floor(queries, feet, LeaveOut::Terrain))
    }

    /// Whether anything is below. It looks with a ball, so that a crack between two floors is no wall.
    #[cold]
    pub fn has_floor(&self, queries: &mut impl SpatialQueries, feet: DVec3, left_out: LeaveOut) -> bool {
        queries.leave_out(left_out);
        let is_found = has_solid_below(queries, &Capsule::ball(feet + DVec3::Y * self.radius, self.radius * 0.5));
        queries.leave_out(self.left_out);
        is_found
    }

    /// The barrier that comes before a solid on a motion, or else that solid. From a place that is not allowed,
    /// nothing bars the way.
    #[inline]
    pub fn before(
        &self,
        solid: Option<Hit>,
        queries: &mut impl SpatialQueries,
        from: DVec3,
        motion: DVec3,
    ) -> Option<Hit> {
        if self.land.is_empty() || motion.xz() == DVec2::ZERO {
            return solid;
        }
        let cell = self.land.cast_at_blocked_cells(from, motion, MARGIN * 0.5);
        let cell = cell.filter(|_| !self.land.is_blocked(from)).map(|hit| backed_off(hit, motion, MARGIN * 0.5));
        let first = cell.filter(|cell| solid.is_none_or(|solid| cell.fraction < solid.fraction)).or(solid);

        let reach = first.map_or(1.0, |hit| hit.fraction);
        let count = (motion.xz().length() * reach / self.land.spacing()).clamp(0.0, MOST_SAMPLES) as u32 + 1;
        let share = |sample: u32| reach * (f64::from(sample) / f64::from(count));
        match (1..=count).find(|&sample| !self.allow(queries, from + motion * share(sample))) {
            Some(barred) if self.allow(queries, from) => {
                Some(self.frontier(queries, from, motion, (share(barred - 1), share(barred))))
            }
            // Falling through a hole, it is still kept out of what a script forbids.
            Some(_) if self.stop_at_holes => {
                Self { stop_at_holes: false, ..*self }.before(solid, queries, from, motion)
            }
            _ => first,
        }
    }

    /// Finds a barrier that is known only by asking, between a share of the motion that is allowed and one that is not.
    #[cold]
    fn frontier(&self, queries: &mut impl SpatialQueries, from: DVec3, motion: DVec3, shares: (f64, f64)) -> Hit {
        let (mut open, mut barred) = shares;
        for _ in 0..14 {
            let middle = (open + barred) * 0.5;
            *if self.allow(queries, from + motion * middle) { &mut open } else { &mut barred } = middle;
        }
        // It crosses a small circle round that point once on each side of the motion.
        let (point, ahead) = (from + motion * barred, motion.xz().normalize_or(DVec2::X));
        let [left, right] = [ahead.perp(), -ahead.perp()].map(|mut middle| {
            let (mut open, mut barred) = (-ahead, ahead);
            for _ in 0..12 {
                let is_open = self.allow(queries, point + at_height(middle * CIRCLE, 0.0));
                *if is_open { &mut open } else { &mut barred } = middle;
                middle = (open + barred).normalize_or(middle);
            }
            middle
        });
        let normal = at_height((left - right).perp().normalize_or(-ahead), 0.0);
        let hit = Hit { fraction: open, normal, point, body: self.land.nearest((from + motion * open).xz()) };
        let backed = backed_off(hit, motion, MARGIN);
        if self.allow(queries, from + motion * backed.fraction) { backed } else { hit }
    }
}

pub fn has_solid_below(queries: &mut impl SpatialQueries, ball: &Capsule) -> bool {
    // A physics engine's long casts are coarse, and most floors are near.
    [8.0 * ball.radius, FLOOR_DEPTH].iter().any(|&depth| queries.cast_capsule(ball, DVec3::NEG_Y * depth).is_some())
}

/// The hit, moved back along the motion until it is `gap` from its plane, but never behind the start.
#[inline]
pub fn backed_off(hit: Hit, motion: DVec3, gap: f64) -> Hit {
    let closing = -hit.normal.dot(motion);
    Hit { fraction: if hit.fraction * closing > gap { hit.fraction - gap / closing } else { 0.0 }, ..hit }
}
