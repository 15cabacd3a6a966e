//! The terrain cut into square heightmaps for a physics engine, so that an edit remakes only those that it touches.

use glam::{Affine3A, Mat3, UVec2, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use crate::pyramid::{EMPTY_RANGE, union_range};
use crate::tile::TILE;
use crate::{Heightfield, Pose, Region};

/// A body's cost of changing one shape grows with the number that it has: about a microsecond for each in Jolt. So a
/// terrain with more patches than this has several bodies, and never more than this many.
const MAX_PATCHES: u32 = 256;
/// Patches per side of each of those bodies, at least.
const MIN_GROUP: u32 = 8;

/// Jolt makes a mesh of a smaller heightmap, and reports an error if holes leave that with no triangle.
const MIN_SIDE: u32 = 4;

/// How a heightfield is split. Patches made by equal grids from equal heights are equal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PatchGrid {
    cells: UVec2,
    /// Cells per side of the patches that share a body.
    group_side: u32,
    /// The node's scale, which goes into the shapes because a body can have none.
    scale: Vec3,
    /// A shape cannot be mirrored. Swapping its rows and columns mirrors it, and keeps the diagonal that splits a cell.
    is_transposed: bool,
}

/// A square heightmap with cells of one unit, centred on its origin.
pub struct Patch {
    /// Samples per side.
    pub side: u32,
    /// By rows. NaN is a hole, and pads a patch to the square that Jolt needs to make a heightfield of it.
    pub heights: Vec<f32>,
    pub range: (f32, f32),
    pub body_from_patch: Affine3A,
}

impl PatchGrid {
    /// With `is_whole`, all its patches are to be made.
    pub fn new(heightfield: &Heightfield, pose: &Pose, is_whole: bool) -> Self {
        let (cells, basis) = (heightfield.map.cells(), pose.world_from_local().matrix3);
        let count = |side: &u32| ((cells + side - 1) / side).element_product();
        let mut sides = (0..).map(|doublings| (TILE * MIN_GROUP) << doublings);
        let group_side =
            sides.find(|side| count(side) <= MAX_PATCHES).filter(|_| is_whole && count(&TILE) > MAX_PATCHES);
        let scale = Vec3::new(basis.x_axis.length(), basis.y_axis.y, basis.z_axis.length());
        Self { cells, group_side: group_side.unwrap_or(u32::MAX), scale, is_transposed: pose.is_mirrored() }
    }

    /// Equal for the patches that share a body.
    pub fn group_of(&self, patch: Region) -> [u32; 2] {
        (patch.first / self.group_side).into()
    }

    /// Whether patches made by this grid can be used for `other`. Turning a node rounds its scale a little differently.
    pub fn is_compatible_with(&self, other: &Self) -> bool {
        Self { scale: other.scale, ..*self } == *other && (self.scale / other.scale).abs_diff_eq(Vec3::ONE, 5e-7)
    }

    /// Without scale or mirroring.
    pub fn world_from_body(pose: &Pose) -> Affine3A {
        let transform = pose.world_from_local();
        let across = if pose.is_mirrored() { transform.matrix3.z_axis } else { transform.matrix3.x_axis };
        let across = Vec3::from(across).normalize_or(Vec3::X);
        Affine3A::from_mat3_translation(
            Mat3::from_cols(across, Vec3::Y, across.cross(Vec3::Y)),
            transform.translation.into(),
        )
    }

    /// The samples of each patch that has one of these.
    pub fn regions_in(self, samples: Region) -> impl Iterator<Item = Region> {
        let last = samples.last.min(self.cells - 1) / TILE;
        let squares = Region { first: samples.first.saturating_sub(UVec2::ONE) / TILE, last };
        squares.points().map(move |square| Region::of_square(square, TILE, self.cells))
    }

    /// `None` where it is all holes.
    pub fn patch(&self, heightfield: &Heightfield, region: Region) -> Option<Patch> {
        let side = region.size().max_element().max(MIN_SIDE);
        let orient = |place: Vec2| if self.is_transposed { place.yx() } else { place };
        let cell_size = orient(heightfield.cell_size * self.scale.xz());
        let mut heights = vec![f32::NAN; (side * side) as usize];
        let (along_row, down) = if self.is_transposed { (side as usize, 1) } else { (1, side as usize) };
        for (row, start) in (region.first.y..=region.last.y).map(|row| region.first.with_y(row)).enumerate() {
            let mut slots = heights[row * down..].iter_mut().step_by(along_row);
            for run in heightfield.map.row(start, region.last.x) {
                // Heights are in cell widths, so that square cells give a uniform scale, which every engine handles best.
                run.iter()
                    .zip(&mut slots)
                    .for_each(|(sample, slot)| *slot = sample * heightfield.height_scale * self.scale.y / cell_size.x);
            }
        }
        let range = heights.iter().map(|&height| (height, height)).fold(EMPTY_RANGE, union_range);
        let middle = orient(region.first.as_vec2() + ((side - 1) as f32 - self.cells.as_vec2()) * 0.5) * cell_size;
        let scale = Mat3::from_diagonal(cell_size.xxy());
        let body_from_patch = Affine3A::from_mat3_translation(scale, Vec3::new(middle.x, 0.0, middle.y));
        (range.0 <= range.1).then_some(Patch { side, heights, range, body_from_patch })
    }
}
