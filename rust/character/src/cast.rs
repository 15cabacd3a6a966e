//! Tests a motion of a character's capsule without making it.

use geodesic_collision::{Capsule, Hit, SpatialQueries, Terrains};
use glam::DVec3;

use crate::terrain_barriers::TerrainBarriers;
use crate::{Character, NumericSetting, Settings};

impl Character {
    /// The first solid or blocked ground in the way of its capsule, with the feet starting at `from`.
    pub fn cast(
        &self,
        settings: &Settings,
        queries: &mut impl SpatialQueries,
        terrains: Terrains<'_>,
        from: DVec3,
        motion: DVec3,
    ) -> Option<Hit> {
        let capsule = Capsule::standing(from, settings.get(NumericSetting::Radius), self.height(settings));
        let solid = queries.cast_capsule(&capsule, motion);
        // Holes and edges count if they would stop it there.
        let mut there = *self;
        if !terrains.is_empty() {
            there.move_to(from);
            there.find_ground(settings, queries, terrains);
        }
        TerrainBarriers::new(terrains, &capsule, there.stops_at_holes(settings)).first_hit(solid, queries, from, motion)
    }
}
