//! Pictures and their mip levels.

mod bilinear;
mod filter;
mod panorama;
mod volume;

use std::sync::{Arc, LazyLock, OnceLock};

pub use bilinear::TexelQuad;
pub use filter::{Lookup, Texel, sample, sample_alpha, sample_level};
use geodesic_blob::{Digest, Digester};
use geodesic_geometry::finite;
use glam::{UVec2, Vec2, Vec4};
pub use panorama::{Panorama, PanoramaLevel};
pub use volume::VolumeTexture;

use crate::color::{linear_to_srgb, srgb_to_linear};
use crate::digestible::Digestible;

/// Whether a texture repeats across, and down.
pub type Wrap = [bool; 2];

/// Rows from the top. Alpha is always linear.
pub enum Texels {
    Srgb(Vec<[u8; 4]>),
    /// Numbers from 0 to 1, such as normals or roughness.
    Data(Vec<[u8; 4]>),
    Linear(Vec<[f32; 4]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    pub repeat: bool,
    pub smooth: bool,
    /// Without this, or for a texture that came with none, mip levels serve only where bent light shrinks it.
    pub mipmaps: bool,
    /// The most samples along a slanted footprint. One is no anisotropic filtering.
    pub anisotropy: u8,
}

impl Sampler {
    /// Godot's default for materials.
    pub const TRILINEAR: Self = Self { repeat: true, smooth: true, mipmaps: true, anisotropy: 1 };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a texture of {width}×{height} cannot have {texels} texels")]
pub struct TextureError {
    width: u32,
    height: u32,
    texels: usize,
}

/// A texture, and the weights by which its channels count.
#[derive(Clone)]
pub struct Map<W> {
    pub texture: Arc<Texture>,
    pub weights: W,
}

impl<W: Copy> Map<W> {
    pub(crate) fn hash_into(map: &Option<Self>, digester: &mut Digester, widen: fn(W) -> Vec4) {
        digester.digest(map.as_ref().map(|map| map.texture.digest()));
        if let Some(map) = map {
            digester.floats(&widen(map.weights).to_array());
        }
    }
}

impl<W: Digestible> Digestible for Map<W> {
    fn add_to(&self, digester: &mut Digester) {
        self.texture.add_to(digester);
        self.weights.add_to(digester);
    }
}

impl Digestible for Sampler {
    fn add_to(&self, digester: &mut Digester) {
        let Self { repeat, smooth, mipmaps, anisotropy } = *self;
        digester.slice(&[repeat, smooth, mipmaps]).slice(&[anisotropy]);
    }
}

impl Digestible for Texture {
    fn add_to(&self, digester: &mut Digester) {
        self.digest.add_to(digester);
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

/// One size of a texture. It has a texel for each place.
pub struct MipLevel {
    size: UVec2,
    texels: Texels,
}

pub struct Texture {
    base: MipLevel,
    /// Each half the size of the last, down to one texel.
    smaller: OnceLock<Vec<MipLevel>>,
    has_own_mips: bool,
    /// As it is, and multiplied by its alpha.
    panoramas: [OnceLock<Panorama>; 2],
    digest: Digest,
}

static LINEAR_FROM_SRGB: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| srgb_to_linear(code as f32 / 255.0)));

impl Texture {
    pub const MAX_SIDE: u32 = 1 << 15;

    pub fn new(width: u32, height: u32, texels: Texels) -> Result<Self, TextureError> {
        Self::with_mips(width, height, texels, Vec::new())
    }

