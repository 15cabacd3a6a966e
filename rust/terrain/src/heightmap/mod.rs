//! A grid of heights, as a blob of tile blobs.

mod edit;
mod stored;
mod tiles;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use geodesic_blob::memory::OutOfMemory;
use geodesic_blob::{Blob, BlobCache, BlobId, Digest, Digester, Payload};
use geodesic_heightfile::{MAX_HEIGHT, Size};
use glam::{UVec2, Vec2};
pub use tiles::HeightTile;

use crate::pyramid::{EMPTY_RANGE, Pyramid, Ranges, union_range};
use crate::tile::{BLOCK, Cell, STRIDE, Samples, Storage, TILE, Tile, TileData, index};
use crate::{Error, Progress, Region};

/// The fewest tiles that are worth starting a thread for.
const TILES_PER_THREAD: usize = 8;

pub struct Heightmap {
    info: HeightmapInfo,
    /// The last sample's column and row, which are also the numbers of cells.
    last: UVec2,
    rows: Vec<Row>,
    pyramid: Pyramid,
    range: (f32, f32),
}

/// A row of tiles. An edit shares those that it does not touch, so that its cost hardly grows with the heightmap.
#[derive(Clone)]
struct Row {
    tiles: Arc<[Tile]>,
    digest: Digest,
}

impl Row {
    fn new(tiles: Arc<[Tile]>) -> Self {
        Self {
            digest: Digester::new("tile row").slice(&tiles.iter().map(Tile::id).collect::<Vec<_>>()).finish(),
            tiles,
        }
    }
}

/// All of a heightmap but its samples, and the first part of its file.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct HeightmapInfo {
    size: UVec2,
    cell_size: Vec2,
    storage: u32,
}

impl HeightmapInfo {
    pub fn new(size: Size, cell_size: Vec2, storage: Storage) -> Self {
        Self { size: UVec2::new(size.columns(), size.rows()), cell_size, storage: storage as u32 }
    }

    pub fn size(&self) -> UVec2 {
        self.size
    }

    pub fn cell_size(&self) -> Vec2 {
        self.cell_size
    }

    pub fn storage(&self) -> Storage {
        Storage::ALL[self.storage as usize]
    }

    pub fn tile_counts(&self) -> UVec2 {
        (self.size + TILE - 2) / TILE
    }

    fn all_tiles(&self) -> Region {
        Region { first: UVec2::ZERO, last: self.tile_counts() - 1 }
    }

    fn region_of(&self, tile: UVec2) -> Region {
        Region::of_square(tile, TILE, self.size - 1)
    }

    /// The memory of its tiles, if no two are equal.
    pub fn tile_bytes(&self) -> usize {
        self.tile_counts().element_product() as usize * Tile::BYTES
    }

    /// If the memory runs out, the error tells what `count` such tiles take.
    fn store(&self, cache: &BlobCache, data: &TileData, count: usize) -> Result<Tile, Error> {
        let tile = Tile::store(cache, self.storage(), data, data.digest());
        Ok(tile.map_err(|_| OutOfMemory(count * Tile::BYTES))?)
    }
}

impl Heightmap {
    /// `samples` are by rows, and NaN is a hole. The id is that of the content.
    pub fn from_samples(cache: &BlobCache, size: Size, cell_size: Vec2, samples: &[f32]) -> Result<Blob<Self>, Error> {
        let info = HeightmapInfo::new(size, cell_size, Storage::default());
        check(info.size, samples)?;
        Ok(Self::copy(cache, info, samples, &Progress::default())?.share(cache))
    }

    /// Makes the tiles in parallel. `fill` gets each one's region, and writes its samples [`STRIDE`] to a row.
    pub(crate) fn generate(
        cache: &BlobCache,
        info: HeightmapInfo,
        progress: &Progress,
        fill: impl Fn(Region, &mut Samples) + Sync,
    ) -> Result<Self, Error> {
        let _span = tracing::info_span!("build_heightmap").entered();
        let count = info.tile_counts().element_product() as usize;
        let tiles = geodesic_pool::try_map(count, progress.per_thread(TILES_PER_THREAD), |tile| {
            progress.advance(count)?;
            info.store(cache, &TileData::new(|out| fill(info.region_of(info.all_tiles().point(tile)), out)), count)
        })?;
        Ok(Self::assemble(info, tiles))
    }

