//! What a character asks of its surroundings.

use glam::{DAffine3, DVec3};

use crate::{Bounds, Capsule};

/// Names a body, an area or a terrain, in the same way on every machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u64);

impl Key {
    /// For what has no node: the default ground, or a body made on a physics server.
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The share of the motion that is free.
    pub fraction: f64,
    /// A unit vector, out of the body.
    pub normal: DVec3,
    pub point: DVec3,
    pub body: Key,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// How far the capsule must move along the normal to be clear.
    pub depth: f64,
    /// A unit vector, out of the body.
    pub normal: DVec3,
    pub body: Key,
}

/// A body, as something to ride on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Platform {
    pub world_from_local: DAffine3,
    pub local_from_world: DAffine3,
    /// The velocity of its surface, as of a conveyor belt.
    pub belt: DVec3,
}

impl Platform {
    /// `None` for a transform that is not finite or has no volume.
    pub fn new(world_from_local: DAffine3, belt: DVec3) -> Option<Self> {
        let local_from_world = world_from_local.inverse();
        let belt = if belt.is_finite() { belt } else { DVec3::ZERO };
        (world_from_local.is_finite() && local_from_world.is_finite()).then_some(Self {
            world_from_local,
            local_from_world,
            belt,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LeaveOut {
    #[default]
    Nothing,
    Terrain,
    Body(Key),
}

/// A back end. Its solids are bodies and the surfaces of terrain.
pub trait SpatialQueries {
    /// If not, a cast may miss a solid, and a character checks where each move has left it.
    const ARE_CASTS_EXACT: bool;

    /// How far a character should keep from solids for the answers to be sound, in metres.
    fn skin(&self) -> f64;

    /// A hint that the next queries are of about this capsule, and lie in this region. It changes no answer.
    fn focus(&mut self, capsule: &Capsule, region: &Bounds);

    /// Applies to every query until it is called again.
    fn leave_out(&mut self, what: LeaveOut);

    /// The first solid in the way. One that the capsule overlaps already stops only a motion further into it.
    fn cast_capsule(&mut self, capsule: &Capsule, motion: DVec3) -> Option<Hit>;

    /// The first solid in the way, other than those that it starts inside.
    fn cast_ray(&mut self, from: DVec3, motion: DVec3) -> Option<Hit>;

    /// Visits the solids that the capsule overlaps, in any order, and a body once for each of its faces or shapes.
    fn overlap(&mut self, capsule: &Capsule, visit: impl FnMut(Contact));

    /// If a point is inside a closed mesh, the shortest move to its surface that was found. A mesh is hollow to the
    /// other queries.
    fn way_out_of_mesh(&mut self, point: DVec3) -> Option<DVec3>;

    /// Visits the areas that the capsule touches, in any order and perhaps more than once.
    fn triggers(&mut self, capsule: &Capsule, visit: impl FnMut(Key));

    /// `None` for a body that is gone.
    fn platform(&mut self, body: Key) -> Option<Platform>;
}
