//! The nodes that matter to a snapshot, in ordinal order of their paths.

use std::sync::atomic::{AtomicU64, Ordering};

pub trait ListedNode {
    fn path(&self) -> &str;

    /// From [`next_serial`]. A node gets a new one whenever it is listed again.
    fn serial(&self) -> u64;

    /// The number of its viewport.
    fn viewport(&self) -> usize;

    fn is_visible(&self) -> bool;
}

pub struct NodeList<N> {
    pub entries: Vec<N>,
    /// It is new whenever the entries change.
    pub version: u64,
    /// It changes whenever a static node is shown or hidden.
    pub visibility_version: u64,
}

/// A number that is never 0, and is never given twice.
pub fn next_serial() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

impl<N> Default for NodeList<N> {
    fn default() -> Self {
        Self { entries: Vec::new(), version: 0, visibility_version: 0 }
    }
}

impl<N: ListedNode> NodeList<N> {
    /// Merges new entries in. It must also follow any removal, for which there need be no new ones.
    pub fn add(&mut self, mut entries: Vec<N>) {
        // UTF-8 sorts by bytes as its characters do by code point.
        entries.sort_unstable_by(|a, b| a.path().cmp(b.path()));
        let mut old = std::mem::take(&mut self.entries).into_iter();
        self.entries.reserve(old.len() + entries.len());
        for entry in entries {
            let before = old.as_slice().partition_point(|known| known.path() < entry.path());
            self.entries.extend(old.by_ref().take(before).chain([entry]));
        }
        self.entries.extend(old);
        self.version = next_serial();
    }
}

#[cfg(test)]
mod tests {
    use geodesic_testkit::{ensure, for_seeds};

    use super::*;

    impl ListedNode for &str {
        fn path(&self) -> &str {
            self
        }

        fn serial(&self) -> u64 {
            0
        }

        fn viewport(&self) -> usize {
            0
        }

        fn is_visible(&self) -> bool {
            true
        }
    }

    #[test]
    fn entries_end_in_ordinal_order_however_they_arrive() {
        const ORDERED: [&str; 8] = ["A", "A b", "A/x", "B", "N10", "N2", "a", "é"];
        for_seeds(100, |random| {
            let (mut list, mut paths) = (NodeList::default(), ORDERED);
            random.shuffle(&mut paths);
            for batch in paths.chunks(1 + random.below(8)) {
                let before = list.version;
                list.add(batch.to_vec());
                ensure!(list.version != before, "the version stayed");
            }
            ensure!(list.entries == ORDERED, "{:?}", list.entries);
            Ok(())
        });
    }
}
