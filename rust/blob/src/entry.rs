//! One blob's file: a header, a table of parts, the hash of both, and the parts.
//!
//! Each part has a hash of its own, so that threads can read and check them side by side, each into its final place.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};

use bytemuck::{Pod, Zeroable};

use crate::{BlobCache, BlobId, Digest, Payload};

const MAGIC: [u8; 8] = *b"GEODBLOB";
const VERSION: u32 = 1;
/// Bounds what a damaged count can make a reader allocate.
const MAX_PARTS: u32 = 1 << 20;

/// A payload that can be written to disk.
pub trait Stored: Payload + Sized {
    /// Names the type and the version of its layout. A file of another kind is a miss.
    const KIND: &str;

    fn part_count(&self) -> usize {
        1
    }

    fn part(&self, index: usize) -> Cow<'_, [u8]>;

    /// `None` if any part cannot be read. Blobs that it holds go into `cache`.
    fn read(entry: &Entry, cache: &BlobCache) -> Option<Self>;
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    parts: u32,
    id: BlobId,
    kind: Digest,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Row {
    length: u64,
    digest: Digest,
}

impl Header {
    fn new(id: BlobId, kind: &str, parts: u32) -> Self {
        Self { magic: MAGIC, version: VERSION, parts, id, kind: Digest::of(kind.as_bytes()) }
    }

    /// Where the first part starts.
    fn front_length(&self) -> u64 {
        (size_of::<Self>() + self.parts as usize * size_of::<Row>() + size_of::<Digest>()) as u64
    }

    /// Everything before the first part.
    fn front(&self, rows: &[Row]) -> Vec<u8> {
        let mut bytes = [bytemuck::bytes_of(self), bytemuck::cast_slice(rows)].concat();
        bytes.extend(bytemuck::bytes_of(&Digest::of(&bytes)));
        bytes
    }
}

/// An open file whose table has been checked.
pub struct Entry {
    file: File,
    /// With each part's offset.
    rows: Vec<(u64, Row)>,
}

impl Entry {
    pub(crate) fn open(file: File, id: BlobId, kind: &str) -> Option<Self> {
        let mut header = Header::zeroed();
        read_at(&file, bytemuck::bytes_of_mut(&mut header), 0).ok()?;
        let length = file.metadata().ok()?.len();
        if header != Header::new(id, kind, header.parts) || header.parts > MAX_PARTS || header.front_length() > length {
            return None;
        }
        let mut front = vec![0; header.front_length() as usize];
        read_at(&file, &mut front, 0).ok()?;
        let table = &front[size_of::<Header>()..front.len() - size_of::<Digest>()];
        let rows: Vec<Row> = table.chunks_exact(size_of::<Row>()).map(bytemuck::pod_read_unaligned).collect();
        if header.front(&rows) != front {
            return None;
        }
        let mut end = header.front_length();
        let mut placed = Vec::with_capacity(rows.len());
        for row in rows {
            placed.push((end, row));
            end = end.checked_add(row.length)?;
        }
        (end == length).then_some(Self { file, rows: placed })
    }

    /// Returns the file's length.
    pub(crate) fn write<T: Stored>(file: impl Write + Seek, id: BlobId, value: &T) -> io::Result<u64> {
        let header = Header::new(id, T::KIND, value.part_count() as u32);
        let mut file = BufWriter::with_capacity(1 << 18, file);
        file.seek(SeekFrom::Start(header.front_length()))?;
        let mut rows = Vec::with_capacity(value.part_count());
        for part in (0..value.part_count()).map(|index| value.part(index)) {
            file.write_all(&part)?;
            rows.push(Row { length: part.len() as u64, digest: Digest::of(&part) });
        }
        let length = file.stream_position()?;
        file.rewind()?;
        file.write_all(&header.front(&rows))?;
        file.flush().map(|()| length)
    }

    pub fn part_count(&self) -> usize {
        self.rows.len()
    }

    pub fn part_length(&self, index: usize) -> Option<usize> {
        self.rows.get(index)?.1.length.try_into().ok()
    }

    /// Fills `buffer` and returns its hash, if the part has that length and is whole.
    pub fn read_part(&self, index: usize, buffer: &mut [u8]) -> Option<Digest> {
        let (offset, row) = self.rows.get(index).filter(|(_, row)| row.length == buffer.len() as u64)?;
        read_at(&self.file, buffer, *offset).ok()?;
        (Digest::of(buffer) == row.digest).then_some(row.digest)
    }
}

#[cfg(unix)]
fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    let mut filled = 0;
    while filled < buffer.len() {
        match std::os::windows::fs::FileExt::seek_read(file, &mut buffer[filled..], offset + filled as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => filled += count,
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disk_that_fills_at_any_byte_gives_an_error() {
        let write =
            |room: usize| Entry::write(io::Cursor::new(&mut vec![0; room][..]), BlobId::named("a"), &vec![7; 20]);
        assert_eq!(write(172).unwrap(), 172);
        assert!((0..172).all(|room| write(room).is_err()));
    }
}
