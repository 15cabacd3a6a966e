//! A square of the film with 4×4 rays, between which values are interpolated bicubically.

use std::array::from_fn;

use fearless_simd::prelude::*;
use geodesic_simd::{F, LANES, Lanes, Lanes3, V3, splat};
use geodesic_trace::{PACKET, TILE, packet_places};
use glam::{UVec2, Vec3A};

/// In pixels. Its outer rays run along its edges.
#[derive(Clone, Copy, Default)]
pub struct Square {
    pub corner: UVec2,
    pub side: u32,
}

impl Square {
    pub fn tile(corner: UVec2) -> Self {
        Self { corner, side: TILE }
    }

    /// Where its rays are on the film.
    #[inline(always)]
    pub fn places<S: Simd>(&self, simd: S) -> [F<S>; 2] {
        let ([x, y], pitch) = (packet_places(simd, 0), self.side as f32 / 3.0);
        [x.mul_add(pitch, self.corner.x as f32), y.mul_add(pitch, self.corner.y as f32)]
    }

    /// Those for the middles of the cells of the tile at a corner.
    #[inline(always)]
    pub fn cell_weights<S: Simd>(&self, simd: S, tile: UVec2) -> Weights<S> {
        self.weights(cell_middles(simd, tile))
    }

    /// For places on the film.
    #[inline(always)]
    pub fn weights<S: Simd>(&self, [x, y]: [F<S>; 2]) -> Weights<S> {
        let (corner, scale) = (self.corner.as_vec2(), 3.0 / self.side as f32);
        Weights([cubic_weights((x - corner.x) * scale), cubic_weights((y - corner.y) * scale)])
    }

    /// Those that give the change for each pixel across, and down.
    #[inline(always)]
    pub fn slope_weights<S: Simd>(&self, [x, y]: [F<S>; 2], weights: &Weights<S>) -> [Weights<S>; 2] {
        let (corner, scale) = (self.corner.as_vec2(), 3.0 / self.side as f32);
        [
            Weights([cubic_slopes((x - corner.x) * scale, scale), weights.0[1]]),
            Weights([weights.0[0], cubic_slopes((y - corner.y) * scale, scale)]),
        ]
    }
}

/// Of the tile at a corner, on the film.
#[inline(always)]
pub fn cell_middles<S: Simd>(simd: S, corner: UVec2) -> [F<S>; 2] {
    let ([x, y], first) = (packet_places(simd, 0), (corner + PACKET / 2).as_vec2());
    [x.mul_add(PACKET as f32, first.x), y.mul_add(PACKET as f32, first.y)]
}

/// The greatest along the outer rows and columns of 4×4 values. Interpolating them is wrong by about a tenth of it.
#[inline(always)]
pub fn third_difference(values: &[Vec3A; LANES]) -> f32 {
    let along = |first: usize, step: usize| {
        let [a, b, c, d] = from_fn(|index| values[first + index * step]);
        (d - a + (b - c) * 3.0).length_squared()
    };
    let squares = [along(0, 1), along(12, 1), along(0, 4), along(3, 4), along(4, 1), along(2, 4)];
    if squares.iter().sum::<f32>().is_nan() { f32::INFINITY } else { squares.into_iter().fold(0.0, f32::max).sqrt() }
}

/// For sixteen places, those of a square's columns and of its rows.
pub struct Weights<S: Simd>([[F<S>; 4]; 2]);

impl<S: Simd> Weights<S> {
    #[inline(always)]
    pub fn simd(&self) -> S {
        self.0[0][0].simd
    }

    /// From a value for each of the square's rays.
    #[inline(always)]
    pub fn mix(&self, Lanes(values): &Lanes) -> F<S> {
        let [[a, b, c, d], rows] = self.0;
        let mut sum = splat(a.simd, 0.0);
        for (weight, row) in rows.into_iter().zip(values.as_chunks::<4>().0) {
            sum = a.mul_add(row[0], b.mul_add(row[1], c.mul_add(row[2], d * row[3]))).mul_add(weight, sum);
        }
        sum
    }

    #[inline(always)]
    pub fn mix_vectors(&self, Lanes3([x, y, z]): &Lanes3) -> V3<S> {
        V3 { x: self.mix(x), y: self.mix(y), z: self.mix(z) }
    }
}

/// Lagrange's, for points at 0, 1, 2 and 3.
#[inline(always)]
fn cubic_weights<S: Simd>(t: F<S>) -> [F<S>; 4] {
    let (low, high) = (t * (t - 1.0), (t - 2.0) * (t - 3.0));
    [
        high * t.mul_add(-1.0 / 6.0, 1.0 / 6.0),
        high * (t * 0.5),
        low * t.mul_add(-0.5, 1.5),
        low * t.mul_add(1.0 / 6.0, -1.0 / 3.0),
    ]
}

/// Their derivatives, times `scale`.
#[inline(always)]
fn cubic_slopes<S: Simd>(t: F<S>, scale: f32) -> [F<S>; 4] {
    let mut slopes = [t; 4];
    let terms = [[-0.5, 2.0, -11.0 / 6.0], [1.5, -5.0, 3.0], [-1.5, 4.0, -1.5], [0.5, -1.0, 1.0 / 3.0]];
    for (slope, [a, b, c]) in slopes.iter_mut().zip(terms) {
        *slope = t.mul_add(a * scale, b * scale).mul_add(t, c * scale);
    }
    slopes
}
