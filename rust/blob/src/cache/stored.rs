//! Payloads that can be written to disk and read back.

use std::borrow::Cow;

use super::BlobCache;
use crate::{Entry, Payload, memory};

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

/// The parts of a value's file, in order.
pub(super) fn parts<T: Stored>(value: &T) -> impl ExactSizeIterator<Item = Cow<'_, [u8]>> {
    (0..value.part_count()).map(|index| value.part(index))
}

impl Stored for Vec<u8> {
    const KIND: &str = "bytes";

    fn part(&self, _: usize) -> Cow<'_, [u8]> {
        self.into()
    }

    fn read(entry: &Entry, _: &BlobCache) -> Option<Self> {
        let mut bytes = memory::try_zeroed(entry.part_length(0)?).ok()?;
        entry.read_part(0, &mut bytes).map(|_| bytes)
    }
}
