//! What keeps a blob alive.

use std::any::Any;
use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::Arc;

use crate::{BlobCache, BlobId, Payload};

/// A counted handle, the size of one pointer.
pub struct Blob<T: Payload>(Arc<Slot<T>>);

struct Slot<T: Payload> {
    id: BlobId,
    cache: BlobCache,
    /// As counted when it was made.
    bytes: usize,
    value: T,
}

impl<T: Payload> Drop for Slot<T> {
    fn drop(&mut self) {
        self.cache.unregister(self.id, self.bytes);
    }
}

impl<T: Payload> Blob<T> {
    pub(crate) fn new(cache: &BlobCache, id: BlobId, value: T) -> Self {
        Self(Arc::new(Slot { id, cache: cache.clone(), bytes: size_of::<Slot<T>>() + value.heap_bytes(), value }))
    }

    pub fn id(&self) -> BlobId {
        self.0.id
    }

    /// The memory that it takes, without the blobs that it holds.
    pub fn memory(&self) -> usize {
        self.0.bytes
    }

    pub fn anchor(&self) -> Anchor {
        Anchor(self.0.clone())
    }
}

impl<T: Payload> Clone for Blob<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Payload> Deref for Blob<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0.value
    }
}

/// A cache holds one blob for an id, so its handles are equal when they are to the same one.
impl<T: Payload> PartialEq for Blob<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Keeps a blob of any type alive, so that a saved id still finds it.
#[derive(Clone)]
pub struct Anchor(pub(crate) Arc<dyn Any + Send + Sync>);

impl Anchor {
    /// `None` if the blob holds another type.
    pub fn handle<T: Payload>(&self) -> Option<Blob<T>> {
        self.0.clone().downcast().ok().map(Blob)
    }
}

/// The anchors of the latest states in a rollback window.
#[derive(Default)]
pub struct AnchorWindow(VecDeque<Vec<Anchor>>);

impl AnchorWindow {
    /// Adds one state's anchors, and lets go of all but the latest `length` states.
    pub fn push(&mut self, anchors: impl IntoIterator<Item = Anchor>, length: usize) {
        self.0.push_front(anchors.into_iter().collect());
        self.truncate(length);
    }

    /// As [`push`](Self::push), but a blob that is already there moves up and takes no second place.
    pub fn push_distinct(&mut self, anchor: Anchor, length: usize) {
        self.0.retain(|state| !matches!(&state[..], [only] if Arc::ptr_eq(&only.0, &anchor.0)));
        self.push([anchor], length);
    }

    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }
}
