//! Floors that move and turn.

use geodesic_collision::{LeaveOut, Platform, SpatialQueries};
use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use super::Mover;
use crate::Switch;
use crate::character::Flag;
use crate::limits::{MAX_SPEED, is_within_reach};

impl<Q: SpatialQueries> Mover<'_, Q> {
    /// Goes where the floor has taken its anchor. Returns that velocity, or `None` if it was not standing.
    #[inline]
    pub(super) fn ride(&mut self) -> Option<DVec3> {
        let floor = self.floor.filter(|_| self.character.has(Flag::Settled))?;
        let Some(platform) = self.queries.platform(floor.body) else { return Some(DVec3::ZERO) };
        let (anchor, heading) = self.place_on(&platform);
        if heading != self.character.floor_heading && self.tick.settings.is_on(Switch::TurnWithPlatform) {
            let undo = self.character.floor_heading.as_dvec2() * DVec2::new(1.0, -1.0);
            let facing = heading.as_dvec2().rotate(undo).rotate(self.character.facing.as_dvec2());
            self.character.set_facing(facing.normalize_or_zero().as_vec2());
        }
        // The anchor is rounded, so a floor that has not moved must be known by giving the same one again.
        let target = if anchor == self.character.anchor {
            self.feet
        } else {
            platform.world_from_local.transform_point3(self.character.anchor.as_dvec3())
        };
        let belt = platform.belt.clamp_length_max(MAX_SPEED.into());
        let (start, motion) = (self.feet, target - self.feet + belt * self.tick.delta);
        if motion == DVec3::ZERO || !is_within_reach(start + motion) {
            return Some(DVec3::ZERO);
        }

        if motion.length() < self.shape.radius * 0.5 {
            // Too short to pass through anything, and all that moved with the floor is in its new place already.
            self.shift(motion, Self::sweep_barriers);
        } else {
            self.leave_out(LeaveOut::Body(floor.body));
            self.shift(motion, Self::sweep);
            self.leave_out(LeaveOut::Nothing);
        }
        self.floor = Some(super::Floor { level: floor.level + (self.feet.y - start.y), ..floor });
        Some((self.feet - start) / self.tick.delta)
    }

    /// Notes where it is on its floor, for the next step's ride.
    #[inline]
    pub(super) fn drop_anchor(&mut self) {
        let platform = self.floor.and_then(|floor| self.queries.platform(floor.body));
        (self.character.anchor, self.character.floor_heading) =
            platform.map(|platform| self.place_on(&platform)).unwrap_or_default();
    }

    /// Its anchor, and its floor's heading.
    #[inline]
    fn place_on(&self, platform: &Platform) -> (Vec3, Vec2) {
        let (anchor, axis) = (platform.local_from_world.transform_point3(self.feet), platform.world_from_local.x_axis);
        let heading = if axis.xz().length_squared() > axis.y * axis.y { axis.xz() } else { DVec2::ZERO };
        let (anchor, heading) = (anchor.as_vec3() + 0.0, heading.as_vec2() + 0.0);
        if anchor.is_finite() && heading.is_finite() { (anchor, heading) } else { Default::default() }
    }

    fn leave_out(&mut self, what: LeaveOut) {
        self.barriers.left_out = what;
        self.queries.leave_out(what);
    }
}
