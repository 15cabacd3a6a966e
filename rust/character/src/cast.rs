//! Tests a motion of a character's capsule without making it.

use geodesic_collision::{Capsule, Hit, SpatialQueries, Terrains};
use glam::DVec3;

use crate::terrain_barriers::TerrainBarriers;
use crate::{Character, NumericSetting, Settings};

impl Character {
    /// The first solid or blocked ground in the way of its capsule, with the feet starting at `from`.
    pub fn cast_capsule(
        mut self,
        settings: &Settings,
        (queries, terrains): (&mut impl SpatialQueries, Terrains<'_>),
        from: DVec3,
        motion: DVec3,
    ) -> Option<Hit> {
        self.with_frame(queries, (terrains, &[]), |this, queries, terrains| {
            this.find_ground(settings, queries, terrains);
            let (from, motion) = (terrains.to_local(from), terrains.to_local(motion));
            let capsule = Capsule::standing(from, settings.get(NumericSetting::Radius), this.height(settings));
            let solid = queries.cast_capsule(&capsule, motion);
            // Holes and edges count if they would stop it there.
            if !terrains.is_empty() {
                this.move_to(from);
                this.find_ground(settings, queries, terrains);
            }
            let barriers = TerrainBarriers::new(terrains, &capsule, this.stops_at_holes(settings));
            let hit = barriers.first_hit(solid, queries, from, motion)?;
            Some(Hit { normal: terrains.to_world(hit.normal), point: terrains.to_world(hit.point), ..hit })
        })
    }

    /// The first solid on a line, in the world as this character has it: with or without the default ground.
    pub fn cast_ray(
        mut self,
        settings: &Settings,
        (queries, terrains): (&mut impl SpatialQueries, Terrains<'_>),
        from: DVec3,
        motion: DVec3,
    ) -> Option<Hit> {
        self.with_frame(queries, (terrains, &[]), |this, queries, terrains| {
            this.find_ground(settings, queries, terrains)
        });
        queries.cast_ray(from, motion)
    }
}
