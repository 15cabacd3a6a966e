//! Turbulent detail on a disc, which turns at each radius's own rate.
//!
//! A pattern that only turned would wind into ever thinner rings. So each eddy lives for about an orbit of its own
//! ring, and fades into the next.

use std::f64::consts::{LN_2, TAU};
use std::sync::LazyLock;

use glam::{FloatExt, UVec2, Vec2};
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// Texels round the disc, and outward over a factor of four in radius.
const SIZE: UVec2 = UVec2::new(1024, 512);
/// The cells of the coarsest noise in those.
const CELLS: UVec2 = UVec2::new(7, 9);
const OCTAVES: u32 = 6;
/// In orbits.
const LIFETIME: f64 = 1.2;
/// The turns by which an eddy trails at the middle of its life, while the radius doubles.
const TRAIL: f64 = 0.22;

/// It repeats, and has a mean of zero and a root mean square of one.
static NOISE: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let (mut random, mut noise) = (SplitMix64::seed_from_u64(1), vec![0.0; SIZE.element_product() as usize]);
    for octave in 0..OCTAVES {
        let (cells, weight) = (CELLS << octave, 0.68f32.powi(octave as i32));
        let lattice = Vec::from_iter((0..cells.element_product()).map(|_| random.next_u32() as f32 / 2e9));
        for (index, texel) in (0..).zip(&mut noise) {
            let place = (UVec2::new(index % SIZE.x, index / SIZE.x) * cells).as_vec2() / SIZE.as_vec2();
            *texel += weight * sample(&lattice, cells, place.floor() + place.fract().map(|it| it.smoothstep(0.0, 1.0)));
        }
    }
    let mean = noise.iter().map(|&it| f64::from(it)).sum::<f64>() / noise.len() as f64;
    let variance = noise.iter().map(|&it| (f64::from(it) - mean).powi(2)).sum::<f64>() / noise.len() as f64;
    noise.iter().map(|&it| ((f64::from(it) - mean) / variance.sqrt()) as f32).collect()
});

/// Bilinear. The place is in texels, within the grid.
#[inline]
fn sample(grid: &[f32], size: UVec2, place: Vec2) -> f32 {
    let low = place.as_uvec2().min(size - 1);
    let (high, share) = (UVec2::select((low + 1).cmplt(size), low + 1, UVec2::ZERO), place - low.as_vec2());
    let row = |y: u32| grid[(y * size.x + low.x) as usize].lerp(grid[(y * size.x + high.x) as usize], share.x);
    row(low.y).lerp(row(high.y), share.y)
}

/// The two whole numbers round a number, each with its weight.
#[inline]
fn neighbours(number: f64) -> [(f64, f32); 2] {
    let (whole, share) = (number.floor(), ((number - number.floor()) as f32).smoothstep(0.0, 1.0));
    [(whole, 1.0 - share), (whole + 1.0, share)]
}

/// Noise with a root mean square of one. `rho` and `time` are in masses, and `angle` grows as the gas turns.
#[inline]
pub fn eddies(rho: f64, angle: f64, angular_velocity: f64, time: f64) -> f32 {
    let (octaves, mut sum, mut power) = (rho.ln() / LN_2, 0.0, 0.0);
    for (band, by_radius) in neighbours(octaves) {
        let lifetime = LIFETIME * TAU * (1.5 * band).exp2();
        for (generation, by_age) in neighbours(time / lifetime) {
            let turns = (angle - angular_velocity * (time - generation * lifetime)) / TAU + TRAIL * octaves;
            let place = [turns + 0.618 * generation + 0.27 * band, 0.5 * octaves + 0.414 * generation + 0.73 * band];
            let place = Vec2::from(place.map(|it| (it - it.floor()) as f32)) * SIZE.as_vec2();
            sum += by_radius * by_age * sample(&NOISE, SIZE, place);
            power += (by_radius * by_age).powi(2);
        }
    }
    sum / power.sqrt()
}
