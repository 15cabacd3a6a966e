//! The nodes that matter to a snapshot, in ordinal order of their paths.

mod kind;
mod tree_index;

use geodesic_capture::{ListedNode, NodeList, next_serial};
use geodesic_scene::{Entity, NodeId};
use godot::classes::{GeometryInstance3D, Viewport};
use godot::prelude::*;
use indexmap::IndexMap;
pub use kind::{Drawn, Effect, Kind};
use rustc_hash::FxBuildHasher;
pub use tree_index::TreeIndex;

use crate::engine::node_hooks::node_hooks;
use crate::engine::tree_events::STATIC_GROUP;

pub struct Entry {
    pub entity: Entity,
    pub node: Gd<Node3D>,
    pub kind: Kind,
    /// Into [`Listing::viewports`].
    pub viewport: usize,
    /// Its own, or the one that it inherits.
    pub visibility_parent: Option<Gd<GeometryInstance3D>>,
    pub is_static: bool,
    /// A node gets a new one whenever it is listed again.
    pub serial: u64,
}

#[derive(Default)]
pub struct Listing {
    pub nodes: NodeList<Entry>,
    /// A viewport's world can change with no signal, so a listing holds the nodes of every world.
    pub viewports: Vec<Gd<Viewport>>,

    /// In a listing that is kept: the `visibility_parent` of each node that is not static, and has an entry at or
    /// under it. Godot emits nothing when one is set.
    visibility_paths: Option<IndexMap<InstanceId, (Gd<Node3D>, NodePath), FxBuildHasher>>,
}

/// A node, and what it has from its ancestors.
struct Visit {
    node: Gd<Node>,
    /// Empty for the root.
    path: String,
    viewport: usize,
    visibility_parent: Option<Gd<GeometryInstance3D>>,
    /// For a Node3D: itself, and its own `visibility_parent`.
    spatial: Option<(Gd<Node3D>, NodePath)>,
    is_static: bool,
}

impl Entry {
    /// A copy, if it is an effect.
    pub fn as_effect(&self) -> Option<Self> {
        let Kind::Effect(effect) = &self.kind else { return None };
        let (entity, node, visibility_parent) =
            (self.entity.clone(), self.node.clone(), self.visibility_parent.clone());
        Some(Self { entity, node, kind: Kind::Effect(effect.clone()), visibility_parent, ..*self })
    }
}

impl ListedNode for Entry {
    fn path(&self) -> &str {
        &self.entity.path
    }

    fn serial(&self) -> u64 {
        self.serial
    }

    fn viewport(&self) -> usize {
        self.viewport
    }

    /// Scripted meshes and modifiers run the game's code during a capture, and that may free a node.
    fn is_visible(&self) -> bool {
        self.node.is_instance_valid() && self.node.is_visible_in_tree()
    }
}

impl Listing {
    pub fn walk(root: &Gd<Node>) -> Self {
        let mut listing = Self::default();
        let entries = listing.walk_branch(root, root, |_| true);
        listing.nodes.add(entries);
        listing
    }

    /// The entries at and under `top`, which is at or under `root`. If `admit` returns false, a node and its children
    /// are skipped.
    fn walk_branch(
        &mut self,
        root: &Gd<Node>,
        top: &Gd<Node>,
        mut admit: impl FnMut(InstanceId) -> bool,
    ) -> Vec<Entry> {
        let _span = tracing::info_span!("walk_tree").entered();
        let (mut entries, mut pending) = (Vec::new(), Vec::from_iter(self.visit_ancestors(root, top)));
        while let Some(visit) = pending.pop() {
            if !(visit.node.is_inside_tree() && admit(visit.node.instance_id())) {
                continue;
            }
            let has_children = visit.node.get_child_count_ex().include_internal(true).done() > 0;
            if has_children {
                let children = visit.node.get_children_ex().include_internal(!is_probe(&visit.node)).done();
                pending.extend(children.iter_shared().map(|child| self.visit(Some(&visit), child)));
            }
            let entry = visit.entry();
            if has_children
                || entry.as_ref().is_some_and(|entry| matches!(entry.kind, Kind::Drawn(_) | Kind::Effect(_)))
            {
                self.keep_visibility_path(&visit);
            }
            entries.extend(entry);
        }
        entries
    }

