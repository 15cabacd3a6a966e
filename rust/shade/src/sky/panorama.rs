//! Filters a panorama over each ray's footprint, by Heckbert's elliptical weighted average.
//!
//! The filter is round in the picture, and the filters of all pixels sum to one everywhere. So a star gives the same
//! light wherever it falls among the pixels, however a lens has stretched them.

use std::f32::consts::{PI, TAU};

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_material::{PanoramaLevel, Texture, sample_level};
use geodesic_simd::{
    Bits, F, LANES, V3, atan2, bits, each_bit, load, log2, mask, max_where, min_where, saturate, sin_cos_turns, splat,
};
use glam::{UVec2, Vec2, Vec3A};

use super::{PANORAMA_WRAP, SkyView};

/// Of the filter `(1 − r²)³`, in pixels. At this radius its copies on a square grid sum to a constant, within 1%.
const RADIUS: f32 = 1.2;

/// The next level takes over where a footprint is this many cells across. The filter then just fits in one run.
const MOST_CELLS: f32 = 1.66;

/// The most that a footprint's length counts over its width. One that spans a wide angle is curved, and gets less.
const MOST_ANISOTROPY: f32 = 8.0;
const STRAIGHT_ANGLE: f32 = 0.1;

/// Within this many of a filter's radii from a pole, the rows under it are too curved to be taken as straight.
const POLAR_RADII: f32 = 4.0;

/// The lanes' numbers.
const STEPS: [f32; LANES] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

/// How a panorama is read.
#[derive(Clone, Copy)]
pub struct PanoramaSampling {
    /// Enlarged texels are blended.
    pub smooth: bool,
    /// Its colours are multiplied by its alpha.
    pub is_premultiplied: bool,
}

/// A footprint, as the covariance of its two axes.
#[derive(Clone, Copy)]
struct Ellipse<S: Simd> {
    xx: F<S>,
    xy: F<S>,
    yy: F<S>,
}

impl<S: Simd> Ellipse<S> {
    #[inline(always)]
    fn scaled(self, x: F<S>, y: F<S>) -> Self {
        Self { xx: self.xx * x * x, xy: self.xy * x * y, yy: self.yy * y * y }
    }

    /// The squares of its length and its width.
    #[inline(always)]
    fn squares(self) -> [F<S>; 2] {
        let (mean, half) = ((self.xx + self.yy) * 0.5, (self.xx - self.yy) * 0.5);
        let excess = half.mul_add(half, self.xy * self.xy).sqrt();
        [mean + excess, mean - excess]
    }

    /// The filter for a footprint that is given in cells. It is wide enough to fall between none, and of bounded size.
    #[inline(always)]
    fn filter(self) -> Filter<S> {
        let ([long, short], most) = (self.squares(), (2.0 * MOST_CELLS * MOST_ANISOTROPY).powi(2));
        let (new_long, new_short) = (long.max(1.0).min(most), short.max(1.0).min(most));
        let gain = saturate((new_long - new_short) / (long - short).max(1e-6));
        let yy = (self.yy - short).mul_add(gain, new_short);
        let (height, width) = (yy.sqrt() * RADIUS, (new_long * new_short / yy).sqrt() * RADIUS);
        Filter { height, width, shear: self.xy * gain / yy }
    }
}

/// It reaches `height` up and down, and `width` to each side of a middle line that goes `shear` across in a step down.
#[derive(Clone, Copy)]
struct Filter<S: Simd> {
    height: F<S>,
    width: F<S>,
    shear: F<S>,
}

/// Where rays meet a panorama.
struct Place<S: Simd> {
    uv: [F<S>; 2],
    /// The sine of the angle from the pole.
    ring: F<S>,
    /// In radians east and south.
    footprint: Ellipse<S>,
    /// How far V goes in a radian.
    v_rate: F<S>,
}

