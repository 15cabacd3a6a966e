//! Tells terrains, streamers and scatters where the moving bodies are, in time for each physics step.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::{DVec2, Vec3Swizzles};
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{CollisionObject3D, Engine, PhysicsServer3D};
use godot::prelude::*;

use super::{bodies, body_search};
use crate::captured_nodes::terrain::frame_budget;
use crate::engine::convert::dvec3;
use crate::engine::log;

/// No body is taken to go further in one step, in metres.
const MAX_STEP: f64 = 256.0;

/// Within this many times the distance at which a body needs shapes, they are made one at a time, so that a fast body
/// does not need several in one step. They stay until it is beyond the second.
pub const EARLY_REACH: f64 = 1.3;
pub const KEPT_REACH: f64 = 1.5;

/// A body, seen from above.
#[derive(Clone, Copy)]
pub struct BodyPlace {
    pub world: InstanceId,
    pub mask: u32,
    pub xz: DVec2,
    /// How far it may go in the next step.
    pub step: f64,
}

impl BodyPlace {
    /// The least and greatest corners of the square in which it needs colliders.
    pub fn surroundings(&self, distance: f64) -> (DVec2, DVec2) {
        (self.xz - distance - self.step, self.xz + distance + self.step)
    }
}

/// Gets a node and the bodies of every world. Returns whether it is to be called again.
pub type Watcher = fn(Gd<Node3D>, &[BodyPlace]) -> bool;

static WATCHERS: Mutex<BTreeMap<InstanceId, Watcher>> = Mutex::new(BTreeMap::new());
static IS_SCHEDULED: AtomicBool = AtomicBool::new(false);

/// From now on `watcher` is called before and after the scripts of every physics frame.
pub fn watch(node: InstanceId, watcher: Watcher) {
    if Engine::singleton().is_editor_hint() || watchers().insert(node, watcher).is_some() {
        return;
    }
    if Engine::singleton().is_in_physics_frame() {
        bodies::before_next_step(notify);
    }
    schedule();
}

/// The bodies as they are now. The editor has no physics.
pub fn places() -> Vec<BodyPlace> {
    if Engine::singleton().is_editor_hint() {
        return Vec::new();
    }
    let (server, engine) = (PhysicsServer3D::singleton(), Engine::singleton());
    let seconds = engine.get_time_scale() / f64::from(engine.get_physics_ticks_per_second());
    let place = |body: Gd<CollisionObject3D>| {
        let of_server = || server.body_get_state(body.get_rid(), BodyState::LINEAR_VELOCITY);
        // The server sees a character's teleport as a velocity.
        let velocity = if body.is_class("CharacterBody3D") { body.get("velocity") } else { of_server() };
        let step = dvec3(velocity.try_to().unwrap_or_default()).xz().length() * seconds;
        let xz = Some(dvec3(body.get_global_position()).xz()).filter(|xz| xz.is_finite())?;
        Some(BodyPlace {
            world: body.get_world_3d()?.instance_id(),
            mask: body.get_collision_mask(),
            xz,
            step: step.min(MAX_STEP),
        })
    };
    body_search::moving_nodes().into_iter().filter_map(place).collect()
}

fn schedule() {
    if !IS_SCHEDULED.swap(true, Ordering::Relaxed) {
        bodies::at_next_physics_frame(|| {
            IS_SCHEDULED.store(false, Ordering::Relaxed);
            notify();
            if !watchers().is_empty() {
                bodies::before_next_step(notify);
                schedule();
            }
        });
    }
}

fn notify() {
    let (all, bodies) = (watchers().clone(), places());
    for (id, watcher) in all {
        if !Gd::try_from_instance_id(id)
            .is_ok_and(|node: Gd<Node3D>| node.is_inside_tree() && frame_budget::charge(|| watcher(node, &bodies)))
        {
            watchers().remove(&id);
        }
    }
    log::flush();
}

fn watchers() -> MutexGuard<'static, BTreeMap<InstanceId, Watcher>> {
    WATCHERS.lock().unwrap_or_else(PoisonError::into_inner)
}
