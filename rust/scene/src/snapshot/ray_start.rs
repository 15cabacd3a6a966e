//! How a ray starts when its origin is in a wormhole's throat or an ergosphere.

use geodesic_optics::Chart;
use glam::DVec3;

use super::SceneSnapshot;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RayStart {
    /// From this point: its origin, unless that is in a portal, whose inside no ray sees.
    From(DVec3),
    /// Through this row of the wormhole table, whose throat it is in.
    Through(usize),
    /// Not at all: nothing can be at rest in an ergosphere.
    Never,
}

impl SceneSnapshot {
    /// In a portal, the rays on the side of `portal_plane` go through. Without one, those that go deeper do.
    pub fn ray_start(&self, origin: DVec3, direction: DVec3, portal_plane: Option<DVec3>) -> RayStart {
        let is_in_ergosphere = |&row: &usize| {
            let hole = &self.fields.rows[row];
            let is_outside = hole.horizon().is_some_and(|horizon| hole.local_point(origin).length() > horizon);
            hole.settings().spin != 0.0 && is_outside && hole.lapse(origin) == 0.0 && hole.acts_at(origin)
        };
        if self.fields.holes.iter().any(is_in_ergosphere) {
            return RayStart::Never;
        }
        for (row, wormhole) in self.wormholes.iter().enumerate().filter(|(_, wormhole)| wormhole.exit.is_some()) {
            let (mouth, place) = (&wormhole.mouth, wormhole.mouth.unit_point(origin));
            if place.length_squared() < 1.0 {
                let side = portal_plane.unwrap_or(-place).dot(mouth.unit_vector(direction));
                let goes_through = mouth.chart == Chart::Ellis || side > 0.0;
                return if goes_through {
                    RayStart::Through(row)
                } else {
                    RayStart::From(mouth.far_side(origin, direction))
                };
            }
        }
        RayStart::From(origin)
    }
}