impl<S: Simd> Place<S> {
    #[inline(always)]
    fn of(view: &SkyView<'_, S>) -> Self {
        let V3 { x, y, z } = view.direction;
        let ring = x.mul_add(x, z * z).sqrt();
        let is_off_pole = ring.simd_gt(1e-12);
        let (ring, x) = (ring.max(1e-12), is_off_pole.select(x, splat(x.simd, 1e-12)));
        let (sin, cos) = (x / ring, z / ring);
        let mut axes = [[ring; 2]; 2];
        for (axis, spread) in axes.iter_mut().zip(view.rays.spread) {
            let step = spread.transformed(&view.turn);
            *axis = [sin.mul_sub(step.z, cos * step.x), sin.mul_add(step.x, cos * step.z).mul_sub(y, ring * step.y)];
        }
        let [[a, b], [c, d]] = axes;
        let footprint = Ellipse { xx: a.mul_add(a, c * c), xy: a.mul_add(b, c * d), yy: b.mul_add(b, d * d) };

        // Godot finds the latitude by Eberly's fit, which is out by up to half a degree. The two skies must line up.
        const SLOPE: f32 = 0.156_583 / PI;
        let (factor, root) = (y.abs().mul_add(-SLOPE, 0.5), (y.abs() + 1.0).sqrt());
        let depth = ring / root;
        let v = y.simd_ge(0.0).select(factor * depth, factor.mul_add(-depth, 1.0));
        let v_rate = (factor * root).mul_add(0.5, depth * ring * SLOPE);
        Self { uv: [atan2(x, -z) * TAU.recip(), v], ring, footprint, v_rate }
    }

    /// The cells that a row would have here, in a level of this size.
    #[inline(always)]
    fn width(&self, size: UVec2) -> F<S> {
        let from_pole = self.uv[1].min(-self.uv[1] + 1.0) * size.y as f32;
        (from_pole.max(0.5) * PanoramaLevel::widening(size)).min(size.x as f32)
    }

    /// Its footprint, where a row has `width` cells and there are `rows`.
    #[inline(always)]
    fn in_cells(&self, width: F<S>, ring: F<S>, rows: u32) -> Ellipse<S> {
        self.footprint.scaled(width / (ring * TAU), self.v_rate * rows as f32)
    }
}

/// Only the view's lanes are sure to be worked out.
#[simd]
pub fn filtered_color<S: Simd>(simd: S, view: &SkyView<'_, S>, texture: &Texture, sampling: PanoramaSampling) -> V3<S> {
    let (place, size) = (Place::of(view), texture.size());
    // Texels that are two pixels wide keep their light as Godot draws them, and unblended ones stay sharp to the last.
    let in_texels = place.in_cells(splat(simd, size.x as f32), place.ring.max(1e-6), size.y);
    let sharp_until = if sampling.smooth { 0.25 } else { 1.0 };
    let filtered = saturate(in_texels.squares()[0].mul_add(2.0 / sharp_until, -2.0));

    let mut color = V3::splat(simd, Vec3A::ZERO);
    if bits(filtered.simd_ge(1.0)) & view.lanes != view.lanes {
        let (texel, alpha) = sample_level(simd, texture.level(0), sampling.smooth, PANORAMA_WRAP, place.uv);
        color = if sampling.is_premultiplied { texel * alpha } else { texel };
    }
    let lanes = bits(filtered.simd_gt(0.0)) & view.lanes;
    if lanes == 0 {
        return color;
    }

    let (length, chosen) = (place.footprint.squares()[0].sqrt(), mask(simd, lanes));
    let polar = bits(place.ring.simd_lt(length * (POLAR_RADII * RADIUS)));
    let level = level_for(&place, size, length, view.rays.minification);
    let mut mean = V3::splat(simd, Vec3A::ZERO);
    for index in min_where(chosen, level) as u32..=max_where(chosen, level).ceil() as u32 {
        let share = -(level - index as f32).abs() + 1.0;
        let lanes = bits(share.simd_gt(0.0)) & lanes;
        if lanes == 0 {
            continue;
        }
        let cells = texture.panorama_level(index, sampling.is_premultiplied);
        if lanes & !polar != 0 {
            let part = along_rows(simd, cells, &place, lanes & !polar);
            mean = V3::select(mask(simd, lanes & !polar), mean.add_scaled(part, share), mean);
        }
        for lane in each_bit(lanes & polar) {
            let part = V3::splat(simd, round_pole(simd, cells, &place, lane));
            mean = V3::select(mask(simd, 1 << lane), mean.add_scaled(part, share), mean);
        }
    }
    V3::select(chosen, color.lerp(mean, filtered), color)
}

