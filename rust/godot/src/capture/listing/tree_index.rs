//! Keeps the whole tree's listing true, by walking only the branches that change.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use geodesic_capture::TreeUpdate;
use godot::classes::Viewport;
use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::{Entry, Listing};
use crate::engine::tree_events::{Change, News, STATIC_GROUP};

const BLINK: &str = "visibility_changed";

pub struct Roll {
    news: News,
    listing: Listing,
    /// The members of the static group.
    marked: FxHashSet<InstanceId>,
    /// A hash of their list.
    marked_hash: u32,
    /// It hears every static entry, and counts.
    listener: Callable,
    blinks: Arc<AtomicU64>,
}

impl Roll {
    pub fn of(tree: &Gd<SceneTree>) -> Self {
        let blinks = Arc::<AtomicU64>::default();
        let heard = blinks.clone();
        let listener = Callable::from_sync_fn("geodesic_blink", move |_| _ = heard.fetch_add(1, Ordering::Relaxed));
        let listing = Listing { visibility_paths: Some(Default::default()), ..Listing::default() };
        Self { news: News::of(tree), listing, marked: FxHashSet::default(), marked_hash: 0, listener, blinks }
    }

    pub fn is_of(&self, tree: &Gd<SceneTree>) -> bool {
        self.news.is_of(tree)
    }

    /// Lists a node and all under it again, before the next capture.
    pub fn refresh(&self, node: InstanceId) {
        self.news.tell(Change::Branch, node);
    }

    pub fn listing(&mut self, tree: &Gd<SceneTree>, root: &Gd<Node>) -> &Listing {
        let mut news = self.news.take();
        // Godot has no signal for joining or leaving a group.
        let members = tree.get_nodes_in_group(STATIC_GROUP);
        let hash = members.hash_u32();
        if std::mem::replace(&mut self.marked_hash, hash) != hash || !news.is_empty() {
            let marked = members.iter_shared().map(|node| node.instance_id()).collect();
            news.extend(self.marked.symmetric_difference(&marked).map(|&node| (Change::Branch, node)));
            self.marked = marked;
        }
        self.poll_visibility_parents(&mut news);
        if !news.is_empty() {
            self.follow(root, news);
        }
        self.listing.nodes.visibility_version = self.blinks.load(Ordering::Relaxed);
        &self.listing
    }

    fn poll_visibility_parents(&mut self, news: &mut Vec<(Change, InstanceId)>) {
        let Some(paths) = &mut self.listing.visibility_paths else { return };
        for (change, id) in news.iter() {
            match change {
                Change::Removed => _ = paths.swap_remove(id),
                Change::Anything => paths.clear(),
                Change::Added | Change::Branch => {}
            }
        }
        for (id, (node, listed)) in paths.iter_mut().filter(|(id, _)| id.lookup_validity()) {
            let path = node.get_visibility_parent();
            if path != *listed {
                *listed = path;
                news.push((Change::Branch, *id));
            }
        }
    }

    fn follow(&mut self, root: &Gd<Node>, mut news: Vec<(Change, InstanceId)>) {
        // Viewports keep their numbers, so only a whole walk can drop one.
        let is_gone = |viewport: &Gd<Viewport>| !(viewport.is_instance_valid() && viewport.is_inside_tree());
        let is_all =
            news.iter().any(|(change, _)| *change == Change::Anything) || self.listing.viewports.iter().any(is_gone);
        if is_all {
            news = vec![(Change::Branch, root.instance_id())];
            self.listing.viewports.clear();
        }
        let mut update = TreeUpdate::new(news.iter().map(|&(change, node)| (node, change == Change::Removed)));
        let mut entries = Vec::new();
        while let Some(id) = update.next_branch() {
            if let Ok(node) = Gd::<Node>::try_from_instance_id(id)
                && node.is_inside_tree()
            {
                entries.extend(self.listing.branch(root, &node, |id| update.visit(id)));
            }
        }

        let is_outdated = |entry: &mut Entry| is_all || update.is_outdated(entry.node.instance_id_unchecked());
        let outdated: Vec<Entry> = self.listing.nodes.entries.extract_if(.., is_outdated).collect();
        outdated.iter().for_each(|entry| self.stop_hearing(entry));
        for entry in entries.iter_mut().filter(|entry| entry.is_static) {
            entry.node.connect(BLINK, &self.listener);
        }
        if !(outdated.is_empty() && entries.is_empty()) {
            self.listing.nodes.add(entries);
        }
    }

    fn stop_hearing(&self, entry: &Entry) {
        if entry.is_static && entry.node.is_instance_valid() && entry.node.is_connected(BLINK, &self.listener) {
            entry.node.clone().disconnect(BLINK, &self.listener);
        }
    }
}

impl Drop for Roll {
    fn drop(&mut self) {
        self.listing.nodes.entries.iter().for_each(|entry| self.stop_hearing(entry));
    }
}
