//! TIFF, BigTIFF and GeoTIFF.
//!
//! The container is read here rather than by the `tiff` crate, which takes a file for a picture: it inverts
//! WhiteIsZero, refuses palettes and sparse tiles, and needs a C compiler for Zstandard.

mod blocks;
mod compression;
mod directory;
mod georeference;
mod lerc;
mod samples;
mod values;

use std::io::{Cursor, Read, Seek};

use self::blocks::Blocks;
use self::directory::{Directory, Tag};
use self::samples::Samples;
use self::values::Values;
use crate::grid::HOLE;
use crate::{Encoding, Error, Grid, Size};

/// What the first tags say of the full-resolution image.
struct Image {
    size: Size,
    samples: Samples,
    /// How many bands go into a height: 1, or red, green, blue and perhaps alpha.
    bands_used: usize,
}

impl Image {
    fn read(directory: &mut Directory<impl Read + Seek>, encoding: Encoding) -> Result<Self, Error> {
        let mut side = |tag| directory.required(tag).map(|side| i64::try_from(side).unwrap_or(i64::MAX));
        let size = Size::new(side(Tag::ImageWidth)?, side(Tag::ImageLength)?)?;
        let samples = Samples::read(directory)?;
        // Under any other interpretation, the stored numbers are the heights however a viewer would colour them.
        const Y_CB_CR: u64 = 6;
        if directory.integer(Tag::PhotometricInterpretation)? == Some(Y_CB_CR) {
            return Err(Error::Unsupported("YCbCr colour".to_owned()));
        }
        let bands_used = if encoding == Encoding::Plain {
            1
        } else if samples.bands >= 3 && samples.are_bytes() {
            let has_alpha = samples.bands > 3 && matches!(directory.integer(Tag::ExtraSamples)?, Some(1 | 2));
            3 + usize::from(has_alpha)
        } else {
            return Err(encoding.cannot_apply_to(format!("a {}-band, {}-bit TIFF", samples.bands, samples.bits)));
        };
        Ok(Self { size, samples, bands_used })
    }
}

pub fn inspect(file: impl Read + Seek, length: u64, encoding: Encoding) -> Result<Size, Error> {
    Ok(Image::read(&mut Directory::open(file, length)?, encoding)?.size)
}

pub fn decode(bytes: &[u8], encoding: Encoding) -> Result<Grid, Error> {
    let mut directory = Directory::open(Cursor::new(bytes), bytes.len() as u64)?;
    let Image { size, samples, bands_used } = Image::read(&mut directory, encoding)?;
    let blocks = Blocks::read(&mut directory, bytes, size, samples)?;
    let values = Values::read(&mut directory, samples)?;
    let cell_size = georeference::cell_size(&mut directory, size)?;

    let mut grid = Grid::zeroed(size)?;
    let mut bands = vec![Vec::new(); bands_used];
    for area in blocks.areas() {
        let block = blocks.unpack(area, bands_used)?;
        for row in 0..area.rows {
            let heights = grid.span_mut(area.column, area.row + row, area.columns);
            if !block.read_row(row, &mut bands) {
                heights.fill(if encoding == Encoding::Plain { values.unwritten() } else { HOLE });
            } else if let [red, green, blue, rest @ ..] = bands.as_slice() {
                for (column, height) in heights.iter_mut().enumerate() {
                    let colour = [red[column], green[column], blue[column]];
                    let is_hole = rest.first().is_some_and(|alpha| alpha[column] == 0)
                        || colour.iter().all(|&band| values.is_no_data(band as f64));
                    *height = if is_hole { HOLE } else { encoding.height(colour.map(|band| band as u8)) };
                }
            } else {
                for (height, &bits) in heights.iter_mut().zip(&bands[0]) {
                    *height = values.height(samples.value(bits));
                }
            }
        }
    }
    Ok(grid.with_cell_size(cell_size))
}
