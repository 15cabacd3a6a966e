//! Where the sixteen integrated rays sit in a square of pixels, and how the others follow from them.

use std::array::from_fn;
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use geodesic_raycast::{Chords, RaySet, SampleGrid, interpolate};
use geodesic_simd::{ALL, Bits, F, LANES, Lanes, V3};
use glam::{UVec2, Vec2};

use crate::rays::Rays;
use crate::step::MIDDLE;

/// Pixels along the side of a tile, and of a packet. Lanes and packets are both numbered row by row.
pub const TILE: u32 = 16;
pub const PACKET: u32 = 4;
/// Pixels along the side of a block. Blocks start at the picture's top left corner.
pub const BLOCK: u32 = 4 * TILE;

/// Seven rays that check the interpolation, in half-widths. A cubic's error peaks at `1/√3`.
const CHECKS: [[f32; 2]; 7] =
    [[-0.577, -0.577], [0.577, -0.577], [-0.577, 0.577], [0.577, 0.577], [0.577, -1.0], [-1.0, 0.577], [-0.577, 1.0]];

/// For sixteen places, the weight of each ray of a 3×3 grid.
pub type Weights = [Lanes; 9];

pub struct Layout {
    /// The integrated rays, in pixels from the square's middle.
    pub places: [Lanes; 2],
    pub corners: [usize; 4],
    pub inner: [usize; 2],
}

/// A square in which a 3×3 grid of rays is interpolated biquadratically.
pub struct BundleLayout {
    pub samples: Layout,
    /// The grid's weights for each packet of the tile, in whichever square of this size holds that packet.
    pub weights: [Weights; LANES],
    /// Its weights at the packets' middles, with a lane for each packet.
    pub middle_weights: Weights,
}

/// The column and row of a lane in its packet, or of a packet in its tile.
#[inline(always)]
pub fn cell(index: usize) -> UVec2 {
    UVec2::new(index as u32 % 4, index as u32 / 4)
}

/// The rays of a tile whose pixels pass a test.
#[inline(always)]
pub fn rays_where(test: impl Fn(UVec2) -> bool) -> RaySet {
    let ray = |packet, lane| Bits::from(test(cell(packet) * PACKET + cell(lane))) << lane;
    from_fn(|packet| (0..LANES).fold(0, |rays, lane| rays | ray(packet, lane)))
}

/// The rays of a tile that has `room` pixels of the picture to its right and below it.
#[inline]
pub fn rays_within(room: UVec2) -> RaySet {
    if room.min_element() >= TILE { [ALL; LANES] } else { rays_where(|pixel| pixel.cmplt(room).all()) }
}

/// The places of a packet's rays, in pixels from the tile's top left one.
#[inline(always)]
pub fn packet_places<S: Simd>(simd: S, packet: usize) -> [F<S>; 2] {
    let (places, middle) = (&Layout::packet().places, (cell(packet) * PACKET).as_vec2() + 1.5);
    [places[0].get(simd) + middle.x, places[1].get(simd) + middle.y]
}

fn by_axis(places: [Vec2; LANES]) -> [Lanes; 2] {
    from_fn(|axis| Lanes(places.map(|place| place[axis])))
}

impl Layout {
    /// Every ray of one packet.
    #[inline]
    pub fn packet() -> &'static Self {
        static LAYOUT: LazyLock<Layout> = LazyLock::new(|| Layout {
            places: by_axis(from_fn(|lane| cell(lane).as_vec2() - 1.5)),
            corners: [0, 3, 12, 15],
            inner: [5, 10],
        });
        &LAYOUT
    }

    /// For a block or a quarter of one, out to the edges of its pixels, so that it serves all their samples.
    pub fn of_block(side: u32) -> &'static Self {
        static LAYOUTS: LazyLock<[Layout; 2]> =
            LazyLock::new(|| [BLOCK, BLOCK / 2].map(|side| Layout::of_samples(side as f32 / 2.0)));
        &LAYOUTS[usize::from(side < BLOCK)]
    }

    fn of_samples(half: f32) -> Self {
        Self { places: by_axis(samples().map(|sample| sample * half)), corners: [0, 2, 6, 8], inner: [MIDDLE; 2] }
    }

    /// Its places' weights in a wider grid, from whose middle its own is `offset`.
    #[inline(always)]
    pub fn weights_in<S: Simd>(&self, simd: S, offset: Vec2, half: f32) -> Weights {
        let [x, y] = &self.places;
        grid_weights((x.get(simd) + offset.x) * half.recip(), (y.get(simd) + offset.y) * half.recip())
    }

    /// Whether it spans more than a tile.
    #[inline(always)]
    pub fn is_wide(&self) -> bool {
        2.0 * self.places[0].0[self.corners[3]] > TILE as f32
    }

    /// `middle` is in pixels from the tile's top left ray.
    #[inline(always)]
    pub fn grid<'a>(&'a self, middle: Vec2, samples: &'a Chords) -> SampleGrid<'a> {
        SampleGrid { samples, places: &self.places, middle, corners: self.corners, inner: self.inner }
    }
}

