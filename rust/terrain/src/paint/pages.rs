//! A paint map as the layers of a texture array.
//!
//! Godot can update a texture only a whole layer at a time. So the map is cut into at most 16×16 squares, and a page
//! holds four channels of one square. Only the pages that have paint exist. Each repeats the first points of the next
//! square, so that a shader filters within one page.

use std::collections::BTreeSet;

use geodesic_blob::Blob;
use glam::UVec2;

use super::{PaintMap, TileKey};
use crate::Region;
use crate::tile::TILE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Page {
    square: UVec2,
    /// It holds the channels from four times this on.
    group: u32,
    /// Differs whenever its texels may.
    pub version: u64,
}

#[derive(Clone, Default)]
pub struct PaintPages {
    map: Option<Blob<PaintMap>>,
    /// A page keeps its place for as long as the map keeps its size.
    pages: Vec<Page>,
    version: u64,
}

impl PaintPages {
    /// The most squares on a side.
    pub const SQUARES: u32 = 16;

    /// Returns whether anything has changed.
    pub fn follow(&mut self, map: Option<&Blob<PaintMap>>) -> bool {
        if self.map.as_ref() == map {
            return false;
        }
        let old = std::mem::replace(&mut self.map, map.cloned());
        let old = old.filter(|old| map.is_some_and(|map| map.size() == old.size()));
        if old.is_none() {
            self.pages.clear();
        }
        self.version += 1;
        let (side, last) = (self.side(), self.last_square());
        let mut changed = BTreeSet::new();
        for key in PaintMap::changes(self.map.as_deref(), old.as_deref()) {
            let first = key.place() * TILE;
            let squares = Region { first: first.saturating_sub(UVec2::ONE) / side, last: (first / side).min(last) };
            changed.extend(squares.points().map(|square| TileKey::new(square, key.channel / 4)));
        }
        for key in changed {
            let page = Page { square: key.place(), group: key.channel, version: self.version };
            match self.pages.iter_mut().find(|known| (known.square, known.group) == (page.square, page.group)) {
                Some(known) => *known = page,
                None => self.pages.push(page),
            }
        }
        true
    }

    pub fn pages(&self) -> &[Page] {
        &self.pages
    }

    /// The steps between the first point and the last.
    pub fn extent(&self) -> UVec2 {
        self.map.as_ref().map_or(UVec2::ONE, |map| (map.size() - 1).max(UVec2::ONE))
    }

    /// The steps across a square. A page has one more texel on a side.
    pub fn side(&self) -> u32 {
        self.extent().max_element().div_ceil(Self::SQUARES).next_multiple_of(TILE)
    }

    pub fn last_square(&self) -> UVec2 {
        (self.extent() - 1) / self.side()
    }

    /// For each square, by rows: the number of the page of each group of channels, or −1.
    pub fn table(&self) -> Vec<[f32; 4]> {
        let mut table = vec![[-1.0; 4]; (Self::SQUARES * Self::SQUARES) as usize];
        for (number, page) in self.pages.iter().enumerate() {
            table[(page.square.y * Self::SQUARES + page.square.x) as usize][page.group as usize] = number as f32;
        }
        table
    }

    /// By rows.
    pub fn texels(&self, page: &Page) -> Vec<[u8; 4]> {
        let side = self.side();
        let mut texels = vec![[0; 4]; (side as usize + 1).pow(2)];
        let Some(map) = &self.map else { return texels };
        let region = Region::of_square(page.square, side, map.size() - 1);
        for place in (Region { first: region.first / TILE, last: region.last / TILE }).points() {
            let Some(common) = map.region_of(place).intersection(&region) else { continue };
            for (key, tile) in map.tiles_at(place).filter(|(key, _)| key.channel / 4 == page.group) {
                for start in (common.first.y..=common.last.y).map(|row| common.first.with_y(row)) {
                    let (to, count) = (start - region.first, common.size().x as usize);
                    let texels = &mut texels[(to.y * (side + 1) + to.x) as usize..][..count];
                    for (texel, &byte) in texels.iter_mut().zip(&tile[PaintMap::index(start)..]) {
                        texel[key.channel as usize % 4] = byte;
                    }
                }
            }
        }
        texels
    }
}
