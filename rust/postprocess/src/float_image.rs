//! Pictures of float texels.

use std::fmt;

use geodesic_simd::LANES;
use glam::UVec2;

use crate::Texel;
use crate::color_lanes::MAX_HALF_FLOAT;

/// A picture whose rows are padded to whole vectors.
#[derive(Default)]
pub struct FloatImage {
    size: UVec2,
    texels: Vec<Texel>,
}

/// Rows of texels, wherever they are kept.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub size: UVec2,
    pub stride: usize,
    pub texels: &'a [Texel],
}

/// The texels that a row is given room for.
pub fn padded(width: u32) -> usize {
    (width as usize).next_multiple_of(LANES)
}

/// From 0 to [`MAX_HALF_FLOAT`]. NaN becomes 0.
pub fn sanitize(texel: Texel) -> Texel {
    texel.map(|value| if value > 0.0 { value.min(MAX_HALF_FLOAT) } else { 0.0 })
}

impl FloatImage {
    /// `None` if it is empty, or the texels do not fill the size.
    pub fn new(size: UVec2, texels: &[Texel]) -> Option<Self> {
        if texels.is_empty() || texels.len() as u64 != size.as_u64vec2().element_product() {
            return None;
        }
        let mut image = Self::default();
        for (row, given) in image.resize(size).chunks_mut(padded(size.x)).zip(texels.chunks(size.x as usize)) {
            row.iter_mut().zip(given).for_each(|(texel, given)| *texel = sanitize(*given));
        }
        Some(image)
    }

    /// Returns the padded rows, which hold whatever they did before.
    pub(crate) fn resize(&mut self, size: UVec2) -> &mut [Texel] {
        self.size = size;
        self.texels.resize(padded(size.x) * size.y as usize, [0.0; 4]);
        &mut self.texels
    }

    pub(crate) fn rows(&self) -> Rows<'_> {
        Rows { size: self.size, stride: padded(self.size.x), texels: &self.texels }
    }
}

/// By identity first, since a grade is compared with the last in every frame.
impl PartialEq for FloatImage {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || (self.size == other.size && self.texels == other.texels)
    }
}

impl fmt::Debug for FloatImage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a sheet of {}×{}", self.size.x, self.size.y)
    }
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub fn row(&self, y: u32) -> &'a [Texel] {
        &self.texels[y as usize * self.stride..][..self.stride]
    }
}