    pub(crate) fn copy(
        cache: &BlobCache,
        info: HeightmapInfo,
        samples: &[f32],
        progress: &Progress,
    ) -> Result<Self, Error> {
        let whole = Region { first: UVec2::ZERO, last: info.size - 1 };
        Self::generate(cache, info, progress, |tile, out| paste(out, tile, samples, whole))
    }

    fn assemble(info: HeightmapInfo, tiles: Vec<Tile>) -> Self {
        let rows = tiles.chunks(info.tile_counts().x as usize).map(|tiles| Row::new(tiles.into())).collect();
        Self::from_rows(info, rows, Pyramid::new(info.tile_counts()), info.all_tiles())
    }

    /// `pyramid` is right for all but the `changed` tiles.
    fn from_rows(info: HeightmapInfo, rows: Vec<Row>, mut pyramid: Pyramid, changed: Region) -> Self {
        let range = pyramid.update(changed, |tile| rows[tile.y as usize].tiles[tile.x as usize].ranges(None).whole());
        Self { info, last: info.size - 1, rows, pyramid, range }
    }

    fn share(self, cache: &BlobCache) -> Blob<Self> {
        cache.share(self.content_id(), || self)
    }

    /// The id that it would have if it were made from its samples.
    pub fn content_id(&self) -> BlobId {
        let rows: Vec<Digest> = self.rows.iter().map(|row| row.digest).collect();
        Digester::recipe("heights", 1).slice(&[self.info]).slice(&rows).id()
    }

    /// Columns and rows of samples.
    pub fn size(&self) -> UVec2 {
        self.info.size
    }

    /// Columns and rows of cells, and so the last sample's place.
    #[inline]
    pub fn cells(&self) -> UVec2 {
        self.last
    }

    pub fn whole(&self) -> Region {
        Region { first: UVec2::ZERO, last: self.last }
    }

    /// In metres, or ones where the source gave none.
    pub fn cell_size(&self) -> Vec2 {
        self.info.cell_size
    }

    /// The least and greatest sample, unless all are holes.
    pub fn range(&self) -> Option<(f32, f32)> {
        Some(self.range).filter(|(min, max)| min <= max)
    }

    /// Panics beyond the last sample.
    #[inline]
    pub fn sample(&self, at: UVec2) -> f32 {
        assert!(at.cmple(self.last).all(), "there is no such sample");
        let tile = at.min(self.last - 1) / TILE;
        self.tile(tile).samples()[index(at - tile * TILE)]
    }

    /// A sample, and those before and after it along X and along Z, if all five are in one tile.
    #[inline(always)]
    pub(crate) fn sample_and_neighbours(&self, at: UVec2) -> Option<(f32, [Vec2; 2])> {
        let offset = at % TILE;
        if offset.min_element() == 0 || at.cmpge(self.last).any() {
            return None;
        }
        let around = &self.tile(at / TILE).samples()[index(offset) - STRIDE..][..=2 * STRIDE];
        Some((
            around[STRIDE],
            [Vec2::new(around[STRIDE - 1], around[STRIDE + 1]), Vec2::new(around[0], around[2 * STRIDE])],
        ))
    }

    /// The samples of a row from one to another, in runs that are each in one tile.
    pub(crate) fn row(&self, first: UVec2, last_column: u32) -> impl Iterator<Item = &[f32]> {
        let start = first.min(self.last - 1) / TILE;
        (start.x..=(last_column.saturating_sub(1) / TILE).max(start.x)).map(move |column| {
            let origin = start.with_x(column) * TILE;
            let from = if column == start.x { first.x } else { origin.x + 1 };
            let count = last_column.min(origin.x + TILE) + 1 - from;
            &self.tile(start.with_x(column)).samples()[index(first.with_x(from) - origin)..][..count as usize]
        })
    }