    /// `mips` are the levels after the first, as far as there are any. Each side halves, rounded down, until it is 1.
    pub fn with_mips(width: u32, height: u32, texels: Texels, mips: Vec<Texels>) -> Result<Self, TextureError> {
        let mut digester = Digester::new("texture");
        let base = MipLevel::new(UVec2::new(width, height), texels, &mut digester)?;
        let mut levels: Vec<MipLevel> = Vec::new();
        for texels in mips.into_iter().take(width.max(height).ilog2() as usize) {
            levels.push(MipLevel::new(levels.last().unwrap_or(&base).next_size(), texels, &mut digester)?);
        }
        let has_own_mips = !levels.is_empty();
        let smaller = if has_own_mips { base.completed(levels).into() } else { OnceLock::new() };
        Ok(Self { base, smaller, has_own_mips, panoramas: Default::default(), digest: digester.finish() })
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    #[inline]
    pub fn size(&self) -> UVec2 {
        self.base.size
    }

    #[inline]
    pub fn has_own_mips(&self) -> bool {
        self.has_own_mips
    }

    /// The number of the level that has one texel.
    #[inline]
    pub fn last_level(&self) -> u32 {
        self.base.size.max_element().ilog2()
    }

    /// Levels that did not come with it are made by the first thread to need one.
    #[inline]
    pub fn level(&self, level: u32) -> &MipLevel {
        match level.min(self.last_level()).checked_sub(1) {
            None => &self.base,
            Some(index) => &self.smaller.get_or_init(|| self.base.completed(Vec::new()))[index as usize],
        }
    }

    /// A level of it as a panorama. The last one stands for all after it.
    pub fn panorama_level(&self, level: u32, is_premultiplied: bool) -> &PanoramaLevel {
        let panorama = &self.panoramas[usize::from(is_premultiplied)];
        panorama.get_or_init(|| Panorama::new(self.size(), is_premultiplied)).level(&self.base, level)
    }
}

impl MipLevel {
    fn new(size: UVec2, mut texels: Texels, digester: &mut Digester) -> Result<Self, TextureError> {
        digester.slice(&[size.x, size.y, u32::from(matches!(texels, Texels::Data(_)))]);
        let count = match &mut texels {
            Texels::Srgb(texels) | Texels::Data(texels) => {
                digester.slice(texels);
                texels.len()
            }
            Texels::Linear(texels) => {
                texels.as_flattened_mut().iter_mut().for_each(|value| *value = finite(*value));
                digester.slice(texels);
                texels.len()
            }
        };
        if count == 0 || size.max_element() > Texture::MAX_SIDE || count as u64 != size.as_u64vec2().element_product() {
            return Err(TextureError { width: size.x, height: size.y, texels: count });
        }
        Ok(Self { size, texels })
    }

    #[inline]
    pub fn size(&self) -> UVec2 {
        self.size
    }

    #[inline]
    pub fn texels(&self) -> &Texels {
        &self.texels
    }

    /// The linear value at `uv`, which runs from (0, 0) at the top left to (1, 1).
    pub fn sample(&self, uv: Vec2, sampler: Sampler) -> Vec4 {
        let (left, right, across) = neighbours(uv.x, self.size.x, sampler);
        let (top, bottom, down) = neighbours(uv.y, self.size.y, sampler);
        let row = |y| self.texel(left, y).lerp(self.texel(right, y), across);
        row(top).lerp(row(bottom), down)
    }

    #[inline]
    pub(crate) fn texel(&self, x: u32, y: u32) -> Vec4 {
        let index = y as usize * self.size.x as usize + x as usize;
        match &self.texels {
            Texels::Srgb(texels) => {
                let ([r, g, b, a], linear) = (texels[index].map(usize::from), &*LINEAR_FROM_SRGB);
                Vec4::new(linear[r], linear[g], linear[b], a as f32 / 255.0)
            }
            Texels::Data(texels) => Vec4::from(texels[index].map(f32::from)) / 255.0,
            Texels::Linear(texels) => texels[index].into(),
        }
    }

    fn next_size(&self) -> UVec2 {
        (self.size / 2).max(UVec2::ONE)
    }

    /// `levels`, which follow this one, and the rest down to one texel.
    fn completed(&self, mut levels: Vec<Self>) -> Vec<Self> {
        while let Some(last) = Some(levels.last().unwrap_or(self)).filter(|last| last.size != UVec2::ONE) {
            levels.push(last.halved());
        }
        levels
    }

