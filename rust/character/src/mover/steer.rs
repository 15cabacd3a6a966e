//! From what a script wants to a velocity and a facing.

use arrayvec::ArrayVec;
use geodesic_collision::SpatialQueries;
use glam::{DVec2, Vec3Swizzles};

use super::Mover;
use crate::character::Flag;
use crate::limits::MAX_SPEED;
use crate::planes::{MAX_PLANES, Plane, shortest_move};
use crate::{Character, Number, Settings};

/// What `air_control` is a share of when there is no `acceleration`, in m/s².
const FULL_AIR_ACCELERATION: f64 = 50.0;

impl Character {
    /// The horizontal velocity that it wants.
    #[inline]
    pub(crate) fn wish(&self, settings: &Settings) -> DVec2 {
        let pace = if self.is_sprinting() { settings.get(Number::SprintMultiplier) } else { 1.0 };
        (self.move_velocity.xz().as_dvec2() * pace)
            .clamp(DVec2::splat((-MAX_SPEED).into()), DVec2::splat(MAX_SPEED.into()))
    }
}

impl<Q: SpatialQueries> Mover<'_, Q> {
    #[inline]
    pub(super) fn steer(&mut self, neighbours: &[Plane]) {
        let share = if self.floor.is_some() { 1.0 } else { self.setting(Number::AirControl) };
        let acceleration = self.setting(Number::Acceleration);
        self.steer = if acceleration == 0.0 && share == 1.0 {
            self.wish
        } else {
            let full = if acceleration > 0.0 { acceleration } else { FULL_AIR_ACCELERATION };
            towards(self.steer, self.wish, full * share * self.tick.delta)
        };
        if !neighbours.is_empty() {
            self.give_way(neighbours);
        }
        if self.setting(Number::TurnSpeed) > 0.0 {
            self.face(self.wish);
        }
    }

    /// Takes off if it may and wants to, or if a script has given it speed upwards.
    #[inline]
    pub(super) fn jump(&mut self) {
        let (settings, delta, character) = (&self.tick.settings, self.tick.delta as f32, &mut *self.character);
        let is_asked = character.has(Flag::WantsJump);
        character.set(Flag::WantsJump, false);
        let wait = if is_asked { settings.get(Number::JumpBufferTime) as f32 } else { character.jump_wait };
        let coyote = if self.floor.is_some() { settings.get(Number::CoyoteTime) as f32 } else { character.coyote };
        let jumps = (is_asked || wait > 0.0) && (self.floor.is_some() || coyote > 0.0);
        if jumps {
            self.rise = self.rise.max(0.0) + settings.get(Number::JumpSpeed);
        }
        let run_down = |time: f32| if time > delta { time - delta } else { 0.0 };
        character.jump_wait = if jumps { 0.0 } else { run_down(wait) };
        character.coyote = match self.floor {
            Some(_) if self.rise <= 0.0 => coyote,
            None if !jumps => run_down(coyote),
            _ => 0.0,
        };
        self.floor = self.floor.filter(|_| self.rise <= 0.0);
        if self.floor.is_some() {
            self.rise = 0.0;
        }
    }

    /// Keeps to its side of each neighbour. What that takes from its speed goes partly to its right, so that two who
    /// meet head on pass.
    fn give_way(&mut self, neighbours: &[Plane]) {
        let allowed = |velocity: DVec2| {
            let demands = neighbours.iter().map(|it| Plane { least: it.least - it.normal.xz().dot(velocity), ..*it });
            velocity + shortest_move(&demands.collect::<ArrayVec<_, MAX_PLANES>>()).xz()
        };
        let wanted = self.level_velocity();
        let (first, ahead) = (allowed(wanted), wanted.normalize_or_zero());
        let lost = (wanted - first).dot(ahead).clamp(0.0, wanted.length());
        let side = if ahead.perp_dot(first) < -0.1 * lost { -ahead.perp() } else { ahead.perp() };
        let chosen = if lost > 0.0 { allowed(first + side * (lost * 0.5)) } else { first };
        self.steer += chosen - wanted;
    }

    fn face(&mut self, way: DVec2) {
        let Some(target) = way.try_normalize() else { return };
        let (facing, DVec2 { x: cosine, y: sine }) = (self.character.facing.as_dvec2().normalize(), self.tick.turn);
        let turn = DVec2::new(cosine, if facing.perp_dot(target) < 0.0 { -sine } else { sine });
        self.character.set_facing(if facing.dot(target) >= cosine { target } else { turn.rotate(facing) }.as_vec2());
    }
}

/// At most `most` of the way from one vector to another.
#[inline]
pub(super) fn towards(from: DVec2, to: DVec2, most: f64) -> DVec2 {
    let square = from.distance_squared(to);
    if square <= most * most { to } else { from + (to - from) * (most / square.sqrt()) }
}
