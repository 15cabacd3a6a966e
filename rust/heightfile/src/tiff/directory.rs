//! The tags of a TIFF's full-resolution image.

use std::io::{Read, Seek, SeekFrom};

use geodesic_blob::memory;

use crate::Error;

#[derive(Clone, Copy, Debug)]
pub enum Tag {
    NewSubfileType = 254,
    ImageWidth = 256,
    ImageLength = 257,
    BitsPerSample = 258,
    Compression = 259,
    PhotometricInterpretation = 262,
    FillOrder = 266,
    StripOffsets = 273,
    SamplesPerPixel = 277,
    RowsPerStrip = 278,
    StripByteCounts = 279,
    PlanarConfiguration = 284,
    Predictor = 317,
    TileWidth = 322,
    TileLength = 323,
    TileOffsets = 324,
    TileByteCounts = 325,
    ExtraSamples = 338,
    SampleFormat = 339,
    ModelPixelScale = 33550,
    ModelTiepoint = 33922,
    ModelTransformation = 34264,
    GeoKeyDirectory = 34735,
    GeoDoubleParams = 34736,
    GeoAsciiParams = 34737,
    GdalMetadata = 42112,
    GdalNoData = 42113,
    LercParameters = 50674,
}

/// More overviews and masks than any file has. It also ends a chain that loops.
const MAX_DIRECTORIES: usize = 64;
/// Bits of [`Tag::NewSubfileType`].
const OVERVIEW_OR_MASK: u64 = 0b101;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    /// Of up to 8 bytes.
    #[inline]
    pub fn unsigned(self, bytes: &[u8]) -> u64 {
        let append = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        match self {
            Self::Little => bytes.iter().rev().fold(0, append),
            Self::Big => bytes.iter().fold(0, append),
        }
    }
}

#[derive(Clone, Copy)]
struct Entry {
    tag: u64,
    field_type: u64,
    count: u64,
    /// Where the values are if they fit in an offset, and else where their offset is.
    position: u64,
}

pub struct Directory<R> {
    file: R,
    length: u64,
    pub order: ByteOrder,
    /// 4, or 8 in a BigTIFF.
    offset_bytes: u64,
    entries: Vec<Entry>,
}

impl<R: Read + Seek> Directory<R> {
    /// `file` has `length` bytes and a TIFF's signature.
    pub fn open(file: R, length: u64) -> Result<Self, Error> {
        let mut directory = Self { file, length, order: ByteOrder::Little, offset_bytes: 4, entries: Vec::new() };
        if directory.bytes_at(0, 2)? == b"MM" {
            directory.order = ByteOrder::Big;
        }
        if directory.unsigned_at(2, 2)? == u64::from(b'+') {
            directory.offset_bytes = 8;
        }
        let first = directory.unsigned_at(directory.offset_bytes, directory.offset_bytes)?;
        if first == 0 {
            return Err(Error::Truncated("its header points to no image".to_owned()));
        }
        let mut offset = first;
        for _ in 0..MAX_DIRECTORIES {
            let link = directory.load(offset)?;
            if directory.integer(Tag::NewSubfileType)?.unwrap_or(0) & OVERVIEW_OR_MASK == 0 {
                return Ok(directory);
            }
            offset = directory.unsigned_at(link, directory.offset_bytes)?;
            if offset == 0 {
                break;
            }
        }
        // A file of overviews alone starts with its largest.
        directory.load(first)?;
        Ok(directory)
    }

    /// Goes to the mask of the current image, and returns whether the file has one.
    pub fn load_mask(&mut self) -> Result<bool, Error> {
        const MASK: u64 = 0b100;
        let size = |this: &mut Self| Ok::<_, Error>([this.integer(Tag::ImageWidth)?, this.integer(Tag::ImageLength)?]);
        let (wanted, mut has_passed_image) = (size(self)?, false);
        let mut offset = self.unsigned_at(self.offset_bytes, self.offset_bytes)?;
        for _ in 0..MAX_DIRECTORIES {
            let link = self.load(offset)?;
            let kind = self.integer(Tag::NewSubfileType)?.unwrap_or(0) & OVERVIEW_OR_MASK;
            if kind == MASK && size(self)? == wanted {
                return Ok(true);
            }
            // What follows a second page belongs to that page. Some writers end the file before the last link.
            let is_second_page = kind == 0 && std::mem::replace(&mut has_passed_image, true);
            offset = self.unsigned_at(link, self.offset_bytes).unwrap_or(0);
            if offset == 0 || is_second_page {
                break;
            }
        }
        Ok(false)
    }

