//! The dimensions of a heightmap, and their limits.

/// Columns and rows of samples, within the limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    columns: u32,
    rows: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SizeError {
    #[error("its size is {0}×{1}, and a heightmap needs at least 2 samples a side")]
    TooSmall(i64, i64),
    #[error("its size is {0}×{1}, beyond the limit of 16385×16385 samples in all and 65537 a side")]
    TooLarge(i64, i64),
}

impl Size {
    pub const MAX_SAMPLES: i64 = 16385 * 16385;
    pub const MAX_SIDE: i64 = 65537;

    pub fn new(columns: i64, rows: i64) -> Result<Self, SizeError> {
        if columns.min(rows) < 2 {
            Err(SizeError::TooSmall(columns, rows))
        } else if columns.max(rows) > Self::MAX_SIDE || columns * rows > Self::MAX_SAMPLES {
            Err(SizeError::TooLarge(columns, rows))
        } else {
            Ok(Self { columns: columns as u32, rows: rows as u32 })
        }
    }

    pub fn columns(self) -> u32 {
        self.columns
    }

    pub fn rows(self) -> u32 {
        self.rows
    }

    pub(crate) fn transposed(self) -> Self {
        Self { columns: self.rows, rows: self.columns }
    }

    pub fn count(self) -> usize {
        self.columns as usize * self.rows as usize
    }
}