    /// All of them, by rows.
    pub fn samples(&self) -> Vec<f32> {
        let mut all = vec![0.0; self.sample_bytes() / size_of::<f32>()];
        self.write_samples(bytemuck::cast_slice_mut(&mut all));
        all
    }

    pub fn sample_bytes(&self) -> usize {
        self.size().as_usizevec2().element_product() * size_of::<f32>()
    }

    /// Fills `out`, which has [`sample_bytes`](Self::sample_bytes) and may have any alignment.
    pub fn write_samples(&self, out: &mut [u8]) {
        let (width, all) = (self.size().x as usize, out.as_chunks_mut::<4>().0);
        for place in self.info.all_tiles().points() {
            let (tile, region) = (self.tile(place), self.info.region_of(place));
            let count = region.size().x as usize;
            for (row, samples) in (region.first.y..=region.last.y).zip(tile.samples().chunks(STRIDE)) {
                all[row as usize * width + region.first.x as usize..][..count]
                    .copy_from_slice(bytemuck::cast_slice(&samples[..count]));
            }
        }
    }

    /// It reads no sample yet.
    #[inline(always)]
    pub fn cell(&self, cell: UVec2) -> Cell<'_> {
        Cell::of(self.tile(cell / TILE).samples(), cell % TILE)
    }

    /// The level of the pyramid that has one square. A square of level 0 is 4×4 blocks.
    #[inline]
    pub fn top_level(&self) -> u32 {
        self.pyramid.height() + 1
    }

    /// The heights in the parts of a square.
    #[inline]
    pub fn ranges(&self, level: u32, square: UVec2) -> &Ranges {
        match level {
            0 => self.tile(square / 4).ranges(Some(square % 4)),
            1 => self.tile(square).ranges(None),
            _ => self.pyramid.at(level - 2, square),
        }
    }

    /// A range that holds the heights of a region of cells, from a few parts of the pyramid. It is reversed if there
    /// are none.
    pub fn range_around(&self, cells: Region) -> (f32, f32) {
        let side = |level: u32| BLOCK << (2 * level);
        let is_coarse_enough = |&level: &u32| cells.size().max_element() <= 3 * side(level);
        let level = (0..self.top_level()).find(is_coarse_enough).unwrap_or(self.top_level());
        let range_of = |part: UVec2| {
            let (ranges, slot) = (self.ranges(level, part / 4), (part.y % 4 * 4 + part.x % 4) as usize);
            (ranges.min[slot], ranges.max[slot])
        };
        let parts = Region { first: cells.first / side(level), last: cells.last / side(level) };
        parts.points().map(range_of).fold(EMPTY_RANGE, union_range)
    }

    #[inline(always)]
    fn tile(&self, tile: UVec2) -> &Tile {
        &self.rows[tile.y as usize].tiles[tile.x as usize]
    }
}

impl Payload for Heightmap {
    fn heap_bytes(&self) -> usize {
        let own_rows = self.rows.iter().filter(|row| Arc::strong_count(&row.tiles) == 1);
        size_of_val(&self.rows[..]) + own_rows.map(|row| size_of_val(&*row.tiles)).sum::<usize>() + self.pyramid.bytes()
    }
}

fn check(size: UVec2, samples: &[f32]) -> Result<(), Error> {
    if samples.len() as u64 != size.as_u64vec2().element_product() {
        return Err(Error::Count { size, count: samples.len() });
    }
    match samples.iter().position(|sample| sample.abs() > MAX_HEIGHT) {
        Some(index) => Err(Error::Sample { index, value: samples[index] }),
        None => Ok(()),
    }
}

/// Copies what a tile's region and that of `samples` have in common.
fn paste(out: &mut Samples, tile: Region, samples: &[f32], region: Region) {
    let Some(common) = tile.intersection(&region) else { return };
    let count = common.size().x as usize;
    for start in (common.first.y..=common.last.y).map(|row| common.first.with_y(row)) {
        let from = (start - region.first).as_usizevec2();
        let row = &samples[from.y * region.size().x as usize + from.x..][..count];
        out[index(start - tile.first)..][..count].copy_from_slice(row);
    }
}
