//! Terrain, with the plain arrays that it was made from.

use std::sync::Arc;

use geodesic_blob::BlobCache;
use geodesic_collision::{BodyKey, ScriptOverrides, TerrainCollider, TerrainScript};
use geodesic_terrain::{Ground, Interpolation, Pose, Walkability};
use glam::{DAffine3, DVec2, DVec3, UVec2, Vec2, Vec3Swizzles};

use super::ShapeDesc;
use super::brute_force::{Face, faces};
use crate::{HeightSamples, Random};

/// Square grids, by rows. Before `pose` the samples are a unit apart.
#[derive(Clone)]
pub struct TerrainDesc {
    pub samples: Vec<f32>,
    pub blocked: Vec<u8>,
    pub pose: DAffine3,
    pub interpolation: Interpolation,
    /// What a script answers, which it does by asking the same ground.
    pub overrides: ScriptOverrides,
}

#[derive(Clone)]
pub struct TestTerrain {
    pub desc: TerrainDesc,
    pub ground: Arc<Ground>,
    pub faces: Vec<Face>,
}

/// A square grid, from each point's offset to the middle.
pub fn grid<T>(side: usize, mut value: impl FnMut(DVec2) -> T) -> Vec<T> {
    let middle = (side - 1) as f64 * 0.5;
    (0..side * side).map(|index| value(DVec2::new((index % side) as f64, (index / side) as f64) - middle)).collect()
}

/// A smooth wave between -1 and 1 with a period of 1, which is 0 at 0.
pub fn wave(phase: f64) -> f64 {
    let within = 2.0 * (phase - (phase + 0.5).floor());
    4.0 * within * (1.0 - within.abs())
}

impl TerrainDesc {
    pub fn of(side: usize, mut height: impl FnMut(DVec2) -> f64) -> Self {
        Self {
            samples: grid(side, |at| height(at) as f32),
            blocked: Vec::new(),
            pose: DAffine3::IDENTITY,
            interpolation: Interpolation::Triangles,
            overrides: ScriptOverrides::default(),
        }
    }

    /// From gentle to jagged, and at least 16 m across. An enclosed one has no holes, and blocked cells all around.
    pub fn random(random: &mut Random, is_enclosed: bool) -> Self {
        let (amplitude, roughness) = (random.pick(&[0.0, 0.5, 1.5, 3.0]), random.pick(&[0.0, 0.05, 0.3, 1.0]));
        let (holes, phase) = (!is_enclosed && !random.one_in(4), random.vector(0.0, 1.0));
        let mut desc = Self::of(25, |at| {
            let smooth = amplitude * wave(at.x / 13.0 + phase.x) * wave(at.y / 17.0 + phase.z);
            if holes && random.one_in(40) { f64::NAN } else { smooth + random.between(-roughness, roughness) }
        });
        if is_enclosed || random.one_in(2) {
            let side = random.pick(&[12, 24, 37, 90]);
            let is_edge = |at: DVec2| is_enclosed && at.abs().max_element() > side as f64 * 0.5 - 1.0;
            desc.blocked = grid(side, |at| u8::from(is_edge(at) || random.one_in(14)));
        }
        let scale = random.vector(0.7, 1.6) * random.pick(&[DVec3::ONE, DVec3::new(-1.0, 1.0, 1.0)]);
        let pose = DAffine3::from_scale_rotation_translation(scale, random.yaw(), random.vector(-1.0, 1.0));
        Self { pose: if random.one_in(4) { DAffine3::IDENTITY } else { pose }, ..desc }
    }

    pub fn build(self) -> TestTerrain {
        let (cache, side, pose) = (BlobCache::default(), self.samples.len().isqrt(), self.pose.as_affine3a());
        let heightfield =
            HeightSamples { size: UVec2::splat(side as u32), samples: self.samples.clone() }.heightfield(Vec2::ONE);
        let cells = self.blocked.len().isqrt() as i64;
        let grid = (cells > 0).then(|| Walkability::new(&cache, cells, cells, &self.blocked).unwrap());
        let ground = Ground::new(Pose::new(pose).unwrap(), Some(heightfield), self.interpolation, grid, Vec2::ONE);
        let faces =
            faces(&ShapeDesc::Heightfield { columns: side, samples: self.samples.clone() }, &pose.as_daffine3());
        TestTerrain { desc: self, ground: Arc::new(ground), faces }
    }
}

impl TestTerrain {
    pub fn collider(&self) -> TerrainCollider {
        TerrainCollider::new(self.ground.clone(), self.desc.overrides)
    }

    /// Whether its solid surface is exactly [`TestTerrain::faces`].
    pub fn is_exact(&self) -> bool {
        self.desc.interpolation == Interpolation::Triangles && !self.desc.overrides.height
    }

    /// NaN off the terrain and over a hole.
    pub fn surface(&self, place: DVec2) -> f64 {
        if self.ground.covers(place) { self.ground.height(place).into() } else { f64::NAN }
    }

    pub fn is_blocked(&self, place: DVec2) -> bool {
        self.ground.covers(place) && !self.ground.is_open(place)
    }
}

impl TerrainScript for TestTerrain {
    fn height(&self, _: BodyKey, place: DVec2) -> f64 {
        self.ground.height(place).into()
    }

    fn normal(&self, _: BodyKey, place: DVec2) -> DVec3 {
        self.ground.normal(place).as_dvec3()
    }

    fn is_walkable(&self, _: BodyKey, point: DVec3) -> bool {
        self.ground.is_walkable(point.xz())
    }
}
