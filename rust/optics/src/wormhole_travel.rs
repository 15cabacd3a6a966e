//! How things with a size and an up go through a wormhole: cameras, and walkers.

use glam::{DAffine3, DMat3, DVec3};

use crate::wormhole::{Chart, MouthPair};

/// Where a walker comes out, and what becomes of its vectors, up to their length.
pub struct WalkerExit {
    pub middle: DVec3,
    pub velocity_turn: DMat3,
    /// For the way that it faces and wants to go, which stay level.
    pub heading_turn: DMat3,
}

/// The way by which an eye came into a portal, in the space where that is the unit sphere.
///
/// At the surface, the rays that go through are those that go deeper. Inside, the plane that parts them from the rest
/// swings round, so that an eye which leaves by the far half sees what it would just outside the other mouth.
#[derive(Clone, Copy, Debug)]
pub struct PortalAxis(DVec3);

impl PortalAxis {
    /// `before` is where the eye last was. One that came from nowhere near is taken to be heading for the centre.
    pub fn entering_at(place: DVec3, before: Option<DVec3>) -> Self {
        let before = before.filter(|before| (1.0..4.0).contains(&before.length()));
        Self(before.map_or(-place, |before| place - before).normalize_or(DVec3::NEG_Z))
    }

    pub fn is_past_middle(self, place: DVec3) -> bool {
        place.dot(self.0) > 0.0
    }

    /// For the same eye in the other mouth.
    #[must_use]
    pub fn reversed(self) -> Self {
        Self(-self.0)
    }

    /// The normal of that plane. The rays on its positive side go through.
    pub fn portal_plane(self, place: DVec3) -> DVec3 {
        let along = place.dot(self.0);
        let depth = along.abs() + (1.0 - place.length()).max(1e-9);
        self.0 * depth + place.reject_from_normalized(self.0) * (along / depth)
    }
}

/// How an eye came to where it is, as far as wormholes need to know.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Approach {
    /// For an eye in a portal that is a sphere: see [`PortalAxis::portal_plane`].
    pub portal_plane: Option<DVec3>,
    /// The middle of the body that carries it. If a flat mouth is between the two, the eye is beyond that mouth.
    pub carrier: Option<DVec3>,
}

impl MouthPair {
    /// The same place and pose, seen from the other mouth. Its axes keep their lengths.
    pub fn pose(&self, pose: DAffine3) -> DAffine3 {
        let DMat3 { x_axis, y_axis, z_axis } = self.turn(pose.translation) * pose.matrix3;
        let z = z_axis.normalize_or_zero();
        let y = y_axis.reject_from_normalized(z).normalize_or_zero();
        let x = x_axis.reject_from_normalized(z).reject_from_normalized(y).normalize_or_zero();
        let old = pose.matrix3;
        let basis = DMat3::from_cols(x * old.x_axis.length(), y * old.y_axis.length(), z * old.z_axis.length());
        DAffine3::from_mat3_translation(basis, self.point(pose.translation))
    }

    /// The pose of something that has moved straight from `start` into an Ellis throat, or right through any.
    pub fn pose_after(&self, start: DVec3, pose: DAffine3) -> DAffine3 {
        let end = pose.translation;
        let is_beyond = self.from.chart == Chart::Ellis && self.from.unit_point(end).length_squared() > 1.0;
        let Some(share) = self.from.entry(start, end).filter(|_| is_beyond) else { return self.pose(pose) };
        let entry = start.lerp(end, share);
        let mut beyond = self.pose(DAffine3 { translation: entry, ..pose });
        beyond.translation += self.turn(entry) * (end - entry);
        beyond
    }

    /// For an upright walker whose middle, `half_height` above its feet, met the throat at `share` of its move.
    pub fn walk(&self, [start, end]: [DVec3; 2], share: f64, half_height: f64, is_on_floor: bool) -> WalkerExit {
        let (entry, center) = (start.lerp(end, share), self.from.center());
        let level = if (entry - center).with_y(0.0) == DVec3::ZERO { entry } else { entry.with_y(center.y) };
        let heading_turn = self.turn(level);
        // A ray that meets the throat below its middle leaves downward, and a floor would stop a walker that did.
        let velocity_turn = if is_on_floor { heading_turn } else { self.turn(entry) };
        let direction = (velocity_turn * (end - start)).normalize();
        let mut middle = self.ray(entry, (end - start).normalize()).0;
        if is_on_floor {
            // Mouths of unequal size may be at the same height over their floors, or at heights in proportion to their
            // sizes. The higher of the two places is under neither floor.
            let growth = self.to.world_from_unit().y_axis.length() / self.from.world_from_unit().y_axis.length();
            middle.y += ((1.0 - growth) * (entry.y - center.y)).max((1.0 - growth) * half_height);
        }
        if self.to.unit_point(middle).length_squared() < 1.0 {
            middle = self.to.far_side(middle, direction);
        }
        WalkerExit { middle: middle + direction * entry.distance(end), velocity_turn, heading_turn }
    }
}
