//! What the controller does when Godot tells it of the tree, its children or its transform, or lists its properties.

use std::rc::Rc;

use geodesic_character::NumericSetting;
use godot::classes::notify::Node3DNotification;
use godot::classes::{CharacterBody3D, Engine, ICharacterBody3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::queries::QueryContext;
use super::{ControllerState, KinematicCharacterController3D};
use crate::engine::convert::vector3;
use crate::engine::inspector::hide_if;
use crate::engine::ticker::is_reloaded_in_tree;
use crate::nodes::character::is_physics_chosen;
use crate::nodes::character::settings::HasSettings;

/// The properties of `CharacterBody3D` that the controller's movement has no use for.
const UNUSED_PROPERTIES: [&str; 10] = [
    "slide_on_ceiling",
    "max_slides",
    "wall_min_slide_angle",
    "floor_stop_on_slope",
    "floor_constant_speed",
    "floor_block_on_wall",
    "platform_on_leave",
    "platform_floor_layers",
    "platform_wall_layers",
    "safe_margin",
];

#[godot_api]
impl ICharacterBody3D for KinematicCharacterController3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            _ if what == Node3DNotification::ENTER_WORLD || is_reloaded_in_tree(self, what) => self.enter_world(),
            Node3DNotification::EXIT_WORLD => {
                let id = self.to_gd().instance_id();
                QueryContext::forget(id);
                self.server_sync.leave(id);
            }
            Node3DNotification::CHILD_ORDER_CHANGED => {
                self.core.lock().capsule.find_shape_nodes(&self.base());
                self.sync_bodies();
            }
            Node3DNotification::TRANSFORM_CHANGED | Node3DNotification::LOCAL_TRANSFORM_CHANGED
                if self.core.lock().has_been_moved(|| self.body()) =>
            {
                self.sync_bodies()
            }
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        hide_if(property, |name| UNUSED_PROPERTIES.contains(&name));
        if property.property_name == "floor_max_angle" {
            property.usage = PropertyUsageFlags::NONE;
        } else if (property.property_name == "radius" || property.property_name == "height") && self.is_fitted() {
            // Loading them would turn the fit off.
            property.usage = PropertyUsageFlags::EDITOR;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_warnings()
    }
}

impl KinematicCharacterController3D {
    fn is_fitted(&self) -> bool {
        self.settings();
        self.core.lock().capsule.is_fitted()
    }

    fn enter_world(&mut self) {
        let (node, shared) = (self.body(), self.core.clone());
        self.parameters = is_physics_chosen().then(Rc::default);
        let has_changed_world = self.server_sync.enter(&node, self.parameters.is_none());
        let mut core = shared.lock();
        if has_changed_world {
            core.character.reset_placement();
        }
        core.capsule.find_shape_nodes(&node);
        drop(core);
        if !Engine::singleton().is_editor_hint()
            && let Ok(scene) = self.server_sync.scene(&node)
            && let Ok(mut scene) = scene.borrow_mut()
        {
            scene.watch_controller(node.clone().upcast(), Box::new(move || shared.read(&node)));
        }
        self.show_changes();
    }

    pub(super) fn show_changes(&mut self) {
        self.sync_bodies();
        self.core.lock().show_settings(&mut self.body());
        if Engine::singleton().is_editor_hint() {
            self.base_mut().update_configuration_warnings();
            self.base_mut().update_gizmos();
        }
    }

    /// Brings the capsules that the physics engine and other characters meet up to date.
    pub(super) fn sync_bodies(&mut self) {
        let (mut node, mut core) = (self.body(), self.core.lock());
        let now = core.follow(&node);
        let Some(now) = now.ok().filter(|_| node.is_inside_tree()) else { return };
        core.show_capsule(&node, now.basis);
        core.ask_for_notifications(&mut node);
        let (character, settings) = (core.character, core.settings);
        drop(core);
        if !Engine::singleton().is_editor_hint()
            && let Ok(scene) = self.server_sync.scene(&node)
            && let Ok(mut scene) = scene.borrow_mut()
        {
            scene.set_character_capsules(&node, &settings, &[character]);
        }
    }
}

impl ControllerState {
    /// Others must meet it at once where a script puts it. The notification of the global transform comes later.
    pub(super) fn ask_for_notifications(&mut self, node: &mut Node3D) {
        if self.settings.collision_layer != 0 && !node.is_local_transform_notification_enabled() {
            self.has_asked_for_notifications = true;
            node.set_notify_local_transform(true);
        }
    }

    /// Gives the base classes their copies of the settings.
    pub(super) fn show_settings(&self, node: &mut CharacterBody3D) {
        let Self { settings, character, .. } = self;
        if (node.get_collision_layer(), node.get_collision_mask())
            != (settings.collision_layer, settings.collision_mask)
        {
            node.set_collision_layer(settings.collision_layer);
            node.set_collision_mask(settings.collision_mask);
        }
        node.set_up_direction(vector3(character.up()));
        node.set_floor_snap_length(settings.get(NumericSetting::FloorSnapLength) as f32);
        node.set_floor_max_angle(settings.get(NumericSetting::MaxSlopeAngleDeg).to_radians() as f32);
    }
}
