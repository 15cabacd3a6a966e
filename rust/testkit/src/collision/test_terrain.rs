//! Terrain, with the plain arrays that it was made from.

use std::sync::Arc;

use geodesic_blob::BlobCache;
use geodesic_collision::{Key, Overrides, Script, Terrain};
use geodesic_terrain::{Ground, Heightmap, Interpolation, Pose, Relief, Size, Walkability};
use glam::{DAffine3, DVec2, DVec3, Vec2, Vec3Swizzles};

use super::oracle::{Face, faces};
use super::{Figure, Random};

/// Square grids, by rows. Before `pose` the samples are a unit apart.
#[derive(Clone)]
pub struct Plan {
    pub samples: Vec<f32>,
    pub blocked: Vec<u8>,
    pub pose: DAffine3,
    pub interpolation: Interpolation,
    /// What a script answers, which it does by asking the same ground.
    pub overrides: Overrides,
}

#[derive(Clone)]
pub struct Hills {
    pub plan: Plan,
    pub ground: Arc<Ground>,
    pub faces: Vec<Face>,
}

/// A square grid, from each place's offset to the middle.
pub fn grid<T>(side: usize, mut value: impl FnMut(DVec2) -> T) -> Vec<T> {
    let middle = (side - 1) as f64 * 0.5;
    (0..side * side).map(|index| value(DVec2::new((index % side) as f64, (index / side) as f64) - middle)).collect()
}

/// A smooth wave between -1 and 1 with a period of 1, which is 0 at 0.
pub fn wave(phase: f64) -> f64 {
    let within = 2.0 * (phase - (phase + 0.5).floor());
    4.0 * within * (1.0 - within.abs())
}

impl Plan {
    pub fn of(side: usize, mut height: impl FnMut(DVec2) -> f64) -> Self {
        Self {
            samples: grid(side, |at| height(at) as f32),
            blocked: Vec::new(),
            pose: DAffine3::IDENTITY,
            interpolation: Interpolation::Triangles,
            overrides: Overrides::default(),
        }
    }

    /// From gentle to jagged, and at least 16 m across. A fenced one has no holes, and blocked cells all round.
    pub fn random(random: &mut Random, is_fenced: bool) -> Self {
        let (swell, roughness) = (random.pick(&[0.0, 0.5, 1.5, 3.0]), random.pick(&[0.0, 0.05, 0.3, 1.0]));
        let (holes, phase) = (!is_fenced && !random.one_in(4), random.vector(0.0, 1.0));
        let mut plan = Self::of(25, |at| {
            let hills = swell * wave(at.x / 13.0 + phase.x) * wave(at.y / 17.0 + phase.z);
            if holes && random.one_in(40) { f64::NAN } else { hills + random.between(-roughness, roughness) }
        });
        if is_fenced || random.one_in(2) {
            let side = random.pick(&[12, 24, 37, 90]);
            let is_rim = |at: DVec2| is_fenced && at.abs().max_element() > side as f64 * 0.5 - 1.0;
            plan.blocked = grid(side, |at| u8::from(is_rim(at) || random.one_in(14)));
        }
        let scale = random.vector(0.7, 1.6) * random.pick(&[DVec3::ONE, DVec3::new(-1.0, 1.0, 1.0)]);
        let pose = DAffine3::from_scale_rotation_translation(scale, random.yaw(), random.vector(-1.0, 1.0));
        Self { pose: if random.one_in(4) { DAffine3::IDENTITY } else { pose }, ..plan }
    }

    pub fn build(self) -> Hills {
        let (cache, side, pose) = (BlobCache::default(), self.samples.len().isqrt(), self.pose.as_affine3a());
        let size = Size::new(side as i64, side as i64).unwrap();
        let map = Heightmap::from_samples(&cache, size, Vec2::ONE, &self.samples).unwrap();
        let relief = Relief { map, cell_size: Vec2::ONE, height_scale: 1.0, apron: None };
        let cells = self.blocked.len().isqrt() as i64;
        let grid = (cells > 0).then(|| Walkability::new(&cache, cells, cells, &self.blocked).unwrap());
        let ground = Ground::new(Pose::new(pose).unwrap(), Some(relief), self.interpolation, grid, Vec2::ONE);
        let faces = faces(&Figure::Heights { columns: side, samples: self.samples.clone() }, &pose.as_daffine3());
        Hills { plan: self, ground: Arc::new(ground), faces }
    }
}

impl Hills {
    pub fn terrain(&self) -> Terrain {
        Terrain::new(self.ground.clone(), self.plan.overrides)
    }

    /// Whether its solid surface is exactly [`Hills::faces`].
    pub fn is_exact(&self) -> bool {
        self.plan.interpolation == Interpolation::Triangles && !self.plan.overrides.height
    }

    /// NaN off the terrain and over a hole.
    pub fn surface(&self, place: DVec2) -> f64 {
        if self.ground.covers(place) { self.ground.height(place).into() } else { f64::NAN }
    }

    pub fn is_blocked(&self, place: DVec2) -> bool {
        self.ground.covers(place) && !self.ground.is_open(place)
    }
}

impl Script for Hills {
    fn height(&self, _: Key, place: DVec2) -> f64 {
        self.ground.height(place).into()
    }

    fn normal(&self, _: Key, place: DVec2) -> DVec3 {
        self.ground.normal(place).as_dvec3()
    }

    fn is_walkable(&self, _: Key, point: DVec3) -> bool {
        self.ground.is_walkable(point.xz())
    }
}
