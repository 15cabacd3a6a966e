//! Sixteen numbers at once: one channel of sixteen pixels, or all four of four texels.
//!
//! Everything here is inlined, so that it is compiled with the vector instructions of its caller.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use geodesic_simd::{F, LANES, splat};

use crate::Texel;

/// The brightest light that is told apart: the range of the half floats that Godot draws into.
pub const MAX_HALF_FLOAT: f32 = 65504.0;

/// The first four texels.
#[inline(always)]
pub fn load<S: Simd>(simd: S, texels: &[Texel]) -> F<S> {
    F::from_slice(simd, texels[..4].as_flattened())
}

#[inline(always)]
pub fn store<S: Simd>(values: F<S>, texels: &mut [Texel]) {
    values.store_slice(texels[..4].as_flattened_mut());
}

/// From 0 to `max`. NaN becomes 0.
#[inline(always)]
pub fn clamp_to<S: Simd>(values: F<S>, max: f32) -> F<S> {
    values.simd_gt(0.0).select(values, splat(values.simd, 0.0)).min(max)
}

/// In each channel of a texel, the sum of all four.
#[inline(always)]
pub fn texel_sums<S: Simd>(texels: F<S>) -> F<S> {
    let pairs = texels + texels.slide_within_blocks::<2>(texels);
    pairs + pairs.slide_within_blocks::<1>(pairs)
}

#[inline(always)]
pub fn texel_maxima<S: Simd>(texels: F<S>) -> F<S> {
    let pairs = texels.max(texels.slide_within_blocks::<2>(texels));
    pairs.max(pairs.slide_within_blocks::<1>(pairs))
}

/// `base^exponent` to about five digits, for a positive exponent. A base of 0 or less gives almost 0.
#[inline(always)]
pub fn pow<S: Simd>(base: F<S>, exponent: f32) -> F<S> {
    // Both series are Chebyshev fits: of log₂(1 + t) / t for 1 + t in [√½, √2), and of (2^t − 1) / t for |t| ≤ ½.
    let pattern = base.max(f32::MIN_POSITIVE).bitcast::<i32x16<S>>();
    let power = (pattern - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let t = (pattern - (power << 23)).bitcast::<F<S>>() - 1.0;
    let mut series = splat(base.simd, -0.202_289_26);
    for coefficient in [0.316_898_2, -0.366_925_78, 0.479_925_57, -0.721_195_76, 1.442_700_4] {
        series = series * t + coefficient;
    }
    let log = ((series * t + power.to_float::<F<S>>()) * exponent).max(-100.0).min(100.0);
    let whole = log.round_ties_even();
    let t = log - whole;
    let mut series = splat(base.simd, 0.009_656_71);
    for coefficient in [0.055_838_283, 0.240_225_3, 0.693_136_75, 1.0] {
        series = series * t + coefficient;
    }
    (series.bitcast::<i32x16<S>>() + (whole.to_int::<i32x16<S>>() << 23)).bitcast()
}

/// Sixteen colours.
#[derive(Clone, Copy)]
pub struct Rgb<S: Simd>(pub F<S>, pub F<S>, pub F<S>);

/// An [`Rgb`] stored in memory.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Block(pub [[f32; LANES]; 3]);

/// Makes an [`Rgb`] by one formula for each channel of others. A closure might not be inlined.
macro_rules! by_channel {
    (|$($name:ident),+| $formula:expr) => {
        $crate::color_lanes::Rgb(
            { $(let $name = $name.0;)+ $formula },
            { $(let $name = $name.1;)+ $formula },
            { $(let $name = $name.2;)+ $formula },
        )
    };
}
pub(crate) use by_channel;

impl<S: Simd> Rgb<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self(splat(simd, value), splat(simd, value), splat(simd, value))
    }

    #[inline(always)]
    pub fn from_texels(simd: S, texels: &[Texel; LANES]) -> Self {
        let (near_red_blue, near_green_alpha) = load(simd, texels).deinterleave(load(simd, &texels[4..]));
        let (far_red_blue, far_green_alpha) = load(simd, &texels[8..]).deinterleave(load(simd, &texels[12..]));
        let (red, blue) = near_red_blue.deinterleave(far_red_blue);
        Self(red, near_green_alpha.unzip_low(far_green_alpha), blue)
    }

    #[inline(always)]
    pub fn from_block(simd: S, Block([red, green, blue]): &Block) -> Self {
        Self(F::load_array_ref(simd, red), F::load_array_ref(simd, green), F::load_array_ref(simd, blue))
    }

    #[inline(always)]
    pub fn to_block(self) -> Block {
        Block([self.0.to_array(), self.1.to_array(), self.2.to_array()])
    }

    #[inline(always)]
    pub fn transformed(self, rows: &[[f32; 3]; 3]) -> Self {
        let row = (rows[0], rows[1], rows[2]);
        by_channel!(|row| self.0 * row[0] + self.1 * row[1] + self.2 * row[2])
    }

    /// The nearest 8-bit codes, with opaque alpha.
    #[inline(always)]
    pub fn to_codes(self) -> [[u8; 4]; LANES] {
        let color = self;
        let Rgb(red, green, blue) = by_channel!(|color| clamp_to(color, 1.0) * 255.0 + 0.5);
        let packed = red.to_int::<i32x16<S>>() | green.to_int::<i32x16<S>>() << 8 | blue.to_int::<i32x16<S>>() << 16;
        let mut codes = [[0; 4]; LANES];
        for (code, packed) in codes.iter_mut().zip((packed | -1 << 24).to_array()) {
            *code = packed.to_le_bytes();
        }
        codes
    }
}
