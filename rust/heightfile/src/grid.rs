//! Decoded heights.

use geodesic_blob::memory;

use crate::{Error, Size};

/// The greatest magnitude of a height. A file's values beyond it are no-data markers, declared or not.
pub const MAX_HEIGHT: f32 = 1e9;

/// The one NaN that a grid holds, so that equal grids have equal bits.
pub(crate) const HOLE: f32 = f32::from_bits(0x7fc0_0000);

/// Heights by rows, from the north if the file says where that is, and else from its first. NaN is a hole, and every
/// other value is within [`MAX_HEIGHT`].
#[derive(Clone, Debug)]
pub struct Grid {
    pub size: Size,
    pub samples: Vec<f32>,
    /// Metres between columns and between rows, finite and positive, where the file says.
    pub cell_size: Option<[f32; 2]>,
}

impl Grid {
    /// Zeroed pages cost nothing until they are written, so a file that only claims to be large fails cheaply.
    pub(crate) fn zeroed(size: Size) -> Result<Self, Error> {
        let samples = memory::try_zeroed(size.count())?;
        Ok(Self { size, samples, cell_size: None })
    }

    /// Part of one row.
    pub(crate) fn span_mut(&mut self, column: usize, row: usize, length: usize) -> &mut [f32] {
        &mut self.samples[row * self.size.columns() as usize + column..][..length]
    }

    pub fn header(&self) -> Header {
        Header { size: self.size, cell_size: self.cell_size }
    }
}

/// What is known of a [`Grid`] before its samples are read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Header {
    pub size: Size,
    pub cell_size: Option<[f32; 2]>,
}

impl Header {
    /// Leaves out a cell size that no terrain could use.
    pub(crate) fn new(size: Size, metres: Option<[f64; 2]>) -> Self {
        let cell_size = metres.map(|sides| sides.map(|side| side.abs() as f32));
        Self { size, cell_size: cell_size.filter(|sides| sides.iter().all(|side| side.is_normal())) }
    }
}

/// The sample for a number from a file.
pub(crate) fn height(value: f64) -> f32 {
    if value.abs() <= f64::from(MAX_HEIGHT) { value as f32 } else { HOLE }
}

/// Replaces each height that is not valid with a hole.
pub(crate) fn mask_holes(heights: &mut [f32], validity: impl Iterator<Item = bool>) {
    heights.iter_mut().zip(validity).filter(|(_, is_valid)| !is_valid).for_each(|(height, _)| *height = HOLE);
}
