//! Random numbers that are the same on every machine: integers, and arithmetic that IEEE 754 fixes.

use glam::{DAffine3, DQuat, DVec3};
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

pub struct Random(SplitMix64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }

    pub fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.next_u64() % count as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|last| items.swap(last, self.below(last + 1)));
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * ((self.next_u64() >> 11) as f64 / (1u64 << 53) as f64)
    }

    /// Each coordinate is between `low` and `high`.
    pub fn vector(&mut self, low: f64, high: f64) -> DVec3 {
        DVec3::new(self.between(low, high), self.between(low, high), self.between(low, high))
    }

    pub fn direction(&mut self) -> DVec3 {
        self.vector(-1.0, 1.0).normalize()
    }

    pub fn heading(&mut self) -> DVec3 {
        self.vector(-1.0, 1.0).with_y(0.0).normalize()
    }

    pub fn yaw(&mut self) -> DQuat {
        let half = self.heading();
        DQuat::from_xyzw(0.0, half.x, 0.0, half.z)
    }

    pub fn rotation(&mut self) -> DQuat {
        DQuat::from_vec4(self.vector(-1.0, 1.0).extend(self.between(-1.0, 1.0))).normalize()
    }

    /// Often upright or evenly scaled, since those have closed forms, and otherwise anything, sheared or mirrored.
    pub fn pose(&mut self, place: DVec3) -> DAffine3 {
        let on_its_side = self.yaw() * turn(DVec3::X);
        let rotations = [DQuat::IDENTITY, self.yaw(), on_its_side, self.rotation(), self.rotation()];
        let scales = [DVec3::ONE, DVec3::splat(self.between(0.5, 2.0)), self.vector(0.5, 2.0)];
        let mirror = self.pick(&[DVec3::ONE, DVec3::ONE, DVec3::new(-1.0, 1.0, 1.0), DVec3::NEG_ONE]);
        let pose = DAffine3::from_scale_rotation_translation(self.pick(&scales) * mirror, self.pick(&rotations), place);
        let pose = if self.one_in(8) { pose * DAffine3::from_quat(self.rotation()) } else { pose };
        if self.one_in(2) { pose.as_affine3a().as_daffine3() } else { pose }
    }
}

/// The rotation about an axis whose length is the tangent of half the angle.
pub fn turn(axis: DVec3) -> DQuat {
    DQuat::from_vec4(axis.extend(1.0)).normalize()
}

/// Runs a case for each seed below `count`, and reports those that fail. For a longer search, or to run one case again,
/// set `GEODESIC_SEEDS` to a range such as `0..50000`.
#[track_caller]
pub fn for_seeds(count: u64, mut case: impl FnMut(&mut Random) -> Result<(), String>) {
    let seeds = std::env::var("GEODESIC_SEEDS").map_or(0..count, |range| {
        let (first, end) = range.split_once("..").expect("GEODESIC_SEEDS is a range");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let failures =
        seeds.filter_map(|seed| case(&mut Random::new(seed)).err().map(|fault| format!("seed {seed}: {fault}")));
    let failures: Vec<String> = failures.collect();
    assert!(failures.is_empty(), "{} cases failed:\n{}", failures.len(), failures[..failures.len().min(40)].join("\n"));
}

/// Fails a case of [`for_seeds`].
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}
