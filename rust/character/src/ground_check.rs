//! What a character learns of the ground when it is placed: whether the default ground holds it, and whether it is on
//! a terrain.

use geodesic_collision::{Capsule, Land, LeaveOut, Mobility, SpatialQueries};
use glam::DVec3;

use crate::barrier::has_solid_below;
use crate::character::Flag;
use crate::{Character, Settings, Switch};

/// A teleport of at most this many metres only corrects its position, and is no new start.
const CORRECTION: f64 = 1.0;
/// Placed at most this many metres above a terrain, it is on that terrain before it lands.
const DROP: f64 = 2.0;
/// How far below Y = 0 a level is looked for, in metres.
const DEEPEST_LEVEL: f64 = 1e4;

impl Character {
    /// Starts anew where it is, as in a world that it has just entered.
    pub fn place(&mut self) {
        self.allow_default_ground();
        self.set(Flag::Settled, false);
        self.set(Flag::Sheltered, false);
    }

    /// The default ground will hold it if its next step finds no terrain, and no solid beneath it.
    pub fn allow_default_ground(&mut self) {
        self.set(Flag::DefaultGround, true);
        self.set(Flag::KnowsGround, false);
    }

    pub(crate) fn move_to(&mut self, position: DVec3) {
        if position.distance_squared(self.position) > CORRECTION * CORRECTION {
            // One who is falling out of a level is not lifted back to Y = 0.
            let may_be_held = self.has(Flag::DefaultGround) || position.y >= 0.0;
            self.place();
            self.set(Flag::DefaultGround, may_be_held);
        }
        self.position = position;
        self.set(Flag::Settled, false);
    }

    /// Looks at what is beneath it, if it has been placed since it last looked, and tells the back end whether it has
    /// the default ground.
    #[inline]
    pub fn find_ground(&mut self, settings: &Settings, queries: &mut impl SpatialQueries, land: Land<'_>) {
        if !self.has(Flag::KnowsGround) {
            self.look_down(&self.capsule(settings), queries, land);
        }
        queries.use_default_ground(settings.is_on(Switch::DefaultGround) && self.has(Flag::DefaultGround));
    }

    #[inline]
    pub(crate) fn stops_at_holes(&self, settings: &Settings) -> bool {
        settings.is_on(Switch::StopAtHoles) && self.has(Flag::OnTerrain)
    }

    #[cold]
    fn look_down(&mut self, capsule: &Capsule, queries: &mut impl SpatialQueries, land: Land<'_>) {
        queries.use_default_ground(false);
        let drop = DVec3::NEG_Y * (capsule.center().y - self.position.y + DROP);
        let is_on_terrain =
            !land.is_empty() && queries.cast_ray(capsule.center(), drop).is_some_and(|hit| land.is_terrain(hit.body));
        let is_held = self.has(Flag::DefaultGround) && land.is_empty() && !is_over_level(capsule, queries);
        self.set(Flag::OnTerrain, is_on_terrain);
        self.set(Flag::DefaultGround, is_held);
        self.set(Flag::KnowsGround, true);
    }
}

/// Other characters are no level: they may be on the default ground themselves.
fn is_over_level(capsule: &Capsule, queries: &mut impl SpatialQueries) -> bool {
    queries.leave_out(LeaveOut::Characters);
    let (ball, depth) = (Capsule::ball(capsule.high(), capsule.radius * 0.9), capsule.low.y.max(0.0) + DEEPEST_LEVEL);
    let is_found = has_solid_below(queries, &ball)
        || queries
            .cast_ray(ball.low, DVec3::NEG_Y * depth)
            .is_some_and(|hit| queries.mobility(hit.body) != Mobility::Character);
    queries.leave_out(LeaveOut::Nothing);
    is_found
}
