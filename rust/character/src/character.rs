//! All that one character carries from step to step.

use bytemuck::Zeroable;
use geodesic_collision::{BodyKey, Bounds, Capsule, PlatformAttachment, at_height};
use glam::{DMat3, DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use crate::limits::{FLOOR_MOVING_STEPS, MAX_COORDINATE, MAX_SPEED, is_in_range};

use crate::{InputError, NumericSetting, Settings, check_position, check_velocity};

/// A step leaves each coordinate that it changes on a grid with this many points in a metre, so that states are short.
pub(crate) const POSITION_GRID: f64 = (1 << 24) as f64;
/// The same for the height of its floor.
pub(crate) const FLOOR_OFFSET_GRID: f64 = (1 << 14) as f64;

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
    /// Its last step was by the velocity that a script gave it.
    Sliding = 2048,
}

/// Each `Vec2` is horizontal: (x, z) in its [frame](Self::frame). The other vectors are in the world.
#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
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
    /// A unit vector.
    pub(crate) up: Vec3,
    pub(crate) flags: u16,
    /// For how many more steps its floor counts as one that moves.
    pub(crate) floor_moving_steps: u16,
}

impl Default for Character {
    fn default() -> Self {
        Self { facing: Vec2::NEG_Y, up: Vec3::Y, flags: Flag::DefaultGround as u16, ..Self::zeroed() }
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
        let turned = |turn: DMat3, vector: DVec3| (turn * vector).normalize_or_zero() * vector.length();
        let (axes, mut local) = (self.axes(), self.in_frame());
        let [velocity_turn, heading_turn] = [velocity_turn, heading_turn].map(|turn| axes.transpose() * turn * axes);
        let heading = |vector: Vec2| {
            let vector = at_height(vector.as_dvec2(), 0.0);
            (heading_turn * vector).with_y(0.0).normalize_or_zero() * vector.length()
        };
        let inherited_velocity = if self.is_on_floor() { Vec2::ZERO } else { local.platform_velocity.xz() };
        let steer_velocity = local.velocity.xz() - local.knockback - local.slide_velocity - inherited_velocity;
        let steer_velocity = turned(velocity_turn, at_height(steer_velocity.as_dvec2(), 0.0));
        let velocity = turned(velocity_turn, local.velocity.as_dvec3());
        // What is not steering goes on as knock-back, so that a fall which is turned sideways is not lost.
        (local.velocity, local.knockback) =
            (to_stored_velocity(velocity), to_stored_velocity(velocity - steer_velocity).xz());
        (local.slide_velocity, local.platform_velocity) = Default::default();
        local.set_local_facing(heading(local.facing).xz().as_vec2());
        self.take_from_frame(&local);
        let move_velocity = heading(local.move_velocity.xz()).with_y(local.move_velocity.y.into());
        (self.position, self.move_velocity) = (to_stored_position(position), to_stored_velocity(axes * move_velocity));
        self.set(Flag::PositionFromStep, false);
        // It may lose the default ground, but never gains it. A wormhole's mouth under a terrain is in a cave.
        self.set(Flag::GroundChecked, false);
        self.set(Flag::UnderTerrain, true);
        Ok(())
    }

    pub(crate) fn leave_floor(&mut self) {
        if self.is_on_floor() {
            (self.floor, self.floor_normal, self.platform_velocity) = Default::default();
            self.set(Flag::OnFloor, false);
        }
    }

    /// A teleport that keeps only the velocity that it wants, its facing, and what it knows of the ground.
    pub(crate) fn restart_at(&mut self, position: DVec3) {
        self.move_to(position);
        let ground = [Flag::GroundChecked, Flag::DefaultGround, Flag::OnTerrain, Flag::UnderTerrain];
        let flags = self.flags & ground.into_iter().fold(0, |all, flag| all | flag as u16);
        *self = Self {
            position,
            flags,
            move_velocity: self.move_velocity,
            facing: self.facing,
            up: self.up,
            ..Self::default()
        };
    }

    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// A new horizontal velocity ends any knock-back.
    pub fn set_velocity(&mut self, velocity: Vec3) -> Result<(), InputError> {
        let (new, old) = (self.horizontal(check_velocity(velocity)?), self.horizontal(self.velocity));
        // In a turned frame, a change to the vertical speed rounds the rest.
        let rounding = if self.up == Vec3::Y { 0.0 } else { 1e-6 * (velocity.length() + self.velocity.length()) };
        if !new.abs_diff_eq(old, rounding) {
            self.forget_velocity_parts();
            self.set(Flag::FloorMovedAbruptly, false);
        }
        self.velocity = velocity;
        Ok(())
    }

