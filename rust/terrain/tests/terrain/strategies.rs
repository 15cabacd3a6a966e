//! Random terrain, with the plain array that it was made from.

use geodesic_blob::{Blob, BlobCache};
use geodesic_terrain::*;
use glam::{Affine3A, Quat, UVec2, Vec2, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub fn config() -> ProptestConfig {
    ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

#[derive(Clone)]
pub struct Land {
    pub size: UVec2,
    pub samples: Vec<f32>,
}

impl std::fmt::Debug for Land {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "land of {}", self.size)
    }
}

impl Land {
    pub fn of(size: UVec2, height: impl FnMut(UVec2) -> f32) -> Self {
        Self { size, samples: Region { first: UVec2::ZERO, last: size - 1 }.points().map(height).collect() }
    }

    pub fn at(&self, at: UVec2) -> f32 {
        self.samples[(at.y * self.size.x + at.x) as usize]
    }

    pub fn heightmap(&self, cache: &BlobCache) -> Blob<Heightmap> {
        let size = Size::new(self.size.x.into(), self.size.y.into()).unwrap();
        Heightmap::from_samples(cache, size, Vec2::ONE, &self.samples).unwrap()
    }

    pub fn relief(&self, cell_size: Vec2) -> Relief {
        Relief { map: self.heightmap(&BlobCache::default()), cell_size, height_scale: 1.0, apron: None }
    }

    pub fn ground(&self, cell_size: Vec2, transform: Affine3A, interpolation: Interpolation) -> Ground {
        let pose = Pose::new(transform).unwrap();
        let relief = Relief { height_scale: pose.height_factor(), ..self.relief(cell_size) };
        Ground::new(pose, Some(relief), interpolation, None, Vec2::ONE)
    }
}

/// Sizes are often at or beside a whole number of tiles. One sample in `holes` is a hole, unless that is zero.
pub fn land(most: u32, holes: u32) -> impl Strategy<Value = Land> {
    let side = prop_oneof![2..6u32, 2..most, (1..=most / 64, 0..3u32).prop_map(|(tiles, more)| tiles * 64 + more)];
    [side.clone(), side].prop_perturb(move |size, mut dice| {
        let mut height = |_| match dice.next_u32() {
            roll if roll.checked_rem(holes) == Some(0) => f32::NAN,
            roll => (roll >> 16) as f32 / 8192.0 - 4.0,
        };
        Land::of(size.into(), &mut height)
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
