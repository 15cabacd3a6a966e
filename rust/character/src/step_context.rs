//! One step's length and settings, ready for any number of characters.

use std::f64::consts::PI;

use geodesic_collision::{Bounds, NearPortal};
use glam::{DVec2, DVec3};

use crate::limits::{MAX_DELTA, MAX_SPEED};
use crate::{BoolSetting, Character, InputError, NumericSetting, Settings};

/// Says whether a straight move of a capsule's centre enters a wormhole's throat.
pub type ThroatTest<'a> = &'a dyn Fn(DVec3, DVec3) -> bool;

/// The wormholes that a step may end in.
#[derive(Clone, Copy, Default)]
pub struct Wormholes<'a> {
    pub spheres: Option<ThroatTest<'a>>,
    /// The queries must have the same ones.
    pub portals: &'a [NearPortal],
}

/// Where a step's velocity comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Movement {
    /// From `move_velocity`, gravity and the other settings.
    Steered,
    /// From a script, as in `CharacterBody3D.move_and_slide`.
    Sliding,
    /// The same with no floor: every surface is a wall.
    Floating,
}

#[derive(Clone, Copy, Debug)]
pub struct StepContext {
    pub(crate) movement: Movement,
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
        Ok(Self {
            movement: Movement::Steered,
            settings: *settings,
            delta,
            min_floor_normal_y,
            max_turn: DVec2::new(cosine, sine),
        })
    }

    /// Without the settings that the movement has no use for.
    #[must_use]
    pub fn with_movement(mut self, movement: Movement) -> Self {
        self.movement = movement;
        if movement != Movement::Steered {
            use NumericSetting::{Acceleration, AirControl, Gravity, KnockbackFriction, MaxFallSpeed, TurnSpeed};
            let unused = [Acceleration, Gravity, KnockbackFriction, TurnSpeed].map(|number| (number, 0.0));
            for (number, value) in unused.into_iter().chain([(AirControl, 1.0), (MaxFallSpeed, MAX_SPEED)]) {
                self.settings.set(number, value);
            }
            self.settings.set_enabled(BoolSetting::TurnWithPlatform, false);
        }
        self
    }

    /// About where a character's step will take its capsule.
    pub fn region(&self, character: &Character) -> Bounds {
        character.bounds(&self.settings).expand(self.reach(character))
    }

    /// About how far a character may go.
    pub(crate) fn reach(&self, character: &Character) -> f64 {
        let wanted =
            f64::from(character.move_velocity.length()) * self.settings.get(NumericSetting::SprintMultiplier).max(1.0);
        let gained =
            self.settings.get(NumericSetting::Gravity) * self.delta + self.settings.get(NumericSetting::JumpSpeed);
        (f64::from(character.velocity.length() + character.platform_velocity.length()) + wanted + gained) * self.delta
    }

    /// Whether no time passes. Velocities are moves over times, which must not overflow.
    pub fn is_empty(&self) -> bool {
        self.delta < 1e-9
    }
}
