//! What each node gave to a world's last snapshot, so that the next can keep the rows of those that have not changed.

mod kits;
mod stamp;

use std::ops::Range;

use geodesic_geometry::Placement;
use geodesic_scene::{RowOffsets, SnapshotBuilder};
use godot::prelude::*;
use kits::{Kit, Kits};
use rustc_hash::FxHashMap;
use stamp::Stamp;

use super::geometry::{Ingredient, Pass};
use super::listing::{Drawn, Entry, Kind, Listing};
use crate::bridge::convert::placement;

#[derive(Clone, Default)]
pub struct Ledger {
    /// One for each entry of the listing.
    records: Vec<Record>,
    /// Those to look at, in order. The others keep their rows, which follow on from those of the record before.
    busy: Vec<usize>,
    kits: Kits,
    /// As they were in the listing.
    edition: u64,
    blinks: u64,
    /// Whether each of its viewports showed this world.
    in_world: Vec<bool>,
}

#[derive(Clone, Default)]
struct Record {
    serial: u64,
    span: Range<RowOffsets>,
    hold: Hold,
}

/// Why a node need not be read.
#[derive(Clone, Default)]
enum Hold {
    #[default]
    None,
    Elsewhere,
    /// It is static.
    Hidden,
    Still(Kit),
    /// It is a plain mesh, and these may be the same.
    Stamped(Kit, Stamp, Transform3D),
}

impl Hold {
    fn needs_a_look(&self) -> bool {
        matches!(self, Self::None | Self::Stamped(..))
    }

    fn look(&self, pass: &Pass, entry: &Entry) -> Look {
        match (self, &entry.kind) {
            (Self::Stamped(_, stamp, before), Kind::Drawn(Drawn::Mesh(node)))
                if entry.is_shown() && stamp.matches(node, pass.supplies) =>
            {
                let now = pass.transform(&entry.node);
                if now == *before {
                    Look::Same
                } else {
                    placement(now).map_or(Look::Unknown, |it| Look::Moved(now, it))
                }
            }
            _ if self.needs_a_look() => Look::Unknown,
            _ => Look::Same,
        }
    }
}

impl Ledger {
    /// Catches up with the listing. It must come before the rest.
    pub fn follow(&mut self, listing: &Listing, in_world: Vec<bool>) {
        if !in_world.starts_with(&self.in_world) {
            *self = Self::default();
        }
        self.in_world = in_world;
        if std::mem::replace(&mut self.edition, listing.edition) != listing.edition {
            self.realign(listing);
        }
        if std::mem::replace(&mut self.blinks, listing.blinks) != listing.blinks {
            self.release(|index, hold| match hold {
                Hold::Hidden => listing.entries[index].is_shown(),
                Hold::Still(_) => !listing.entries[index].is_shown(),
                _ => false,
            });
        }
    }

    /// The entries of this world that are sure to be read.
    pub fn unheld<'a>(&'a self, listing: &'a Listing) -> impl Iterator<Item = &'a Entry> {
        let unheld = self.busy.iter().filter(|&&index| matches!(self.records[index].hold, Hold::None));
        unheld.map(|&index| &listing.entries[index]).filter(|entry| self.in_world[entry.viewport])
    }

    /// Gives the pass every node's rows: its old ones, or those that `read` adds. That returns whether it had no fault.
    pub fn fill(&mut self, listing: &Listing, pass: &mut Pass, mut read: impl FnMut(&mut Pass, &Entry) -> bool) {
        let changed = self.kits.take_changed(pass);
        if !changed.is_empty() {
            self.release(
                |_, it| matches!(it, Hold::Still(kit) | Hold::Stamped(kit, ..) if changed.contains(&kit.as_ptr())),
            );
        }

        // The first record whose rows the builder has yet to get.
        let mut next = 0;
        let mut busy = std::mem::take(&mut self.busy);
        busy.retain(|&index| {
            let (entry, old) = (&listing.entries[index], self.records[index].span.clone());
            let look = self.records[index].hold.look(pass, entry);
            let is_same = matches!(look, Look::Same);
            if !is_same || (next < index && self.records[index - 1].span.end != old.start) {
                keep(&mut self.records[next..index], &mut pass.builder);
                next = index;
            }
            if !is_same {
                let (start, hold) = (pass.builder.row_offsets(), std::mem::take(&mut self.records[index].hold));
                let hold = match (look, hold) {
                    (Look::Moved(now, place), Hold::Stamped(kit, stamp, _)) => {
                        pass.builder.keep_moved(old, &place);
                        Hold::Stamped(kit, stamp, now)
                    }
                    _ => self.read(pass, entry, &mut read),
                };
                self.records[index] = Record { serial: entry.serial, span: start..pass.builder.row_offsets(), hold };
                next = index + 1;
            }
            self.records[index].hold.needs_a_look()
        });
        keep(&mut self.records[next..], &mut pass.builder);
        self.busy = busy;
    }

