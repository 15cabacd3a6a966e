//! A character whose up direction is not +Y. It is turned into a frame in which it is, moved there, and turned back.

use geodesic_collision::{Frame, NearPortal, SpatialQueries, Terrains, at_height, rotation_between};
use glam::{DMat3, DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use crate::character::{Flag, to_stored_position, to_stored_velocity};
use crate::local_terrains::LocalTerrains;
use crate::{Character, InputError, Settings};

/// The cosine of the greatest change of direction that turns the capsule about its feet. It is about 8°.
const SMALL_TURN: f64 = 0.99;
/// On a floor, an upward speed of less than this share of the whole speed comes from rounding, and is no jump.
const UPWARD_ROUNDING: f32 = 1e-3;

impl Character {
    #[inline]
    pub fn up(&self) -> Vec3 {
        self.up
    }

    /// `None` while its up direction is +Y.
    #[inline]
    pub fn frame(&self) -> Option<Frame> {
        (self.up != Vec3::Y).then(|| Frame::upright(self.up.as_dvec3().normalize()))
    }

    /// Its frame's axes.
    #[inline]
    pub fn axes(&self) -> DMat3 {
        self.frame().map_or(DMat3::IDENTITY, |frame| frame.axes)
    }

    /// The vector may have any length but zero. The character keeps its velocity in the world.
    pub fn set_up(&mut self, direction: Vec3, settings: &Settings) -> Result<(), InputError> {
        let unit = direction.as_dvec3().try_normalize().ok_or(InputError::Direction(direction))?;
        // Normalising a vector again may change its last bit, and `up = up` must change nothing.
        let up = if (direction.length_squared() - 1.0).abs() < 1e-6 { direction } else { unit.as_vec3() } + 0.0;
        if up == self.up {
            return Ok(());
        }
        let (old, before, capsule) = (*self, self.axes(), self.capsule(settings));
        self.up = up;
        let after = self.axes();
        let (turn, cosine) = (after.transpose() * before, after.y_axis.dot(before.y_axis));
        if cosine < SMALL_TURN && self.has(Flag::PositionFromStep) {
            // About the end of its axis that is now the lower, so that it stays clear of the floor that it was on.
            let pivot = before * if cosine < 0.0 { capsule.high() } else { capsule.low };
            self.position = to_stored_position(pivot - after.y_axis * capsule.radius);
            self.set(Flag::PositionFromStep, false);
            self.leave_floor();
        } else if self.floor_normal.dot(up) <= 0.01 {
            self.leave_floor();
        }

        let level = |vector: Vec2| (turn * at_height(vector.as_dvec2(), 0.0)).xz();
        let stored = |vector: DVec2| to_stored_velocity(at_height(vector, 0.0)).xz();
        let vertical_speed = old.in_frame().velocity.y;
        let was_vertical = turn.y_axis.xz() * f64::from(vertical_speed);
        if self.is_on_floor() && vertical_speed <= 0.0 {
            // Over the top of a planet, its speed along the ground must not become a jump.
            self.velocity = to_stored_velocity(self.velocity.as_dvec3().reject_from_normalized(after.y_axis));
            self.knockback = stored(level(self.knockback));
        } else {
            // A fall that is now sideways goes on, as knock-back does.
            self.knockback = stored(level(self.knockback) + was_vertical);
        }
        (self.slide_velocity, self.floor_heading) = (stored(level(self.slide_velocity)), Vec2::ZERO);
        self.set_local_facing((upright_turn(turn) * at_height(self.facing.as_dvec2(), 0.0)).xz().as_vec2());
        Ok(())
    }

    /// Runs `work` on the character, the queries and the terrains as they are in its frame.
    #[inline]
    pub(crate) fn with_frame<Q: SpatialQueries, R>(
        &mut self,
        queries: &mut Q,
        (terrains, portals): (Terrains<'_>, &[NearPortal]),
        work: impl FnOnce(&mut Self, &mut Q, LocalTerrains<'_>) -> R,
    ) -> R {
        let (frame, mut turned) = (self.frame(), None);
        if frame.is_some() {
            queries.use_frame(frame);
            turned = Some(self.in_frame());
        }
        let result =
            work(turned.as_mut().unwrap_or(self), queries, LocalTerrains::new(terrains, frame.as_ref(), portals));
        if let Some(turned) = turned {
            queries.use_frame(None);
            self.take_from_frame(&turned);
        }
        result
    }

    /// The same character, in its own frame.
    pub(crate) fn in_frame(&self) -> Self {
        let Some(frame) = self.frame() else { return *self };
        let mut local = Self { position: frame.to_local(self.position), up: Vec3::Y, ..*self };
        local.turn_vectors(frame.axes.transpose());
        local.move_velocity = to_stored_velocity(frame.vector_to_local(self.move_velocity.as_dvec3()));
        if self.is_on_floor() && local.velocity.y < UPWARD_ROUNDING * local.velocity.length() {
            local.velocity.y = local.velocity.y.min(0.0);
        }
        local
    }

    /// Undoes [`Self::in_frame`], after changes that leave `move_velocity` alone.
    pub(crate) fn take_from_frame(&mut self, local: &Self) {
        let Some(frame) = self.frame() else { return *self = *local };
        let has_moved = local.position != frame.to_local(self.position);
        let position = if has_moved { to_stored_position(frame.to_world(local.position)) } else { self.position };
        *self = Self { position, up: self.up, move_velocity: self.move_velocity, ..*local };
        self.turn_vectors(frame.axes);
    }

    fn turn_vectors(&mut self, turn: DMat3) {
        let Self { velocity, platform_velocity, anchor_velocity, floor_normal, wall_normal, .. } = self;
        for vector in [velocity, platform_velocity, anchor_velocity, floor_normal, wall_normal] {
            *vector = to_stored_velocity(turn * vector.as_dvec3());
        }
    }
}

/// A rotation, and then the least one that makes +Y point up again. For one that turns +Y upside down, it is that
/// alone.
pub(crate) fn upright_turn(turn: DMat3) -> DMat3 {
    rotation_between(turn.y_axis, DVec3::Y).map_or(turn, |righting| righting * turn)
}
