//! One step's length and settings, ready for any number of characters.

use std::f64::consts::PI;

use geodesic_collision::{Bounds, Capsule, Hit, Land, SpatialQueries};
use glam::{DVec2, DVec3};

use crate::barrier::Barriers;
use crate::limits::MAX_DELTA;
use crate::mover::Mover;
use crate::{BadInput, Character, Events, Number, Settings, Triggers};

/// Says whether a straight move of a capsule's middle enters a wormhole's throat.
pub type Throats<'a> = &'a dyn Fn(DVec3, DVec3) -> bool;

#[derive(Clone, Copy, Debug)]
pub struct Tick {
    pub(crate) settings: Settings,
    /// In seconds.
    pub(crate) delta: f64,
    /// The least Y of a floor's normal.
    pub(crate) least_up: f64,
    /// The cosine and sine of the most that it may turn.
    pub(crate) turn: DVec2,
}

impl Tick {
    pub fn new(settings: &Settings, delta: f64) -> Result<Self, BadInput> {
        if !(0.0..=MAX_DELTA).contains(&delta) {
            return Err(BadInput::Delta(delta));
        }
        // A slope that was built at exactly the limit is within it.
        let least_up = libm::cos(settings.get(Number::MaxSlopeAngleDeg) * (PI / 180.0)) - 1e-4;
        let (sine, cosine) = libm::sincos((settings.get(Number::TurnSpeed) * delta).min(PI));
        Ok(Self { settings: *settings, delta, least_up, turn: DVec2::new(cosine, sine) })
    }

    /// About where a character's step will take its capsule.
    pub fn region(&self, character: &Character) -> Bounds {
        let fastest = character.velocity.abs() + character.platform_velocity.abs();
        let speed = f64::from(fastest.max_element()) + character.wish(&self.settings).length();
        character.capsule(&self.settings).bounds().expand(speed * self.delta)
    }

    /// Whether no time passes. Velocities are moves over times, which must not overflow.
    pub fn is_empty(&self) -> bool {
        self.delta < 1e-9
    }

    pub fn step(
        &self,
        character: &mut Character,
        queries: &mut impl SpatialQueries,
        land: Land<'_>,
        throats: Option<Throats<'_>>,
        triggers: &mut Triggers,
    ) -> Events {
        triggers.begin_step();
        if self.is_empty() {
            return Events::default();
        }
        Mover::new(self, character, queries, land, throats)
            .step(&[], |queries, capsule| triggers.look(queries, capsule))
    }
}

impl Character {
    /// The first solid or blocked ground in the way of its capsule, with the feet starting at `from`.
    pub fn cast(
        &self,
        settings: &Settings,
        queries: &mut impl SpatialQueries,
        land: Land<'_>,
        from: DVec3,
        motion: DVec3,
    ) -> Option<Hit> {
        let capsule = Capsule::standing(from, settings.get(Number::Radius), self.height(settings));
        let solid = queries.cast_capsule(&capsule, motion);
        // Holes and edges count if they would stop it there.
        let mut there = *self;
        if !land.is_empty() {
            there.move_to(from);
            there.find_ground(settings, queries, land);
        }
        Barriers::new(land, &capsule, there.stops_at_holes(settings)).before(solid, queries, from, motion)
    }
}
