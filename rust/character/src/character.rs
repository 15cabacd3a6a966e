//! All that one character carries from step to step.

use bytemuck::{Pod, Zeroable};
use geodesic_collision::{Capsule, Key, Rider};
use glam::{DMat3, DVec3, Vec2, Vec3, Vec3Swizzles};

use crate::limits::{MAX_SPEED, is_within_reach};
use crate::mover::MOVING_STEPS;
use crate::{BadInput, Number, Settings, check_position, check_velocity};

/// By its bit in saved states.
#[derive(Clone, Copy)]
pub(crate) enum Flag {
    OnFloor = 1,
    OnCeiling = 2,
    /// It is sliding down ground too steep to stand on.
    OnSteep = 4,
    Sprinting = 8,
    WantsJump = 16,
    /// A step left it where it is, and not a script.
    Settled = 32,
    /// It came under a terrain by a way that was open.
    Sheltered = 64,
    /// It has looked at what is beneath it since it was placed.
    KnowsGround = 128,
    /// The default ground holds it. Before it has looked, only that it may.
    DefaultGround = 256,
    /// What it stands on, or last stood or slid on, is a terrain.
    OnTerrain = 512,
    /// Its floor's last move was no velocity, unless the next is like it.
    FloorJumped = 1024,
}

/// Its bytes are part of a saved state. Vectors of two are on the map: (x, z).
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Character {
    /// Of the feet.
    pub(crate) position: DVec3,
    /// The key of what it stands on. In the air, that of the moving floor that it left, while it is near that.
    pub(crate) floor: u64,
    pub(crate) velocity: Vec3,
    pub(crate) move_velocity: Vec3,
    pub(crate) floor_normal: Vec3,
    pub(crate) wall_normal: Vec3,
    /// In the air, that which it took from the floor that it left, and whose horizontal part is part of `velocity`.
    pub(crate) platform_velocity: Vec3,
    /// Its position in its floor's space.
    pub(crate) anchor: Vec3,
    /// Where its floor's X axis pointed, or zero if that was mostly up or down.
    pub(crate) floor_heading: Vec2,
    /// The part of `velocity` that is knock-back.
    pub(crate) push: Vec2,
    /// The part of `velocity` that steep ground turned aside from its fall.
    pub(crate) slip: Vec2,
    /// Of any length but zero.
    pub(crate) facing: Vec2,
    /// Zero until its first step.
    pub(crate) height: f32,
    /// The height of its floor above its feet, which on the edge of a step is not zero.
    pub(crate) foothold: f32,
    /// Seconds for which it may still jump in the air.
    pub(crate) coyote: f32,
    /// Seconds for which a jump still waits for the floor.
    pub(crate) jump_wait: f32,
    /// Its anchor's last move over that step's time, whether that was a velocity or a jump in position.
    pub(crate) anchor_velocity: Vec3,
    pub(crate) flags: u16,
    /// For how many more steps its floor counts as one that moves.
    pub(crate) moving_steps: u16,
}

impl Default for Character {
    fn default() -> Self {
        Self { facing: Vec2::NEG_Y, flags: Flag::DefaultGround as u16, ..Self::zeroed() }
    }
}

impl Character {
    #[inline]
    pub fn position(&self) -> DVec3 {
        self.position
    }

    /// It keeps its velocity, and finds its floor again in the next step.
    pub fn teleport(&mut self, position: Vec3) -> Result<(), BadInput> {
        self.move_to(check_position(position)?);
        Ok(())
    }

