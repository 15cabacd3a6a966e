//! Strips and tiles. A strip is a tile as wide as the image.

use std::borrow::Cow;
use std::io::{Read, Seek};

use geodesic_blob::memory;

use super::compression::Compression;
use super::directory::{Directory, Tag};
use super::lerc;
use super::samples::{Predictor, Samples};
use crate::{Error, Size};

/// A block is unpacked whole. This allows the largest map as one strip of four float bands.
const MAX_BLOCK_BYTES: u128 = Size::MAX_SAMPLES as u128 * 16;
/// Blocks may share their bytes, so the file's length does not bound the work.
const MAX_PLANE_BYTES: u128 = 16 << 30;

/// The part of the image that one block covers.
#[derive(Clone, Copy, Debug)]
pub struct Area {
    index: usize,
    pub column: usize,
    pub row: usize,
    pub columns: usize,
    pub rows: usize,
}

pub struct Blocks<'a> {
    size: Size,
    samples: Samples,
    compression: Compression,
    is_lerc: bool,
    predictor: Predictor,
    /// Of one block, with any padding beyond the image.
    columns: usize,
    rows: usize,
    row_bytes: usize,
    /// Bands to a block: all of them, or one where each has a plane of its own.
    stride: usize,
    blocks_per_plane: usize,
    /// By planes, then rows. Empty where a sparse file leaves a block out.
    data: Vec<&'a [u8]>,
}

impl<'a> Blocks<'a> {
    pub fn read(
        directory: &mut Directory<impl Read + Seek>,
        file: &'a [u8],
        size: Size,
        samples: Samples,
    ) -> Result<Self, Error> {
        let (compression, is_lerc) = Compression::read(directory)?;
        let predictor = directory.integer(Tag::Predictor)?.filter(|_| compression.takes_predictor() && !is_lerc);
        let predictor = samples.predictor(predictor.unwrap_or(1))?;
        if directory.integer(Tag::FillOrder)? == Some(2) {
            return Err(Error::Unsupported("bytes with their bits reversed".to_owned()));
        }
        let stride = if directory.integer(Tag::PlanarConfiguration)? == Some(2) { 1 } else { samples.bands };

        let (image_columns, image_rows) = (u64::from(size.columns()), u64::from(size.rows()));
        let (columns, rows) = if directory.has(Tag::TileWidth) {
            (directory.required(Tag::TileWidth)?, directory.required(Tag::TileLength)?)
        } else {
            (image_columns, directory.integer(Tag::RowsPerStrip)?.unwrap_or(image_rows).min(image_rows))
        };
        if columns.min(rows) == 0 {
            return Err(Error::Corrupt("its strips or tiles have no size".to_owned()));
        }
        let blocks_per_plane = (image_columns.div_ceil(columns) * image_rows.div_ceil(rows)) as usize;
        let row_bytes = (u128::from(columns) * stride as u128 * u128::from(samples.bits)).div_ceil(8);
        let block_bytes = row_bytes.saturating_mul(rows.into());
        if block_bytes > MAX_BLOCK_BYTES || block_bytes * blocks_per_plane as u128 > MAX_PLANE_BYTES {
            return Err(Error::Limit("its unpacked size, at over 4 GiB a block or 16 GiB in all,".to_owned()));
        }

        let planes = samples.bands / stride;
        let data = locate(directory, file, blocks_per_plane * planes)?;
        let (columns, rows, row_bytes) = (columns as usize, rows as usize, row_bytes as usize);
        Ok(Self {
            size,
            samples,
            compression,
            is_lerc,
            predictor,
            columns,
            rows,
            row_bytes,
            stride,
            blocks_per_plane,
            data,
        })
    }

