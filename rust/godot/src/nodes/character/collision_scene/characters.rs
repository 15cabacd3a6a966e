//! The capsules of controllers and crowds, as other characters meet them.

use geodesic_character::{Character, Settings};
use geodesic_collision::{BodyRole, MotionType, Shape};
use godot::classes::CollisionObject3D;
use godot::prelude::*;

use super::CollisionScene;
use super::node_keys::add_node;
use super::tracked_body::active_layer;

/// A controller that has had no layer is read once in this many physics frames. Only a script that knows it as a base
/// class can give it a layer unseen.
const FRAMES_WITHOUT_LAYER: u64 = 8;

/// Godot does not say when a body is disabled or its layers change, so that is read in each frame.
pub struct WatchedController {
    node: Gd<CollisionObject3D>,
    layer: u32,
    had_layer: bool,
    read: Box<dyn Fn() -> (Character, Settings)>,
}

impl CollisionScene {
    /// `read` gives the controller as it is now.
    pub fn watch_controller(&mut self, node: Gd<CollisionObject3D>, read: Box<dyn Fn() -> (Character, Settings)>) {
        self.apply_tree_events();
        let id = node.instance_id();
        self.controllers.insert(id, WatchedController { node, layer: 0, had_layer: false, read });
        self.new_controllers.push(id);
    }

    /// Puts a controller's or crowd's capsules in the world.
    pub fn set_character_capsules(
        &mut self,
        node: &Gd<impl Inherits<Node3D>>,
        settings: &Settings,
        members: &[Character],
    ) {
        self.apply_tree_events();
        let (id, layer) = (node.instance_id_unchecked(), settings.collision_layer);
        self.controllers
            .get_mut(&id)
            .into_iter()
            .for_each(|it| (it.layer, it.had_layer) = (layer, it.had_layer || layer != 0));
        let key = self.keys.key(id).or_else(|| {
            let key = (layer != 0).then(|| add_node(&mut self.keys, &node.clone().upcast()))?;
            self.world.add_body(key, BodyRole::Solid, MotionType::Character);
            Some(key)
        });
        let Some(key) = key else { return };
        let now = (layer, members.len() as u64);
        let before = self.characters.insert(key, now).unwrap_or_default();
        (now.1..before.1).for_each(|part| self.world.remove_collider(key, part));
        if before.0 != layer {
            self.world.set_layer(key, layer);
        }
        for (member, part) in members.iter().zip(0..) {
            let capsule = member.capsule(settings);
            let shape = Shape::capsule(capsule.radius, capsule.length + 2.0 * capsule.radius);
            // A character's size and position are always within a shape's limits.
            let placed =
                |it| self.world.set_character_collider(key, part, (&it, member.axes()), member.attachment(settings));
            shape.and_then(placed).ok();
        }
    }

    /// Reads the controllers that have entered since the last call, and in a new frame those that are due.
    pub(super) fn read_controllers(&mut self, new_frame: Option<u64>) {
        while let Some(id) = self.new_controllers.pop() {
            self.controllers.get_index_of(&id).into_iter().for_each(|index| self.read_controller(index));
        }
        let Some(frame) = new_frame else { return };
        for index in 0..self.controllers.len() {
            let is_due = |(_, it): (_, &WatchedController)| it.had_layer || frame.is_multiple_of(FRAMES_WITHOUT_LAYER);
            if self.controllers.get_index(index).is_some_and(is_due) {
                self.read_controller(index);
            }
        }
    }

    #[inline]
    fn read_controller(&mut self, index: usize) {
        let Some((_, watched)) = self.controllers.get_index(index) else { return };
        let layer = active_layer(&watched.node);
        if layer != watched.layer {
            let (node, (character, mut settings)) = (watched.node.clone(), (watched.read)());
            settings.collision_layer = layer;
            self.set_character_capsules(&node, &settings, &[character]);
        }
    }
}
