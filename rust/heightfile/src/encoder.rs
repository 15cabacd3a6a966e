//! Writes height files.

use std::io::{Seek, Write};

use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};
use tiff::encoder::colortype::Gray32Float;
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder};
use tiff::tags::Tag;

use crate::Grid;

/// A projected system with no name, whose unit is the metre, and in which a sample is a point.
const GEO_KEYS: [u16; 20] = [1, 1, 0, 4, 1024, 0, 1, 1, 1025, 0, 1, 2, 3072, 0, 1, 32767, 3076, 0, 1, 9001];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputFormat {
    Exr,
    GeoTiff,
    Png,
    Raw16,
    Raw32,
}

#[derive(Debug, thiserror::Error)]
pub enum EncodeError {
    #[error("its extension must be .exr, .tif, .tiff, .png, .r16, .raw or .r32")]
    Extension,
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Exr(#[from] exr::error::Error),
    #[error(transparent)]
    Png(#[from] png::EncodingError),
    #[error(transparent)]
    Tiff(#[from] tiff::TiffError),
}

impl OutputFormat {
    pub fn of_extension(extension: &str) -> Result<Self, EncodeError> {
        match extension.to_ascii_lowercase().as_str() {
            "exr" => Ok(Self::Exr),
            "tif" | "tiff" => Ok(Self::GeoTiff),
            "png" => Ok(Self::Png),
            "r16" | "raw" => Ok(Self::Raw16),
            "r32" => Ok(Self::Raw32),
            _ => Err(EncodeError::Extension),
        }
    }

    /// Whether it keeps every number and hole. The others spread the range of heights over 16 bits.
    pub fn is_exact(self) -> bool {
        !matches!(self, Self::Png | Self::Raw16)
    }

    pub fn write(self, grid: &Grid, mut out: impl Write + Seek) -> Result<(), EncodeError> {
        let (columns, rows) = (grid.size.columns(), grid.size.rows());
        match self {
            Self::Exr => {
                let sample = |Vec2(column, row): Vec2<usize>| (grid.samples[row * columns as usize + column],);
                let channels = SpecificChannels::build().with_channel("Y").with_pixel_fn(sample);
                let encoding = exr::prelude::Encoding::SMALL_LOSSLESS;
                Image::from_encoded_channels((columns as usize, rows as usize), encoding, channels)
                    .write()
                    .to_unbuffered(&mut out)?;
            }
            Self::GeoTiff => {
                let [across, down] = grid.cell_size.unwrap_or([1.0; 2]).map(f64::from);
                let mut file = TiffEncoder::new(&mut out)?.with_compression(Compression::Deflate(DeflateLevel::Fast));
                let mut image = file.new_image::<Gray32Float>(columns, rows)?;
                let tags = image.encoder();
                tags.write_tag(Tag::ModelPixelScaleTag, &[across, down, 0.0][..])?;
                tags.write_tag(Tag::ModelTiepointTag, &[0.0f64; 6][..])?;
                tags.write_tag(Tag::GeoKeyDirectoryTag, &GEO_KEYS[..])?;
                tags.write_tag(Tag::GdalNodata, "nan")?;
                image.write_data(&grid.samples)?;
            }
            Self::Png => {
                let mut encoder = png::Encoder::new(&mut out, columns, rows);
                encoder.set_color(png::ColorType::Grayscale);
                encoder.set_depth(png::BitDepth::Sixteen);
                let mut writer = encoder.write_header()?;
                writer.write_image_data(&scaled(&grid.samples).flat_map(u16::to_be_bytes).collect::<Vec<_>>())?;
                writer.finish()?;
            }
            Self::Raw16 => out.write_all(&scaled(&grid.samples).flat_map(u16::to_le_bytes).collect::<Vec<_>>())?,
            Self::Raw32 => out.write_all(bytemuck::cast_slice(&grid.samples))?,
        }
        Ok(out.flush()?)
    }
}

/// From 0 for the lowest to 65535 for the highest. A hole is 0, and so is level ground.
fn scaled(samples: &[f32]) -> impl Iterator<Item = u16> {
    let [min, max] = [f32::min, f32::max].map(|pick| f64::from(samples.iter().copied().fold(f32::NAN, pick)));
    samples.iter().map(move |&sample| ((f64::from(sample) - min) / (max - min) * 65535.0).round() as u16)
}
