//! A heightmap's file in the blob cache.

use std::borrow::Cow;

use bytemuck::Zeroable;
use geodesic_blob::{BlobCache, Entry, Stored};
use geodesic_heightfile::Size;

use super::{Heightmap, HeightmapInfo, TILES_PER_THREAD};
use crate::tile::{Storage, Tile, TileData};

/// One file, with a part for each tile: thousands of small files would be slow to open and to evict.
impl Stored for Heightmap {
    const KIND: &str = "heightmap 1";

    fn part_count(&self) -> usize {
        1 + self.info.tile_counts().element_product() as usize
    }

    fn part(&self, index: usize) -> Cow<'_, [u8]> {
        index.checked_sub(1).map_or_else(
            || bytemuck::bytes_of(&self.info).into(),
            |tile| self.tile(self.info.all_tiles().point(tile)).bytes(),
        )
    }

    fn read(entry: &Entry, cache: &BlobCache) -> Option<Self> {
        let _span = tracing::info_span!("read_heightmap").entered();
        let mut info = HeightmapInfo::zeroed();
        entry.read_part(0, bytemuck::bytes_of_mut(&mut info))?;
        Size::new(info.size.x.into(), info.size.y.into()).ok()?;
        let storage = *Storage::ALL.get(info.storage as usize)?;
        let tiles = geodesic_pool::try_map(info.tile_counts().element_product() as usize, TILES_PER_THREAD, |tile| {
            let mut data = TileData::zeroed();
            let digest = entry.read_part(1 + tile, bytemuck::bytes_of_mut(&mut data)).ok_or(None)?;
            Tile::store(cache, storage, &data, digest).map_err(|_| None::<geodesic_pool::Panicked>)
        });
        Some(Self::assemble(info, tiles.ok()?))
    }
}
