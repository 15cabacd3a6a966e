//! The glow: a pyramid of blurs of the brightest light, summed from the top down.
//!
//! Godot enlarges every level to the full size. Here each is enlarged only to the level below and added to it, so just
//! one goes to the full size. With a quadratic spline for those steps and a cubic for the last, the spread is the same.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use geodesic_simd::{F, splat};
use glam::{UVec2, Vec2};
use rayon::prelude::*;

use crate::color_lanes::{clamp_to, load, store, texel_maxima, texel_sums};
use crate::float_image::{FloatImage, Rows, padded};
use crate::resample::{Filter, Resampling, Taps, resample_vertical};
use crate::spherical::{weigh_rows, widen_rows};
use crate::{Glow, Grade, Layout, Texel};

/// The blur's reach to each side, and its variance, in a level's texels.
const RADIUS: usize = 4;
const VARIANCE: f32 = 4.07;
const SPAN: usize = 2 * RADIUS + 1;

const LUMA: Texel = [0.299, 0.587, 0.114, 0.0];

#[derive(Default)]
pub struct Pyramid {
    levels: [GlowLevel; Glow::LEVELS],
}

#[derive(Default)]
struct GlowLevel {
    image: FloatImage,
    downsampling: Downsampling,
    /// From the level above.
    upsampling: Resampling,
}

/// From the level below, with a margin for the blur.
#[derive(Default)]
struct Downsampling {
    columns: Taps,
    rows: Taps,
    cached_for: (UVec2, UVec2, bool),
}

/// The pass that builds one level.
struct Blur<'a> {
    source: Rows<'a>,
    downsampling: &'a Downsampling,
    size: UVec2,
    /// From the centre outward, for each axis.
    kernels: [[f32; RADIUS + 1]; 2],
    /// For a panorama, which is blurred on the sphere: the variances of those.
    on_sphere: Option<Vec2>,
    glow: &'a Glow,
    exposure: f32,
}

impl Pyramid {
    /// Returns the sum of the levels, and what it is still to be multiplied by.
    pub fn build(&mut self, level: Level, film: Rows, glow: &Glow, grade: &Grade) -> (Rows<'_>, f32) {
        let (shown, is_panorama) = (grade.shown_size.unwrap_or(film.size), grade.layout == Layout::Equirectangular);
        let weights = glow.weights();
        for index in 0..weights.len() {
            let (below, rest) = self.levels.split_at_mut(index);
            let (GlowLevel { image, downsampling, .. }, source) =
                (&mut rest[0], below.last().map_or(film, |it| it.image.rows()));
            // No level is finer than the film. One that would be takes a narrower blur.
            let nominal = (shown >> (index as u32 + 1)).max(UVec2::ONE);
            let size = nominal.min(film.size);
            downsampling.set(source.size, size, is_panorama);
            let scale = size.as_vec2() / nominal.as_vec2();
            let (kernels, on_sphere) = (scale.to_array().map(kernel), is_panorama.then(|| scale * scale * VARIANCE));
            let blur = Blur { source, downsampling, size, kernels, on_sphere, glow, exposure: grade.exposure };
            in_bands(image, size, |top, rows| {
                if index == 0 {
                    dispatch!(level, simd => blur.band::<_, true>(simd, top, rows));
                } else {
                    dispatch!(level, simd => blur.band::<_, false>(simd, top, rows));
                }
                if let Some(variance) = on_sphere {
                    widen_rows(rows, top, size, variance.x);
                }
            });
        }

        let finest = weights.iter().position(|&weight| weight > 0.0).unwrap_or(0);
        let mut gain = weights[weights.len() - 1];
        for index in (finest..weights.len() - 1).rev() {
            let (lower, upper) = self.levels.split_at_mut(index + 1);
            let (GlowLevel { image, upsampling, .. }, above) = (&mut lower[index], upper[0].image.rows());
            let size = image.rows().size;
            // Between equal sizes, a linear filter is a copy.
            let is_smooth = glow.is_bicubic && above.size != size;
            upsampling.set(if is_smooth { Filter::Quadratic } else { Filter::Linear }, above.size, size, is_panorama);
            let sum = LevelSum { above, upsampling, width: size.x, weights: (weights[index], gain) };
            in_bands(image, size, |top, rows| dispatch!(level, simd => sum.band(simd, top, rows)));
            gain = 1.0;
        }
        (self.levels[finest].image.rows(), gain)
    }
}

/// Gives each thread a few bands of rows, and the index of each one's first.
fn in_bands(image: &mut FloatImage, size: UVec2, work: impl Fn(usize, &mut [Texel]) + Sync) {
    // A band blurs its margins again, so low ones would waste work.
    let height = (size.y as usize).div_ceil(2 * rayon::current_num_threads()).max(2 * SPAN);
    let bands = image.resize(size).par_chunks_mut(height * padded(size.x));
    bands.enumerate().for_each(|(band, rows)| work(band * height, rows));
}

/// `scale` is how many texels there are for each of Godot's.
fn kernel(scale: f32) -> [f32; RADIUS + 1] {
    let heights: [f32; RADIUS + 1] = std::array::from_fn(|tap| {
        let distance = tap as f32 / scale;
        // Denormal numbers are slow.
        Some(libm::expf(-0.5 * distance * distance / VARIANCE)).filter(|&height| height > 1e-6).unwrap_or(0.0)
    });
    let sum = 2.0 * heights.iter().sum::<f32>() - heights[0];
    heights.map(|height| height / sum)
}

