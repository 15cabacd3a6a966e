//! The last picture, made ready for the question of what it showed at a place.

use geodesic_trace::{PACKET, TILE};
use glam::{IVec2, UVec2, Vec2};
use rayon::prelude::*;

use super::picture::{Picture, middle_of};
use crate::cell::{Cell, SAME_SURFACE};

const SIDE: f32 = PACKET as f32;
/// Two cells whose middles are further apart than this do not overlap enough for one to show what the other did.
const OVERLAPPING: f32 = SIDE - 0.25;

/// What is known of the 2×2 cells round a corner of the grid.
#[derive(Clone, Copy, Default)]
struct Quad {
    near: f32,
    error: f32,
    contrast: f32,
    /// They all show one surface, and can move.
    is_plain: bool,
}

/// Working memory.
#[derive(Default)]
pub struct SourceIndex {
    /// Row by row, with one more column and row than there are of cells.
    quads: Vec<Quad>,
    /// For each tile, the least and greatest nearness of all that may move into it.
    ranges: Vec<[f32; 2]>,
}

/// Places are in pixels from the corner of its region.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub picture: &'a Picture,
    index: &'a SourceIndex,
    counts: IVec2,
}

/// The up to four cells that a square of a cell's size lies on.
pub struct Overlap<'a> {
    /// That of the nearest surface. It is of no use unless all can move.
    pub cell: &'a Cell,
    pub can_move: bool,
    /// From the square's middle to where that one's nearness holds, unless they all show one surface.
    pub offset: Option<Vec2>,
    /// As in a [`Cell`], for them all.
    pub near: f32,
    pub far: f32,
    pub far_detail: f32,
    pub error: f32,
    pub staleness: f32,
    /// The most that any of them has. It has no limit on an outline.
    pub contrast: f32,
}

/// Left to right, then top to bottom.
#[inline(always)]
fn cells_round(corner: IVec2, counts: IVec2) -> [UVec2; 4] {
    let (first, last) = ((corner - 1).max(IVec2::ZERO).as_uvec2(), corner.min(counts - 1).as_uvec2());
    [first, UVec2::new(last.x, first.y), UVec2::new(first.x, last.y), last]
}

impl<'a> Source<'a> {
    /// The eye has moved by `parallax` pixels at a nearness of one. It must be called in the renderer's pool.
    pub fn new(picture: &'a Picture, parallax: f32, index: &'a mut SourceIndex) -> Self {
        let counts = picture.cell_counts().as_ivec2();
        index.quads.resize((counts + 1).element_product() as usize, Quad::default());
        let fill_row = |(y, row): (usize, &mut [Quad])| {
            for (x, quad) in row.iter_mut().enumerate() {
                *quad = Quad::new(picture, cells_round(IVec2::new(x as i32, y as i32), counts));
            }
        };
        rayon::join(
            || index.quads.par_chunks_mut(counts.x as usize + 1).enumerate().for_each(fill_row),
            || find_ranges(picture, parallax, &mut index.ranges),
        );
        Self { picture, index, counts }
    }

    #[inline(always)]
    fn corner_at(&self, place: Vec2) -> (IVec2, &'a Quad) {
        let corner = (place / SIDE + 0.5).as_ivec2().clamp(IVec2::ZERO, self.counts);
        (corner, &self.index.quads[(corner.y * (self.counts.x + 1) + corner.x) as usize])
    }

    /// The greatest nearness that a cell at this place may overlap.
    #[inline(always)]
    pub fn nearest_at(&self, place: Vec2) -> f32 {
        self.corner_at(place).1.near
    }

    /// The least and greatest nearness of all that may have moved past a place.
    #[inline(always)]
    pub fn range_at(&self, place: Vec2) -> [f32; 2] {
        self.index.ranges[self.picture.index_of(self.picture.nearest_cell(place)).0]
    }

