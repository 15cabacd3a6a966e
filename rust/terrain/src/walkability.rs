use geodesic_blob::memory::{self, OutOfMemory};
use geodesic_blob::{Blob, BlobCache, Digester};
use geodesic_heightfile::Size;
use glam::{DVec2, UVec2};

use crate::Region;

/// A grid of bytes, by rows, in which 0 is walkable.
#[derive(Clone, PartialEq)]
pub struct Walkability {
    size: UVec2,
    cells: Blob<Vec<u8>>,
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
    pub fn new(cache: &BlobCache, columns: i64, rows: i64, cells: &[u8]) -> Result<Self, WalkabilityError> {
        let size = Self::check(columns, rows, cells.len())?;
        memory::check_available(cells.len())?;
        let id = Digester::recipe("walkability", 1).slice(cells).id();
        Ok(Self { size, cells: cache.share(id, || cells.to_vec()) })
    }

    /// Of cells that are a blob already.
    pub fn of_blob(size: UVec2, cells: Blob<Vec<u8>>) -> Result<Self, WalkabilityError> {
        Ok(Self { size: Self::check(size.x.into(), size.y.into(), cells.len())?, cells })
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

    pub fn cells(&self) -> &Blob<Vec<u8>> {
        &self.cells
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
        self.cells[cell.y as usize * self.size.x as usize + cell.x as usize] == 0
    }
}
