//! Takes rigid bodies through flat mouths, once in each physics frame, after the game's scripts.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use geodesic_collision::{Doorway, Portal};
use geodesic_geometry::Aabb3;
use glam::{DAffine3, DVec3, Vec3};
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{Engine, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::Link;
use super::registry::{Region, has_flat_mouths, open_links};
use super::wall_opening::{WallOpening, shapes_in};
use crate::engine::convert::{affine, daffine, dvec3, rounded};
use crate::engine::node_hooks::node_hooks;
use crate::engine::scene_tree::{TreeConnections, scene_tree};
use crate::engine::shape_bounds::local_bounds;

/// Bodies are watched up to this many metres in front of a mouth, and beside it. One that comes from further away
/// in a single physics step meets the wall.
const WATCHED: [f64; 2] = [5.0, 2.0];
/// How far a character's meshes are taken to reach from its centre, in metres.
const CHARACTER_RADIUS: f64 = 2.0;

thread_local! {
    // With no destructor: one registered for the main thread would keep the library from being unloaded.
    static TRACKER: ManuallyDrop<RefCell<Option<Tracker>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

/// It lasts while any flat mouth is in the tree.
struct Tracker {
    _connections: TreeConnections,
    bodies: Bodies,
    /// The controllers that are near a mouth.
    characters: Vec<InstanceId>,
    /// By mouth, while a body is in its doorway.
    openings: IndexMap<InstanceId, WallOpening, FxBuildHasher>,
}

type Bodies = IndexMap<InstanceId, Body, FxBuildHasher>;

/// A body in a doorway.
struct Passing {
    body: InstanceId,
    mouth: InstanceId,
    /// Of its centre in front of the mouth, after the next step.
    distance: f64,
    /// How far behind the mouth it may reach.
    depth: f64,
}

struct Body {
    node: InstanceId,
    /// Of its shapes, in its own space.
    bounds: Aabb3,
    /// Where their centre was before the last physics step, and how far that step was likely to take it.
    center: DVec3,
    stride: f64,
    /// The walls that it has a collision exception with.
    walls: Vec<Rid>,
}

/// Must follow any change to the registry.
pub fn follow_registry() {
    if !godot::sys::is_main_thread() || Engine::singleton().is_editor_hint() {
        return;
    }
    TRACKER.with(|tracker| {
        let mut tracker = tracker.borrow_mut();
        if !has_flat_mouths() {
            *tracker = None;
        } else if tracker.is_none() {
            *tracker = scene_tree().map(|tree| Tracker::new(&tree));
        }
    });
}

/// The drawn nodes of the rigid bodies and controllers that are in a flat mouth's opening.
pub fn drawn_travellers(link: &Link) -> Vec<InstanceId> {
    let Some(Portal { entrance, .. }) = link.portal() else { return Vec::new() };
    let near = with_tracker(|tracker| {
        let bodies = tracker.bodies.values().filter_map(|body| {
            let node = in_tree::<Node3D>(body.node)?;
            Some((body.center_of(&node), body.radius(), node))
        });
        let characters = tracker.characters.iter().filter_map(|&id| {
            let node = in_tree::<Node3D>(id)?;
            Some(((node_hooks().controller_center)(&node.clone().upcast())?, CHARACTER_RADIUS, node))
        });
        bodies.chain(characters).collect::<Vec<_>>()
    });
    let is_in_opening = |(center, radius, node): &(DVec3, f64, Gd<Node3D>)| {
        let local = entrance.frame.to_local(*center);
        (0.0..*radius).contains(&local.z)
            && entrance.surrounds(local)
            && node.get_world_3d() == link.entrance.get_world_3d()
            && link.can_carry(node)
    };
    let drawn = |(.., node): (DVec3, f64, Gd<Node3D>)| {
        let children = node.find_children_ex("*").type_("GeometryInstance3D").owned(false).done();
        children.iter_shared().map(|child| child.instance_id()).collect::<Vec<_>>()
    };
    near.into_iter().flatten().filter(is_in_opening).flat_map(drawn).collect()
}

/// `work` must run no script.
fn with_tracker<T>(work: impl FnOnce(&mut Tracker) -> T) -> Option<T> {
    TRACKER.with(|tracker| tracker.borrow_mut().as_mut().map(work))
}

fn in_tree<T: Inherits<Node>>(id: InstanceId) -> Option<Gd<T>> {
    Gd::<T>::try_from_instance_id(id).ok().filter(|node| node.upcast_ref::<Node>().is_inside_tree())
}

fn flat_links() -> Vec<(Link, Portal)> {
    let links = open_links(None, Region::EVERYWHERE, |is_flat| is_flat).into_iter();
    links.filter_map(|link| link.portal().map(|portal| (link, portal))).collect()
}

fn tick() {
    let watched = with_tracker(|tracker| tracker.bodies.keys().copied().collect::<Vec<_>>()).unwrap_or_default();
    let mut links = flat_links();
    for id in watched {
        // A handler of `traversed` may change anything.
        if carry_if_through(id, &links).is_some() {
            links = flat_links();
        }
    }
    with_tracker(|tracker| tracker.open_walls(&links));
}

/// `None` if it has not gone through.
fn carry_if_through(id: InstanceId, links: &[(Link, Portal)]) -> Option<()> {
    let mut node = in_tree::<RigidBody3D>(id)?;
    let (before, now, stride, bounds) = with_tracker(|tracker| {
        let body = tracker.bodies.get(&id)?;
        Some((body.center, body.center_of(&node), body.stride, body.bounds))
    })??;
    // A longer move is a script's teleport.
    let has_flown = before.distance(now) <= 2.0 * stride + 1.0;
    let (link, portal) = links.iter().find(|(link, portal)| {
        has_flown
            && portal.entrance.is_entered(before, now)
            && link.entrance.get_world_3d() == node.get_world_3d()
            && link.can_carry(&node.clone().upcast())
    })?;
    let (turn, pose) = (portal.rotation(), daffine(node.get_global_transform()));
    let center = portal.exit_center(now, DVec3::ZERO, bounds.extents().min_element().into());
    let [linear, angular] =
        [node.get_linear_velocity(), node.get_angular_velocity()].map(|it| rounded(turn * dvec3(it)));
    node.set_linear_velocity(linear);
    node.set_angular_velocity(angular);
    link.place(
        node.upcast(),
        DAffine3::from_mat3_translation(turn * pose.matrix3, center + turn * (pose.translation - now)),
    );
    Some(())
}

impl Tracker {
    fn new(tree: &Gd<SceneTree>) -> Self {
        let after_scripts = |_: &[&Variant]| Callable::from_fn("geodesic_carry_bodies", |_| tick()).call_deferred(&[]);
        let listeners = [("physics_frame", Callable::from_sync_fn("geodesic_portal_frame", after_scripts))];
        let (bodies, characters, openings) = Default::default();
        Self { _connections: TreeConnections::new(tree, listeners), bodies, characters, openings }
    }

    /// Finds the bodies in front of each mouth, and opens its wall to those that are in its doorway.
    fn open_walls(&mut self, links: &[(Link, Portal)]) {
        let mut last = std::mem::take(&mut self.bodies);
        // The engine may not know yet where one that has just gone through is.
        let known: Vec<InstanceId> = last.keys().copied().collect();
        self.characters.clear();
        let mut passing = Vec::new();
        for (link, portal) in links {
            passing.extend(self.watch(link, &portal.entrance, &known, &mut last));
        }
        self.openings.retain(|mouth, _| passing.iter().any(|it| it.mouth == *mouth));
        for (link, Portal { entrance, .. }) in links {
            let (mouth, world) = (link.entrance.instance_id(), link.entrance.get_world_3d());
            let depth = passing.iter().filter(|it| it.mouth == mouth).map(|it| it.depth).reduce(f64::max);
            let Some((depth, world)) = depth.zip(world) else { continue };
            if !self.openings.get(&mouth).is_some_and(|it| it.doorway == *entrance && it.depth >= depth) {
                self.openings.swap_remove(&mouth);
                let others: Vec<Rid> = self.openings.values().map(|it| it.stand_in).collect();
                let opening =
                    WallOpening::new(&world, &link.entrance.clone().upcast(), *entrance, depth * 1.25, &others);
                self.openings.insert(mouth, opening);
            }
        }
        passing.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        for (id, body) in &mut self.bodies {
            let own: Vec<_> =
                passing.iter().filter(|it| it.body == *id).filter_map(|it| self.openings.get(&it.mouth)).collect();
            // Another mouth's stand-in may hold a copy of this mouth's wall.
            let others = self
                .openings
                .values()
                .map(|it| it.stand_in)
                .filter(|&it| own.first().is_some_and(|first| first.stand_in != it));
            body.pass_through(own.iter().flat_map(|it| it.walls.iter().copied()).chain(others).collect());
        }
    }

    /// Moves the bodies that are near one mouth from `last` to its own list, and returns those in the doorway.
    fn watch(&mut self, link: &Link, doorway: &Doorway, known: &[InstanceId], last: &mut Bodies) -> Vec<Passing> {
        let Some(world) = link.entrance.get_world_3d() else { return Vec::new() };
        let found = shapes_in(&world, doorway, doorway.half_size + WATCHED[1], [0.0, WATCHED[0]]);
        let found: Vec<InstanceId> = found.into_iter().filter_map(|shape| shape.node).collect();
        let mut passing = Vec::new();
        for id in found.iter().chain(known).copied().collect::<IndexSet<_, FxBuildHasher>>() {
            let Some(node) =
                in_tree::<Node3D>(id).filter(|it| it.get_world_3d().as_ref() == Some(&world) && link.can_carry(it))
            else {
                continue;
            };
            if (node_hooks().is_controller)(&node.clone().upcast()) && !self.characters.contains(&id) {
                self.characters.push(id);
            }
            let Some(node) = node.try_cast::<RigidBody3D>().ok().filter(|it| !it.is_freeze_enabled()) else { continue };
            let was_found = self.bodies.contains_key(&id) || found.contains(&id);
            let mut body =
                self.bodies.swap_remove(&id).or_else(|| last.swap_remove(&id)).unwrap_or_else(|| Body::of(&node));
            let (distance, mouth) = (body.follow(&node, doorway), link.entrance.instance_id());
            passing.extend(distance.map(|distance| Passing {
                body: id,
                mouth,
                distance,
                depth: body.radius() + body.stride,
            }));
            if distance.is_some() || was_found { &mut self.bodies } else { &mut *last }.insert(id, body);
        }
        passing
    }
}

impl Body {
    fn of(node: &Gd<RigidBody3D>) -> Self {
        let mut bounds = Aabb3::EMPTY;
        for owner in node.get_shape_owners().as_slice().iter().map(|&owner| owner as u32) {
            let place = affine(node.shape_owner_get_transform(owner));
            let shapes = (0..node.shape_owner_get_shape_count(owner))
                .filter_map(|index| node.shape_owner_get_shape(owner, index));
            for shape in shapes.filter(|_| !node.is_shape_owner_disabled(owner)) {
                bounds = bounds.union(&local_bounds(&shape).transformed(&place));
            }
        }
        let bounds = if bounds.is_empty() { Aabb3::around(Vec3::ZERO, Vec3::ZERO) } else { bounds };
        Self { node: node.instance_id(), bounds, center: DVec3::ZERO, stride: 0.0, walls: Vec::new() }
    }

    fn radius(&self) -> f64 {
        f64::from(self.bounds.extents().length()) + Doorway::WALL_MARGIN
    }

    fn center_of(&self, node: &Node3D) -> DVec3 {
        daffine(node.get_global_transform()).transform_point3(self.bounds.center().as_dvec3())
    }

    /// Notes where it is. If it is in a doorway or soon will be, returns how far in front the next step leaves it.
    fn follow(&mut self, node: &Gd<RigidBody3D>, doorway: &Doorway) -> Option<f64> {
        // The server also has the impulses of this frame.
        let velocity = PhysicsServer3D::singleton().body_get_state(node.get_rid(), BodyState::LINEAR_VELOCITY);
        let step = dvec3(velocity.try_to().unwrap_or_default()) * node.get_physics_process_delta_time();
        (self.center, self.stride) = (self.center_of(node), step.length());
        let local = doorway.frame.to_local(self.center);
        let is_near = (0.0..self.radius() + 2.0 * self.stride).contains(&local.z);
        let is_passing =
            is_near && (doorway.surrounds(local) || doorway.is_entered(self.center, self.center + step * 2.0));
        is_passing.then(|| doorway.frame.to_local(self.center + step).z)
    }

    /// Gives it a collision exception with these walls, and no longer with any others.
    fn pass_through(&mut self, walls: Vec<Rid>) {
        let node = (walls != self.walls).then(|| Gd::<RigidBody3D>::try_from_instance_id(self.node).ok());
        let Some(mut node) = node.flatten() else { return };
        let mut server = PhysicsServer3D::singleton();
        self.walls.iter().for_each(|&wall| server.body_remove_collision_exception(node.get_rid(), wall));
        walls.iter().for_each(|&wall| server.body_add_collision_exception(node.get_rid(), wall));
        self.walls = walls;
        node.set_sleeping(false);
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        self.pass_through(Vec::new());
    }
}
