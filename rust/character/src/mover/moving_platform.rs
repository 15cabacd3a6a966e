//! Floors that move and turn.
//!
//! A floor's motion is known only from where the character's anchor on it is now, so a step needs no history of the
//! world. One move cannot tell a velocity from a jump in position. It counts as a velocity if it is similar to the move
//! before it, or else once the next move is similar to it.

use geodesic_collision::{BodyKey, Exclude, MotionType, Platform, SpatialQueries, SurfaceVelocity};
use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use super::Mover;
use crate::character::{FLOOR_OFFSET_GRID, Flag, to_stored_velocity};
use crate::limits::{FLOOR_MOVING_STEPS, MAX_SPEED, is_in_range};
use crate::{BoolSetting, NumericSetting};

/// A static body's first move carries a character only up to this many metres.
const MAX_FIRST_MOVE: f64 = 0.05;
/// A sudden move of more than this many metres, and this many more for each second, is a teleport.
const TELEPORT: (f64, f64) = (5.0, 50.0);
/// How many metres it may fall past the floor that it left before it forgets that.
const MAX_FALL_BELOW_FLOOR: f64 = 16.0;

impl<Q: SpatialQueries> Mover<'_, Q> {
    /// Goes where the floor has taken its anchor, and chooses the step's frame.
    #[inline]
    pub(super) fn follow_platform(&mut self) {
        let character = &mut *self.character;
        let (last, was_abrupt) =
            (std::mem::take(&mut character.anchor_velocity), character.has(Flag::FloorMovedAbruptly));
        character.set(Flag::FloorMovedAbruptly, false);
        character.floor_moving_steps = character.floor_moving_steps.saturating_sub(1);
        if self.floor.is_none() {
            self.frame.takeoff_vertical_speed = character.platform_velocity.y.into();
        }
        let Some((body, anchor)) = character.anchor() else { return };
        let Some(platform) = self.queries.platform(body) else { return };
        self.frame.body = body;
        // The anchor is rounded, so a floor that has not moved must be known by giving the same one again.
        let (anchor_now, heading) = self.anchor_on(&platform);
        let has_moved = anchor_now != self.character.anchor;
        if has_moved
            || heading != self.character.floor_heading
            || platform.surface_velocity != SurfaceVelocity::default()
        {
            let target = if has_moved { platform.world_from_local.transform_point3(anchor) } else { self.feet };
            if is_in_range(target) {
                let start = self.feet;
                self.apply_platform_motion(&platform, target - start, heading, (last.as_dvec3(), was_abrupt));
                self.update_under_terrain(start);
            }
        }
        self.frame.elevation = self.feet.y + f64::from(self.character.floor_offset);
    }

    /// `last` is the anchor's velocity in the step before, and `was_abrupt` says that it counted as a jump in position.
    fn apply_platform_motion(
        &mut self,
        platform: &Platform,
        motion: DVec3,
        heading: Vec2,
        (last, was_abrupt): (DVec3, bool),
    ) {
        let delta = self.context.delta;
        let (velocity, kept) = (motion / delta, self.character.platform_velocity.as_dvec3());
        let (surface_velocity, surface_turn) = surface_motion(platform, self.feet + motion, delta);
        let (total, is_steady) = (velocity + surface_velocity / delta, self.is_similar_velocity(velocity, last));
        if self.floor.is_some() {
            let is_slowing = total.dot(kept - total) >= 0.0;
            let is_velocity = is_steady || motion == DVec3::ZERO || is_slowing || self.is_similar_velocity(total, kept);
            let start = self.feet;
            if self.move_with_floor(motion, is_velocity) {
                let undo = self.character.floor_heading.as_dvec2() * DVec2::new(1.0, -1.0);
                self.turn((heading != self.character.floor_heading).then(|| heading.as_dvec2().rotate(undo)));
            }
            self.move_with_platform(surface_velocity);
            self.turn(surface_turn);
            self.floor =
                self.floor.map(|floor| super::Floor { elevation: floor.elevation + (self.feet.y - start.y), ..floor });
            self.frame.velocity = if is_velocity { (self.feet - start) / delta } else { kept };
            self.frame.is_shared = true;
            self.character.set(Flag::FloorMovedAbruptly, !is_velocity);
        } else if is_steady || self.is_similar_velocity(total, kept) {
            if was_abrupt {
                // The floor had just started when it left it.
                (self.inherited_velocity, self.vertical_speed) =
                    (self.inherited_velocity + (total - kept).xz(), self.vertical_speed + (total - kept).y);
                self.frame.takeoff_vertical_speed = total.y;
            }
            self.frame.is_shared = was_abrupt || self.is_similar_velocity(total, kept);
            self.enter_frame(motion);
        }
        if motion != DVec3::ZERO {
            (self.character.anchor_velocity, self.character.floor_moving_steps) =
                (to_stored_velocity(velocity), FLOOR_MOVING_STEPS);
        }
    }

    /// Whether one velocity could follow the other in a step.
    fn is_similar_velocity(&self, a: DVec3, b: DVec3) -> bool {
        a.distance(b) <= 0.25 + 15.0 * self.context.delta + 0.25 * a.length().max(b.length())
    }

    /// Returns whether the floor's move has taken it along.
    fn move_with_floor(&mut self, motion: DVec3, is_velocity: bool) -> bool {
        let (distance, is_movable) = (motion.length(), self.queries.motion_type(self.frame.body) != MotionType::Static);
        if !is_velocity && distance > TELEPORT.0 + TELEPORT.1 * self.context.delta {
            // If the floor is still underfoot, it may be another of the same name, with its origin elsewhere.
            let below = self.sweep_solids(self.feet, DVec3::NEG_Y * self.near_floor_depth());
            let is_taken = is_movable && below.is_none_or(|hit| hit.body != self.frame.body);
            if is_taken {
                self.feet += motion;
                self.character.set(Flag::PositionFromStep, false);
            }
            return is_taken;
        }
        let is_taken = is_velocity || is_movable || self.character.floor_moving_steps > 0 || distance <= MAX_FIRST_MOVE;
        if is_taken {
            self.move_with_platform(motion);
        }
        is_taken
    }

    /// All that moved with the floor is in its new place already, and must not stop it.
    fn move_with_platform(&mut self, motion: DVec3) {
        if motion == DVec3::ZERO || !is_in_range(self.feet + motion) {
            return;
        }
        let is_short = motion.length() < self.shape.radius * 0.5;
        let excluded = match (!is_short).then(|| self.obstacle_after(motion)).flatten() {
            Some(body) if self.queries.motion_type(body) != MotionType::Static => Exclude::Body(self.frame.body),
            None if !self.may_pass_through(motion) => return self.slide(motion, Self::sweep_barriers),
            _ => Exclude::MovableAnd(self.frame.body),
        };
        self.exclude(excluded);
        self.slide(motion, Self::sweep);
        self.exclude(Exclude::Nothing);
    }

    /// By an angle, given as a direction in the XZ plane.
    fn turn(&mut self, turn: Option<DVec2>) {
        if let Some(turn) = turn.filter(|_| self.context.settings.is_enabled(BoolSetting::TurnWithPlatform)) {
            self.character
                .set_local_facing(turn.rotate(self.character.facing.as_dvec2()).normalize_or_zero().as_vec2());
        }
    }

    /// Stores its floor and its position on that floor, so that the next step can follow it.
    #[inline]
    pub(super) fn store_anchor(&mut self) {
        let (body, elevation) = match self.floor {
            Some(floor) => (floor.body, floor.elevation),
            None if self.is_floor_worth_following() => (self.frame.body, self.frame.elevation),
            None => (BodyKey::NONE, self.feet.y),
        };
        let platform = (body != BodyKey::NONE).then(|| self.queries.platform(body)).flatten();
        (self.character.anchor, self.character.floor_heading) =
            platform.map(|platform| self.anchor_on(&platform)).unwrap_or_default();
        let most = *NumericSetting::StepHeight.range().end();
        let offset = ((elevation - self.feet.y) * FLOOR_OFFSET_GRID).round_ties_even() / FLOOR_OFFSET_GRID;
        (self.character.floor, self.character.floor_offset) = (body.0, (offset as f32).clamp(-most, most) + 0.0);
    }

    fn is_floor_worth_following(&self) -> bool {
        self.frame.body != BodyKey::NONE
            && self.frame.elevation - self.feet.y < MAX_FALL_BELOW_FLOOR
            && (self.character.floor_moving_steps > 0 || self.queries.motion_type(self.frame.body).is_movable())
    }

    /// Its anchor, and its floor's heading.
    #[inline]
    fn anchor_on(&self, platform: &Platform) -> (Vec3, Vec2) {
        let (anchor, axis) = (platform.local_from_world.transform_point3(self.feet), platform.world_from_local.x_axis);
        let heading = if axis.xz().length_squared() > axis.y * axis.y { axis.xz() } else { DVec2::ZERO };
        let (anchor, heading) = (anchor.as_vec3() + 0.0, heading.as_vec2() + 0.0);
        if anchor.is_finite() && heading.is_finite() { (anchor, heading) } else { Default::default() }
    }

    pub(super) fn exclude(&mut self, what: Exclude) {
        self.barriers.excluded = what;
        self.queries.exclude(what);
    }
}

/// How far a platform's surface velocity takes a point in some time, and how far it turns it about Y.
fn surface_motion(platform: &Platform, point: DVec3, time: f64) -> (DVec3, Option<DVec2>) {
    let [linear, angular] = [platform.surface_velocity.linear, platform.surface_velocity.angular]
        .map(|it| it.clamp_length_max(MAX_SPEED.into()));
    let Some(axis) = angular.try_normalize() else { return (linear * time, None) };
    // Along the arc, since steps along the tangent would spiral outwards.
    let (sine, cosine) = libm::sincos(angular.length() * time);
    let ahead = axis.cross(point - platform.world_from_local.translation);
    let arc = (ahead * sine + axis.cross(ahead) * (1.0 - cosine)).clamp_length_max(f64::from(MAX_SPEED) * time);
    let (sine, cosine) = libm::sincos(angular.y * time);
    (linear * time + arc, (angular.y != 0.0).then_some(DVec2::new(cosine, -sine)))
}
