//! Finds the stars in a small box round some directions.
//!
//! Each star belongs to the face of a cube that it is nearest to, and to a cell of a grid over that face's other two
//! coordinates. Nearly every box is empty, and this learns that several times sooner than a BVH does.

use geodesic_geometry::Aabb3;
use glam::{UVec3, Vec3};

use crate::star::Star;

/// A direction's greatest coordinate is at least the first, and its others are at most the second.
const LEAST_MAJOR: f32 = 0.577;
const MOST_MINOR: f32 = 0.7072;

pub struct SkyGrid {
    side: usize,
    /// Where each cell's stars start, face by face and row by row.
    starts: Vec<u32>,
    stars: Vec<(Vec3, u32)>,
}

impl SkyGrid {
    pub fn new(stars: &[Star]) -> Self {
        let side = (stars.len() / 3).isqrt().max(1);
        let mut grid = Self { side, starts: Vec::new(), stars: stars.iter().map(|it| it.direction).zip(0..).collect() };
        let cell = |direction: Vec3| {
            let axis = direction.abs().max_position();
            let [column, row] = [1, 2].map(|minor| cells_along(side, direction)[(axis + minor) % 3] as usize);
            ((axis + 3 * usize::from(direction[axis] < 0.0)) * side + row) * side + column
        };
        grid.stars.sort_by_cached_key(|(direction, _)| cell(*direction));
        grid.starts = vec![0; 6 * side * side + 1];
        grid.stars.iter().for_each(|(direction, _)| grid.starts[cell(*direction) + 1] += 1);
        (1..grid.starts.len()).for_each(|cell| grid.starts[cell] += grid.starts[cell - 1]);
        grid
    }

    /// Gives their directions, and their indices.
    #[inline(always)]
    pub fn visit(&self, Aabb3 { min, max }: Aabb3, mut visit: impl FnMut(Vec3, u32)) {
        let (faces, side) = ([max, -min].map(|it| it.cmpge(Vec3::splat(LEAST_MAJOR)).bitmask()), self.side);
        let mut faces = faces[0] | faces[1] << 3;
        let [first, last] = [min, max].map(|it| cells_along(side, it));
        while faces != 0 {
            let face = faces.trailing_zeros() as usize;
            let (across, down) = ((face + 1) % 3, (face + 2) % 3);
            faces &= faces - 1;
            for row in first[down]..last[down] + 1 {
                let start = |column: u32| self.starts[(face * side + row as usize) * side + column as usize] as usize;
                for &(direction, index) in &self.stars[start(first[across])..start(last[across] + 1)] {
                    if direction.cmpge(min).all() && direction.cmple(max).all() {
                        visit(direction, index);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn cells_along(side: usize, direction: Vec3) -> UVec3 {
    ((direction + MOST_MINOR) * (0.5 / MOST_MINOR * side as f32)).as_uvec3().min(UVec3::splat(side as u32 - 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random_stars;

    #[test]
    fn it_finds_what_a_search_of_every_star_does() {
        for count in [1, 40, 3000] {
            let stars = random_stars(1, count);
            let grid = SkyGrid::new(&stars);
            for (index, center) in random_stars(2, 300).iter().enumerate() {
                let region = Aabb3::around(center.direction, Vec3::new(0.002, 0.001, 0.003) * index as f32);
                let mut found = Vec::new();
                grid.visit(region, |_, index| found.push(index as usize));
                found.sort_unstable();
                assert_eq!(found, Vec::from_iter((0..count).filter(|&it| region.contains(stars[it].direction))));
            }
        }
    }
}
