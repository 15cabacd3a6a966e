//! A live picture, with its cells.

use geodesic_simd::{Bits, LANES, each_bit};
use geodesic_trace::{PACKET, TILE, cell};
use glam::{IVec2, UVec2, Vec2, Vec4};
use rayon::prelude::*;

use crate::cell::{Cell, TileCells};
use crate::picture::{Pixel, Region};
use crate::tile_scheduler::Target;

#[derive(Default)]
pub struct Picture {
    /// The part of the film that it holds.
    pub region: Region,
    pub pixels: Vec<Pixel>,
    /// Either of these may be empty. The cells are tile by tile.
    pub guide: Vec<Pixel>,
    pub cells: Vec<TileCells>,
}

impl Picture {
    /// It holds whatever its memory did.
    pub fn resize(&mut self, region: Region, has_guide: bool, has_cells: bool) {
        let count = region.size.element_product() as usize;
        self.region = region;
        self.pixels.resize(count, [0.0; 4]);
        self.guide.resize(if has_guide { count } else { 0 }, [0.0; 4]);
        self.cells.resize(if has_cells { region.tiles().element_product() as usize } else { 0 }, Default::default());
    }

    pub fn target(&mut self) -> Target<'_> {
        Target { pixels: &mut self.pixels, guide: &mut self.guide, cells: &mut self.cells }
    }

    /// Of its cells, the last of which may be cut off.
    #[inline(always)]
    pub fn cell_counts(&self) -> UVec2 {
        (self.region.size + (PACKET - 1)) / PACKET
    }

    /// The tile and the packet of the cell in a column and row.
    #[inline(always)]
    pub fn index_of(&self, at: UVec2) -> (usize, usize) {
        let tile = at.y / 4 * self.region.size.x.div_ceil(TILE) + at.x / 4;
        (tile as usize, (at.y % 4 * 4 + at.x % 4) as usize % LANES)
    }

    #[inline(always)]
    pub fn cell(&self, at: UVec2) -> &Cell {
        let (tile, packet) = self.index_of(at);
        &self.cells[tile][packet]
    }

    /// The columns and rows of some cells of each tile, but those beyond the picture's edge.
    pub fn each_of(&self, cells: &[Bits]) -> impl Iterator<Item = UVec2> {
        let (columns, counts) = (self.region.tiles().x, self.cell_counts());
        let of_tile = move |(tile, &cells): (u32, &Bits)| {
            each_bit(cells).map(move |packet| UVec2::new(tile % columns, tile / columns) * 4 + cell(packet))
        };
        (0..).zip(cells).flat_map(of_tile).filter(move |at| at.cmplt(counts).all())
    }

    /// The column and row of the cell that is nearest to a place, which is in pixels from the region's corner.
    #[inline(always)]
    pub fn nearest_cell(&self, place: Vec2) -> UVec2 {
        (place / PACKET as f32).as_ivec2().clamp(IVec2::ZERO, self.cell_counts().as_ivec2() - 1).as_uvec2()
    }

    /// Fills it with a whole picture of another size. It must be called in the renderer's pool.
    pub fn stretch(&mut self, other: &Self) {
        let (size, old) = (self.region.size, other.region.size);
        let zoom = old.as_vec2() / size.as_vec2();
        for (pixels, source) in [(&mut self.pixels, &other.pixels), (&mut self.guide, &other.guide)] {
            pixels.par_chunks_mut(size.x as usize).enumerate().for_each(|(y, row)| {
                for (x, pixel) in row.iter_mut().enumerate() {
                    let place = ((Vec2::new(x as f32, y as f32) + 0.5) * zoom - 0.5).max(Vec2::ZERO);
                    let (first, share) = (place.as_uvec2().min(old - 1), place.fract());
                    let last = (first + 1).min(old - 1);
                    let at = |x: u32, y: u32| Vec4::from(source[(y * old.x + x) as usize]);
                    let row = |y| at(first.x, y).lerp(at(last.x, y), share.x);
                    *pixel = row(first.y).lerp(row(last.y), share.y).into();
                }
            });
        }
        let counts = self.cell_counts();
        for at in (0..counts.element_product()).map(|index| UVec2::new(index % counts.x, index / counts.x)) {
            let ((tile, packet), place) = (self.index_of(at), middle_of(at) * zoom);
            let source = other.nearest_cell(place);
            let cell = other.cell(source);
            self.cells[tile][packet] = Cell {
                slope: cell.slope * zoom,
                offset: (middle_of(source) + cell.offset - place) / zoom,
                error: cell.error + cell.detail,
                ..*cell
            };
        }
    }
}

/// Of a cell, in pixels from its picture's corner.
#[inline(always)]
pub fn middle_of(cell: UVec2) -> Vec2 {
    (cell.as_ivec2() * PACKET as i32).as_vec2() + PACKET as f32 / 2.0
}
