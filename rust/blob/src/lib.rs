//! Immutable data that is stored once, by id, and freed with its last handle.
//!
//! A handle is a [`Blob<T>`], and `T` is one of four ways of holding the data: any [`Payload`] as a shared value, an
//! [`Inline`] value, a [`Packed`] allocation, or a [`ReadOnly`] view. Those that are [`Stored`] can outlast the
//! process.

mod cache;
mod digest;
mod disk;
mod entry;
pub mod memory;
mod packed;
mod payload;

pub use cache::{Anchor, AnchorWindow, Blob, BlobCache, BlobError, PendingWrites, Stats, Stored};
pub use digest::{BlobId, Digest, Digester};
pub use disk::Disk;
pub use entry::Entry;
pub use packed::{Layout, Packed, PackedBuilder, Span};
pub use payload::{Inline, Payload, ReadOnly};

const _: () = assert!(cfg!(target_endian = "little"), "ids and files are made from the bytes of values in memory");