    #[inline(always)]
    pub fn overlap_at(&self, place: Vec2) -> Overlap<'a> {
        let (corner, &Quad { error, contrast, is_plain, .. }) = self.corner_at(place);
        if !is_plain {
            return self.outline_at(place, corner, error);
        }
        let at = self.picture.nearest_cell(place);
        let cell = self.picture.cell(at);
        let near = cell.near_at(place - middle_of(at));
        Overlap {
            cell,
            can_move: true,
            offset: None,
            near,
            far: near,
            far_detail: cell.far_detail,
            error,
            staleness: cell.staleness,
            contrast,
        }
    }

    /// A cell stays where it was measured, to a share of a pixel, so that an outline neither drifts nor spreads.
    #[inline(never)]
    fn outline_at(&self, place: Vec2, corner: IVec2, error: f32) -> Overlap<'a> {
        let parts = cells_round(corner, self.counts).map(|at| {
            let cell = self.picture.cell(at);
            let offset = middle_of(at) + cell.offset - place;
            (cell, offset, offset.abs().max_element(), cell.near_at(place - middle_of(at)))
        });
        let (mut cell, mut offset, mut distance, mut near) = parts[0];
        for &part @ (_, _, other_distance, other_near) in &parts[1..] {
            let is_hiding =
                (other_near - near).abs() > SAME_SURFACE * near && other_distance.max(distance) < OVERLAPPING;
            if (is_hiding && other_near > near) || (!is_hiding && other_distance < distance) {
                (cell, offset, distance, near) = part;
            }
        }
        let Cell { can_move, far_detail, staleness, contrast, .. } = *cell;
        let far = if cell.far < cell.near { cell.far } else { near };
        let mut overlap =
            Overlap { cell, can_move, offset: Some(offset), near, far, far_detail, error, staleness, contrast };
        for (other, _, distance, beside) in parts {
            let behind = if other.far < other.near { other.far } else { beside };
            if distance < OVERLAPPING && behind < overlap.far - SAME_SURFACE * near {
                (overlap.far, overlap.far_detail) = (behind, other.far_detail);
            }
            if distance < OVERLAPPING {
                overlap.contrast = overlap.contrast.max(other.contrast);
            }
            overlap.can_move &= other.can_move;
            overlap.staleness = overlap.staleness.max(other.staleness);
        }
        if overlap.far < overlap.near {
            overlap.contrast = f32::INFINITY;
        }
        overlap
    }
}

impl Quad {
    #[inline(always)]
    fn new(picture: &Picture, places: [UVec2; 4]) -> Self {
        let middle = middle_of(places[0]).midpoint(middle_of(places[3]));
        let (mut quad, mut range) = (Self { is_plain: true, ..Self::default() }, [f32::INFINITY, 0.0f32]);
        for at in places {
            let cell = picture.cell(at);
            let near = cell.near_at(middle - middle_of(at));
            range = [range[0].min(near), range[1].max(near)];
            quad.error += 0.25 * cell.error;
            quad.contrast = quad.contrast.max(cell.contrast);
            quad.is_plain &= cell.can_move && cell.far >= cell.near;
        }
        Self { near: range[1], is_plain: quad.is_plain && range[1] - range[0] <= SAME_SURFACE * range[1], ..quad }
    }
}

fn find_ranges(picture: &Picture, parallax: f32, ranges: &mut Vec<[f32; 2]>) {
    // In tiles.
    const LEAST_REACH: f32 = 1.5;
    const MOST_REACH: f32 = 12.0;
    let tiles = picture.region.tiles().as_ivec2();
    ranges.clear();
    ranges.resize(picture.cells.len(), [f32::INFINITY, 0.0]);
    for (tile, cells) in (0..).zip(&picture.cells) {
        let cells = cells.iter().filter(|it| it.can_move);
        let [far, near] = cells.fold([f32::INFINITY, 0.0], |[far, near], it| [it.far.min(far), it.near.max(near)]);
        let at = IVec2::new(tile % tiles.x, tile / tiles.x);
        let reach = (LEAST_REACH + near * parallax / TILE as f32).min(MOST_REACH) as i32;
        let (first, last) = ((at - reach).max(IVec2::ZERO), (at + reach).min(tiles - 1));
        for row in (first.y..=last.y).map(|y| y * tiles.x) {
            for range in &mut ranges[(row + first.x) as usize..=(row + last.x) as usize] {
                *range = [range[0].min(far), range[1].max(near)];
            }
        }
    }
}
