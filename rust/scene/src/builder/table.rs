//! The meshes or materials of a snapshot, where equal content is stored once.

use geodesic_blob::Digest;
use rustc_hash::FxHashMap;

use crate::Column;

pub struct Table<T> {
    items: Vec<T>,
    ids: FxHashMap<Digest, u32>,
}

impl<T: Clone> Table<T> {
    /// Starts with an earlier snapshot's, so that the rows kept from that keep their ids.
    pub fn of(items: &[T], digest: impl Fn(&T) -> Digest) -> Self {
        Self { items: items.to_vec(), ids: items.iter().map(digest).zip(0..).collect() }
    }

    pub fn id(&mut self, digest: Digest, item: T) -> u32 {
        *self.ids.entry(digest).or_insert_with(|| {
            self.items.push(item);
            self.items.len() as u32 - 1
        })
    }

    pub fn get(&self, id: u32) -> &T {
        &self.items[id as usize]
    }

    /// The items that `ids` use, which are renumbered in the order of their first use. `settled` is the number of
    /// items for which that is known to hold already.
    pub fn finish<I: Copy + From<u32> + Into<u32>>(mut self, ids: &mut Column<I>, settled: Option<usize>) -> Vec<T> {
        if let Some(count) = settled {
            self.items.truncate(count);
            return self.items;
        }
        let (mut used, mut renamed) = (Vec::new(), vec![None; self.items.len()]);
        let mut rename = |id: I| {
            *renamed[id.into() as usize].get_or_insert_with(|| {
                used.push(self.items[id.into() as usize].clone());
                I::from(used.len() as u32 - 1)
            })
        };
        *ids = ids.iter().map(|&id| rename(id)).collect::<Vec<_>>().into();
        used
    }
}
