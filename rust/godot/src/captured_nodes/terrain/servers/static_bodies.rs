//! The static bodies that hold a terrain's shapes, one for each group of its patches.

use std::collections::BTreeMap;

use godot::classes::physics_server_3d::{BodyMode, BodyParameter, BodyState};
use godot::classes::{PhysicsMaterial, PhysicsServer3D};
use godot::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub struct BodySettings {
    pub layer: u32,
    mask: u32,
    friction: f32,
    bounce: f32,
}

impl BodySettings {
    pub fn new(layer: u32, mask: u32, material: Option<&Gd<PhysicsMaterial>>) -> Self {
        // The server takes a negative value for a rough or absorbent material.
        let signed = |value: f32, is_negative: bool| if is_negative { -value } else { value };
        let friction = material.map_or(1.0, |it| signed(it.get_friction(), it.is_rough()));
        let bounce = material.map_or(0.0, |it| signed(it.get_bounce(), it.is_absorbent()));
        Self { layer, mask, friction, bounce }
    }

    fn apply_to(&self, body: Rid) {
        let mut server = PhysicsServer3D::singleton();
        server.body_set_collision_layer(body, self.layer);
        server.body_set_collision_mask(body, self.mask);
        server.body_set_param(body, BodyParameter::FRICTION, &self.friction.to_variant());
        server.body_set_param(body, BodyParameter::BOUNCE, &self.bounce.to_variant());
    }
}

pub struct StaticBodies {
    owner: InstanceId,
    space: Rid,
    settings: Option<BodySettings>,
    transform: Transform3D,
    /// By group. A body keeps its RID for as long as the terrain has a collider.
    bodies: BTreeMap<[u32; 2], Rid>,
    /// Those that are getting their shapes. Out of its space, an engine does not rebuild a body for each.
    outside: Vec<Rid>,
}

impl Drop for StaticBodies {
    fn drop(&mut self) {
        self.bodies.values().for_each(|&body| PhysicsServer3D::singleton().free_rid(body));
    }
}

impl StaticBodies {
    /// Queries name `owner` as what they hit.
    pub fn new(owner: InstanceId, space: Rid) -> Self {
        Self {
            owner,
            space,
            settings: None,
            transform: Transform3D::IDENTITY,
            bodies: BTreeMap::new(),
            outside: Vec::new(),
        }
    }

    pub fn rids(&self) -> Vec<Rid> {
        self.bodies.values().copied().collect()
    }

    pub fn settings(&self) -> Option<BodySettings> {
        self.settings
    }

    /// Returns the old ones.
    pub fn set_settings(&mut self, settings: BodySettings) -> Option<BodySettings> {
        if self.settings != Some(settings) {
            self.bodies.values().for_each(|&body| settings.apply_to(body));
        }
        self.settings.replace(settings)
    }

    pub fn set_transform(&mut self, transform: Transform3D) {
        self.transform = transform;
        self.bodies.values().for_each(|&body| self.place(body));
    }

    /// [`enter_space`](Self::enter_space) must follow.
    pub fn clear(&mut self) {
        self.outside = self.rids();
        for &body in &self.outside {
            PhysicsServer3D::singleton().body_set_space(body, Rid::Invalid);
            PhysicsServer3D::singleton().body_clear_shapes(body);
        }
    }

    /// [`enter_space`](Self::enter_space) must follow.
    pub fn add_shape(&mut self, group: [u32; 2], shape: Rid, transform: Transform3D) {
        let mut server = PhysicsServer3D::singleton();
        let body = self.bodies.get(&group).copied().unwrap_or_else(|| {
            let body = server.body_create();
            server.body_set_mode(body, BodyMode::STATIC);
            server.body_attach_object_instance_id(body, self.owner.to_i64() as u64);
            self.settings.iter().for_each(|settings| settings.apply_to(body));
            self.place(body);
            self.bodies.insert(group, body);
            self.outside.push(body);
            body
        });
        server.body_add_shape_ex(body, shape).transform(transform).done();
    }

    pub fn enter_space(&mut self) {
        self.outside.drain(..).for_each(|body| PhysicsServer3D::singleton().body_set_space(body, self.space));
    }

    fn place(&self, body: Rid) {
        PhysicsServer3D::singleton().body_set_state(body, BodyState::TRANSFORM, &self.transform.to_variant());
    }
}
