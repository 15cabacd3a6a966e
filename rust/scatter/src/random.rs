//! Random numbers that depend only on a seed and a place.

use glam::{DVec2, I64Vec2};

/// The SplitMix64 generator.
pub struct Random(u64);

impl Random {
    pub fn at(seed: u64, square: I64Vec2) -> Self {
        Self([square.x, square.y].into_iter().fold(Self(seed).bits(), |state, part| Self(state ^ part as u64).bits()))
    }

    /// From 0 up to 1.
    pub fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }
}

/// Value noise from 0 to 1, with a feature for each unit.
pub fn noise(seed: u64, place: DVec2) -> f64 {
    let (square, within) = (place.floor().as_i64vec2(), place.fract_gl());
    let share = within * within * (3.0 - 2.0 * within);
    let [a, b, c, d] = [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE]
        .map(|corner| Random::at(seed, square + corner).fraction());
    let (near, far) = (a + (b - a) * share.x, c + (d - c) * share.x);
    near + (far - near) * share.y
}
