//! From what a script wants to a velocity and a facing.

use arrayvec::ArrayVec;
use geodesic_collision::SpatialQueries;
use glam::{DVec2, Vec3Swizzles};

use super::Mover;
use crate::character::Flag;

use crate::NumericSetting;
use crate::plane_solver::{MAX_PLANES, Plane, solve_planes};

/// What `air_control` is a fraction of when there is no `acceleration`, in m/s².
const FULL_AIR_ACCELERATION: f64 = 50.0;

impl<Q: SpatialQueries> Mover<'_, Q> {
    #[inline]
    pub(super) fn steer(&mut self, neighbours: &[Plane]) {
        let fraction = if self.floor.is_some() { 1.0 } else { self.setting(NumericSetting::AirControl) };
        let acceleration = self.setting(NumericSetting::Acceleration);
        self.steer_velocity = if acceleration == 0.0 && fraction == 1.0 {
            self.desired_velocity
        } else {
            let full = if acceleration > 0.0 { acceleration } else { FULL_AIR_ACCELERATION };
            move_toward(self.steer_velocity, self.desired_velocity, full * fraction * self.context.delta)
        };
        if !neighbours.is_empty() {
            self.avoid_neighbours(neighbours);
        }
        if self.setting(NumericSetting::TurnSpeed) > 0.0 {
            self.face(self.desired_velocity);
        }
    }

    /// Leaves the floor if it may and wants to jump, or if a script has given it speed upwards.
    #[inline]
    pub(super) fn jump(&mut self) {
        let (settings, delta, character) = (&self.context.settings, self.context.delta as f32, &mut *self.character);
        let is_asked = character.has(Flag::WantsJump);
        character.set(Flag::WantsJump, false);
        let wait =
            if is_asked { settings.get(NumericSetting::JumpBufferTime) as f32 } else { character.jump_buffer_timer };
        let coyote_timer =
            if self.floor.is_some() { settings.get(NumericSetting::CoyoteTime) as f32 } else { character.coyote_timer };
        let jumps = (is_asked || wait > 0.0) && (self.floor.is_some() || coyote_timer > 0.0);
        if jumps {
            self.vertical_speed = self.vertical_speed.max(0.0) + settings.get(NumericSetting::JumpSpeed);
        }
        let run_down = |time: f32| if time > delta { time - delta } else { 0.0 };
        character.jump_buffer_timer = if jumps { 0.0 } else { run_down(wait) };
        character.coyote_timer = match self.floor {
            Some(_) if self.vertical_speed <= 0.0 => coyote_timer,
            None if !jumps => run_down(coyote_timer),
            _ => 0.0,
        };
        self.floor = self.floor.filter(|_| self.vertical_speed <= 0.0);
        if self.floor.is_some() {
            self.vertical_speed = 0.0;
        }
    }

    /// Keeps to its side of each neighbour. What that takes from its speed goes partly to its right, so that two who
    /// meet head on pass.
    fn avoid_neighbours(&mut self, neighbours: &[Plane]) {
        let allowed = |velocity: DVec2| {
            let constraints = neighbours
                .iter()
                .map(|it| Plane { min_distance: it.min_distance - it.normal.xz().dot(velocity), ..*it });
            velocity + solve_planes(&constraints.collect::<ArrayVec<_, MAX_PLANES>>()).xz()
        };
        let wanted = self.horizontal_velocity();
        let (first, ahead) = (allowed(wanted), wanted.normalize_or_zero());
        let lost = (wanted - first).dot(ahead).clamp(0.0, wanted.length());
        let side = if ahead.perp_dot(first) < -0.1 * lost { -ahead.perp() } else { ahead.perp() };
        let chosen = if lost > 0.0 { allowed(first + side * (lost * 0.5)) } else { first };
        self.steer_velocity += chosen - wanted;
    }

    fn face(&mut self, way: DVec2) {
        let Some(target) = way.try_normalize() else { return };
        let (facing, DVec2 { x: cosine, y: sine }) =
            (self.character.facing.as_dvec2().normalize(), self.context.max_turn);
        let turn = DVec2::new(cosine, if facing.perp_dot(target) < 0.0 { -sine } else { sine });
        self.character
            .set_local_facing(if facing.dot(target) >= cosine { target } else { turn.rotate(facing) }.as_vec2());
    }
}

/// At most `max_step` of the way from one vector to another.
#[inline]
pub(super) fn move_toward(from: DVec2, to: DVec2, max_step: f64) -> DVec2 {
    let distance_squared = from.distance_squared(to);
    if distance_squared <= max_step * max_step { to } else { from + (to - from) * (max_step / distance_squared.sqrt()) }
}
