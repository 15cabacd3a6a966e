//! Hears of nodes that enter, leave or are renamed.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use godot::prelude::*;

use super::scene_tree::TreeConnections;

/// Nodes at and under a member are read when they enter the tree, and after that only on request.
pub const STATIC_GROUP: &str = "geodesic_static";

/// With this many unread, as when nothing asks for a long time, the tree is walked again instead.
const MOST_ITEMS: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Added,
    Removed,
    /// The paths or the world of all at and under it have changed.
    Branch,
    /// Some were missed. It is of the tree's root.
    Anything,
}

struct Inbox {
    root: Option<InstanceId>,
    items: Mutex<Vec<(Change, InstanceId)>>,
    has_items: AtomicBool,
}

pub struct News {
    connections: TreeConnections,
    inbox: Arc<Inbox>,
}

impl News {
    /// Its first item is [`Change::Anything`].
    pub fn of(tree: &Gd<SceneTree>) -> Self {
        let root = tree.get_root().map(|root| root.instance_id());
        let inbox = Arc::new(Inbox { root, items: Mutex::default(), has_items: AtomicBool::default() });
        inbox.post(root.map(|root| (Change::Anything, root)));
        let signals =
            [("node_added", Change::Added), ("node_removed", Change::Removed), ("node_renamed", Change::Branch)];
        let listeners = signals.map(|(signal, change)| {
            let inbox = inbox.clone();
            let listener = Callable::from_sync_fn("geodesic_news", move |arguments| {
                inbox.post(arguments.first().and_then(|node| node.object_id()).map(|node| (change, node)));
            });

            (signal, listener)
        });
        Self { connections: TreeConnections::new(tree, listeners), inbox }
    }

    pub fn is_of(&self, tree: &Gd<SceneTree>) -> bool {
        self.connections.is_of(tree)
    }

    pub fn tell(&self, change: Change, node: InstanceId) {
        self.inbox.post(Some((change, node)));
    }

    /// In the order in which they came.
    #[inline]
    pub fn take(&self) -> Vec<(Change, InstanceId)> {
        if !self.inbox.has_items.load(Ordering::Acquire) {
            return Vec::new();
        }
        let mut items = self.inbox.items.lock().unwrap_or_else(PoisonError::into_inner);
        self.inbox.has_items.store(false, Ordering::Release);
        std::mem::take(&mut *items)
    }
}

impl Inbox {
    fn post(&self, item: Option<(Change, InstanceId)>) {
        let mut items = self.items.lock().unwrap_or_else(PoisonError::into_inner);
        if items.len() == MOST_ITEMS {
            *items = self.root.map(|root| (Change::Anything, root)).into_iter().collect();
        }
        items.extend(item);
        self.has_items.store(true, Ordering::Release);
    }
}
