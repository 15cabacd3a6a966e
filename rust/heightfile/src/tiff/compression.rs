//! The codecs of strips and tiles.

use std::borrow::Cow;
use std::io::{self, Read, Seek};

use geodesic_blob::memory::{self, OutOfMemory};
use weezl::{BitOrder, LzwStatus};

use super::directory::{Directory, Tag};
use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Compression {
    None,
    Lzw,
    Deflate,
    PackBits,
    Zstandard,
}

impl Compression {
    /// The codec, and whether what it unpacks is LERC rather than samples.
    pub fn read(directory: &mut Directory<impl Read + Seek>) -> Result<(Self, bool), Error> {
        const LERC: u64 = 34887;
        match directory.integer(Tag::Compression)?.unwrap_or(1) {
            LERC => match directory.integers(Tag::LercParameters)?.get(1) {
                None | Some(0) => Ok((Self::None, true)),
                Some(1) => Ok((Self::Deflate, true)),
                Some(2) => Ok((Self::Zstandard, true)),
                Some(code) => Err(Error::Unsupported(format!("LERC inside compression of type {code}"))),
            },
            code => Ok((Self::from_code(code)?, false)),
        }
    }

    fn from_code(code: u64) -> Result<Self, Error> {
        let name = match code {
            1 => return Ok(Self::None),
            5 => return Ok(Self::Lzw),
            8 | 32946 => return Ok(Self::Deflate),
            32773 => return Ok(Self::PackBits),
            50000 | 34926 => return Ok(Self::Zstandard),
            2..=4 => "fax".to_owned(),
            6 | 7 => "JPEG".to_owned(),
            34712 | 33003 | 33005 => "JPEG 2000".to_owned(),
            34925 => "LZMA".to_owned(),
            50001 => "WebP".to_owned(),
            50002 | 52546 => "JPEG XL".to_owned(),
            _ => format!("type {code}"),
        };
        Err(Error::Unsupported(format!("{name} compression; save it with deflate, LZW or none")))
    }

    /// libtiff ignores the Predictor tag under the other codecs, so its files may carry one that was never applied.
    pub fn takes_predictor(self) -> bool {
        matches!(self, Self::Lzw | Self::Deflate | Self::Zstandard)
    }

    /// Stops soon after `limit` bytes. The output grows only as the data fills it, whatever the tags claim.
    pub fn decompress(self, data: &[u8], limit: usize) -> Result<Cow<'_, [u8]>, Error> {
        if self != Self::None {
            // A vector that grows may take twice what it holds.
            memory::check_available(limit.saturating_mul(2))?;
        }
        let decompressed = match self {
            Self::None => return Ok(Cow::Borrowed(data)),
            Self::Lzw => lzw(data, limit),
            Self::Deflate => read_limited(flate2::bufread::ZlibDecoder::new(data), limit),
            Self::PackBits => Ok(pack_bits(data, limit)),
            Self::Zstandard => zstandard(data, limit),
        };
        decompressed.map(Cow::Owned).map_err(|error| match error.kind() {
            io::ErrorKind::OutOfMemory => OutOfMemory(limit).into(),
            _ => Error::Corrupt(format!("its compressed data is damaged ({error})")),
        })
    }
}

fn read_limited(stream: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // Asking for one byte more makes the stream reach its end and compare its checksum.
    stream.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn zstandard(data: &[u8], limit: usize) -> io::Result<Vec<u8>> {
    read_limited(ruzstd::decoding::StreamingDecoder::new(data).map_err(io::Error::other)?, limit)
}

fn lzw(mut data: &[u8], limit: usize) -> io::Result<Vec<u8>> {
    // Some writers leave out the end code, so what follows the last sample must not be read as a code.
    let configuration = weezl::decode::Configuration::with_tiff_size_switch(BitOrder::Msb, 8);
    let mut decoder = configuration.with_yield_on_full_buffer(true).build();
    let mut bytes = Vec::new();
    while bytes.len() < limit {
        let filled = bytes.len();
        bytes.resize(limit.min(filled + (1 << 16)), 0);
        let step = decoder.decode_bytes(data, &mut bytes[filled..]);
        data = &data[step.consumed_in..];
        bytes.truncate(filled + step.consumed_out);
        match step.status.map_err(io::Error::other)? {
            LzwStatus::Done => break,
            LzwStatus::NoProgress if step.consumed_in + step.consumed_out == 0 => break,
            _ => {}
        }
    }
    Ok(bytes)
}

fn pack_bits(mut data: &[u8], limit: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while bytes.len() < limit {
        data = match data {
            [count @ 0..=127, rest @ ..] => {
                let (literal, rest) = rest.split_at(rest.len().min(usize::from(*count) + 1));
                bytes.extend_from_slice(literal);
                rest
            }
            [128, rest @ ..] => rest,
            [count, byte, rest @ ..] => {
                bytes.resize(bytes.len() + 257 - usize::from(*count), *byte);
                rest
            }
            _ => break,
        };
    }
    bytes
}
