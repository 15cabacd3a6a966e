//! The gradients of the fields that have fine detail: sampled indices, and turbulence. Both are in local space.

use std::f32::consts::TAU;

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, i32x16};
use fearless_simd_macros::simd;
use geodesic_scene::field::{IndexGrid, ShapeType, Turbulence};
use glam::Vec3A;

use crate::lanes::{F, LANES, V3, sin_cos_turns, splat};

/// The four cubic B-splines over a cell, and their slopes.
struct Basis<S: Simd> {
    values: [F<S>; 4],
    slopes: [F<S>; 4],
}

/// The first control that bears on each coordinate of the unit cube, and the weights from there.
#[inline(always)]
fn locate<S: Simd>(coordinate: F<S>, count: u32) -> (i32x16<S>, Basis<S>) {
    let half = count as f32 / 2.0;
    let place = coordinate.mul_add(half, half + 0.5).max(0.0).min(count as f32 + 0.999);
    let first = place.floor();
    let (t, s) = (place - first, first - place + 1.0);
    let (t2, s2) = (t * t, s * s);
    let values = [
        s2 * s * (1.0 / 6.0),
        t2.mul_add(t.mul_add(0.5, -1.0), 2.0 / 3.0),
        s2.mul_add(s.mul_add(0.5, -1.0), 2.0 / 3.0),
        t2 * t * (1.0 / 6.0),
    ];
    let slopes = [s2 * -0.5, t * t.mul_add(1.5, -2.0), s * s.mul_add(-1.5, 2.0), t2 * 0.5];
    (first.to_int::<i32x16<S>>(), Basis { values, slopes })
}

/// `∇ ln n` at points of the grid's cube.
#[simd]
pub fn sampled<S: Simd>(simd: S, grid: &IndexGrid, point: V3<S>) -> V3<S> {
    let (size, controls) = (grid.size(), grid.controls());
    let ((column, x), (row, y), (layer, z)) =
        (locate(point.x, size.x), locate(point.y, size.y), locate(point.z, size.z));
    let [_, down, across] = grid.strides().to_array().map(|stride| stride as usize);
    let first = (column + row * down as i32 + layer * across as i32).to_array();
    let span = 3 * (down + across) + 4;

    // A row of four controls is one short vector, so each ray sums along Y and Z by itself. X is left for all at once.
    let mut sums = [[0.0; 4 * LANES]; 3];
    for (lane, &first) in first.iter().enumerate() {
        let block = &controls[(first as usize).min(controls.len() - span)..][..span];
        let [mut plain, mut by_y, mut by_z] = [f32x4::splat(simd, 0.0); 3];
        for j in 0..4 {
            let [mut value, mut slope] = [f32x4::splat(simd, 0.0); 2];
            for k in 0..4 {
                let run = f32x4::from_slice(simd, &block[j * down + k * across..][..4]);
                (value, slope) = (run.mul_add(z.values[k][lane], value), run.mul_add(z.slopes[k][lane], slope));
            }
            plain = value.mul_add(y.values[j][lane], plain);
            by_y = value.mul_add(y.slopes[j][lane], by_y);
            by_z = slope.mul_add(y.values[j][lane], by_z);
        }
        for (sums, sum) in sums.iter_mut().zip([plain, by_y, by_z]) {
            sum.store_slice(&mut sums[4 * lane..][..4]);
        }
    }
    let gradient = V3 {
        x: weigh(simd, &sums[0], &x.slopes),
        y: weigh(simd, &sums[1], &x.values),
        z: weigh(simd, &sums[2], &x.values),
    };
    gradient * V3::splat(simd, size.as_vec3() / 2.0)
}

/// Each ray's four values, summed by its four weights.
#[inline(always)]
fn weigh<S: Simd>(simd: S, runs: &[f32; 4 * LANES], weights: &[F<S>; 4]) -> F<S> {
    let part = |index: usize| &runs[index * LANES..][..LANES];
    let (low_even, low_odd) = F::from_slice(simd, part(0)).deinterleave(F::from_slice(simd, part(1)));
    let (high_even, high_odd) = F::from_slice(simd, part(2)).deinterleave(F::from_slice(simd, part(3)));
    let ((a, c), (b, d)) = (low_even.deinterleave(high_even), low_odd.deinterleave(high_odd));
    a.mul_add(weights[0], b.mul_add(weights[1], c.mul_add(weights[2], d * weights[3])))
}

/// As [`Turbulence::gradient`].
#[simd]
pub fn turbulence<S: Simd>(simd: S, haze: &Turbulence, local: V3<S>, shape: ShapeType, radius: f32) -> V3<S> {
    let (mut sum, mut slope) = (splat(simd, 0.0), V3::splat(simd, Vec3A::ZERO));
    let turns = local * splat(simd, TAU.recip());
    for wave in &haze.waves {
        let (sin, cos) = sin_cos_turns(turns.dot(V3::splat(simd, wave.number)) + wave.phase * TAU.recip());
        sum = sin.mul_add(wave.height, sum);
        slope = slope.toward(V3::splat(simd, wave.number), cos * wave.height);
    }
    let u = local * splat(simd, radius.recip());
    let (weight, weight_slope) = match shape {
        ShapeType::Sphere => {
            let (weight, slope) = fade(u.dot(u));
            (weight, u * slope)
        }
        ShapeType::Box => {
            let ((x, dx), (y, dy), (z, dz)) = (fade(u.x * u.x), fade(u.y * u.y), fade(u.z * u.z));
            (x * y * z, u * V3 { x: dx * y * z, y: x * dy * z, z: x * y * dz })
        }
    };
    (slope * weight).toward(weight_slope, sum * radius.recip())
}

/// `(1 − u⁴)²`, and its slope over `u`, from `u²`.
#[inline(always)]
fn fade<S: Simd>(square: F<S>) -> (F<S>, F<S>) {
    let rest = square.mul_add(-square, 1.0).max(0.0);
    (rest * rest, rest * square * -8.0)
}