    /// Reads the entries at `offset`, and returns where the offset of the next directory is.
    fn load(&mut self, offset: u64) -> Result<u64, Error> {
        let count_bytes = if self.offset_bytes == 8 { 8 } else { 2 };
        let count = self.unsigned_at(offset, count_bytes)?;
        if count > u16::MAX.into() {
            return Err(Error::Corrupt(format!("it claims to have {count} tags")));
        }
        let (start, entry_bytes) = (offset + count_bytes, 4 + 2 * self.offset_bytes);
        let table = self.bytes_at(start, count * entry_bytes)?;
        let entries = table.chunks_exact(entry_bytes as usize).zip(0..).map(|(entry, index)| Entry {
            tag: self.order.unsigned(&entry[..2]),
            field_type: self.order.unsigned(&entry[2..4]),
            count: self.order.unsigned(&entry[4..][..self.offset_bytes as usize]),
            position: start + index * entry_bytes + 4 + self.offset_bytes,
        });
        self.entries = entries.collect();
        Ok(start + count * entry_bytes)
    }

    fn bytes_at(&mut self, offset: u64, count: u64) -> Result<Vec<u8>, Error> {
        if offset.saturating_add(count) > self.length {
            return Err(Error::ends_in("tags"));
        }
        let mut bytes = memory::try_zeroed(count as usize)?;
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn unsigned_at(&mut self, offset: u64, width: u64) -> Result<u64, Error> {
        let bytes = self.bytes_at(offset, width)?;
        Ok(self.order.unsigned(&bytes))
    }

    fn entry(&self, tag: Tag) -> Option<Entry> {
        self.entries.iter().find(|entry| entry.tag == tag as u64).copied()
    }

    pub fn has(&self, tag: Tag) -> bool {
        self.entry(tag).is_some()
    }

    /// The bytes of an entry whose values take `width` each.
    fn payload(&mut self, entry: Entry, width: usize) -> Result<Vec<u8>, Error> {
        let count = entry.count.saturating_mul(width as u64);
        let is_inline = count <= self.offset_bytes;
        let offset = if is_inline { entry.position } else { self.unsigned_at(entry.position, self.offset_bytes)? };
        self.bytes_at(offset, count)
    }

    /// Empty where the tag is absent, as are `doubles` and `text`.
    pub fn integers(&mut self, tag: Tag) -> Result<Vec<u64>, Error> {
        let Some(entry) = self.entry(tag) else { return Ok(Vec::new()) };
        // BYTE, SHORT, LONG and LONG8, and the signed types that some writers use in their place.
        let width = match entry.field_type {
            1 | 6 => 1,
            3 | 8 => 2,
            4 | 9 => 4,
            16 | 17 => 8,
            _ => return Err(wrong_type(tag)),
        };
        Ok(self.payload(entry, width)?.chunks_exact(width).map(|value| self.order.unsigned(value)).collect())
    }

    pub fn integer(&mut self, tag: Tag) -> Result<Option<u64>, Error> {
        Ok(self.integers(tag)?.first().copied())
    }

    pub fn required(&mut self, tag: Tag) -> Result<u64, Error> {
        self.integer(tag)?.ok_or_else(|| Error::Corrupt(format!("it has no {tag:?} tag")))
    }

    pub fn doubles(&mut self, tag: Tag) -> Result<Vec<f64>, Error> {
        let Some(entry) = self.entry(tag) else { return Ok(Vec::new()) };
        let (width, value): (usize, fn(u64) -> f64) = match entry.field_type {
            11 => (4, |bits| f32::from_bits(bits as u32).into()),
            12 => (8, f64::from_bits),
            _ => return Ok(self.integers(tag)?.into_iter().map(|value| value as f64).collect()),
        };
        Ok(self.payload(entry, width)?.chunks_exact(width).map(|bytes| value(self.order.unsigned(bytes))).collect())
    }

    pub fn text(&mut self, tag: Tag) -> Result<String, Error> {
        let Some(entry) = self.entry(tag) else { return Ok(String::new()) };
        // BYTE, ASCII and UNDEFINED.
        if !matches!(entry.field_type, 1 | 2 | 7) {
            return Err(wrong_type(tag));
        }
        Ok(String::from_utf8_lossy(&self.payload(entry, 1)?).trim_end_matches('\0').to_owned())
    }
}

fn wrong_type(tag: Tag) -> Error {
    Error::Corrupt(format!("its {tag:?} tag has the wrong type"))
}