    /// A teleport that turns it too. Its velocities go by one map, and the ways that it faces and wants to go by
    /// another. Each keeps its length.
    pub fn carry(&mut self, position: DVec3, velocity_turn: DMat3, heading_turn: DMat3) -> Result<(), BadInput> {
        if !is_within_reach(position) {
            return Err(BadInput::Position(position.as_vec3()));
        }
        let turned = |turn: DMat3, vector: Vec3| {
            let (vector, limit) = (vector.as_dvec3(), Vec3::splat(MAX_SPEED));
            ((turn * vector).normalize_or_zero() * vector.length()).as_vec3().clamp(-limit, limit) + 0.0
        };
        let on_map = |turn: DMat3, vector: Vec2| turned(turn, Vec3::new(vector.x, 0.0, vector.y)).xz();
        self.position = position;
        self.set(Flag::Settled, false);
        // It may lose the default ground, but gains none. A mouth under a terrain is in a cave.
        self.set(Flag::KnowsGround, false);
        self.set(Flag::Sheltered, true);
        let carried = if self.is_on_floor() { Vec2::ZERO } else { self.platform_velocity.xz() };
        let steer = on_map(heading_turn, self.velocity.xz() - self.push - self.slip - carried);
        self.velocity = turned(velocity_turn, self.velocity);
        // What is not steering goes on as knock-back, so that a fall which is turned sideways is not lost.
        let limit = Vec2::splat(MAX_SPEED);
        self.push = (self.velocity.xz() - steer).clamp(-limit, limit);
        (self.slip, self.platform_velocity) = Default::default();
        let wish = self.move_velocity.xz();
        let wish = (on_map(heading_turn, wish).normalize_or_zero() * wish.length()).clamp(-limit, limit) + 0.0;
        self.move_velocity = Vec3::new(wish.x, self.move_velocity.y, wish.y);
        self.set_facing(on_map(heading_turn, self.facing));
        Ok(())
    }

    /// A teleport that keeps only the velocity that it wants, its facing, and what it knows of the ground.
    pub(crate) fn restart_at(&mut self, position: DVec3) {
        self.move_to(position);
        let ground = [Flag::KnowsGround, Flag::DefaultGround, Flag::OnTerrain, Flag::Sheltered];
        let flags = self.flags & ground.into_iter().fold(0, |all, flag| all | flag as u16);
        *self = Self { position, flags, move_velocity: self.move_velocity, facing: self.facing, ..Self::default() };
    }

    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// A new horizontal velocity ends any knock-back.
    pub fn set_velocity(&mut self, velocity: Vec3) -> Result<(), BadInput> {
        if check_velocity(velocity)?.xz() != self.velocity.xz() {
            (self.push, self.slip, self.platform_velocity) = (Vec2::ZERO, Vec2::ZERO, self.platform_velocity());
            self.set(Flag::FloorJumped, false);
        }
        self.velocity = velocity;
        Ok(())
    }

    pub fn move_velocity(&self) -> Vec3 {
        self.move_velocity
    }

    #[inline]
    pub fn set_move_velocity(&mut self, velocity: Vec3) -> Result<(), BadInput> {
        self.move_velocity = check_velocity(velocity)?;
        Ok(())
    }

    pub fn apply_impulse(&mut self, change: Vec3) -> Result<(), BadInput> {
        let change = check_velocity(change)?;
        self.velocity = (self.velocity + change).clamp(Vec3::splat(-MAX_SPEED), Vec3::splat(MAX_SPEED));
        self.push = (self.push + change.xz()).clamp(Vec2::splat(-MAX_SPEED), Vec2::splat(MAX_SPEED));
        Ok(())
    }

    pub fn jump(&mut self) {
        self.set(Flag::WantsJump, true);
    }

    pub fn is_sprinting(&self) -> bool {
        self.has(Flag::Sprinting)
    }

    pub fn set_sprinting(&mut self, is_sprinting: bool) {
        self.set(Flag::Sprinting, is_sprinting);
    }

    #[inline]
    pub fn facing(&self) -> Vec2 {
        self.facing
    }

    /// A vector that gives no direction is ignored.
    pub fn set_facing(&mut self, facing: Vec2) {
        if is_direction(facing) {
            self.facing = facing + 0.0;
        }
    }

    #[inline]
    pub fn is_on_floor(&self) -> bool {
        self.has(Flag::OnFloor)
    }

