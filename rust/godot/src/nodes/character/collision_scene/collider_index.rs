//! Keeps a collision scene's list of nodes the same as the tree's.

use godot::classes::Viewport;
use godot::prelude::*;

use super::CollisionScene;
use super::node_keys::add_node;
use super::tracked_body::{Kind, Motion, TrackedBody};
use crate::engine::tree_events::TreeChange;

impl CollisionScene {
    /// Takes in the nodes that came and went. They are read later.
    #[inline]
    pub(super) fn apply_tree_events(&mut self) {
        for (change, id) in self.events.take() {
            let node = || Gd::<Node>::try_from_instance_id(id).ok();
            match change {
                TreeChange::Added => node().into_iter().for_each(|node| self.add(node)),
                TreeChange::Removed => self.remove(id),
                TreeChange::Branch => node().into_iter().for_each(|node| self.add_branch(node)),
                TreeChange::WholeTree => {
                    let known: Vec<_> =
                        self.tracked_bodies.values().map(|it| it.node.instance_id_unchecked()).collect();
                    known.into_iter().for_each(|id| self.remove(id));
                    node().into_iter().for_each(|node| self.add_branch(node));
                }
            }
        }
    }

    /// Removes a tracked body, one of its shapes, or a character's capsules.
    pub fn remove(&mut self, id: InstanceId) {
        if let Some(key) = self.owners.remove(&id)
            && let Some(TrackedBody { kind: Kind::Object { children, .. }, .. }) = self.tracked_bodies.get_mut(&key)
        {
            children.remove(id, key, &mut self.world);
        }
        self.controllers.swap_remove(&id);
        self.exceptions.forget(id);
        let Some(key) = self.keys.remove(id) else { return };
        self.world.remove(key);
        self.characters.remove(&key);
        self.has_lost_nodes = true;
        let Some(tracked) = self.tracked_bodies.swap_remove(&key) else { return };
        if let Kind::Object { children, .. } = &tracked.kind {
            children.ids().for_each(|child| _ = self.owners.remove(&child));
        }
        self.movers.remove(&key);
        self.unread.remove(&key);
        self.terrains.retain(|&other| other != key);
        self.on_demand.retain(|&other| other != key);
        if let Motion::Carried(carrier) = tracked.motion
            && let Some(mut rest) = self.carried.remove(&carrier)
        {
            rest.retain(|&other| other != key);
            self.carried.extend((!rest.is_empty()).then_some((carrier, rest)));
        }
    }

    /// Adds a branch anew, in the tree's order.
    fn add_branch(&mut self, root: Gd<Node>) {
        let (mut branch, mut pending) = (Vec::new(), vec![root]);
        while let Some(node) = pending.pop() {
            let first = pending.len();
            pending.extend(node.get_children_ex().include_internal(true).done().iter_shared());
            pending[first..].reverse();
            branch.push(node);
        }
        for id in branch.iter().map(Gd::instance_id) {
            if self.keys.key(id).is_some_and(|key| self.tracked_bodies.contains_key(&key)) {
                self.remove(id);
            }
        }
        branch.into_iter().for_each(|node| self.add(node));
    }

    fn add(&mut self, node: Gd<Node>) {
        let Some(node) = node.try_cast::<Node3D>().ok().filter(|node| node.is_inside_tree()) else { return };
        let id = node.instance_id();
        if self.owners.contains_key(&id) || self.keys.key(id).is_some() {
            return;
        }
        if let Some(key) = node.get_parent().and_then(|parent| self.keys.key(parent.instance_id()))
            && let Some(TrackedBody { kind: Kind::Object { children, .. }, .. }) = self.tracked_bodies.get_mut(&key)
            && children.add(node.clone())
        {
            self.owners.insert(id, key);
            self.unread.insert(key);
        } else if let Some(tracked) = TrackedBody::of(node).filter(|tracked| self.is_in_world(&tracked.node)) {
            let key = add_node(&mut self.keys, &tracked.node);
            self.world.add_body(key, tracked.role(), tracked.motion_type());
            if tracked.is_terrain() {
                self.terrains.push(key);
                self.terrain_version = None;
            }
            self.on_demand.extend(tracked.is_on_demand().then_some(key));
            match tracked.motion {
                Motion::Moving => _ = self.movers.insert(key),
                Motion::Carried(carrier) => self.carried.entry(carrier).or_default().push(key),
                Motion::Static => {}
            }
            self.tracked_bodies.insert(key, tracked);
            self.unread.insert(key);
        }
    }

    /// Godot says nothing of the nodes in a viewport that changes its world.
    pub(super) fn check_viewports(&mut self) {
        self.viewports.retain(|&id, was_ours| {
            let viewport = Gd::<Viewport>::try_from_instance_id(id).ok().filter(|viewport| viewport.is_inside_tree());
            let is_same = viewport.is_some_and(|viewport| shows(&viewport, self.world_id) == *was_ours);
            if !is_same {
                self.events.push(TreeChange::Branch, id);
            }
            is_same
        });
    }

    fn is_in_world(&mut self, node: &Node3D) -> bool {
        let Some(viewport) = node.get_viewport() else { return false };
        let is_ours = shows(&viewport, self.world_id);
        self.viewports.entry(viewport.instance_id()).or_insert(is_ours);
        is_ours
    }
}

fn shows(viewport: &Viewport, world: InstanceId) -> bool {
    viewport.find_world_3d().is_some_and(|shown| shown.instance_id() == world)
}
