//! Flat portals, as openings in whatever is behind them.

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};

use crate::convex::{Convex, Triangle};
use crate::{BodyKey, Capsule, Frame};

/// A rectangle or an ellipse in the XY plane of a frame. Its front faces +Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Doorway {
    pub frame: Frame,
    pub half_size: DVec2,
    pub is_ellipse: bool,
}

/// What goes into the front of one doorway comes out of the front of the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Portal {
    pub entrance: Doorway,
    pub exit: Doorway,
    pub is_exit_in_same_world: bool,
}

/// A portal that one capsule is in front of.
#[derive(Clone, Copy, Debug)]
pub struct NearPortal {
    pub portal: Portal,
    /// Its place in the list of all portals.
    pub index: usize,
    /// Takes the space round the capsule to the exit.
    pub beyond: Frame,
}

/// Where a shape touches a capsule, as seen from a doorway.
pub(crate) struct DoorwayContact {
    pub is_within_outline: bool,
    /// The shape is a wall that the doorway is set in, or is behind that.
    pub is_wall: bool,
    /// The shape also reaches out in front, as a floor does, or a crate that is half through.
    pub is_behind: bool,
}

impl Doorway {
    /// How far the collider of the wall may stand out in front of it, in metres.
    pub const WALL_MARGIN: f64 = 0.05;
    /// How many straight sides stand for an ellipse.
    const ELLIPSE_SIDES: usize = 24;

    /// Whether the line through a local point, along Z, goes through it.
    #[inline]
    pub fn surrounds(&self, local: DVec3) -> bool {
        let unit = local.xy() / self.half_size;
        if self.is_ellipse { unit.length_squared() <= 1.0 } else { unit.abs().max_element() <= 1.0 }
    }

    /// Whether a point is in the part of the wall that it opens, or behind that.
    #[inline]
    pub fn is_open_at(&self, point: DVec3) -> bool {
        let local = self.frame.to_local(point);
        local.z < Self::WALL_MARGIN && self.surrounds(local)
    }

    /// Whether a straight move goes in at its front.
    pub fn is_entered(&self, from: DVec3, to: DVec3) -> bool {
        let (from, to) = (self.frame.to_local(from), self.frame.to_local(to));
        from.z >= 0.0 && to.z < 0.0 && self.surrounds(from + (to - from) * (from.z / (from.z - to.z)))
    }

    /// The local ends of each of its sides, anticlockwise.
    pub fn sides(&self) -> impl Iterator<Item = [DVec2; 2]> {
        const SIDE_TURN: DVec2 = DVec2::new(0.965_925_826_289_068_3, 0.258_819_045_102_520_74);
        let (first, turn, count) =
            if self.is_ellipse { (DVec2::X, SIDE_TURN, Self::ELLIPSE_SIDES) } else { (DVec2::ONE, DVec2::Y, 4) };
        let starts = std::iter::successors(Some(first), move |start| Some(turn.rotate(*start))).take(count);
        starts.map(move |start| [start * self.half_size, turn.rotate(start) * self.half_size])
    }

    pub(crate) fn in_frame(&self, frame: &Frame) -> Self {
        Self { frame: frame.inverse().then(&self.frame), ..*self }
    }

    /// The walls of a short tunnel behind it. They stop what does not fit, and are its threshold.
    pub(crate) fn tunnel(&self, depth: f64) -> impl Iterator<Item = Triangle> {
        self.sides().flat_map(move |[start, end]| {
            let [a, b, c, d] = [start.extend(0.0), end.extend(0.0), start.extend(-depth), end.extend(-depth)]
                .map(|corner| self.frame.to_world(corner));
            [[a, b, c], [b, d, c]].into_iter().filter_map(|corners| Triangle::new(corners, true, BodyKey::NONE))
        })
    }

    pub(crate) fn contact(&self, convex: &dyn Convex, capsule: &Capsule) -> DoorwayContact {
        /// How far in front a shape is looked for, in metres.
        const PROBE: f64 = 0.25;
        let apart = convex.separation(capsule);
        let separation = apart.unwrap_or_else(|| convex.penetration(capsule));
        let touching = Capsule { radius: separation.distance, ..*capsule };
        let point = self.frame.to_local(convex.contact_point(&touching, separation.normal));
        let is_clear_in_front = || {
            let probe = Capsule::sphere(self.frame.to_world(point.with_z(PROBE)), 0.0);
            convex.separation(&probe).is_some_and(|it| it.distance > PROBE - Self::WALL_MARGIN)
        };
        DoorwayContact {
            is_within_outline: apart.is_none() || self.surrounds(point),
            is_wall: point.z < Self::WALL_MARGIN && is_clear_in_front(),
            is_behind: point.z < -1e-4,
        }
    }
}

impl Portal {
    /// What becomes of directions: a half turn about the doorways' Y axis.
    pub fn rotation(&self) -> DMat3 {
        self.exit.frame.axes * DMat3::from_diagonal(DVec3::new(-1.0, 1.0, -1.0)) * self.entrance.frame.axes.transpose()
    }

    /// Where a capsule's centre is at the exit, if the capsule is not turned. `half_axis` goes from its centre to one
    /// end of its axis. The room that it has in one doorway is mapped to the room in the other, so a capsule that
    /// stands on one threshold stands on the other, whatever their sizes.
    pub fn exit_center(&self, center: DVec3, half_axis: DVec3, radius: f64) -> DVec3 {
        let [before, after] = [&self.entrance, &self.exit].map(|doorway| {
            let extent = doorway.frame.vector_to_local(half_axis).xy().abs() + radius;
            (doorway.half_size - extent).max(DVec2::splat(1e-3))
        });
        let local = self.entrance.frame.to_local(center);
        let across = local.xy() + local.xy().clamp(-before, before) * (after / before - 1.0);
        self.exit.frame.to_world(DVec3::new(-across.x, across.y, -local.z))
    }
}
