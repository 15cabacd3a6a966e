//! Gives the row cache its nodes' rows, and says which of those it may keep.

use geodesic_capture::{Comparison, ListedNode, ResourceSets, Reuse, RowCache, RowSource};
use geodesic_scene::{NodeId, SnapshotBuilder};
use godot::prelude::*;

use super::fingerprint::Stamp;
use super::geometry::{Ingredient, Pass};
use super::listing::{Drawn, Entry, Kind};
use crate::engine::convert::placement;

type MeshState = (Stamp, Transform3D);
pub type Ledger = RowCache<Ingredient, MeshState>;

pub struct NodeRows<'a, R> {
    pub pass: Pass<'a>,
    /// Adds a node's rows, and returns whether it had no error.
    pub read_node: R,
}

impl<R: FnMut(&mut Pass, &Entry) -> bool> RowSource<Entry, Ingredient, MeshState> for NodeRows<'_, R> {
    fn builder(&mut self) -> &mut SnapshotBuilder {
        &mut self.pass.builder
    }

    /// It may run scripts.
    fn is_unchanged(&mut self, ingredient: &Ingredient, user: NodeId) -> bool {
        self.pass.is_unchanged(ingredient, InstanceId::from_i64(user.0))
    }

    #[inline]
    fn compare(&self, entry: &Entry, (stamp, before): &mut MeshState) -> Comparison {
        match &entry.kind {
            Kind::Drawn(Drawn::Mesh(node)) if entry.is_visible() && stamp.matches(node, self.pass.supplies) => {
                let now = self.pass.transform(&entry.node);
                if now == *before {
                    return Comparison::Same;
                }
                *before = now;
                placement(now).map_or(Comparison::Changed, Comparison::Moved)
            }
            _ => Comparison::Changed,
        }
    }

    fn read(&mut self, entry: &Entry, sets: &mut ResourceSets<Ingredient>) -> Reuse<Ingredient, MeshState> {
        let pass = &mut self.pass;
        if !entry.is_visible() {
            return if entry.is_static { Reuse::Hidden } else { Reuse::Never };
        }
        let stamp = match &entry.kind {
            Kind::Drawn(Drawn::Mesh(node)) if pass.is_remembered && !entry.is_static => {
                Some((node, Stamp::of(node), pass.transform(&entry.node)))
            }
            _ => None,
        };
        let start = pass.begin_node();
        // One that adds nothing may be waiting for Godot to make its mesh or image.
        if !(self.read_node)(pass, entry) || pass.builder.row_offsets() == start || pass.is_posed || !pass.is_remembered
        {
            return Reuse::Never;
        }
        match stamp {
            Some((node, stamp, transform)) if entry.visibility_parent.is_none() && node.is_instance_valid() => {
                let stamp = if pass.palette.has_guessed() { stamp.with_stand_in(node, pass.supplies) } else { stamp };
                Reuse::Fingerprinted(sets.intern(pass.ingredients(), entry.entity.node), (stamp, transform))
            }
            None if entry.is_static => {
                if let Some(parent) = entry.visibility_parent.as_ref().filter(|it| it.is_instance_valid()) {
                    pass.depend_on(Ingredient::of_parent(parent));
                }
                Reuse::Static(sets.intern(pass.ingredients(), entry.entity.node))
            }
            _ => Reuse::Never,
        }
    }
}
