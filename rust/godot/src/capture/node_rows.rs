//! Gives the row cache its nodes' rows, and says which of those it may keep.

use geodesic_capture::{Comparison, ListedNode, ResourceSets, Reuse, RowCache, RowSource};
use geodesic_scene::{NodeId, SnapshotBuilder};
use godot::prelude::*;

use super::fingerprint::Fingerprint;
use super::geometry::{Dependency, SceneWriter};
use super::listing::{Drawn, Entry, Kind};
use crate::engine::convert::placement;

type MeshState = (Fingerprint, Transform3D);
pub type NodeRowCache = RowCache<Dependency, MeshState>;

pub struct NodeRows<'a, R> {
    pub writer: SceneWriter<'a>,
    /// Adds a node's rows, and returns whether it had no error.
    pub read_node: R,
}

impl<R: FnMut(&mut SceneWriter, &Entry) -> bool> RowSource<Entry, Dependency, MeshState> for NodeRows<'_, R> {
    fn builder(&mut self) -> &mut SnapshotBuilder {
        &mut self.writer.builder
    }

    /// It may run scripts.
    fn is_unchanged(&mut self, dependency: &Dependency, user: NodeId) -> bool {
        self.writer.is_unchanged(dependency, InstanceId::from_i64(user.0))
    }

    #[inline]
    fn compare(&self, entry: &Entry, (fingerprint, before): &mut MeshState) -> Comparison {
        match &entry.kind {
            Kind::Drawn(Drawn::Mesh(node)) if entry.is_visible() && fingerprint.matches(node, self.writer.context) => {
                let now = self.writer.transform(&entry.node);
                if now == *before {
                    return Comparison::Same;
                }
                *before = now;
                placement(now).map_or(Comparison::Changed, Comparison::Moved)
            }
            _ => Comparison::Changed,
        }
    }

    fn read(&mut self, entry: &Entry, sets: &mut ResourceSets<Dependency>) -> Reuse<Dependency, MeshState> {
        let writer = &mut self.writer;
        if !entry.is_visible() {
            return if entry.is_static { Reuse::Hidden } else { Reuse::Never };
        }
        let fingerprint = match &entry.kind {
            Kind::Drawn(Drawn::Mesh(node)) if writer.is_cached && !entry.is_static => {
                Some((node, Fingerprint::of(node), writer.transform(&entry.node)))
            }
            _ => None,
        };
        let start = writer.begin_node();
        // One that adds nothing may be waiting for Godot to make its mesh or image.
        if !(self.read_node)(writer, entry)
            || writer.builder.row_offsets() == start
            || writer.is_dynamic
            || !writer.is_cached
        {
            return Reuse::Never;
        }
        match fingerprint {
            Some((node, fingerprint, transform)) if entry.visibility_parent.is_none() && node.is_instance_valid() => {
                let fingerprint = if writer.material_table.takes_stand_in() {
                    fingerprint.with_stand_in(node, writer.context)
                } else {
                    fingerprint
                };
                Reuse::Fingerprinted(sets.intern(writer.dependencies(), entry.entity.node), (fingerprint, transform))
            }
            None if entry.is_static => {
                if let Some(parent) = entry.visibility_parent.as_ref().filter(|it| it.is_instance_valid()) {
                    writer.depend_on(Dependency::of_parent(parent));
                }
                Reuse::Static(sets.intern(writer.dependencies(), entry.entity.node))
            }
            _ => Reuse::Never,
        }
    }
}
