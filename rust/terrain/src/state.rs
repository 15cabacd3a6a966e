//! What a provider saves for rollback: blob ids and scales, and never the blobs' contents.

use bytemuck::{Pod, Zeroable};
use geodesic_blob::{BlobId, Digest};
use glam::{UVec2, Vec2};

const MAGIC: [u8; 4] = *b"GTER";
/// Version 2 is version 1 and then, if there is any paint, two more ids.
const VERSION: u16 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State {
    pub heightmap: Option<BlobId>,
    /// The heights are a descriptor's, or an edit of them.
    pub is_from_descriptor: bool,
    pub walkability: Option<(UVec2, BlobId)>,
    /// Of the texture layers, and of the walkability. `None` in version 1, which says nothing of paint.
    pub paint: Option<[Option<BlobId>; 2]>,
    pub cell_size: Vec2,
    pub height_scale: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StateError {
    #[error("the bytes are not a terrain's saved state")]
    WrongMagic,
    #[error("the state has format version {0}, and this release reads only up to {VERSION}")]
    Version(u16),
    #[error("the state is truncated or damaged")]
    Damaged,
}

/// Little-endian. An id of zeros is none.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    magic: [u8; 4],
    version: u16,
    is_from_descriptor: u16,
    heightmap: BlobId,
    walkability: BlobId,
    walkability_size: UVec2,
    cell_size: Vec2,
    height_scale: f64,
    /// The start of the hash of the whole state with this zero.
    check: u64,
}

impl Record {
    fn checked(self, paint: &[u8]) -> Self {
        Self { check: Digest::of(&[bytemuck::bytes_of(&Self { check: 0, ..self }), paint].concat()).short(), ..self }
    }
}

impl State {
    pub fn to_bytes(self) -> Vec<u8> {
        let (walkability_size, walkability) = self.walkability.unwrap_or((UVec2::ZERO, BlobId::zeroed()));
        let record = Record {
            magic: MAGIC,
            version: if self.paint.is_some() { VERSION } else { 1 },
            is_from_descriptor: self.is_from_descriptor.into(),
            heightmap: self.heightmap.unwrap_or(BlobId::zeroed()),
            walkability,
            walkability_size,
            cell_size: self.cell_size,
            height_scale: self.height_scale,
            check: 0,
        };
        let ids = self.paint.filter(|ids| *ids != [None; 2]).map(|ids| ids.map(|id| id.unwrap_or(BlobId::zeroed())));
        let paint = bytemuck::cast_slice(ids.as_slice());
        [bytemuck::bytes_of(&record.checked(paint)), paint].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, StateError> {
        let version =
            bytes.strip_prefix(&MAGIC).ok_or(StateError::WrongMagic)?.first_chunk().ok_or(StateError::Damaged)?;
        match u16::from_le_bytes(*version) {
            1..=VERSION => {}
            other => return Err(StateError::Version(other)),
        }
        let (record, paint) = bytes.split_at_checked(size_of::<Record>()).ok_or(StateError::Damaged)?;
        let record: Record = bytemuck::pod_read_unaligned(record);
        if record.check != record.checked(paint).check {
            return Err(StateError::Damaged);
        }
        let some = |id: BlobId| (id != BlobId::zeroed()).then_some(id);
        let paint = match paint {
            [] => [None; 2],
            ids => bytemuck::try_pod_read_unaligned::<[BlobId; 2]>(ids).map_err(|_| StateError::Damaged)?.map(some),
        };
        Ok(Self {
            paint: (record.version > 1).then_some(paint),
            heightmap: some(record.heightmap),
            is_from_descriptor: record.is_from_descriptor != 0,
            walkability: some(record.walkability).map(|id| (record.walkability_size, id)),
            cell_size: record.cell_size,
            height_scale: record.height_scale,
        })
    }
}
