//! Heights, normals and walkability at horizontal positions (x, z) in the world.

use glam::{DAffine3, DMat2, DVec2, DVec3, UVec2, Vec2, Vec3};

use crate::{Heightfield, Heightmap, Pose, Region, Walkability};

/// A corner with less weight than this is ignored: apart from rounding, the point is then on an edge or a sample.
const MIN_WEIGHT: f64 = 1e-4;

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
    heightfield: Option<Heightfield>,
    pose: Pose,
    interpolation: Interpolation,
    walkability: Option<Walkability>,
    /// The extent in cells. Flat ground has one only if it has a walkability grid.
    cells: Option<DVec2>,
    cell_size: DVec2,
    /// From (x, z) relative to the origin to cells from the middle.
    to_grid: DMat2,
    origin: DVec2,
    /// From the origin to the furthest corner.
    radius: f64,
    /// A sample's height in the world is `base_height + vertical_scale · sample`.
    base_height: f64,
    vertical_scale: f64,
}

/// A position within the cell that holds it, or else within the nearest cell.
pub(crate) struct CellPoint {
    /// At (0, 0), (1, 0), (0, 1) and (1, 1).
    pub corners: [f64; 4],
    pub within: DVec2,
}

impl Ground {
    /// `flat_cell_size` is the size of a walkability cell where there is no heightfield.
    pub fn new(
        pose: Pose,
        heightfield: Option<Heightfield>,
        interpolation: Interpolation,
        walkability: Option<Walkability>,
        flat_cell_size: Vec2,
    ) -> Self {
        let cells = heightfield
            .as_ref()
            .map(|heightfield| heightfield.map.cells())
            .or(walkability.as_ref().map(Walkability::size));
        let cell_size = heightfield.as_ref().map_or(flat_cell_size, |heightfield| heightfield.cell_size).as_dvec2();
        let transform = pose.world_from_local();
        let height_scale = heightfield.as_ref().map_or(0.0, |heightfield| heightfield.height_scale);
        let half = cells.unwrap_or_default().as_dvec2() * cell_size * 0.5;
        Self {
            radius: (pose.xz_basis() * half).length().max((pose.xz_basis() * half.with_x(-half.x)).length()),
            to_grid: (pose.xz_basis() * DMat2::from_diagonal(cell_size)).inverse(),
            origin: pose.origin(),
            base_height: transform.translation.y.into(),
            vertical_scale: f64::from(transform.matrix3.y_axis.y) * f64::from(height_scale),
            cells: cells.map(|cells| cells.as_dvec2()),
            cell_size,
            heightfield,
            pose,
            interpolation,
            walkability,
        }
    }

    pub fn heightfield(&self) -> Option<&Heightfield> {
        self.heightfield.as_ref()
    }

    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    pub fn walkability(&self) -> Option<&Walkability> {
        self.walkability.as_ref()
    }

    /// NaN over a hole or at a point that is not finite, and the edge's height off the terrain.
    #[inline]
    pub fn height(&self, xz: DVec2) -> f32 {
        match &self.heightfield {
            _ if !xz.is_finite() => f32::NAN,
            Some(heightfield) => self.height_on(&heightfield.map, xz),
            None => self.base_height as f32,
        }
    }

    /// Up over a hole, and the edge's normal off the terrain.
    pub fn normal(&self, xz: DVec2) -> Vec3 {
        let Some(heightfield) = self.heightfield.as_ref().filter(|_| xz.is_finite()) else { return Vec3::Y };
        let CellPoint { corners: [a, b, c, d], within } = self.cell_point(&heightfield.map, xz);
        let (first, second) = (DVec2::new(b - a, c - a), DVec2::new(d - c, d - b));
        let bilinear = first + (second - first) * DVec2::new(within.y, within.x);
        let beyond_diagonal = within.x + within.y - 1.0;
        let (own, other) = if beyond_diagonal > 0.0 { (second, first) } else { (first, second) };
        let slope = match self.interpolation {
            Interpolation::Bilinear if !bilinear.is_nan() => bilinear,
            _ if own.is_nan() && beyond_diagonal.abs() < MIN_WEIGHT => other,
            _ => own,
        };
        let slope = self.to_grid.transpose() * slope * self.vertical_scale;
        DVec3::new(-slope.x, 1.0, -slope.y).normalize_or(DVec3::Y).as_vec3()
    }

