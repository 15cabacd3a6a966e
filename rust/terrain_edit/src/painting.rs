//! What a dab does to paint.

use geodesic_blob::memory::OutOfMemory;
use geodesic_blob::{Blob, BlobCache};
use geodesic_terrain::{Ground, PaintBytes, PaintMap, Region, TileKey, Walkability};
use glam::UVec2;

use crate::Dab;

/// A picture paints walkability where it is at least this bright.
const THRESHOLD: f64 = 0.5;

type Painted = Result<Blob<PaintMap>, OutOfMemory>;
/// The channels of one tile. The one that is being painted is first.
type Channels = [(TileKey, PaintBytes)];

/// Blends one channel towards 1 and the others towards 0, so that together they never exceed 1. A negative strength
/// takes that channel's paint away. The map's first and last points are at the corners of the ground.
pub fn paint_layer(cache: &BlobCache, ground: &Ground, map: &Blob<PaintMap>, (channel, dab): (u32, &Dab)) -> Painted {
    let steps = (map.size() - 1).max(UVec2::ONE);
    apply(cache, ground, map, (channel, dab), (steps, 0.0), |channels, index, weight| {
        let share = weight * dab.strength.abs().min(1.0);
        let kept = |byte: u8| (f64::from(byte) * (1.0 - share) + 0.5) as u8;
        let Some(((_, own), others)) = channels.split_first_mut() else { return };
        if dab.strength < 0.0 {
            own[index] = kept(own[index]);
            return;
        }
        let mut left = u8::MAX;
        for (_, other) in others {
            other[index] = kept(other[index]);
            left = left.saturating_sub(other[index]);
        }
        own[index] = (u8::MAX - kept(u8::MAX - own[index])).min(left);
    })
}

/// Opens or blocks the cells whose middles it covers. The map's points are those cells.
pub fn paint_walkability(
    cache: &BlobCache,
    ground: &Ground,
    map: &Blob<PaintMap>,
    (is_open, dab): (bool, &Dab),
) -> Painted {
    let (mut dab, value) =
        (dab.clone(), if is_open { Walkability::PAINTED_OPEN } else { Walkability::PAINTED_BLOCKED });
    dab.brush.falloff = 0.0;
    // With no grid under the paint, an open cell needs none.
    let value = if is_open && ground.walkability().and_then(Walkability::grid).is_none() { 0 } else { value };
    apply(cache, ground, map, (0, &dab), (map.size(), 0.5), |channels, index, weight| {
        if weight >= THRESHOLD {
            channels[0].1[index] = value;
        }
    })
}

/// The map's point `p` is at the fraction `(p + shift) / steps` of the ground. `change` gets a point and its weight.
fn apply(
    cache: &BlobCache,
    ground: &Ground,
    map: &Blob<PaintMap>,
    (channel, dab): (u32, &Dab),
    (steps, shift): (UVec2, f64),
    change: impl Fn(&mut Channels, usize, f64),
) -> Painted {
    let Some((region, cells)) = dab.points_on(ground, steps, shift, map.size() - 1).zip(ground.cells()) else {
        return Ok(map.clone());
    };
    let scale = cells / steps.as_dvec2();
    let painted_tiles = |place: UVec2| {
        let own = TileKey::new(place, channel);
        let mut channels = vec![(own, map.tile(own).map_or([0; _], |tile| tile.0))];
        channels.extend(map.tiles_at(place).filter(|(key, _)| **key != own).map(|(key, tile)| (*key, tile.0)));
        for at in map.region_of(place).intersection(&region).into_iter().flat_map(Region::points) {
            let weight = dab.weight(ground.world_from_grid((at.as_dvec2() + shift) * scale));
            if weight > 0.0 {
                change(&mut channels, PaintMap::index(at), weight);
            }
        }
        channels
    };
    let tiles = Region { first: region.first / PaintMap::TILE, last: region.last / PaintMap::TILE };
    map.with_tiles(cache, tiles.points().flat_map(painted_tiles))
}
