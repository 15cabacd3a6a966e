//! Heat haze: a sum of plane waves, whose gradient is exact and needs no table.

use std::f64::consts::TAU;

use geodesic_blob::Digester;
use glam::{DVec3, Vec3};
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// `height · sin(number · x + phase)`, at local `x`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wave {
    /// In radians a metre.
    pub number: Vec3,
    pub phase: f32,
    pub height: f32,
}

/// The waves at one moment. Their sum has a root mean square of one.
#[derive(Clone, Debug, PartialEq)]
pub struct PlaneWaves {
    pub waves: [Wave; Self::WAVES],
    pub shortest_wavelength: f32,
}

impl PlaneWaves {
    pub(crate) const WAVES: usize = 12;
    /// The longest wavelength over the shortest.
    const SPAN: f64 = 3.0;
    /// The most wavelengths in a field's radius. It bounds the steps that a ray needs.
    pub const FINEST: f32 = 128.0;

    /// `size` is the longest wavelength, and `velocity` the air's drift.
    pub fn new(size: f64, velocity: DVec3, seed: i64, time: f64) -> Self {
        let mut generator = SplitMix64::seed_from_u64(seed as u64);
        let mut random = || generator.next_u64() as f64 / u64::MAX as f64;
        let fineness = |index: usize| Self::SPAN.powf(index as f64 / (Self::WAVES - 1) as f64);
        // Kolmogorov's law: an eddy's strength grows as the cube root of its size.
        let power: f64 = (0..Self::WAVES).map(|index| 0.5 / fineness(index).cbrt().powi(2)).sum();
        let waves = std::array::from_fn(|index| {
            // One direction in each band of latitude, with the bands out of order, so that no seed is lopsided.
            let y = ((index * 5 % Self::WAVES) as f64 + random()) / Self::WAVES as f64;
            let (sin, cos) = (index as f64 * 2.4 + random()).sin_cos();
            let ring = (1.0 - y * y).sqrt();
            let number = DVec3::new(ring * cos, y, ring * sin) * (TAU / size * fineness(index));
            let churn = (random() - 0.5) * velocity.length() * number.length();
            Wave {
                number: number.as_vec3(),
                phase: (TAU * random() + (churn - number.dot(velocity)) * time).rem_euclid(TAU) as f32,
                height: (1.0 / (fineness(index).cbrt() * power.sqrt())) as f32,
            }
        });
        Self { waves, shortest_wavelength: (size / Self::SPAN) as f32 }
    }

    pub(crate) fn hash_into(&self, digester: &mut Digester) {
        for wave in &self.waves {
            digester.floats(&wave.number.extend(wave.phase).to_array());
        }
    }
}
