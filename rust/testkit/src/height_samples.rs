//! Heightmaps and terrain from a plain array of samples.

use geodesic_blob::{Blob, BlobCache};
use geodesic_terrain::{Ground, Heightfield, Heightmap, Interpolation, Pose, Region, Size};
use glam::{Affine3A, UVec2, Vec2};

/// By rows. NaN is a hole.
#[derive(Clone)]
pub struct HeightSamples {
    pub size: UVec2,
    pub samples: Vec<f32>,
}

impl std::fmt::Debug for HeightSamples {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "samples of size {}", self.size)
    }
}

impl HeightSamples {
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

    pub fn heightfield(&self, cell_size: Vec2) -> Heightfield {
        Heightfield { map: self.heightmap(&BlobCache::default()), cell_size, height_scale: 1.0, border: None }
    }

    pub fn ground(&self, cell_size: Vec2, transform: Affine3A, interpolation: Interpolation) -> Ground {
        let pose = Pose::new(transform).unwrap();
        let heightfield = Heightfield { height_scale: pose.height_factor(), ..self.heightfield(cell_size) };
        Ground::new(pose, Some(heightfield), interpolation, None, Vec2::ONE)
    }
}
