//! As much of Godot's binary resource format as a region needs. Godot itself cannot load a resource whose class is
//! missing, and the user may have removed Terrain3D.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Read;

use geodesic_blob::memory;

use crate::Error;

/// The largest region, of 2048² samples, has about 56 MB of maps.
const MAX_BYTES: usize = 1 << 30;
const ZSTANDARD: u32 = 2;
const FLAG_UIDS: u32 = 2;
const FLAG_DOUBLE_PRECISION: u32 = 4;
const FLAG_SCRIPT_CLASS: u32 = 8;

pub type Properties<'a> = HashMap<&'a str, Value<'a>>;

pub enum Value<'a> {
    Number(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
    /// Its entries whose keys are text.
    Dictionary(Properties<'a>),
    /// The number of another resource in the same file.
    Internal(usize),
    Other,
}

pub struct ResourceFile<'a> {
    /// Offsets count from its first byte.
    bytes: Cow<'a, [u8]>,
    /// Where each of the names that properties share starts, and each resource.
    names: Vec<usize>,
    resources: Vec<usize>,
    real_bytes: usize,
}

impl<'a> ResourceFile<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self, Error> {
        let (bytes, start) = match file.split_at_checked(4) {
            Some((b"RSRC", _)) => (Cow::Borrowed(file), 4),
            Some((b"RSCC", rest)) => (Cow::Owned(decompress(Reader(rest))?), 0),
            _ if file.is_empty() => return Err(Error::Empty),
            _ => return Err(Error::Corrupt("it is not a binary Godot resource".into())),
        };
        let mut reader = Reader(&bytes[start..]);
        let (is_big_endian, _, major_version) = (reader.word()? != 0, reader.word()?, reader.word()?);
        if is_big_endian || major_version != 4 {
            return Err(Error::Unsupported("a resource that is big-endian, or not from Godot 4".into()));
        }
        // The minor version, the format's version, the class, and the offset of metadata.
        reader.take(8)?;
        reader.text()?;
        reader.take(8)?;
        let flags = reader.word()?;
        reader.take(8)?;
        if flags & FLAG_SCRIPT_CLASS != 0 {
            reader.text()?;
        }
        // Reserved.
        reader.take(44)?;
        let mut names = Vec::new();
        for _ in 0..reader.word()? {
            names.push(bytes.len() - reader.0.len());
            reader.text()?;
        }
        // The class, the path and the id of each external resource.
        for _ in 0..reader.word()? {
            reader.text().and_then(|_| reader.text())?;
            reader.take(if flags & FLAG_UIDS != 0 { 8 } else { 0 })?;
        }
        let mut resources = Vec::new();
        for _ in 0..reader.word()? {
            reader.text()?;
            resources.push(u64::from_le_bytes(reader.array()?) as usize);
        }
        let real_bytes = if flags & FLAG_DOUBLE_PRECISION != 0 { 8 } else { 4 };
        Ok(Self { bytes, names, resources, real_bytes })
    }

    /// The resource that the file is of.
    pub fn main(&self, class: &str) -> Result<Properties<'_>, Error> {
        match self.resource(self.resources.len().wrapping_sub(1))? {
            (found, properties) if found == class => Ok(properties),
            (found, _) => Err(Error::Corrupt(format!("it holds a {found}, and not a {class}"))),
        }
    }

    /// Its class, and its properties as far as the first one of a type that is not known here.
    pub fn resource(&self, index: usize) -> Result<(&str, Properties<'_>), Error> {
        let at = |offset: Option<&usize>| {
            offset.and_then(|&offset| self.bytes.get(offset..)).map(Reader).ok_or_else(|| Error::ends_in("resources"))
        };
        let mut reader = at(self.resources.get(index))?;
        let (class, mut properties) = (reader.text()?, Properties::new());
        for _ in 0..reader.word()? {
            let name = at(self.names.get(reader.word()? as usize))?.text()?;
            let Some(value) = self.value(&mut reader, true)? else { break };
            properties.insert(name, value);
        }
        Ok((class, properties))
    }

    fn value<'b>(&self, reader: &mut Reader<'b>, may_nest: bool) -> Result<Option<Value<'b>>, Error> {
        Ok(Some(match reader.word()? {
            1 => Value::Other,
            2 | 3 => Value::Number((reader.word()? as i32).into()),
            4 if self.real_bytes == 4 => Value::Number(f32::from_le_bytes(reader.array()?).into()),
            4 | 41 => Value::Number(f64::from_le_bytes(reader.array()?)),
            5 | 44 => Value::Text(reader.text()?),
            // A Vector2, and then a Vector2i or a long integer.
            10 => reader.take(2 * self.real_bytes).map(|_| Value::Other)?,
            40 | 45 => reader.take(8).map(|_| Value::Other)?,
            24 => match reader.word()? {
                0 => Value::Other,
                2 => Value::Internal(reader.word()? as usize),
                _ => return Ok(None),
            },
            26 if may_nest => {
                let mut entries = Properties::new();
                for _ in 0..reader.word()? & (u32::MAX >> 1) {
                    let Some(Value::Text(key)) = self.value(reader, false)? else { return Ok(None) };
                    let Some(value) = self.value(reader, false)? else { return Ok(None) };
                    entries.insert(key, value);
                }
                Value::Dictionary(entries)
            }
            31 => {
                let length = reader.word()? as usize;
                Value::Bytes(&reader.take(length.next_multiple_of(4))?[..length])
            }
            _ => return Ok(None),
        }))
    }
}

/// After the tag come the method, the size of a block, the whole size, each block's compressed size, and the blocks.
fn decompress(mut reader: Reader<'_>) -> Result<Vec<u8>, Error> {
    let (method, block_size, length) = (reader.word()?, reader.word()? as usize, reader.word()? as usize);
    if method != ZSTANDARD || block_size == 0 {
        return Err(Error::Unsupported(format!("compression method {method}, in blocks of {block_size} bytes")));
    }
    if length > MAX_BYTES {
        return Err(Error::Limit(format!("a region of {length} bytes")));
    }
    let sizes = reader.take((length / block_size + 1) * 4)?;
    let (mut bytes, mut decoder) = (memory::try_zeroed(length)?, ruzstd::decoding::FrameDecoder::new());
    for (block, &size) in bytes.chunks_mut(block_size).zip(sizes.as_chunks().0) {
        let frame = reader.take(u32::from_le_bytes(size) as usize)?;
        let stream = ruzstd::decoding::StreamingDecoder::new_with_decoder(frame, &mut decoder).ok();
        stream
            .and_then(|mut it| it.read_exact(block).ok())
            .ok_or_else(|| Error::Corrupt("a block is damaged".into()))?;
    }
    Ok(bytes)
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8], Error> {
        self.0.split_off(..length).ok_or_else(|| Error::ends_in("data"))
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        self.take(N).map(bytemuck::pod_read_unaligned)
    }

    fn word(&mut self) -> Result<u32, Error> {
        self.array().map(u32::from_le_bytes)
    }

    fn text(&mut self) -> Result<&'a str, Error> {
        let length = self.word()? as usize;
        let text = str::from_utf8(self.take(length)?).map_err(|_| Error::Corrupt("a name is not text".into()))?;
        Ok(text.trim_end_matches('\0'))
    }
}
