//! All that one character carries from step to step.

use bytemuck::{Pod, Zeroable};
use geodesic_collision::{BodyKey, Capsule, PlatformAttachment};
use glam::{DMat3, DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use crate::limits::{FLOOR_MOVING_STEPS, MAX_SPEED, is_in_range};

use crate::{InputError, NumericSetting, Settings, check_position, check_velocity};

/// By its bit in saved states.
#[derive(Clone, Copy)]
pub(crate) enum Flag {
    OnFloor = 1,
    OnCeiling = 2,
    /// It is sliding down ground too steep to stand on.
    OnSteepSlope = 4,
    Sprinting = 8,
    WantsJump = 16,
    /// Its position is the result of a step, and was not set by a script.
    PositionFromStep = 32,
    /// It went under a terrain through an opening, such as a hole.
    UnderTerrain = 64,
    /// It has checked what is beneath it since it was placed.
    GroundChecked = 128,
    /// The default ground supports it. Before the ground is checked, this says only that it may.
    DefaultGround = 256,
    /// What it stands on, or last stood or slid on, is a terrain.
    OnTerrain = 512,
    /// Its floor's last move counts as a jump in position. It counts as a velocity if the next move is similar.
    FloorMovedAbruptly = 1024,
}

/// Its bytes are part of a saved state. Each `Vec2` is horizontal: (x, z).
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
    /// In the air, the velocity that it inherited from the floor that it left. The horizontal part is included in
    /// `velocity`.
    pub(crate) platform_velocity: Vec3,
    /// Its position in its floor's space.
    pub(crate) anchor: Vec3,
    /// Where its floor's X axis pointed, or zero if that was mostly up or down.
    pub(crate) floor_heading: Vec2,
    /// The part of `velocity` that is knock-back.
    pub(crate) knockback: Vec2,
    /// The part of `velocity` that comes from sliding down steep ground.
    pub(crate) slide_velocity: Vec2,
    /// Of any length but zero.
    pub(crate) facing: Vec2,
    /// Zero until its first step.
    pub(crate) height: f32,
    /// The height of its floor above its feet, which on the edge of a step is not zero.
    pub(crate) floor_offset: f32,
    /// Seconds for which it may still jump in the air.
    pub(crate) coyote_timer: f32,
    /// Seconds for which a requested jump still waits for a landing.
    pub(crate) jump_buffer_timer: f32,
    /// Its anchor's last move over that step's time, whether that was a velocity or a jump in position.
    pub(crate) anchor_velocity: Vec3,
    pub(crate) flags: u16,
    /// For how many more steps its floor counts as one that moves.
    pub(crate) floor_moving_steps: u16,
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
    pub fn teleport(&mut self, position: Vec3) -> Result<(), InputError> {
        self.move_to(check_position(position)?);
        Ok(())
    }

    /// A teleport that also rotates it. `velocity_turn` applies to its velocities, and `heading_turn` to the directions
    /// that it faces and wants to go. Each keeps its length.
    pub fn teleport_rotated(
        &mut self,
        position: DVec3,
        velocity_turn: DMat3,
        heading_turn: DMat3,
    ) -> Result<(), InputError> {
        if !is_in_range(position) {
            return Err(InputError::Position(position.as_vec3()));
        }
        let turned = |turn: DMat3, vector: Vec3| {
            let (vector, limit) = (vector.as_dvec3(), Vec3::splat(MAX_SPEED));
            ((turn * vector).normalize_or_zero() * vector.length()).as_vec3().clamp(-limit, limit) + 0.0
        };
        let horizontal = |turn: DMat3, vector: Vec2| turned(turn, Vec3::new(vector.x, 0.0, vector.y)).xz();
        self.position = position;
        self.set(Flag::PositionFromStep, false);
        // It may lose the default ground, but never gains it. A wormhole's mouth under a terrain is in a cave.
        self.set(Flag::GroundChecked, false);
        self.set(Flag::UnderTerrain, true);
        let inherited_velocity = if self.is_on_floor() { Vec2::ZERO } else { self.platform_velocity.xz() };
        let steer_velocity =
            horizontal(heading_turn, self.velocity.xz() - self.knockback - self.slide_velocity - inherited_velocity);
        self.velocity = turned(velocity_turn, self.velocity);
        // What is not steering goes on as knock-back, so that a fall which is turned sideways is not lost.
        let limit = Vec2::splat(MAX_SPEED);
        self.knockback = (self.velocity.xz() - steer_velocity).clamp(-limit, limit);
        (self.slide_velocity, self.platform_velocity) = Default::default();
        let desired_velocity = self.move_velocity.xz();
        let desired_velocity = (horizontal(heading_turn, desired_velocity).normalize_or_zero()
            * desired_velocity.length())
        .clamp(-limit, limit)
            + 0.0;
        self.move_velocity = Vec3::new(desired_velocity.x, self.move_velocity.y, desired_velocity.y);
        self.set_facing(horizontal(heading_turn, self.facing));
        Ok(())
    }

    /// A teleport that keeps only the velocity that it wants, its facing, and what it knows of the ground.
    pub(crate) fn restart_at(&mut self, position: DVec3) {
        self.move_to(position);
        let ground = [Flag::GroundChecked, Flag::DefaultGround, Flag::OnTerrain, Flag::UnderTerrain];
        let flags = self.flags & ground.into_iter().fold(0, |all, flag| all | flag as u16);
        *self = Self { position, flags, move_velocity: self.move_velocity, facing: self.facing, ..Self::default() };
    }

    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// A new horizontal velocity ends any knock-back.
    pub fn set_velocity(&mut self, velocity: Vec3) -> Result<(), InputError> {
        if check_velocity(velocity)?.xz() != self.velocity.xz() {
            (self.knockback, self.slide_velocity, self.platform_velocity) =
                (Vec2::ZERO, Vec2::ZERO, self.platform_velocity());
            self.set(Flag::FloorMovedAbruptly, false);
        }
        self.velocity = velocity;
        Ok(())
    }

    pub fn move_velocity(&self) -> Vec3 {
        self.move_velocity
    }

    #[inline]
    pub fn set_move_velocity(&mut self, velocity: Vec3) -> Result<(), InputError> {
        self.move_velocity = check_velocity(velocity)?;
        Ok(())
    }

    /// The horizontal velocity that it wants.
    #[inline]
    pub(crate) fn desired_velocity(&self, settings: &Settings) -> DVec2 {
        let multiplier = if self.is_sprinting() { settings.get(NumericSetting::SprintMultiplier) } else { 1.0 };
        (self.move_velocity.xz().as_dvec2() * multiplier)
            .clamp(DVec2::splat((-MAX_SPEED).into()), DVec2::splat(MAX_SPEED.into()))
    }

    pub fn apply_impulse(&mut self, change: Vec3) -> Result<(), InputError> {
        let change = check_velocity(change)?;
        self.velocity = (self.velocity + change).clamp(Vec3::splat(-MAX_SPEED), Vec3::splat(MAX_SPEED));
        self.knockback = (self.knockback + change.xz()).clamp(Vec2::splat(-MAX_SPEED), Vec2::splat(MAX_SPEED));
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
    pub fn floor(&self) -> Option<BodyKey> {
        self.is_on_floor().then_some(BodyKey(self.floor))
    }

    /// Its floor, or in the air the moving floor that it left.
    #[inline]
    pub fn platform(&self) -> Option<BodyKey> {
        Some(BodyKey(self.floor)).filter(|&key| key != BodyKey::NONE)
    }

    /// Where its feet were in its platform's space, unless it has been teleported since.
    #[inline]
    pub(crate) fn anchor(&self) -> Option<(BodyKey, DVec3)> {
        self.platform().filter(|_| self.has(Flag::PositionFromStep)).map(|key| (key, self.anchor.as_dvec3()))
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
        let wanted = settings.get(NumericSetting::Height);
        if self.height > 0.0 { wanted.min(self.height.into()) } else { wanted }
    }

    #[inline]
    pub fn capsule(&self, settings: &Settings) -> Capsule {
        Capsule::standing(self.position, settings.get(NumericSetting::Radius), self.height(settings))
    }

    /// Where other characters should collide with its capsule.
    pub fn attachment(&self, settings: &Settings) -> PlatformAttachment {
        let (floor, anchor) = self.anchor().unwrap_or_default();
        PlatformAttachment { floor, feet: self.position, anchor, center_height: self.height(settings) * 0.5 }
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
    pub(crate) fn invalid_field(&self) -> Option<&'static str> {
        let is_normal = |normal: Vec3| normal.is_normalized();
        let is_floor = |normal: Vec3| is_normal(normal) && normal.y > 0.01;
        let speeds = [
            self.velocity,
            self.platform_velocity,
            self.anchor_velocity,
            self.knockback.extend(0.0),
            self.slide_velocity.extend(0.0),
        ];
        let checks = [
            ("position", is_in_range(self.position)),
            ("velocity", speeds.into_iter().all(|speed| check_velocity(speed).is_ok())),
            ("move_velocity", check_velocity(self.move_velocity).is_ok()),
            (
                "floor normal",
                if self.is_on_floor() { is_floor(self.floor_normal) } else { self.floor_normal == Vec3::ZERO },
            ),
            ("wall normal", self.wall_normal == Vec3::ZERO || is_normal(self.wall_normal)),
            ("platform", self.anchor.is_finite() && self.floor_heading.is_finite()),
            ("facing", is_direction(self.facing)),
            ("height", self.height == 0.0 || NumericSetting::Height.range().contains(&self.height)),
            ("foothold", self.floor_offset.abs() <= *NumericSetting::StepHeight.range().end()),
            (
                "timer",
                [self.coyote_timer, self.jump_buffer_timer]
                    .iter()
                    .all(|time| NumericSetting::CoyoteTime.range().contains(time)),
            ),
            (
                "flags",
                self.flags < 2 * Flag::FloorMovedAbruptly as u16 && self.floor_moving_steps <= FLOOR_MOVING_STEPS,
            ),
        ];
        checks.into_iter().find(|(_, is_valid)| !is_valid).map(|(name, _)| name)
    }
}

fn is_direction(vector: Vec2) -> bool {
    (1e-12..=1e12).contains(&vector.length_squared())
}
