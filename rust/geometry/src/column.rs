//! Columns that snapshots share, and that the next snapshot changes at a cost in proportion to the change.

use std::ops::{Deref, DerefMut, Range};
use std::sync::{Arc, Mutex, PoisonError};

/// The bus, a frame under way and the frame on show may each hold a version, so one more is free.
const MOST_SPARES: usize = 3;

/// An immutable array. A clone shares its memory.
pub struct Column<T> {
    rows: Arc<[T]>,
    spares: Arc<Mutex<Vec<Spare<T>>>>,
}

/// An earlier version, whose memory can be used again once nothing else holds it.
struct Spare<T> {
    rows: Arc<[T]>,
    /// The rows that have changed since.
    behind: Vec<u32>,
}

impl<T: Clone> Column<T> {
    /// A version with the changes of `edit`, which returns the rows that it changed. This one stays as it is.
    pub fn edited(&self, edit: impl FnOnce(&mut [T]) -> Vec<u32>) -> Self {
        let mut spares = std::mem::take(&mut *self.spares.lock().unwrap_or_else(PoisonError::into_inner));
        let Spare { mut rows, behind } = match spares.iter().rposition(|spare| Arc::strong_count(&spare.rows) == 1) {
            Some(free) => spares.remove(free),
            None => Spare { rows: self.rows.clone(), behind: Vec::new() },
        };
        let own = Arc::make_mut(&mut rows);
        behind.iter().for_each(|&row| own[row as usize] = self.rows[row as usize].clone());
        let changed = edit(own);

        spares.push(Spare { rows: self.rows.clone(), behind: Vec::new() });
        spares.drain(..spares.len().saturating_sub(MOST_SPARES));
        spares.iter_mut().for_each(|spare| spare.behind.extend(&changed));
        spares.retain(|spare| spare.behind.len() < rows.len());
        Self { rows, spares: Arc::new(spares.into()) }
    }
}

impl<T> Clone for Column<T> {
    fn clone(&self) -> Self {
        Self { rows: self.rows.clone(), spares: self.spares.clone() }
    }
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Column<T> {
    fn from(rows: Vec<T>) -> Self {
        Self { rows: rows.into(), spares: Arc::default() }
    }
}

impl<T> Deref for Column<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.rows
    }
}

impl<'a, T> IntoIterator for &'a Column<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.rows.iter()
    }
}

/// It makes a copy of its own first, if it is shared.
impl<T: Clone> DerefMut for Column<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match Arc::get_mut(&mut self.spares) {
            Some(spares) => *spares = Mutex::default(),
            None => self.spares = Arc::default(),
        }
        Arc::make_mut(&mut self.rows)
    }
}

impl<T: PartialEq> PartialEq for Column<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rows, &other.rows) || self.rows == other.rows
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for Column<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.rows.fmt(formatter)
    }
}

/// Writes the next version of a column from its first row to its last. While rows keep their numbers, it notes only
/// those that differ.
pub(crate) struct Rewrite<T> {
    old: Column<T>,
    draft: Draft<T>,
}

enum Draft<T> {
    /// The first `len` old rows, but for the patches, which are in order.
    Patched {
        len: usize,
        patches: Vec<(u32, T)>,
    },
    Whole(Vec<T>),
}

impl<T: Clone + PartialEq> Rewrite<T> {
    pub fn of(old: &Column<T>) -> Self {
        Self { old: old.clone(), draft: Draft::Patched { len: 0, patches: Vec::new() } }
    }

    pub fn old(&self) -> &Column<T> {
        &self.old
    }

    pub fn len(&self) -> usize {
        match &self.draft {
            Draft::Patched { len, .. } => *len,
            Draft::Whole(rows) => rows.len(),
        }
    }

    pub fn push(&mut self, value: T) {
        match &mut self.draft {
            // With many patches, a copy is quicker.
            Draft::Patched { len, patches } if *len < self.old.len() && patches.len() <= self.old.len() / 4 => {
                if self.old[*len] != value {
                    patches.push((*len as u32, value));
                }
                *len += 1;
            }
            _ => self.whole().push(value),
        }
    }

