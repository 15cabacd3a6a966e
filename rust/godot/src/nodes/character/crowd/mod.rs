//! The crowd node.

mod multimesh;
mod stepping;

use geodesic_character::{
    BoolSetting, Character, Crowd, InputError, MAX_MEMBERS, Settings, StateError, check_velocity,
};
use geodesic_pool::{Pool, WorkerThreads};
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, MultiMesh};
use godot::prelude::*;
use multimesh::Buffers;

use super::server_sync::{IN_MID_STEP, ServerSync};
use super::settings::{HasSettings, class_with_settings};
use super::{transform_of, with_borrow_released};
use crate::engine::convert::{as_vec3s, daffine, vec3, vector3};
use crate::engine::error::AnyError;
use crate::engine::property::{check_range, ok_or_report};
use crate::engine::ticker::is_reloaded_in_tree;

class_with_settings! {
    base = Node3D;
    gravity_getter = get_gravity;
    floor_snap_length { #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "m"))] }

    /// Many capsules that move as a [KinematicCharacterController3D] does, in one call and in parallel.
    pub struct CharacterCrowd3D {
        /// The physics layers on which rays, bodies, areas and other characters can find the members.
        #[export(flags_3d_physics)]
        #[var(get = get_collision_layer, set = set_collision_layer)]
        collision_layer: PhantomVar<u32>,

        /// The physics layers of the bodies that stop the members. Terrain always stops them.
        #[export(flags_3d_physics)]
        #[var(get = get_collision_mask, set = set_collision_mask)]
        collision_mask: PhantomVar<u32>,

        /// The position of each member's feet, in world space. Setting it sets the number of members. A member that is
        /// moved this way starts with no velocity.
        #[export_group(name = "Crowd")]
        #[export]
        #[var(get = get_positions, set = set_positions)]
        positions: PhantomVar<PackedVector3Array>,

        /// The horizontal velocity that each member wants.
        #[var(get = get_move_velocities, set = set_move_velocities)]
        move_velocities: PhantomVar<PackedVector3Array>,

        /// If `true`, members stay out of each other's capsules, and walk around each other.
        #[export]
        #[var(get = get_avoid_each_other, set = set_avoid_each_other)]
        avoid_each_other: PhantomVar<bool>,

        /// The number of threads. 0 chooses a number for this computer. The result does not depend on it.
        #[export(range = (0.0, 64.0, 1.0, or_greater))]
        #[var(set)]
        thread_count: i64,

        /// If set, it gets one instance for each member, in this node's local space, with its origin at the feet.
        #[export]
        #[var(set)]
        multimesh: Option<Gd<MultiMesh>>,

        /// [method save_state] and [method load_state] as a property, for tools that roll back properties.
        #[var(get = save_state, set = set_state)]
        state: PhantomVar<PackedByteArray>,

        /// `None` while a terrain's script runs in its step.
        #[init(val = Some(Crowd::default()))]
        crowd: Option<Crowd>,
        shared_settings: Settings,
        /// The velocities as they were given, while there are more or fewer of them than members.
        unmatched: Option<PackedVector3Array>,
        has_warned: bool,
        workers: Option<WorkerThreads>,
        buffers: Buffers,
        server_sync: ServerSync,
    }

    impl {
        #[func]
        fn get_collision_layer(&self) -> u32 {
            self.shared_settings.collision_layer
        }

        #[func]
        fn set_collision_layer(&mut self, value: u32) {
            self.shared_settings.collision_layer = value;
            self.sync_members();
        }

        #[func]
        fn get_collision_mask(&self) -> u32 {
            self.shared_settings.collision_mask
        }

        #[func]
        fn set_collision_mask(&mut self, value: u32) {
            self.shared_settings.collision_mask = value;
        }

        #[func]
        fn get_positions(&self) -> PackedVector3Array {
            self.member_vectors(|member| member.position().as_vec3())
        }

        #[func]
        fn set_positions(&mut self, value: PackedVector3Array) {
            self.edit("positions", |crowd, unmatched| {
                crowd.set_positions(as_vec3s(value.as_slice()))?;
                unmatched.take().map_or(Ok(()), |velocities| apply_move_velocities(crowd, &velocities))
            });
            self.sync_members();
            self.base_mut().update_gizmos();
        }

        #[func]
        fn get_move_velocities(&self) -> PackedVector3Array {
            self.unmatched.clone().unwrap_or_else(|| self.member_vectors(Character::move_velocity))
        }

        #[func]
        fn set_move_velocities(&mut self, value: PackedVector3Array) {
            self.edit("move_velocities", |crowd, unmatched| {
                apply_move_velocities(crowd, &value)?;
                *unmatched = (value.len() != crowd.members().len()).then_some(value);
                Ok(())
            });
        }

        #[func]
        fn get_avoid_each_other(&self) -> bool {
            self.shared_settings.is_enabled(BoolSetting::AvoidEachOther)
        }

        #[func]
        fn set_avoid_each_other(&mut self, value: bool) {
            self.shared_settings.set_enabled(BoolSetting::AvoidEachOther, value);
        }

        #[func]
        fn set_thread_count(&mut self, value: i64) {
            if check_range(self.to_gd().upcast(), "thread_count", value, 0..=Pool::MAX_THREADS as i64) {
                self.workers.take_if(|_| value != self.thread_count);
                self.thread_count = value;
            }
        }

        #[func]
        fn set_multimesh(&mut self, value: Option<Gd<MultiMesh>>) {
            self.multimesh = value;
            self.sync_members();
        }

        /// Returns the settings and the state of every member. It is valid on another computer.
        #[func]
        fn save_state(&self) -> PackedByteArray {
            self.crowd.as_ref().map(|crowd| crowd.to_bytes(&self.shared_settings).into()).unwrap_or_default()
        }

        #[func]
        fn set_state(&mut self, bytes: PackedByteArray) {
            self.load_state(bytes);
        }
    }
}

#[godot_api(secondary)]
impl CharacterCrowd3D {
    /// Restores a saved state, which also sets the number of members. If the state is not valid, it prints an error,
    /// returns `false` and changes nothing.
    #[func]
    fn load_state(&mut self, bytes: PackedByteArray) -> bool {
        self.load("load_state", |crowd| crowd.load(bytes.as_slice()))
    }

    /// Returns the state in pieces of at most `max_bytes`, which must be 300 or more. Each holds the settings and some
    /// of the members, so it can be sent as one packet and be loaded without the others.
    #[func]
    fn save_slices(&mut self, #[opt(default = 1200)] max_bytes: i64) -> Array<PackedByteArray> {
        let settings = self.shared_settings;
        let slices = self.edit("save_slices", |crowd, _| Ok(crowd.to_slices(&settings, max_bytes)?));
        slices.into_iter().flatten().map(PackedByteArray::from).collect()
    }

    /// Restores the settings, the number of members, and those members that a piece from [method save_slices] holds. If
    /// the piece is not valid, it prints an error, returns `false` and changes nothing.
    #[func]
    fn load_slice(&mut self, bytes: PackedByteArray) -> bool {
        self.load("load_slice", |crowd| crowd.load_slice(bytes.as_slice()))
    }

    /// One member jumps in the next step, if it is on the floor.
    #[func]
    fn jump(&mut self, index: i64) {
        self.edit("jump", |crowd, _| member(crowd, index).map(Character::jump));
    }

    /// Adds knock-back to one member. It slows down on the floor.
    #[func]
    fn apply_impulse(&mut self, index: i64, velocity_change: Vector3) {
        self.edit("apply_impulse", |crowd, _| Ok(member(crowd, index)?.apply_impulse(vec3(velocity_change))?));
    }

    /// Whether one member's velocity wanted is scaled by [member sprint_multiplier].
    #[func]
    fn set_sprinting(&mut self, index: i64, is_sprinting: bool) {
        self.edit("set_sprinting", |crowd, _| member(crowd, index).map(|member| member.set_sprinting(is_sprinting)));
    }

    /// For each member, 1 on the floor and otherwise 0.
    #[func]
    fn get_floor_flags(&self) -> PackedByteArray {
        self.members().iter().map(|member| u8::from(member.is_on_floor())).collect()
    }

    /// The velocity that each member has.
    #[func]
    fn get_velocities(&self) -> PackedVector3Array {
        self.member_vectors(Character::velocity)
    }

    /// Returns the configuration warnings that the editor shows for this node.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        let warnings = self.shared_settings.warning().map(String::from).into_iter().chain(self.mismatch());
        warnings.map(|warning| GString::from(&warning)).collect()
    }
}

