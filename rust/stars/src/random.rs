//! A sky like ours, from a seed.

use std::f64::consts::TAU;

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::star::{Star, direction_of, kelvin_of};

/// Brightest first, so a greater count only adds fainter stars. Those gather in a band round the equator.
pub fn random_stars(seed: i64, count: usize) -> Vec<Star> {
    let mut generator = SplitMix64::seed_from_u64(seed as u64);
    let mut random = || generator.next_u64() as f64 / u64::MAX as f64;
    let star = |rank: usize| {
        // In our sky, each magnitude has about three times as many stars as the one before.
        let magnitude = 2.05 * (rank as f64 + 0.5 + random()).log10() - 1.5;
        let (height, is_in_band) = (2.0 * random() - 1.0, random() < 0.07 * magnitude);
        let height = if is_in_band { 0.25 * (height + 2.0 * random() - 1.0) } else { height };
        let (direction, color_index) = (direction_of(TAU * random(), height.asin()), random() + random() - 0.3);
        Star { direction, magnitude: magnitude as f32, kelvin: kelvin_of(color_index) as f32 }
    };
    (0..count).map(star).collect()
}
