//! Heights and walkability as the bytes that a scene embeds, for those that come from no file or recipe.
//!
//! Little-endian: a tag of four bytes, a version, the columns, the rows, and the rest. For heights that is the cell
//! size and the samples, as 32-bit floats; for walkability, a byte a cell.

use std::borrow::Cow;

use geodesic_blob::memory::{self, OutOfMemory};
use geodesic_blob::{Blob, BlobCache};
use geodesic_heightfile::Size;
use glam::{UVec2, Vec2};

use crate::{Heightmap, Walkability, WalkabilityError};

const HEIGHTS: &[u8; 4] = b"GHTS";
const WALKABILITY: &[u8; 4] = b"GWLK";
const VERSION: u32 = 1;
/// The bytes before the samples.
const HEIGHTS_START: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("they have format version {0}, and this release reads only up to {VERSION}")]
    Version(u32),
    #[error("they are truncated or damaged")]
    Damaged,
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
}

/// The bytes that [`write_heights`] fills.
pub fn heights_length(heights: &Heightmap) -> usize {
    HEIGHTS_START + heights.sample_bytes()
}

pub fn write_heights(heights: &Heightmap, out: &mut [u8]) {
    let (start, samples) = out.split_at_mut(HEIGHTS_START);
    start.copy_from_slice(&[&header(HEIGHTS, heights.size()), bytemuck::bytes_of(&heights.cell_size())].concat());
    heights.write_samples(samples);
}

pub fn heights_from_bytes(cache: &BlobCache, bytes: &[u8]) -> Result<Blob<Heightmap>, Error> {
    let (columns, rows, rest) = split(HEIGHTS, bytes)?;
    let (words, []) = rest.as_chunks::<4>() else { return Err(Error::Damaged) };
    let floats: Cow<[f32]> = match bytemuck::try_cast_slice(rest) {
        Ok(aligned) => Cow::Borrowed(aligned),
        Err(_) => {
            memory::check_available(rest.len()).map(|()| words.iter().copied().map(f32::from_le_bytes).collect())?
        }
    };
    let (cell_size, samples) = floats.split_first_chunk().ok_or(Error::Damaged)?;
    let cell_size = Some(Vec2::from(*cell_size)).filter(|size| size.is_finite() && size.min_element() > 0.0);
    let (size, cell_size) = Size::new(columns, rows).ok().zip(cell_size).ok_or(Error::Damaged)?;
    Heightmap::from_samples(cache, size, cell_size, samples).map_err(|error| match error {
        crate::Error::OutOfMemory(cause) => cause.into(),
        _ => Error::Damaged,
    })
}

/// The grid, without its paint.
pub fn walkability_to_bytes(walkability: &Walkability) -> Result<Vec<u8>, OutOfMemory> {
    let Some((size, cells)) = walkability.grid() else { return Ok(Vec::new()) };
    memory::check_available(cells.len())?;
    Ok([&header(WALKABILITY, size), cells.as_slice()].concat())
}

pub fn walkability_from_bytes(cache: &BlobCache, bytes: &[u8]) -> Result<Walkability, Error> {
    let (columns, rows, cells) = split(WALKABILITY, bytes)?;
    Walkability::new(cache, columns, rows, cells).map_err(|error| match error {
        WalkabilityError::OutOfMemory(cause) => cause.into(),
        _ => Error::Damaged,
    })
}

fn header(tag: &[u8; 4], size: UVec2) -> [u8; 16] {
    bytemuck::cast([u32::from_le_bytes(*tag), VERSION, size.x, size.y])
}

fn split<'a>(tag: &[u8; 4], bytes: &'a [u8]) -> Result<(i64, i64, &'a [u8]), Error> {
    let (header, rest) = bytes.strip_prefix(tag).and_then(<[u8]>::split_first_chunk::<12>).ok_or(Error::Damaged)?;
    let [version, columns, rows]: [u32; 3] = bytemuck::cast(*header);
    if version == VERSION { Ok((columns.into(), rows.into(), rest)) } else { Err(Error::Version(version)) }
}
