//! How a character is shaped and how it moves.

use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};
use geodesic_collision::{BodyKey, QueryFilter};

use crate::limits::MAX_SPEED;

/// A setting that is a number. Saved states hold them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumericSetting {
    Radius,
    Height,
    MaxSlopeAngleDeg,
    StepHeight,
    FloorSnapLength,
    Gravity,
    JumpSpeed,
    MaxFallSpeed,
    CoyoteTime,
    JumpBufferTime,
    Acceleration,
    AirControl,
    SprintMultiplier,
    TurnSpeed,
    KnockbackFriction,
}

/// The name in scripts, the default and the range of each [`NumericSetting`].
const NUMBERS: [(&str, f32, RangeInclusive<f32>); 15] = [
    ("radius", 0.4, 0.01..=100.0),
    ("height", 1.8, 0.01..=100.0),
    ("max_slope_angle_deg", 45.0, 0.0..=89.0),
    ("step_height", 0.3, 0.0..=100.0),
    ("floor_snap_length", 0.5, 0.0..=100.0),
    ("gravity", 9.8, 0.0..=MAX_SPEED),
    ("jump_speed", 5.0, 0.0..=MAX_SPEED),
    ("max_fall_speed", 50.0, 0.0..=MAX_SPEED),
    ("coyote_time", 0.0, 0.0..=10.0),
    ("jump_buffer_time", 0.0, 0.0..=10.0),
    ("acceleration", 0.0, 0.0..=MAX_SPEED),
    ("air_control", 1.0, 0.0..=1.0),
    ("sprint_multiplier", 1.6, 0.0..=100.0),
    ("turn_speed", 0.0, 0.0..=MAX_SPEED),
    ("knockback_friction", 12.0, 0.0..=MAX_SPEED),
];

impl NumericSetting {
    pub fn name(self) -> &'static str {
        NUMBERS[self as usize].0
    }

    pub fn range(self) -> RangeInclusive<f32> {
        NUMBERS[self as usize].2.clone()
    }
}

/// A setting that is on or off, by its bit in saved states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoolSetting {
    DefaultGround = 1,
    StopAtHoles = 2,
    TurnWithPlatform = 4,
    /// Only a crowd reads it.
    AvoidEachOther = 8,
}

/// Its bytes are part of a state of version 1.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Settings {
    pub(crate) numbers: [f32; NUMBERS.len()],
    pub collision_mask: u32,
    pub collision_layer: u32,
    pub(crate) switches: u32,
}

impl Default for Settings {
    fn default() -> Self {
        let switches =
            BoolSetting::DefaultGround as u32 | BoolSetting::StopAtHoles as u32 | BoolSetting::TurnWithPlatform as u32;
        Self { numbers: NUMBERS.map(|(_, default, _)| default), collision_mask: 1, collision_layer: 0, switches }
    }
}

impl Settings {
    #[inline]
    pub fn get(&self, number: NumericSetting) -> f64 {
        self.numbers[number as usize].into()
    }

    /// Returns false, and changes nothing, if the value is outside the number's range.
    pub fn set(&mut self, number: NumericSetting, value: f32) -> bool {
        let is_allowed = number.range().contains(&value);
        if is_allowed {
            self.numbers[number as usize] = value + 0.0;
        }
        is_allowed
    }

    #[inline]
    pub fn is_enabled(&self, switch: BoolSetting) -> bool {
        self.switches & switch as u32 != 0
    }

    pub fn set_enabled(&mut self, switch: BoolSetting, is_enabled: bool) {
        self.switches = self.switches & !(switch as u32) | if is_enabled { switch as u32 } else { 0 };
    }

    /// What a character with these settings collides with, other than its own body.
    #[inline]
    pub fn filter(&self, own_body: BodyKey) -> QueryFilter {
        let (mask, default_ground) = (self.collision_mask, self.is_enabled(BoolSetting::DefaultGround));
        QueryFilter { mask, own_body, default_ground, radius: self.get(NumericSetting::Radius) }
    }

    /// A warning about values that are each allowed, but conflict.
    pub fn warning(&self) -> Option<&'static str> {
        (self.get(NumericSetting::Height) < 2.0 * self.get(NumericSetting::Radius))
            .then_some("height is less than twice radius, so it moves as a ball of that height. Lower radius.")
    }

    /// The name of the first setting that no setter would have allowed.
    pub(crate) fn invalid_field(&self) -> Option<&'static str> {
        let bad = NUMBERS.iter().zip(self.numbers).find(|((.., range), value)| !range.contains(value));
        bad.map(|((name, ..), _)| *name)
            .or((self.switches >= 2 * BoolSetting::AvoidEachOther as u32).then_some("switches"))
    }
}
