//! Keeps the whole tree's listing up to date, by walking only the branches that change.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use geodesic_capture::TreeUpdate;
use godot::classes::Viewport;
use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::{Entry, Listing};
use crate::engine::tree_events::{STATIC_GROUP, TreeChange, TreeEvents};

const VISIBILITY_CHANGED: &str = "visibility_changed";

pub struct TreeIndex {
    events: TreeEvents,
    listing: Listing,
    /// The members of the static group.
    static_members: FxHashSet<InstanceId>,
    /// A hash of their list.
    static_members_hash: u32,
    /// It counts the visibility changes of all static entries.
    listener: Callable,
    visibility_changes: Arc<AtomicU64>,
}

impl TreeIndex {
    pub fn of(tree: &Gd<SceneTree>) -> Self {
        let visibility_changes = Arc::<AtomicU64>::default();
        let shared = visibility_changes.clone();
        let listener =
            Callable::from_sync_fn("geodesic_visibility_changed", move |_| _ = shared.fetch_add(1, Ordering::Relaxed));
        let listing = Listing { visibility_paths: Some(Default::default()), ..Listing::default() };
        Self {
            events: TreeEvents::of(tree),
            listing,
            static_members: FxHashSet::default(),
            static_members_hash: 0,
            listener,
            visibility_changes,
        }
    }

    pub fn is_of(&self, tree: &Gd<SceneTree>) -> bool {
        self.events.is_of(tree)
    }

    /// Lists a node and all under it again, before the next capture.
    pub fn refresh(&self, node: InstanceId) {
        self.events.push(TreeChange::Branch, node);
    }

    pub fn listing(&mut self, tree: &Gd<SceneTree>, root: &Gd<Node>) -> &Listing {
        let mut events = self.events.take();
        // Godot has no signal for joining or leaving a group.
        let members = tree.get_nodes_in_group(STATIC_GROUP);
        let hash = members.hash_u32();
        if std::mem::replace(&mut self.static_members_hash, hash) != hash || !events.is_empty() {
            let static_members = members.iter_shared().map(|node| node.instance_id()).collect();
            events.extend(
                self.static_members.symmetric_difference(&static_members).map(|&node| (TreeChange::Branch, node)),
            );
            self.static_members = static_members;
        }
        self.poll_visibility_parents(&mut events);
        if !events.is_empty() {
            self.apply_events(root, events);
        }
        self.listing.nodes.visibility_version = self.visibility_changes.load(Ordering::Relaxed);
        &self.listing
    }

    fn poll_visibility_parents(&mut self, events: &mut Vec<(TreeChange, InstanceId)>) {
        let Some(paths) = &mut self.listing.visibility_paths else { return };
        for (change, id) in events.iter() {
            match change {
                TreeChange::Removed => _ = paths.swap_remove(id),
                TreeChange::WholeTree => paths.clear(),
                TreeChange::Added | TreeChange::Branch => {}
            }
        }
        for (id, (node, listed)) in paths.iter_mut().filter(|(id, _)| id.lookup_validity()) {
            let path = node.get_visibility_parent();
            if path != *listed {
                *listed = path;
                events.push((TreeChange::Branch, *id));
            }
        }
    }

    fn apply_events(&mut self, root: &Gd<Node>, mut events: Vec<(TreeChange, InstanceId)>) {
        // Viewports keep their numbers, so only a whole walk can drop one.
        let is_gone = |viewport: &Gd<Viewport>| !(viewport.is_instance_valid() && viewport.is_inside_tree());
        let is_all = events.iter().any(|(change, _)| *change == TreeChange::WholeTree)
            || self.listing.viewports.iter().any(is_gone);
        if is_all {
            events = vec![(TreeChange::Branch, root.instance_id())];
            self.listing.viewports.clear();
        }
        let mut update = TreeUpdate::new(events.iter().map(|&(change, node)| (node, change == TreeChange::Removed)));
        let mut entries = Vec::new();
        while let Some(id) = update.next_branch() {
            if let Ok(node) = Gd::<Node>::try_from_instance_id(id)
                && node.is_inside_tree()
            {
                entries.extend(self.listing.walk_branch(root, &node, |id| update.visit(id)));
            }
        }

        let is_outdated = |entry: &mut Entry| is_all || update.is_outdated(entry.node.instance_id_unchecked());
        let outdated: Vec<Entry> = self.listing.nodes.entries.extract_if(.., is_outdated).collect();
        outdated.iter().for_each(|entry| self.disconnect(entry));
        for entry in entries.iter_mut().filter(|entry| entry.is_static) {
            entry.node.connect(VISIBILITY_CHANGED, &self.listener);
        }
        if !(outdated.is_empty() && entries.is_empty()) {
            self.listing.nodes.add(entries);
        }
    }

    fn disconnect(&self, entry: &Entry) {
        if entry.is_static
            && entry.node.is_instance_valid()
            && entry.node.is_connected(VISIBILITY_CHANGED, &self.listener)
        {
            entry.node.clone().disconnect(VISIBILITY_CHANGED, &self.listener);
        }
    }
}

impl Drop for TreeIndex {
    fn drop(&mut self) {
        self.listing.nodes.entries.iter().for_each(|entry| self.disconnect(entry));
    }
}
