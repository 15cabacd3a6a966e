//! Finds the physics bodies in a box.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use geodesic_scene::Aabb3;
use glam::Vec3;
use godot::classes::{BoxShape3D, CollisionObject3D, Engine, PhysicsShapeQueryParameters3D, World3D};
use godot::prelude::*;

use crate::bridge::convert::{vec3, vector3};

/// No query finds a body that is on no layer. One is taken to reach this far from its origin, in metres.
const UNLAYERED_REACH: f32 = 10.0;

/// A body, and its node if it has one.
pub type Found = (Rid, Option<Gd<Node3D>>);

/// The tree's bodies, less the static ones. Many terrains may ask in one physics frame, and share one walk.
static LISTING: Mutex<Option<Listing>> = Mutex::new(None);

struct Listing {
    /// The physics frame and the number of nodes.
    made_at: (u64, i32),
    bodies: Arc<[Listed]>,
}

struct Listed {
    id: InstanceId,
    origin: Vec3,
    reach: f32,
    is_character: bool,
}

impl Listed {
    fn node(&self) -> Option<Gd<CollisionObject3D>> {
        Gd::<CollisionObject3D>::try_from_instance_id(self.id).ok().filter(|node| node.is_inside_tree())
    }
}

pub fn tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}

/// By a query, which also finds the bodies that a script made on the server. Only for use in the physics frame.
pub fn overlapping(world: &Gd<World3D>, bounds: Aabb3, own: Option<Rid>) -> Vec<Found> {
    let (mut found, mut excluded) = (Vec::new(), own.into_iter().collect::<Array<Rid>>());
    let Some(mut space) = world.get_direct_space_state() else { return found };
    let (mut shape, mut query) = (BoxShape3D::new_gd(), PhysicsShapeQueryParameters3D::new_gd());
    shape.set_size(vector3(bounds.max - bounds.min));
    query.set_shape(&shape);
    query.set_transform(Transform3D::IDENTITY.translated(vector3((bounds.min + bounds.max) * 0.5)));
    // Jolt gives a result for each triangle of a mesh, so one body can fill any number of them.
    loop {
        query.set_exclude(&excluded);
        let most = 64 + found.len();
        let (hits, mut seen) = (space.intersect_shape_ex(&query).max_results(most as i32).done(), BTreeSet::new());
        for hit in hits.iter_shared() {
            if let Some(rid) = hit.get("rid").and_then(|rid| rid.try_to().ok()).filter(|&rid| seen.insert(rid)) {
                excluded.push(rid);
                found.push((rid, hit.get("collider").and_then(|node| node.try_to().ok())));
            }
        }
        if hits.len() < most || seen.is_empty() {
            return found;
        }
    }
}

/// Finds what a query cannot: bodies on no layer, and in Godot Physics those that have yet to take their first step.
pub fn nodes_within(world: &Gd<World3D>, bounds: Aabb3) -> Vec<Found> {
    let is_within = |body: &&Listed| body.origin.distance(body.origin.max(bounds.min).min(bounds.max)) <= body.reach;
    let bodies = listed();
    let nodes = bodies.iter().filter(is_within).filter_map(Listed::node);
    nodes
        .filter(|node| node.get_world_3d().as_ref() == Some(world))
        .map(|it| (it.get_rid(), Some(it.upcast())))
        .collect()
}

/// Each CharacterBody3D, and where it is now.
pub fn characters() -> Vec<(Rid, Vec3)> {
    let bodies = listed();
    let nodes = bodies.iter().filter(|body| body.is_character).filter_map(Listed::node);
    nodes.map(|node| (node.get_rid(), vec3(node.get_global_position()))).collect()
}

pub fn release() {
    LISTING.lock().unwrap_or_else(PoisonError::into_inner).take();
}

fn listed() -> Arc<[Listed]> {
    let Some((tree, root)) = tree().and_then(|tree| Some((tree.clone(), tree.get_root()?))) else {
        return Arc::new([]);
    };
    let made_at = (Engine::singleton().get_physics_frames(), tree.get_node_count());
    let mut listing = LISTING.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = listing.as_ref().filter(|known| known.made_at == made_at) {
        return known.bodies.clone();
    }
    let entry = |node: Gd<Node>| {
        let body = node
            .try_cast::<CollisionObject3D>()
            .ok()
            .filter(|it| it.is_inside_tree() && !it.is_class("StaticBody3D"))?;
        let reach = if body.get_collision_layer() == 0 { UNLAYERED_REACH } else { 0.0 };
        let is_character = body.is_class("CharacterBody3D");
        Some(Listed { id: body.instance_id(), origin: vec3(body.get_global_position()), reach, is_character })
    };
    let nodes = root.find_children_ex("*").type_("PhysicsBody3D").owned(false).done();
    listing.insert(Listing { made_at, bodies: nodes.iter_shared().filter_map(entry).collect() }).bodies.clone()
}
