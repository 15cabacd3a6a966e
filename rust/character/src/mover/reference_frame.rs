//! A step's frame of reference.
//!
//! The world is frozen during a step, with every body where it is at the step's end. That is correct only for bodies at
//! rest in the step's reference frame. So over a moving floor, on it or in the air, the character first makes the
//! floor's move, and then steps with its velocity relative to the floor. If a body that did not move with the floor
//! blocks that move, a step in the air is made in the world's frame.

use geodesic_collision::{BodyKey, Exclude, Hit, MotionType, SpatialQueries, at_height};
use glam::{DVec3, Vec3, Vec3Swizzles};

use super::Mover;

#[derive(Clone, Copy, Default)]
pub struct ReferenceFrame {
    /// The floor that it stood on or had left when the step began.
    pub body: BodyKey,
    /// The height of that floor.
    pub elevation: f64,
    /// What the step's velocities are relative to.
    pub velocity: DVec3,
    /// Whether other movable bodies are taken to travel with the floor: not once that has changed its velocity.
    pub is_shared: bool,
    /// In the air, the upward speed that it took from the floor.
    pub takeoff_vertical_speed: f64,
}

impl<Q: SpatialQueries> Mover<'_, Q> {
    /// In the air, makes the floor's move if nothing is in the way.
    pub(super) fn enter_frame(&mut self, motion: DVec3) {
        if motion == DVec3::ZERO || self.obstacle_after(motion).is_some() {
            return;
        }
        let hit = if self.may_pass_through(motion) {
            self.exclude(Exclude::MovableAnd(self.frame.body));
            let hit = self.sweep(self.feet, motion);
            self.exclude(Exclude::Nothing);
            hit
        } else {
            self.sweep_barriers(self.feet, motion)
        };
        if hit.is_none() {
            let velocity = motion / self.context.delta;
            (self.feet, self.frame.velocity) = (self.feet + motion, velocity);
            (self.inherited_velocity, self.vertical_speed) =
                (self.inherited_velocity - velocity.xz(), self.vertical_speed - velocity.y);
        }
    }

    /// Goes back to the world's frame if it is in the air. Returns the platform velocity for its state.
    #[inline]
    pub(super) fn leave_frame(&mut self) -> DVec3 {
        let velocity = self.frame.velocity;
        if self.floor.is_some() {
            return velocity;
        }
        (self.inherited_velocity, self.vertical_speed) =
            (self.inherited_velocity + velocity.xz(), self.vertical_speed + velocity.y);
        at_height(
            self.inherited_velocity,
            if self.character.is_on_floor() { velocity.y } else { self.frame.takeoff_vertical_speed },
        )
    }

    /// After it has come down on a floor with this upward speed in the frame. Returns that relative to the floor.
    pub(super) fn land_in_frame(&mut self, vertical_speed: f64) -> f64 {
        if self.frame.velocity == DVec3::ZERO || self.floor.is_none_or(|floor| self.moves_with_floor(floor.body)) {
            return vertical_speed;
        }
        self.character.anchor_velocity = Vec3::ZERO;
        vertical_speed + std::mem::take(&mut self.frame.velocity).y
    }

    /// The frame's velocity if what it has run into is at rest in the world, and otherwise zero.
    ///
    /// Such a body must not give it the frame's velocity. One that is ahead needs no care here, since it is in the way
    /// of the next step's first move.
    pub(super) fn frame_velocity_against(&self, hits: &[Hit]) -> DVec3 {
        let frame = self.frame.velocity;
        let own = at_height(self.horizontal_velocity(), self.vertical_speed) + frame;
        let is_behind = |hit: &Hit| hit.normal.dot(frame) > 0.1 * frame.length() && hit.normal.dot(own) < 0.0;
        if hits.iter().any(|hit| is_behind(hit) && !self.moves_with_floor(hit.body)) { frame } else { DVec3::ZERO }
    }

    /// A body that has not made the floor's move, as is shown by how deep that move would take the capsule into it.
    pub(super) fn obstacle_after(&mut self, motion: DVec3) -> Option<BodyKey> {
        let contacts = self.contacts(self.feet + motion, 0.0).into_iter();
        let mut others = contacts.filter(|it| it.body != self.frame.body);
        let found = others.find(|it| {
            let closing = -it.normal.dot(motion);
            it.depth > self.shape.radius * 0.5 || (closing > self.skin && it.depth + self.skin > closing * 0.5)
        });
        found.map(|it| it.body)
    }

    /// Whether a move is so long that a wall could lie between its ends and touch neither, and a static body there
    /// would be at rest. Beside a static floor that moves, it more likely travels along.
    pub(super) fn may_pass_through(&self, motion: DVec3) -> bool {
        motion.length() > 1.5 * self.shape.radius && !self.is_floor_a_moving_static()
    }

    fn is_floor_a_moving_static(&self) -> bool {
        self.character.floor_moving_steps > 0 && self.queries.motion_type(self.frame.body) == MotionType::Static
    }

    fn moves_with_floor(&self, body: BodyKey) -> bool {
        body == self.frame.body || (self.frame.is_shared && self.queries.motion_type(body) != MotionType::Static)
    }
}
