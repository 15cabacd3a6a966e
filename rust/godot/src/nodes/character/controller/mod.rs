//! The controller node: its properties and getters here, and its other jobs in a file each.

mod pose;
mod queries;
mod stepping;
mod wormhole_travel;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use geodesic_character::{Character, Settings, Triggers};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Area3D, Engine};
use godot::prelude::*;
use pose::Pose;
use queries::QueryContext;

use super::physics_queries::QueryParameters;
use super::server_sync::ServerSync;
use super::settings::{HasSettings, class_with_settings};
use super::{is_physics_chosen, with_borrow_released};
use crate::captured_nodes::wormhole::Wormhole3D;
use crate::engine::convert::{vec3, vector3};
use crate::engine::property::ok_or_report;
use crate::engine::ticker::is_reloaded_in_tree;

/// What a step reads and writes. It is apart from the node, so that a step need not borrow that.
#[derive(Default)]
struct ControllerState {
    character: Character,
    settings: Settings,
    pose: Pose,
    triggers: Triggers,
    /// The nodes of the triggers that it touches, which may have left the collision scene by the time that it leaves
    /// them.
    areas: Vec<InstanceId>,
    floor: Option<InstanceId>,
}

#[derive(Clone, Default)]
struct SharedState(Arc<Mutex<ControllerState>>);

impl SharedState {
    fn lock(&self) -> MutexGuard<'_, ControllerState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

class_with_settings! {
    /// A character that walks on terrain and on physics bodies. It is an upright capsule, with its feet at the node's
    /// origin.
    ///
    /// It needs no physics engine, and the same inputs always give the same movement. Nothing moves until a script
    /// calls [method step].
    pub struct KinematicCharacterController3D {
        /// The horizontal velocity wanted. It is reached at once unless [member acceleration] is above 0.
        #[var(get = get_move_velocity, set = set_move_velocity)]
        move_velocity: PhantomVar<Vector3>,

        /// The current velocity. On the floor its Y is 0, and it does not include the platform's velocity.
        #[var(get = get_velocity, set = set_velocity)]
        velocity: PhantomVar<Vector3>,

        /// Whether [member move_velocity] is scaled by [member sprint_multiplier].
        #[var(get = is_sprinting, set = set_sprinting)]
        sprinting: PhantomVar<bool>,

        /// [method save_state] and [method load_state] as a property, for tools that roll back properties.
        #[var(get = save_state, set = set_state)]
        state: PhantomVar<PackedByteArray>,

        /// If `true`, the character goes through a [Wormhole3D] when the centre of its capsule enters the wormhole's
        /// throat.
        #[export_group(name = "")]
        #[export]
        #[init(val = true)]
        uses_wormholes: bool,

        core: SharedState,
        server_sync: ServerSync,
        /// With the physics back end.
        parameters: Option<Rc<RefCell<QueryParameters>>>,
    }

    impl {
        /// Emitted when the character lands on a floor, with its downward speed.
        #[signal]
        fn landed(speed: f64);

        /// Emitted when a wall, a ceiling or a landing stops part of a step's motion. For the default ground,
        /// `collider` is `null`.
        #[signal]
        fn collided(collider: Option<Gd<Node3D>>, normal: Vector3);

        /// Emitted when the capsule starts to touch an area on one of the layers in [member collision_mask].
        #[signal]
        fn trigger_entered(area: Gd<Area3D>);

        /// Emitted when the capsule stops touching an area.
        #[signal]
        fn trigger_exited(area: Gd<Area3D>);

        /// Emitted when bodies press on the character from opposite sides. It has been moved to the nearest free
        /// position.
        #[signal]
        fn crushed();

        /// Emitted when the character has gone in at this wormhole mouth, and is now at the other.
        #[signal]
        fn traversed(mouth: Gd<Wormhole3D>);

        #[func]
        fn get_move_velocity(&self) -> Vector3 {
            vector3(self.character().move_velocity())
        }

        #[func]
        fn set_move_velocity(&mut self, value: Vector3) {
            let result = self.core.lock().character.set_move_velocity(vec3(value));
            if result.is_err() {
                with_borrow_released(self, |this| ok_or_report(&this, "move_velocity", result));
            }
        }

        #[func]
        fn get_velocity(&self) -> Vector3 {
            vector3(self.character().velocity())
        }

        #[func]
        fn set_velocity(&mut self, value: Vector3) {
            let result = self.core.lock().character.set_velocity(vec3(value));
            if result.is_err() {
                with_borrow_released(self, |this| ok_or_report(&this, "velocity", result));
            }
        }

        #[func]
        fn is_sprinting(&self) -> bool {
            self.character().is_sprinting()
        }

        #[func]
        fn set_sprinting(&self, value: bool) {
            self.core.lock().character.set_sprinting(value);
        }

        /// Returns all of the character's state that [method step] depends on. It is at most 256 bytes, and is valid on
        /// another computer.
        #[func]
        fn save_state(&self) -> PackedByteArray {
            let mut core = self.core.lock();
            // From a place that a step would refuse, it saves the last that was good.
            core.follow(&self.base()).ok();
            core.character.to_bytes(&core.settings).into()
        }

        #[func]
        fn set_state(&mut self, bytes: PackedByteArray) {
            with_borrow_released(self, |this| Self::load_state(this, bytes));
        }
    }
}

#[godot_api(secondary)]
impl KinematicCharacterController3D {
    /// Jumps in the next step, if it is on the floor.
    #[func]
    fn jump(&self) {
        self.core.lock().character.jump();
    }

