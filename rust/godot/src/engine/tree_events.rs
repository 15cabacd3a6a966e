//! Collects events for the nodes that enter the tree, leave it or are renamed.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use godot::prelude::*;

use super::scene_tree::TreeConnections;

/// Nodes at and under a member are read when they enter the tree, and after that only on request.
pub const STATIC_GROUP: &str = "geodesic_static";

/// With this many unread, as when nothing asks for a long time, the tree is walked again instead.
const MAX_ITEMS: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TreeChange {
    Added,
    Removed,
    /// The paths or the world of all at and under it have changed.
    Branch,
    /// Some events were dropped, so anything may have changed. Its node is the tree's root.
    WholeTree,
}

struct EventQueue {
    root: Option<InstanceId>,
    items: Mutex<Vec<(TreeChange, InstanceId)>>,
    has_items: AtomicBool,
}

pub struct TreeEvents {
    connections: TreeConnections,
    queue: Arc<EventQueue>,
}

impl TreeEvents {
    /// Its first item is [`TreeChange::WholeTree`].
    pub fn of(tree: &Gd<SceneTree>) -> Self {
        let root = tree.get_root().map(|root| root.instance_id());
        let queue = Arc::new(EventQueue { root, items: Mutex::default(), has_items: AtomicBool::default() });
        queue.push(root.map(|root| (TreeChange::WholeTree, root)));
        let signals = [
            ("node_added", TreeChange::Added),
            ("node_removed", TreeChange::Removed),
            ("node_renamed", TreeChange::Branch),
        ];
        let listeners = signals.map(|(signal, change)| {
            let queue = queue.clone();
            let listener = Callable::from_sync_fn("geodesic_tree_event", move |arguments| {
                queue.push(arguments.first().and_then(|node| node.object_id()).map(|node| (change, node)));
            });

            (signal, listener)
        });
        Self { connections: TreeConnections::new(tree, listeners), queue }
    }

    pub fn is_of(&self, tree: &Gd<SceneTree>) -> bool {
        self.connections.is_of(tree)
    }

    pub fn push(&self, change: TreeChange, node: InstanceId) {
        self.queue.push(Some((change, node)));
    }

    /// In the order in which they came.
    #[inline]
    pub fn take(&self) -> Vec<(TreeChange, InstanceId)> {
        if !self.queue.has_items.load(Ordering::Acquire) {
            return Vec::new();
        }
        let mut items = self.queue.items.lock().unwrap_or_else(PoisonError::into_inner);
        self.queue.has_items.store(false, Ordering::Release);
        std::mem::take(&mut *items)
    }
}

impl EventQueue {
    fn push(&self, item: Option<(TreeChange, InstanceId)>) {
        let mut items = self.items.lock().unwrap_or_else(PoisonError::into_inner);
        if items.len() == MAX_ITEMS {
            *items = self.root.map(|root| (TreeChange::WholeTree, root)).into_iter().collect();
        }
        items.extend(item);
        self.has_items.store(true, Ordering::Release);
    }
}