#[godot_api]
impl INode3D for CharacterCrowd3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            _ if what == Node3DNotification::ENTER_WORLD || is_reloaded_in_tree(self, what) => {
                if self.server_sync.enter(&self.to_gd().upcast::<Node3D>(), true) {
                    self.crowd.iter_mut().flat_map(Crowd::members_mut).for_each(Character::reset_placement);
                }
                self.base_mut().set_notify_transform(true);
                self.sync_members();
            }
            Node3DNotification::EXIT_WORLD => self.server_sync.leave(self.to_gd().instance_id()),
            Node3DNotification::TRANSFORM_CHANGED => self.sync_members(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_warnings()
    }
}

impl HasSettings for CharacterCrowd3D {
    fn settings(&self) -> Settings {
        self.shared_settings
    }

    fn use_settings(&mut self, settings: Settings) {
        self.shared_settings = settings;
        self.sync_members();
        if Engine::singleton().is_editor_hint() {
            self.base_mut().update_configuration_warnings();
            self.base_mut().update_gizmos();
        }
    }
}

impl CharacterCrowd3D {
    fn members(&self) -> &[Character] {
        self.crowd.as_ref().map_or(&[], Crowd::members)
    }

    fn member_vectors(&self, read: impl Fn(&Character) -> Vec3) -> PackedVector3Array {
        self.members().iter().map(|member| vector3(read(member))).collect()
    }