    /// Visits each node from `root` down to `top`. `None` if a walk would not get there.
    fn visit_ancestors(&mut self, root: &Gd<Node>, top: &Gd<Node>) -> Option<Visit> {
        let lineage = std::iter::successors(Some(top.clone()), |node| node.get_parent());
        let below: Vec<_> = lineage.take_while(|node| node != root).collect();
        let mut visit = self.visit(None, root.clone());
        for node in below.into_iter().rev() {
            if is_probe(&visit.node) && !visit.node.get_children().contains(&node) {
                return None;
            }
            self.keep_visibility_path(&visit);
            visit = self.visit(Some(&visit), node);
        }
        Some(visit)
    }

    fn visit(&mut self, parent: Option<&Visit>, node: Gd<Node>) -> Visit {
        let spatial = node.clone().try_cast::<Node3D>().ok();
        let viewport = match parent {
            None => node.get_viewport(),
            Some(_) => spatial.is_none().then(|| node.clone().try_cast().ok()).flatten(),
        };
        let path = match parent {
            None => String::new(),
            Some(parent) if parent.path.is_empty() => node.get_name().to_string(),
            Some(parent) => format!("{}/{}", parent.path, node.get_name()),
        };
        let inherited = parent.and_then(|parent| parent.visibility_parent.clone());
        let spatial = spatial.map(|node| (node.get_visibility_parent(), node)).map(|(path, node)| (node, path));
        Visit {
            path,
            viewport: viewport.map_or(parent.map_or(0, |parent| parent.viewport), |it| self.viewport_index(it)),
            visibility_parent: spatial
                .as_ref()
                .and_then(|(node, path)| own_visibility_parent(node, path).or(inherited)),
            spatial,
            is_static: parent.is_some_and(|parent| parent.is_static) || node.is_in_group(STATIC_GROUP),
            node,
        }
    }

    fn keep_visibility_path(&mut self, visit: &Visit) {
        if let (Some(paths), Some(spatial)) = (&mut self.visibility_paths, &visit.spatial) {
            match visit.is_static {
                true => paths.swap_remove(&spatial.0.instance_id_unchecked()),
                false => paths.insert(spatial.0.instance_id_unchecked(), spatial.clone()),
            };
        }
    }

    fn viewport_index(&mut self, viewport: Gd<Viewport>) -> usize {
        let id = viewport.instance_id();
        self.viewports.iter().position(|known| known.instance_id_unchecked() == id).unwrap_or_else(|| {
            self.viewports.push(viewport);
            self.viewports.len() - 1
        })
    }
}

impl Visit {
    fn entry(&self) -> Option<Entry> {
        let Self { ref path, viewport, ref visibility_parent, is_static, .. } = *self;
        let node = self.spatial.as_ref()?.0.clone();
        let (kind, id) = (Kind::of(node.clone())?, node.instance_id());
        Some(Entry {
            entity: Entity {
                path: if path.is_empty() { ".".into() } else { path.as_str().into() },
                node: NodeId(id.to_i64()),
            },
            visibility_parent: visibility_parent.clone().filter(|it| it.instance_id() != id),
            // A scatter tells of all its own changes, so its rows are always kept.
            is_static: matches!(kind, Kind::Drawn(Drawn::Plants(_))) || (is_static && kind.can_be_static()),
            serial: next_serial(),
            node,
            kind,
            viewport,
        })
    }
}

/// A probe's hidden children show its readings, which are no part of the scene.
fn is_probe(node: &Gd<Node>) -> bool {
    (node_hooks().is_probe)(node)
}

fn own_visibility_parent(node: &Node3D, path: &NodePath) -> Option<Gd<GeometryInstance3D>> {
    node.get_node_or_null(Some(path).filter(|path| !path.is_empty())?)?.try_cast().ok()
}
