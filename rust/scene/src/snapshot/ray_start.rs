//! How a ray starts: from a moving eye, in a wormhole's throat, or in an ergosphere.

use geodesic_optics::{Approach, Chart};
use geodesic_relativity::EyeFrame;
use glam::DVec3;

use super::SceneSnapshot;
use crate::camera::{Camera, Projection};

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

    /// How a camera's rays start.
    pub fn eye_frame(&self, camera: &Camera, tolerance: f32) -> EyeFrame {
        let eye = camera.eye.as_dvec3();
        let is_in_throat = self.wormholes.iter().any(|wormhole| wormhole.mouth.holds(eye))
            || self.mouth_passed(eye, camera.approach).is_some();
        if camera.projection == Projection::Orthogonal || is_in_throat {
            return EyeFrame::of_scattered_rays(&camera.observer, eye, tolerance);
        }
        let holes = Vec::from_iter(self.fields.holes.iter().map(|&row| &self.fields.rows[row]));
        EyeFrame::new(&camera.observer, eye, &holes, tolerance)
    }

    /// The row of the first flat mouth between an eye and its carrier.
    pub fn mouth_passed(&self, eye: DVec3, approach: Approach) -> Option<usize> {
        let carrier = approach.carrier?;
        let flat = self.wormholes.iter().enumerate().filter(|(_, it)| it.exit.is_some() && it.mouth.chart.is_flat());
        let entered = flat.filter_map(|(row, it)| Some((row, it.mouth.entry(carrier, eye)?)));
        entered.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(row, _)| row)
    }
}
