//! What each node gave to a world's last snapshot, so that the next can keep the rows of those that have not changed.

use std::hash::Hash;
use std::ops::Range;

use geodesic_geometry::Placement;
use geodesic_scene::{NodeId, RowOffsets, SnapshotBuilder};
use rustc_hash::FxHashMap;

use crate::{ListedNode, NodeList, ResourceSet, ResourceSets};

/// Reads nodes of type `N` into one snapshot. `D` is a resource that rows depend on, and `F` is a fingerprint: what a
/// node says about itself, in a form that is quick to compare.
pub trait RowSource<N, D, F> {
    fn builder(&mut self) -> &mut SnapshotBuilder;

    /// `user` is a node whose rows depend on it.
    fn is_unchanged(&mut self, dependency: &D, user: NodeId) -> bool;

    /// If the node has only moved, this brings the fingerprint up to date.
    fn compare(&self, node: &N, fingerprint: &mut F) -> Comparison;

    /// Adds the node's rows to the builder.
    fn read(&mut self, node: &N, sets: &mut ResourceSets<D>) -> Reuse<D, F>;
}

pub enum Comparison {
    Same,
    Moved(Placement),
    Changed,
}

/// For how long a node need not be read again.
#[derive(Clone, Default)]
pub enum Reuse<D, F> {
    #[default]
    Never,
    /// While its viewport shows another world.
    OtherWorld,
    /// A static node, while it stays hidden.
    Hidden,
    /// A static node, while it stays visible and its resources are the same.
    Static(ResourceSet<D>),
    /// While its resources and its fingerprint are the same.
    Fingerprinted(ResourceSet<D>, F),
}

impl<D, F> Reuse<D, F> {
    fn needs_polling(&self) -> bool {
        matches!(self, Self::Never | Self::Fingerprinted(..))
    }
}

#[derive(Clone)]
pub struct RowCache<D, F> {
    /// One for each entry of the list.
    records: Vec<Record<D, F>>,
    /// Those to look at, in order. The others keep their rows, which follow those of the record before.
    polled: Vec<usize>,
    resource_sets: ResourceSets<D>,
    /// As they were in the list.
    version: u64,
    visibility_version: u64,
    /// Whether each of its viewports showed this world.
    in_world: Vec<bool>,
}

#[derive(Clone)]
struct Record<D, F> {
    serial: u64,
    span: Range<RowOffsets>,
    reuse: Reuse<D, F>,
}

impl<D, F> Default for Record<D, F> {
    fn default() -> Self {
        Self { serial: 0, span: Range::default(), reuse: Reuse::Never }
    }
}

impl<D, F> Default for RowCache<D, F> {
    fn default() -> Self {
        let (records, polled, resource_sets, in_world) = Default::default();
        Self { records, polled, resource_sets, version: 0, visibility_version: 0, in_world }
    }
}

impl<D: Copy + Eq + Hash, F> RowCache<D, F> {
    /// Catches up with the list. It must come before the other methods.
    pub fn sync(&mut self, list: &NodeList<impl ListedNode>, in_world: Vec<bool>) {
        if !in_world.starts_with(&self.in_world) {
            *self = Self::default();
        }
        self.in_world = in_world;
        if std::mem::replace(&mut self.version, list.version) != list.version {
            self.realign(list);
        }
        if std::mem::replace(&mut self.visibility_version, list.visibility_version) != list.visibility_version {
            self.invalidate(|index, reuse| match reuse {
                Reuse::Hidden => list.entries[index].is_visible(),
                Reuse::Static(_) => !list.entries[index].is_visible(),
                _ => false,
            });
        }
    }

    /// The entries of this world that are sure to be read.
    pub fn uncached<'a, N: ListedNode>(&'a self, list: &'a NodeList<N>) -> impl Iterator<Item = &'a N> {
        let uncached = self.polled.iter().filter(|&&index| matches!(self.records[index].reuse, Reuse::Never));
        uncached.map(|&index| &list.entries[index]).filter(|entry| self.in_world[entry.viewport()])
    }

    /// Gives the source's builder every node's rows: its old ones, or new ones.
    pub fn fill<N: ListedNode>(&mut self, list: &NodeList<N>, source: &mut impl RowSource<N, D, F>) {
        let changed = self.resource_sets.take_changed(|dependency, user| source.is_unchanged(dependency, user));
        if !changed.is_empty() {
            self.invalidate(|_, reuse| matches!(reuse, Reuse::Static(set) | Reuse::Fingerprinted(set, _) if changed.contains(&set.as_ptr())));
        }
        // The first record whose rows the builder has yet to get.
        let mut next = 0;
        let mut polled = std::mem::take(&mut self.polled);
        polled.retain(|&index| {
            let (entry, old) = (&list.entries[index], self.records[index].span.clone());
            let comparison = match &mut self.records[index].reuse {
                Reuse::Never => Comparison::Changed,
                Reuse::Fingerprinted(_, fingerprint) => source.compare(entry, fingerprint),
                _ => Comparison::Same,
            };
            let is_same = matches!(comparison, Comparison::Same);
            if !is_same || (next < index && self.records[index - 1].span.end != old.start) {
                keep(&mut self.records[next..index], source.builder());
                next = index;
            }
            let record = &mut self.records[index];
            if !is_same {
                let start = source.builder().row_offsets();
                match comparison {
                    Comparison::Moved(placement) => source.builder().keep_moved(old, &placement),
                    _ if self.in_world[entry.viewport()] => record.reuse = source.read(entry, &mut self.resource_sets),
                    _ => record.reuse = Reuse::OtherWorld,
                }
                (record.serial, record.span) = (entry.serial(), start..source.builder().row_offsets());
                next = index + 1;
            }
            record.reuse.needs_polling()
        });
        keep(&mut self.records[next..], source.builder());
        self.polled = polled;
    }

    /// Entries that are still listed keep their order.
    fn realign(&mut self, list: &NodeList<impl ListedNode>) {
        let mut old = std::mem::take(&mut self.records);
        let old_indices: FxHashMap<u64, usize> = old.iter().map(|record| record.serial).zip(0..).collect();
        let mut expected = 0;
        self.polled.clear();
        for (index, entry) in list.entries.iter().enumerate() {
            let old_index = old_indices.get(&entry.serial()).copied();
            let record = old_index.map(|old_index| std::mem::take(&mut old[old_index])).unwrap_or_default();
            if record.reuse.needs_polling() || old_index != Some(expected) {
                self.polled.push(index);
            }
            expected = old_index.map_or(expected, |old_index| old_index + 1);
            self.records.push(record);
        }
    }

    /// Has some nodes read again.
    fn invalidate(&mut self, is_outdated: impl Fn(usize, &Reuse<D, F>) -> bool) {
        for (index, record) in self.records.iter_mut().enumerate() {
            if is_outdated(index, &record.reuse) {
                record.reuse = Reuse::Never;
                self.polled.push(index);
            }
        }
        self.polled.sort();
        self.polled.dedup();
    }
}

/// Adds the old rows of some records, which follow on from one another, and notes where they now are.
fn keep<D, F>(records: &mut [Record<D, F>], builder: &mut SnapshotBuilder) {
    let (Some(first), Some(last)) = (records.first(), records.last()) else { return };
    let (old, new) = (first.span.start, builder.row_offsets());
    builder.keep(old..last.span.end);
    for Record { span, .. } in if old == new { &mut [] } else { records } {
        *span = span.start.shifted(old, new)..span.end.shifted(old, new);
    }
}
