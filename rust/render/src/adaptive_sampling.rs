//! Finds the pixels that need more samples.

use geodesic_raycast::RaySet;
use geodesic_simd::{ALL, Bits};
use geodesic_trace::{PACKET, TILE, rays_where};
use glam::{UVec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::hybrid::coverage_in;
use crate::picture::Pixel;

/// A pixel needs more where a channel differs by this much from a neighbour's, on a scale that is nearly the eye's.
const STEP: f32 = 0.06;

/// Fills `marks` with each tile's such pixels, row by row: in some `packets` of each, or else in all. Hybrid pixels
/// whose alpha is zero were not traced.
pub fn mark_contrast(
    pixels: &[Pixel],
    size: UVec2,
    is_hybrid: bool,
    packets: Option<&[Bits]>,
    marks: &mut Vec<RaySet>,
) {
    let tiles = size.map(|side| side.div_ceil(TILE));
    let mark_tile = |tile: u32| {
        let packets = packets.map_or(ALL, |packets| packets[tile as usize]);
        if packets == 0 {
            return RaySet::default();
        }
        // With a border of the pixels round it.
        const SIDE: usize = TILE as usize + 2;
        let corner = UVec2::new(tile % tiles.x, tile / tiles.x) * TILE;
        let tones: [[Option<Vec4>; SIDE]; SIDE] = std::array::from_fn(|y| {
            std::array::from_fn(|x| {
                let place = (corner + UVec2::new(x as u32, y as u32)).wrapping_sub(UVec2::ONE);
                let pixel =
                    place.cmplt(size).all().then(|| pixels[place.y as usize * size.x as usize + place.x as usize]);
                pixel.filter(|pixel| !is_hybrid || pixel[3] != 0.0).map(|pixel| {
                    Vec3::from_slice(&pixel).map(tone).extend(if is_hybrid { coverage_in(pixel[3]) } else { pixel[3] })
                })
            })
        });
        rays_where(|place| {
            let (x, y) = (place.x as usize + 1, place.y as usize + 1);
            let mut neighbours =
                [tones[y][x - 1], tones[y][x + 1], tones[y - 1][x], tones[y + 1][x]].into_iter().flatten();
            packets & 1 << (place.y / PACKET * 4 + place.x / PACKET) != 0
                && tones[y][x].is_some_and(|own| neighbours.any(|other| !own.abs_diff_eq(other, STEP)))
        })
    };
    (0..tiles.element_product()).into_par_iter().map(mark_tile).collect_into_vec(marks);
}

fn tone(value: f32) -> f32 {
    value.abs().min(4.0).sqrt().copysign(value)
}
