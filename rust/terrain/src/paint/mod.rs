//! Bytes that a brush has put on a terrain: the weights of texture layers, walkability, or the density of plants.

mod pages;

use std::collections::BTreeMap;
use std::sync::Arc;

use geodesic_blob::memory::{self, OutOfMemory};
use geodesic_blob::{Blob, BlobCache, Digest, Digester, Inline, Payload};
use glam::{DVec2, UVec2};
pub use pages::{Page, PaintPages};

use crate::Region;
use crate::tile::TILE;

/// The most channels that a point has.
pub const CHANNELS: usize = 16;

/// One channel of 64×64 points, by rows.
pub type PaintBytes = [u8; (TILE * TILE) as usize];
pub type PaintTile = Blob<Inline<PaintBytes>>;

/// Names a tile of a heightmap, whose channel is 0, or of a [`PaintMap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileKey {
    pub row: u32,
    pub column: u32,
    pub channel: u32,
}

impl TileKey {
    pub fn new(place: UVec2, channel: u32) -> Self {
        Self { row: place.y, column: place.x, channel }
    }

    pub fn place(self) -> UVec2 {
        UVec2::new(self.column, self.row)
    }
}

/// A grid of points that is laid over a whole terrain. It holds only the tiles that are not all zeros.
pub struct PaintMap {
    size: UVec2,
    rows: Vec<Arc<Row>>,
}

/// An edit shares the rows of tiles that it does not touch.
#[derive(Clone, Default)]
struct Row {
    tiles: BTreeMap<TileKey, PaintTile>,
    /// `None` for a row with no tiles.
    digest: Option<Digest>,
}

impl PaintMap {
    /// Points per side of a tile.
    pub const TILE: u32 = TILE;

    pub fn empty(cache: &BlobCache, size: UVec2) -> Blob<Self> {
        let row = Arc::default();
        Self { size, rows: (0..size.y.div_ceil(TILE)).map(|_| Arc::clone(&row)).collect() }.share(cache)
    }

    /// A map with these tiles replaced. Each key must be one that it [`has_place_for`](Self::has_place_for).
    pub fn with_tiles(
        &self,
        cache: &BlobCache,
        tiles: impl IntoIterator<Item = (TileKey, PaintBytes)>,
    ) -> Result<Blob<Self>, OutOfMemory> {
        let mut rows = self.rows.clone();
        for (key, bytes) in tiles {
            memory::check_available(size_of::<PaintBytes>())?;
            let row = Arc::make_mut(&mut rows[key.row as usize]);
            row.digest = None;
            if bytes.iter().all(|&byte| byte == 0) {
                row.tiles.remove(&key);
            } else {
                row.tiles
                    .insert(key, cache.share(Digester::recipe("paint tile", 1).slice(&bytes).id(), || Inline(bytes)));
            }
        }
        for row in rows.iter_mut().filter(|row| row.digest.is_none() && !row.tiles.is_empty()) {
            let mut digester = Digester::new("paint row");
            row.tiles.iter().for_each(|(key, tile)| _ = digester.slice(&[key.column, key.channel]).slice(&[tile.id()]));
            Arc::make_mut(row).digest = Some(digester.finish());
        }
        Ok(Self { size: self.size, rows }.share(cache))
    }

    fn share(self, cache: &BlobCache) -> Blob<Self> {
        let mut recipe = Digester::recipe("paint", 1);
        recipe.slice(&[self.size]);
        self.rows.iter().for_each(|row| _ = recipe.digest(row.digest));
        cache.share(recipe.id(), || self)
    }

    /// Columns and rows of points.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    pub fn is_empty(&self) -> bool {
        self.rows.iter().all(|row| row.tiles.is_empty())
    }

    pub fn has_place_for(&self, key: TileKey) -> bool {
        key.place().cmple((self.size - 1) / TILE).all() && (key.channel as usize) < CHANNELS
    }

    /// The points of a tile.
    pub fn region_of(&self, tile: UVec2) -> Region {
        Region { first: tile * TILE, last: (tile * TILE + TILE - 1).min(self.size - 1) }
    }

    /// Where a point is in its tile's [`PaintBytes`].
    #[inline]
    pub fn index(at: UVec2) -> usize {
        (at.y % TILE * TILE + at.x % TILE) as usize
    }

    pub fn tile(&self, key: TileKey) -> Option<&PaintTile> {
        self.rows[key.row as usize].tiles.get(&key)
    }

    pub fn tiles(&self) -> impl Iterator<Item = (&TileKey, &PaintTile)> {
        self.rows.iter().flat_map(|row| &row.tiles)
    }

    /// The channels that have paint in one square.
    pub fn tiles_at(&self, place: UVec2) -> impl Iterator<Item = (&TileKey, &PaintTile)> {
        self.rows[place.y as usize].tiles.range(TileKey::new(place, 0)..=TileKey::new(place, u32::MAX))
    }

    #[inline]
    pub fn value(&self, at: UVec2, channel: u32) -> u8 {
        self.tile(TileKey::new(at / TILE, channel)).map_or(0, |tile| tile[Self::index(at)])
    }

    /// Every channel from 0 to 1, between the points. `fraction` runs from 0 at the first point to 1 at the last.
    pub fn weights(&self, fraction: DVec2) -> [f32; CHANNELS] {
        let at = fraction.clamp(DVec2::ZERO, DVec2::ONE) * (self.size - 1).as_dvec2();
        let (first, within) = (at.as_uvec2(), at.fract_gl().as_vec2());
        let mut weights = [0.0; CHANNELS];
        for corner in (Region { first: UVec2::ZERO, last: UVec2::ONE }).points() {
            let share = (1.0 - corner.as_vec2() - within).abs().element_product() / 255.0;
            let point = (first + corner).min(self.size - 1);
            for (key, tile) in self.tiles_at(point / TILE) {
                weights[key.channel as usize] += share * f32::from(tile[Self::index(point)]);
            }
        }
        weights
    }

    /// The tiles that differ between two maps of one size, either of which may be missing.
    pub fn changes(new: Option<&Self>, old: Option<&Self>) -> Vec<TileKey> {
        let Some((new, old)) = new.zip(old) else {
            return new.or(old).into_iter().flat_map(|map| map.tiles().map(|(key, _)| *key)).collect();
        };
        let mut keys = Vec::new();
        for (new, old) in new.rows.iter().zip(&old.rows).filter(|(new, old)| new.digest != old.digest) {
            keys.extend(new.tiles.iter().filter(|(key, tile)| old.tiles.get(key) != Some(tile)).map(|(key, _)| key));
            keys.extend(old.tiles.keys().filter(|key| !new.tiles.contains_key(key)));
        }
        keys
    }

    /// About the memory of the tiles that it does not share with `other`.
    pub fn tile_bytes_not_in(&self, other: Option<&Self>) -> usize {
        Self::changes(Some(self), other.filter(|other| other.size == self.size)).len() * size_of::<PaintBytes>()
    }
}

impl Payload for PaintMap {
    fn heap_bytes(&self) -> usize {
        let own_rows = self.rows.iter().filter(|row| Arc::strong_count(row) == 1);
        size_of_val(&self.rows[..])
            + own_rows.map(|row| row.tiles.len() * size_of::<(TileKey, PaintTile)>()).sum::<usize>()
    }
}
