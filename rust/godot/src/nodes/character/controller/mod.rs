//! The controller node: its properties and getters here, and its other jobs in a file each.

mod capsule;
mod gravity;
mod node_events;
mod pose;
mod pushing;
mod queries;
mod slide_collision;
mod sliding;
mod stepping;
mod wormhole_travel;

use std::cell::RefCell;
use std::f64::consts::PI;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use capsule::CapsuleShape;
use geodesic_character::{Character, NumericSetting, Settings, Triggers};
use glam::DVec3;
use godot::classes::{Area3D, CharacterBody3D, Engine};
use godot::prelude::*;
use pose::Pose;
use pushing::Pushing;
use sliding::LastMove;

use super::physics_queries::QueryParameters;
use super::server_sync::ServerSync;
use super::settings::{HasSettings, class_with_settings};
use super::{transform_of, with_borrow_released};
use crate::captured_nodes::wormhole::Wormhole3D;
use crate::engine::convert::{rounded, vec3, vector3};
use crate::engine::inspector::refresh_inspector;
use crate::engine::property::{check_range, ok_or_report};

/// What a step reads and writes. It is apart from the node, so that a step need not borrow that.
struct ControllerState {
    character: Character,
    settings: Settings,
    pose: Pose,
    floor: Option<InstanceId>,
    uses_wormholes: bool,
    uses_area_gravity: bool,
    /// It has turned on the notification of a local transform, which no script had.
    has_asked_for_notifications: bool,
    capsule: CapsuleShape,
    triggers: Triggers,
    /// The nodes of the triggers that it touches, which may have left the collision scene by the time that it leaves
    /// them.
    areas: Vec<InstanceId>,
    last_move: LastMove,
    pushing: Pushing,
}

impl Default for ControllerState {
    fn default() -> Self {
        let (character, settings, pose, floor, capsule, triggers, areas, last_move, pushing) = Default::default();
        let (uses_wormholes, uses_area_gravity, has_asked_for_notifications) = (true, false, false);
        Self {
            character,
            settings,
            pose,
            floor,
            uses_wormholes,
            uses_area_gravity,
            has_asked_for_notifications,
            capsule,
            triggers,
            areas,
            last_move,
            pushing,
        }
    }
}

#[derive(Clone, Default)]
struct SharedState(Arc<Mutex<ControllerState>>);

