//! Packed arrays that may be too large for the memory that is left.

use geodesic_blob::memory::{self, OutOfMemory};
use geodesic_terrain::Heightmap;
use godot::meta::PackedElement;
use godot::prelude::*;

pub fn packed<T: PackedElement>(length: usize) -> Result<PackedArray<T>, OutOfMemory> {
    // The engine may round its allocation up.
    memory::check_available((length * size_of::<T>()).next_power_of_two())?;
    let mut array = PackedArray::new();
    array.resize(length);
    Ok(array)
}

/// A heightmap's samples by rows, as floats or as their bytes.
pub fn samples_of<T: PackedElement + bytemuck::Pod>(heights: &Heightmap) -> Result<PackedArray<T>, OutOfMemory> {
    let mut array = packed(heights.sample_bytes() / size_of::<T>())?;
    heights.write_samples(bytemuck::cast_slice_mut(array.as_mut_slice()));
    Ok(array)
}

pub fn copy_of(bytes: &[u8]) -> Result<PackedByteArray, OutOfMemory> {
    let mut array = packed(bytes.len())?;
    array.as_mut_slice().copy_from_slice(bytes);
    Ok(array)
}