    /// Averages in linear light, so that fine detail keeps its brightness.
    fn halved(&self) -> Self {
        let size = self.next_size();
        // Where a side is odd, one of the new texels covers three.
        let span =
            |index: u32, axis: usize| index * self.size[axis] / size[axis]..(index + 1) * self.size[axis] / size[axis];
        let means = (0..size.y).flat_map(|y| (0..size.x).map(move |x| (span(x, 0), span(y, 1)))).map(|(xs, ys)| {
            let count = (xs.len() * ys.len()) as f32;
            ys.flat_map(|y| xs.clone().map(move |x| self.texel(x, y))).sum::<Vec4>() / count
        });
        let code = |value: f32| (value * 255.0 + 0.5) as u8;
        let encode =
            |mean: Vec4| [linear_to_srgb(mean.x), linear_to_srgb(mean.y), linear_to_srgb(mean.z), code(mean.w)];
        let texels = match self.texels {
            Texels::Srgb(_) => Texels::Srgb(means.map(encode).collect()),
            Texels::Data(_) => Texels::Data(means.map(|mean| mean.to_array().map(code)).collect()),
            Texels::Linear(_) => Texels::Linear(means.map(Into::into).collect()),
        };
        Self { size, texels }
    }
}

/// The two texels either side of a coordinate, and the second one's weight.
fn neighbours(coordinate: f32, count: u32, sampler: Sampler) -> (u32, u32, f32) {
    let wrapped = if sampler.repeat { coordinate - coordinate.floor() } else { coordinate };
    let position = if wrapped > 0.0 { wrapped.min(1.0) * count as f32 } else { 0.0 };
    let last = count - 1;
    if !sampler.smooth {
        let index = (position as u32).min(last);
        return (index, index, 0.0);
    }
    let second = (position + 0.5) as u32;
    let weight = position + 0.5 - second as f32;
    let (before_first, after_last) = if sampler.repeat { (last, 0) } else { (0, last) };
    (if second == 0 { before_first } else { second - 1 }, if second > last { after_last } else { second }, weight)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn black_then_white() -> Texture {
        Texture::new(2, 1, Texels::Srgb(vec![[0; 4], [255; 4]])).unwrap()
    }

    fn red_at(u: f32, repeat: bool, smooth: bool) -> f32 {
        black_then_white().level(0).sample(Vec2::new(u, 0.5), Sampler { repeat, smooth, ..Sampler::TRILINEAR }).x
    }

    #[test]
    fn texels_blend_in_linear_light_and_wrap_only_when_asked() {
        assert_eq!(red_at(0.5, false, true), 0.5);
        assert_eq!(red_at(0.0, true, true), 0.5);
        assert_eq!(red_at(0.0, false, true), 0.0);
        assert_eq!(red_at(-0.4, true, false), 1.0);
        assert_eq!(red_at(7.0, false, false), 1.0);
    }

    #[test]
    fn wild_coordinates_give_a_colour() {
        for u in [f32::NAN, f32::INFINITY, -1e30] {
            assert!(red_at(u, true, true).is_finite() && red_at(u, false, true).is_finite());
        }
    }

    #[test]
    fn made_levels_keep_the_light_and_given_ones_are_kept() {
        assert!((black_then_white().level(9).texel(0, 0) - 0.5).abs().max_element() < 0.005);
        let star = Texture::new(3, 1, Texels::Linear(vec![[0.0; 4], [0.0; 4], [3.0; 4]])).unwrap();
        assert_eq!(star.level(1).texel(0, 0), Vec4::ONE);
        let flat = |count, value| Texels::Linear(vec![[value; 4]; count]);
        let given = Texture::with_mips(4, 4, flat(16, 1.0), vec![flat(4, 2.0)]).unwrap();
        assert_eq!([0, 1, 2].map(|level| given.level(level).texel(0, 0).x), [1.0, 2.0, 2.0]);
    }

    #[test]
    fn a_wrong_texel_count_is_refused() {
        let black = |count| Texels::Srgb(vec![[0; 4]; count]);
        assert!(Texture::new(2, 2, black(1)).is_err());
        assert!(Texture::new(0, 0, black(0)).is_err());
        assert!(Texture::with_mips(2, 2, black(4), vec![black(2)]).is_err());
    }
}
