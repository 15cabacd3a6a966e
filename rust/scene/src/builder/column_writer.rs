//! Writes the next version of a column.

use std::ops::Range;

use geodesic_geometry::Column;

/// Writes the next version of a column from its first row to its last. While rows keep their numbers, it notes only
/// those that differ.
pub struct ColumnWriter<T> {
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

impl<T: Clone + PartialEq> ColumnWriter<T> {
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

impl ColumnWriter<u32> {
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
                let (mut writer, mut expected) = (ColumnWriter::of(&column), Vec::new());
                for (row, (&value, fate)) in column.iter().zip(fates).enumerate() {
                    let values = match fate {
                        0 => vec![],
                        1 => vec![value; 2],
                        2..20 => vec![value + 100],
                        _ => {
                            writer.keep(row..row + 1);
                            expected.push(value);
                            continue;
                        }
                    };
                    expected.extend(&values);
                    writer.extend(values.into_iter());
                }
                let (next, changed) = writer.finish();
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
