//! Connects a controller or crowd to its world: the collision scene that it reads, and a crowd's bodies on the
//! physics server.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use geodesic_character::{Character, Settings};
use geodesic_collision::{Capsule, Frame};
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{Engine, PhysicsServer3D, World3D};
use godot::prelude::*;

use super::collision_scene::CollisionScene;
use super::server_capsule::ServerCapsule;
use super::sync_to_physics;
use crate::engine::error::ErrorMessage;

pub const IN_MID_STEP: ErrorMessage = "it cannot be called from a terrain's script, in the middle of a step";

/// A collision scene, which is shared by the nodes of one world.
#[derive(Clone)]
pub struct SharedScene(Rc<RefCell<CollisionScene>>);

impl SharedScene {
    pub fn borrow_mut(&self) -> Result<RefMut<'_, CollisionScene>, ErrorMessage> {
        self.0.try_borrow_mut().map_err(|_| IN_MID_STEP)
    }
}

#[derive(Default)]
pub struct ServerSync {
    /// While it is in the tree.
    world: Option<Gd<World3D>>,
    /// Kept out of the tree too, so that moving the only character to another parent does not read the scene again.
    scene: Option<(InstanceId, SharedScene)>,
    bodies: Option<Bodies>,
    /// The world whose bodies it keeps out of `sync_to_physics`.
    unsynced: Option<InstanceId>,
}

impl ServerSync {
    /// Returns whether it has come from another world that it had queried.
    pub fn enter(&mut self, node: &Node3D, is_built_in: bool) -> bool {
        self.world = node.get_world_3d();
        if let Some(world) = &self.world
            && is_built_in
            && self.unsynced.is_none()
            && !Engine::singleton().is_editor_hint()
        {
            self.unsynced = Some(world.instance_id());
            sync_to_physics::enter(world, &node.get_tree());
        }
        self.scene.take_if(|(world, _)| Some(*world) != self.world.as_ref().map(Gd::instance_id)).is_some()
    }

    pub fn leave(&mut self, node: InstanceId) {
        self.bodies = None;
        self.remove_from_scene(node);
        self.world = None;
        self.unsynced.take().into_iter().for_each(sync_to_physics::leave);
    }

    pub fn scene(&mut self, node: &Node3D) -> Result<SharedScene, ErrorMessage> {
        if !godot::sys::is_main_thread() {
            return Err("it can be called only on the main thread");
        }
        let world = self.world.as_ref().ok_or("the node is not in the scene tree")?;
        let find = || (world.instance_id(), SharedScene(CollisionScene::of(world, &node.get_tree())));
        Ok(self.scene.get_or_insert_with(find).1.clone())
    }

    /// Puts a crowd's capsules where other characters and the physics engine meet them, or with no layer takes them
    /// away.
    pub fn sync_bodies(&mut self, node: &Gd<Node3D>, settings: &Settings, members: &[Character]) {
        let (layer, capsules) = (
            settings.collision_layer,
            members.iter().map(|it| (it.capsule(settings), it.frame().unwrap_or(Frame::IDENTITY))),
        );
        if layer == 0 || members.is_empty() || Engine::singleton().is_editor_hint() {
            return self.remove_bodies(node.instance_id());
        }
        let (Ok(scene), Some(world)) = (self.scene(node), &self.world) else { return };
        if let Ok(mut scene) = scene.borrow_mut() {
            scene.set_character_capsules(node, settings, members);
        }
        self.bodies.get_or_insert_with(Bodies::new).update(node.instance_id(), world, layer, capsules);
    }

    fn remove_bodies(&mut self, node: InstanceId) {
        if self.bodies.take().is_some() {
            self.remove_from_scene(node);
        }
    }

    fn remove_from_scene(&self, node: InstanceId) {
        if let Some(Ok(mut scene)) = self.scene.as_ref().map(|(_, scene)| scene.borrow_mut()) {
            scene.remove(node);
        }
    }
}

impl Drop for ServerSync {
    /// Only the main thread may change the collision scene's reference count.
    fn drop(&mut self) {
        if !godot::sys::is_main_thread() {
            std::mem::forget(self.scene.take());
        }
    }
}

/// Kinematic bodies on the physics server, all of the first capsule's size.
struct Bodies {
    rids: Vec<Rid>,
    shape: ServerCapsule,
    layer: u32,
}

impl Bodies {
    fn new() -> Self {
        Self { rids: Vec::new(), shape: ServerCapsule::new(), layer: 0 }
    }

    /// Queries name `owner` as what they hit.
    fn update(
        &mut self,
        owner: InstanceId,
        world: &World3D,
        layer: u32,
        capsules: impl ExactSizeIterator<Item = (Capsule, Frame)>,
    ) {
        let mut server = PhysicsServer3D::singleton();
        self.rids.drain(capsules.len().min(self.rids.len())..).for_each(|body| server.free_rid(body));
        if std::mem::replace(&mut self.layer, layer) != layer {
            self.rids.iter().for_each(|&body| server.body_set_collision_layer(body, layer));
        }
        for (index, (capsule, frame)) in capsules.enumerate() {
            if index == 0 {
                self.shape.size_as(&capsule);
            }
            let place = ServerCapsule::transform(&capsule, &frame).to_variant();
            if let Some(&body) = self.rids.get(index) {
                server.body_set_state(body, BodyState::TRANSFORM, &place);
                continue;
            }
            let body = server.body_create();
            server.body_set_mode(body, BodyMode::KINEMATIC);
            server.body_attach_object_instance_id(body, owner.to_i64() as u64);
            server.body_set_collision_layer(body, layer);
            server.body_set_collision_mask(body, 0);
            server.body_add_shape(body, self.shape.rid);
            server.body_set_state(body, BodyState::TRANSFORM, &place);
            server.body_set_space(body, world.get_space());
            self.rids.push(body);
        }
    }
}

impl Drop for Bodies {
    fn drop(&mut self) {
        self.rids.iter().for_each(|&body| PhysicsServer3D::singleton().free_rid(body));
    }
}
