//! Casts a point against the blocked cells of a walkability grid.

use geodesic_terrain::{Ground, Walkability};
use glam::{DAffine2, DMat2, DVec2, IVec2, UVec2, Vec3Swizzles};

#[derive(Clone)]
pub struct BlockedCells {
    grid: Walkability,
    /// To columns and rows of the walkability grid.
    grid_from_world: DAffine2,
    /// Cells per metre, perpendicular to the borders of columns and of rows.
    density: DVec2,
}

impl BlockedCells {
    pub fn of(ground: &Ground) -> Option<Self> {
        let (grid, frame) = (ground.walkability()?.clone(), ground.grid_frame());
        let scale = ground.cells()? / grid.size().as_dvec2();
        let xz_basis = DMat2::from_cols(frame.matrix3.x_axis.xz() * scale.x, frame.matrix3.z_axis.xz() * scale.y);
        let grid_from_world = DAffine2::from_mat2_translation(xz_basis, frame.translation.xz()).inverse();
        let density = DVec2::new(grid_from_world.matrix2.row(0).length(), grid_from_world.matrix2.row(1).length());
        Some(Self { grid, grid_from_world, density })
    }

    /// The fraction of a motion that keeps `margin` metres from every blocked cell, and the normal of the border that
    /// ends it. From within that margin, only a motion further in is stopped.
    pub fn sweep(&self, from: DVec2, motion: DVec2, margin: f64) -> Option<(f64, DVec2)> {
        let (start, along) = (self.grid_from_world.transform_point2(from), self.grid_from_world.matrix2 * motion);
        // A path of open cells stays open however fine the grid is.
        let margin = (self.density * margin).min(DVec2::splat(0.2));
        let size = self.grid.size().as_dvec2();
        let cells_of = |axis: usize, (enter, leave): (f64, f64)| {
            let [a, b] = [enter, leave].map(|fraction| start[axis] + along[axis] * fraction);
            let (first, last) = (a.min(b) - margin[axis], a.max(b) + margin[axis]);
            first as u32..(last + 1.0).min(size[axis]) as u32
        };
        // The fractions of the path between which it is in a column or row, margins included.
        let span = |axis: usize, index: u32| {
            let near = f64::from(index) - margin[axis] - start[axis];
            let far = near + 1.0 + 2.0 * margin[axis];
            match along[axis] {
                speed if speed > 0.0 => (near / speed, far / speed),
                speed if speed < 0.0 => (far / speed, near / speed),
                _ if near < 0.0 && far > 0.0 => (f64::NEG_INFINITY, f64::INFINITY),
                _ => (f64::INFINITY, f64::NEG_INFINITY),
            }
        };

        let mut first: Option<(f64, usize)> = None;
        for column in cells_of(0, (0.0, 1.0)) {
            let across = span(0, column);
            let during = (across.0.clamp(0.0, 1.0), across.1.clamp(0.0, 1.0));
            for row in cells_of(1, during).filter(|&row| !self.grid.is_open(UVec2::new(column, row))) {
                let down = span(1, row);
                let (enter, leave) = (across.0.max(down.0), across.1.min(down.1));
                let hit = if enter >= leave || enter > 1.0 || leave <= 0.0 {
                    None
                } else if enter >= 0.0 {
                    Some((enter, usize::from(down.0 > across.0)))
                } else {
                    let off_center = start - UVec2::new(column, row).as_dvec2() - 0.5;
                    let axis = usize::from(off_center.y.abs() > off_center.x.abs());
                    (off_center[axis] * along[axis] < -1e-12).then_some((0.0, axis))
                };
                // A border between two blocked cells would catch a path that slides along them within the margin.
                let is_exposed = |axis: usize| {
                    let step = IVec2::AXES[axis] * if along[axis] > 0.0 { -1 } else { 1 };
                    let before = UVec2::new(column, row).wrapping_add_signed(step);
                    before[axis] >= self.grid.size()[axis] || self.grid.is_open(before)
                };
                first = hit.filter(|hit| first.is_none_or(|first| hit.0 < first.0) && is_exposed(hit.1)).or(first);
            }
        }
        first.map(|(fraction, axis)| {
            let normal = self.grid_from_world.matrix2.row(axis) / self.density[axis];
            (fraction, if along[axis] > 0.0 { -normal } else { normal })
        })
    }
}
