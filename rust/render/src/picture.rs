//! What a frame gives.

use geodesic_trace::TILE;
use glam::UVec2;

pub type Pixel = [f32; 4];

/// A rectangle of a film's pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    pub corner: UVec2,
    pub size: UVec2,
}

impl Region {
    /// Its columns and rows of tiles.
    #[inline]
    pub(crate) fn tiles(&self) -> UVec2 {
        (self.size + (TILE - 1)) / TILE
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    pub render_ms: f64,
    /// Samples, whether integrated, interpolated or taken from the last frame.
    pub rays: u64,
    /// Those that were taken from it.
    pub reused_rays: u64,
    /// The steps along all the others.
    pub steps: u64,
    pub threads: usize,
    /// The pixels that the picture holds, and the samples that every one of them has.
    pub region: Region,
    pub samples: u32,
}
