use std::ops::RangeInclusive;

use geodesic_postprocess::DepthOfField;
use geodesic_shade::View;
use geodesic_simd::SimdLevel;
use glam::UVec2;

/// What a beauty picture's alpha says of the rays that escape in the camera's own world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Background {
    /// Alpha is 1 everywhere.
    Opaque,
    /// They count as clear. Light that a surface only adds covers as much as it is bright, since most programs show
    /// nothing where alpha is 0.
    Transparent,
    /// They count as clear, for a picture that is laid over another as premultiplied. Added light covers nothing.
    Canvas,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub size: UVec2,
    pub view: View,
    pub background: Background,
    /// The error aimed for: radians for an escape, and a share of the path length for a hit.
    pub tolerance: f32,
    /// Rays a pixel.
    pub samples: u32,
    /// More rays for each pixel that differs much from a neighbour.
    pub adaptive_samples: u32,
    /// Surfaces and sky are coloured by their gravitational shift.
    pub shifts_colors: bool,
    /// A grid may stand in for many overlapping fields.
    pub allows_grid: bool,
    pub simd: SimdLevel,
    /// Levels that are added to the mip level of every texture on a surface.
    pub mip_bias: f32,
    /// Only for a whole beauty picture.
    pub depth_of_field: Option<DepthOfField>,
}

impl Settings {
    pub const MAX_SIDE: u32 = 16384;
    /// Below this range `f32` rounding outweighs the integrator's error.
    pub const TOLERANCES: RangeInclusive<f32> = 1e-5..=0.1;
    pub const SAMPLES: RangeInclusive<u32> = 1..=256;

    pub fn new(size: UVec2) -> Self {
        Self {
            size,
            view: View::Beauty,
            background: Background::Opaque,
            tolerance: 0.002,
            samples: 1,
            adaptive_samples: 0,
            shifts_colors: false,
            allows_grid: true,
            simd: SimdLevel::chosen(),
            mip_bias: 0.0,
            depth_of_field: None,
        }
    }

    pub fn pixel_count(&self) -> usize {
        self.size.x as usize * self.size.y as usize
    }

    /// Whether every ray's redshift is needed, and not only a disc's.
    pub(crate) fn shows_shift(&self) -> bool {
        self.view == View::Redshift || (self.view == View::Beauty && self.shifts_colors)
    }

    pub(crate) fn blur(&self) -> Option<DepthOfField> {
        self.depth_of_field.filter(|_| self.view == View::Beauty)
    }

    pub(crate) fn has_alpha(&self) -> bool {
        self.view == View::Beauty && self.background != Background::Opaque
    }

    pub(crate) fn passes(&self) -> u32 {
        if self.view.is_averaged() { self.samples } else { 1 }
    }
}
