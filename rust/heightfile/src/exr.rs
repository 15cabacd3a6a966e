//! OpenEXR images: one channel of one part, a block at a time.

use std::collections::BTreeSet;
use std::io::Read;

use exr::block::UncompressedBlock;
use exr::block::chunk::{Chunk, CompressedBlock};
use exr::compression::Compression;
use exr::math::Vec2;
use exr::meta::MetaData;
use exr::meta::attribute::SampleType;
use exr::meta::header::Header;
use exr::prelude::f16;
use geodesic_blob::memory;

use crate::grid::height;
use crate::{Error, Grid, Size};

/// A block is unpacked whole, with every channel. This allows the largest map as one tile of floats.
const MAX_BLOCK_BYTES: u64 = Size::MAX_SAMPLES as u64 * 4;
/// The most that the library's codecs hold at once.
const COPIES_OF_A_BLOCK: usize = 4;

fn block_bytes(header: &Header, size: Size) -> u64 {
    let block = header.max_block_pixel_size();
    let pixels = block.width().min(size.columns() as usize) * block.height().min(size.rows() as usize);
    pixels as u64 * header.channels.bytes_per_pixel as u64
}

/// The library tells these cases apart only by its words.
fn convert_error(error: exr::error::Error) -> Error {
    use exr::error::Error::{Invalid, Io, NotSupported};
    let unknown_compression =
        || Error::Unsupported("HTJ2K, Zstandard or another recent compression; save it with ZIP or PIZ".to_owned());
    match error {
        Io(error) => error.into(),
        Invalid(what) if what == "reference to missing bytes" => Error::ends_in("data"),
        Invalid(what) if what.ends_with("compression attribute") => unknown_compression(),
        NotSupported(what) if what.contains("compression method") => unknown_compression(),
        NotSupported(what) => Error::Unsupported(what.into_owned()),
        Invalid(what) => Error::Corrupt(format!("invalid EXR data ({what})")),
        error => Error::Corrupt(error.to_string()),
    }
}

/// What a channel's name says that it holds, from the likeliest to be heights.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Brightness,
    Height,
    Depth,
    Unknown,
    Alpha,
}

/// Lower is better. `names` are those of the whole part, in lower case.
fn rank(name: &str, names: &BTreeSet<&String>, part: usize) -> impl Ord + use<> {
    let (layer, channel) = name.rsplit_once('.').unwrap_or(("", name));
    let is_vector = || !layer.is_empty() && names.contains(&format!("{layer}.x"));
    let role = match channel {
        "y" | "z" if is_vector() => Role::Unknown,
        "y" | "r" | "red" => Role::Brightness,
        "height" | "elevation" => Role::Height,
        "z" => Role::Depth,
        "a" | "alpha" => Role::Alpha,
        _ => Role::Unknown,
    };
    // Blender's picture is the pass named Combined, which need not come first.
    let is_side_pass = !layer.ends_with("combined") && !layer.ends_with("height");
    (role, !layer.is_empty(), is_side_pass, part, channel != "y")
}

/// The headers, and where in them the heights are.
struct Source {
    meta: MetaData,
    part: usize,
    channel: usize,
    size: Size,
}

impl Source {
    fn read(file: impl Read) -> Result<Self, Error> {
        let meta = MetaData::read_from_buffered(file, false).map_err(convert_error)?;
        let mut candidates = Vec::new();
        for (part, header) in meta.headers.iter().enumerate() {
            let channels = header.channels.list.iter();
            let names: Vec<String> = channels.map(|channel| channel.name.to_string().to_lowercase()).collect();
            let siblings = names.iter().collect();
            let ranks = names.iter().map(|name| (header.deep, rank(name, &siblings, part)));
            candidates.extend(ranks.enumerate().map(|(channel, rank)| (rank, part, channel)));
        }
        let (_, part, channel) =
            candidates.into_iter().min().ok_or_else(|| Error::Corrupt("it has no channels".to_owned()))?;

        let header = &meta.headers[part];
        let size = Size::new(header.layer_size.width() as i64, header.layer_size.height() as i64)?;
        if header.deep {
            return Err(Error::Unsupported("deep pixels".to_owned()));
        }
        if header.channels.list.iter().any(|channel| channel.sampling != Vec2(1, 1)) {
            return Err(Error::Unsupported("subsampled channels".to_owned()));
        }
        header.validate(meta.headers.len() > 1, &mut false, false).map_err(convert_error)?;
        if block_bytes(header, size) > MAX_BLOCK_BYTES {
            return Err(Error::Limit("the size of its blocks, at over 1 GiB each,".to_owned()));
        }
        Ok(Self { meta, part, channel, size })
    }

    fn header(&self) -> &Header {
        &self.meta.headers[self.part]
    }