impl SharedState {
    fn lock(&self) -> MutexGuard<'_, ControllerState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

class_with_settings! {
    base = CharacterBody3D;
    gravity_getter = get_gravity_strength;
    floor_snap_length {}

    /// A character that walks on terrain and on physics bodies. It is a capsule, with its feet at the node's origin
    /// unless it is fitted to a [CollisionShape3D].
    ///
    /// It replaces the movement of [CharacterBody3D] with its own, which needs no physics engine, and gives the same
    /// result for the same inputs. Nothing moves until a script calls [method step] or [method move_and_slide].
    pub struct KinematicCharacterController3D {
        /// The horizontal velocity wanted. It is reached at once unless [member acceleration] is above 0.
        #[var(get = get_move_velocity, set = set_move_velocity)]
        move_velocity: PhantomVar<Vector3>,

        /// The current velocity, by which [method move_and_slide] moves. On the floor it is horizontal, and it does not
        /// include the platform's velocity.
        #[var(get = get_velocity, set = set_velocity)]
        velocity: PhantomVar<Vector3>,

        /// Whether [member move_velocity] is scaled by [member sprint_multiplier].
        #[var(get = is_sprinting, set = set_sprinting)]
        sprinting: PhantomVar<bool>,

        /// [method save_state] and [method load_state] as a property, for tools that roll back properties.
        #[var(get = save_state, set = set_state)]
        state: PhantomVar<PackedByteArray>,

        /// The direction that the capsule stands along, and against which it falls. It may change at any tick.
        /// [method step] turns the node to it, and [method move_and_slide] does not.
        #[var(get = get_up_direction, set = set_up_direction)]
        up_direction: PhantomVar<Vector3>,

        /// The physics layers on which rays, bodies, areas and other characters find the character.
        #[var(get = get_collision_layer, set = set_collision_layer)]
        collision_layer: PhantomVar<u32>,

        /// [member max_slope_angle_deg] in radians.
        #[var(get = get_floor_max_angle, set = set_floor_max_angle)]
        floor_max_angle: PhantomVar<f64>,

        /// If `true`, the capsule takes its size and place from the node's [CollisionShape3D] children, if it has any.
        /// Setting [member radius] or [member height] turns this off.
        #[export]
        #[var(get = get_fit_to_shapes, set = set_fit_to_shapes)]
        fit_to_shapes: PhantomVar<bool>,

        /// The mass with which the character pushes a [RigidBody3D], and weighs on one. With 0 it does neither.
        #[export(range = (0.0, 200.0, 0.01, or_greater, suffix = "kg"))]
        #[var(get = get_push_mass, set = set_push_mass)]
        push_mass: PhantomVar<f64>,

        /// If `true`, each move sets [member up_direction] against [method get_gravity], and [method step] falls by
        /// that gravity instead of [member gravity].
        #[export_group(name = "")]
        #[export]
        #[var(get = get_uses_area_gravity, set = set_uses_area_gravity)]
        uses_area_gravity: PhantomVar<bool>,

        /// If `true`, the character goes through a [Wormhole3D] when the centre of its capsule enters the wormhole's
        /// throat.
        #[export]
        #[var(get = get_uses_wormholes, set = set_uses_wormholes)]
        uses_wormholes: PhantomVar<bool>,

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
            let mut core = self.core.lock();
            core.follow_velocity(&self.base());
            vector3(core.character.velocity())
        }

        #[func]
        fn set_velocity(&mut self, value: Vector3) {
            let result = self.edit_velocity(|character| character.set_velocity(vec3(value)));
            if result.is_err() {
                with_borrow_released(self, |this| ok_or_report(&this, "velocity", result));
            }
        }

        #[func]
        fn get_up_direction(&self) -> Vector3 {
            vector3(self.character().up())
        }

        #[func]
        fn set_up_direction(&mut self, value: Vector3) {
            let (mut node, mut core) = (self.body(), self.core.lock());
            core.follow(&node).ok();
            let result = core.set_up_direction(vec3(value));
            core.show_velocity(&mut node);
            drop(core);
            if result.is_ok() {
                self.show_changes();
            } else {
                with_borrow_released(self, |this| ok_or_report(&this, "up_direction", result));
            }
        }

        #[func]
        fn get_collision_layer(&self) -> u32 {
            self.base().get_collision_layer()
        }

        #[func]
        fn set_collision_layer(&mut self, value: u32) {
            self.body().set_collision_layer(value);
            self.sync_bodies();
        }

        /// Puts the character on one of the 32 layers, or takes it off. Other characters notice at once.
        #[func]
        fn set_collision_layer_value(&mut self, layer_number: i32, value: bool) {
            self.body().set_collision_layer_value(layer_number, value);
            self.sync_bodies();
        }

        #[func]
        fn get_floor_max_angle(&self) -> f64 {
            self.get_max_slope_angle_deg().to_radians()
        }

        #[func]
        fn set_floor_max_angle(&mut self, value: f64) {
            // Godot allows any angle, and a floor cannot be vertical.
            if check_range(self.to_gd().upcast(), "floor_max_angle", value, 0.0..=PI + 1e-5) {
                let steepest = *NumericSetting::MaxSlopeAngleDeg.range().end();
                self.set_max_slope_angle_deg(value.to_degrees().min(steepest.into()));
            }
        }

        #[func]
        fn get_fit_to_shapes(&self) -> bool {
            self.core.lock().capsule.fits_shapes
        }

        #[func]
        fn set_fit_to_shapes(&mut self, value: bool) {
            let mut core = self.core.lock();
            if std::mem::replace(&mut core.capsule.fits_shapes, value) != value {
                core.capsule.forget_fit();
            }
            drop(core);
            self.show_changes();
            refresh_inspector(self);
        }

        #[func]
        fn get_push_mass(&self) -> f64 {
            self.core.lock().pushing.mass
        }

        #[func]
        fn set_push_mass(&mut self, value: f64) {
            if check_range(self.to_gd().upcast(), "push_mass", value, 0.0..=1e9) {
                self.core.lock().pushing.mass = value;
            }
        }

        #[func]
        fn get_uses_area_gravity(&self) -> bool {
            self.core.lock().uses_area_gravity
        }

        #[func]
        fn set_uses_area_gravity(&self, value: bool) {
            self.core.lock().uses_area_gravity = value;
        }

        #[func]
        fn get_uses_wormholes(&self) -> bool {
            self.core.lock().uses_wormholes
        }

        #[func]
        fn set_uses_wormholes(&self, uses_wormholes: bool) {
            self.core.lock().uses_wormholes = uses_wormholes;
        }

        #[func]
        fn is_sprinting(&self) -> bool {
            self.character().is_sprinting()
        }

        #[func]
        fn set_sprinting(&self, value: bool) {
            self.core.lock().character.set_sprinting(value);
        }

        /// Returns all of the character's state that [method step] depends on. It is about 70 bytes, and is valid on
        /// another computer.
        #[func]
        fn save_state(&self) -> PackedByteArray {
            let mut core = self.core.lock();
            // From a place that a step would refuse, it saves the last that was good.
            core.follow(&self.base()).ok();
            let bytes = core.character.to_bytes(&core.settings);
            core.pushing.note_save(&bytes);
            bytes.into()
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
        let result = this.bind().edit_velocity(|character| character.apply_impulse(vec3(velocity_change)));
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

    /// Returns the lowest point of the capsule, in world space. It is the node's origin, unless the capsule is fitted
    /// to shapes.
    #[func]
    fn get_feet_position(&self) -> Vector3 {
        rounded(self.core.read(&self.base()).0.position())
    }

    /// Returns the configuration warnings that the editor shows for this node.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        self.settings().warning().into_iter().map(GString::from).collect()
    }
}

impl HasSettings for KinematicCharacterController3D {
    fn settings(&self) -> Settings {
        let mut core = self.core.lock();
        core.fit_capsule(transform_of(&self.base()).basis);
        core.settings
    }

