//! Takes a character through flat portals.

use arrayvec::ArrayVec;
use geodesic_collision::{Frame, NearPortal, Portal};
use glam::DVec3;

use crate::up_direction::upright_turn;
use crate::{Character, InputError, Settings, StepContext};

/// How far a body that is half through a portal may reach out of it and still be met from the other side, in metres.
const BODY_REACH: f64 = 1.5;
/// Rounding must not leave its centre behind the exit. In metres.
const EXIT_MARGIN: f64 = 1e-6;

/// The nearest first.
pub type NearPortals = ArrayVec<NearPortal, 4>;

impl StepContext {
    /// The portals that a character is in front of, and may reach in this step.
    pub fn near_portals(&self, character: &Character, portals: &[Portal]) -> NearPortals {
        let mut nearest = NearPortals::new();
        let (center, half_axis, radius) = character.extent(&self.settings);
        let reach = self.reach(character) + half_axis.length() + radius;
        // Ties go by place, which is the same on every machine.
        let rank =
            |portal: &Portal| (portal.entrance.frame.to_local(center).z, portal.entrance.frame.origin.to_array());
        for (index, portal) in portals.iter().enumerate() {
            let local = portal.entrance.frame.to_local(center);
            let is_near = (0.0..reach + BODY_REACH).contains(&local.z)
                && local.truncate().abs().cmple(portal.entrance.half_size + reach).all();
            let place = nearest.partition_point(|known| is_near && rank(&known.portal) < rank(portal));
            if is_near && place < nearest.capacity() {
                let axes = portal.rotation();
                let beyond = Frame { axes, origin: portal.exit_center(center, half_axis, radius) - axes * center };
                nearest.truncate(nearest.capacity() - 1);
                nearest.insert(place, NearPortal { portal: *portal, index, beyond });
            }
        }
        nearest
    }
}

impl Character {
    /// Moves it to a portal's exit, after its centre has gone into the entrance. It stays upright.
    pub fn go_through(&mut self, portal: &Portal, settings: &Settings) -> Result<(), InputError> {
        let (center, half_axis, radius) = self.extent(settings);
        let exit = portal.exit_center(center, half_axis, radius);
        let depth = portal.exit.frame.to_local(exit).z;
        let exit = exit + portal.exit.frame.axes.z_axis * (EXIT_MARGIN - depth.min(0.0));
        let (turn, axes) = (portal.rotation(), self.axes());
        let heading_turn = axes * upright_turn(axes.transpose() * turn * axes) * axes.transpose();
        self.teleport_rotated(exit - (center - self.position), turn, heading_turn)?;
        if (turn * axes.y_axis).dot(axes.y_axis) < 0.99 {
            self.leave_floor();
        }
        Ok(())
    }

    /// Its capsule's centre, the way from there to the top of its axis, and its radius.
    fn extent(&self, settings: &Settings) -> (DVec3, DVec3, f64) {
        let capsule = self.capsule(settings);
        (self.center(settings), self.up.as_dvec3() * (capsule.length * 0.5), capsule.radius)
    }
}