    pub fn areas(&self) -> impl Iterator<Item = Area> {
        let (image_columns, image_rows) = (self.size.columns() as usize, self.size.rows() as usize);
        let across = image_columns.div_ceil(self.columns);
        (0..self.blocks_per_plane).map(move |index| {
            let (column, row) = (index % across * self.columns, index / across * self.rows);
            let (columns, rows) = (self.columns.min(image_columns - column), self.rows.min(image_rows - row));
            Area { index, column, row, columns, rows }
        })
    }

    /// Decompresses the first `bands` of an area.
    pub fn unpack(&self, area: Area, bands: usize) -> Result<Block<'_>, Error> {
        let planes = (0..bands.div_ceil(self.stride)).map(|plane| {
            let data = self.data[plane * self.blocks_per_plane + area.index];
            (!data.is_empty()).then(|| self.decompress(data, area.rows)).transpose()
        });
        Ok(Block { blocks: self, columns: area.columns, planes: planes.collect::<Result<_, _>>()? })
    }

    /// At least `rows` of a block. Its padding below the image is optional.
    fn decompress(&self, data: &'a [u8], rows: usize) -> Result<Cow<'a, [u8]>, Error> {
        let (needed, whole) = (rows * self.row_bytes, self.rows * self.row_bytes);
        let bytes = if self.is_lerc {
            let blob = self.compression.decompress(data, lerc::max_length(whole))?;
            // Its samples, their bytes as those grow, and its mask.
            memory::check_available(4 * whole)?;
            Cow::Owned(lerc::decompress(&blob, self.columns, self.rows, self.stride, self.samples)?)
        } else if self.compression == Compression::Lzw {
            self.compression.decompress(data, needed)?
        } else {
            // A checksum comes after the padding.
            self.compression.decompress(data, whole)?
        };
        if bytes.len() < needed {
            return Err(Error::Truncated(format!("a strip or tile holds {} of its {needed} bytes", bytes.len())));
        }
        Ok(bytes)
    }
}

/// The bytes of each of `count` blocks, so that a file cut short is refused before any is unpacked.
fn locate<'a>(
    directory: &mut Directory<impl Read + Seek>,
    file: &'a [u8],
    count: usize,
) -> Result<Vec<&'a [u8]>, Error> {
    let (offsets, lengths) = if directory.has(Tag::TileOffsets) {
        (directory.integers(Tag::TileOffsets)?, directory.integers(Tag::TileByteCounts)?)
    } else {
        (directory.integers(Tag::StripOffsets)?, directory.integers(Tag::StripByteCounts)?)
    };
    let listed = offsets.len().min(lengths.len());
    if listed < count {
        return Err(Error::Truncated(format!("it lists {listed} of its {count} strips or tiles")));
    }
    let block = |(offset, length): (u64, u64)| match offset.checked_add(length) {
        Some(end) if end > file.len() as u64 => Err(Error::ends_in("pixels")),
        // A block that was left out has neither.
        Some(end) if (offset == 0) == (length == 0) => Ok(&file[offset as usize..end as usize]),
        _ => Err(Error::Corrupt(format!("a strip or tile has {length} bytes at offset {offset}"))),
    };
    offsets.into_iter().zip(lengths).take(count).map(block).collect()
}

/// The decompressed bytes of an area.
pub struct Block<'a> {
    blocks: &'a Blocks<'a>,
    columns: usize,
    planes: Vec<Option<Cow<'a, [u8]>>>,
}

impl Block<'_> {
    /// Gives the bits of each sample of each band, or false if the block was left out. A plane left out is zero.
    pub fn read_row(&self, row: usize, bands: &mut [Vec<u64>]) -> bool {
        let Blocks { samples, predictor, row_bytes, stride, .. } = *self.blocks;
        for (band, out) in bands.iter_mut().enumerate() {
            out.clear();
            out.resize(self.columns, 0);
            if let Some(plane) = &self.planes[band / stride] {
                samples.unpack(&plane[row * row_bytes..][..row_bytes], predictor, band % stride, stride, out);
            }
        }
        self.planes.iter().any(Option::is_some)
    }
}
