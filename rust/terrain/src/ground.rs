//! Heights, normals and walkability at places in the world. A place is an (x, z).

use std::sync::Arc;

use geodesic_pool::Pool;
use glam::{DMat2, DVec2, DVec3, UVec2, Vec2, Vec3};
use rayon::prelude::*;

use crate::{Heightmap, Pose, Relief, Walkability};

/// Places that a thread takes at once. A batch of less than two such runs stays on its caller's thread.
const RUN: usize = 8192;
/// A corner with less weight than this is no part of a place, which is then on an edge or a sample but for rounding.
const NO_WEIGHT: f64 = 1e-4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    #[default]
    Triangles,
    /// In a cell that has a hole it falls back on the triangles, so holes have one outline.
    Bilinear,
}

/// Terrain in the world.
#[derive(Clone)]
pub struct Ground {
    /// Without one the ground is flat.
    relief: Option<Relief>,
    pose: Pose,
    interpolation: Interpolation,
    walkability: Option<Walkability>,
    /// The extent in cells. Flat ground has one only if it has a walkability grid.
    cells: Option<DVec2>,
    cell_size: DVec2,
    /// From a place, less the origin, to cells from the middle.
    to_grid: DMat2,
    origin: DVec2,
    /// From the origin to the furthest corner.
    radius: f64,
    /// A sample's height in the world is `base + rise · sample`.
    base: f64,
    rise: f64,
}

/// Where a place is in the cell that it is in, or else nearest to.
struct Spot {
    /// At (0, 0), (1, 0), (0, 1) and (1, 1).
    corners: [f64; 4],
    within: DVec2,
}

impl Ground {
    /// `flat_cell_size` is the size of a walkability cell where there is no relief.
    pub fn new(
        pose: Pose,
        relief: Option<Relief>,
        interpolation: Interpolation,
        walkability: Option<Walkability>,
        flat_cell_size: Vec2,
    ) -> Self {
        let cells = relief.as_ref().map(|relief| relief.map.cells()).or(walkability.as_ref().map(Walkability::size));
        let cell_size = relief.as_ref().map_or(flat_cell_size, |relief| relief.cell_size).as_dvec2();
        let transform = pose.world_from_local();
        let height_scale = relief.as_ref().map_or(0.0, |relief| relief.height_scale);
        let half = cells.unwrap_or_default().as_dvec2() * cell_size * 0.5;
        Self {
            radius: (pose.plan() * half).length().max((pose.plan() * half.with_x(-half.x)).length()),
            to_grid: (pose.plan() * DMat2::from_diagonal(cell_size)).inverse(),
            origin: pose.origin(),
            base: transform.translation.y.into(),
            rise: f64::from(transform.matrix3.y_axis.y) * f64::from(height_scale),
            cells: cells.map(|cells| cells.as_dvec2()),
            cell_size,
            relief,
            pose,
            interpolation,
            walkability,
        }
    }

    pub fn relief(&self) -> Option<&Relief> {
        self.relief.as_ref()
    }

    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    pub fn walkability(&self) -> Option<&Walkability> {
        self.walkability.as_ref()
    }

    /// NaN over a hole or at a place that is not finite, and the edge's height off the terrain.
    #[inline]
    pub fn height(&self, place: DVec2) -> f32 {
        match &self.relief {
            _ if !place.is_finite() => f32::NAN,
            Some(relief) => self.height_on(&relief.map, place),
            None => self.base as f32,
        }
    }

    /// Up over a hole, and the edge's normal off the terrain.
    pub fn normal(&self, place: DVec2) -> Vec3 {
        let Some(relief) = self.relief.as_ref().filter(|_| place.is_finite()) else { return Vec3::Y };
        let Spot { corners: [a, b, c, d], within } = self.spot(&relief.map, place);
        let (first, second) = (DVec2::new(b - a, c - a), DVec2::new(d - c, d - b));
        let bilinear = first + (second - first) * DVec2::new(within.y, within.x);
        let beyond_diagonal = within.x + within.y - 1.0;
        let (own, other) = if beyond_diagonal > 0.0 { (second, first) } else { (first, second) };
        let slope = match self.interpolation {
            Interpolation::Bilinear if !bilinear.is_nan() => bilinear,
            _ if own.is_nan() && beyond_diagonal.abs() < NO_WEIGHT => other,
            _ => own,
        };
        let slope = self.to_grid.transpose() * slope * self.rise;
        DVec3::new(-slope.x, 1.0, -slope.y).normalize_or(DVec3::Y).as_vec3()
    }

    /// False off the terrain, over a hole and in a blocked cell.
    pub fn is_walkable(&self, place: DVec2) -> bool {
        self.is_open(place) && !self.height(place).is_nan()
    }

    /// False off the terrain and in a blocked cell.
    pub fn is_open(&self, place: DVec2) -> bool {
        let allows = |(grid, cells): (&Walkability, DVec2)| grid.allows(self.grid_from_world(place, cells) / cells);
        self.covers(place) && self.walkability.as_ref().zip(self.cells).is_none_or(allows)
    }

    /// Whether a place is within the edges.
    pub fn covers(&self, place: DVec2) -> bool {
        // Sizes and positions are rounded to `f32`, which must open no gap between terrains side by side.
        let is_within =
            |cells: DVec2| (self.to_grid * (place - self.origin)).abs().cmple(cells * 0.500_001 + 1e-4).all();
        place.is_finite() && self.cells.is_none_or(is_within)
    }

