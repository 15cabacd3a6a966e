//! What a blob can hold.

use std::ops::Deref;

use bytemuck::Pod;

pub trait Payload: Send + Sync + 'static {
    /// The memory that it owns, other than `size_of` itself and other blobs.
    fn heap_bytes(&self) -> usize;
}

impl<T: Pod + Send + Sync> Payload for Vec<T> {
    fn heap_bytes(&self) -> usize {
        self.capacity() * size_of::<T>()
    }
}

/// A fixed-size value, which lies in the same allocation as its count.
pub struct Inline<T>(pub T);

impl<T: Pod + Send + Sync> Payload for Inline<T> {
    fn heap_bytes(&self) -> usize {
        0
    }
}

impl<T> Deref for Inline<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// A mutable type behind the trait `T`, through which it can only be read.
pub struct ReadOnly<T: ?Sized>(Box<T>);

impl<T: ?Sized> ReadOnly<T> {
    pub fn new(value: Box<T>) -> Self {
        Self(value)
    }
}

impl<T: Payload + ?Sized> Payload for ReadOnly<T> {
    fn heap_bytes(&self) -> usize {
        size_of_val(&*self.0) + self.0.heap_bytes()
    }
}

impl<T: ?Sized> Deref for ReadOnly<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
