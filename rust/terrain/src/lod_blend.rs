//! The change from one choice of chunks to another, as meshes that morph (geomorphing).
//!
//! Each place is drawn by the finer of its two chunks, whose vertices move from the old surface to the new one. Both
//! surfaces are whole, so there is no crack as long as all chunks have moved equally far.

use std::cell::Cell;
use std::collections::HashMap;

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use crate::lod::divide;
use crate::tile::{STRIDE, index};
use crate::{Chunk, ChunkMesh, Heightfield, Region};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlendedChunk {
    pub chunk: Chunk,
    /// The chunks that cover it before and after. `None` if it does not change.
    pub ends: Option<[Chunk; 2]>,
}

impl From<Chunk> for BlendedChunk {
    fn from(chunk: Chunk) -> Self {
        Self { chunk, ends: None }
    }
}

impl BlendedChunk {
    /// What is drawn between two choices that each cover a heightfield of so many `cells`.
    pub fn between(cells: UVec2, before: &[Chunk], after: &[Chunk]) -> Vec<Self> {
        let choices = [before, after]
            .map(|chunks| chunks.iter().map(|chunk| ((chunk.level, chunk.square), *chunk)).collect::<HashMap<_, _>>());
        let top = before.iter().chain(after).map(|chunk| chunk.level).max().unwrap_or(0);
        let covers = |level: u32, square: UVec2| {
            let cover = |choice: &HashMap<_, Chunk>| {
                (level..=top).find_map(|above| choice.get(&(above, square >> (above - level))).copied())
            };
            cover(&choices[0]).zip(cover(&choices[1]))
        };
        let blended = |chunk: Chunk| {
            let ends = covers(chunk.level, chunk.square).map(<[Chunk; 2]>::from);
            Self { chunk, ends: ends.filter(|ends| *ends != [chunk; 2]) }
        };
        divide(cells, |level, square| covers(level, square).is_none()).into_iter().map(blended).collect()
    }

    /// The samples that its mesh is made from.
    pub fn sources(&self, heightfield: &Heightfield) -> Region {
        self.ends.into_iter().flatten().max_by_key(|chunk| chunk.level).unwrap_or(self.chunk).region(heightfield)
    }
}

impl ChunkMesh {
    /// Its positions and slopes when it lies on the mesh of `cover`. A vertex over a hole of that mesh stays.
    pub fn laid_on(&self, cover: Chunk, heightfield: &Heightfield) -> (Vec<Vec3>, Vec<Vec2>) {
        let surface = Surface::new(cover, heightfield);
        let vertex = |((&at, &position), &slope): ((&UVec2, &Vec3), &Vec2)| match surface.at(at) {
            Some(point) if !point.x.is_nan() => (position.with_y(point.x), point.yz()),
            _ => (position, slope),
        };
        self.samples.iter().zip(&self.positions).zip(&self.slopes).map(vertex).unzip()
    }
}

/// A chunk's mesh, as a height and a slope at each sample. They are X, and Y and Z, of a vector.
struct Surface<'a> {
    chunk: Chunk,
    heightfield: &'a Heightfield,
    region: Region,
    /// Its vertices that have been asked for, but for those on finer edges and in the middle of fans, by rows.
    known: Vec<Cell<Option<Vec3>>>,
}

impl<'a> Surface<'a> {
    fn new(chunk: Chunk, heightfield: &'a Heightfield) -> Self {
        Self { chunk, heightfield, region: chunk.region(heightfield), known: vec![Cell::new(None); STRIDE * STRIDE] }
    }

    #[inline]
    fn vertex(&self, at: UVec2) -> Vec3 {
        let read = || {
            let (height, slope) = self.heightfield.height_and_slope(at);
            Vec3::new(height, slope.x, slope.y)
        };
        if at & ((1 << self.chunk.level) - 1) != UVec2::ZERO {
            return read();
        }
        let known = &self.known[index((at - self.region.first) >> self.chunk.level)];
        let vertex = known.get().unwrap_or_else(read);
        known.set(Some(vertex));
        vertex
    }

    /// `None` where it has a vertex, or is too fine for any vertex to be missing.
    fn at(&self, at: UVec2) -> Option<Vec3> {
        let (Region { first: start, last: end }, level) = (self.region, self.chunk.level);
        if at & ((1 << level) - 1) == UVec2::ZERO {
            return None;
        }
        let first = at.min(end - 1) >> level << level;
        let last = (first + (1 << level)).min(end);
        let is_on_edge = [first.y == start.y, last.x == end.x, last.y == end.y, first.x == start.x];
        let levels: [u32; 4] =
            std::array::from_fn(|edge| if is_on_edge[edge] { self.chunk.edge_levels[edge] } else { level });
        // Along a side of the quad: its first end, and the axis.
        let sides = [(first, 0), (first.with_x(last.x), 1), (first.with_y(last.y), 0), (first, 1)];
        let on_side = |side: usize, along: f32| self.along_line(sides[side], along, 1 << levels[side]);
        let place = at.as_vec2();
        // Two chunks must work out their common edge in the same way.
        if let Some(side) = (0..4).find(|&side| at[1 - sides[side].1] == sides[side].0[1 - sides[side].1]) {
            return Some(on_side(side, place[sides[side].1]));
        }
        if levels != [level; 4] {
            // A fan of triangles from the middle.
            let middle = (first + last) / 2;
            let offset = place - middle.as_vec2();
            let reach = Vec2::select(offset.cmplt(Vec2::ZERO), (middle - first).as_vec2(), (last - middle).as_vec2());
            let shares = offset.abs() / reach;
            let (side, share) = match shares.x > shares.y {
                true => (if offset.x > 0.0 { 1 } else { 3 }, shares.x),
                false => (if offset.y > 0.0 { 2 } else { 0 }, shares.y),
            };
            let along = (middle.as_vec2() + offset / share)[sides[side].1];
            return (share > 0.0).then(|| self.vertex(middle).lerp(on_side(side, along), share));
        }
        let within = (at - first).as_vec2() / (last - first).as_vec2();
        Some(Heightfield::across_cell(within, |corner| self.vertex(first + corner * (last - first))))
    }

    /// On the row or column through `start`, which has a vertex at every multiple of `step`.
    fn along_line(&self, (start, axis): (UVec2, usize), along: f32, step: u32) -> Vec3 {
        let end = self.region.last[axis];
        let from = (along as u32).min(end - 1) / step * step;
        let to = (from + step).min(end);
        let vertex = |place: u32| self.vertex(if axis == 0 { start.with_x(place) } else { start.with_y(place) });
        match (along - from as f32) / (to - from) as f32 {
            0.0 => vertex(from),
            1.0 => vertex(to),
            share => vertex(from).lerp(vertex(to), share),
        }
    }
}