    /// [`height`](Self::height) at each place. A large batch goes to the pool, if `pool` gives one.
    /// Returns whether every place was finite.
    pub fn heights(&self, places: &[Vec2], out: &mut [f32], pool: impl FnOnce() -> Option<Arc<Pool>>) -> bool {
        batch(places, out, pool, |place| self.height(place))
    }

    pub fn normals(&self, places: &[Vec2], out: &mut [Vec3], pool: impl FnOnce() -> Option<Arc<Pool>>) -> bool {
        batch(places, out, pool, |place| self.normal(place))
    }

    /// False if their reliefs are too far apart to meet, or each lies over the other's centre.
    pub fn may_be_beside(&self, other: &Self) -> bool {
        let is_near = self.origin.distance_squared(other.origin) <= (1.001 * (self.radius + other.radius)).powi(2);
        is_near
            && self.relief.is_some()
            && other.relief.is_some()
            && !(self.covers(other.origin) && other.covers(self.origin))
    }

    /// The place of a column and row.
    pub(crate) fn world_from_grid(&self, at: DVec2) -> DVec2 {
        self.origin + self.pose.plan() * ((at - self.cells.unwrap_or_default() * 0.5) * self.cell_size)
    }

    #[inline(always)]
    pub(crate) fn grid_from_world(&self, place: DVec2, cells: DVec2) -> DVec2 {
        self.to_grid * (place - self.origin) + cells * 0.5
    }

    /// A world height in the node's space.
    pub(crate) fn local_height(&self, height: f32) -> f32 {
        ((f64::from(height) - self.base) / f64::from(self.pose.world_from_local().matrix3.y_axis.y)) as f32
    }

    #[inline(always)]
    fn spot(&self, map: &Heightmap, place: DVec2) -> Spot {
        let cells = map.cells().as_dvec2();
        let at = self.grid_from_world(place, cells).max(DVec2::ZERO).min(cells);
        let cell = at.as_ivec2().as_uvec2().min(map.cells() - UVec2::ONE);
        let (samples, stride) = map.samples_from(cell);
        let samples = &samples[..stride + 2];
        Spot { corners: [0, 1, stride, stride + 1].map(|i| samples[i].into()), within: at - cell.as_dvec2() }
    }

    #[inline(always)]
    fn height_on(&self, map: &Heightmap, place: DVec2) -> f32 {
        let spot = self.spot(map, place);
        let Spot { corners: [a, b, c, d], within } = spot;
        let sample = match self.interpolation {
            Interpolation::Triangles => {
                let (corner, weights) = spot.triangle();
                corner + (b - corner) * weights.x + (c - corner) * weights.y
            }
            Interpolation::Bilinear => {
                let (near, far) = (a + (b - a) * within.x, c + (d - c) * within.x);
                near + (far - near) * within.y
            }
        };
        (self.base + self.rise * if sample.is_nan() { self.beside_hole(map, place) } else { sample }) as f32
    }

    /// On the rim of a hole the corners that are missing have no weight, and the ground is there.
    #[cold]
    fn beside_hole(&self, map: &Heightmap, place: DVec2) -> f64 {
        let spot = self.spot(map, place);
        let (corner, weights) = spot.triangle();
        let terms = [(corner, 1.0 - weights.x - weights.y), (spot.corners[1], weights.x), (spot.corners[2], weights.y)];
        let terms = terms.into_iter().filter(|(sample, weight)| !sample.is_nan() || *weight > NO_WEIGHT);
        let (sum, total) =
            terms.fold((0.0, 0.0), |(sum, total), (sample, weight)| (sum + sample * weight, total + weight));
        // Which NaN arithmetic gives differs between CPUs.
        if sum.is_nan() { f64::NAN } else { sum / total }
    }
}

impl Spot {
    /// Of the triangle that it is in: the corner off the diagonal, and the weights of (1, 0) and (0, 1).
    /// There is no branch, which random places would mispredict half the time.
    #[inline(always)]
    fn triangle(&self) -> (f64, DVec2) {
        let opposite = DVec2::new(1.0 - self.within.y, 1.0 - self.within.x);
        (self.corners[3 * usize::from(self.within.x > opposite.x)], self.within.min(opposite))
    }
}

#[inline(always)]
fn batch<T: Send>(
    places: &[Vec2],
    out: &mut [T],
    pool: impl FnOnce() -> Option<Arc<Pool>>,
    query: impl Fn(DVec2) -> T + Sync,
) -> bool {
    assert_eq!(places.len(), out.len(), "each place needs room for its answer");
    let run = |(places, out): (&[Vec2], &mut [T])| {
        for (place, out) in places.iter().zip(out) {
            *out = query(place.as_dvec2());
        }
        places.iter().fold(true, |all, place| all & place.x.is_finite() & place.y.is_finite())
    };
    match (places.len() >= 2 * RUN).then(pool).flatten() {
        Some(pool) => {
            pool.install(|| places.par_chunks(RUN).zip(out.par_chunks_mut(RUN)).map(run).reduce(|| true, |a, b| a & b))
        }
        None => run((places, out)),
    }
}
