//! An equirectangular picture, prepared for filtering over the sphere.

use std::f32::consts::PI;
use std::sync::OnceLock;

use glam::{UVec2, Vec3A};

use super::MipLevel;

/// Near a pole a row has this many cells in the length of a texel at the equator.
const POLAR_DENSITY: f32 = 1.5;

/// The last level has no side longer than this.
const LEAST_SIDE: u32 = 4;

/// Its mip levels. Each has the same light in every part of the sky, which levels that are averaged as a flat picture,
/// in sRGB or in eight bits do not.
pub struct Panorama {
    is_premultiplied: bool,
    levels: Vec<OnceLock<PanoramaLevel>>,
}

/// Rows of cells. Rows near a pole are short rings, and so have fewer.
pub struct PanoramaLevel {
    size: UVec2,
    /// In Ward's RGBE: red, green and blue from the lowest byte, then an exponent. A cell's colour is those bytes times
    /// the float that has that exponent's bits.
    cells: Vec<u32>,
}

impl Panorama {
    pub(crate) fn new(size: UVec2, is_premultiplied: bool) -> Self {
        let halvings = size.max_element().div_ceil(LEAST_SIDE).next_power_of_two().ilog2();
        Self { is_premultiplied, levels: (0..=halvings).map(|_| OnceLock::new()).collect() }
    }

    /// Each is made by the first thread to need it. `texels` are those of the picture.
    pub(crate) fn level(&self, texels: &MipLevel, level: u32) -> &PanoramaLevel {
        let level = level.min(self.levels.len() as u32 - 1);
        self.levels[level as usize].get_or_init(|| match level.checked_sub(1) {
            None => PanoramaLevel::of_texels(texels, self.is_premultiplied),
            Some(finer) => self.level(texels, finer).halved(),
        })
    }
}

impl PanoramaLevel {
    /// So many cells can be read from any cell of a row on: its first ones follow its last.
    pub const RUN: usize = 4;

    /// Of its longest row, and its number of rows.
    #[inline]
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Row by row, [`stride`](Self::stride) apart.
    #[inline]
    pub fn cells(&self) -> &[u32] {
        &self.cells
    }

    #[inline]
    pub fn stride(&self) -> usize {
        self.size.x as usize + Self::RUN - 1
    }

    /// A row has this many cells for each row between its middle and the nearer pole, up to the full width.
    #[inline]
    pub fn widening(size: UVec2) -> f32 {
        POLAR_DENSITY * PI * size.x as f32 / size.y as f32
    }

    #[inline]
    pub fn width(&self, row: u32) -> usize {
        let from_pole = row.min(self.size.y - 1 - row) as f32 + 0.5;
        ((from_pole * Self::widening(self.size)).ceil() as usize).min(self.size.x as usize)
    }

    #[inline]
    pub fn row(&self, row: u32) -> &[u32] {
        &self.cells[row as usize * self.stride()..][..self.width(row)]
    }

    fn of_texels(texels: &MipLevel, is_premultiplied: bool) -> Self {
        let mut colors = Vec::new();
        Self::from_rows(texels.size(), |row, sums| {
            colors.clear();
            colors.extend((0..texels.size().x).map(|column| {
                let texel = texels.texel(column, row);
                Vec3A::from_vec4(texel) * if is_premultiplied { texel.w } else { 1.0 }
            }));
            add_resampled(&colors, 1.0, sums);
        })
    }

    fn halved(&self) -> Self {
        let (size, mut colors) = (self.size.map(|side| side.div_ceil(2)), Vec::new());
        // The share of the sphere that is above a latitude, which is given as a share of the way from pole to pole.
        let above =
            |row: u32, rows: u32| (f64::from(row) / f64::from(rows) * std::f64::consts::FRAC_PI_2).sin().powi(2);
        Self::from_rows(size, |row, sums| {
            let (top, bottom) = (above(row, size.y), above(row + 1, size.y));
            for finer in row * self.size.y / size.y..((row + 1) * self.size.y).div_ceil(size.y) {
                let overlap = above(finer + 1, self.size.y).min(bottom) - above(finer, self.size.y).max(top);
                colors.clear();
                colors.extend(self.row(finer).iter().map(|&cell| decode(cell)));
                add_resampled(&colors, (overlap / (bottom - top)) as f32, sums);
            }
        })
    }

