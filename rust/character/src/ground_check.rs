//! The check after a character is placed: whether the default ground supports it, and whether it is on a terrain.

use geodesic_collision::{Capsule, Exclude, MotionType, SpatialQueries};
use glam::DVec3;

use crate::character::Flag;
use crate::local_terrains::LocalTerrains;
use crate::terrain_barriers::has_solid_below;
use crate::{BoolSetting, Character, Settings};

/// A teleport of at most this many metres only corrects its position, and is no new start.
const MAX_CORRECTION: f64 = 1.0;
/// Placed at most this many metres above a terrain, it is on that terrain before it lands.
const MAX_DROP: f64 = 2.0;
/// How far below Y = 0 a level is looked for, in metres.
const MAX_LEVEL_DEPTH: f64 = 1e4;

impl Character {
    /// Starts anew where it is, as in a world that it has just entered.
    pub fn reset_placement(&mut self) {
        self.allow_default_ground();
        self.set(Flag::PositionFromStep, false);
        self.set(Flag::UnderTerrain, false);
    }

    /// The default ground will hold it if its next step finds no terrain, and no solid beneath it.
    pub fn allow_default_ground(&mut self) {
        self.set(Flag::DefaultGround, true);
        self.set(Flag::GroundChecked, false);
    }

    pub(crate) fn move_to(&mut self, position: DVec3) {
        if position.distance_squared(self.position) > MAX_CORRECTION * MAX_CORRECTION {
            // A character that is falling out of a level is not lifted back to Y = 0.
            let may_be_supported = self.has(Flag::DefaultGround) || position.y >= 0.0;
            self.reset_placement();
            self.set(Flag::DefaultGround, may_be_supported);
        }
        self.position = position;
        self.set(Flag::PositionFromStep, false);
    }

    /// Checks what is beneath it, if it has been placed since the last check, and tells the back end whether it has the
    /// default ground.
    #[inline]
    pub(crate) fn find_ground(
        &mut self,
        settings: &Settings,
        queries: &mut impl SpatialQueries,
        terrains: LocalTerrains<'_>,
    ) {
        if !self.has(Flag::GroundChecked) {
            self.check_ground(&self.capsule(settings), queries, terrains);
        }
        queries.use_default_ground(settings.is_enabled(BoolSetting::DefaultGround) && self.has(Flag::DefaultGround));
    }

    #[inline]
    pub(crate) fn stops_at_holes(&self, settings: &Settings) -> bool {
        settings.is_enabled(BoolSetting::StopAtHoles) && self.has(Flag::OnTerrain)
    }

    #[cold]
    fn check_ground(&mut self, capsule: &Capsule, queries: &mut impl SpatialQueries, terrains: LocalTerrains<'_>) {
        queries.use_default_ground(false);
        let drop = DVec3::NEG_Y * (capsule.center().y - self.position.y + MAX_DROP);
        let is_on_terrain = !terrains.is_empty()
            && queries.cast_ray(capsule.center(), drop).is_some_and(|hit| terrains.is_terrain(hit.body));
        let is_supported = self.has(Flag::DefaultGround)
            && terrains.is_upright()
            && terrains.is_empty()
            && !is_over_level(capsule, queries);
        self.set(Flag::OnTerrain, is_on_terrain);
        self.set(Flag::DefaultGround, is_supported);
        self.set(Flag::GroundChecked, true);
    }
}

/// Other characters do not count as a level: they may be on the default ground themselves.
fn is_over_level(capsule: &Capsule, queries: &mut impl SpatialQueries) -> bool {
    queries.exclude(Exclude::Characters);
    let (sphere, depth) =
        (Capsule::sphere(capsule.high(), capsule.radius * 0.9), capsule.low.y.max(0.0) + MAX_LEVEL_DEPTH);
    let is_found = has_solid_below(queries, &sphere)
        || queries
            .cast_ray(sphere.low, DVec3::NEG_Y * depth)
            .is_some_and(|hit| queries.motion_type(hit.body) != MotionType::Character);
    queries.exclude(Exclude::Nothing);
    is_found
}