    pub fn extend(&mut self, values: impl Iterator<Item = T>) {
        match &mut self.draft {
            Draft::Patched { .. } => values.for_each(|value| self.push(value)),
            Draft::Whole(rows) => rows.extend(values),
        }
    }

    /// Adds some of the old rows.
    pub fn keep(&mut self, rows: Range<usize>) {
        match &mut self.draft {
            Draft::Patched { len, .. } if *len == rows.start || rows.is_empty() => *len += rows.len(),
            _ => {
                let old = self.old.clone();
                self.whole().extend_from_slice(&old[rows]);
            }
        }
    }

    /// The column, and the rows that changed if it is a patched version of the old one.
    pub fn finish(mut self) -> (Column<T>, Option<Vec<u32>>) {
        match self.draft {
            Draft::Patched { len, patches } if len == self.old.len() => {
                let changed: Vec<u32> = patches.iter().map(|(row, _)| *row).collect();
                let apply = |rows: &mut [T]| {
                    patches.into_iter().for_each(|(row, value)| rows[row as usize] = value);
                    changed.clone()
                };
                (if changed.is_empty() { self.old } else { self.old.edited(apply) }, Some(changed))
            }
            _ => (std::mem::take(self.whole()).into(), None),
        }
    }

    fn whole(&mut self) -> &mut Vec<T> {
        if let Draft::Patched { len, patches } = &mut self.draft {
            let mut rows = Vec::with_capacity(self.old.len() + self.old.len() / 8);
            rows.extend_from_slice(&self.old[..*len]);
            patches.drain(..).for_each(|(row, value)| rows[row as usize] = value);
            self.draft = Draft::Whole(rows);
        }
        let Draft::Whole(rows) = &mut self.draft else { unreachable!("it was just made whole") };
        rows
    }
}

impl Rewrite<u32> {
    /// Adds some of the old rows, which are numbers of rows elsewhere, and have all gone from `old` to `new`.
    pub fn keep_shifted(&mut self, rows: Range<usize>, old: u32, new: u32) {
        if old == new {
            return self.keep(rows);
        }
        let column = self.old.clone();
        self.whole().extend(column[rows].iter().map(|number| number - old + new));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_version_that_nothing_holds_gives_its_memory_to_a_later_one() {
        let set = |row: u32| {
            move |rows: &mut [u32]| {
                rows[row as usize] = 1;
                vec![row]
            }
        };
        let first = Column::from(vec![0; 4]);
        let (memory, second) = (first.as_ptr(), first.edited(set(0)));
        drop(first);
        let third = second.edited(set(2));
        assert_eq!((&*second, &*third, third.as_ptr()), (&[1, 0, 0, 0][..], &[1, 0, 1, 0][..], memory));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        /// Each row of each version is dropped, doubled, changed or kept, and the version is then held or let go.
        #[test]
        fn every_version_is_what_was_written_and_stays_so(
            versions in prop::collection::vec((prop::collection::vec(0u8..200, 64), any::<bool>()), 1..20),
        ) {
            let mut column = Column::from((0..32).collect::<Vec<u32>>());
            let mut held = Vec::new();
            for (fates, is_held) in versions {
                let (mut rewrite, mut expected) = (Rewrite::of(&column), Vec::new());
                for (row, (&value, fate)) in column.iter().zip(fates).enumerate() {
                    let values = match fate {
                        0 => vec![],
                        1 => vec![value; 2],
                        2..20 => vec![value + 100],
                        _ => {
                            rewrite.keep(row..row + 1);
                            expected.push(value);
                            continue;
                        }
                    };
                    expected.extend(&values);
                    rewrite.extend(values.into_iter());
                }
                let (next, changed) = rewrite.finish();
                if let Some(changed) = changed {
                    let differs = |row: &u32| column[*row as usize] != next[*row as usize];
                    prop_assert_eq!(changed, (0..next.len() as u32).filter(differs).collect::<Vec<_>>());
                }
                column = next;
                prop_assert_eq!(&*column, &*expected);
                held.extend(is_held.then(|| (column.clone(), expected)));
            }
            prop_assert!(held.iter().all(|(column, expected)| **column == **expected));
        }
    }
}
