//! What counts as a floor.
//!
//! A capsule on the edge of a step touches it at a steep angle, as it would a cliff. What tells them apart is the
//! ground just beyond the contact, so that is probed with rays.

use arrayvec::ArrayVec;
use geodesic_collision::{BodyKey, Hit, SpatialQueries, at_height};
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Mover, WALL_NORMAL_Y};
use crate::NumericSetting;
use crate::plane_solver::{MAX_PLANES, clip};

/// How far beyond an edge the top of a step is searched for, in metres. The larger ones reach past a bevel, a log or a
/// rail.
const STEP_PROBES: [f64; 3] = [0.02, 0.1, 0.25];

/// How far the ground at the foot of a step may be above the plane of the slope that leads to it, in metres.
const SLOPE_TOLERANCE: f64 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct Floor {
    pub normal: DVec3,
    /// The height that steps are measured from.
    pub elevation: f64,
    pub body: BodyKey,
}

impl<Q: SpatialQueries> Mover<'_, Q> {
    /// Moves down by at most `reach` if there is a floor there, and stands on it. `elevation` is the height of its last
    /// floor, and `heading` is the direction that it was going in.
    #[inline]
    pub(super) fn snap_to_floor(&mut self, elevation: f64, reach: f64, heading: DVec2) {
        // The floor is nearly always just below, and a short sweep has far less to look at.
        let (near, far) = (self.near_floor_depth().min(reach + 2.0 * self.skin), reach + 2.0 * self.skin);
        let mut drop = |depth: f64| self.sweep_solids(self.feet, DVec3::NEG_Y * depth).map(|hit| (depth, hit));
        let found = drop(near).or_else(|| (far > near).then(|| drop(far)).flatten());
        self.floor = found.and_then(|(depth, hit)| {
            let feet = self.feet + DVec3::NEG_Y * (depth * hit.fraction);
            let is_leaving = || heading.dot(hit.normal.xz()) > 0.1 * heading.length();
            let floor = self.floor_from_hit(feet, &hit, elevation, is_leaving)?;
            self.feet = feet;
            Some(floor)
        });
    }

    /// How far down a floor is looked for first.
    #[inline]
    pub(super) fn near_floor_depth(&self) -> f64 {
        3.0 * self.skin
    }

    /// The floor, if any, for feet that have come down onto a hit.
    #[inline]
    pub(super) fn floor_from_hit(
        &mut self,
        feet: DVec3,
        hit: &Hit,
        elevation: f64,
        is_leaving: impl Fn() -> bool,
    ) -> Option<Floor> {
        if self.is_walkable(hit.normal) {
            Some(Floor { normal: hit.normal, elevation: hit.point.y, body: hit.body })
        } else if hit.normal.y < WALL_NORMAL_Y {
            None
        } else {
            // It stays on an edge that it is leaving only if there is another floor within the snap length.
            let step_top = self
                .find_step_top(feet, hit, elevation)
                .filter(|_| !is_leaving() || self.has_floor_within_snap(feet, hit));
            step_top.or_else(|| self.combined_floor(feet))
        }
    }

    /// The top of a steep obstacle, if it can be stood on and is within a step of `elevation`.
    pub(super) fn find_step_top(&mut self, feet: DVec3, hit: &Hit, elevation: f64) -> Option<Floor> {
        let step = self.setting(NumericSetting::StepHeight);
        let top = elevation + step + self.skin;
        if step == 0.0 || hit.normal.y < -WALL_NORMAL_Y || self.height_of(feet, hit) > top {
            return None;
        }
        let (inwards, from) = (-hit.normal.xz().try_normalize()?, feet.with_y(top));
        let drop = DVec3::NEG_Y * (2.0 * (step + self.skin));
        for beyond in STEP_PROBES {
            let above = at_height(hit.point.xz() + inwards * beyond, top);
            if self.queries.cast_ray(from, above - from).is_some() {
                return None;
            }
            if let Some(ground) = self.queries.cast_ray(above, drop).filter(|ground| self.is_walkable(ground.normal)) {
                return Some(Floor { normal: ground.normal, elevation: ground.point.y, body: hit.body });
            }
        }
        None
    }

    /// The same for a character on a slope. Uphill, a step is measured from the ground at its foot, which is higher
    /// than the ground that the capsule touches.
    pub(super) fn find_step_top_on_slope(&mut self, hit: &Hit, slope: DVec3, elevation: f64) -> Option<Floor> {
        let plain = self.find_step_top(self.feet, hit, elevation);
        let touch = self.capsule(self.feet).low - slope * (self.shape.radius + self.skin);
        let slope_at_step = height_on_plane(touch, slope, hit.point.xz()) + SLOPE_TOLERANCE;
        if plain.is_some() || slope.xz().dot(hit.normal.xz()) < 0.01 || slope_at_step <= elevation {
            return plain;
        }
        // The quicker test comes first: most obstacles are too high even from the highest foot that they could have.
        self.find_step_top(self.feet, hit, slope_at_step)?;
        let before = hit.point.xz() + hit.normal.xz().try_normalize()? * STEP_PROBES[0];
        let drop = DVec3::NEG_Y * (slope_at_step - elevation);
        let foot =
            self.queries.cast_ray(at_height(before, slope_at_step), drop).filter(|it| self.is_walkable(it.normal))?;
        // The top of the step may rise as the slope does, and is probed a little beyond its edge.
        self.find_step_top(self.feet, hit, height_on_plane(foot.point, foot.normal, 2.0 * hit.point.xz() - before))
    }

    /// The height of a contact. A contact on the capsule's side counts at the side's lowest point.
    pub(super) fn height_of(&self, feet: DVec3, hit: &Hit) -> f64 {
        hit.point.y.min(self.capsule(feet).low.y)
    }

    /// Casts rays below it and a little further from an edge, since one ray may land on the next step's bevel.
    fn has_floor_within_snap(&mut self, feet: DVec3, edge: &Hit) -> bool {
        let reach = DVec3::NEG_Y * (self.shape.radius + self.setting(NumericSetting::FloorSnapLength) + self.skin);
        let (low, outwards) = (self.capsule(feet).low, edge.normal.with_y(0.0) * self.shape.radius);
        [0.0, 0.25, 0.5].into_iter().any(|fraction| {
            self.queries.cast_ray(low + outwards * fraction, reach).is_some_and(|hit| self.is_walkable(hit.normal))
        })
    }

    /// All that it rests on, as one floor, if together they hold it up as well as a walkable slope would: the foot of a
    /// cliff, or a groove between two.
    fn combined_floor(&mut self, feet: DVec3) -> Option<Floor> {
        let contacts = self.filtered_contacts(feet, 2.0 * self.skin);
        let normals: ArrayVec<DVec3, MAX_PLANES> = contacts.iter().map(|contact| contact.normal).collect();
        let normal = (clip(DVec3::NEG_Y, &normals) + DVec3::Y).try_normalize().filter(|&it| self.is_walkable(it))?;
        let flattest = contacts.iter().min_by(|a, b| b.normal.y.total_cmp(&a.normal.y))?;
        Some(Floor { normal, elevation: feet.y, body: flattest.body })
    }
}

fn height_on_plane(point: DVec3, normal: DVec3, place: DVec2) -> f64 {
    point.y - normal.xz().dot(place - point.xz()) / normal.y
}
