//! The methods of `CharacterBody3D`, made again on the controller's own movement.

use geodesic_character::{Character, Events, Movement, StepContext};
use geodesic_collision::{Bounds, CallKind, SpatialQueries, Terrains};
use glam::{DVec3, Vec3};
use godot::classes::character_body_3d::MotionMode;
use godot::classes::physics_server_3d::{BodyAxis, BodyState};
use godot::classes::{CharacterBody3D, CollisionObject3D, Engine, PhysicsServer3D};
use godot::prelude::*;

use super::queries::{QueryContext, QueryTask};
use super::slide_collision::{SlideCollision3D, SlideHit, velocity_of};
use super::{ControllerState, KinematicCharacterController3D};
use crate::engine::convert::{rounded, vec3, vector3};
use crate::engine::enums::read_enum;
use crate::engine::error::AnyError;
use crate::engine::property::ok_or_report;
use crate::nodes::character::collision_scene::NodeKeys;

/// How far the physics engine is asked to move the body to find a contact that the character has, in metres.
const CONTACT_PROBE: f32 = 0.05;

/// What the last step did. It is no part of a saved state.
#[derive(Default)]
pub struct LastMove {
    hits: Vec<SlideHit>,
    travel: DVec3,
    /// The motion that it set out to make.
    wanted: DVec3,
    delta: f64,
    /// Whether `CharacterBody3D`'s own methods were last told of a floor, a wall and a ceiling.
    mirrored: [bool; 3],
}

impl LastMove {
    pub fn clear(&mut self) {
        self.hits.clear();
        (self.travel, self.wanted, self.delta) = Default::default();
    }
}

impl ControllerState {
    /// Adds a step, or the part of one that lies between two wormholes.
    #[inline]
    pub(super) fn note_move(&mut self, keys: &NodeKeys, events: &Events, start: DVec3, delta: f64) {
        let (character, floor_point, last) = (self.character, self.floor_point(), &mut self.last_move);
        let time = delta - events.crossing.map_or(0.0, |it| it.time_left);
        last.travel += character.position() - start;
        (last.wanted, last.delta) = (last.wanted + events.velocity * time, last.delta + time);
        let hit = |body, normal, point| SlideHit { collider: keys.id(body), normal, position: rounded(point) };
        last.hits.extend(events.collisions.iter().map(|it| hit(it.body, rounded(it.normal), it.point)));
        // As in Godot, a floor counts whenever the velocity presses on it.
        let is_pressed = character.is_sliding() && events.velocity.dot(character.up().as_dvec3()) < -1e-4;
        let floor =
            character.floor().filter(|&floor| is_pressed && events.collisions.iter().all(|it| it.body != floor));
        last.hits.extend(floor.map(|floor| hit(floor, vector3(character.floor_normal()), floor_point)));
    }
}

struct Snap<'a>(&'a StepContext, &'a mut Character);

impl QueryTask for Snap<'_> {
    const CALL: CallKind = CallKind::Cast;
    type Output = ();

    fn region(&self) -> Bounds {
        self.0.region(self.1)
    }

    fn run(self, queries: &mut impl SpatialQueries, terrains: Terrains<'_>) {
        self.0.snap_to_floor(self.1, queries, terrains);
    }
}

#[godot_api(secondary)]
impl KinematicCharacterController3D {
    /// Moves the character by [member velocity], as [method CharacterBody3D.move_and_slide] does. The script adds its
    /// own gravity. Returns `true` if the character collided.
    ///
    /// Without a `delta` it uses that of the current physics or process frame. Give the tick's own in a replay.
    #[func(gd_self)]
    fn move_and_slide(mut this: Gd<Self>, #[opt(default = -1.0)] delta: f64) -> bool {
        let Some(context) = ok_or_report(&this, "move_and_slide", QueryContext::of(&this)) else { return false };
        let (node, is_physics) = (&mut context.node.clone(), Engine::singleton().is_in_physics_frame());
        let frame_delta =
            || if is_physics { node.get_physics_process_delta_time() } else { node.get_process_delta_time() };
        let delta = if delta == -1.0 { frame_delta().min(1.0) } else { delta };
        let is_floating = read_enum(node, "motion_mode", || node.get_motion_mode()) == MotionMode::FLOATING;
        let free = [BodyAxis::LINEAR_X, BodyAxis::LINEAR_Y, BodyAxis::LINEAR_Z]
            .map(|axis| f32::from(!node.get_axis_lock(axis)));
        let (free, start) = (Vector3::from_array(free), node.get_global_position());
        if free != Vector3::ONE {
            let mut core = context.core.lock();
            core.follow_velocity(node);
            let velocity = core.character.velocity() * vec3(free);
            core.character.set_velocity(velocity).ok();
        }

        Self::move_by(
            &mut this,
            "move_and_slide",
            delta,
            if is_floating { Movement::Floating } else { Movement::Sliding },
        );
        if !(this.is_instance_valid() && node.is_inside_tree()) {
            return false;
        }
        let end = node.get_global_position();
        let strayed = (end - start) * (Vector3::ONE - free);
        if strayed != Vector3::ZERO {
            node.set_global_position(end - strayed);
        }
        context.mirror_contacts();
        !context.core.lock().last_move.hits.is_empty()
    }