    fn use_settings(&mut self, settings: Settings) {
        self.core.lock().settings = settings;
        self.show_changes();
    }

    fn note_number(&mut self, number: NumericSetting) {
        if matches!(number, NumericSetting::Radius | NumericSetting::Height) {
            let is_playing = self.base().is_inside_tree() && !Engine::singleton().is_editor_hint();
            let capsule = &mut self.core.lock().capsule;
            capsule.fits_shapes = false;
            // A character that crouches keeps its feet where they are in the node.
            if !is_playing {
                capsule.forget_fit();
            }
        }
    }
}

impl KinematicCharacterController3D {
    /// The centre of a node's capsule, if it is a controller.
    pub fn center_of(node: &Gd<Node>) -> Option<DVec3> {
        let this = node.clone().try_cast::<Self>().ok()?;
        let (character, settings) = this.bind().core.read(&this.clone().upcast::<CharacterBody3D>());
        Some(character.center(&settings))
    }

    fn character(&self) -> Character {
        self.core.lock().character
    }

    fn body(&self) -> Gd<CharacterBody3D> {
        self.to_gd().upcast()
    }

    fn edit_velocity<T>(&self, edit: impl FnOnce(&mut Character) -> T) -> T {
        let (mut node, mut core) = (self.body(), self.core.lock());
        core.follow_velocity(&node);
        let result = edit(&mut core.character);
        core.show_velocity(&mut node);
        result
    }
}
