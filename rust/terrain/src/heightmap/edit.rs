//! Edits of a heightmap, and the differences between two heightmaps.

use std::sync::Arc;

use geodesic_blob::{Blob, BlobCache, memory};
use glam::UVec2;

use super::{Heightmap, Row, TILES_PER_THREAD, check, paste};
use crate::tile::{TILE, Tile, TileData, index};
use crate::{Error, Region};

impl Heightmap {
    /// A heightmap with a region replaced, which shares every tile that the region does not touch.
    pub fn edited(cache: &BlobCache, old: &Blob<Self>, region: Region, samples: &[f32]) -> Result<Blob<Self>, Error> {
        if region.last.cmpgt(old.last).any() {
            return Err(Error::Outside(old.size()));
        }
        check(region.size(), samples)?;
        let counts = old.info.tile_counts();
        let touched = Region {
            first: region.first.saturating_sub(UVec2::ONE) / TILE,
            last: (region.last / TILE).min(counts - 1),
        };
        let count = touched.size().element_product() as usize;
        let rebuilt = geodesic_pool::try_map(count, TILES_PER_THREAD, |which| {
            let tile = touched.point(which);
            let data = TileData::new(|out| {
                *out = *old.tile(tile).samples();
                paste(out, old.info.region_of(tile), samples, region);
            });
            old.info.store(cache, &data, count)
        })?;
        if touched.points().zip(&rebuilt).all(|(tile, new)| old.tile(tile) == new) {
            return Ok(old.clone());
        }
        memory::check_available(old.memory())?;
        let mut rows = old.rows.clone();
        for (row, rebuilt) in rows[touched.first.y as usize..].iter_mut().zip(rebuilt.chunks(touched.size().x as usize))
        {
            Arc::make_mut(&mut row.tiles)[touched.first.x as usize..][..rebuilt.len()].clone_from_slice(rebuilt);
            *row = Row::new(row.tiles.clone());
        }
        Ok(Self::from_rows(old.info, rows, old.pyramid.clone(), touched).share(cache))
    }

    /// Regions that hold every sample that differs from `old`'s, found from the tiles that the two do not share.
    pub fn changes_from(&self, old: &Self) -> Vec<Region> {
        /// With more changed tiles than this, little would be saved by looking inside them.
        const MAX_TILES_COMPARED: usize = 256;
        if self.last != old.last {
            return vec![self.whole()];
        }
        let changed: Vec<UVec2> = self.tiles_not_in(old).collect();
        let within = |&tile: &UVec2| {
            let region = self.info.region_of(tile);
            if changed.len() > MAX_TILES_COMPARED {
                return Some(region);
            }
            let (new, old) = (self.tile(tile).samples(), old.tile(tile).samples());
            let differs =
                |at: &UVec2| new[index(at - region.first)].to_bits() != old[index(at - region.first)].to_bits();
            let points = region.points().filter(differs).map(|at| Region { first: at, last: at });
            points.reduce(|a, b| Region { first: a.first.min(b.first), last: a.last.max(b.last) })
        };
        changed.iter().filter_map(within).collect()
    }

    /// At least the memory of the tiles that it does not share with `other`.
    pub(crate) fn tile_bytes_not_in(&self, other: Option<&Self>) -> usize {
        let alike = other.filter(|other| other.last == self.last);
        alike.map_or(self.info.tile_bytes(), |other| self.tiles_not_in(other).count() * Tile::BYTES)
    }

    /// `other` has the same size.
    fn tiles_not_in(&self, other: &Self) -> impl Iterator<Item = UVec2> {
        let all = self.info.all_tiles();
        let rows = (0..=all.last.y).filter(|&y| self.rows[y as usize].digest != other.rows[y as usize].digest);
        let tiles = rows.flat_map(move |y| (0..=all.last.x).map(move |x| UVec2::new(x, y)));
        tiles.filter(|&tile| self.tile(tile) != other.tile(tile))
    }
}