    /// `add_row` adds a row's colours to black cells.
    fn from_rows(size: UVec2, mut add_row: impl FnMut(u32, &mut [Vec3A])) -> Self {
        let (mut level, mut colors) = (Self { size, cells: Vec::new() }, Vec::new());
        let stride = level.stride();
        level.cells = vec![0; stride * size.y as usize];
        for row in 0..size.y {
            let width = level.width(row);
            colors.clear();
            colors.resize(width, Vec3A::ZERO);
            add_row(row, &mut colors);
            let cells = &mut level.cells[row as usize * stride..][..stride];
            cells.iter_mut().zip(&colors).for_each(|(cell, &color)| *cell = encode(color));
            (width..width + Self::RUN - 1).for_each(|column| cells[column] = cells[column - width]);
        }
        level
    }
}

/// Adds to each of `sums` the mean of the `colors` that it covers, times `weight`. There are at least as many colours.
fn add_resampled(colors: &[Vec3A], weight: f32, sums: &mut [Vec3A]) {
    // Lengths are in units of which a colour covers as many as there are sums, and the other way round.
    let (narrow, wide) = (sums.len(), colors.len());
    let (mut next, mut left, weight) = (0, narrow, weight / wide as f32);
    for sum in sums {
        let mut wanted = wide;
        while wanted > 0 {
            let taken = wanted.min(left);
            *sum += colors[next] * (taken as i32 as f32 * weight);
            (wanted, left) = (wanted - taken, left - taken);
            if left == 0 {
                (next, left) = (next + 1, narrow);
            }
        }
    }
}

fn encode(color: Vec3A) -> u32 {
    let color = color.clamp(Vec3A::ZERO, Vec3A::splat(1e30));
    // The greatest channel is to round to 128 or more, and never to 256.
    let exponent = ((color.max_element() * (256.0 / 255.49)).to_bits() >> 23).max(32) - 7;
    let bytes = (color * f32::from_bits((254 - exponent) << 23) + 0.5).as_ivec3();
    (bytes.x | bytes.y << 8 | bytes.z << 16) as u32 | exponent << 24
}

fn decode(cell: u32) -> Vec3A {
    let [red, green, blue, exponent] = cell.to_le_bytes();
    Vec3A::new(red.into(), green.into(), blue.into()) * f32::from_bits(u32::from(exponent) << 23)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::color::srgb_to_linear;
    use crate::texture::{Texels, Texture};

    fn band(row: u32, rows: u32) -> f32 {
        ((row as f32 + 0.5) / rows as f32 * PI).sin() * (0.5 / rows as f32 * PI).sin()
    }

    #[test]
    fn a_colour_of_any_brightness_keeps_eight_bits() {
        for step in -600..600 {
            let color = Vec3A::new(1.0, 0.37, 0.0) * 1.07f32.powi(step);
            assert!(decode(encode(color)).abs_diff_eq(color, color.x / 255.0), "{color}");
            assert_eq!(decode(encode(decode(encode(color)))), decode(encode(color)));
        }
        assert_eq!(decode(encode(Vec3A::new(-1.0, 0.0, 0.0))), Vec3A::ZERO);
        assert!(decode(encode(Vec3A::MAX)).is_finite());
    }

    #[test]
    fn every_level_keeps_the_light_of_one_dim_texel_in_any_row() {
        for (width, height) in [(64, 32), (37, 21), (1, 9), (50, 1)] {
            for row in 0..height {
                let mut texels = vec![[0; 4]; (width * height) as usize];
                texels[(row * width + row * 7 % width) as usize] = [3; 4];
                let texture = Texture::new(width, height, Texels::Srgb(texels)).unwrap();
                let want = srgb_to_linear(3.0 / 255.0) * band(row, height) / width as f32;
                for level in (0..6).map(|level| texture.panorama_level(level, false)) {
                    let mean = |cells: &[u32]| cells.iter().map(|&it| decode(it).x).sum::<f32>() / cells.len() as f32;
                    let got: f32 = (0..level.size.y).map(|row| mean(level.row(row)) * band(row, level.size.y)).sum();
                    assert!((got / want - 1.0).abs() < 0.015, "{got} is not {want} at {}", level.size);
                }
            }
        }
    }
}
