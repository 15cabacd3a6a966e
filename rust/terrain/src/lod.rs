//! Chooses the chunks to draw: a quadtree that is divided near those who look at it.

use std::ops::RangeInclusive;

use glam::{UVec2, Vec3, Vec3Swizzles};

use crate::tile::TILE;
use crate::{Chunk, Heightfield, Pose, Region};

/// From √2 on, chunks that touch differ by at most one level, which is all that their meshes can join. The number of
/// chunks grows as its square.
pub const LOD_DISTANCES: RangeInclusive<f32> = 1.5..=16.0;

/// A chunk is divided while a viewer, in the world, is within `lod_distance` times its width.
pub fn select_chunks(heightfield: &Heightfield, pose: &Pose, viewers: &[Vec3], lod_distance: f32) -> Vec<Chunk> {
    let Some((lowest, highest)) = heightfield.bounds() else { return Vec::new() };
    let transform = pose.world_from_local();
    let basis = transform.matrix3;
    let scale = Vec3::new(basis.x_axis.length(), basis.y_axis.y, basis.z_axis.length());
    let viewers: Vec<Vec3> = viewers.iter().map(|&viewer| transform.inverse().transform_point3(viewer)).collect();
    let cells = heightfield.map.cells();
    let reach = lod_distance * (heightfield.cell_size * scale.xz()).max_element();

    // Every square is taken to have the whole terrain's heights: with its own, neighbours could differ by two levels.
    let is_divided = |level: u32, square: UVec2| {
        let region = Region::of_square(square, TILE << level, cells);
        let (first, last) = (heightfield.place(region.first), heightfield.place(region.last));
        let (min, max) = (Vec3::new(first.x, lowest.y, first.y), Vec3::new(last.x, highest.y, last.y));
        let distance = |viewer: &Vec3| ((viewer - viewer.clamp(min, max)) * scale).length();
        viewers.iter().any(|viewer| distance(viewer) < reach * (TILE << level) as f32)
    };
    divide(cells, is_divided)
}

/// The leaves of a quadtree over so many cells. `is_divided` gets a level and a square.
pub(crate) fn divide(cells: UVec2, is_divided: impl Fn(u32, UVec2) -> bool) -> Vec<Chunk> {
    let exists = |level: u32, square: UVec2| (square * (TILE << level)).cmplt(cells).all();
    let is_divided = |level: u32, square: UVec2| level > 0 && is_divided(level, square);
    let top = cells.max_element().div_ceil(TILE).next_power_of_two().ilog2();
    let (mut chunks, mut pending) = (Vec::new(), vec![(top, UVec2::ZERO)]);
    while let Some((level, square)) = pending.pop() {
        if is_divided(level, square) {
            let quarters = Region { first: square * 2, last: square * 2 + 1 }.points();
            pending.extend(quarters.filter(|&quarter| exists(level - 1, quarter)).map(|quarter| (level - 1, quarter)));
            continue;
        }
        let edge_levels = Chunk::OUTWARD.map(|outward| match square.checked_add_signed(outward) {
            Some(next) if exists(level, next) => level - u32::from(is_divided(level, next)),
            // Another terrain may be there, at any level.
            _ => 0,
        });
        chunks.push(Chunk { level, square, edge_levels });
    }
    chunks
}