    /// Adds knock-back. Its horizontal part is added to the walking velocity, until [member knockback_friction] has
    /// removed it.
    #[func(gd_self)]
    fn apply_impulse(this: Gd<Self>, velocity_change: Vector3) {
        let result = this.bind().core.lock().character.apply_impulse(vec3(velocity_change));
        ok_or_report(&this, "apply_impulse", result);
    }

    /// Returns `true` if the character was on the floor after the last step.
    #[func]
    fn is_on_floor(&self) -> bool {
        self.character().is_on_floor()
    }

    /// Whether a wall, or ground too steep to stand on, stopped some of the last step's motion.
    #[func]
    fn is_on_wall(&self) -> bool {
        self.get_wall_normal() != Vector3::ZERO
    }

    /// Whether a ceiling stopped some of the last step's motion.
    #[func]
    fn is_on_ceiling(&self) -> bool {
        self.character().is_on_ceiling()
    }

    /// Returns the normal of the floor, or zero in the air.
    #[func]
    fn get_floor_normal(&self) -> Vector3 {
        vector3(self.character().floor_normal())
    }

    /// Returns the normal of the wall, or zero if [method is_on_wall] is `false`.
    #[func]
    fn get_wall_normal(&self) -> Vector3 {
        vector3(self.character().wall_normal())
    }

    /// The node that it stands on. Null in the air and on the default ground.
    #[func]
    fn get_floor_collider(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.core.lock().floor?).ok()
    }

    /// How fast its floor carried it in the last step.
    #[func]
    fn get_platform_velocity(&self) -> Vector3 {
        vector3(self.character().platform_velocity())
    }

    /// Returns the capsule's height now. It is less than [member height] while a ceiling keeps the character crouched.
    #[func]
    fn get_current_height(&self) -> f64 {
        let (height, wanted) = (self.character().height(&self.settings()), self.get_height());
        if height as f32 == wanted as f32 { wanted } else { height }
    }

    /// The areas that it touches.
    #[func]
    fn get_triggers(&self) -> Array<Gd<Area3D>> {
        self.core.lock().areas.iter().filter_map(|&area| Gd::try_from_instance_id(area).ok()).collect()
    }

    /// Its body on the physics server while [member collision_layer] is set, to exclude from your own queries.
    #[func]
    fn get_rid(&self) -> Rid {
        self.server_sync.body()
    }

    /// Returns the configuration warnings that the editor shows for this node.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        self.settings().warning().into_iter().map(GString::from).collect()
    }
}

#[godot_api]
impl INode3D for KinematicCharacterController3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            _ if what == Node3DNotification::ENTER_WORLD || is_reloaded_in_tree(self, what) => {
                self.parameters = is_physics_chosen().then(Rc::default);
                if self.server_sync.enter(&self.to_gd().upcast::<Node3D>(), self.parameters.is_none()) {
                    self.core.lock().character.reset_placement();
                }
                self.sync_bodies();
            }
            Node3DNotification::EXIT_WORLD => {
                let id = self.to_gd().instance_id();
                QueryContext::forget(id);
                self.server_sync.leave(id);
            }
            Node3DNotification::TRANSFORM_CHANGED | Node3DNotification::LOCAL_TRANSFORM_CHANGED
                if !self.core.lock().pose.is_being_set =>
            {
                self.sync_bodies()
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_warnings()
    }
}

impl HasSettings for KinematicCharacterController3D {
    fn settings(&self) -> Settings {
        self.core.lock().settings
    }

    fn use_settings(&mut self, settings: Settings) {
        self.core.lock().settings = settings;
        self.sync_bodies();
        if Engine::singleton().is_editor_hint() {
            self.base_mut().update_configuration_warnings();
            self.base_mut().update_gizmos();
        }
    }
}

impl KinematicCharacterController3D {
    fn character(&self) -> Character {
        self.core.lock().character
    }

    /// Brings the body that others meet up to date, and has Godot say when a script moves the node.
    fn sync_bodies(&mut self) {
        let (mut node, mut core) = (self.to_gd().upcast::<Node3D>(), self.core.lock());
        if core.settings.collision_layer != 0 {
            core.follow(&node).ok();
            // The first comes late, but also when a parent moves.
            node.set_notify_transform(true);
            node.set_notify_local_transform(true);
        }
        let (character, settings) = (core.character, core.settings);
        drop(core);
        self.server_sync.sync_bodies(&node, &settings, &[character]);
    }
}
