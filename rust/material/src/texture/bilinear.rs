//! The four texels round each of sixteen places.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use geodesic_simd::{F, LANES, bits, each_bit, lerp, splat};
use glam::UVec2;

use super::Wrap;

pub struct TexelQuad<S: Simd> {
    /// Where its rows start among the texels, and its columns in them.
    rows: [i32x16<S>; 2],
    columns: [i32x16<S>; 2],
    is_smooth: bool,
    /// The weights of the second column and the second row.
    pub across: F<S>,
    pub down: F<S>,
}

impl<S: Simd> TexelQuad<S> {
    #[inline(always)]
    pub fn at(size: UVec2, is_smooth: bool, wrap: Wrap, uv: [F<S>; 2]) -> Self {
        let (left, right, across) = neighbours(uv[0], size.x, wrap[0], is_smooth);
        let (top, bottom, down) = neighbours(uv[1], size.y, wrap[1], is_smooth);
        Self { rows: [top * size.x as i32, bottom * size.x as i32], columns: [left, right], is_smooth, across, down }
    }

    /// By row, then by column.
    #[inline(always)]
    pub fn indices(&self) -> [[[i32; LANES]; 2]; 2] {
        let ([top, bottom], [left, right]) = (self.rows, self.columns);
        [[(top + left).to_array(), (top + right).to_array()], [(bottom + left).to_array(), (bottom + right).to_array()]]
    }

    /// Its texels, row by row. Only the first is right if it is not smooth.
    #[inline(always)]
    pub fn words(&self, texels: &[[u8; 4]]) -> [i32x16<S>; 4] {
        let (simd, indices, mut pairs) = (self.across.simd, self.indices(), [[[[0; 4]; 2]; LANES]; 2]);
        let rows = 1 + usize::from(self.is_smooth);
        for (pairs, [lefts, _]) in pairs.iter_mut().zip(&indices).take(rows) {
            read_pairs(texels, lefts, pairs);
        }
        for lane in each_bit(if self.is_smooth { bits((self.columns[0] + 1).simd_ne(self.columns[1])) } else { 0 }) {
            for (pairs, [_, rights]) in pairs.iter_mut().zip(&indices) {
                pairs[lane][1] = texels[rights[lane] as usize];
            }
        }
        let [a, b, c, d]: [[i32; LANES]; 4] = bytemuck::cast(pairs);
        let upper = i32x16::load_array(simd, a).deinterleave(i32x16::load_array(simd, b));
        let lower = i32x16::load_array(simd, c).deinterleave(i32x16::load_array(simd, d));
        [upper.0, upper.1, lower.0, lower.1]
    }

    #[inline(always)]
    pub fn mix(&self, [a, b, c, d]: [F<S>; 4]) -> F<S> {
        lerp(lerp(a, b, self.across), lerp(c, d, self.across), self.down)
    }
}

/// Each texel and the next. Inlined, this would be compiled to move them through vector registers one at a time.
#[inline(never)]
fn read_pairs(texels: &[[u8; 4]], indices: &[i32; LANES], pairs: &mut [[[u8; 4]; 2]; LANES]) {
    for (pair, &index) in pairs.iter_mut().zip(indices) {
        let index = index as u32 as usize;
        match texels.get(index..index + 2) {
            Some(both) => pair.copy_from_slice(both),
            None => *pair = [texels[index]; 2],
        }
    }
}

/// The two texels either side of a coordinate, and the second one's weight. Any coordinate gives texels that exist.
#[inline(always)]
fn neighbours<S: Simd>(coordinate: F<S>, count: u32, repeats: bool, is_smooth: bool) -> (i32x16<S>, i32x16<S>, F<S>) {
    let (simd, last) = (coordinate.simd, (count - 1) as f32);
    let wrapped = if repeats { coordinate - coordinate.floor() } else { coordinate };
    let position = wrapped.simd_gt(0.0).select(wrapped.min(1.0) * count as f32, splat(simd, 0.0));
    if !is_smooth {
        let index = position.min(last).to_int();
        return (index, index, splat(simd, 0.0));
    }
    let second = (position + 0.5).floor();
    let (before_first, after_last) = if repeats { (last, 0.0) } else { (0.0, last) };
    (
        second.simd_gt(0.0).select(second - 1.0, splat(simd, before_first)).to_int(),
        second.simd_gt(last).select(splat(simd, after_last), second).to_int(),
        position + 0.5 - second,
    )
}