    /// The normal that it is shaded with.
    pub fn smooth_normal(&self, xz: DVec2) -> Vec3 {
        let Some(heightfield) = &self.heightfield else { return Vec3::Y };
        let (cell, within) = self.locate(&heightfield.map, xz);
        let slope = Heightfield::across_cell(within.as_vec2(), |corner| heightfield.slope(cell + corner));
        let scale = f64::from(self.pose.world_from_local().matrix3.y_axis.y);
        let slope = self.to_grid.transpose() * (slope.as_dvec2() * self.cell_size) * scale;
        DVec3::new(-slope.x, 1.0, -slope.y).normalize_or(DVec3::Y).as_vec3()
    }

    /// Where a point is on the terrain: from 0 at the first sample to 1 at the last.
    pub fn fraction(&self, xz: DVec2) -> DVec2 {
        let cells = self.cells.unwrap_or(DVec2::ONE);
        self.grid_from_world(xz, cells) / cells
    }

    /// The least and the greatest [`fraction`](Self::fraction) in a rectangle of the world.
    pub fn fractions_in(&self, min: DVec2, max: DVec2) -> (DVec2, DVec2) {
        let corners = [min, min.with_x(max.x), max.with_x(min.x), max].map(|corner| self.fraction(corner));
        [DVec2::min, DVec2::max].map(|pick| corners.into_iter().fold(corners[0], pick)).into()
    }

    /// The samples of every cell that reaches into a rectangle of the world.
    pub fn samples_around(&self, min: DVec2, max: DVec2) -> Option<Region> {
        let (cells, (min, max)) = (self.heightfield.as_ref()?.map.cells(), self.fractions_in(min, max));
        let (min, max) = (min * cells.as_dvec2(), max * cells.as_dvec2());
        Region::between(min.floor(), max.ceil(), cells).filter(|_| min.is_finite() && max.is_finite())
    }

    /// False off the terrain, over a hole and in a blocked cell.
    pub fn is_walkable(&self, xz: DVec2) -> bool {
        self.is_open(xz) && !self.height(xz).is_nan()
    }

    /// False off the terrain and in a blocked cell.
    pub fn is_open(&self, xz: DVec2) -> bool {
        let allows = |grid: &Walkability| grid.allows(self.fraction(xz));
        self.covers(xz) && self.walkability.as_ref().is_none_or(allows)
    }

    /// Whether a point is within the edges.
    pub fn covers(&self, xz: DVec2) -> bool {
        // Sizes and positions are rounded to `f32`, which must open no gap between terrains side by side.
        let is_within = |cells: DVec2| (self.to_grid * (xz - self.origin)).abs().cmple(cells * 0.500_001 + 1e-4).all();
        xz.is_finite() && self.cells.is_none_or(is_within)
    }

    /// False if their heightfields are too far apart to meet, or each lies over the other's centre.
    pub fn may_be_beside(&self, other: &Self) -> bool {
        let is_near = self.origin.distance_squared(other.origin) <= (1.001 * (self.radius + other.radius)).powi(2);
        is_near
            && self.heightfield.is_some()
            && other.heightfield.is_some()
            && !(self.covers(other.origin) && other.covers(self.origin))
    }

    /// Columns and rows of cells, unless it is infinite.
    pub fn cells(&self) -> Option<DVec2> {
        self.cells
    }

    /// From a column, a height in metres above the node, and a row, to the world.
    pub fn grid_frame(&self) -> DAffine3 {
        let (xz_basis, first) =
            (self.pose.xz_basis() * DMat2::from_diagonal(self.cell_size), self.world_from_grid(DVec2::ZERO));
        let at = |xz: DVec2, height: f64| DVec3::new(xz.x, height, xz.y);
        DAffine3::from_cols(at(xz_basis.x_axis, 0.0), DVec3::Y, at(xz_basis.y_axis, 0.0), at(first, self.base_height))
    }

    /// Metres per unit of a sample.
    pub fn vertical_scale(&self) -> f64 {
        self.vertical_scale
    }

    /// The (x, z) of a column and row.
    pub fn world_from_grid(&self, at: DVec2) -> DVec2 {
        self.origin + self.pose.xz_basis() * ((at - self.cells.unwrap_or_default() * 0.5) * self.cell_size)
    }

    #[inline(always)]
    pub(crate) fn grid_from_world(&self, xz: DVec2, cells: DVec2) -> DVec2 {
        self.to_grid * (xz - self.origin) + cells * 0.5
    }

