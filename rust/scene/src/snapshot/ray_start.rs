//! How a ray starts when its origin is in a wormhole's throat or an ergosphere.

use geodesic_optics::{Approach, Chart};
use glam::DVec3;

use super::SceneSnapshot;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RayStart {
    /// From this point: its origin, unless that is in a portal, whose inside no ray sees.
    From(DVec3),
    /// Through this row of the wormhole table, whose throat it is in or behind.
    Through(usize),
    /// Not at all: nothing can be at rest in an ergosphere.
    Never,
}

impl SceneSnapshot {
    /// In a portal, the rays on the side of the approach's plane go through. Without one, those that go deeper do.
    pub fn ray_start(&self, origin: DVec3, direction: DVec3, approach: Approach) -> RayStart {
        let is_in_ergosphere = |&row: &usize| {
            let hole = &self.fields.rows[row];
            let is_outside = hole.horizon().is_some_and(|horizon| hole.local_point(origin).length() > horizon);
            hole.settings().spin != 0.0 && is_outside && hole.lapse(origin) == 0.0 && hole.acts_at(origin)
        };
        if self.fields.holes.iter().any(is_in_ergosphere) {
            return RayStart::Never;
        }
        if let Some(row) = self.mouth_passed(origin, approach) {
            return RayStart::Through(row);
        }
        for (row, wormhole) in self.wormholes.iter().enumerate().filter(|(_, wormhole)| wormhole.exit.is_some()) {
            let (mouth, place) = (&wormhole.mouth, wormhole.mouth.unit_point(origin));
            if mouth.holds(origin) {
                let side = approach.portal_plane.unwrap_or(-place).dot(mouth.unit_vector(direction));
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

    /// The row of the first flat mouth between an eye and its carrier.
    pub fn mouth_passed(&self, eye: DVec3, approach: Approach) -> Option<usize> {
        let carrier = approach.carrier?;
        let flat = self.wormholes.iter().enumerate().filter(|(_, it)| it.exit.is_some() && it.mouth.chart.is_flat());
        let entered = flat.filter_map(|(row, it)| Some((row, it.mouth.entry(carrier, eye)?)));
        entered.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(row, _)| row)
    }
}
