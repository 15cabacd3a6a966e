//! What panoramas and domes need, since their pixels do not lie on a flat rectangle.

use std::f32::consts::{PI, TAU};

use glam::{DVec4, UVec2, Vec2, Vec4};
use rayon::prelude::*;

use crate::Texel;
use crate::float_image::{FloatImage, Rows, padded, sanitize};

/// The length of a panorama's row on the sphere, where the equator's is 1. There is nothing beyond a pole.
fn row_length(row: i64, height: u32) -> f32 {
    if (0..height.into()).contains(&row) { libm::sinf((row as f32 + 0.5) / height as f32 * PI) } else { 0.0 }
}

/// Turns the weights of a vertical Gaussian blur around `row` into those of a blur on the sphere, where the rows near a
/// pole hold less light. `variance` is in rows.
pub fn weigh_rows(weights: &mut [f32], row: usize, height: u32, variance: f32) {
    let (own, first) = (row_length(row as i64, height), row as i64 - weights.len() as i64 / 2);
    let concentration = (height as f32 / PI).powi(2) / variance;
    for (weight, other) in weights.iter_mut().zip(first..) {
        let length = row_length(other, height);
        // The fraction of that row that the blur reaches: close to the Bessel function I₀(x) e⁻ˣ.
        let x = TAU * concentration * own * length;
        *weight *= length / (1.0 + x * x).sqrt().sqrt();
    }
    let sum: f32 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= sum);
}

/// Widens a horizontal blur of `variance` texels toward the poles, so that it spans the same angle in every row.
pub fn widen_rows(rows: &mut [Texel], top: usize, size: UVec2, variance: f32) {
    // This many box blurs are close to a Gaussian.
    const PASSES: usize = 3;
    let (width, mut sums) = (size.x as usize, Vec::new());
    for (y, row) in (top..).zip(rows.chunks_exact_mut(padded(size.x))) {
        let missing = variance * (row_length(y as i64, size.y).powi(2).recip() - 1.0);
        let span = (1.0 + 12.0 * missing / PASSES as f32).sqrt().min(width as f32);
        for _ in 0..if span > 1.01 { PASSES } else { 0 } {
            box_blur(&mut row[..width], span.into(), &mut sums);
        }
    }
}

/// Of a row whose ends are joined. `span` is at most its length.
fn box_blur(row: &mut [Texel], span: f64, sums: &mut Vec<DVec4>) {
    let (reach, width) = (span / 2.0 - 0.5, row.len());
    let (whole, part, margin) = (reach as usize, reach.fract(), reach as usize + 1);
    let texels = row.iter().cycle().skip(width - margin % width).take(width + 2 * margin);
    sums.clear();
    sums.push(DVec4::ZERO);
    sums.extend(texels.scan(DVec4::ZERO, |sum, texel| {
        *sum += Vec4::from(*texel).as_dvec4();
        Some(*sum)
    }));
    for (texel, near) in row.iter_mut().zip(sums.windows(2 * whole + 4)) {
        let (inner, outer) = (near[2 * whole + 2] - near[1], near[2 * whole + 3] - near[0]);
        *texel = (inner.lerp(outer, part) * span.recip()).as_vec4().into();
    }
}

/// A dome's circle. It is an ellipse in an image that has been shrunk to a slightly different shape.
#[derive(Clone, Copy)]
pub struct DomeCircle {
    center: Vec2,
    radii: Vec2,
}

impl DomeCircle {
    pub fn new(size: UVec2, shown: UVec2) -> Self {
        let center = size.as_vec2() / 2.0;
        Self { center, radii: center * shown.min_element() as f32 / shown.as_vec2() }
    }

    /// From the centre to a pixel's middle, in radii.
    fn place(&self, x: usize, y: usize) -> Vec2 {
        (Vec2::new(x as f32, y as f32) + 0.5 - self.center) / self.radii
    }

    /// Makes black again the pixels of a row that no ray has reached.
    pub fn clear_outside(&self, y: usize, pixels: &[Texel], codes: &mut [[u8; 4]]) {
        for (x, (pixel, code)) in pixels.iter().zip(codes).enumerate() {
            if self.place(x, y).length_squared() > 1.0 && pixel[..3] == [0.0; 3] {
                code[..3].fill(0);
            }
        }
    }

    /// Copies an image with the circle's edge repeated outward, so that the black around it does not darken the glow.
    pub fn extend<'a>(&self, film: Rows, copy: &'a mut FloatImage) -> Rows<'a> {
        // Pixels that are this far in have every sample inside.
        let inside = (1.0 - 1.5 / self.radii.min_element()).max(0.0);
        copy.resize(film.size).par_chunks_mut(padded(film.size.x)).enumerate().for_each(|(y, row)| {
            for (x, texel) in row[..film.size.x as usize].iter_mut().enumerate() {
                let source = self.center + self.place(x, y).clamp_length_max(inside) * self.radii;
                let source = source.as_uvec2().min(film.size - 1);
                *texel = sanitize(film.row(source.y)[source.x as usize]);
            }
        });
        copy.rows()
    }
}
