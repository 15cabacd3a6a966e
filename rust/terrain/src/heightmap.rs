//! A grid of heights, as a blob of tile blobs.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use geodesic_blob::{Blob, BlobCache, BlobError, Digester, Entry, Payload, Stored};
use geodesic_heightfile::{MAX_HEIGHT, Size, SizeError};
use glam::{UVec2, Vec2};

use crate::pyramid::{Level, Ranges};
use crate::tile::{STRIDE, Samples, Storage, TILE, Tile, TileData, index};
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
    #[error("its build stopped: {0}")]
    Stopped(String),
}

pub struct Heightmap {
    about: About,
    /// The last sample's column and row, which are also the numbers of cells.
    last: UVec2,
    tiles_across: u32,
    tiles: Vec<Tile>,
    levels: Vec<Level>,
    range: (f32, f32),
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

    fn region_of(&self, tile: usize) -> Region {
        let across = self.tile_counts().x;
        Region::of_square(UVec2::new(tile as u32 % across, tile as u32 / across), TILE, self.size - 1)
    }

    fn hold(&self, cache: &BlobCache, data: &TileData) -> Tile {
        Tile::hold(cache, Storage::ALL[self.storage as usize], data, data.digest())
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
        let touched: Vec<usize> = touched.points().map(|tile| (tile.y * counts.x + tile.x) as usize).collect();
        let remade = geodesic_pool::try_map(touched.len(), TILES_A_THREAD, |which| {
            let data = TileData::new(|out| {
                *out = *old.tiles[touched[which]].samples();
                paste(out, old.about.region_of(touched[which]), samples, region);
            });
            Ok::<_, Error>(old.about.hold(cache, &data))
        })?;
        if touched.iter().zip(&remade).all(|(&tile, new)| old.tiles[tile] == *new) {
            return Ok(old.clone());
        }
        let mut tiles = old.tiles.clone();
        touched.into_iter().zip(remade).for_each(|(tile, new)| tiles[tile] = new);
        Ok(Self::assemble(old.about, tiles).share(cache))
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
            Ok::<_, Error>(about.hold(cache, &TileData::new(|out| fill(about.region_of(tile), out))))
        })?;
        Ok(Self::assemble(about, tiles))
    }

    pub(crate) fn copy(cache: &BlobCache, about: About, samples: &[f32], progress: &Progress) -> Result<Self, Error> {
        let whole = Region { first: UVec2::ZERO, last: about.size - 1 };
        Self::generate(cache, about, progress, |tile, out| paste(out, tile, samples, whole))
    }

    fn assemble(about: About, tiles: Vec<Tile>) -> Self {
        let counts = about.tile_counts();
        let range_of = |tile: UVec2| tiles[(tile.y * counts.x + tile.x) as usize].ranges(None).whole();
        let levels = Level::all_above(counts, range_of);
        let range = levels.last().map_or_else(|| range_of(UVec2::ZERO), |top| top.at(UVec2::ZERO).whole());
        Self { about, last: about.size - 1, tiles_across: counts.x, tiles, levels, range }
    }

    fn share(self, cache: &BlobCache) -> Blob<Self> {
        let tiles: Vec<_> = self.tiles.iter().map(Tile::id).collect();
        cache.share(Digester::recipe("heights", 1).slice(&[self.about]).slice(&tiles).id(), || self)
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
        let width = self.size().x as usize;
        let mut all = vec![0.0; width * self.size().y as usize];
        for (which, tile) in self.tiles.iter().enumerate() {
            let region = self.about.region_of(which);
            let count = region.size().x as usize;
            for (row, samples) in (region.first.y..=region.last.y).zip(tile.samples().chunks(STRIDE)) {
                all[row as usize * width + region.first.x as usize..][..count].copy_from_slice(&samples[..count]);
            }
        }
        all
    }

    /// The samples of a cell's tile from the cell's first on, and how many make a row. They reach at least to the end
    /// of the cell's [block](crate::BLOCK), and are NaN beyond the heightmap.
    #[inline(always)]
    pub fn samples_from(&self, cell: UVec2) -> (&[f32], usize) {
        (&self.tile(cell / TILE).samples()[index(cell % TILE)..], STRIDE)
    }

    /// The level of the pyramid that has one square. A square of level 0 is 4×4 blocks.
    #[inline]
    pub fn top_level(&self) -> u32 {
        self.levels.len() as u32 + 1
    }

    /// The heights in the parts of a square.
    #[inline]
    pub fn ranges(&self, level: u32, square: UVec2) -> &Ranges {
        match level {
            0 => self.tile(square / 4).ranges(Some(square % 4)),
            1 => self.tile(square).ranges(None),
            _ => self.levels[level as usize - 2].at(square),
        }
    }

    /// Regions that hold every sample that differs from `old`'s, found from the tiles that the two do not share.
    pub fn changes_from(&self, old: &Self) -> Vec<Region> {
        /// With more changed tiles than this, little would be saved by looking inside them.
        const FEW: usize = 256;
        if self.last != old.last {
            return vec![self.whole()];
        }
        let changed: Vec<usize> = (0..self.tiles.len()).filter(|&tile| self.tiles[tile] != old.tiles[tile]).collect();
        let within = |&tile: &usize| {
            let region = self.about.region_of(tile);
            if changed.len() > FEW {
                return Some(region);
            }
            let (new, old) = (self.tiles[tile].samples(), old.tiles[tile].samples());
            let differs =
                |at: &UVec2| new[index(at - region.first)].to_bits() != old[index(at - region.first)].to_bits();
            let points = region.points().filter(differs).map(|at| Region { first: at, last: at });
            points.reduce(|a, b| Region { first: a.first.min(b.first), last: a.last.max(b.last) })
        };
        changed.iter().filter_map(within).collect()
    }

    #[inline(always)]
    fn tile(&self, tile: UVec2) -> &Tile {
        &self.tiles[(tile.y * self.tiles_across + tile.x) as usize]
    }
}

impl Payload for Heightmap {
    fn heap_bytes(&self) -> usize {
        size_of_val(&self.tiles[..]) + self.levels.iter().map(Level::bytes).sum::<usize>()
    }
}

/// One file, with a part for each tile: thousands of small files would be slow to open and to evict.
impl Stored for Heightmap {
    const KIND: &str = "heightmap 1";

    fn part_count(&self) -> usize {
        1 + self.tiles.len()
    }

    fn part(&self, index: usize) -> Cow<'_, [u8]> {
        index.checked_sub(1).map_or_else(|| bytemuck::bytes_of(&self.about).into(), |tile| self.tiles[tile].bytes())
    }

    fn read(entry: &Entry, cache: &BlobCache) -> Option<Self> {
        let _span = tracing::info_span!("read_heightmap").entered();
        let mut about = About::zeroed();
        entry.read_part(0, bytemuck::bytes_of_mut(&mut about))?;
        Size::new(about.size.x.into(), about.size.y.into()).ok()?;
        let storage = *Storage::ALL.get(about.storage as usize)?;
        let tiles = geodesic_pool::try_map(about.tile_counts().element_product() as usize, TILES_A_THREAD, |tile| {
            let mut data = TileData::zeroed();
            let digest = entry.read_part(1 + tile, bytemuck::bytes_of_mut(&mut data)).ok_or(())?;
            Ok::<_, ()>(Tile::hold(cache, storage, &data, digest))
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
