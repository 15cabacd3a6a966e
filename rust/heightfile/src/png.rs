//! PNG images, a row at a time.

use std::io::{BufRead, Cursor, Seek};

use png::{BitDepth, ColorType, DecodingError, InterlaceInfo, Transformations};

use crate::grid::{HOLE, mask_holes};
use crate::{Encoding, Error, Grid, Size};

/// No deflate stream expands by more.
const MAX_INFLATION: u64 = 1032;

fn convert_error(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(error) => error.into(),
        DecodingError::LimitsExceeded => Error::Limit("the size of its metadata".to_owned()),
        error => Error::Corrupt(error.to_string()),
    }
}

fn read_size(decoder: &mut png::Decoder<impl BufRead + Seek>, encoding: Encoding) -> Result<Size, Error> {
    let info = decoder.read_header_info().map_err(convert_error)?;
    let size = Size::new(info.width.into(), info.height.into())?;
    match (encoding, info.color_type, info.bit_depth) {
        (Encoding::Plain, ..) => Ok(size),
        (_, ColorType::Grayscale | ColorType::GrayscaleAlpha, _) => Err(encoding.cannot_apply_to("a grey PNG")),
        (_, _, BitDepth::Sixteen) => Err(encoding.cannot_apply_to("a 16-bit PNG")),
        _ => Ok(size),
    }
}

pub fn inspect(file: impl BufRead + Seek, encoding: Encoding) -> Result<Size, Error> {
    read_size(&mut png::Decoder::new(file), encoding)
}

/// In a map, which has a world file, a transparent pixel is a hole. In other pictures alpha may hold anything.
pub fn decode(bytes: &[u8], encoding: Encoding, is_map: bool) -> Result<Grid, Error> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    // Looks up palettes, turns tRNS into alpha, and stretches 1, 2 and 4 bits to 8 without changing their fractions.
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let size = read_size(&mut decoder, encoding)?;
    let mut reader = decoder.read_info().map_err(convert_error)?;
    let (columns, rows) = (size.columns() as usize, size.rows() as usize);
    if size.count() as u64 * reader.info().bits_per_pixel() as u64 / 8 > bytes.len() as u64 * MAX_INFLATION {
        return Err(Error::Truncated(format!("{} bytes cannot hold {columns}×{rows} pixels", bytes.len())));
    }
    if reader.info().frame_control.is_some_and(|frame| (frame.width, frame.height) != reader.info().size()) {
        return Err(Error::Corrupt("its first frame does not fill the image".to_owned()));
    }

    let (colour, depth) = reader.output_color_type();
    let mut grid = Grid::zeroed(size)?;
    let mut heights = Vec::new();
    let mut next_row = 0;
    while let Some(row) = reader.next_interlaced_row().map_err(convert_error)? {
        heights.clear();
        convert(row.data(), colour.samples(), depth, encoding, &mut heights);
        if is_map && matches!(colour, ColorType::GrayscaleAlpha | ColorType::Rgba) {
            let width = depth as usize / 8;
            let pixels = row.data().chunks_exact(width * colour.samples());
            mask_holes(&mut heights, pixels.map(|pixel| pixel[pixel.len() - width..].iter().any(|&byte| byte != 0)));
        }
        if let InterlaceInfo::Adam7(pass) = row.interlace() {
            let (image, line) = (bytemuck::cast_slice_mut(&mut grid.samples), bytemuck::cast_slice(&heights));
            png::expand_interlaced_row(image, columns * size_of::<f32>(), line, pass, 32);
        } else {
            grid.span_mut(0, next_row, columns).copy_from_slice(&heights);
            next_row += 1;
        }
    }
    reader.finish().map_err(convert_error)?;
    Ok(grid)
}

fn convert(row: &[u8], channels: usize, depth: BitDepth, encoding: Encoding, heights: &mut Vec<f32>) {
    if depth == BitDepth::Sixteen {
        let pixels = row.chunks_exact(2 * channels);
        heights.extend(pixels.map(|pixel| f32::from(u16::from_be_bytes([pixel[0], pixel[1]])) / 65535.0));
    } else if encoding == Encoding::Plain {
        heights.extend(row.chunks_exact(channels).map(|pixel| f32::from(pixel[0]) / 255.0));
    } else {
        heights.extend(row.chunks_exact(channels).map(|pixel| match pixel {
            [_, _, _, 0] => HOLE,
            _ => encoding.height([pixel[0], pixel[1], pixel[2]]),
        }));
    }
}
