//! Saved states. One is: four bytes of magic, a byte for the version, a stream of bits, and the first four bytes of
//! the BLAKE3 hash of all that.
//!
//! The stream has the [`Settings`], and then each [`Character`]. In a crowd's state it starts with the count of
//! members. In a slice of a crowd it starts with that count, the index of the slice's first member, and their count.

mod coder;
mod fields;
mod version_1;

use coder::{Coder, Counter, Reader, Writer};
use fields::{code_character, code_settings};
use geodesic_blob::Digest;

use crate::{Character, MAX_MEMBERS, Settings};

const VERSION: u8 = 2;
const CHECKSUM_BYTES: usize = 4;
/// The bits of a count or an index.
const COUNT_WIDTH: u32 = usize::BITS - MAX_MEMBERS.leading_zeros();

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StateError {
    #[error("the bytes are not {0}")]
    WrongMagic(&'static str),
    #[error("the state has format version {0}, and this release reads only up to {VERSION}")]
    Version(u8),
    #[error("the state is truncated or damaged")]
    Damaged,
    #[error("the state's {0} is out of range")]
    Value(&'static str),
}

pub(crate) struct Format {
    magic: [u8; 4],
    name: &'static str,
    /// How many of the three numbers that start a slice it has.
    numbers: usize,
}

pub(crate) const CHARACTER: Format = Format { magic: *b"GCHR", name: "a character's saved state", numbers: 0 };
pub(crate) const CROWD: Format = Format { magic: *b"GCRD", name: "a crowd's saved state", numbers: 1 };
pub(crate) const SLICE: Format = Format { magic: *b"GCSL", name: "a slice of a crowd", numbers: 3 };

/// Which members a state holds.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub total: usize,
    pub first: usize,
}

impl Format {
    pub fn write(&self, settings: &Settings, members: &[Character], part: Part) -> Vec<u8> {
        let mut start = Vec::with_capacity(32 + 64 * members.len());
        start.extend(self.magic.into_iter().chain([VERSION]));
        let mut writer = Writer::new(start);
        for &number in &[part.total, part.first, members.len()][..self.numbers] {
            writer.bits(COUNT_WIDTH, number as u64);
        }
        code_settings(&mut writer, settings);
        members.iter().fold(Character::default(), |before, it| code_character(&mut writer, it, &before, settings));
        let mut bytes = writer.finish();
        bytes.extend(checksum(&bytes));
        bytes
    }

    /// How many of the first members a state of some size can hold.
    pub fn count_within(&self, max_bytes: usize, settings: &Settings, members: &[Character]) -> usize {
        let mut counter = Counter(8 * (self.magic.len() + 1 + CHECKSUM_BYTES) + self.numbers * COUNT_WIDTH as usize);
        code_settings(&mut counter, settings);
        let mut before = Character::default();
        let fits = |member: &&Character| {
            before = code_character(&mut counter, member, &before, settings);
            counter.0.div_ceil(8) <= max_bytes
        };
        members.iter().take_while(fits).count()
    }

    /// Gives `take` each member. If it then fails, they must be thrown away.
    pub fn read(&self, bytes: &[u8], mut take: impl FnMut(Character)) -> Result<(Settings, Part), StateError> {
        let rest = bytes.strip_prefix(&self.magic).ok_or(StateError::WrongMagic(self.name))?;
        let check = |invalid_field: Option<_>| invalid_field.map_or(Ok(()), |name| Err(StateError::Value(name)));
        let mut take = |member: Character| check(member.invalid_field()).map(|()| take(member));
        match *rest.first().ok_or(StateError::Damaged)? {
            1 if self.magic != SLICE.magic => {
                let allowed = if self.numbers == 0 { 1..=1 } else { 0..=MAX_MEMBERS };
                let found = version_1::read(bytes).filter(|(_, members)| allowed.contains(&members.len()));
                let (settings, mut members) = found.ok_or(StateError::Damaged)?;
                let part = Part { total: members.len(), first: 0 };
                check(settings.invalid_field())?;
                return members.try_for_each(take).map(|()| (settings, part));
            }
            VERSION => {}
            other => return Err(StateError::Version(other)),
        }
        let content = bytes.split_last_chunk().filter(|(content, found)| **found == checksum(content));
        let stream = content.and_then(|(content, _)| content.get(self.magic.len() + 1..));
        let mut reader = Reader::new(stream.ok_or(StateError::Damaged)?);
        let mut number = |index: usize| (index < self.numbers).then(|| reader.bits(COUNT_WIDTH, 0) as usize);
        let (total, first) = (number(0).unwrap_or(1), number(1).unwrap_or(0));
        let count = number(2).unwrap_or(total);
        check((total > MAX_MEMBERS || first + count > total).then_some("count of members"))?;
        let settings = code_settings(&mut reader, &Settings::default());
        check(settings.invalid_field().filter(|_| !reader.is_past_end))?;
        let mut member = Character::default();
        for _ in 0..count {
            member = code_character(&mut reader, &member, &member, &settings);
            if reader.is_past_end { Err(StateError::Damaged) } else { take(member) }?;
        }
        reader.ends_here().then_some((settings, Part { total, first })).ok_or(StateError::Damaged)
    }
}

fn checksum(content: &[u8]) -> [u8; CHECKSUM_BYTES] {
    (Digest::of(content).short() as u32).to_le_bytes()
}

impl Character {
    pub fn to_bytes(&self, settings: &Settings) -> Vec<u8> {
        CHARACTER.write(settings, std::slice::from_ref(self), Part { total: 1, first: 0 })
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<(Self, Settings), StateError> {
        let mut character = Self::default();
        let (settings, _) = CHARACTER.read(bytes, |found| character = found)?;
        Ok((character, settings))
    }
}
