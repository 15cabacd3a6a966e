//! The bodies that a terrain's collider carries.
//!
//! Jolt lets a body sleep on when the ground under it goes, and in either engine a body falls through ground that has
//! risen above it. So those on changed ground are woken, and those that it has risen into are lifted.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use geodesic_geometry::Aabb3;
use geodesic_terrain::Ground;
use glam::{Vec3, Vec3Swizzles};
use godot::classes::object::ConnectFlags;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{Engine, PhysicsServer3D, PhysicsTestMotionParameters3D, PhysicsTestMotionResult3D, World3D};
use godot::prelude::*;

use super::body_search;
use crate::engine::convert::vec3;
use crate::engine::scene_tree::scene_tree;

/// Stands for no limit, in metres. Shape queries lose their precision in a much larger box.
pub const FAR: f32 = 2e4;
/// A body's origin may be this far below the ground that it stands on, as its feet are on rounded heights.
const MAX_SINK_DEPTH: f32 = 0.05;
/// A character that moves inside risen ground is pushed no further than this. One that is further away was put there.
const MAX_PUSH: f32 = 2.0;

/// A rigid body, or a CharacterBody3D.
pub struct Body {
    rid: Rid,
    /// A character's node is what moves it, and the server only follows.
    character: Option<Gd<Node3D>>,
}

impl Body {
    /// Those that overlap a box and collide with one of `layers`. Only for use in the physics frame.
    pub fn all_within(world: &Gd<World3D>, bounds: Aabb3, layers: u32, own: &[Rid]) -> Vec<Self> {
        let mut found = body_search::overlapping(world, bounds, own);
        found.extend(body_search::nodes_within(world, bounds));
        let (server, mut seen) = (PhysicsServer3D::singleton(), BTreeSet::new());
        let moving = |(rid, node): (Rid, Option<Gd<Node3D>>)| {
            let is_a = |class: &str| node.as_ref().is_some_and(|node| node.is_class(class));
            if !seen.insert(rid) || is_a("SoftBody3D") {
                return None;
            }
            let is_character = is_a("CharacterBody3D");
            let moves = is_character || matches!(server.body_get_mode(rid), BodyMode::RIGID | BodyMode::RIGID_LINEAR);
            let collides = moves && server.body_get_collision_mask(rid) & layers != 0;
            collides.then(|| Self { rid, character: node.filter(|_| is_character) })
        };
        found.into_iter().filter_map(moving).collect()
    }

    /// The ground's height under it, if it is over that ground.
    pub fn height_below(&self, ground: &Ground) -> Option<f32> {
        let origin = vec3(self.transform().origin);
        height_at(ground, origin).filter(|&height| origin.y >= height - MAX_SINK_DEPTH)
    }

    fn transform(&self) -> Transform3D {
        let of_server = || PhysicsServer3D::singleton().body_get_state(self.rid, BodyState::TRANSFORM).try_to();
        self.character.as_ref().map_or_else(|| of_server().unwrap_or_default(), |node| node.get_global_transform())
    }

    fn follow(mut self, change: &Change) {
        let (mut server, mut transform) = (PhysicsServer3D::singleton(), self.transform());
        if let Some(lifted) = self.lifted_height(change) {
            transform.origin.y = lifted;
            match &mut self.character {
                Some(node) => node.set_global_transform(transform),
                None => server.body_set_state(self.rid, BodyState::TRANSFORM, &transform.to_variant()),
            }
        }
        if self.character.is_none() {
            server.body_set_state(self.rid, BodyState::SLEEPING, &false.to_variant());
        }
    }

    /// If the ground has risen into it, the height of its origin at which it is as far above that as it was.
    fn lifted_height(&self, change: &Change) -> Option<f32> {
        // Ground that has moved may have done so with its bodies, as when a game shifts its origin.
        let after = change.after.as_ref().filter(|after| after.pose() == change.before.pose())?;
        let origin = vec3(self.transform().origin);
        let noted = change.characters.iter().find(|(rid, place)| *rid == self.rid && place.distance(origin) < MAX_PUSH);
        let start = noted.map_or(origin, |&(_, place)| place);
        let (old, new) = (height_at(&change.before, start)?, height_at(after, origin)?);
        let (was_above, has_risen) = (start.y >= old - MAX_SINK_DEPTH, height_at(after, start)? > old);
        let lifted = start.y + new - old;
        (was_above && has_risen && lifted > origin.y && (origin.y < new || self.overlaps(&change.own)))
            .then_some(lifted)
    }

    fn overlaps(&self, others: &[Rid]) -> bool {
        let (mut test, result) = (PhysicsTestMotionParameters3D::new_gd(), PhysicsTestMotionResult3D::new_gd());
        test.set_from(self.transform());
        test.set_recovery_as_collision_enabled(true);
        test.set_max_collisions(8);
        PhysicsServer3D::singleton().body_test_motion_ex(self.rid, &test).result(&result).done();
        (0..result.get_collision_count())
            .any(|index| others.contains(&result.get_collider_rid_ex().collision_index(index).done()))
    }
}

fn height_at(ground: &Ground, point: Vec3) -> Option<f32> {
    let place = point.xz().as_dvec2();
    Some(ground.height(place)).filter(|height| ground.covers(place) && !height.is_nan())
}

/// The changes to one collider since physics last stepped.
#[derive(Default)]
pub struct PendingChanges(Arc<Mutex<Option<Change>>>);

pub struct Change {
    pub world: InstanceId,
    pub own: Vec<Rid>,
    /// Those that the collider was or is on.
    pub layers: u32,
    /// Holds the old surface where it has changed, and the new.
    pub bounds: Aabb3,
    pub before: Arc<Ground>,
    pub after: Option<Arc<Ground>>,
    /// Where each character was at the change, if it may move before the change is applied.
    pub characters: Vec<(Rid, Vec3)>,
}

impl PendingChanges {
    /// The bodies follow once, before the next step, however many changes there are.
    pub fn add(&self, mut change: Change) {
        if Engine::singleton().is_editor_hint() {
            return;
        }
        let mut pending = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(earlier) = pending.take() {
            change.bounds = change.bounds.union(&earlier.bounds);
            (change.layers, change.before) = (change.layers | earlier.layers, earlier.before);
            change.characters = earlier.characters;
        } else {
            if change.after.is_some() && Engine::singleton().is_in_physics_frame() {
                change.characters = body_search::characters();
            }
            let shared = self.0.clone();
            before_next_step(move || {
                let change = shared.lock().unwrap_or_else(PoisonError::into_inner).take();
                change.into_iter().for_each(Change::apply);
            });
        }
        *pending = Some(change);
    }
}

impl Change {
    fn apply(self) {
        let Ok(world) = Gd::try_from_instance_id(self.world) else { return };
        for body in Body::all_within(&world, self.bounds, self.layers, &self.own) {
            body.follow(&self);
        }
    }
}

/// After the scripts of the physics frame that is under way, or else at the start of the next.
pub fn before_next_step(mut work: impl FnMut() + 'static) {
    if Engine::singleton().is_in_physics_frame() {
        Callable::from_fn("geodesic_before_step", move |_| work()).call_deferred(&[]);
    } else {
        at_next_physics_frame(work);
    }
}

/// Before any node's physics processing.
pub fn at_next_physics_frame(mut work: impl FnMut() + 'static) {
    if let Some(mut tree) = scene_tree() {
        let callable = Callable::from_fn("geodesic_at_physics_frame", move |_| work());
        tree.connect_flags("physics_frame", &callable, ConnectFlags::ONE_SHOT);
    }
}
