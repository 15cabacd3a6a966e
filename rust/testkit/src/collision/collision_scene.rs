//! A world, beside the description that it was built from.

use geodesic_collision::{
    BodyKey, BodyRole, BuiltInQueries, MotionType, QueryCache, QueryFilter, SurfaceVelocity, Terrains, World,
};
use glam::{DAffine3, DVec3};

use super::{ShapeDesc, TestTerrain, wave};
use crate::turn;

pub const TERRAIN: BodyKey = BodyKey(1);

/// Of the body at an index.
pub fn body_key(index: usize) -> BodyKey {
    BodyKey(index as u64 + 2)
}

/// A body of one shape, which may oscillate.
#[derive(Clone, Debug)]
pub struct TestBody {
    pub shape: ShapeDesc,
    pub rest_pose: DAffine3,
    pub role: BodyRole,
    /// How far it goes each way.
    pub amplitude: DVec3,
    /// How far it turns each way, as [`turn`] takes it.
    pub angular_amplitude: DVec3,
    /// In seconds.
    pub period: f64,
    pub surface_velocity: SurfaceVelocity,
    /// A constant velocity, added to the oscillation.
    pub linear_velocity: DVec3,
    /// If not, it is a static body even when it moves.
    pub is_movable: bool,
}

impl TestBody {
    pub fn new(shape: ShapeDesc, rest_pose: DAffine3) -> Self {
        let still = DVec3::ZERO;
        Self {
            shape,
            rest_pose,
            role: BodyRole::Solid,
            amplitude: still,
            angular_amplitude: still,
            period: 8.0,
            surface_velocity: SurfaceVelocity::default(),
            linear_velocity: still,
            is_movable: true,
        }
    }

    pub fn at(shape: ShapeDesc, place: DVec3) -> Self {
        Self::new(shape, DAffine3::from_translation(place))
    }

    /// A box between two corners.
    pub fn block(min: [f64; 3], max: [f64; 3]) -> Self {
        let (min, max) = (DVec3::from(min), DVec3::from(max));
        Self::at(ShapeDesc::Cuboid(max - min), min.midpoint(max))
    }

    /// Solid below Y = 0.
    pub fn ground() -> Self {
        Self::at(ShapeDesc::HalfSpace { normal: DVec3::Y, offset: 0.0 }, DVec3::ZERO)
    }

    pub fn name(&self) -> String {
        let kind = match &self.shape {
            ShapeDesc::Mesh { faces, kind } => format!("{kind:?} mesh of {} faces", faces.len()),
            other => format!("{other:?}").chars().take_while(|letter| letter.is_alphabetic()).collect(),
        };
        format!("{} {kind}", if self.moves() { "moving" } else { "still" })
    }

    pub fn moves(&self) -> bool {
        self.amplitude != DVec3::ZERO || self.angular_amplitude != DVec3::ZERO || self.linear_velocity != DVec3::ZERO
    }

    pub fn pose(&self, time: f64) -> DAffine3 {
        let fraction = wave(time / self.period);
        let matrix3 = glam::DMat3::from_quat(turn(self.angular_amplitude * fraction)) * self.rest_pose.matrix3;
        DAffine3 {
            matrix3,
            translation: self.rest_pose.translation + self.amplitude * fraction + self.linear_velocity * time,
        }
    }
}

pub struct CollisionScene {
    pub world: World,
    pub bodies: Vec<TestBody>,
    pub terrain: Option<TestTerrain>,
    /// In seconds.
    pub time: f64,
}

impl CollisionScene {
    pub fn new(bodies: Vec<TestBody>, terrain: Option<TestTerrain>) -> Self {
        let mut scene = Self { world: World::default(), bodies, terrain, time: 0.0 };
        scene.world.set_terrain(TERRAIN, scene.terrain.as_ref().map(TestTerrain::collider));
        (0..scene.bodies.len()).for_each(|index| scene.add(index));
        scene
    }

    /// Puts a body in the world, on layer 1.
    pub fn add(&mut self, index: usize) {
        let (key, body) = (body_key(index), &self.bodies[index]);
        let motion_type = if body.moves() && body.is_movable { MotionType::Movable } else { MotionType::Static };
        self.world.add_body(key, body.role, motion_type);
        self.world.set_layer(key, 1);
        self.world.place_body(key, body.pose(self.time), body.surface_velocity).unwrap();
        self.world.set_collider(key, 0, &body.shape.build(), DAffine3::IDENTITY).unwrap();
    }

    pub fn set_time(&mut self, time: f64) {
        self.time = time;
        for (index, body) in self.bodies.iter().enumerate().filter(|(_, body)| body.moves()) {
            self.world.place_body(body_key(index), body.pose(time), body.surface_velocity).unwrap();
        }
    }

    pub fn terrains(&self) -> Terrains<'_> {
        Terrains::new(&self.world, self.terrain.as_ref().map(|terrain| terrain as _))
    }

    /// With no default ground.
    pub fn queries<'a>(&'a self, query_cache: &'a mut QueryCache) -> BuiltInQueries<'a> {
        BuiltInQueries::new(
            self.terrains(),
            QueryFilter { mask: 1, own_body: BodyKey::NONE, default_ground: false, radius: 0.4 },
            query_cache,
        )
    }
}
