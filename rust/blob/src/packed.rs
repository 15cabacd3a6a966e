//! A header and its arrays in one allocation. It holds offsets and no pointers, so its bytes work at any address.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::{Entry, Payload, memory};

/// The unit of allocation, aligned for the widest vectors.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// Where an array lies: its offset and length in bytes. A header holds one for each array.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Span<T>([u64; 2], PhantomData<T>);

impl<T> Span<T> {
    #[inline]
    fn bytes(self) -> Range<usize> {
        self.0[0] as usize..(self.0[0] + self.0[1]) as usize
    }
}

/// Plans the arrays that follow a header `H`.
pub struct Layout<H> {
    lines: usize,
    header: PhantomData<H>,
}

impl<H: Pod> Default for Layout<H> {
    fn default() -> Self {
        Self { lines: size_of::<H>().div_ceil(size_of::<CacheLine>()), header: PhantomData }
    }
}

impl<H: Pod> Layout<H> {
    pub fn array<T: Pod>(&mut self, length: usize) -> Span<T> {
        const { assert!(align_of::<T>() <= align_of::<CacheLine>() && align_of::<H>() <= align_of::<CacheLine>()) };
        let (offset, bytes) = (self.lines * size_of::<CacheLine>(), length * size_of::<T>());
        self.lines += bytes.div_ceil(size_of::<CacheLine>());
        Span([offset as u64, bytes as u64], PhantomData)
    }

    /// The one allocation, with arrays of zeros.
    pub fn allocate(self, header: H) -> PackedBuilder<H> {
        let mut packed = Packed::zeroed(self.lines);
        packed.bytes_mut()[..size_of::<H>()].copy_from_slice(bytemuck::bytes_of(&header));
        PackedBuilder(packed)
    }
}

/// A [`Packed`] whose arrays are being filled in place.
pub struct PackedBuilder<H>(Packed<H>);

impl<H: Pod> PackedBuilder<H> {
    pub fn array_mut<T: Pod>(&mut self, span: Span<T>) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0.bytes_mut()[span.bytes()])
    }

    pub fn finish(self) -> Packed<H> {
        self.0
    }
}

pub struct Packed<H> {
    lines: Box<[CacheLine]>,
    header: PhantomData<H>,
}

impl<H: Pod> Packed<H> {
    #[inline]
    pub fn header(&self) -> &H {
        bytemuck::from_bytes(&self.bytes()[..size_of::<H>()])
    }

    #[inline]
    pub fn array<T: Pod>(&self, span: Span<T>) -> &[T] {
        bytemuck::cast_slice(&self.bytes()[span.bytes()])
    }

    /// The whole of it, which is also its form on disk.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.lines)
    }

    /// Reads a part of a file straight into its allocation.
    pub fn read(entry: &Entry, part: usize) -> Option<Self> {
        let length = entry.part_length(part).filter(|&length| length >= size_of::<H>())?;
        memory::check_available(length).ok()?;
        let mut packed = Self::zeroed(length / size_of::<CacheLine>());
        entry.read_part(part, packed.bytes_mut()).map(|_| packed)
    }

    fn zeroed(lines: usize) -> Self {
        Self { lines: vec![CacheLine::zeroed(); lines].into(), header: PhantomData }
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.lines)
    }
}

impl<H: Pod + Send + Sync> Payload for Packed<H> {
    fn heap_bytes(&self) -> usize {
        self.bytes().len()
    }
}
