//! Chooses a format by the file's name, and hands the file to it.

use std::io::{BufRead, Read, Seek, SeekFrom};
use std::panic::{self, AssertUnwindSafe};

use crate::signature::{self, Kind};
use crate::{Encoding, Error, Grid, Size, asc, exr, hgt, png, raw, tiff};

/// In lower case; a file's own may be in any.
pub const EXTENSIONS: [&str; 9] = ["png", "exr", "tif", "tiff", "asc", "hgt", "r16", "raw", "r32"];

/// What a file cannot say of itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub encoding: Encoding,
    /// Of a raw file.
    pub size: Option<Size>,
    /// Of a raw file.
    pub big_endian: bool,
}

/// A format, with only the options that matter to it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    Png(Encoding),
    Exr,
    Tiff(Encoding),
    Asc,
    Hgt(hgt::Tile),
    Raw(raw::Layout),
}

impl Format {
    fn kind(self) -> Kind {
        match self {
            Self::Png(_) => signature::PNG,
            Self::Exr => signature::EXR,
            Self::Tiff(_) => signature::TIFF,
            Self::Asc => signature::ASC,
            Self::Hgt(_) => signature::HGT,
            Self::Raw(_) => signature::RAW,
        }
    }
}

/// Everything other than its bytes that decides how a file is decoded.
#[derive(Clone, Debug, PartialEq)]
pub struct Decoder {
    format: Format,
}

impl Decoder {
    /// `name` is the file's name or path.
    pub fn new(name: &str, options: Options) -> Result<Self, Error> {
        let Options { encoding, size, big_endian } = options;
        let name = name.rsplit(['/', '\\']).next().unwrap_or(name).to_ascii_lowercase();
        let (stem, extension) = name.rsplit_once('.').ok_or(Error::Extension)?;
        let raw = |depth| Format::Raw(raw::Layout { depth, size, big_endian });
        let format = match extension {
            "png" => Format::Png(encoding),
            "exr" => Format::Exr,
            "tif" | "tiff" => Format::Tiff(encoding),
            "asc" => Format::Asc,
            "hgt" => Format::Hgt(hgt::Tile::from_name(stem)),
            "r16" => raw(raw::Depth::Sixteen),
            "raw" => raw(raw::Depth::EightOrSixteen),
            "r32" => raw(raw::Depth::Float),
            _ => return Err(Error::Extension),
        };
        if encoding != Encoding::Plain && !matches!(format, Format::Png(_) | Format::Tiff(_)) {
            return Err(encoding.cannot_apply_to(format.kind().description));
        }
        Ok(Self { format })
    }

    /// Equal for two decoders exactly when they read every file alike.
    pub fn fingerprint(&self) -> Vec<u8> {
        let text = match self.format {
            Format::Png(encoding) => format!("png {}", encoding.name()),
            Format::Exr => "exr".to_owned(),
            Format::Tiff(encoding) => format!("tiff {}", encoding.name()),
            Format::Asc => "asc".to_owned(),
            Format::Hgt(tile) => format!("hgt {}", tile.degrees_from_equator),
            Format::Raw(raw::Layout { depth, size, big_endian }) => {
                let (columns, rows) = size.map_or((0, 0), |size| (size.columns(), size.rows()));
                format!("{} {columns} {rows} {big_endian}", depth.extension())
            }
        };
        text.into_bytes()
    }

    /// Reads no more than the header. It starts at the beginning of the file and leaves the position anywhere.
    pub fn inspect(&self, file: &mut (impl BufRead + Seek)) -> Result<Size, Error> {
        let length = file.seek(SeekFrom::End(0))?;
        file.rewind()?;
        let mut start = Vec::new();
        file.by_ref().take(signature::LENGTH as u64).read_to_end(&mut start)?;
        self.format.kind().check(&start)?;
        file.rewind()?;
        without_panics(|| match self.format {
            Format::Png(encoding) => png::inspect(file, encoding),
            Format::Exr => exr::inspect(file),
            Format::Tiff(encoding) => tiff::inspect(file, length, encoding),
            Format::Asc => asc::inspect(file),
            Format::Hgt(_) => hgt::size(length),
            Format::Raw(layout) => layout.size(length),
        })
    }

    pub fn decode(&self, bytes: &[u8]) -> Result<Grid, Error> {
        self.format.kind().check(&bytes[..bytes.len().min(signature::LENGTH)])?;
        without_panics(|| match self.format {
            Format::Png(encoding) => png::decode(bytes, encoding),
            Format::Exr => exr::decode(bytes),
            Format::Tiff(encoding) => tiff::decode(bytes, encoding),
            Format::Asc => asc::decode(bytes),
            Format::Hgt(tile) => tile.decode(bytes),
            Format::Raw(layout) => layout.decode(bytes),
        })
    }
}

/// The codecs do not promise never to panic on damaged data. They keep nothing from one file to the next.
fn without_panics<T>(read: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    panic::catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(Error::Corrupt("its data made the decoder fail".to_owned())))
}
