//! The queries that a character makes of the world.

use glam::{DAffine3, DVec3};

use crate::{Bounds, Capsule, Frame, Rest};

/// Names a body, an area or a terrain, in the same way on every machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyKey(pub u64);

impl BodyKey {
    /// For what has no node: the default ground, or a body made on a physics server.
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The fraction of the motion that is free.
    pub fraction: f64,
    /// A unit vector, out of the body.
    pub normal: DVec3,
    pub point: DVec3,
    pub body: BodyKey,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// How far the capsule must move along the normal to be clear.
    pub depth: f64,
    /// A unit vector, out of the body.
    pub normal: DVec3,
    pub body: BodyKey,
}

/// The velocity of a body's surface while the body itself stays in place, as of a conveyor belt or a turntable.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SurfaceVelocity {
    pub linear: DVec3,
    /// About the body's origin, in world axes.
    pub angular: DVec3,
}

/// What kind of motion a body is made for. It says nothing of whether the body is moving now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MotionType {
    #[default]
    Static,
    Movable,
    /// A rigid body.
    Dynamic,
    /// The capsules of a controller or a crowd.
    Character,
}

impl MotionType {
    /// Whether it is a body that is made to move.
    #[inline]
    pub fn is_movable(self) -> bool {
        matches!(self, Self::Movable | Self::Dynamic)
    }
}

/// A body, as a floor that carries characters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Platform {
    pub world_from_local: DAffine3,
    pub local_from_world: DAffine3,
    pub surface_velocity: SurfaceVelocity,
}

impl Platform {
    /// The same platform, with the local space of `frame` as its world.
    #[must_use]
    pub fn in_frame(&self, frame: &Frame) -> Self {
        let SurfaceVelocity { linear, angular } = self.surface_velocity;
        Self {
            world_from_local: frame.inverse().affine() * self.world_from_local,
            local_from_world: self.local_from_world * frame.affine(),
            surface_velocity: SurfaceVelocity {
                linear: frame.vector_to_local(linear),
                angular: frame.vector_to_local(angular),
            },
        }
    }

    /// `None` for a transform that is not finite or has no volume.
    pub fn new(world_from_local: DAffine3, surface_velocity: SurfaceVelocity) -> Option<Self> {
        let local_from_world = world_from_local.inverse();
        let surface_velocity = if surface_velocity.linear.is_finite() && surface_velocity.angular.is_finite() {
            surface_velocity
        } else {
            SurfaceVelocity::default()
        };
        (world_from_local.is_finite() && local_from_world.is_finite()).then_some(Self {
            world_from_local,
            local_from_world,
            surface_velocity,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exclude {
    #[default]
    Nothing,
    Terrain,
    Body(BodyKey),
    /// This body, and every one that is not static.
    MovableAnd(BodyKey),
    /// And the tunnels of portals, so that only the level itself is met.
    Characters,
}

impl Exclude {
    /// The body that it names.
    #[inline]
    pub fn body(self) -> Option<BodyKey> {
        if let Self::Body(key) | Self::MovableAnd(key) = self { Some(key) } else { None }
    }

    #[inline]
    pub fn contains(self, body: BodyKey, motion_type: MotionType) -> bool {
        match self {
            Self::Nothing | Self::Terrain => false,
            Self::Body(key) => key == body,
            Self::MovableAnd(key) => key == body || motion_type != MotionType::Static,
            Self::Characters => motion_type == MotionType::Character,
        }
    }
}

/// A back end. Its solids are bodies and the surfaces of terrain.
pub trait SpatialQueries {
    /// If not, a cast may miss a solid, and a character checks where each move has left it.
    const ARE_CASTS_EXACT: bool;

    /// How far a character should keep from solids for the answers to be reliable, in metres.
    fn skin(&self) -> f64;

    /// Queries and their answers are in this frame until it is called again, or with none in the world's.
    fn use_frame(&mut self, frame: Option<Frame>);

    /// A hint that the next queries are of about this capsule, and lie in this region. It changes no answer.
    fn prefetch(&mut self, capsule: &Capsule, region: &Bounds);

    /// Applies to every query until it is called again.
    fn exclude(&mut self, what: Exclude);

    /// Whether there is ground below Y = 0 in a world with no terrain. Applies until it is called again.
    fn use_default_ground(&mut self, is_used: bool);

    /// The first solid in the way. One that the capsule overlaps already stops only a motion further into it.
    fn cast_capsule(&mut self, capsule: &Capsule, motion: DVec3) -> Option<Hit>;

    /// The first solid in the way, other than those that it starts inside.
    fn cast_ray(&mut self, from: DVec3, motion: DVec3) -> Option<Hit>;

    /// Visits the solids that the capsule overlaps, in any order, and a body once for each of its faces or shapes.
    fn overlap(&mut self, capsule: &Capsule, visit: impl FnMut(Contact));

    /// If a point is inside a closed mesh, the shortest move to its surface that was found. A mesh is hollow to the
    /// other queries.
    fn exit_from_mesh(&mut self, point: DVec3) -> Option<DVec3>;

    /// A shortcut for walking. Where a sphere rests on a terrain, if that is all that a region holds, and has no hole,
    /// no script and no slope steeper than a normal with this Y there. It may always be `None`.
    fn rest_on_open_terrain(
        &mut self,
        _terrain: BodyKey,
        _sphere: &Capsule,
        _region: &Bounds,
        _min_normal_y: f64,
    ) -> Option<Rest> {
        None
    }

    /// Visits the areas that the capsule touches, in any order and perhaps more than once.
    fn triggers(&mut self, capsule: &Capsule, visit: impl FnMut(BodyKey));

    /// `None` for a body that is gone.
    fn platform(&mut self, body: BodyKey) -> Option<Platform>;

    /// Static for a body that is gone.
    fn motion_type(&self, body: BodyKey) -> MotionType;
}
