//! Columns that snapshots share, and that the next snapshot changes at a cost in proportion to the change.

use std::ops::{Deref, DerefMut};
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

#[cfg(test)]
mod tests {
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
}
