//! A grid of heights in the world, whose triangles are made when they are asked for.

use geodesic_blob::Blob;
use geodesic_simd::prefetch;
use geodesic_terrain::{Heightmap, Region};
use glam::{DAffine3, DMat2, DVec2, DVec3, DVec4, UVec2, Vec3Swizzles, Vec4};

use crate::resting_sphere::{Rest, RestingSphere};
use crate::{Bounds, Capsule};

/// A long cast over more cells than this is split in two.
const MAX_CELLS_BEFORE_SPLIT: u32 = 32;
/// Where a capsule covers more cells per side than this, samples are skipped.
const MAX_CELLS_PER_SIDE: u32 = 64;

/// Over more cells per side than this, a sphere is cast instead of being lowered in closed form.
const MAX_RESTING_CELLS: u32 = 10;

/// A region holds too many shapes, and its query should be split in two.
pub struct TooManyShapes;

#[derive(Clone)]
pub struct TransformedHeightfield {
    map: Blob<Heightmap>,
    /// From a sample to the grid's Y.
    height_scale: f64,
    /// The grid's X and Z count columns and rows.
    world_from_grid: DAffine3,
    grid_from_world: DAffine3,
}

impl TransformedHeightfield {
    pub fn new(map: Blob<Heightmap>, height_scale: f64, world_from_grid: DAffine3) -> Self {
        Self { map, height_scale, world_from_grid, grid_from_world: world_from_grid.inverse() }
    }

    /// Empty if it is all holes.
    pub fn bounds(&self) -> Bounds {
        let Some(range) = self.map.range() else { return Bounds::EMPTY };
        let ((low, high), cells) = (self.heights(range), self.map.cells().as_dvec2());
        let local = Bounds { min: DVec3::new(0.0, low, 0.0), max: DVec3::new(cells.x, high, cells.y) };
        local.transformed(&self.world_from_grid)
    }

    /// Visits the corners at (0, 0), (1, 0), (0, 1) and (1, 1) of every cell that may overlap a region. A hole's are
    /// NaN.
    #[inline]
    pub fn cells(
        &self,
        region: &Bounds,
        may_split: bool,
        mut visit: impl FnMut([DVec3; 4]),
    ) -> Result<(), TooManyShapes> {
        let (within, count) = (region.transformed(&self.grid_from_world), self.map.cells());
        let (min, max) = (within.min.xz(), within.max.xz());
        if max.min_element() < 0.0 || min.cmpgt(count.as_dvec2()).any() {
            return Ok(());
        }
        let cells = Region { first: min.as_uvec2().min(count - 1), last: max.as_uvec2().min(count - 1) };
        let misses = |(low, high): (f64, f64)| low > within.max.y || high < within.min.y;
        if cells.size().element_product() > MAX_CELLS_BEFORE_SPLIT {
            let range = self.map.range_around(cells);
            if range.0 > range.1 || misses(self.heights(range)) {
                return Ok(());
            } else if may_split {
                return Err(TooManyShapes);
            } else if cells.size().max_element() > MAX_CELLS_PER_SIDE {
                self.coarse_cells(cells, visit);
                return Ok(());
            }
        }
        for row in cells.first.y..cells.last.y + 1 {
            for column in cells.first.x..cells.last.x + 1 {
                let cell = UVec2::new(column, row);
                let [a, b, c, d] = self.map.cell(cell).corners();
                if !misses(self.heights((a.min(b).min(c.min(d)), a.max(b).max(c.max(d))))) {
                    let at = |offset: UVec2, sample: f32| self.point(cell + offset, sample);
                    visit([at(UVec2::ZERO, a), at(UVec2::X, b), at(UVec2::Y, c), at(UVec2::ONE, d)]);
                }
            }
        }
        Ok(())
    }

    /// Has the CPU fetch the three rows of samples that are nearest to a point.
    #[inline]
    pub fn prefetch(&self, point: DVec3) {
        let place = self.grid_from_world.transform_point3(point).xz();
        for offset in [-0.5, 0.5] {
            let cell = (place + offset).as_uvec2().min(self.map.cells() - 1);
            self.map.cell(cell).row_starts().into_iter().for_each(prefetch);
        }
    }

    /// Where a sphere rests on a grid that is level. `None` unless all of a region is over a few cells that are whole
    /// and no steeper than a normal with this Y.
    pub fn rest(&self, sphere: &Capsule, region: &Bounds, min_normal_y: f64) -> Option<Rest> {
        let within = region.transformed(&self.grid_from_world);
        let (min, max) = (within.min.xz(), within.max.xz());
        (min.min_element() > 0.0 && max.cmplt(self.map.cells().as_dvec2()).all()).then_some(())?;
        let cells = Region { first: min.as_uvec2(), last: max.as_uvec2() };
        (cells.size().max_element() <= MAX_RESTING_CELLS).then_some(())?;
        let level = |it: &DAffine3| DMat2::from_cols(it.x_axis.xz(), it.z_axis.xz());
        let (world_from_grid, grid_from_world) = (level(&self.world_from_grid), level(&self.grid_from_world));
        let best = Rest { height: f64::NEG_INFINITY, normal: DVec3::Y };
        let mut resting = RestingSphere { radius: sphere.radius, world_from_grid, grid_from_world, best };
        let center = grid_from_world * sphere.low.xz() + self.grid_from_world.translation.xz();
        let (zero, scale) = (self.world_from_grid.translation.y, self.world_from_grid.y_axis.y * self.height_scale);
        for row in (cells.first.y..cells.last.y + 1).step_by(2) {
            for column in (cells.first.x..cells.last.x + 1).step_by(2) {
                let mut four = [(DVec2::ZERO, [0.0; 4]); 4];
                for ((place, heights), offset) in four.iter_mut().zip([UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]) {
                    let cell = (UVec2::new(column, row) + offset).min(cells.last);
                    let samples = DVec4::from(Vec4::from(self.map.cell(cell).corners()));
                    (*place, *heights) = (cell.as_dvec2() - center, (samples * scale + zero).into());
                }
                resting.add_cells(four, min_normal_y).then_some(())?;
            }
        }
        resting.best.height.is_finite().then_some(resting.best)
    }

    #[cold]
    fn coarse_cells(&self, cells: Region, mut visit: impl FnMut([DVec3; 4])) {
        let stride = cells.size().max_element().div_ceil(MAX_CELLS_PER_SIDE / 2).next_power_of_two();
        for cell in (Region { first: cells.first / stride, last: cells.last / stride }).points() {
            visit([UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|offset| {
                let at = ((cell + offset) * stride).min(self.map.cells());
                self.point(at, self.map.sample(at))
            }));
        }
    }

    #[inline(always)]
    fn point(&self, at: UVec2, sample: f32) -> DVec3 {
        self.world_from_grid.transform_point3(DVec3::new(
            at.x.into(),
            f64::from(sample) * self.height_scale,
            at.y.into(),
        ))
    }

    /// A range of samples in the grid's Y.
    #[inline(always)]
    fn heights(&self, (min, max): (f32, f32)) -> (f64, f64) {
        let (a, b) = (f64::from(min) * self.height_scale, f64::from(max) * self.height_scale);
        if self.height_scale < 0.0 { (b, a) } else { (a, b) }
    }
}
