//! Finds the physics bodies in a box.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use geodesic_geometry::Aabb3;
use glam::Vec3;
use godot::classes::{BoxShape3D, CollisionObject3D, Engine, PhysicsShapeQueryParameters3D, ProjectSettings, World3D};
use godot::prelude::*;
use rustc_hash::FxHashSet;

use crate::engine::convert::{vec3, vector3};
use crate::engine::scene_tree::scene_tree;

/// A body that no query can find is taken to reach this far from its origin, in metres.
const UNKNOWN_REACH: f32 = 10.0;

/// A body, and its node if it has one.
pub type Found = (Rid, Option<Gd<Node3D>>);

/// The tree's bodies, less the static ones, and some that have left it. `None` until it is first needed. From then on
/// it follows the tree's additions, since a walk of a large tree takes milliseconds.
static NODES: Mutex<Option<FxHashSet<InstanceId>>> = Mutex::new(None);
/// Many terrains may ask in one physics frame, and share this.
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

/// Physics on its own thread would give the query's box its size only after the query.
fn can_query() -> bool {
    !ProjectSettings::singleton().get_setting_with_override("physics/3d/run_on_separate_thread").booleanize()
}

/// By a query, which also finds the bodies that a script made on the server. Only for use in the physics frame.
pub fn overlapping(world: &Gd<World3D>, bounds: Aabb3, own: &[Rid]) -> Vec<Found> {
    let (mut found, mut excluded) = (Vec::new(), own.iter().copied().collect::<Array<Rid>>());
    let Some(mut space) = can_query().then(|| world.get_direct_space_state()).flatten() else { return found };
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

/// Every body in the tree that is not static, in no order.
pub fn moving_nodes() -> Vec<Gd<CollisionObject3D>> {
    let Some(mut tree) = scene_tree() else { return Vec::new() };
    let mut nodes = NODES.lock().unwrap_or_else(PoisonError::into_inner);
    let nodes = nodes.get_or_insert_with(|| follow(&mut tree));
    nodes.retain(|id| id.lookup_validity());
    let bodies = nodes.iter().filter_map(|&id| Gd::<CollisionObject3D>::try_from_instance_id(id).ok());
    bodies.filter(|body| body.is_inside_tree()).collect()
}

pub fn release() {
    LISTING.lock().unwrap_or_else(PoisonError::into_inner).take();
    NODES.lock().unwrap_or_else(PoisonError::into_inner).take();
}

fn listed() -> Arc<[Listed]> {
    let Some(tree) = scene_tree() else { return Arc::new([]) };
    let made_at = (Engine::singleton().get_physics_frames(), tree.get_node_count());
    let mut listing = LISTING.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = listing.as_ref().filter(|known| known.made_at == made_at) {
        return known.bodies.clone();
    }
    let can_query = can_query();
    let entry = |body: Gd<CollisionObject3D>| {
        let reach = if can_query && body.get_collision_layer() != 0 { 0.0 } else { UNKNOWN_REACH };
        let is_character = body.is_class("CharacterBody3D");
        Listed { id: body.instance_id(), origin: vec3(body.get_global_position()), reach, is_character }
    };
    let mut bodies: Vec<Listed> = moving_nodes().into_iter().map(entry).collect();
    // The order in which bodies wake must not depend on a hash.
    bodies.sort_unstable_by_key(|body| body.id);
    listing.insert(Listing { made_at, bodies: bodies.into() }).bodies.clone()
}

/// Gives the bodies that are in the tree, and has later ones added to [`NODES`].
fn follow(tree: &mut Gd<SceneTree>) -> FxHashSet<InstanceId> {
    let moving =
        |node: Gd<Node>| (node.is_class("PhysicsBody3D") && !node.is_class("StaticBody3D")).then(|| node.instance_id());
    let note = move |arguments: &[&Variant]| {
        let Some(id) = arguments.first().and_then(|node| node.try_to().ok()).and_then(moving) else { return };
        if let Some(nodes) = &mut *NODES.lock().unwrap_or_else(PoisonError::into_inner) {
            if nodes.len() == nodes.capacity() {
                nodes.retain(|id| id.lookup_validity());
            }
            nodes.insert(id);
        }
    };
    tree.connect("node_added", &Callable::from_fn("geodesic_note_body", note));
    let found = tree.get_root().map(|root| root.find_children_ex("*").type_("PhysicsBody3D").owned(false).done());
    found.unwrap_or_default().iter_shared().filter_map(moving).collect()
}
