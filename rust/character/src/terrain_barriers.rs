//! Invisible walls on terrain: blocked cells, holes, edges, and whatever a script forbids. They stop the capsule's
//! axis.

use geodesic_collision::{Capsule, Exclude, Hit, SpatialQueries, at_height};
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::local_terrains::LocalTerrains;

/// How far the axis keeps from a barrier, in metres.
pub const BARRIER_MARGIN: f64 = 0.01;
/// How far down a floor is looked for, in metres.
const FLOOR_DEPTH: f64 = 1000.0;
/// The radius of the circle on which a barrier's direction is found, in metres.
const NORMAL_PROBE_RADIUS: f64 = 0.02;
const MAX_SAMPLES: f64 = 4096.0;

#[derive(Clone, Copy)]
pub struct TerrainBarriers<'a> {
    pub terrains: LocalTerrains<'a>,
    /// What the queries exclude again after a search for a floor.
    pub excluded: Exclude,
    radius: f64,
    /// The height of the top of the axis above the feet. A surface that is higher is a roof.
    axis_top: f64,
    /// Holes and edges stop only a character that is on the terrain.
    pub stop_at_holes: bool,
}

impl<'a> TerrainBarriers<'a> {
    #[inline]
    pub fn new(terrains: LocalTerrains<'a>, capsule: &Capsule, stop_at_holes: bool) -> Self {
        let (radius, axis_top) = (capsule.radius, capsule.radius + capsule.length);
        Self { terrains, excluded: Exclude::Nothing, radius, axis_top, stop_at_holes }
    }

    /// Whether the feet may be here. Scripts see positions as `f32`, so that is what is tested.
    #[inline]
    pub fn allows(&self, queries: &mut impl SpatialQueries, feet: DVec3) -> bool {
        let feet = feet.as_vec3().as_dvec3();
        let is_over_ground = !self.stop_at_holes
            || self.terrains.is_empty()
            || self.terrains.has_surface_below(feet + DVec3::Y * self.axis_top);
        !self.terrains.is_blocked(feet) && (is_over_ground || self.has_floor(queries, feet, Exclude::Terrain))
    }

    /// Whether anything is below. It casts a sphere, so that a crack between two floors does not act as a wall.
    #[cold]
    pub fn has_floor(&self, queries: &mut impl SpatialQueries, feet: DVec3, excluded: Exclude) -> bool {
        queries.exclude(excluded);
        let is_found = has_solid_below(queries, &Capsule::sphere(feet + DVec3::Y * self.radius, self.radius * 0.5));
        queries.exclude(self.excluded);
        is_found
    }

    /// The barrier that comes before `solid` on a motion, or else `solid`. No barrier stops a motion that starts where
    /// the feet are not allowed.
    #[inline]
    pub fn first_hit(
        &self,
        solid: Option<Hit>,
        queries: &mut impl SpatialQueries,
        from: DVec3,
        motion: DVec3,
    ) -> Option<Hit> {
        if self.terrains.is_empty() || motion.xz() == DVec2::ZERO {
            return solid;
        }
        let cell = self.terrains.cast_at_blocked_cells(from, motion, BARRIER_MARGIN * 0.5);
        let cell =
            cell.filter(|_| !self.terrains.is_blocked(from)).map(|hit| backed_off(hit, motion, BARRIER_MARGIN * 0.5));
        let first = cell.filter(|cell| solid.is_none_or(|solid| cell.fraction < solid.fraction)).or(solid);

        let reach = first.map_or(1.0, |hit| hit.fraction);
        let count = (motion.xz().length() * reach / self.terrains.spacing()).clamp(0.0, MAX_SAMPLES) as u32 + 1;
        let fraction = |sample: u32| reach * (f64::from(sample) / f64::from(count));
        match (1..=count).find(|&sample| !self.allows(queries, from + motion * fraction(sample))) {
            Some(blocked) if self.allows(queries, from) => {
                Some(self.bisect_barrier(queries, from, motion, (fraction(blocked - 1), fraction(blocked))))
            }
            // Falling through a hole, it is still kept out of what a script forbids.
            Some(_) if self.stop_at_holes => {
                Self { stop_at_holes: false, ..*self }.first_hit(solid, queries, from, motion)
            }
            _ => first,
        }
    }

    /// Finds a barrier that is known only from point queries, by bisection between a fraction of the motion that is
    /// allowed and one that is not.
    #[cold]
    fn bisect_barrier(
        &self,
        queries: &mut impl SpatialQueries,
        from: DVec3,
        motion: DVec3,
        fractions: (f64, f64),
    ) -> Hit {
        let (mut open, mut blocked) = fractions;
        for _ in 0..14 {
            let middle = (open + blocked) * 0.5;
            *if self.allows(queries, from + motion * middle) { &mut open } else { &mut blocked } = middle;
        }
        // The barrier crosses a small circle around that point once on each side of the motion.
        let (point, ahead) = (from + motion * blocked, motion.xz().normalize_or(DVec2::X));
        let [left, right] = [ahead.perp(), -ahead.perp()].map(|mut middle| {
            let (mut open, mut blocked) = (-ahead, ahead);
            for _ in 0..12 {
                let is_open = self.allows(queries, point + at_height(middle * NORMAL_PROBE_RADIUS, 0.0));
                *if is_open { &mut open } else { &mut blocked } = middle;
                middle = (open + blocked).normalize_or(middle);
            }
            middle
        });
        let normal = at_height((left - right).perp().normalize_or(-ahead), 0.0);
        let hit = Hit { fraction: open, normal, point, body: self.terrains.nearest(from + motion * open) };
        let backed = backed_off(hit, motion, BARRIER_MARGIN);
        if self.allows(queries, from + motion * backed.fraction) { backed } else { hit }
    }
}

pub fn has_solid_below(queries: &mut impl SpatialQueries, sphere: &Capsule) -> bool {
    // A physics engine's long casts are coarse, and most floors are near.
    [8.0 * sphere.radius, FLOOR_DEPTH].iter().any(|&depth| queries.cast_capsule(sphere, DVec3::NEG_Y * depth).is_some())
}

/// The hit, moved back along the motion until it is `gap` from its plane, but never behind the start.
#[inline]
pub fn backed_off(hit: Hit, motion: DVec3, gap: f64) -> Hit {
    let closing = -hit.normal.dot(motion);
    Hit { fraction: if hit.fraction * closing > gap { hit.fraction - gap / closing } else { 0.0 }, ..hit }
}
