//! Where a lens shows a star, among the 4×4 pixels of a packet.
//!
//! Near a ring of high magnification, the map from the picture to the sky is far from linear even over a pixel. So a
//! cubic is fitted to it, and Newton's method finds the image that is nearest to each pixel.

use std::array::from_fn;

use fearless_simd::prelude::*;
use geodesic_simd::{F, Mask, V3, load, splat};
use glam::{Vec2, Vec3A};

/// The degrees across and down of the cubic's terms, and the sums of the squares of each degree over four pixels.
const TERMS: [(usize, usize); 10] = [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2), (3, 0), (2, 1), (1, 2), (0, 3)];
const NORMS: [f32; 4] = [4.0, 5.0, 4.0, 1.8];
const ITERATIONS: usize = 4;
/// An image is found when the last step was shorter than this many pixels.
const LAST_STEP: f32 = 0.03;

pub struct LensMap {
    /// A direction in the middle, and two at right angles to it along which the sky is measured.
    middle: Vec3A,
    axes: [Vec3A; 2],
    coefficients: [Vec2; TERMS.len()],
}

/// For each pixel.
pub struct Images<S: Simd> {
    pub is_found: Mask<S>,
    /// In pixels.
    pub square_distance: F<S>,
    /// The solid angle of the sky that a pixel there sees.
    pub solid_angle: F<S>,
}

/// From the packet's middle.
#[inline(always)]
fn pixels<S: Simd>(simd: S) -> [F<S>; 2] {
    [load(simd, &from_fn(|lane| (lane % 4) as f32 - 1.5)), load(simd, &from_fn(|lane| (lane / 4) as f32 - 1.5))]
}

/// The polynomials that are orthogonal over four pixels, and their slopes.
#[inline(always)]
fn basis<S: Simd>(x: F<S>) -> [[F<S>; 4]; 2] {
    let (one, square) = (splat(x.simd, 1.0), x * x);
    [[one, x, square - 1.25, (square - 2.05) * x], [one * 0.0, one, x + x, square.mul_add(3.0, -2.05)]]
}

impl LensMap {
    /// By least squares.
    #[inline(always)]
    pub fn new<S: Simd>(headings: V3<S>) -> Self {
        let (simd, middle) = (headings.x.simd, headings.lane(5));
        let ([x, y], axes) = (pixels(simd), <[Vec3A; 2]>::from(middle.any_orthonormal_pair()));
        let (offsets, [across, _], [down, _]) = (headings.relative_to(5), basis(x), basis(y));
        let [u, v] = [offsets.dot(V3::splat(simd, axes[0])), offsets.dot(V3::splat(simd, axes[1]))];
        let mut coefficients = [Vec2::ZERO; TERMS.len()];
        for (coefficient, (i, j)) in coefficients.iter_mut().zip(TERMS) {
            let term = across[i] * down[j];
            *coefficient = Vec2::new((term * u).reduce_sum(), (term * v).reduce_sum()) / (NORMS[i] * NORMS[j]);
        }
        Self { middle, axes, coefficients }
    }

    #[inline(always)]
    pub fn images<S: Simd>(&self, simd: S, star: Vec3A) -> Images<S> {
        let (start, zero) = (pixels(simd), splat(simd, 0.0));
        let ([mut x, mut y], mut step, mut area) = (start, zero, zero);
        for _ in 0..ITERATIONS {
            let ([across, across_slope], [down, down_slope]) = (basis(x), basis(y));
            // For each axis of the sky: how far the map is from the star, and its two slopes.
            let mut sums = self.axes.map(|axis| [zero - axis.dot(star - self.middle), zero, zero]);
            for (coefficient, (i, j)) in self.coefficients.iter().zip(TERMS) {
                let terms = [across[i] * down[j], across_slope[i] * down[j], across[i] * down_slope[j]];
                for (sums, factor) in sums.iter_mut().zip(coefficient.to_array()) {
                    for (sum, term) in sums.iter_mut().zip(terms) {
                        *sum = term.mul_add(factor, *sum);
                    }
                }
            }
            let [[u, ux, uy], [v, vx, vy]] = sums;
            area = ux * vy - uy * vx;
            let (dx, dy) = ((v * uy - u * vy) / area, (u * vx - v * ux) / area);
            (x, y, step) = (x + dx, y + dy, dx.abs().max(dy.abs()));
        }
        let (x, y) = (x - start[0], y - start[1]);
        Images { is_found: step.simd_lt(LAST_STEP), square_distance: x.mul_add(x, y * y), solid_angle: area.abs() }
    }
}