/// Between two levels, a fraction is the share of the second. `length` is the footprint's, in radians.
#[inline(always)]
fn level_for<S: Simd>(place: &Place<S>, size: UVec2, length: F<S>, minification: F<S>) -> F<S> {
    // It goes by angles. In cells, the footprints of neighbouring pixels round a pole would differ.
    let ([long, short], rates) = (place.footprint.squares(), size.as_vec2() / Vec2::new(TAU, PI) / MOST_CELLS);
    let anisotropy = (length.recip() * STRAIGHT_ANGLE).max(2.0).min(MOST_ANISOTROPY);
    let (short, long) = (short * rates.min_element().powi(2), long * rates.max_element().powi(2));
    let octaves = log2(short.max(long / (anisotropy * anisotropy))) * 0.5;
    // A star is in a slightly different place at each level, so the change must take several pixels. Without a lens, a
    // small part of an octave does.
    let nearest = octaves.round_ties_even();
    let level = nearest + saturate((octaves - nearest) / minification.mul_add(0.9, 0.1) + 0.5);
    level.simd_gt(0.0).select(level.min(Texture::MAX_SIDE.ilog2() as f32), splat(level.simd, 0.0))
}

/// Sums of colours, and of their weights.
struct Sum<S: Simd> {
    color: V3<S>,
    weight: F<S>,
}

impl<S: Simd> Sum<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { color: V3::splat(simd, Vec3A::ZERO), weight: splat(simd, 0.0) }
    }

    /// `inside` is one less the square of the cells' distance from the middle, in the filter's radii.
    #[inline(always)]
    fn add(&mut self, cells: i32x16<S>, inside: F<S>, area: F<S>) {
        let inside = inside.max(0.0);
        let weight = (inside * inside) * (inside * area);
        let scale = ((cells >> 1) & 0x7F80_0000).bitcast::<F<S>>() * weight;
        self.color.x = (cells & 0xFF).to_float::<F<S>>().mul_add(scale, self.color.x);
        self.color.y = (cells & 0xFF00).to_float::<F<S>>().mul_add(scale, self.color.y);
        self.color.z = (cells & 0xFF_0000).to_float::<F<S>>().mul_add(scale, self.color.z);
        self.weight += weight;
    }

    /// Green and blue are summed where their bytes lie.
    const UNITS: Vec3A = Vec3A::new(1.0, 1.0 / 256.0, 1.0 / 65536.0);
}

/// The mean under each of some lanes' filters.
#[inline(never)]
#[simd]
fn along_rows<S: Simd>(simd: S, level: &PanoramaLevel, place: &Place<S>, lanes: Bits) -> V3<S> {
    const RUN: usize = PanoramaLevel::RUN;
    let (size, chosen, own_width) = (level.size(), mask(simd, lanes), place.width(level.size()));
    let filter = place.in_cells(own_width, place.ring, size.y).filter();
    let (y, per_height) = (place.uv[1].mul_add(size.y as f32, -0.5), filter.height.recip());
    let (top, bottom) = ((y - filter.height).ceil().max(0.0), (y + filter.height).floor().min((size.y - 1) as f32));
    // In turns round the pole.
    let (reach, shear) = (filter.width / own_width, filter.shear / own_width);

    let mut sum = Sum::new(simd);
    for step in 0..=max_where(chosen, bottom - top) as u32 {
        let row = (top + step as f32).min(bottom);
        let down = (row - y) * per_height;
        let inside = (top + step as f32).simd_le(bottom).select(down.mul_add(-down, 1.0), splat(simd, 0.0));
        let from_pole = row.min(-row + (size.y - 1) as f32) + 0.5;
        let width = (from_pole * PanoramaLevel::widening(size)).ceil().min(size.x as f32);
        // A row that is nearer the pole than the ray has wider cells, which the filter must not fall between.
        let (per_width, radius) = (width.recip(), (reach * width).max(RADIUS));
        let (x, per_radius) = ((row - y).mul_add(shear, place.uv[0]).mul_add(width, -0.5), radius.recip());
        let left = (x - radius).ceil();
        let count = max_where(chosen, (x + radius).floor() - left + 1.0) as usize;
        let (start, mut across) = (row.to_int::<i32x16<S>>() * level.stride() as i32, (left - x) * per_radius);
        for first in (0..count).step_by(RUN) {
            let column = left + first as f32;
            let column = ((column + 0.5) * per_width).floor().mul_add(-width, column);
            for cells in runs(simd, level.cells(), start + column.to_int::<i32x16<S>>()).into_iter().take(count - first)
            {
                sum.add(cells, across.mul_add(-across, inside), per_radius);
                across += per_radius;
            }
        }
    }
    sum.color * sum.weight.max(1e-30).recip() * V3::splat(simd, Sum::<S>::UNITS)
}

