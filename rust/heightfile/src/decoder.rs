//! Chooses a format by the file's name, and hands the file to it.

use std::collections::BTreeMap;
use std::io::{BufRead, Read, Seek, SeekFrom};
use std::panic::{self, AssertUnwindSafe};

use crate::georeference::Georeference;
use crate::grid::HOLE;
use crate::signature::{self, FileKind};
use crate::{Encoding, Error, Grid, Header, Sidecar, Size, asc, exr, hgt, png, raw, sidecar, tiff};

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
    fn kind(self) -> FileKind {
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
    sidecars: BTreeMap<Sidecar, Vec<u8>>,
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
        Ok(Self { format, sidecars: BTreeMap::new() })
    }

    /// Takes the content of one of the files that [`Sidecar::find`] gives.
    pub fn add_sidecar(&mut self, sidecar: Sidecar, bytes: Vec<u8>) {
        self.sidecars.insert(sidecar, bytes);
    }

    pub fn sidecars(&self) -> impl Iterator<Item = (Sidecar, &[u8])> {
        self.sidecars.iter().map(|(&sidecar, bytes)| (sidecar, bytes.as_slice()))
    }

    /// Whether a coordinate system, a transform or a mask may come into it.
    pub fn is_georeferenced(&self) -> bool {
        matches!(self.format, Format::Tiff(_)) || !self.sidecars.is_empty()
    }

    /// Equal for two decoders with equal sidecars exactly when they read every file alike.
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
    pub fn inspect(&self, file: &mut (impl BufRead + Seek)) -> Result<Header, Error> {
        let length = file.seek(SeekFrom::End(0))?;
        file.rewind()?;
        let mut start = Vec::new();
        file.by_ref().take(signature::LENGTH as u64).read_to_end(&mut start)?;
        self.format.kind().check(&start)?;
        file.rewind()?;
        catch_panics(|| {
            let without_georeference = |size| (Header { size, cell_size: None }, Georeference::default());
            let (header, own) = match self.format {
                Format::Png(encoding) => without_georeference(png::inspect(file, encoding)?),
                Format::Exr => without_georeference(exr::inspect(file)?),
                Format::Tiff(encoding) => tiff::inspect(file, length, encoding)?,
                Format::Asc => asc::inspect(file)?,
                Format::Hgt(tile) => (tile.inspect(length)?, Georeference::default()),
                Format::Raw(layout) => without_georeference(layout.size(length)?),
            };
            Ok(self.georeference(own)?.apply_to_header(header))
        })
    }

    pub fn decode(&self, bytes: &[u8]) -> Result<Grid, Error> {
        self.format.kind().check(&bytes[..bytes.len().min(signature::LENGTH)])?;
        catch_panics(|| {
            let without_georeference = |grid| (grid, Georeference::default());
            let (mut grid, own) = match self.format {
                Format::Png(encoding) => {
                    let is_map = self.georeference(Georeference::default())?.transform.is_some();
                    without_georeference(png::decode(bytes, encoding, is_map)?)
                }
                Format::Exr => without_georeference(exr::decode(bytes)?),
                Format::Tiff(encoding) => tiff::decode(bytes, encoding)?,
                Format::Asc => asc::decode(bytes)?,
                Format::Hgt(tile) => without_georeference(tile.decode(bytes)?),
                Format::Raw(layout) => without_georeference(layout.decode(bytes)?),
            };
            if let Some(mask) = self.sidecars.get(&Sidecar::Mask) {
                tiff::mask::apply_external(mask, &mut grid).map_err(|cause| Sidecar::Mask.error(cause))?;
            }
            let auxiliary = self.sidecars.get(&Sidecar::Auxiliary).filter(|_| self.gives_stored_numbers());
            if let Some(marker) = auxiliary.and_then(|bytes| sidecar::no_data(bytes)) {
                grid.samples.iter_mut().filter(|sample| **sample == marker).for_each(|sample| *sample = HOLE);
            }
            self.georeference(own)?.apply(grid)
        })
    }

    /// A PNG's plain heights are fractions instead, and an encoding's are metres.
    fn gives_stored_numbers(&self) -> bool {
        matches!(self.format, Format::Asc | Format::Tiff(Encoding::Plain))
    }

    /// Joins the file's `own` with its sidecars', in GDAL's order. One that can add nothing is not read.
    fn georeference(&self, own: Georeference) -> Result<Georeference, Error> {
        let of = |sidecar: Sidecar| match self.sidecars.get(&sidecar) {
            Some(bytes) => sidecar.georeference(bytes),
            None => Ok(Georeference::default()),
        };
        let mut all = of(Sidecar::Auxiliary)?.or(own);
        if all.transform.is_none() {
            all = all.or(of(Sidecar::World)?);
        }
        if all.crs.horizontal.is_none() {
            all = all.or(of(Sidecar::Projection)?);
        }
        if !self.gives_stored_numbers() {
            all.crs.metres_per_height = None;
        }
        Ok(all)
    }
}

/// The codecs do not promise never to panic on damaged data. They keep nothing from one file to the next.
fn catch_panics<T>(read: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    panic::catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(Error::Corrupt("its data made the decoder fail".to_owned())))
}
