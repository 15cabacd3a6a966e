//! 8-bit sRGB.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use glam::UVec2;

use crate::{EncodeError, check_size};

/// The last chunk of every PNG: its length, name and checksum.
const END: &[u8; 12] = b"\0\0\0\0IEND\xAE\x42\x60\x82";

pub fn encode_png(size: UVec2, codes: &[[u8; 3]]) -> Result<Vec<u8>, EncodeError> {
    encode(size, codes, png::ColorType::Rgb)
}

/// The colours must not be premultiplied.
pub fn encode_png_with_alpha(size: UVec2, codes: &[[u8; 4]]) -> Result<Vec<u8>, EncodeError> {
    encode(size, codes, png::ColorType::Rgba)
}

fn encode<const N: usize>(size: UVec2, codes: &[[u8; N]], color: png::ColorType) -> Result<Vec<u8>, EncodeError> {
    check_size(size, codes.len())?;
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.x, size.y);
    encoder.set_color(color);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    // Tighter compression takes longer than rendering the frame.
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(codes.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}

pub fn is_complete(mut file: File) -> bool {
    let mut end = [0; END.len()];
    file.seek(SeekFrom::End(-(END.len() as i64))).and_then(|_| file.read_exact(&mut end)).is_ok() && end == *END
}