impl BundleLayout {
    /// For a whole tile, or a quarter of one.
    pub fn of_side(side: u32) -> &'static Self {
        static LAYOUTS: LazyLock<[BundleLayout; 2]> = LazyLock::new(|| [TILE, TILE / 2].map(BundleLayout::new));
        &LAYOUTS[usize::from(side < TILE)]
    }

    fn new(side: u32) -> Self {
        let half = (side - 1) as f32 / 2.0;
        let pixel = |packet, lane| ((cell(packet) * PACKET + cell(lane)) % side).as_vec2() / half - 1.0;
        Self {
            samples: Layout::of_samples(half),
            weights: from_fn(|packet| weights_at(from_fn(|lane| pixel(packet, lane)))),
            middle_weights: weights_at(from_fn(|packet| pixel(packet, 0).midpoint(pixel(packet, LANES - 1)))),
        }
    }
}

/// The grid and then the checks, in half-widths.
fn samples() -> [Vec2; LANES] {
    from_fn(|lane| match lane {
        0..9 => Vec2::new((lane % 3) as f32, (lane / 3) as f32) - 1.0,
        _ => Vec2::from(CHECKS[lane - 9]),
    })
}

/// The grid's weights at the samples' own places.
#[inline(always)]
pub fn check_weights() -> &'static Weights {
    static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| weights_at(samples()));
    &WEIGHTS
}

fn weights_at(places: [Vec2; LANES]) -> Weights {
    let [x, y] = by_axis(places);
    dispatch!(Level::baseline(), simd => grid_weights(x.get(simd), y.get(simd)))
}

/// The places are in half-widths from the grid's middle.
#[inline(always)]
fn grid_weights<S: Simd>(x: F<S>, y: F<S>) -> Weights {
    let across = [x * (x - 1.0) * 0.5, -x * x + 1.0, x * (x + 1.0) * 0.5];
    let down = [y * (y - 1.0) * 0.5, -y * y + 1.0, y * (y + 1.0) * 0.5];
    let mut weights = Weights::default();
    for (sample, weights) in weights.iter_mut().enumerate() {
        weights.set(across[sample % 3] * down[sample / 3]);
    }
    weights
}

/// Part of a tile: its top left pixel, and its side.
#[derive(Clone, Copy)]
pub struct Square {
    pub corner: UVec2,
    pub side: u32,
}

impl Square {
    #[inline(always)]
    pub fn packets(self) -> Bits {
        let (first, count) = (self.corner / PACKET, self.side / PACKET);
        let row = ((1 << count) - 1) << first.x;
        (first.y..first.y + count).fold(0, |packets, y| packets | row << (4 * y))
    }

    /// In pixels from the tile's top left ray.
    pub fn middle(self) -> Vec2 {
        self.corner.as_vec2() + (self.side - 1) as f32 / 2.0
    }
}

/// The rays of a packet, from a bundle's samples.
#[inline(always)]
pub fn interpolate_rays<S: Simd>(weights: &Weights, samples: &Rays<S>) -> Rays<S> {
    let mut rays =
        Rays::new(interpolate_vector(weights, samples.position), interpolate_vector(weights, samples.direction));
    rays.length = interpolate(samples.length.simd, weights, &samples.length);
    rays
}

#[inline(always)]
pub fn interpolate_vector<S: Simd>(weights: &Weights, samples: V3<S>) -> V3<S> {
    let simd = samples.x.simd;
    V3 {
        x: interpolate(simd, weights, &samples.x),
        y: interpolate(simd, weights, &samples.y),
        z: interpolate(simd, weights, &samples.z),
    }
}