    /// Puts the character on the floor, if it is in the air and there is one within [member floor_snap_length].
    #[func(gd_self)]
    fn apply_floor_snap(this: Gd<Self>) {
        let result = QueryContext::of(&this).map_err(AnyError::from).and_then(|context| {
            let (mut character, settings) = context.core.read(&context.node);
            let movement = if character.is_sliding() { Movement::Sliding } else { Movement::Steered };
            let (step_context, floor) =
                (StepContext::new(&settings, 1.0)?.with_movement(movement), character.platform());
            let mut scene = context.scene.borrow_mut()?;
            context.run(&mut scene, &settings, floor, Snap(&step_context, &mut character))?;
            let mut core = context.core.lock();
            core.character = character;
            core.resolve_contacts(&scene.keys);
            drop((core, scene));
            if this.is_instance_valid() && context.node.is_inside_tree() {
                context.show(
                    &mut context.node.clone(),
                    context.node.get_global_transform(),
                    ControllerState::wanted_transform,
                )?;
            }
            Ok(())
        });
        ok_or_report(&this, "apply_floor_snap", result);
    }

    /// Returns how many nodes the last move collided with.
    #[func]
    fn get_slide_collision_count(&self) -> i64 {
        self.core.lock().last_move.hits.len() as i64
    }

    /// Returns one of the last move's collisions, from 0 to one less than [method get_slide_collision_count].
    #[func(gd_self)]
    fn get_slide_collision(this: Gd<Self>, slide_idx: i64) -> Option<Gd<SlideCollision3D>> {
        let shared = this.bind().core.clone();
        let core = shared.lock();
        let LastMove { ref hits, travel, wanted, .. } = core.last_move;
        let hit = usize::try_from(slide_idx).ok().and_then(|index| hits.get(index).copied());
        let hit = hit
            .ok_or_else(|| format!("slide_idx must be that of one of its {} collisions, not {slide_idx}", hits.len()));
        drop(core);
        let hit = ok_or_report(&this, "get_slide_collision", hit)?;
        let (collision, mut node) =
            (SlideCollision3D::new(hit, rounded(travel), rounded(wanted - travel)), this.upcast::<CharacterBody3D>());
        // A script that knows it only as a `KinematicCollision3D` calls that class's methods, which only this can fill.
        if can_ask_engine(&node) {
            let from = node.get_global_transform();
            // Godot Physics now and then misses a contact in a short move.
            let mut finds = |scale: f32| {
                node.test_move_ex(from, hit.normal * (-scale * CONTACT_PROBE)).collision(&collision).done()
            };
            _ = finds(1.0) || finds(3.0) || finds(9.0);
        }
        Some(collision)
    }

    /// Returns the last of the last move's collisions, or `null` if it had none.
    #[func(gd_self)]
    fn get_last_slide_collision(this: Gd<Self>) -> Option<Gd<SlideCollision3D>> {
        let count = this.bind().get_slide_collision_count();
        (count > 0).then(|| Self::get_slide_collision(this, count - 1))?
    }

    /// Returns how far the last move took the character, with its floor, and without the jump through a wormhole.
    #[func]
    fn get_position_delta(&self) -> Vector3 {
        rounded(self.core.lock().last_move.travel)
    }

    /// The same as [method get_position_delta].
    #[func]
    fn get_last_motion(&self) -> Vector3 {
        self.get_position_delta()
    }

