//! The meshes or materials of a snapshot, where equal content is stored once.

use geodesic_blob::Digest;
use geodesic_geometry::Column;
use rustc_hash::FxHashMap;

pub struct Interner<T> {
    items: Vec<T>,
    digests: Vec<Digest>,
    /// Empty until an id is asked for.
    ids: FxHashMap<Digest, u32>,
}

impl<T: Clone> Interner<T> {
    /// Starts with an earlier snapshot's, so that the rows kept from that keep their ids.
    pub fn of(items: &[T], digests: Vec<Digest>) -> Self {
        Self { items: items.to_vec(), digests, ids: FxHashMap::default() }
    }

    pub fn id(&mut self, digest: Digest, item: impl FnOnce() -> T) -> u32 {
        if self.ids.is_empty() {
            self.ids.extend(self.digests.iter().copied().zip(0..));
        }
        *self.ids.entry(digest).or_insert_with(|| {
            self.items.push(item());
            self.digests.push(digest);
            self.items.len() as u32 - 1
        })
    }

    pub fn get(&self, id: u32) -> &T {
        &self.items[id as usize]
    }

    /// The items that `ids` use and their digests, which are renumbered in the order of their first use. `settled` is
    /// the number of items for which that is known to hold already.
    pub fn finish<I>(mut self, ids: &mut Column<I>, settled: Option<usize>) -> (Vec<T>, Vec<Digest>)
    where
        I: Copy + From<u32> + Into<u32>,
    {
        if let Some(count) = settled {
            self.items.truncate(count);
            self.digests.truncate(count);
            return (self.items, self.digests);
        }
        let (mut used, mut renamed) = (Vec::new(), vec![None; self.items.len()]);
        let mut rename = |id: I| {
            *renamed[id.into() as usize].get_or_insert_with(|| {
                used.push(id.into() as usize);
                I::from(used.len() as u32 - 1)
            })
        };
        *ids = ids.iter().map(|&id| rename(id)).collect::<Vec<_>>().into();
        if used.iter().copied().eq(0..self.items.len()) {
            return (self.items, self.digests);
        }
        used.into_iter().map(|old| (self.items[old].clone(), self.digests[old])).unzip()
    }
}
