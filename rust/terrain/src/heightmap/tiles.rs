//! A heightmap's tiles one by one, for saving only those that an edit has changed.

use std::collections::BTreeMap;

use geodesic_blob::{Blob, BlobCache, BlobId};
use geodesic_heightfile::MAX_HEIGHT;
use glam::UVec2;

use super::{Heightmap, HeightmapInfo, TILES_PER_THREAD, paste};
use crate::tile::{Samples, TILE, Tile, TileData};
use crate::{Error, Progress, Region};

/// Keeps one tile alive.
#[derive(Clone)]
pub struct HeightTile(Tile);

impl HeightTile {
    /// 65×65 floats, by rows. Those beyond the heightmap's edge are NaN.
    pub const BYTES: usize = size_of::<Samples>();

    pub fn id(&self) -> BlobId {
        self.0.id()
    }

    /// Whether these are the bytes of a tile.
    pub fn accepts(bytes: &[u8]) -> bool {
        bytes.len() == Self::BYTES && !bytes.as_chunks().0.iter().any(|&it| f32::from_le_bytes(it).abs() > MAX_HEIGHT)
    }
}

impl AsRef<[u8]> for HeightTile {
    fn as_ref(&self) -> &[u8] {
        bytemuck::bytes_of(self.0.samples())
    }
}

impl Heightmap {
    pub fn info(&self) -> HeightmapInfo {
        self.info
    }

    /// By rows.
    pub fn tiles(&self) -> impl Iterator<Item = (UVec2, HeightTile)> {
        self.info.all_tiles().points().map(|place| (place, HeightTile(self.tile(place).clone())))
    }

    pub fn of_holes(cache: &BlobCache, info: HeightmapInfo) -> Result<Blob<Self>, Error> {
        let tile = info.store(cache, &TileData::new(|_| {}), 1)?;
        Ok(Self::assemble(info, vec![tile; info.tile_counts().element_product() as usize]).share(cache))
    }

    /// `base` with the tiles at some places replaced. `read` gets the number of a place, and gives bytes that
    /// [`HeightTile::accepts`], or `None` to leave that tile. The tiles that stay take the edges of the new ones.
    pub fn with_tiles(
        cache: &BlobCache,
        base: &Blob<Self>,
        places: &[UVec2],
        progress: &Progress,
        read: impl Fn(usize) -> Option<Vec<u8>> + Send + Sync,
    ) -> Result<Blob<Self>, Error> {
        let (info, all) = (base.info, base.info.all_tiles());
        let square = |place: UVec2| Region { first: place * TILE, last: (place + 1) * TILE };
        let made = geodesic_pool::try_map(places.len(), progress.per_thread(TILES_PER_THREAD), |which| {
            progress.advance(places.len())?;
            let Some(bytes) = read(which) else { return Ok::<_, Error>(None) };
            let (place, samples) = (places[which], bytemuck::pod_read_unaligned::<Samples>(&bytes));
            let data = TileData::new(|out| paste(out, info.region_of(place), &samples, square(place)));
            Ok(Some(([place.x, place.y], info.store(cache, &data, places.len())?)))
        })?;
        let made: BTreeMap<[u32; 2], Tile> = made.into_iter().flatten().collect();
        if made.is_empty() {
            return Ok(base.clone());
        }
        let tile_at = |place: UVec2| {
            let around = Region { first: place, last: place }.grown().points();
            let mut beside = around.filter_map(|next| Some((next, made.get(&next.to_array())?))).peekable();
            match made.get(&place.to_array()) {
                Some(tile) => Ok(tile.clone()),
                None if beside.peek().is_none() => Ok(base.tile(place).clone()),
                None => {
                    let data = TileData::new(|out| {
                        *out = *base.tile(place).samples();
                        beside.for_each(|(next, tile)| paste(out, info.region_of(place), tile.samples(), square(next)));
                    });
                    info.store(cache, &data, 1)
                }
            }
        };
        Ok(Self::assemble(info, all.points().map(tile_at).collect::<Result<_, _>>()?).share(cache))
    }
}