    /// All of its horizontal velocity then counts as its own steering.
    #[inline]
    pub(crate) fn forget_velocity_parts(&mut self) {
        (self.knockback, self.slide_velocity, self.platform_velocity) =
            (Vec2::ZERO, Vec2::ZERO, self.platform_velocity());
        self.set(Flag::FloorMovedAbruptly, self.has(Flag::FloorMovedAbruptly) && self.is_on_floor());
    }

    /// Gives back some of the velocity that a body took from it, because that body gives way.
    pub fn regain_velocity(&mut self, velocity: DVec3) {
        self.velocity = to_stored_velocity(self.velocity.as_dvec3() + velocity);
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
        self.knockback =
            (self.knockback + self.horizontal(change)).clamp(Vec2::splat(-MAX_SPEED), Vec2::splat(MAX_SPEED));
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

    /// Whether it has been put where it is, and has not stepped since.
    #[inline]
    pub fn is_placed(&self) -> bool {
        !self.has(Flag::PositionFromStep)
    }

    /// Whether its last step was by the velocity that a script gave it.
    #[inline]
    pub fn is_sliding(&self) -> bool {
        self.has(Flag::Sliding)
    }

    /// Perpendicular to its up direction, and of any length but zero.
    #[inline]
    pub fn facing(&self) -> Vec3 {
        let facing = Vec3::new(self.facing.x, 0.0, self.facing.y);
        self.frame().map_or(facing, |frame| (frame.axes * facing.as_dvec3()).as_vec3())
    }

    /// A vector that gives no horizontal direction is ignored.
    pub fn set_facing(&mut self, facing: Vec3) {
        self.set_local_facing(self.horizontal(facing));
    }

    pub(crate) fn set_local_facing(&mut self, facing: Vec2) {
        if is_direction(facing) {
            self.facing = facing + 0.0;
        }
    }

    #[inline]
    fn horizontal(&self, vector: Vec3) -> Vec2 {
        self.frame().map_or(vector, |frame| frame.vector_to_local(vector.as_dvec3()).as_vec3()).xz()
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

    /// In its frame.
    #[inline]
    pub fn capsule(&self, settings: &Settings) -> Capsule {
        let feet = self.frame().map_or(self.position, |frame| frame.to_local(self.position));
        Capsule::standing(feet, settings.get(NumericSetting::Radius), self.height(settings))
    }

    /// Of its capsule, in the world.
    #[inline]
    pub fn center(&self, settings: &Settings) -> DVec3 {
        self.position + self.up.as_dvec3() * (self.height(settings) * 0.5)
    }

    /// Of its capsule, in the world.
    #[inline]
    pub fn bounds(&self, settings: &Settings) -> Bounds {
        let bounds = self.capsule(settings).bounds();
        self.frame().map_or(bounds, |frame| frame.bounds_to_world(&bounds))
    }

    /// Where other characters should collide with its capsule.
    pub fn attachment(&self, settings: &Settings) -> PlatformAttachment {
        let (floor, anchor) = self.anchor().unwrap_or_default();
        PlatformAttachment {
            floor,
            feet: self.position,
            anchor,
            center: self.up.as_dvec3() * (self.height(settings) * 0.5),
        }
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
        let is_floor = |normal: Vec3| is_normal(normal) && normal.dot(self.up) > 0.01;
        let speeds = [
            self.velocity,
            self.platform_velocity,
            self.anchor_velocity,
            self.knockback.extend(0.0),
            self.slide_velocity.extend(0.0),
        ];
        let checks = [
            ("position", is_in_range(self.position)),
            ("up_direction", is_normal(self.up)),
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
            ("flags", self.flags < 2 * Flag::Sliding as u16 && self.floor_moving_steps <= FLOOR_MOVING_STEPS),
        ];
        checks.into_iter().find(|(_, is_valid)| !is_valid).map(|(name, _)| name)
    }
}

fn is_direction(vector: Vec2) -> bool {
    (1e-12..=1e12).contains(&vector.length_squared())
}

/// A velocity as a state holds it. Adding zero gives every zero one sign, which `min` and `max` leave open.
#[inline]
pub(crate) fn to_stored_velocity(velocity: DVec3) -> Vec3 {
    velocity.as_vec3().clamp(Vec3::splat(-MAX_SPEED), Vec3::splat(MAX_SPEED)) + 0.0
}

/// The nearest point of the [grid](POSITION_GRID) that is in range.
#[inline]
pub(crate) fn to_stored_position(position: DVec3) -> DVec3 {
    // A sum of this size has no bits below the grid's.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64 / POSITION_GRID;
    (position.clamp(DVec3::splat(-MAX_COORDINATE), DVec3::splat(MAX_COORDINATE)) + ROUNDER) - ROUNDER
}