    fn read(&mut self, pass: &mut Pass, entry: &Entry, read: &mut impl FnMut(&mut Pass, &Entry) -> bool) -> Hold {
        if !self.in_world[entry.viewport] {
            return Hold::Elsewhere;
        }
        if !entry.is_shown() {
            return if entry.is_static { Hold::Hidden } else { Hold::None };
        }
        let stamp = match &entry.kind {
            Kind::Drawn(Drawn::Mesh(node)) if pass.is_remembered && !entry.is_static => {
                Some((node, Stamp::of(node), pass.transform(&entry.node)))
            }
            _ => None,
        };
        let start = pass.begin_node();
        // One that adds nothing may be waiting for Godot to make its mesh or picture.
        if !read(pass, entry) || pass.builder.row_offsets() == start || pass.is_posed || !pass.is_remembered {
            return Hold::None;
        }
        match stamp {
            Some((node, stamp, transform)) if entry.visibility_parent.is_none() && node.is_instance_valid() => {
                let stamp = if pass.palette.has_guessed() { stamp.with_stand_in(node, pass.supplies) } else { stamp };
                Hold::Stamped(self.kits.share(pass.ingredients(), &entry.node), stamp, transform)
            }
            None if entry.is_static => {
                if let Some(parent) = entry.visibility_parent.as_ref().filter(|it| it.is_instance_valid()) {
                    pass.depend_on(Ingredient::of_parent(parent));
                }
                Hold::Still(self.kits.share(pass.ingredients(), &entry.node))
            }
            _ => Hold::None,
        }
    }

    /// Entries that are still listed keep their order.
    fn realign(&mut self, listing: &Listing) {
        let mut old = std::mem::take(&mut self.records);
        let places: FxHashMap<u64, usize> = old.iter().map(|record| record.serial).zip(0..).collect();
        let mut expected = 0;
        self.busy.clear();
        for (index, entry) in listing.entries.iter().enumerate() {
            let place = places.get(&entry.serial).copied();
            let record = place.map(|place| std::mem::take(&mut old[place])).unwrap_or_default();
            if record.hold.needs_a_look() || place != Some(expected) {
                self.busy.push(index);
            }
            expected = place.map_or(expected, |place| place + 1);
            self.records.push(record);
        }
    }

    /// Has some nodes read again.
    fn release(&mut self, is_outdated: impl Fn(usize, &Hold) -> bool) {
        for (index, record) in self.records.iter_mut().enumerate() {
            if is_outdated(index, &record.hold) {
                record.hold = Hold::None;
                self.busy.push(index);
            }
        }
        self.busy.sort();
        self.busy.dedup();
    }
}

enum Look {
    Same,
    Moved(Transform3D, Placement),
    Unknown,
}

/// Adds the old rows of some records, which follow on from one another, and notes where they now are.
fn keep(records: &mut [Record], builder: &mut SnapshotBuilder) {
    let (Some(first), Some(last)) = (records.first(), records.last()) else { return };
    let (old, new) = (first.span.start, builder.row_offsets());
    builder.keep(old..last.span.end);
    for Record { span, .. } in if old == new { &mut [] } else { records } {
        *span = span.start.shifted(old, new)..span.end.shifted(old, new);
    }
}
