//! Filters a texture over sixteen footprints.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_simd::{Bits, F, LANES, V3, bits, exp2, load, log2, mask, max_where, min_where, saturate, splat};
use glam::Vec4;

use super::bilinear::TexelQuad;
use super::{MipLevel, Sampler, Texels, Texture, Wrap};
use crate::color::decode_srgb;

/// The most samples along a footprint that bending has stretched, where the sampler asks for fewer.
const BENT_ANISOTROPY: f32 = 4.0;

/// Linear colour, and alpha.
pub type Texel<S> = (V3<S>, F<S>);

/// Places in a texture, from (0, 0) at its top left to (1, 1).
#[derive(Clone, Copy)]
pub struct Lookup<S: Simd> {
    pub uv: [F<S>; 2],
    /// How they change over each of the footprint's two axes.
    pub slopes: [[F<S>; 2]; 2],
    /// See [`Footprint::minification`](crate::Footprint::minification).
    pub minification: F<S>,
}

/// Only `lanes` are sure to be filtered.
#[inline(always)]
pub fn sample<S: Simd>(
    simd: S,
    texture: &Texture,
    sampler: Sampler,
    wrap: Wrap,
    at: &Lookup<S>,
    lanes: Bits,
) -> Texel<S> {
    filter::<S, true>(simd, texture, sampler, wrap, at, lanes)
}

/// The same for the alpha alone.
#[inline(always)]
pub fn sample_alpha<S: Simd>(simd: S, texture: &Texture, sampler: Sampler, at: &Lookup<S>, lanes: Bits) -> F<S> {
    filter::<S, false>(simd, texture, sampler, [sampler.repeat; 2], at, lanes).1
}

#[simd]
fn filter<S: Simd, const HAS_COLOR: bool>(
    simd: S,
    texture: &Texture,
    sampler: Sampler,
    wrap: Wrap,
    at: &Lookup<S>,
    lanes: Bits,
) -> Texel<S> {
    let (chosen, size) = (mask(simd, lanes), texture.size().as_vec2());
    let has_mips = sampler.mipmaps && texture.has_own_mips();
    let mut squares = [splat(simd, 0.0); 2];
    for (square, [u, v]) in squares.iter_mut().zip(at.slopes) {
        let (across, down) = (u * size.x, v * size.y);
        *square = across.mul_add(across, down * down).min(1e12);
    }
    let (major, minor) = (squares[0].max(squares[1]), squares[0].min(squares[1]));
    let is_minified = major.simd_gt(1.0) & if has_mips { chosen } else { chosen & at.minification.simd_gt(0.0) };
    if is_minified.all_false() {
        return interpolate::<S, HAS_COLOR>(simd, texture.level(0), sampler.smooth, wrap, at.uv);
    }

    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    let strength = if has_mips { one } else { at.minification };
    let most = at.minification.mul_add(BENT_ANISOTROPY - 1.0, 1.0).max(if has_mips {
        f32::from(sampler.anisotropy)
    } else {
        1.0
    });
    let stretch = is_minified.select((major / minor.max(1.0)).sqrt().min(most), one);
    let level = (log2(major / (stretch * stretch)) * strength * 0.5).max(0.0).min(texture.last_level() as f32);
    let level = is_minified.select(level, zero);
    let (is_first_longer, longest) = (squares[0].simd_gt(squares[1]), stretch.reduce_max());
    // The taps' own widths make up the rest of the footprint's length.
    let reach = -stretch.recip() + 1.0;
    let span = [
        is_minified.select(is_first_longer.select(at.slopes[0][0], at.slopes[1][0]) * reach, zero),
        is_minified.select(is_first_longer.select(at.slopes[0][1], at.slopes[1][1]) * reach, zero),
    ];

    let (mut sum, finest) = ((V3::broadcast(zero), zero), min_where(chosen, level));
    for index in finest as u32..=max_where(chosen, level).ceil() as u32 {
        let weight = saturate(-(level - index as f32).abs() + 1.0);
        if bits(weight.simd_gt(0.0)) & lanes == 0 {
            continue;
        }
        // A coarser level has wider texels, so fewer of its taps cover the footprint.
        let needed = if longest > 2.5 {
            max_where(chosen & weight.simd_gt(0.0), stretch * exp2((level - index as f32).min(0.0))).max(2.0)
        } else {
            longest
        };
        let taps = (needed - 0.5).ceil().max(1.0);
        let (weight, all) = (weight * taps.recip(), (longest - 0.5).ceil().max(1.0));
        let spacing = all / (taps * (all - 1.0).max(1.0));
        for tap in 0..taps as u32 {
            let offset = (tap as f32 - (taps - 1.0) / 2.0) * spacing;
            let uv = [span[0].mul_add(offset, at.uv[0]), span[1].mul_add(offset, at.uv[1])];
            let (color, alpha) = interpolate::<S, HAS_COLOR>(simd, texture.level(index), sampler.smooth, wrap, uv);
            sum = (sum.0.add_scaled(color, weight), alpha.mul_add(weight, sum.1));
        }
    }
    sum
}

