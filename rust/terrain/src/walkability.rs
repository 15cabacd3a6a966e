use geodesic_blob::memory::{self, OutOfMemory};
use geodesic_blob::{Blob, BlobCache, Digester};
use geodesic_heightfile::Size;
use glam::{DVec2, UVec2};

use crate::{PaintMap, Region};

/// A grid of bytes, by rows, in which 0 is walkable, and the paint over it.
#[derive(Clone, PartialEq)]
pub struct Walkability {
    /// The paint's, if it has paint.
    size: UVec2,
    /// With its own size. Without one, all that is not painted is walkable.
    grid: Option<(UVec2, Blob<Vec<u8>>)>,
    paint: Option<Blob<PaintMap>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WalkabilityError {
    #[error("a size of {0}×{1} is refused: each side must be at least 1, within a limit of 16385×16385 cells in all")]
    Size(i64, i64),
    #[error("a size of {0}×{1} needs {cells} cells, not {2}", cells = .0 * .1)]
    Count(i64, i64, usize),
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
}

impl Walkability {
    /// The values of the first channel of its paint. Where that is 0, the grid decides.
    pub const PAINTED_OPEN: u8 = 1;
    pub const PAINTED_BLOCKED: u8 = 2;

    pub fn new(cache: &BlobCache, columns: i64, rows: i64, cells: &[u8]) -> Result<Self, WalkabilityError> {
        let size = Self::check(columns, rows, cells.len())?;
        Self::of_blob(size, share(cache, cells)?)
    }

    /// Of cells that are a blob already.
    pub fn of_blob(size: UVec2, cells: Blob<Vec<u8>>) -> Result<Self, WalkabilityError> {
        Self::check(size.x.into(), size.y.into(), cells.len())?;
        Ok(Self { size, grid: Some((size, cells)), paint: None })
    }

    /// `grid` with this paint in place of its own.
    pub fn painted(grid: Option<&Self>, paint: Option<Blob<PaintMap>>) -> Option<Self> {
        let grid = grid.and_then(|it| it.grid.clone());
        let size = paint.as_ref().map(|paint| paint.size()).or(grid.as_ref().map(|grid| grid.0))?;
        Some(Self { size, grid, paint })
    }

    /// The size of new paint on ground with so many cells: about as fine as those, and with no cell across a border
    /// of `grid`.
    pub fn paint_size(grid: Option<&Self>, cells: UVec2) -> UVec2 {
        grid.map_or(cells, |grid| grid.size * (cells / grid.size).max(UVec2::ONE))
    }

    fn check(columns: i64, rows: i64, count: usize) -> Result<UVec2, WalkabilityError> {
        if columns.min(rows) < 1 || columns.saturating_mul(rows) > Size::MAX_SAMPLES {
            Err(WalkabilityError::Size(columns, rows))
        } else if columns * rows != count as i64 {
            Err(WalkabilityError::Count(columns, rows, count))
        } else {
            Ok(UVec2::new(columns as u32, rows as u32))
        }
    }

    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The size and the cells of the grid under the paint.
    pub fn grid(&self) -> Option<(UVec2, &Blob<Vec<u8>>)> {
        self.grid.as_ref().map(|(size, cells)| (*size, cells))
    }

    /// Every cell, with the paint.
    pub fn cells(&self, cache: &BlobCache) -> Result<Blob<Vec<u8>>, WalkabilityError> {
        if let (Some((_, cells)), None) = (&self.grid, &self.paint) {
            return Ok(cells.clone());
        }
        memory::check_available(self.size.as_usizevec2().element_product())?;
        let all = Region { first: UVec2::ZERO, last: self.size - 1 };
        Ok(share(cache, &all.points().map(|cell| self.value(cell)).collect::<Vec<_>>())?)
    }

    /// `fraction` runs from 0 to 1 across the grid.
    pub(crate) fn allows(&self, fraction: DVec2) -> bool {
        self.is_open((fraction * self.size.as_dvec2()).as_uvec2().min(self.size - 1))
    }

    /// Whether every cell is open that overlaps one cell of a grid of `cells` laid over the same ground.
    pub(crate) fn allows_all_of(&self, cell: UVec2, cells: UVec2) -> bool {
        let (cell, cells, size) = (cell.as_u64vec2(), cells.as_u64vec2(), self.size.as_u64vec2());
        let (first, last) = ((cell * size / cells).as_uvec2(), (((cell + 1) * size - 1) / cells).as_uvec2());
        Region { first, last }.points().all(|cell| self.is_open(cell))
    }

    pub fn is_open(&self, cell: UVec2) -> bool {
        self.value(cell) == 0
    }

    #[inline]
    fn value(&self, mut cell: UVec2) -> u8 {
        if let Some(painted) = self.paint.as_ref().map(|paint| paint.value(cell, 0)).filter(|&value| value != 0) {
            return u8::from(painted != Self::PAINTED_OPEN);
        }
        let Some((size, cells)) = &self.grid else { return 0 };
        if *size != self.size {
            cell = (cell.as_u64vec2() * size.as_u64vec2() / self.size.as_u64vec2()).as_uvec2();
        }
        cells[cell.y as usize * size.x as usize + cell.x as usize]
    }
}

fn share(cache: &BlobCache, cells: &[u8]) -> Result<Blob<Vec<u8>>, OutOfMemory> {
    memory::check_available(cells.len())?;
    Ok(cache.share(Digester::recipe("walkability", 1).slice(cells).id(), || cells.to_vec()))
}
