use geodesic_geometry::Aabb3;
use glam::{UVec3, Vec3};

use crate::tables::Fields;

/// For each cell of a cube round the camera, Kmax: a true bound on the summed bend `|a|` in it.
pub struct CurvatureGrid {
    corner: Vec3,
    /// Cell `x + DIM · (y + DIM · z)`.
    cells: Vec<f32>,
}

impl CurvatureGrid {
    /// Odd, so that the camera is in the middle of a cell.
    pub const DIM: u32 = 33;
    /// In metres.
    pub const CELL_SIZE: f32 = 2.0;

    pub(crate) fn new(fields: &Fields, center: Vec3) -> Self {
        let _span = tracing::info_span!("curvature_grid").entered();
        let mut grid = Self { cells: vec![0.0; Self::DIM.pow(3) as usize], ..Self::empty(center) };
        let cube = grid.cube();
        for (field, bounds) in fields.rows.iter().zip(&fields.world_bounds).filter(|(_, bounds)| bounds.overlaps(&cube))
        {
            let [first, last] = [bounds.min, bounds.max].map(|corner| grid.nearest_cell(corner));
            for z in first.z..=last.z {
                for y in first.y..=last.y {
                    for x in first.x..=last.x {
                        let cell = UVec3::new(x, y, z);
                        grid.cells[Self::index(cell)] += field.bound_over(&grid.region(cell));
                    }
                }
            }
        }
        grid
    }

    /// Zero outside the grid.
    pub fn kmax_at(&self, point: Vec3) -> f32 {
        if self.cube().contains(point) { self.cells[Self::index(self.nearest_cell(point))] } else { 0.0 }
    }

    /// The same, by working out that one cell.
    pub(crate) fn one_cell(fields: &Fields, center: Vec3, point: Vec3) -> f32 {
        let grid = Self::empty(center);
        let (cube, cell) = (grid.cube(), grid.nearest_cell(point));
        let covers = |bounds: &Aabb3| {
            grid.nearest_cell(bounds.min).cmple(cell).all() && cell.cmple(grid.nearest_cell(bounds.max)).all()
        };
        let near = fields
            .rows
            .iter()
            .zip(&fields.world_bounds)
            .filter(|(_, bounds)| cube.contains(point) && bounds.overlaps(&cube) && covers(bounds));
        near.fold(0.0, |sum, (field, _)| sum + field.bound_over(&grid.region(cell)))
    }

    fn empty(center: Vec3) -> Self {
        Self { corner: center - Self::DIM as f32 * Self::CELL_SIZE / 2.0, cells: Vec::new() }
    }

    fn cube(&self) -> Aabb3 {
        Aabb3 { min: self.corner, max: self.corner + Self::DIM as f32 * Self::CELL_SIZE }
    }

    fn region(&self, cell: UVec3) -> Aabb3 {
        let min = self.corner + cell.as_vec3() * Self::CELL_SIZE;
        // A point on a face between cells may round into either.
        Aabb3 { min, max: min + Self::CELL_SIZE }.expand(self.cube().max_abs().max_element() * 4.0 * f32::EPSILON)
    }

    fn nearest_cell(&self, point: Vec3) -> UVec3 {
        ((point - self.corner) / Self::CELL_SIZE).as_uvec3().min(UVec3::splat(Self::DIM - 1))
    }

    fn index(cell: UVec3) -> usize {
        (cell.x + Self::DIM * (cell.y + Self::DIM * cell.z)) as usize
    }
}
