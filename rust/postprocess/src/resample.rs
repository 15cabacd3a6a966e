//! Changing a picture's size, one axis at a time.

use fearless_simd::Simd;
use geodesic_simd::{LANES, splat};
use glam::{UVec2, Vec4};

use crate::Texel;
use crate::color_lanes::{Block, MAX_HALF_FLOAT, Rgb, by_channel, clamp_to, load, store};
use crate::float_image::{Rows, padded, sanitize};

/// B-splines. Their variances are 1/6, 1/4 and 1/3 of a texel squared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Filter {
    Linear,
    Quadratic,
    Cubic,
}

#[derive(Clone, Copy)]
pub struct Tap {
    pub index: u32,
    pub weight: f32,
}

/// For each texel of a new row or column, the old ones that it is made from. Edges are repeated, or else joined.
#[derive(Default)]
pub struct Taps {
    each: usize,
    taps: Vec<Tap>,
}

impl Filter {
    fn radius(self) -> f64 {
        match self {
            Self::Linear => 1.0,
            Self::Quadratic => 1.5,
            Self::Cubic => 2.0,
        }
    }

    /// In proportion only.
    fn weight(self, distance: f64) -> f64 {
        let (outer, inner) = ((self.radius() - distance).max(0.0), (self.radius() - 1.0 - distance).max(0.0));
        match self {
            Self::Linear => outer,
            Self::Quadratic => outer * outer - 3.0 * inner * inner,
            Self::Cubic => outer * outer * outer - 4.0 * inner * inner * inner,
        }
    }
}

impl Taps {
    /// `centres` are new texels' indices, which may repeat.
    pub fn set(&mut self, filter: Filter, old: u32, new: u32, wraps: bool, centres: impl Iterator<Item = u32>) {
        let ratio = f64::from(old) / f64::from(new);
        // Halving is a plain look-up, as on a GPU, even from three texels to one. Beyond that it would miss texels.
        let stretch = if ratio > 3.0 { ratio / 2.0 } else { 1.0 };
        self.each = (2.0 * filter.radius() * stretch).ceil() as usize;
        self.taps.clear();
        for centre in centres {
            let place = (f64::from(centre) + 0.5) * ratio - 0.5;
            let first = (place - filter.radius() * stretch).floor() + 1.0;
            let start = self.taps.len();
            self.taps.extend((0..self.each).map(|tap| first + tap as f64).map(|at| Tap {
                index: if wraps { at.rem_euclid(old.into()) as u32 } else { (at as u32).min(old - 1) },
                weight: filter.weight((at - place).abs() / stretch) as f32,
            }));
            let scale = self.taps[start..].iter().map(|tap| tap.weight).sum::<f32>().recip();
            self.taps[start..].iter_mut().for_each(|tap| tap.weight *= scale);
        }
    }

    #[inline(always)]
    pub fn of(&self, index: usize) -> &[Tap] {
        &self.taps[index * self.each..][..self.each]
    }

    /// Resamples a row.
    #[inline(always)]
    pub fn resample_horizontal(&self, old: &[Texel], new: &mut [Texel]) {
        // With a constant count, the inner loop is unrolled.
        match self.each {
            2 => self.resample_horizontal_by(2, old, new),
            3 => self.resample_horizontal_by(3, old, new),
            4 => self.resample_horizontal_by(4, old, new),
            each => self.resample_horizontal_by(each, old, new),
        }
    }

    #[inline(always)]
    fn resample_horizontal_by(&self, each: usize, old: &[Texel], new: &mut [Texel]) {
        for (texel, taps) in new.iter_mut().zip(self.taps.chunks_exact(each)) {
            let mut sum = Vec4::from(old[taps[0].index as usize]) * taps[0].weight;
            for tap in &taps[1..] {
                sum += Vec4::from(old[tap.index as usize]) * tap.weight;
            }
            *texel = sum.into();
        }
    }
}

/// Resamples along Y: mixes rows into one. With `IS_RAW` they are the caller's pixels, which may hold anything.
#[inline(always)]
pub fn resample_vertical<S: Simd, const IS_RAW: bool>(simd: S, old: Rows, taps: &[Tap], new: &mut [Texel]) {
    let (quads, rest) = new[..old.stride].as_chunks_mut::<4>();
    for (quad, texels) in quads.iter_mut().enumerate() {
        let mut sum = splat(simd, 0.0);
        for tap in taps {
            let values = load(simd, &old.texels[tap.index as usize * old.stride + 4 * quad..]);
            sum += (if IS_RAW { clamp_to(values, MAX_HALF_FLOAT) } else { values }) * tap.weight;
        }
        store(sum, texels);
    }
    for (texel, x) in rest.iter_mut().zip(4 * quads.len()..) {
        *texel = taps.iter().map(|tap| Vec4::from(sanitize(old.row(tap.index)[x])) * tap.weight).sum::<Vec4>().into();
    }
}

/// Both axes of one change of size.
#[derive(Default)]
pub struct Resampling {
    pub columns: Taps,
    pub rows: Taps,
    cached_for: Option<(Filter, UVec2, UVec2, bool)>,
}

impl Resampling {
    /// With `wraps`, the left and right edges are joined.
    pub fn set(&mut self, filter: Filter, old: UVec2, new: UVec2, wraps: bool) {
        if self.cached_for.replace((filter, old, new, wraps)) != self.cached_for {
            self.columns.set(filter, old.x, new.x, wraps, 0..new.x);
            self.rows.set(filter, old.y, new.y, false, 0..new.y);
        }
    }
}

/// Gives a picture at the size of the film, a row at a time. Each old row is widened once for all the new ones near it.
#[derive(Default)]
pub struct Upsampler {
    /// Widened rows. Old row `y` lives in slot `y % slots.len()`.
    blocks: Vec<Block>,
    slots: Vec<Option<u32>>,
    texels: Vec<Texel>,
    /// For the current row: where each of its widened rows starts in `blocks`, and its weight.
    parts: Vec<(usize, f32)>,
}

impl Upsampler {
    pub fn reset(&mut self, resampling: &Resampling, width: u32) {
        self.slots.clear();
        self.slots.resize(resampling.rows.each, None);
        self.texels.resize(padded(width), [0.0; 4]);
        self.blocks.resize(self.slots.len() * padded(width) / LANES, Block::default());
    }

    #[inline(always)]
    pub fn go_to_row<S: Simd>(&mut self, simd: S, old: Rows, resampling: &Resampling, y: usize) {
        self.parts.clear();
        for tap in resampling.rows.of(y) {
            let slot = tap.index as usize % self.slots.len();
            let start = slot * self.texels.len() / LANES;
            if self.slots[slot].replace(tap.index) != Some(tap.index) {
                resampling.columns.resample_horizontal(old.row(tap.index), &mut self.texels);
                for (block, texels) in self.blocks[start..].iter_mut().zip(self.texels.as_chunks().0) {
                    *block = Rgb::from_texels(simd, texels).to_block();
                }
            }
            self.parts.push((start, tap.weight));
        }
    }

    /// The current row's `block`th sixteen pixels.
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, block: usize) -> Rgb<S> {
        let mut sum = Rgb::splat(simd, 0.0);
        for &(start, weight) in &self.parts {
            let part = Rgb::from_block(simd, &self.blocks[start + block]);
            sum = by_channel!(|sum, part| sum + part * weight);
        }
        sum
    }
}