    /// The file from each block of this part on. `tables` is what follows the headers.
    fn chunks<'a>(&self, bytes: &'a [u8], tables: &'a [u8]) -> Result<impl Iterator<Item = &'a [u8]>, Error> {
        let count = |headers: &[Header]| headers.iter().fold(0, |sum, header| header.chunk_count.saturating_add(sum));
        let offsets = tables.as_chunks().0.get(..count(&self.meta.headers)).ok_or_else(|| Error::ends_in("header"))?;
        // A writer that was interrupted leaves zeros.
        if !offsets.iter().all(|&offset| (1..bytes.len() as u64).contains(&u64::from_le_bytes(offset))) {
            return Err(Error::ends_in("pixels"));
        }
        let own = &offsets[count(&self.meta.headers[..self.part])..][..self.header().chunk_count];
        Ok(own.iter().map(move |&offset| &bytes[u64::from_le_bytes(offset) as usize..]))
    }

    /// The library allocates whatever a DWA block's counters claim, and a failed allocation cannot be caught.
    fn check_dwa_counters(&self, chunk: &Chunk) -> Result<(), Error> {
        let header = self.header();
        let data = match &chunk.compressed_block {
            _ if !matches!(header.compression, Compression::DWAA(_) | Compression::DWAB(_)) => return Ok(()),
            CompressedBlock::ScanLine(block) => &block.compressed_pixels_le,
            CompressedBlock::Tile(block) => &block.compressed_pixels_le,
            _ => return Ok(()),
        };
        let tile = header.get_block_data_indices(&chunk.compressed_block).map_err(convert_error)?;
        let Vec2(columns, rows) = header.get_absolute_block_pixel_coordinates(tile).map_err(convert_error)?.size;
        let is_stored_plain = data.len() == columns * rows * header.channels.bytes_per_pixel;
        // The transform pads to 8×8, and run-length coding can swell its input.
        let most = 2 * (columns + 8) * (rows + 8) * header.channels.bytes_per_pixel;
        let counters = data.as_chunks().0.get(..11);
        let fits = |&counter: &[u8; 8]| u64::from_le_bytes(counter) <= most as u64;
        if is_stored_plain || counters.is_some_and(|counters| counters.iter().all(fits)) {
            Ok(())
        } else {
            Err(Error::Corrupt("a block of DWA data has a damaged header".to_owned()))
        }
    }

    fn copy(&self, block: &UncompressedBlock, grid: &mut Grid) {
        let channels = &self.header().channels;
        for line in block.lines(channels).filter(|line| line.location.channel == self.channel) {
            let Vec2(column, row) = line.location.position;
            let heights = grid.span_mut(column, row, line.location.sample_count);
            match channels.list[self.channel].sample_type {
                SampleType::F16 => convert(line.value, heights, |sample| f16::from_ne_bytes(sample).to_f64()),
                SampleType::F32 => convert(line.value, heights, |sample| f32::from_ne_bytes(sample).into()),
                SampleType::U32 => convert(line.value, heights, |sample| u32::from_ne_bytes(sample).into()),
            }
        }
    }
}

fn convert<const N: usize>(line: &[u8], heights: &mut [f32], value: impl Fn([u8; N]) -> f64) {
    for (slot, &sample) in heights.iter_mut().zip(line.as_chunks().0) {
        *slot = height(value(sample));
    }
}

pub fn inspect(file: impl Read) -> Result<Size, Error> {
    Ok(Source::read(file)?.size)
}

pub fn decode(bytes: &[u8]) -> Result<Grid, Error> {
    let mut tables = bytes;
    let source = Source::read(&mut tables)?;
    let mut chunks = source.chunks(bytes, tables)?;
    let Vec2(block_columns, block_rows) = source.header().max_block_pixel_size();
    let misplaced = || Error::Corrupt("a block of pixels is missing or out of place".to_owned());

    // In whatever order the blocks were written, the table lists the largest level first, by rows from the top.
    let mut grid = Grid::zeroed(source.size)?;
    for row in (0..source.size.rows() as usize).step_by(block_rows) {
        for column in (0..source.size.columns() as usize).step_by(block_columns) {
            let chunk = Chunk::read(&mut chunks.next().ok_or_else(misplaced)?, &source.meta).map_err(convert_error)?;
            if chunk.layer_index != source.part {
                return Err(misplaced());
            }
            source.check_dwa_counters(&chunk)?;
            memory::check_available(COPIES_OF_A_BLOCK * block_bytes(source.header(), source.size) as usize)?;
            let block = UncompressedBlock::decompress_chunk(chunk, &source.meta, false).map_err(convert_error)?;
            if (block.index.level, block.index.pixel_position) != (Vec2(0, 0), Vec2(column, row)) {
                return Err(misplaced());
            }
            source.copy(&block, &mut grid);
        }
    }
    Ok(grid)
}