    /// The lowest and highest points of the heightfield, in the world.
    pub fn height_range(&self) -> Option<(f32, f32)> {
        let (min, max) = self.heightfield.as_ref()?.map.range()?;
        let [a, b] = [min, max].map(|sample| self.world_height(sample.into()));
        Some((a.min(b), a.max(b)))
    }

    /// The sample that is at a world height.
    pub fn sample_at_height(&self, height: f64) -> f64 {
        (height - self.base_height) / self.vertical_scale
    }

    /// A world height in the node's space.
    pub fn local_height(&self, height: f32) -> f32 {
        ((f64::from(height) - self.base_height) / f64::from(self.pose.world_from_local().matrix3.y_axis.y)) as f32
    }

    pub fn interpolation(&self) -> Interpolation {
        self.interpolation
    }

    /// The cell that holds a point or else is nearest to it, and where in it. Any point at all gives a cell that
    /// exists.
    #[inline(always)]
    pub(crate) fn locate(&self, map: &Heightmap, xz: DVec2) -> (UVec2, DVec2) {
        /// Adding this rounds to a whole number, which is then the low bits. Unlike `as`, that has a vector form.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        let cells = map.cells().as_dvec2();
        let at = self.grid_from_world(xz, cells);
        let along = |at: f64, cells: f64| {
            let at = fast_min(if at > 0.0 { at } else { 0.0 }, cells);
            let cell = fast_min(at.floor(), cells - 1.0);
            ((cell + ROUNDER).to_bits() as u32, at - cell)
        };
        let ((column, across), (row, down)) = (along(at.x, cells.x), along(at.y, cells.y));
        (UVec2::new(column, row), DVec2::new(across, down))
    }

    #[inline(always)]
    pub(crate) fn world_height(&self, sample: f64) -> f32 {
        (self.base_height + self.vertical_scale * sample) as f32
    }

    #[inline(always)]
    fn cell_point(&self, map: &Heightmap, xz: DVec2) -> CellPoint {
        let (cell, within) = self.locate(map, xz);
        CellPoint { corners: map.cell(cell).corners().map(f64::from), within }
    }

    #[inline(always)]
    fn height_on(&self, map: &Heightmap, xz: DVec2) -> f32 {
        let cell_point = self.cell_point(map, xz);
        let sample = if self.interpolation == Interpolation::Triangles {
            cell_point.on_triangle()
        } else {
            cell_point.bilinear()
        };
        if sample.is_nan() { self.height_beside_hole(map, xz) } else { self.world_height(sample) }
    }

    /// On the edge of a hole the corners that are missing have no weight, and the ground is there.
    #[cold]
    fn height_beside_hole(&self, map: &Heightmap, xz: DVec2) -> f32 {
        let cell_point = self.cell_point(map, xz);
        let (corner, weights) = cell_point.triangle();
        let terms = [
            (corner, 1.0 - weights.x - weights.y),
            (cell_point.corners[1], weights.x),
            (cell_point.corners[2], weights.y),
        ];
        let terms = terms.into_iter().filter(|(sample, weight)| !sample.is_nan() || *weight > MIN_WEIGHT);
        let (sum, total) =
            terms.fold((0.0, 0.0), |(sum, total), (sample, weight)| (sum + sample * weight, total + weight));
        // Which NaN arithmetic gives differs between CPUs.
        if sum.is_nan() { f32::NAN } else { self.world_height(sum / total) }
    }
}

impl CellPoint {
    #[inline(always)]
    pub fn on_triangle(&self) -> f64 {
        let (corner, weights) = self.triangle();
        corner + (self.corners[1] - corner) * weights.x + (self.corners[2] - corner) * weights.y
    }

    #[inline(always)]
    pub fn bilinear(&self) -> f64 {
        let Self { corners: [a, b, c, d], within } = *self;
        let (near, far) = (a + (b - a) * within.x, c + (d - c) * within.x);
        near + (far - near) * within.y
    }

    /// Of the triangle that it is in: the corner off the diagonal, and the weights of (1, 0) and (0, 1).
    #[inline(always)]
    fn triangle(&self) -> (f64, DVec2) {
        let Self { corners: [a, .., d], within: DVec2 { x, y } } = *self;
        (if x > 1.0 - y { d } else { a }, DVec2::new(fast_min(x, 1.0 - y), fast_min(y, 1.0 - x)))
    }
}

/// One instruction, where `min` takes several to handle NaN.
#[inline(always)]
fn fast_min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
