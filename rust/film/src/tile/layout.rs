//! Where the sixteen integrated rays sit in a square of pixels, and how the others follow from them.

use std::array::from_fn;
use std::sync::LazyLock;

use glam::{UVec2, Vec2};

use crate::lanes::{LANES, Lanes};

/// Pixels along the side of a tile, and of a packet. Lanes and packets are both numbered row by row.
pub const TILE: u32 = 16;
pub const PACKET: u32 = 4;

/// The lane of a bundle's middle sample.
pub const MIDDLE: usize = 4;

/// Seven rays that check the interpolation, in half-widths. A cubic's error peaks at `1/√3`.
const CHECKS: [[f32; 2]; 7] =
    [[-0.577, -0.577], [0.577, -0.577], [-0.577, 0.577], [0.577, 0.577], [0.577, -1.0], [-1.0, 0.577], [-0.577, 1.0]];

pub struct Layout {
    /// The integrated rays, in pixels from the square's middle.
    pub places: [Lanes; 2],
    pub corners: [usize; 4],
}

/// A square in which a 3×3 grid of rays is interpolated biquadratically.
pub struct BundleLayout {
    pub samples: Layout,
    /// The grid's weights at the samples' own places.
    pub check_weights: [Lanes; 9],
    /// Its weights for each packet of the tile, in whichever square of this size holds that packet.
    pub weights: [[Lanes; 9]; LANES],
}

/// The column and row of a lane in its packet, or of a packet in its tile.
#[inline(always)]
pub fn cell(index: usize) -> UVec2 {
    UVec2::new(index as u32 % 4, index as u32 / 4)
}

fn by_axis(places: [Vec2; LANES]) -> [Lanes; 2] {
    from_fn(|axis| Lanes(places.map(|place| place[axis])))
}

impl Layout {
    /// Every ray of one packet.
    pub fn packet() -> &'static Self {
        static LAYOUT: LazyLock<Layout> = LazyLock::new(|| Layout {
            places: by_axis(from_fn(|lane| cell(lane).as_vec2() - 1.5)),
            corners: [0, 3, 12, 15],
        });
        &LAYOUT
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
        let samples: [Vec2; LANES] = from_fn(|lane| match lane {
            0..9 => Vec2::new((lane % 3) as f32, (lane / 3) as f32) - 1.0,
            _ => Vec2::from(CHECKS[lane - 9]),
        });
        let pixel = |packet, lane| ((cell(packet) * PACKET + cell(lane)) % side).as_vec2() / half - 1.0;
        Self {
            samples: Layout { places: by_axis(samples.map(|sample| sample * half)), corners: [0, 2, 6, 8] },
            check_weights: grid_weights(samples),
            weights: from_fn(|packet| grid_weights(from_fn(|lane| pixel(packet, lane)))),
        }
    }
}

fn grid_weights(places: [Vec2; LANES]) -> [Lanes; 9] {
    let lagrange = |t: f32, node: usize| [t * (t - 1.0) / 2.0, 1.0 - t * t, t * (t + 1.0) / 2.0][node];
    from_fn(|sample| Lanes(places.map(|place| lagrange(place.x, sample % 3) * lagrange(place.y, sample / 3))))
}
