//! One collision of a controller's last move.

use godot::classes::physics_server_3d::BodyState;
use godot::classes::{CollisionObject3D, KinematicCollision3D, PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;

/// What a move met.
#[derive(Clone, Copy)]
pub struct SlideHit {
    pub collider: Option<InstanceId>,
    pub normal: Vector3,
    pub position: Vector3,
}

/// A collision from [method KinematicCharacterController3D.get_slide_collision].
///
/// It holds one contact, as the character found it. The methods that only [KinematicCollision3D] has give the physics
/// engine's view of that contact.
#[derive(GodotClass)]
#[class(no_init, base = KinematicCollision3D)]
pub struct SlideCollision3D {
    hit: SlideHit,
    travel: Vector3,
    remainder: Vector3,
    base: Base<KinematicCollision3D>,
}

#[godot_api]
impl SlideCollision3D {
    /// Returns the node that was met, or `null` for the default ground.
    #[func]
    fn get_collider(&self, #[opt(default = 0)] _collision_index: i64) -> Option<Gd<Object>> {
        Gd::try_from_instance_id(self.hit.collider?).ok()
    }

    /// Returns the instance id of the node that was met, or 0.
    #[func]
    fn get_collider_id(&self, #[opt(default = 0)] _collision_index: i64) -> i64 {
        self.hit.collider.map_or(0, InstanceId::to_i64)
    }

    /// Returns the body that was met, if its node is a [CollisionObject3D].
    #[func]
    fn get_collider_rid(&self, #[opt(default = 0)] _collision_index: i64) -> Rid {
        self.get_collider(0)
            .and_then(|it| it.try_cast::<CollisionObject3D>().ok())
            .map_or(Rid::Invalid, |it| it.get_rid())
    }

    /// Returns the linear velocity of the body that was met.
    #[func]
    fn get_collider_velocity(&self, #[opt(default = 0)] _collision_index: i64) -> Vector3 {
        velocity_of(self.hit.collider, BodyState::LINEAR_VELOCITY)
    }

    /// Returns the normal at the contact, which points out of the collider.
    #[func]
    fn get_normal(&self, #[opt(default = 0)] _collision_index: i64) -> Vector3 {
        self.hit.normal
    }

    /// Returns the point of contact, in world space.
    #[func]
    fn get_position(&self, #[opt(default = 0)] _collision_index: i64) -> Vector3 {
        self.hit.position
    }

    /// Returns the angle between the normal and `up_direction`, in radians.
    #[func]
    fn get_angle(
        &self,
        #[opt(default = 0)] _collision_index: i64,
        #[opt(default = Vector3::UP)] up_direction: Vector3,
    ) -> f32 {
        self.hit.normal.angle_to(up_direction)
    }

    /// Returns how far the whole move took the character.
    #[func]
    fn get_travel(&self) -> Vector3 {
        self.travel
    }

    /// Returns the part of the wanted motion that the character did not make.
    #[func]
    fn get_remainder(&self) -> Vector3 {
        self.remainder
    }

    /// Returns 1.
    #[func]
    fn get_collision_count(&self) -> i64 {
        1
    }
}

impl SlideCollision3D {
    pub fn new(hit: SlideHit, travel: Vector3, remainder: Vector3) -> Gd<Self> {
        Gd::from_init_fn(|base| Self { hit, travel, remainder, base })
    }
}

/// Zero unless the node is a physics body.
pub fn velocity_of(node: Option<InstanceId>, which: BodyState) -> Vector3 {
    let body = node.and_then(|id| Gd::<PhysicsBody3D>::try_from_instance_id(id).ok());
    body.and_then(|it| PhysicsServer3D::singleton().body_get_state(it.get_rid(), which).try_to().ok())
        .unwrap_or_default()
}
