//! Samples with no header: `.r16`, `.raw` and `.r32`.

use crate::grid::height;
use crate::{Error, Grid, Size};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    Sixteen,
    EightOrSixteen,
    Float,
}

impl Depth {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Sixteen => "r16",
            Self::EightOrSixteen => "raw",
            Self::Float => "r32",
        }
    }

    fn usual_bytes(self) -> u64 {
        if self == Self::Float { 4 } else { 2 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub depth: Depth,
    pub size: Option<Size>,
    pub big_endian: bool,
}

impl Layout {
    /// The size of a file of `length` bytes.
    pub fn size(self, length: u64) -> Result<Size, Error> {
        match self.size {
            Some(size) => self.check_length(size, length).map(|()| size),
            None => self.infer_size(length),
        }
    }

    fn check_length(self, size: Size, length: u64) -> Result<(), Error> {
        let (count, width) = (size.count() as u64, self.depth.usual_bytes());
        if length == count * width || (self.depth == Depth::EightOrSixteen && length == count) {
            return Ok(());
        }
        let (columns, rows, bits, needed) = (size.columns(), size.rows(), width * 8, count * width);
        let sums = format!("it has {length} bytes, and {columns}×{rows} samples of {bits} bits take {needed}");
        Err(if length < needed {
            Error::Truncated(format!("{sums}; or else the `size` option is wrong"))
        } else if length == count * 4 {
            Error::WrongSize(format!("{sums}; if they are 32-bit floats, rename it to .r32"))
        } else {
            Error::WrongSize(sums)
        })
    }

    fn infer_size(self, length: u64) -> Result<Size, Error> {
        let width = self.depth.usual_bytes();
        if let Some(side) = square_side(length, width) {
            return Ok(Size::new(side, side)?);
        }
        let eight_bit_side = square_side(length, 1).filter(|_| self.depth == Depth::EightOrSixteen);
        match eight_bit_side {
            _ if length / width > Size::MAX_SAMPLES as u64 => Err(too_long(length)),
            Some(side) => Err(Error::AmbiguousSize(format!(
                "{length} bytes could be {side}×{side} samples of 8 bits, or 16-bit samples that are truncated or not square; \
                 set the `size` option"
            ))),
            None => Err(Error::AmbiguousSize(format!(
                "{length} bytes are not a square of {}-bit samples; \
                 set the `size` option, unless the file is truncated",
                width * 8
            ))),
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Result<Grid, Error> {
        let size = self.size(bytes.len() as u64)?;
        let fraction = |value: u16| f32::from(value) / 65535.0;
        match (bytes.len() / size.count(), self.big_endian) {
            (1, _) => convert(size, bytes, |[value]| f32::from(value) / 255.0),
            (2, false) => convert(size, bytes, |sample| fraction(u16::from_le_bytes(sample))),
            (2, true) => convert(size, bytes, |sample| fraction(u16::from_be_bytes(sample))),
            (_, false) => convert(size, bytes, |sample| height(f32::from_le_bytes(sample).into())),
            (_, true) => convert(size, bytes, |sample| height(f32::from_be_bytes(sample).into())),
        }
    }
}

/// The side of the square that samples of `width` bytes fill exactly.
pub fn square_side(length: u64, width: u64) -> Option<i64> {
    let side = (length / width).isqrt();
    (side * side * width == length).then_some(side as i64)
}

pub fn too_long(length: u64) -> Error {
    Error::Limit(format!("its length of {length} bytes, more than 16385×16385 samples,"))
}

/// A grid from `N` bytes a sample.
pub fn convert<const N: usize>(size: Size, bytes: &[u8], value: impl Fn([u8; N]) -> f32) -> Result<Grid, Error> {
    let mut grid = Grid::zeroed(size)?;
    for (sample, &bytes) in grid.samples.iter_mut().zip(bytes.as_chunks().0) {
        *sample = value(bytes);
    }
    Ok(grid)
}