/// The cells at `indices`, those after them, and so on.
#[inline(always)]
fn runs<S: Simd>(simd: S, cells: &[u32], indices: i32x16<S>) -> [i32x16<S>; PanoramaLevel::RUN] {
    let mut runs = [[0; PanoramaLevel::RUN]; LANES];
    read_runs(cells, &indices.to_array(), &mut runs);
    let [a, b, c, d]: &[[i32; LANES]; 4] = bytemuck::cast_ref(&runs);
    let upper = i32x16::load_array_ref(simd, a).deinterleave(i32x16::load_array_ref(simd, b));
    let lower = i32x16::load_array_ref(simd, c).deinterleave(i32x16::load_array_ref(simd, d));
    let ((first, third), (second, fourth)) = (upper.0.deinterleave(lower.0), upper.1.deinterleave(lower.1));
    [first, second, third, fourth]
}

/// Lanes that are not in use may have any index. Inlined, this would be compiled to move the cells one at a time.
#[inline(never)]
fn read_runs(cells: &[u32], indices: &[i32; LANES], runs: &mut [[u32; PanoramaLevel::RUN]; LANES]) {
    let Some(last) = cells.len().checked_sub(PanoramaLevel::RUN) else { return };
    for (run, &index) in runs.iter_mut().zip(indices) {
        run.copy_from_slice(&cells[(index as u32 as usize).min(last)..][..PanoramaLevel::RUN]);
    }
}

/// The mean under one lane's filter, with each cell in its true place on the sphere.
#[inline(never)]
#[simd]
fn round_pole<S: Simd>(simd: S, level: &PanoramaLevel, place: &Place<S>, lane: usize) -> Vec3A {
    let (rows, pitch) = (level.size().y, PI / level.size().y as f32);
    let in_rows = place.footprint.scaled(splat(simd, pitch.recip()), splat(simd, pitch.recip()));
    let filter = in_rows.filter();
    let (height, width, shear) = (filter.height[lane] * pitch, filter.width[lane] * pitch, filter.shear[lane]);
    let (u, angle) = (place.uv[0][lane], place.uv[1][lane] * PI);
    let (sin, cos) = angle.sin_cos();
    let reach = (height * shear).hypot(width).hypot(height).min(1.0).asin();
    let turns = if reach < angle.min(PI - angle) { (reach.sin() / sin).min(1.0).asin() / TAU } else { 0.5 };

    let mut sum = Sum::new(simd);
    // Whole rows would be too coarse: here a row can lie all round the filter's middle, at one distance.
    let step = pitch / 2.0;
    for half in ((angle - reach) / step) as u32..(((angle + reach) / step).ceil() as u32).min(2 * rows) {
        let (cells, (ring, rise)) = (level.row(half / 2), ((half as f32 + 0.5) * step).sin_cos());
        // Cells that are wider than the row is high are taken in parts.
        let parts = ((TAU * ring / pitch / cells.len() as f32).ceil() as usize).max(1);
        let points = cells.len() * parts;
        let first = ((u - turns) * points as f32).floor();
        let count = ((2.0 * turns * points as f32) as usize + 2).min(points);
        let (mut column, mut part) = {
            let first = (first as i64).rem_euclid(points as i64) as usize;
            (first / parts, first % parts)
        };
        for done in (0..count).step_by(LANES) {
            let mut found = [0; LANES];
            for cell in &mut found {
                *cell = cells[column] as i32;
                (column, part) = if part + 1 < parts { (column, part + 1) } else { (column + 1, 0) };
                column = if column == cells.len() { 0 } else { column };
            }
            let index = load(simd, &STEPS) + done as f32;
            let (aside, ahead) = sin_cos_turns((index + (first + 0.5)).mul_add((points as f32).recip(), -u));
            let south = ahead.mul_add(ring * cos, -rise * sin);
            let (across, down) = (south.mul_add(-shear, aside * ring) * width.recip(), south * height.recip());
            let is_in_front = ahead.mul_add(ring * sin, rise * cos).simd_gt(0.0) & index.simd_lt(count as f32);
            let area = is_in_front.select(splat(simd, ring / points as f32), splat(simd, 0.0));
            sum.add(i32x16::load_array(simd, found), across.mul_add(-across, down.mul_add(-down, 1.0)), area);
        }
    }
    let color = Vec3A::new(sum.color.x.reduce_sum(), sum.color.y.reduce_sum(), sum.color.z.reduce_sum());
    color * Sum::<S>::UNITS / sum.weight.reduce_sum().max(1e-30)
}
