//! What a frame gives.

use glam::UVec2;

pub type Pixel = [f32; 4];

/// A rectangle of a film's pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    pub corner: UVec2,
    pub size: UVec2,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    pub render_ms: f64,
    /// Samples, whether integrated or interpolated.
    pub rays: u64,
    /// The steps along all of those.
    pub steps: u64,
    pub threads: usize,
    /// The pixels that the picture holds, and the samples that every one of them has.
    pub region: Region,
    pub samples: u32,
}