    pub fn is_on_ceiling(&self) -> bool {
        self.has(Flag::OnCeiling)
    }

    /// `None` in the air.
    #[inline]
    pub fn floor(&self) -> Option<Key> {
        self.is_on_floor().then_some(Key(self.floor))
    }

    /// Its floor, or in the air the moving floor that it left.
    #[inline]
    pub fn platform(&self) -> Option<Key> {
        Some(Key(self.floor)).filter(|&key| key != Key::NONE)
    }

    /// Where its feet were in its platform's space, unless it has been teleported since.
    #[inline]
    pub(crate) fn anchor(&self) -> Option<(Key, DVec3)> {
        self.platform().filter(|_| self.has(Flag::Settled)).map(|key| (key, self.anchor.as_dvec3()))
    }

    /// Zero in the air.
    pub fn floor_normal(&self) -> Vec3 {
        self.floor_normal
    }

    /// Zero unless a wall stopped it.
    pub fn wall_normal(&self) -> Vec3 {
        self.wall_normal
    }

    /// Zero in the air.
    pub fn platform_velocity(&self) -> Vec3 {
        if self.is_on_floor() { self.platform_velocity } else { Vec3::ZERO }
    }

    /// Less than its settings' while it has had no room to grow.
    #[inline]
    pub fn height(&self, settings: &Settings) -> f64 {
        let wanted = settings.get(Number::Height);
        if self.height > 0.0 { wanted.min(self.height.into()) } else { wanted }
    }

    #[inline]
    pub fn capsule(&self, settings: &Settings) -> Capsule {
        Capsule::standing(self.position, settings.get(Number::Radius), self.height(settings))
    }

    /// Where others should meet its capsule.
    pub fn rider(&self, settings: &Settings) -> Rider {
        let (floor, anchor) = self.anchor().unwrap_or_default();
        Rider { floor, feet: self.position, anchor, lift: self.height(settings) * 0.5 }
    }

    #[inline]
    pub(crate) fn has(&self, flag: Flag) -> bool {
        self.flags & flag as u16 != 0
    }

    #[inline]
    pub(crate) fn set(&mut self, flag: Flag, is_set: bool) {
        self.flags = self.flags & !(flag as u16) | if is_set { flag as u16 } else { 0 };
    }

    /// The name of the first value that neither a setter nor a step would have left.
    pub(crate) fn fault(&self) -> Option<&'static str> {
        let is_normal = |normal: Vec3| normal.is_normalized();
        let is_floor = |normal: Vec3| is_normal(normal) && normal.y > 0.01;
        let speeds =
            [self.velocity, self.platform_velocity, self.anchor_velocity, self.push.extend(0.0), self.slip.extend(0.0)];
        let checks = [
            ("position", is_within_reach(self.position)),
            ("velocity", speeds.into_iter().all(|speed| check_velocity(speed).is_ok())),
            ("move_velocity", check_velocity(self.move_velocity).is_ok()),
            (
                "floor normal",
                if self.is_on_floor() { is_floor(self.floor_normal) } else { self.floor_normal == Vec3::ZERO },
            ),
            ("wall normal", self.wall_normal == Vec3::ZERO || is_normal(self.wall_normal)),
            ("platform", self.anchor.is_finite() && self.floor_heading.is_finite()),
            ("facing", is_direction(self.facing)),
            ("height", self.height == 0.0 || Number::Height.range().contains(&self.height)),
            ("foothold", self.foothold.abs() <= *Number::StepHeight.range().end()),
            ("timer", [self.coyote, self.jump_wait].iter().all(|time| Number::CoyoteTime.range().contains(time))),
            ("flags", self.flags < 2 * Flag::FloorJumped as u16 && self.moving_steps <= MOVING_STEPS),
        ];
        checks.into_iter().find(|(_, is_sound)| !is_sound).map(|(name, _)| name)
    }
}

fn is_direction(vector: Vec2) -> bool {
    (1e-12..=1e12).contains(&vector.length_squared())
}