    /// Returns [method get_position_delta] over the time of the last move. Unlike [member velocity], it follows slopes
    /// and includes the floor's motion.
    #[func]
    fn get_real_velocity(&self) -> Vector3 {
        let ControllerState { last_move, character, .. } = &*self.core.lock();
        if last_move.delta > 0.0 {
            rounded(last_move.travel / last_move.delta)
        } else {
            vector3(character.velocity() + character.platform_velocity())
        }
    }

    /// Returns the angle between the floor's normal and `up_direction`, in radians. In the air it is a right angle.
    #[func]
    fn get_floor_angle(&self, #[opt(default = Vector3::UP)] up_direction: Vector3) -> f32 {
        let (normal, up) = (self.character().floor_normal(), vec3(up_direction));
        if normal == Vec3::ZERO { std::f32::consts::FRAC_PI_2 } else { normal.cross(up).length().atan2(normal.dot(up)) }
    }

    /// Returns the angular velocity that the physics engine has for the floor.
    #[func]
    fn get_platform_angular_velocity(&self) -> Vector3 {
        velocity_of(self.core.lock().floor, BodyState::ANGULAR_VELOCITY)
    }

    /// Returns `true` if the character is on the floor, and at no wall or ceiling.
    #[func]
    fn is_on_floor_only(&self) -> bool {
        contacts(&self.character()) == [true, false, false]
    }

    /// Returns `true` if the character is at a wall, and at no floor or ceiling.
    #[func]
    fn is_on_wall_only(&self) -> bool {
        contacts(&self.character()) == [false, true, false]
    }

    /// Returns `true` if the character is at a ceiling, and at no floor or wall.
    #[func]
    fn is_on_ceiling_only(&self) -> bool {
        contacts(&self.character()) == [false, false, true]
    }

    /// The character passes through this body from its next step on, and the body through the character.
    #[func(gd_self)]
    fn add_collision_exception_with(this: Gd<Self>, body: Option<Gd<Node>>) {
        Self::change_exception(&this, "add_collision_exception_with", body, |node, body| {
            node.add_collision_exception_with(body)
        });
    }

    /// Undoes [method add_collision_exception_with].
    #[func(gd_self)]
    fn remove_collision_exception_with(this: Gd<Self>, body: Option<Gd<Node>>) {
        Self::change_exception(&this, "remove_collision_exception_with", body, |node, body| {
            node.remove_collision_exception_with(body)
        });
    }
}

impl KinematicCharacterController3D {
    fn change_exception(
        this: &Gd<Self>,
        method: &str,
        body: Option<Gd<Node>>,
        change: fn(&mut CharacterBody3D, &Gd<CollisionObject3D>),
    ) {
        let body = body.and_then(|body| body.try_cast().ok()).ok_or("body must be a CollisionObject3D");
        let Some(body) = ok_or_report(this, method, body) else { return };
        change(&mut this.clone().upcast::<CharacterBody3D>(), &body);
        if let Ok(context) = QueryContext::of(this)
            && let Ok(mut scene) = context.scene.borrow_mut()
        {
            scene.exceptions.note_change(this.instance_id(), &body);
        }
    }
}

impl QueryContext {
    /// A script that knows the node only as a `CharacterBody3D` calls that class's `is_on_floor` and the like, and only
    /// Godot's own move sets what they read. So when a contact begins or ends, that move is made against it and undone.
    fn mirror_contacts(&self) {
        let mut core = self.core.lock();
        let (character, now) = (core.character, contacts(&core.character));
        if core.last_move.mirrored == now || !can_ask_engine(&self.node) {
            return;
        }
        core.last_move.mirrored = now;
        core.follow(&self.node).ok();
        drop(core);
        let towards = character.up() * if character.is_on_floor() { -1.0 } else { 1.0 } - character.wall_normal();
        self.core.move_node(&mut self.node.clone(), |node| {
            let (before, velocity) = (node.get_transform(), node.get_velocity());
            node.set_velocity(vector3(towards) * CONTACT_PROBE / node.get_physics_process_delta_time() as f32);
            node.move_and_slide();
            node.set_velocity(velocity);
            node.set_transform(before);
            node.get_global_transform()
        });
    }
}

/// A floor, a wall and a ceiling.
fn contacts(character: &Character) -> [bool; 3] {
    [character.is_on_floor(), character.wall_normal() != Vec3::ZERO, character.is_on_ceiling()]
}

fn can_ask_engine(node: &CharacterBody3D) -> bool {
    Engine::singleton().is_in_physics_frame() && PhysicsServer3D::singleton().body_get_space(node.get_rid()).is_valid()
}