impl Downsampling {
    fn set(&mut self, old: UVec2, new: UVec2, wraps: bool) {
        if std::mem::replace(&mut self.cached_for, (old, new, wraps)) != (old, new, wraps) {
            self.columns.set(Filter::Linear, old.x, new.x, wraps, with_margins(padded(new.x), new.x, wraps));
            self.rows.set(Filter::Linear, old.y, new.y, false, with_margins(new.y as usize, new.y, wraps));
        }
    }
}

/// The texels from `-RADIUS` to `count + RADIUS`. Beyond an edge Godot repeats the last two in turn.
fn with_margins(count: usize, length: u32, wraps: bool) -> impl Iterator<Item = u32> {
    (0..count + 2 * RADIUS).map(move |place| {
        if wraps {
            return (place as i64 - RADIUS as i64).rem_euclid(length.into()) as u32;
        }
        let pair = ((place & !1).saturating_sub(RADIUS) as u32).min(length.saturating_sub(2));
        (pair + (place & 1) as u32).min(length - 1)
    })
}

impl Blur<'_> {
    /// The first level also picks out the light that glows.
    #[inline(always)]
    fn band<S: Simd, const IS_FIRST: bool>(&self, simd: S, top: usize, rows: &mut [Texel]) {
        let stride = padded(self.size.x);
        let mut memory = vec![[0.0; 4]; self.source.stride + (stride + 2 * RADIUS) + SPAN * stride];
        let (mixed, rest) = memory.split_at_mut(self.source.stride);
        let (downsampled, ring) = rest.split_at_mut(stride + 2 * RADIUS);
        // Bright specks are weighed down for the first blur, and the scale restored after it.
        let damping = load(simd, &[LUMA; 4]) / self.glow.cap.max(6.0);
        let [horizontal, vertical] = self.kernels;

        for step in 0..rows.len() / stride + 2 * RADIUS {
            resample_vertical::<S, IS_FIRST>(simd, self.source, self.downsampling.rows.of(top + step), mixed);
            self.downsampling.columns.resample_horizontal(mixed, downsampled);
            if IS_FIRST {
                for texels in downsampled.chunks_exact_mut(4) {
                    let light = load(simd, texels);
                    store(light / (texel_sums(light * damping) + 1.0), texels);
                }
            }
            let blurred = ring[step % SPAN * stride..][..stride].chunks_exact_mut(4);
            for (texels, near) in blurred.zip(downsampled.windows(4 + 2 * RADIUS).step_by(4)) {
                let mut sum = load(simd, &near[RADIUS..]) * horizontal[0];
                for tap in 1..=RADIUS {
                    sum += (load(simd, &near[RADIUS - tap..]) + load(simd, &near[RADIUS + tap..])) * horizontal[tap];
                }
                store(sum, texels);
            }

            let Some(y) = step.checked_sub(2 * RADIUS) else { continue };
            let near: [&[Texel]; SPAN] = std::array::from_fn(|row| &ring[(y + row) % SPAN * stride..][..stride]);
            let uneven = self.on_sphere.map(|variance| {
                let mut weights: [f32; SPAN] = std::array::from_fn(|row| vertical[row.abs_diff(RADIUS)]);
                weigh_rows(&mut weights, top + y, self.size.y, variance.y);
                weights
            });
            for (quad, texels) in rows[y * stride..][..stride].chunks_exact_mut(4).enumerate() {
                let x = 4 * quad;
                let mut sum = splat(simd, 0.0);
                if let Some(weights) = &uneven {
                    for (row, &weight) in near.iter().zip(weights) {
                        sum += load(simd, &row[x..]) * weight;
                    }
                } else {
                    sum = load(simd, &near[RADIUS][x..]) * vertical[0];
                    for tap in 1..=RADIUS {
                        sum += (load(simd, &near[RADIUS - tap][x..]) + load(simd, &near[RADIUS + tap][x..]))
                            * vertical[tap];
                    }
                }
                store(if IS_FIRST { self.bright_pass(sum, damping) } else { sum * self.glow.strength }, texels);
            }
        }
    }

    #[inline(always)]
    fn bright_pass<S: Simd>(&self, damped: F<S>, damping: F<S>) -> F<S> {
        let (simd, glow) = (damped.simd, self.glow);
        let gain = glow.strength * self.exposure;
        let kept = (splat(simd, 1.0) - texel_sums(damped * damping)).max(1e-6);
        let light = damped * load(simd, &[[gain, gain, gain, 0.0]; 4]) / kept;
        let rise = clamp_to((texel_maxima(light) - glow.threshold) * glow.ramp.recip(), 1.0);
        let fraction = (rise * rise * (rise * -2.0 + 3.0)).max(glow.bloom);
        (light * fraction).min(glow.cap)
    }
}

/// The pass that adds all the coarser levels to a level.
struct LevelSum<'a> {
    above: Rows<'a>,
    upsampling: &'a Resampling,
    width: u32,
    /// Of the level, and of what is above.
    weights: (f32, f32),
}

impl LevelSum<'_> {
    #[inline(always)]
    fn band<S: Simd>(&self, simd: S, top: usize, rows: &mut [Texel]) {
        let stride = padded(self.width);
        let mut memory = vec![[0.0; 4]; self.above.stride + stride];
        let (mixed, upsampled) = memory.split_at_mut(self.above.stride);
        for (y, row) in rows.chunks_exact_mut(stride).enumerate() {
            resample_vertical::<S, false>(simd, self.above, self.upsampling.rows.of(top + y), mixed);
            self.upsampling.columns.resample_horizontal(mixed, upsampled);
            for (own, above) in row.chunks_exact_mut(4).zip(upsampled.chunks_exact(4)) {
                store(load(simd, own) * self.weights.0 + load(simd, above) * self.weights.1, own);
            }
        }
    }
}
