//! Turns `sync_to_physics` off on the `AnimatableBody3D` nodes of worlds that the built-in back end reads.
//!
//! With it on, Godot undoes each move of the node at once, and makes it again after the next physics step. Nothing can
//! read the move in between, so a replay of several ticks in one frame would find the body standing still.
//!
//! A body that is moved in drawn frames while characters step in physics frames gets the property back. It follows no
//! tick, so it cannot be replayed, and without the property it would be drawn out of step with its riders.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use godot::builtin::math::ApproxEq;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{AnimatableBody3D, Engine, PhysicsServer3D, World3D};
use godot::prelude::*;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::engine::scene_tree::TreeConnections;

/// Before how many physics frames in a row a body must have moved in a drawn frame to get the property back.
const DRAWN_MOVES: u32 = 4;
/// Within how many physics frames the server shows a move that it was given.
const SERVER_DELAY: u32 = 2;

thread_local! {
    // With no destructor: one registered for the main thread would keep the library from being unloaded.
    static TRACKER: ManuallyDrop<RefCell<Option<Tracker>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

/// It lasts while any world has a character.
struct Tracker {
    _connections: TreeConnections,
    /// How many controllers and crowds each world has.
    worlds: FxHashMap<InstanceId, usize>,
    bodies: IndexMap<InstanceId, Body, FxBuildHasher>,
    /// Whether a drawn frame has begun since the last physics frame.
    has_drawn: bool,
    has_stepped_outside_physics: bool,
}

struct Body {
    /// In its parent's space, when the first drawn frame after a physics frame began.
    before_drawing: Transform3D,
    drawn_moves: u32,
    /// A move that Godot undid before the property was turned off may still come from the server. These are where the
    /// node and the server had the body then, and for how many more physics frames that is looked for.
    late_move: (Transform3D, Transform3D, u32),
}

/// A character has entered a world. Each call must be followed by one to [`leave`].
pub fn enter(world: &Gd<World3D>, tree: &Gd<SceneTree>) {
    let is_first = TRACKER.with(|tracker| {
        let mut tracker = tracker.borrow_mut();
        let count = tracker.get_or_insert_with(|| Tracker::new(tree)).worlds.entry(world.instance_id()).or_default();
        *count += 1;
        *count == 1
    });
    if let Some(root) = tree.get_root().filter(|_| is_first) {
        let bodies = root.find_children_ex("*").type_("AnimatableBody3D").owned(false).done();
        bodies.iter_shared().filter_map(|node| node.try_cast().ok()).for_each(disable_sync);
    }
}

pub fn leave(world: InstanceId) {
    let is_last = with_tracker(|tracker| {
        if let Some(count) = tracker.worlds.remove(&world).filter(|&count| count > 1) {
            tracker.worlds.insert(world, count - 1);
        }
        tracker.worlds.is_empty()
    });
    if is_last == Some(true) {
        drop(TRACKER.with(|tracker| tracker.borrow_mut().take()));
    }
}

/// A game that runs its ticks in drawn frames, as netfox does, moves its platforms there too.
pub fn note_step(engine: &Engine) {
    with_tracker(|tracker| {
        if !tracker.bodies.is_empty() && !tracker.has_stepped_outside_physics {
            tracker.has_stepped_outside_physics = !engine.is_in_physics_frame();
        }
    });
}

/// `work` must run no script.
fn with_tracker<T>(work: impl FnOnce(&mut Tracker) -> T) -> Option<T> {
    TRACKER.with(|tracker| tracker.borrow_mut().as_mut().map(work))
}

fn disable_sync(mut node: Gd<AnimatableBody3D>) {
    let id = node.instance_id();
    let world = (node.is_inside_tree() && node.is_sync_to_physics_enabled())
        .then(|| node.get_viewport()?.find_world_3d())
        .flatten();
    if world.and_then(|world| with_tracker(|tracker| tracker.worlds.contains_key(&world.instance_id()))) != Some(true) {
        return;
    }
    // The notification of an undone move would otherwise take that move from the server too.
    node.force_update_transform();
    if node.is_instance_valid() && node.is_inside_tree() {
        node.set_sync_to_physics(false);
        let now = node.get_global_transform();
        let body = Body {
            before_drawing: node.get_transform(),
            drawn_moves: 0,
            late_move: (now, on_server(&node), SERVER_DELAY),
        };
        with_tracker(|tracker| tracker.bodies.insert(id, body));
    }
}

fn on_server(node: &AnimatableBody3D) -> Transform3D {
    PhysicsServer3D::singleton().body_get_state(node.get_rid(), BodyState::TRANSFORM).try_to().unwrap_or_default()
}

fn in_tree(id: InstanceId) -> Option<Gd<AnimatableBody3D>> {
    Gd::<AnimatableBody3D>::try_from_instance_id(id).ok().filter(|node| node.is_inside_tree())
}

fn begin_drawn_frame() {
    with_tracker(|tracker| {
        if !std::mem::replace(&mut tracker.has_drawn, true) {
            tracker.bodies.retain(|&id, body| in_tree(id).map(|it| body.before_drawing = it.get_transform()).is_some());
        }
    });
}

fn begin_physics_frame() {
    let mut late_moves = Vec::new();
    with_tracker(|tracker| {
        let has_drawn = std::mem::take(&mut tracker.has_drawn);
        let has_ticked = std::mem::take(&mut tracker.has_stepped_outside_physics);
        tracker.bodies.retain(|&id, body| {
            let Some(mut node) = in_tree(id) else { return false };
            let (now, (in_node, in_server, frames)) = (node.get_global_transform(), body.late_move);
            body.late_move.2 = frames.saturating_sub(1);
            if frames > 0 && now == in_node && !on_server(&node).approx_eq(&in_server) {
                late_moves.push((id, on_server(&node)));
            }
            if has_drawn {
                body.drawn_moves =
                    if node.get_transform() != body.before_drawing && !has_ticked { body.drawn_moves + 1 } else { 0 };
            }
            let is_restored = body.drawn_moves >= DRAWN_MOVES;
            node.set_sync_to_physics(is_restored);
            if is_restored {
                // Until the server next reports, which turns this on again, Godot would undo a move to a stale place.
                node.set_notify_local_transform(false);
            }
            !is_restored
        });
    });
    for (id, transform) in late_moves {
        in_tree(id).iter_mut().for_each(|node| node.set_global_transform(transform));
    }
}

impl Tracker {
    fn new(tree: &Gd<SceneTree>) -> Self {
        let on_added = |arguments: &[&Variant]| {
            arguments.first().and_then(|it| it.try_to().ok()).into_iter().for_each(disable_sync)
        };
        let listeners = [
            ("node_added", Callable::from_sync_fn("geodesic_body_added", on_added)),
            ("process_frame", Callable::from_sync_fn("geodesic_drawn_frame", |_| begin_drawn_frame())),
            ("physics_frame", Callable::from_sync_fn("geodesic_physics_frame", |_| begin_physics_frame())),
        ];

        Self {
            _connections: TreeConnections::new(tree, listeners),
            worlds: FxHashMap::default(),
            bodies: IndexMap::default(),
            has_drawn: false,
            has_stepped_outside_physics: false,
        }
    }
}
