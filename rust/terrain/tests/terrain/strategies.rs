//! Random terrain and transforms for property tests.

pub use geodesic_testkit::HeightSamples;
use glam::{Affine3A, Quat, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub fn config() -> ProptestConfig {
    ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// Sizes are often at or beside a whole number of tiles. One sample in `holes` is a hole, unless that is zero.
pub fn height_samples(max_side: u32, holes: u32) -> impl Strategy<Value = HeightSamples> {
    let side =
        prop_oneof![2..6u32, 2..max_side, (1..=max_side / 64, 0..3u32).prop_map(|(tiles, more)| tiles * 64 + more)];
    [side.clone(), side].prop_perturb(move |size, mut rng| {
        let mut height = |_| match rng.next_u32() {
            number if number.checked_rem(holes) == Some(0) => f32::NAN,
            number => (number >> 16) as f32 / 8192.0 - 4.0,
        };
        HeightSamples::of(size.into(), &mut height)
    })
}

/// Any translation, yaw and scale, mirrored or not along each axis.
pub fn transform() -> impl Strategy<Value = Affine3A> {
    let scale = || prop_oneof![0.3..3f32, -3.0..-0.3f32];
    ([scale(), scale(), scale()], -4.0..4f32, [-99.0..99f32, -99.0..99f32, -99.0..99f32]).prop_map(
        |(scale, yaw, place)| {
            Affine3A::from_scale_rotation_translation(scale.into(), Quat::from_rotation_y(yaw), Vec3::from(place))
        },
    )
}

pub fn bits(samples: &[f32]) -> Vec<u32> {
    samples.iter().map(|sample| sample.to_bits()).collect()
}
