//! Decodes height files at full precision, with no gamma or colour conversion.

use std::io::{BufRead, Seek};

/// Goes into the ids of decoded heightmaps. Raise it whenever some file would decode differently.
pub const VERSION: u32 = 1;

/// In lower case; a file's own may be in any.
pub const EXTENSIONS: [&str; 9] = ["png", "exr", "tif", "tiff", "asc", "hgt", "r16", "raw", "r32"];

/// The greatest magnitude of a height. A file's values beyond it are no-data markers, declared or not.
pub const MAX_HEIGHT: f32 = 1e9;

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

    pub fn count(self) -> usize {
        self.columns as usize * self.rows as usize
    }
}

/// How the colours of an image give heights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Plain,
    Terrarium,
    TerrainRgb,
}

/// What a file cannot say of itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub encoding: Encoding,
    /// Of a raw file.
    pub size: Option<Size>,
    /// Of a raw file.
    pub big_endian: bool,
}

/// Heights by rows, from the file's first. NaN is a hole, and every other value is within [`MAX_HEIGHT`].
#[derive(Clone, Debug)]
pub struct Grid {
    pub size: Size,
    pub samples: Vec<f32>,
    /// Metres between columns and between rows, finite and positive, where the file says.
    pub cell_size: Option<[f32; 2]>,
}

/// Why a file cannot be read, as a clause to follow `cannot read "FILE": `.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Size(#[from] SizeError),
}

/// Everything other than its bytes that decides how a file is decoded.
#[derive(Clone, Debug, PartialEq)]
pub struct Decoder {}

impl Decoder {
    /// `name` is the file's name or path.
    pub fn new(_name: &str, _options: Options) -> Result<Self, Error> {
        unimplemented!()
    }

    /// Equal for two decoders exactly when they read every file alike.
    pub fn fingerprint(&self) -> Vec<u8> {
        unimplemented!()
    }

    /// Reads no more than the header.
    pub fn inspect(&self, _file: &mut (impl BufRead + Seek)) -> Result<Size, Error> {
        unimplemented!()
    }

    pub fn decode(&self, _bytes: &[u8]) -> Result<Grid, Error> {
        unimplemented!()
    }
}
