//! One tile's file, which is named by the hash of its content and never changes.
//!
//! It is `GTIL`, and two little-endian words: the format's version, and the bytes in one value. A zlib stream follows.
//! That holds the first byte of every value, then the second, and so on, each as its difference from the byte before.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use geodesic_blob::Digest;
use geodesic_terrain::HeightTile;

pub const EXTENSION: &str = "tile";
const MAGIC: &[u8; 4] = b"GTIL";
const VERSION: u32 = 1;
/// The hexadecimal digits of the hash with which a name starts.
const DIGITS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TileFault {
    #[error("is missing")]
    Missing,
    #[error("is damaged")]
    Damaged,
    #[error("has format version {0}, and this release reads only up to {VERSION}")]
    Version(u32),
    #[error("is a Git LFS pointer; run `git lfs pull`")]
    LfsPointer,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the tile file \"{path}\" {fault}")]
pub struct TileError {
    pub path: String,
    pub fault: TileFault,
}

/// Without the extension.
pub fn name_of(content: &[u8]) -> String {
    Digest::of(content).to_string()[..DIGITS].into()
}

/// Whether a name from a scene can be a tile's, and so cannot lead out of its folder.
pub fn is_name(name: &str) -> bool {
    name.len() >= DIGITS && name.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

pub fn encode(content: &[u8]) -> Vec<u8> {
    let width = if content.len() == HeightTile::BYTES { size_of::<f32>() } else { 1 };
    let mut before = 0;
    let planes = (0..width).flat_map(|plane| content.iter().skip(plane).step_by(width));
    let differences: Vec<u8> = planes.map(|&byte| byte.wrapping_sub(std::mem::replace(&mut before, byte))).collect();
    let mut encoder =
        ZlibEncoder::new([*MAGIC, VERSION.to_le_bytes(), (width as u32).to_le_bytes()].concat(), Compression::fast());
    encoder.write_all(&differences).and_then(|()| encoder.finish()).expect("a vector takes all that is written to it")
}

pub fn read(name: &str, file: &[u8]) -> Result<Vec<u8>, TileFault> {
    if file.starts_with(b"version https://git-lfs") {
        return Err(TileFault::LfsPointer);
    }
    let (header, stream) =
        file.strip_prefix(MAGIC).and_then(|rest| rest.split_at_checked(8)).ok_or(TileFault::Damaged)?;
    let [version, width] = [0, 1].map(|word| u32::from_le_bytes(header.as_chunks().0[word]));
    if version != VERSION {
        return Err(TileFault::Version(version));
    }
    let mut differences = Vec::new();
    let limit = HeightTile::BYTES as u64 + 1;
    ZlibDecoder::new(stream).take(limit).read_to_end(&mut differences).map_err(|_| TileFault::Damaged)?;
    let (length, width, mut byte) = (differences.len(), width.clamp(1, 8) as usize, 0u8);
    let mut content = vec![0; length];
    for (place, difference) in (0..width).flat_map(|plane| (plane..length).step_by(width)).zip(differences) {
        byte = byte.wrapping_add(difference);
        content[place] = byte;
    }
    if name.starts_with(&name_of(&content)) { Ok(content) } else { Err(TileFault::Damaged) }
}
