//! One blob's file: a header, a table of parts, the hash of both, and the parts.
//!
//! Each part has a hash of its own, so that threads can read and check them side by side, each into its final place.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};

use bytemuck::{Pod, Zeroable};

use crate::{BlobId, Digest};

const MAGIC: [u8; 8] = *b"GEODBLOB";
const VERSION: u32 = 1;
/// Bounds what a damaged count can make a reader allocate.
const MAX_PARTS: u32 = 1 << 20;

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
struct PartInfo {
    length: u64,
    digest: Digest,
}

impl Header {
    fn new(id: BlobId, kind: &str, parts: u32) -> Self {
        Self { magic: MAGIC, version: VERSION, parts, id, kind: Digest::of(kind.as_bytes()) }
    }

    /// Where the first part starts.
    fn prefix_length(&self) -> u64 {
        (size_of::<Self>() + self.parts as usize * size_of::<PartInfo>() + size_of::<Digest>()) as u64
    }

    /// Everything before the first part.
    fn prefix(&self, rows: &[PartInfo]) -> Vec<u8> {
        let mut bytes = [bytemuck::bytes_of(self), bytemuck::cast_slice(rows)].concat();
        bytes.extend(bytemuck::bytes_of(&Digest::of(&bytes)));
        bytes
    }
}

/// An open file whose table has been checked.
pub struct Entry {
    file: File,
    /// With each part's offset.
    rows: Vec<(u64, PartInfo)>,
}

impl Entry {
    pub(crate) fn open(file: File, id: BlobId, kind: &str) -> Option<Self> {
        let mut header = Header::zeroed();
        read_at(&file, bytemuck::bytes_of_mut(&mut header), 0).ok()?;
        let length = file.metadata().ok()?.len();
        if header != Header::new(id, kind, header.parts) || header.parts > MAX_PARTS || header.prefix_length() > length
        {
            return None;
        }
        let mut prefix = vec![0; header.prefix_length() as usize];
        read_at(&file, &mut prefix, 0).ok()?;
        let table = &prefix[size_of::<Header>()..prefix.len() - size_of::<Digest>()];
        let rows: Vec<PartInfo> = table.chunks_exact(size_of::<PartInfo>()).map(bytemuck::pod_read_unaligned).collect();
        if header.prefix(&rows) != prefix {
            return None;
        }
        let mut end = header.prefix_length();
        let mut placed = Vec::with_capacity(rows.len());
        for row in rows {
            placed.push((end, row));
            end = end.checked_add(row.length)?;
        }
        (end == length).then_some(Self { file, rows: placed })
    }

    /// Returns the file's length.
    pub(crate) fn write<'a>(
        file: impl Write + Seek,
        id: BlobId,
        kind: &str,
        parts: impl ExactSizeIterator<Item = Cow<'a, [u8]>>,
    ) -> io::Result<u64> {
        let header = Header::new(id, kind, parts.len() as u32);
        let mut file = BufWriter::with_capacity(1 << 18, file);
        file.seek(SeekFrom::Start(header.prefix_length()))?;
        let mut rows = Vec::with_capacity(parts.len());
        for part in parts {
            file.write_all(&part)?;
            rows.push(PartInfo { length: part.len() as u64, digest: Digest::of(&part) });
        }
        let length = file.stream_position()?;
        file.rewind()?;
        file.write_all(&header.prefix(&rows))?;
        file.flush().map(|()| length)
    }

    pub(crate) fn part_length(&self, index: usize) -> Option<usize> {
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
        let write = |room: usize| {
            Entry::write(
                io::Cursor::new(&mut vec![0; room][..]),
                BlobId::named("a"),
                "bytes",
                [vec![7; 20].into()].into_iter(),
            )
        };
        assert_eq!(write(172).unwrap(), 172);
        assert!((0..172).all(|room| write(room).is_err()));
    }
}
