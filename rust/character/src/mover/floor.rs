//! What counts as a floor.
//!
//! A capsule on the edge of a step touches it at a steep angle, as it would a cliff. What tells them apart is the ground
//! just beyond the contact, so that is probed with rays.

use arrayvec::ArrayVec;
use geodesic_collision::{Hit, Key, SpatialQueries, at_height};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Mover, UPRIGHT};
use crate::Number;
use crate::planes::{MAX_PLANES, clip};

/// How far beyond an edge its tread is looked for, in metres. The further ones pass a bevel, a log or a rail.
const PROBES: [f64; 3] = [0.02, 0.1, 0.25];

/// How far the ground at the foot of a step may be above the plane of the slope that leads to it, in metres.
const BEND: f64 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct Floor {
    pub normal: DVec3,
    /// The height that steps are measured from.
    pub level: f64,
    pub body: Key,
}

impl<Q: SpatialQueries> Mover<'_, Q> {
    /// Goes down by at most `reach` if there is a floor there, and stands on it. `level` is that of its last floor, and
    /// `heading` is the way that it was going.
    #[inline]
    pub(super) fn snap(&mut self, level: f64, reach: f64, heading: DVec2) {
        // The floor is nearly always just below, and a short sweep has far less to look at.
        let (near, far) = (self.near_floor().min(reach + 2.0 * self.skin), reach + 2.0 * self.skin);
        let mut drop = |depth: f64| self.sweep_solids(self.feet, DVec3::NEG_Y * depth).map(|hit| (depth, hit));
        let found = drop(near).or_else(|| (far > near).then(|| drop(far)).flatten());
        self.floor = found.and_then(|(depth, hit)| {
            let feet = self.feet + DVec3::NEG_Y * (depth * hit.fraction);
            let is_leaving = || heading.dot(hit.normal.xz()) > 0.1 * heading.length();
            let floor = self.footing(feet, &hit, level, is_leaving)?;
            self.feet = feet;
            Some(floor)
        });
    }

    /// How far down a floor is looked for first.
    #[inline]
    pub(super) fn near_floor(&self) -> f64 {
        3.0 * self.skin
    }

    /// The floor that a hit gives to feet that have come down to it.
    #[inline]
    pub(super) fn footing(
        &mut self,
        feet: DVec3,
        hit: &Hit,
        level: f64,
        is_leaving: impl Fn() -> bool,
    ) -> Option<Floor> {
        if self.is_walkable(hit.normal) {
            Some(Floor { normal: hit.normal, level: hit.point.y, body: hit.body })
        } else if hit.normal.y < UPRIGHT {
            None
        } else {
            // It clings to an edge that it is leaving only on its way down to another floor.
            let tread = self.tread(feet, hit, level).filter(|_| !is_leaving() || self.has_floor_within_snap(feet, hit));
            tread.or_else(|| self.cradle(feet))
        }
    }

    /// The top of a steep obstacle, if it can be stood on and is within a step of `level`.
    pub(super) fn tread(&mut self, feet: DVec3, hit: &Hit, level: f64) -> Option<Floor> {
        let step = self.setting(Number::StepHeight);
        let top = level + step + self.skin;
        if step == 0.0 || hit.normal.y < -UPRIGHT || self.height_of(feet, hit) > top {
            return None;
        }
        let (inwards, from) = (-hit.normal.xz().try_normalize()?, feet.with_y(top));
        let drop = DVec3::NEG_Y * (2.0 * (step + self.skin));
        for beyond in PROBES {
            let above = at_height(hit.point.xz() + inwards * beyond, top);
            if self.queries.cast_ray(from, above - from).is_some() {
                return None;
            }
            if let Some(ground) = self.queries.cast_ray(above, drop).filter(|ground| self.is_walkable(ground.normal)) {
                return Some(Floor { normal: ground.normal, level: ground.point.y, body: hit.body });
            }
        }
        None
    }

    /// The same for one who walks on a slope. Uphill, a step is measured from the ground at its foot, which is higher
    /// than the ground that the capsule touches.
    pub(super) fn tread_above_slope(&mut self, hit: &Hit, slope: DVec3, level: f64) -> Option<Floor> {
        let plain = self.tread(self.feet, hit, level);
        let touch = self.capsule(self.feet).low - slope * (self.shape.radius + self.skin);
        let slope_at_step = height_on_plane(touch, slope, hit.point.xz()) + BEND;
        if plain.is_some() || slope.xz().dot(hit.normal.xz()) < 0.01 || slope_at_step <= level {
            return plain;
        }
        // The quicker test comes first: most obstacles are too high even from the highest foot that they could have.
        self.tread(self.feet, hit, slope_at_step)?;
        let before = hit.point.xz() + hit.normal.xz().try_normalize()? * PROBES[0];
        let drop = DVec3::NEG_Y * (slope_at_step - level);
        let foot =
            self.queries.cast_ray(at_height(before, slope_at_step), drop).filter(|it| self.is_walkable(it.normal))?;
        // The tread may rise as the slope does, and is probed a little beyond its edge.
        self.tread(self.feet, hit, height_on_plane(foot.point, foot.normal, 2.0 * hit.point.xz() - before))
    }

    /// Of a contact. The capsule's side touches at its lowest.
    pub(super) fn height_of(&self, feet: DVec3, hit: &Hit) -> f64 {
        hit.point.y.min(self.capsule(feet).low.y)
    }

    /// Below it or a little further from an edge, since one ray may land on the next step's bevel.
    fn has_floor_within_snap(&mut self, feet: DVec3, edge: &Hit) -> bool {
        let reach = DVec3::NEG_Y * (self.shape.radius + self.setting(Number::FloorSnapLength) + self.skin);
        let (low, outwards) = (self.capsule(feet).low, edge.normal.with_y(0.0) * self.shape.radius);
        [0.0, 0.25, 0.5].into_iter().any(|share| {
            self.queries.cast_ray(low + outwards * share, reach).is_some_and(|hit| self.is_walkable(hit.normal))
        })
    }

    /// All that it rests on, as one floor, if together they hold it up as well as a walkable slope would: the foot of a
    /// cliff, or a groove between two.
    fn cradle(&mut self, feet: DVec3) -> Option<Floor> {
        let contacts = self.true_contacts(feet, 2.0 * self.skin);
        let normals: ArrayVec<DVec3, MAX_PLANES> = contacts.iter().map(|contact| contact.normal).collect();
        let normal = (clip(DVec3::NEG_Y, &normals) + DVec3::Y).try_normalize().filter(|&it| self.is_walkable(it))?;
        let flattest = contacts.iter().min_by(|a, b| b.normal.y.total_cmp(&a.normal.y))?;
        Some(Floor { normal, level: feet.y, body: flattest.body })
    }
}

fn height_on_plane(point: DVec3, normal: DVec3, place: DVec2) -> f64 {
    point.y - normal.xz().dot(place - point.xz()) / normal.y
}
