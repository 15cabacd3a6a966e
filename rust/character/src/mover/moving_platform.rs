//! Floors that move and turn.
//!
//! A floor's motion is known only from where its anchor is now, so a step needs no history of the world. One move cannot
//! tell a velocity from a jump in position: it is a velocity if it is like the move before it, or else once the next
//! is like it.

use geodesic_collision::{Belt, Key, LeaveOut, Mobility, Platform, SpatialQueries};
use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use super::{Mover, stored};
use crate::character::Flag;
use crate::limits::{MAX_SPEED, is_within_reach};
use crate::{Number, Switch};

/// For how many steps after a move a static body counts as one that moves. A script may move it less often than it
/// steps.
pub const MOVING_STEPS: u16 = 6;
/// A static body's first move carries its rider only up to this many metres.
const FIRST_MOVE: f64 = 0.05;
/// A sudden move of more than this many metres, and this many more for each second, is a teleport.
const TELEPORT: (f64, f64) = (5.0, 50.0);
/// How many metres it may fall past the floor that it left before it forgets that.
const FORGOTTEN_ABOVE: f64 = 16.0;

impl<Q: SpatialQueries> Mover<'_, Q> {
    /// Goes where the floor has taken its anchor, and chooses the step's frame.
    #[inline]
    pub(super) fn ride(&mut self) {
        let character = &mut *self.character;
        let (last, had_jumped) = (std::mem::take(&mut character.anchor_velocity), character.has(Flag::FloorJumped));
        character.set(Flag::FloorJumped, false);
        character.moving_steps = character.moving_steps.saturating_sub(1);
        if self.floor.is_none() {
            self.frame.takeoff_rise = character.platform_velocity.y.into();
        }
        let Some((body, anchor)) = character.anchor() else { return };
        let Some(platform) = self.queries.platform(body) else { return };
        self.frame.body = body;
        // The anchor is rounded, so a floor that has not moved must be known by giving the same one again.
        let (place, heading) = self.place_on(&platform);
        let has_moved = place != self.character.anchor;
        if has_moved || heading != self.character.floor_heading || platform.belt != Belt::default() {
            let target = if has_moved { platform.world_from_local.transform_point3(anchor) } else { self.feet };
            if is_within_reach(target) {
                let start = self.feet;
                self.follow(&platform, target - start, heading, (last.as_dvec3(), had_jumped));
                self.note_shelter(start);
            }
        }
        self.frame.level = self.feet.y + f64::from(self.character.foothold);
    }

    /// `last` is the anchor's velocity in the step before, and `had_jumped` says that it was not believed.
    fn follow(&mut self, platform: &Platform, motion: DVec3, heading: Vec2, (last, had_jumped): (DVec3, bool)) {
        let delta = self.tick.delta;
        let (velocity, kept) = (motion / delta, self.character.platform_velocity.as_dvec3());
        let (belt, belt_turn) = belt_motion(platform, self.feet + motion, delta);
        let (total, is_steady) = (velocity + belt / delta, self.is_like(velocity, last));
        if self.floor.is_some() {
            let is_slowing = total.dot(kept - total) >= 0.0;
            let is_velocity = is_steady || motion == DVec3::ZERO || is_slowing || self.is_like(total, kept);
            let start = self.feet;
            if self.carry_by_floor(motion, is_velocity) {
                let undo = self.character.floor_heading.as_dvec2() * DVec2::new(1.0, -1.0);
                self.turn((heading != self.character.floor_heading).then(|| heading.as_dvec2().rotate(undo)));
            }
            self.carry(belt);
            self.turn(belt_turn);
            self.floor = self.floor.map(|floor| super::Floor { level: floor.level + (self.feet.y - start.y), ..floor });
            self.frame.velocity = if is_velocity { (self.feet - start) / delta } else { kept };
            self.frame.is_shared = true;
            self.character.set(Flag::FloorJumped, !is_velocity);
        } else if is_steady || self.is_like(total, kept) {
            if had_jumped {
                // The floor had just started when it left it.
                (self.carried, self.rise) = (self.carried + (total - kept).xz(), self.rise + (total - kept).y);
                self.frame.takeoff_rise = total.y;
            }
            self.frame.is_shared = had_jumped || self.is_like(total, kept);
            self.enter_frame(motion);
        }
        if motion != DVec3::ZERO {
            (self.character.anchor_velocity, self.character.moving_steps) = (stored(velocity), MOVING_STEPS);
        }
    }

    /// Whether one velocity could follow the other in a step.
    fn is_like(&self, a: DVec3, b: DVec3) -> bool {
        a.distance(b) <= 0.25 + 15.0 * self.tick.delta + 0.25 * a.length().max(b.length())
    }

    /// Returns whether the floor's move has taken it along.
    fn carry_by_floor(&mut self, motion: DVec3, is_velocity: bool) -> bool {
        let (distance, is_movable) = (motion.length(), self.queries.mobility(self.frame.body) != Mobility::Static);
        if !is_velocity && distance > TELEPORT.0 + TELEPORT.1 * self.tick.delta {
            // If the floor is still underfoot, it may be another of the same name, with its origin elsewhere.
            let below = self.sweep_solids(self.feet, DVec3::NEG_Y * self.near_floor());
            let is_taken = is_movable && below.is_none_or(|hit| hit.body != self.frame.body);
            if is_taken {
                self.feet += motion;
                self.character.set(Flag::Settled, false);
            }
            return is_taken;
        }
        let is_taken = is_velocity || is_movable || self.character.moving_steps > 0 || distance <= FIRST_MOVE;
        if is_taken {
            self.carry(motion);
        }
        is_taken
    }

    /// All that moved with the floor is in its new place already, and must not stop it.
    fn carry(&mut self, motion: DVec3) {
        if motion == DVec3::ZERO || !is_within_reach(self.feet + motion) {
            return;
        }
        let is_short = motion.length() < self.shape.radius * 0.5;
        let left_out = match (!is_short).then(|| self.obstacle_after(motion)).flatten() {
            Some(body) if self.queries.mobility(body) != Mobility::Static => LeaveOut::Body(self.frame.body),
            None if !self.may_pass_through(motion) => return self.shift(motion, Self::sweep_barriers),
            _ => LeaveOut::MovableAnd(self.frame.body),
        };
        self.leave_out(left_out);
        self.shift(motion, Self::sweep);
        self.leave_out(LeaveOut::Nothing);
    }

    /// By an angle, given as a direction on the map.
    fn turn(&mut self, turn: Option<DVec2>) {
        if let Some(turn) = turn.filter(|_| self.tick.settings.is_on(Switch::TurnWithPlatform)) {
            self.character.set_facing(turn.rotate(self.character.facing.as_dvec2()).normalize_or_zero().as_vec2());
        }
    }

    /// Notes its floor and where it is on that, for the next step's ride.
    #[inline]
    pub(super) fn drop_anchor(&mut self) {
        let (body, level) = match self.floor {
            Some(floor) => (floor.body, floor.level),
            None if self.is_floor_worth_following() => (self.frame.body, self.frame.level),
            None => (Key::NONE, self.feet.y),
        };
        let platform = (body != Key::NONE).then(|| self.queries.platform(body)).flatten();
        (self.character.anchor, self.character.floor_heading) =
            platform.map(|platform| self.place_on(&platform)).unwrap_or_default();
        let most = *Number::StepHeight.range().end();
        (self.character.floor, self.character.foothold) =
            (body.0, ((level - self.feet.y) as f32).clamp(-most, most) + 0.0);
    }

    fn is_floor_worth_following(&self) -> bool {
        self.frame.body != Key::NONE
            && self.frame.level - self.feet.y < FORGOTTEN_ABOVE
            && (self.character.moving_steps > 0 || self.queries.mobility(self.frame.body) == Mobility::Movable)
    }

    /// Its anchor, and its floor's heading.
    #[inline]
    fn place_on(&self, platform: &Platform) -> (Vec3, Vec2) {
        let (anchor, axis) = (platform.local_from_world.transform_point3(self.feet), platform.world_from_local.x_axis);
        let heading = if axis.xz().length_squared() > axis.y * axis.y { axis.xz() } else { DVec2::ZERO };
        let (anchor, heading) = (anchor.as_vec3() + 0.0, heading.as_vec2() + 0.0);
        if anchor.is_finite() && heading.is_finite() { (anchor, heading) } else { Default::default() }
    }

    pub(super) fn leave_out(&mut self, what: LeaveOut) {
        self.barriers.left_out = what;
        self.queries.leave_out(what);
    }
}

/// How far a platform's belt takes a point in some time, and how far it turns it about Y.
fn belt_motion(platform: &Platform, point: DVec3, time: f64) -> (DVec3, Option<DVec2>) {
    let [linear, angular] =
        [platform.belt.linear, platform.belt.angular].map(|it| it.clamp_length_max(MAX_SPEED.into()));
    let Some(axis) = angular.try_normalize() else { return (linear * time, None) };
    // Along the arc, since steps along the tangent would spiral outwards.
    let (sine, cosine) = libm::sincos(angular.length() * time);
    let ahead = axis.cross(point - platform.world_from_local.translation);
    let arc = (ahead * sine + axis.cross(ahead) * (1.0 - cosine)).clamp_length_max(f64::from(MAX_SPEED) * time);
    let (sine, cosine) = libm::sincos(angular.y * time);
    (linear * time + arc, (angular.y != 0.0).then_some(DVec2::new(cosine, -sine)))
}
