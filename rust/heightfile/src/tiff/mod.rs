//! TIFF, BigTIFF and GeoTIFF.
//!
//! The container is read here rather than by the `tiff` crate, which takes a file for a picture: it inverts
//! WhiteIsZero, refuses palettes and sparse tiles, and needs a C compiler for Zstandard.

mod blocks;
mod compression;
mod directory;
mod georeference;
mod lerc;
pub mod mask;
mod samples;
mod values;

use std::io::{Cursor, Read, Seek};

use self::blocks::Blocks;
use self::directory::{Directory, Tag};
use self::georeference::Keys;
use self::samples::Samples;
use self::values::Values;
use crate::georeference::Georeference;
use crate::grid::{HOLE, mask_holes};
use crate::{Encoding, Error, Grid, Header, Size};

/// What the first tags say of the full-resolution image.
struct Image {
    size: Size,
    samples: Samples,
    /// How many bands must be read: 1, or red, green and blue, and any up to alpha.
    bands_used: usize,
    /// The last of those is alpha.
    has_alpha: bool,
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
        let colours = if encoding == Encoding::Plain {
            1
        } else if samples.bands >= 3 && samples.are_bytes() {
            3
        } else {
            return Err(encoding.cannot_apply_to(format!("a {}-band, {}-bit TIFF", samples.bands, samples.bits)));
        };
        // The tag describes the last bands.
        let extras = directory.integers(Tag::ExtraSamples)?;
        let from_end = extras.iter().rev().position(|kind| matches!(kind, 1 | 2));
        let up_to_alpha = from_end.and_then(|after| samples.bands.checked_sub(after)).filter(|&bands| bands > colours);
        Ok(Self { size, samples, bands_used: up_to_alpha.unwrap_or(colours), has_alpha: up_to_alpha.is_some() })
    }
}

pub fn inspect(file: impl Read + Seek, length: u64, encoding: Encoding) -> Result<(Header, Georeference), Error> {
    let mut directory = Directory::open(file, length)?;
    let size = Image::read(&mut directory, encoding)?.size;
    Ok((Header::new(size, None), Keys::read(&mut directory)?.georeference(&mut directory)?))
}

/// The grid is as it is stored.
pub fn decode(bytes: &[u8], encoding: Encoding) -> Result<(Grid, Georeference), Error> {
    let mut directory = Directory::open(Cursor::new(bytes), bytes.len() as u64)?;
    let Image { size, samples, bands_used, has_alpha } = Image::read(&mut directory, encoding)?;
    let blocks = Blocks::read(&mut directory, bytes, size, samples)?;
    let keys = Keys::read(&mut directory)?;
    let values = Values::read(&mut directory, samples, keys.has_vertical_system())?;
    let mut georeference = keys.georeference(&mut directory)?;
    // The band's own unit comes first, but only a vertical system says which way it points.
    let of_system = georeference.crs.metres_per_height;
    georeference.crs.metres_per_height =
        values.unit.map(|metres| metres.copysign(of_system.unwrap_or(1.0))).or(of_system);

    let mut grid = Grid::zeroed(size)?;
    let mut bands = vec![Vec::new(); bands_used];
    for area in blocks.areas() {
        let block = blocks.unpack(area, bands_used)?;
        for row in 0..area.rows {
            let heights = grid.span_mut(area.column, area.row + row, area.columns);
            if !block.read_row(row, &mut bands) {
                heights.fill(if encoding == Encoding::Plain { values.unwritten() } else { HOLE });
            } else if encoding == Encoding::Plain {
                for (height, &bits) in heights.iter_mut().zip(&bands[0]) {
                    *height = values.height(samples.value(bits));
                }
            } else {
                for (column, height) in heights.iter_mut().enumerate() {
                    let colour = [0, 1, 2].map(|band| bands[band][column]);
                    let is_hole = colour.iter().all(|&band| values.is_no_data(band as f64));
                    *height = if is_hole { HOLE } else { encoding.height(colour.map(|band| band as u8)) };
                }
            }
            if has_alpha {
                mask_holes(heights, bands[bands_used - 1].iter().map(|&bits| samples.value(bits) != 0.0));
            }
        }
    }
    mask::apply_internal(bytes, &mut grid)?;
    Ok((grid, georeference))
}
