//! Pushes the rigid bodies that a character walks into or stands on.
//!
//! A physics engine does not take part in a replay, so a body must be pushed once for each real tick. The pushes of a
//! frame's last step are made at the end of that frame, and a step that is known to be a replay makes none.

use std::collections::VecDeque;

use geodesic_character::{Events, NumericSetting};
use geodesic_collision::{BodyKey, Frame, MotionType, NearPortal};
use glam::DVec3;
use godot::classes::{Engine, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;

use super::{ControllerState, SharedState};
use crate::engine::convert::{daffine, dvec3, mat3, rounded};
use crate::nodes::character::collision_scene::{CollisionScene, node_of};

/// A character pushes with at most its mass times this, in m/s². That moves about twice its mass over a rough floor.
const STRENGTH: f64 = 20.0;
/// Its weight counts as that of at most this many times its floor's mass. An engine cannot keep a light body still
/// under a far heavier one.
const MAX_WEIGHT_RATIO: f64 = 2.0;
/// A push is at most this far below a centre of mass, in metres.
const MAX_LEVER: f64 = 1.0;
/// How many of the latest saved states are known when they are loaded again.
const REMEMBERED_STATES: usize = 1024;

pub struct Pushing {
    /// In kilograms.
    pub mass: f64,
    /// Each with where its body was.
    waiting: Vec<(Push, Transform3D)>,
    is_scheduled: bool,
    clock: StepClock,
}

struct Push {
    body: InstanceId,
    point: DVec3,
    direction: DVec3,
    /// The character's speed that way, or `None` for its weight.
    speed: Option<f64>,
    up: DVec3,
    feet: DVec3,
    /// What gravity adds to a speed in the step.
    fall: f64,
    max_impulse: f64,
}

/// Counts steps, to tell a replay from a new tick.
#[derive(Default)]
struct StepClock {
    now: u64,
    latest: u64,
    /// The checksums of saved states, and when each was saved.
    saved: VecDeque<([u8; 4], u64)>,
    /// The physics frame and the process frame of the last load.
    loaded_in: [u64; 2],
}

impl Default for Pushing {
    fn default() -> Self {
        Self { mass: 80.0, waiting: Vec::new(), is_scheduled: false, clock: StepClock::default() }
    }
}

impl Pushing {
    pub fn note_save(&mut self, state: &[u8]) {
        let clock = &mut self.clock;
        if clock.saved.len() == REMEMBERED_STATES {
            clock.saved.pop_front();
        }
        clock.saved.extend(state.last_chunk().map(|checksum| (*checksum, clock.now)));
    }

    pub fn note_load(&mut self, state: &[u8]) {
        let clock = &mut self.clock;
        clock.end_old_replay();
        let known = clock.saved.iter().rfind(|(checksum, _)| state.ends_with(checksum));
        (clock.now, clock.loaded_in) = (known.map_or(clock.now, |(_, then)| *then).min(clock.latest), this_frame());
    }
}

impl StepClock {
    /// Returns whether this step is new.
    #[inline]
    fn advance(&mut self) -> bool {
        self.end_old_replay();
        self.now += 1;
        let is_new = self.now > self.latest;
        self.latest = self.latest.max(self.now);
        is_new
    }

    /// A replay ends with its frame. After a return to a checkpoint, time goes on from there.
    #[inline]
    fn end_old_replay(&mut self) {
        if self.now < self.latest && self.loaded_in != this_frame() {
            self.latest = self.now;
        }
    }
}

fn this_frame() -> [u64; 2] {
    [Engine::singleton().get_physics_frames(), Engine::singleton().get_process_frames()]
}

impl ControllerState {
    /// After a step. Returns whether [`SharedState::push_later`] must be called.
    #[inline]
    pub(super) fn meet_rigid_bodies(
        &mut self,
        scene: &CollisionScene,
        events: &Events,
        portals: &[NearPortal],
        delta: f64,
    ) -> bool {
        let (is_new, mass, up) = (self.pushing.clock.advance(), self.pushing.mass, self.character.up().as_dvec3());
        if is_new {
            self.pushing.waiting.clear();
        }
        let rigid_body = |key: BodyKey| {
            let node = (mass > 0.0 && scene.world.motion_type(key) == MotionType::Dynamic)
                .then(|| node_of::<RigidBody3D>(&scene.keys, key));
            node.flatten().filter(|node| !node.is_freeze_enabled())
        };
        let (floor, feet) = (self.character.floor(), self.character.position());
        let fall = self.settings.get(NumericSetting::Gravity) * delta;
        for collision in events.collisions.iter().filter(|it| Some(it.body) != floor) {
            let Some(node) = rigid_body(collision.body) else { continue };
            let sideways = collision.normal.reject_from_normalized(up);
            let direction = -if sideways.length() > 0.5 { sideways.normalize() } else { collision.normal };
            let speed = events.velocity.dot(direction);
            let frame = side_of(&node, collision.point, portals);
            // The two go on together, as after an inelastic collision. A script that speeds up slowly needs this.
            let (own_speed, own_mass) =
                (dvec3(node.get_linear_velocity()).dot(frame.axes * direction), f64::from(node.get_mass()));
            let shared_speed = (mass * speed + own_mass * own_speed.clamp(0.0, speed.max(0.0))) / (mass + own_mass);
            let lost = shared_speed - self.character.velocity().as_dvec3().dot(direction);
            self.character.regain_velocity(direction * lost.max(0.0));
            let (body, point, max_impulse) = (node.instance_id(), collision.point, mass * STRENGTH * delta);
            let push = Push { body, point, direction, speed: Some(speed), up, feet, fall, max_impulse };
            self.pushing.waiting.extend(is_new.then(|| (push.moved_by(&frame), node.get_global_transform())));
        }
        if let Some(node) = floor.and_then(rigid_body).filter(|_| is_new) {
            let max_impulse = mass.min(MAX_WEIGHT_RATIO * f64::from(node.get_mass())) * fall;
            let (body, point) = (node.instance_id(), self.floor_point());
            let push = Push { body, point, direction: -up, speed: None, up, feet, fall, max_impulse };
            self.pushing.waiting.push((push.moved_by(&side_of(&node, point, portals)), node.get_global_transform()));
        }
        !self.pushing.waiting.is_empty() && !std::mem::replace(&mut self.pushing.is_scheduled, true)
    }

    /// Where its capsule touches its floor.
    pub(super) fn floor_point(&self) -> DVec3 {
        let (character, radius) = (&self.character, self.character.capsule(&self.settings).radius);
        character.position() + (character.up() - character.floor_normal()).as_dvec3() * radius
    }
}

impl SharedState {
    pub(super) fn push_later(&self) {
        let shared = self.clone();
        let push = move |_: &[&Variant]| {
            let pushing = &mut shared.lock().pushing;
            pushing.is_scheduled = false;
            pushing.waiting.drain(..).for_each(|(push, then)| _ = push.apply(then, pushing.mass));
        };
        Callable::from_fn("geodesic_push_bodies", push).call_deferred(&[]);
    }
}

/// Takes a point of contact to where the body is, which may be beyond a portal.
fn side_of(body: &Node3D, point: DVec3, portals: &[NearPortal]) -> Frame {
    let distance = |frame: &Frame| frame.to_world(point).distance_squared(dvec3(body.get_global_position()));
    portals
        .iter()
        .map(|it| it.beyond)
        .fold(Frame::IDENTITY, |best, it| if distance(&it) < distance(&best) { it } else { best })
}

impl Push {
    fn moved_by(self, frame: &Frame) -> Self {
        let (point, feet) = (frame.to_world(self.point), frame.to_world(self.feet));
        Self { point, feet, direction: frame.axes * self.direction, up: frame.axes * self.up, ..self }
    }

    /// `then` is where the body was, since a portal may have moved it. `None` if the body is gone.
    fn apply(self, then: Transform3D, mass: f64) -> Option<()> {
        let node = Gd::<RigidBody3D>::try_from_instance_id(self.body).ok().filter(|node| node.is_inside_tree())?;
        let moved = daffine(node.get_global_transform()) * daffine(then).inverse();
        self.moved_by(&Frame { axes: moved.matrix3, origin: moved.translation }).apply_to(node, mass)
    }

    fn apply_to(self, mut node: Gd<RigidBody3D>, mass: f64) -> Option<()> {
        let (state, place) =
            (PhysicsServer3D::singleton().body_get_direct_state(node.get_rid())?, node.get_global_transform());
        let center = dvec3(place.basis * state.get_center_of_mass_local());
        let mut arm = self.point - dvec3(place.origin) - center;
        let mut impulse = self.max_impulse;
        if let Some(speed) = self.speed {
            let center_height = (self.point - arm - self.feet).dot(self.up).clamp(0.0, MAX_LEVER);
            arm = arm.reject_from_normalized(self.up);
            let (torque, spin) = (arm.cross(self.direction), dvec3(state.get_angular_velocity()));
            let closing = speed - (dvec3(state.get_linear_velocity()) + spin.cross(arm)).dot(self.direction);
            let turning = torque.dot(mat3(state.get_inverse_inertia_tensor()).as_dmat3() * torque);
            impulse = impulse.min(closing / (1.0 / mass + f64::from(state.get_inverse_mass()) + turning));
            // At the height of the centre of mass, and lower for the part that friction opposes. A crate then slides,
            // and does not tip over.
            let friction_share = (self.fall * f64::from(node.get_mass()) / impulse).min(1.0);
            arm -= self.up * (0.75 * center_height * friction_share);
        }
        if impulse > 0.0 && arm.is_finite() {
            node.apply_impulse_ex(rounded(self.direction * impulse)).position(rounded(center + arm)).done();
        }
        Some(())
    }
}
