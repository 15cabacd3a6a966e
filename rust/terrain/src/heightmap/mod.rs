//! A grid of heights, as a blob of tile blobs.

use std::borrow::Cow;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use geodesic_blob::memory::{self, OutOfMemory};
use geodesic_blob::{Blob, BlobCache, BlobError, Digest, Digester, Entry, Payload, Stored};
use geodesic_heightfile::{MAX_HEIGHT, Size, SizeError};
use glam::{UVec2, Vec2};

use crate::pyramid::{NO_HEIGHTS, Pyramid, Ranges, enclose};
use crate::tile::{BLOCK, Cell, STRIDE, Samples, Storage, TILE, Tile, TileData, index};
use crate::{Progress, Region};

/// The fewest tiles that are worth starting a thread for.
const TILES_A_THREAD: usize = 8;

/// Why there is no heightmap.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Size(#[from] SizeError),
    #[error("a size of {}×{} needs {} samples, not {count}", size.x, size.y, size.as_u64vec2().element_product())]
    Count { size: UVec2, count: usize },
    #[error("sample {index} is {value}, and must be finite and within ±{MAX_HEIGHT:e}, or NaN for a hole")]
    Sample { index: usize, value: f32 },
    #[error("the region must lie within the heightmap's {}×{} samples", .0.x, .0.y)]
    Outside(UVec2),
    #[error("cannot read \"{name}\": {cause}")]
    File { name: String, cause: String },
    #[error(transparent)]
    Blob(#[from] BlobError),
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
    #[error("its build stopped: {0}")]
    Stopped(String),
    #[error(transparent)]
    Panicked(#[from] geodesic_pool::Panicked),
}

pub struct Heightmap {
    about: About,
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
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct About {
    size: UVec2,
    cell_size: Vec2,
    storage: u32,
}

impl About {
    pub fn new(size: Size, cell_size: Vec2, storage: Storage) -> Self {
        Self { size: UVec2::new(size.columns(), size.rows()), cell_size, storage: storage as u32 }
    }

    fn tile_counts(&self) -> UVec2 {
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
    fn hold(&self, cache: &BlobCache, data: &TileData, count: usize) -> Result<Tile, Error> {
        let tile = Tile::hold(cache, Storage::ALL[self.storage as usize], data, data.digest());
        Ok(tile.map_err(|_| OutOfMemory(count * Tile::BYTES))?)
    }
}

impl Heightmap {
    /// `samples` are by rows, and NaN is a hole. The id is that of the content.
    pub fn from_samples(cache: &BlobCache, size: Size, cell_size: Vec2, samples: &[f32]) -> Result<Blob<Self>, Error> {
        let about = About::new(size, cell_size, Storage::default());
        check(about.size, samples)?;
        Ok(Self::copy(cache, about, samples, &Progress::default())?.share(cache))
    }

    /// A heightmap with a region replaced, which shares every tile that the region does not touch.
    pub fn edited(cache: &BlobCache, old: &Blob<Self>, region: Region, samples: &[f32]) -> Result<Blob<Self>, Error> {
        if region.last.cmpgt(old.last).any() {
            return Err(Error::Outside(old.size()));
        }
        check(region.size(), samples)?;
        let counts = old.about.tile_counts();
        let touched = Region {
            first: region.first.saturating_sub(UVec2::ONE) / TILE,
            last: (region.last / TILE).min(counts - 1),
        };
        let count = touched.size().element_product() as usize;
        let remade = geodesic_pool::try_map(count, TILES_A_THREAD, |which| {
            let tile = touched.point(which);
            let data = TileData::new(|out| {
                *out = *old.tile(tile).samples();
                paste(out, old.about.region_of(tile), samples, region);
            });
            old.about.hold(cache, &data, count)
        })?;
        if touched.points().zip(&remade).all(|(tile, new)| old.tile(tile) == new) {
            return Ok(old.clone());
        }
        memory::check_available(old.memory())?;
        let mut rows = old.rows.clone();
        for (row, remade) in rows[touched.first.y as usize..].iter_mut().zip(remade.chunks(touched.size().x as usize)) {
            Arc::make_mut(&mut row.tiles)[touched.first.x as usize..][..remade.len()].clone_from_slice(remade);
            *row = Row::new(row.tiles.clone());
        }
        Ok(Self::of_rows(old.about, rows, old.pyramid.clone(), touched).share(cache))
    }

    /// Makes the tiles in parallel. `fill` gets each one's region, and writes its samples [`STRIDE`] to a row.
    pub(crate) fn generate(
        cache: &BlobCache,
        about: About,
        progress: &Progress,
        fill: impl Fn(Region, &mut Samples) + Sync,
    ) -> Result<Self, Error> {
        let _span = tracing::info_span!("build_heightmap").entered();
        let count = about.tile_counts().element_product() as usize;
        let tiles = geodesic_pool::try_map(count, TILES_A_THREAD, |tile| {
            progress.advance(count)?;
            about.hold(cache, &TileData::new(|out| fill(about.region_of(about.all_tiles().point(tile)), out)), count)
        })?;
        Ok(Self::assemble(about, tiles))
    }

    pub(crate) fn copy(cache: &BlobCache, about: About, samples: &[f32], progress: &Progress) -> Result<Self, Error> {
        let whole = Region { first: UVec2::ZERO, last: about.size - 1 };
        Self::generate(cache, about, progress, |tile, out| paste(out, tile, samples, whole))
    }

    fn assemble(about: About, tiles: Vec<Tile>) -> Self {
        let rows = tiles.chunks(about.tile_counts().x as usize).map(|tiles| Row::new(tiles.into())).collect();
        Self::of_rows(about, rows, Pyramid::new(about.tile_counts()), about.all_tiles())
    }

    /// `pyramid` is right for all but the `changed` tiles.
    fn of_rows(about: About, rows: Vec<Row>, mut pyramid: Pyramid, changed: Region) -> Self {
        let range = pyramid.update(changed, |tile| rows[tile.y as usize].tiles[tile.x as usize].ranges(None).whole());
        Self { about, last: about.size - 1, rows, pyramid, range }
    }

    fn share(self, cache: &BlobCache) -> Blob<Self> {
        let rows: Vec<Digest> = self.rows.iter().map(|row| row.digest).collect();
        cache.share(Digester::recipe("heights", 1).slice(&[self.about]).slice(&rows).id(), || self)
    }

    /// Columns and rows of samples.
    pub fn size(&self) -> UVec2 {
        self.about.size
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
        self.about.cell_size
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
        for place in self.about.all_tiles().points() {
            let (tile, region) = (self.tile(place), self.about.region_of(place));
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
        parts.points().map(range_of).fold(NO_HEIGHTS, enclose)
    }

    /// Regions that hold every sample that differs from `old`'s, found from the tiles that the two do not share.
    pub fn changes_from(&self, old: &Self) -> Vec<Region> {
        /// With more changed tiles than this, little would be saved by looking inside them.
        const FEW: usize = 256;
        if self.last != old.last {
            return vec![self.whole()];
        }
        let changed: Vec<UVec2> = self.tiles_apart_from(old).collect();
        let within = |&tile: &UVec2| {
            let region = self.about.region_of(tile);
            if changed.len() > FEW {
                return Some(region);
            }
            let (new, old) = (self.tile(tile).samples(), old.tile(tile).samples());
            let differs =
                |at: &UVec2| new[index(at - region.first)].to_bits() != old[index(at - region.first)].to_bits();
            let points = region.points().filter(differs).map(|at| Region { first: at, last: at });
            points.reduce(|a, b| Region { first: a.first.min(b.first), last: a.last.max(b.last) })
        };
        changed.iter().filter_map(within).collect()
    }

    /// At least the memory of the tiles that it does not share with `other`.
    pub(crate) fn tile_bytes_apart_from(&self, other: Option<&Self>) -> usize {
        let alike = other.filter(|other| other.last == self.last);
        alike.map_or(self.about.tile_bytes(), |other| self.tiles_apart_from(other).count() * Tile::BYTES)
    }

    /// `other` has the same size.
    fn tiles_apart_from(&self, other: &Self) -> impl Iterator<Item = UVec2> {
        let all = self.about.all_tiles();
        let rows = (0..=all.last.y).filter(|&y| self.rows[y as usize].digest != other.rows[y as usize].digest);
        let tiles = rows.flat_map(move |y| (0..=all.last.x).map(move |x| UVec2::new(x, y)));
        tiles.filter(|&tile| self.tile(tile) != other.tile(tile))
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

/// One file, with a part for each tile: thousands of small files would be slow to open and to evict.
impl Stored for Heightmap {
    const KIND: &str = "heightmap 1";

    fn part_count(&self) -> usize {
        1 + self.about.tile_counts().element_product() as usize
    }

    fn part(&self, index: usize) -> Cow<'_, [u8]> {
        index.checked_sub(1).map_or_else(
            || bytemuck::bytes_of(&self.about).into(),
            |tile| self.tile(self.about.all_tiles().point(tile)).bytes(),
        )
    }

    fn read(entry: &Entry, cache: &BlobCache) -> Option<Self> {
        let _span = tracing::info_span!("read_heightmap").entered();
        let mut about = About::zeroed();
        entry.read_part(0, bytemuck::bytes_of_mut(&mut about))?;
        Size::new(about.size.x.into(), about.size.y.into()).ok()?;
        let storage = *Storage::ALL.get(about.storage as usize)?;
        let tiles = geodesic_pool::try_map(about.tile_counts().element_product() as usize, TILES_A_THREAD, |tile| {
            let mut data = TileData::zeroed();
            let digest = entry.read_part(1 + tile, bytemuck::bytes_of_mut(&mut data)).ok_or(None)?;
            Tile::hold(cache, storage, &data, digest).map_err(|_| None::<geodesic_pool::Panicked>)
        });
        Some(Self::assemble(about, tiles.ok()?))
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
