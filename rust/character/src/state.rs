//! Saved states. One is, little-endian: four bytes of magic, a `u32` version, the [`Settings`], each [`Character`],
//! and the first eight bytes of the BLAKE3 hash of all that.

use bytemuck::{bytes_of, cast_slice, pod_read_unaligned};
use geodesic_blob::Digest;

use crate::character::Flag;
use crate::{Character, MAX_MEMBERS, Settings};

const VERSION: u32 = 2;
/// A character of version 1 has the fields before `anchor_velocity`, and then its flags as a `u64`.
const SHARED_WITH_V1: usize = std::mem::offset_of!(Character, anchor_velocity);
const HEADER_BYTES: usize = 8 + size_of::<Settings>();
const CHECKSUM_BYTES: usize = 8;

const _: () = assert!(HEADER_BYTES + size_of::<Character>() + CHECKSUM_BYTES <= 256 && cfg!(target_endian = "little"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StateError {
    #[error("the bytes are not a {0}'s saved state")]
    WrongMagic(&'static str),
    #[error("the state has format version {0}, and this release reads only up to {VERSION}")]
    Version(u32),
    #[error("the state is truncated or damaged")]
    Damaged,
    #[error("the state's {0} is out of range")]
    Value(&'static str),
}

pub(crate) struct Format {
    magic: [u8; 4],
    owner: &'static str,
    members: std::ops::RangeInclusive<usize>,
}

pub(crate) const CHARACTER: Format = Format { magic: *b"GCHR", owner: "character", members: 1..=1 };
pub(crate) const CROWD: Format = Format { magic: *b"GCRD", owner: "crowd", members: 0..=MAX_MEMBERS };

impl Format {
    pub fn write(&self, settings: &Settings, members: &[Character]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(HEADER_BYTES + size_of_val(members) + CHECKSUM_BYTES);
        for part in [&self.magic, &VERSION.to_le_bytes(), bytes_of(settings), cast_slice(members)] {
            bytes.extend_from_slice(part);
        }
        bytes.extend(checksum(&bytes));
        bytes
    }

    /// Checks the whole of it first, and allocates nothing.
    pub fn read<'a>(&self, bytes: &'a [u8]) -> Result<(Settings, impl Iterator<Item = Character> + 'a), StateError> {
        let rest = bytes.strip_prefix(&self.magic).ok_or(StateError::WrongMagic(self.owner))?;
        let (size, read): (usize, fn(&[u8]) -> Character) =
            match u32::from_le_bytes(*rest.first_chunk().ok_or(StateError::Damaged)?) {
                1 => (SHARED_WITH_V1 + size_of::<u64>(), from_v1),
                VERSION => (size_of::<Character>(), pod_read_unaligned),
                other => return Err(StateError::Version(other)),
            };
        let (content, check) = bytes.split_last_chunk::<CHECKSUM_BYTES>().ok_or(StateError::Damaged)?;
        let (head, members) = content.split_at_checked(HEADER_BYTES).ok_or(StateError::Damaged)?;
        let members = members.chunks_exact(size);
        if !members.remainder().is_empty() || !self.members.contains(&members.len()) || *check != checksum(content) {
            return Err(StateError::Damaged);
        }
        let (settings, members) = (pod_read_unaligned::<Settings>(&head[8..]), members.map(read));
        match settings.invalid_field().or_else(|| members.clone().find_map(|member: Character| member.invalid_field()))
        {
            Some(name) => Err(StateError::Value(name)),
            None => Ok((settings, members)),
        }
    }
}

/// It checks the ground in its next step, as if it had been placed where it is.
fn from_v1(bytes: &[u8]) -> Character {
    let (shared, flags) = bytes.split_at(SHARED_WITH_V1);
    let mut character = Character::default();
    bytemuck::bytes_of_mut(&mut character)[..SHARED_WITH_V1].copy_from_slice(shared);
    // Flags that version 1 did not have stay out of range.
    let flags: u64 = pod_read_unaligned(flags);
    character.flags = if flags < 2 * Flag::UnderTerrain as u64 { flags as u16 } else { u16::MAX };
    character.set(Flag::DefaultGround, character.position.y > -0.01 || !character.has(Flag::PositionFromStep));
    character.anchor_velocity = character.platform_velocity();
    character
}

fn checksum(content: &[u8]) -> [u8; CHECKSUM_BYTES] {
    Digest::of(content).short().to_le_bytes()
}

impl Character {
    pub fn to_bytes(&self, settings: &Settings) -> Vec<u8> {
        CHARACTER.write(settings, std::slice::from_ref(self))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<(Self, Settings), StateError> {
        let (settings, mut members) = CHARACTER.read(bytes)?;
        Ok((members.next().ok_or(StateError::Damaged)?, settings))
    }
}