#[simd]
pub fn sample_level<S: Simd>(simd: S, level: &MipLevel, is_smooth: bool, wrap: Wrap, uv: [F<S>; 2]) -> Texel<S> {
    interpolate::<S, true>(simd, level, is_smooth, wrap, uv)
}

#[inline(always)]
fn interpolate<S: Simd, const HAS_COLOR: bool>(
    simd: S,
    level: &MipLevel,
    is_smooth: bool,
    wrap: Wrap,
    uv: [F<S>; 2],
) -> Texel<S> {
    let cell = TexelQuad::at(level.size(), is_smooth, wrap, uv);
    let (texels, is_srgb) = match level.texels() {
        Texels::Srgb(texels) => (texels, true),
        Texels::Data(texels) => (texels, false),
        Texels::Linear(texels) => {
            let (mut means, across, down) = ([[0.0; 4]; LANES], cell.across.to_array(), cell.down.to_array());
            let corners = cell.indices();
            for (lane, mean) in means.iter_mut().enumerate() {
                let texel = |row: usize, column: usize| Vec4::from(texels[corners[row][column][lane] as usize]);
                let (a, c) = (texel(0, 0), texel(1, 0));
                let (upper, lower) = (a + (texel(0, 1) - a) * across[lane], c + (texel(1, 1) - c) * across[lane]);
                *mean = (upper + (lower - upper) * down[lane]).into();
            }
            return by_channel(simd, &means);
        }
    };
    let words = cell.words(texels);
    let (zero, is_srgb) = (splat(simd, 0.0), is_srgb && HAS_COLOR);
    if !is_smooth {
        let [x, y, z] = [channel(words[0], 0, is_srgb), channel(words[0], 8, is_srgb), channel(words[0], 16, is_srgb)];
        return (V3 { x, y, z }, channel(words[0], 24, false));
    }
    // One channel at a time, so that its numbers fit in the registers.
    let mut means = [zero; 4];
    for (mean, shift) in means.iter_mut().zip([0, 8, 16, 24]).skip(if HAS_COLOR { 0 } else { 3 }) {
        let ([a, b, c, d], is_srgb) = (words, is_srgb && shift < 24);
        *mean = cell.mix([
            channel(a, shift, is_srgb),
            channel(b, shift, is_srgb),
            channel(c, shift, is_srgb),
            channel(d, shift, is_srgb),
        ]);
    }
    (V3 { x: means[0], y: means[1], z: means[2] }, means[3])
}

#[inline(always)]
fn by_channel<S: Simd>(simd: S, texels: &[[f32; 4]; LANES]) -> Texel<S> {
    let [a, b, c, d]: &[[f32; LANES]; 4] = bytemuck::cast_ref(texels);
    let (a, b, c, d) = (load(simd, a), load(simd, b), load(simd, c), load(simd, d));
    let ((first_even, first_odd), (second_even, second_odd)) = (a.deinterleave(b), c.deinterleave(d));
    let ((x, z), (y, alpha)) = (first_even.deinterleave(second_even), first_odd.deinterleave(second_odd));
    (V3 { x, y, z }, alpha)
}

#[inline(always)]
fn channel<S: Simd>(words: i32x16<S>, shift: u32, is_srgb: bool) -> F<S> {
    let code = ((words >> shift) & 255).to_float::<F<S>>();
    if is_srgb { decode_srgb(code) } else { code * (1.0 / 255.0) }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use geodesic_simd::SimdLevel;
    use glam::Vec2;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

        #[test]
        fn sixteen_samples_match_single_ones_even_at_wild_places(
            width in 1u32..6,
            codes in prop::collection::vec(any::<[u8; 4]>(), 15),
            places in prop::array::uniform2(prop::array::uniform16(prop_oneof![4 => -2f32..2.0, 1 => prop::num::f32::ANY])),
            (repeat, smooth) in any::<(bool, bool)>(),
        ) {
            let codes = &codes[..3 * width as usize];
            let floats = codes.iter().map(|code| code.map(|value| f32::from(value) / 99.0)).collect();
            for texels in [Texels::Srgb(codes.to_vec()), Texels::Data(codes.to_vec()), Texels::Linear(floats)] {
                let texture = Texture::new(width, 3, texels).unwrap();
                for level in SimdLevel::available() {
                    let got: [Vec4; LANES] = dispatch!(level.level, simd => {
                        let uv = [load(simd, &places[0]), load(simd, &places[1])];
                        let (color, alpha) = sample_level(simd, texture.level(0), smooth, [repeat; 2], uv);
                        std::array::from_fn(|lane| color.lane(lane).extend(alpha[lane]))
                    });
                    for (lane, got) in got.into_iter().enumerate() {
                        let sampler = Sampler { repeat, smooth, ..Sampler::TRILINEAR };
                        let want = texture.level(0).sample(Vec2::new(places[0][lane], places[1][lane]), sampler);
                        prop_assert!(got.abs_diff_eq(want, 2e-4), "{got} is not {want}");
                    }
                }
            }
        }
    }
}
