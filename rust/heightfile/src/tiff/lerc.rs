//! Esri's Limited Error Raster Compression, which knows the type and shape of a block's samples.

use lerc_core::PixelData;

use super::samples::Samples;
use crate::Error;

/// A bound on the encoded length of `bytes` of samples, with the header and the mask.
pub fn max_length(bytes: usize) -> usize {
    2 * bytes + 4096
}

/// The samples of a block of `columns` by at most `rows`, with `bands` interleaved.
pub fn decompress(blob: &[u8], columns: usize, rows: usize, bands: usize, samples: Samples) -> Result<Vec<u8>, Error> {
    let damaged = |error| Error::Corrupt(format!("its compressed data is damaged ({error})"));
    // The older version has no checksum, and no TIFF writer uses it.
    if !blob.starts_with(b"Lerc2 ") {
        return Err(Error::Corrupt("a strip or tile is not LERC data".to_owned()));
    }
    let info = lerc_reader::inspect_first(blob).map_err(damaged)?;
    let bits = info.data_type.byte_len() * 8;
    if info.width as usize != columns || info.height as usize > rows || bits != samples.bits as usize {
        return Err(Error::Corrupt("its LERC data does not match its tags".to_owned()));
    }
    if info.depth as usize != bands {
        return Err(Error::Unsupported("LERC with alpha or with a mask for each band".to_owned()));
    }

    let decoded = lerc_reader::decode_first(blob).map_err(damaged)?;
    // libtiff applies the file's byte order to the decoded bytes of a little-endian machine.
    let mut bytes = match &decoded.pixels {
        PixelData::I8(values) => flatten(values, i8::to_le_bytes),
        PixelData::U8(values) => flatten(values, u8::to_le_bytes),
        PixelData::I16(values) => flatten(values, i16::to_le_bytes),
        PixelData::U16(values) => flatten(values, u16::to_le_bytes),
        PixelData::I32(values) => flatten(values, i32::to_le_bytes),
        PixelData::U32(values) => flatten(values, u32::to_le_bytes),
        PixelData::F32(values) => flatten(values, f32::to_le_bytes),
        PixelData::F64(values) => flatten(values, f64::to_le_bytes),
    };
    let pixels = bytes.chunks_exact_mut(bands * bits / 8).zip(decoded.mask.unwrap_or_default());
    for (pixel, _) in pixels.filter(|&(_, is_valid)| is_valid == 0) {
        if samples.rounding().is_none() {
            return Err(Error::Unsupported("LERC with a mask over integers".to_owned()));
        }
        // NaN, in either width and either byte order.
        pixel.fill(0xff);
    }
    Ok(bytes)
}

fn flatten<T: Copy, const N: usize>(values: &[T], bytes: impl Fn(T) -> [u8; N]) -> Vec<u8> {
    values.iter().flat_map(|&value| bytes(value)).collect()
}
