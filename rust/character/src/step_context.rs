//! One step's length and settings, ready for any number of characters.

use std::f64::consts::PI;

use geodesic_collision::Bounds;
use glam::{DVec2, DVec3};

use crate::limits::MAX_DELTA;
use crate::{Character, InputError, NumericSetting, Settings};

/// Says whether a straight move of a capsule's centre enters a wormhole's throat.
pub type ThroatTest<'a> = &'a dyn Fn(DVec3, DVec3) -> bool;

#[derive(Clone, Copy, Debug)]
pub struct StepContext {
    pub(crate) settings: Settings,
    /// In seconds.
    pub(crate) delta: f64,
    /// The least Y of a floor's normal.
    pub(crate) min_floor_normal_y: f64,
    /// The cosine and sine of the most that it may turn.
    pub(crate) max_turn: DVec2,
}

impl StepContext {
    pub fn new(settings: &Settings, delta: f64) -> Result<Self, InputError> {
        if !(0.0..=MAX_DELTA).contains(&delta) {
            return Err(InputError::Delta(delta));
        }
        // A slope that was built at exactly the limit is within it.
        let min_floor_normal_y = libm::cos(settings.get(NumericSetting::MaxSlopeAngleDeg) * (PI / 180.0)) - 1e-4;
        let (sine, cosine) = libm::sincos((settings.get(NumericSetting::TurnSpeed) * delta).min(PI));
        Ok(Self { settings: *settings, delta, min_floor_normal_y, max_turn: DVec2::new(cosine, sine) })
    }

    /// About where a character's step will take its capsule.
    pub fn region(&self, character: &Character) -> Bounds {
        let fastest = character.velocity.abs() + character.platform_velocity.abs();
        let speed = f64::from(fastest.max_element()) + character.desired_velocity(&self.settings).length();
        character.capsule(&self.settings).bounds().expand(speed * self.delta)
    }

    /// Whether no time passes. Velocities are moves over times, which must not overflow.
    pub fn is_empty(&self) -> bool {
        self.delta < 1e-9
    }
}
