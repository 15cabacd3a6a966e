//! Copies a cell's pixels from any place in another picture.

use std::array::from_fn;
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use geodesic_simd::{F, load, splat};
use glam::{IVec2, UVec2, Vec2};

use crate::picture::Pixel;

/// The pixels that each new one is made from, along each axis; and those that a cell is made from.
const TAPS: usize = 6;
const SPAN: usize = TAPS + 3;
const BEFORE: usize = TAPS / 2 - 1;

/// Places are rounded to this many for each pixel.
const PHASES: usize = 128;

/// A colour may overshoot its four nearest sources by this share, and no more, or bright edges would grow rings.
const OVERSHOOT: Pixel = [0.2, 0.2, 0.2, 0.0];

static WEIGHTS: LazyLock<[[f32; TAPS]; PHASES]> =
    LazyLock::new(|| from_fn(|phase| weights(phase as f32 / PHASES as f32)));

/// Lagrange's. A pixel is resampled in every frame, and these blur it least of all that never sharpen it.
fn weights(share: f32) -> [f32; TAPS] {
    let place = share + BEFORE as f32;
    let factor = |tap: usize, other: usize| (place - other as f32) / (tap as f32 - other as f32);
    from_fn(|tap| (0..TAPS).filter(|&other| other != tap).map(|other| factor(tap, other)).product())
}

/// Four rows of four pixels, the first of which lies `corner` pixels from the first of a picture of this size.
#[inline(always)]
pub fn resample<S: Simd>(simd: S, pixels: &[Pixel], size: UVec2, corner: Vec2) -> [F<S>; 4] {
    let fixed = (corner * PHASES as f32 + (0.5 + PHASES as f32)).as_ivec2() - PHASES as i32;
    let first = (fixed >> PHASES.ilog2()) - BEFORE as i32;
    let (across, down) = (&WEIGHTS[fixed.x as usize % PHASES], &WEIGHTS[fixed.y as usize % PHASES]);
    if first.cmpge(IVec2::ZERO).all() && (first + SPAN as i32).cmple(size.as_ivec2()).all() {
        return filter(simd, &pixels[(first.y * size.x as i32 + first.x) as usize..], size.x as usize, across, down);
    }
    filter(simd, &with_edges_repeated(pixels, size, first), SPAN, across, down)
}

#[inline(never)]
fn with_edges_repeated(pixels: &[Pixel], size: UVec2, first: IVec2) -> [Pixel; SPAN * SPAN] {
    from_fn(|index| {
        let at =
            (first + IVec2::new((index % SPAN) as i32, (index / SPAN) as i32)).clamp(IVec2::ZERO, size.as_ivec2() - 1);
        pixels[(at.y * size.x as i32 + at.x) as usize]
    })
}

#[inline(always)]
fn filter<S: Simd>(simd: S, pixels: &[Pixel], stride: usize, across: &[f32; TAPS], down: &[f32; TAPS]) -> [F<S>; 4] {
    let (mut sums, overshoot) = ([splat(simd, 0.0); 4], load(simd, bytemuck::cast_ref(&[OVERSHOOT; 4])));
    let pixels = &pixels[..(SPAN - 1) * stride + SPAN];
    // Written out, so that the sums stay in registers.
    macro_rules! add_rows {
        ($($y:literal)*) => {$(
            let row = &pixels[$y * stride..][..SPAN];
            let mut mixed = four(simd, row, 0) * across[0];
            for tap in 1..TAPS {
                mixed = four(simd, row, tap).mul_add(across[tap], mixed);
            }
            for y in usize::saturating_sub($y + 1, TAPS)..usize::min($y + 1, 4) {
                sums[y] = mixed.mul_add(down[$y - y], sums[y]);
            }
        )*};
    }
    add_rows!(0 1 2 3 4 5 6 7 8);
    let mut above = range_in(simd, &pixels[BEFORE * stride..]);
    for (y, sum) in sums.iter_mut().enumerate() {
        let below = range_in(simd, &pixels[(BEFORE + y + 1) * stride..]);
        let (least, most) = (above[0].min(below[0]), above[1].max(below[1]));
        *sum = sum.max(least.abs().mul_add(-overshoot, least)).min(most.abs().mul_add(overshoot, most));
        above = below;
    }
    sums
}

#[inline(always)]
fn four<S: Simd>(simd: S, row: &[Pixel], first: usize) -> F<S> {
    F::from_slice(simd, row[first..first + 4].as_flattened())
}

/// The lesser and the greater of each new pixel's two nearest sources in a row.
#[inline(always)]
fn range_in<S: Simd>(simd: S, row: &[Pixel]) -> [F<S>; 2] {
    let (left, right) = (four(simd, row, BEFORE), four(simd, row, BEFORE + 1));
    [left.min(right), left.max(right)]
}