    /// Says why, if it fails. `edit` gets the crowd and its unmatched velocities.
    fn edit<T>(
        &mut self,
        name: &str,
        edit: impl FnOnce(&mut Crowd, &mut Option<PackedVector3Array>) -> Result<T, AnyError>,
    ) -> Option<T> {
        let result =
            self.crowd.as_mut().ok_or_else(|| IN_MID_STEP.into()).and_then(|crowd| edit(crowd, &mut self.unmatched));
        if result.is_ok() { result.ok() } else { with_borrow_released(self, |this| ok_or_report(&this, name, result)) }
    }

    fn load(&mut self, name: &str, load: impl FnOnce(&mut Crowd) -> Result<Settings, StateError>) -> bool {
        let settings = self.edit(name, |crowd, _| Ok(load(crowd)?));
        if let Some(settings) = settings {
            self.unmatched = None;
            self.use_settings(settings);
        }
        settings.is_some()
    }

    fn mismatch(&self) -> Option<String> {
        let (given, members) = (self.unmatched.as_ref()?.len(), self.members().len());
        Some(format!(
            "move_velocities has {given} values for {members} positions. Members that have none stand still. Give one for each."
        ))
    }

    /// Brings the multimesh, and the bodies that others meet, to where the members are.
    fn sync_members(&mut self) {
        let (node, Some(crowd)) = (self.to_gd().upcast::<Node3D>(), &self.crowd) else { return };
        self.server_sync.sync_bodies(&node, &self.shared_settings, crowd.members());
        if let Some(multimesh) = &mut self.multimesh {
            let local_from_world = Some(daffine(transform_of(&node)).inverse()).filter(|inverse| inverse.is_finite());
            let is_interpolated = node.is_inside_tree() && node.get_tree().is_physics_interpolation_enabled();
            self.buffers.place(multimesh, crowd.members(), local_from_world.unwrap_or_default(), is_interpolated);
        }
    }
}

fn member(crowd: &mut Crowd, index: i64) -> Result<&mut Character, AnyError> {
    let count = crowd.members().len();
    let found = usize::try_from(index).ok().and_then(|index| crowd.members_mut().get_mut(index));
    found.ok_or_else(|| format!("index must be that of one of its {count} members, not {index}").into())
}

/// All of them, or if one is refused, none.
fn apply_move_velocities(crowd: &mut Crowd, velocities: &PackedVector3Array) -> Result<(), AnyError> {
    let velocities = as_vec3s(velocities.as_slice());
    if velocities.len() > MAX_MEMBERS {
        return Err(InputError::Count(velocities.len()).into());
    }
    velocities.iter().try_for_each(|&velocity| check_velocity(velocity).map(drop))?;
    let mut pairs = crowd.members_mut().iter_mut().zip(velocities.iter().chain(std::iter::repeat(&Vec3::ZERO)));
    Ok(pairs.try_for_each(|(member, &velocity)| member.set_move_velocity(velocity))?)
}
