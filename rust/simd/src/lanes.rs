//! Sixteen numbers, and sets of lanes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

pub const LANES: usize = 16;

pub type F<S> = f32x16<S>;
pub type Mask<S> = mask32x16<S>;

/// One bit for each of sixteen lanes or packets.
pub type Bits = u16;
pub const ALL: Bits = Bits::MAX;

/// The indices of the set bits, lowest first.
#[inline(always)]
pub fn each_bit(mut bits: Bits) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        index
    })
}

#[inline(always)]
pub fn bits<S: Simd>(mask: Mask<S>) -> Bits {
    mask.to_bitmask() as Bits
}

#[inline(always)]
pub fn mask<S: Simd>(simd: S, bits: Bits) -> Mask<S> {
    Mask::from_bitmask(simd, bits.into())
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> F<S> {
    F::splat(simd, value)
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32; LANES]) -> F<S> {
    F::load_array_ref(simd, values)
}

/// What is to be loaded, blended and stored again. The compiler would make that one masked store, which in AVX2 takes
/// AMD's processors many times as long. So it is not told that the two addresses are the same.
#[inline(always)]
pub fn for_blending<S: Simd, T>(_simd: S, stored: &T) -> &T {
    #[cfg(target_arch = "x86_64")]
    if matches!(_simd.level(), fearless_simd::Level::Avx2(_)) {
        return std::hint::black_box(stored);
    }
    stored
}

/// The lanes whose number is `wanted`.
#[inline(always)]
pub fn equal_to<S: Simd>(simd: S, numbers: &[u32; LANES], wanted: u32) -> Bits {
    bits(u32x16::load_array_ref(simd, numbers).simd_eq(wanted))
}

/// The lowest of some lanes, of which there must be one.
#[inline(always)]
pub fn first_lane(lanes: Bits) -> usize {
    lanes.trailing_zeros() as usize % LANES
}

/// In a packet of 4×4 rays, each lane's value from the ray that it is paired with: beside it for axis 0, and above or
/// below it for axis 1.
#[inline(always)]
pub fn paired<S: Simd>(values: F<S>, axis: usize) -> F<S> {
    let (step, mut swapped) = (1 << (2 * axis), [0.0; LANES]);
    for (lane, value) in swapped.iter_mut().enumerate() {
        *value = values[lane ^ step];
    }
    load(values.simd, &swapped)
}

/// The lanes that are [`paired`] with one of these.
#[inline(always)]
pub fn paired_with(lanes: Bits, axis: usize) -> Bits {
    let (low, step) = if axis == 0 { (0x5555, 1) } else { (0x0F0F, 4) };
    (lanes & low) << step | (lanes >> step) & low
}

/// The least of the chosen lanes.
#[inline(always)]
pub fn min_where<S: Simd>(chosen: Mask<S>, values: F<S>) -> f32 {
    chosen.select(values, splat(values.simd, f32::INFINITY)).reduce_min()
}

#[inline(always)]
pub fn max_where<S: Simd>(chosen: Mask<S>, values: F<S>) -> f32 {
    chosen.select(values, splat(values.simd, f32::NEG_INFINITY)).reduce_max()
}

/// An [`F`] in memory, where it does not depend on the choice of instructions.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn of<S: Simd>(values: F<S>) -> Self {
        Self(values.to_array())
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> F<S> {
        load(simd, &self.0)
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, values: F<S>) {
        values.store_array(&mut self.0);
    }

    #[inline(always)]
    pub fn set_where<S: Simd>(&mut self, chosen: Mask<S>, values: F<S>) {
        self.set(chosen.select(values, for_blending(values.simd, self).get(values.simd)));
    }
}
