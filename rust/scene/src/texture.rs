use std::sync::LazyLock;

use geodesic_blob::{Digest, Digester};
use glam::{Vec2, Vec3, Vec3A};

/// Rows from the top.
pub enum Texels {
    Srgb(Vec<[u8; 4]>),
    Linear(Vec<[f32; 4]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    pub repeat: bool,
    pub smooth: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a texture of {width}×{height} cannot have {texels} texels")]
pub struct TextureError {
    width: u32,
    height: u32,
    texels: usize,
}

pub struct Texture {
    width: u32,
    height: u32,
    texels: Texels,
    digest: Digest,
}

static LINEAR_FROM_SRGB: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| srgb_to_linear(code as f32 / 255.0)));

pub fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// The 8-bit sRGB code of a linear value, clamped.
pub fn linear_to_srgb(value: f32) -> u8 {
    let encoded = if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    (encoded * 255.0).round() as u8
}

/// Makes a colour safe to multiply and add: NaN becomes 0, and magnitudes stay far from overflow.
pub(crate) fn finite_color(color: Vec3) -> Vec3 {
    color.map(|value| if value.is_nan() { 0.0 } else { value.clamp(-1e9, 1e9) })
}

impl Texture {
    pub fn new(width: u32, height: u32, mut texels: Texels) -> Result<Self, TextureError> {
        let mut digester = Digester::new("texture");
        digester.slice(&[width, height]);
        let count = match &mut texels {
            Texels::Srgb(texels) => {
                digester.slice(texels);
                texels.len()
            }
            Texels::Linear(texels) => {
                for texel in texels.iter_mut() {
                    *texel = finite_color(Vec3::from_slice(texel)).extend(1.0).to_array();
                }
                digester.slice(texels);
                texels.len()
            }
        };
        if count == 0 || count as u64 != u64::from(width) * u64::from(height) {
            return Err(TextureError { width, height, texels: count });
        }
        Ok(Self { width, height, texels, digest: digester.finish() })
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// As [`sample`](Self::sample), where the left and right edges meet but the top and bottom do not.
    #[inline(always)]
    pub fn sample_panorama(&self, uv: Vec2) -> Vec3A {
        let edge = 0.5 / self.height as f32;
        self.sample(uv.with_y(uv.y.clamp(edge, 1.0 - edge)), Sampler { repeat: true, smooth: true })
    }

    /// The linear colour at `uv`, which runs from (0, 0) at the top left to (1, 1).
    #[inline(always)]
    pub fn sample(&self, uv: Vec2, sampler: Sampler) -> Vec3A {
        let (left, right, across) = neighbours(uv.x, self.width, sampler);
        let (top, bottom, down) = neighbours(uv.y, self.height, sampler);
        let (top, bottom) = (top * self.width as usize, bottom * self.width as usize);
        let corners = [top + left, top + right, bottom + left, bottom + right];
        let mut colors = [Vec3A::ZERO; 4];
        match &self.texels {
            Texels::Srgb(texels) => {
                let linear = &*LINEAR_FROM_SRGB;
                for (color, corner) in colors.iter_mut().zip(corners) {
                    let [r, g, b, _] = texels[corner];
                    *color = Vec3A::new(linear[usize::from(r)], linear[usize::from(g)], linear[usize::from(b)]);
                }
            }
            Texels::Linear(texels) => {
                for (color, corner) in colors.iter_mut().zip(corners) {
                    *color = Vec3A::from_vec4(texels[corner].into());
                }
            }
        }
        colors[0].lerp(colors[1], across).lerp(colors[2].lerp(colors[3], across), down)
    }
}

/// The two texels either side of a coordinate, and the second one's weight.
#[inline(always)]
fn neighbours(coordinate: f32, count: u32, sampler: Sampler) -> (usize, usize, f32) {
    let wrapped = if sampler.repeat { coordinate - coordinate.floor() } else { coordinate };
    let position = if wrapped > 0.0 { wrapped.min(1.0) * count as f32 } else { 0.0 };
    let last = count as usize - 1;
    if !sampler.smooth {
        let index = (position as u32 as usize).min(last);
        return (index, index, 0.0);
    }
    let second = (position + 0.5) as u32 as usize;
    let weight = position + 0.5 - second as f32;
    let (before_first, after_last) = if sampler.repeat { (last, 0) } else { (0, last) };
    (if second == 0 { before_first } else { second - 1 }, if second > last { after_last } else { second }, weight)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn red_at(u: f32, repeat: bool, smooth: bool) -> f32 {
        let black_then_white = Texture::new(2, 1, Texels::Srgb(vec![[0; 4], [255; 4]])).unwrap();
        black_then_white.sample(Vec2::new(u, 0.5), Sampler { repeat, smooth }).x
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
    fn a_panorama_has_no_seam_and_its_poles_stay_apart() {
        let white_at_top_right = Texture::new(2, 2, Texels::Srgb(vec![[0; 4], [255; 4], [0; 4], [0; 4]])).unwrap();
        assert_eq!(white_at_top_right.sample_panorama(Vec2::ZERO).x, 0.5);
        assert_eq!(white_at_top_right.sample_panorama(Vec2::new(0.75, 1.0)).x, 0.0);
    }

    #[test]
    fn wild_coordinates_give_a_colour() {
        for u in [f32::NAN, f32::INFINITY, -1e30] {
            assert!(red_at(u, true, true).is_finite() && red_at(u, false, true).is_finite());
        }
    }

    #[test]
    fn srgb_codes_survive_the_round_trip() {
        assert!((0..=255).all(|code| linear_to_srgb(LINEAR_FROM_SRGB[usize::from(code)]) == code));
    }

    #[test]
    fn a_wrong_texel_count_is_refused() {
        assert!(Texture::new(2, 2, Texels::Srgb(vec![[0; 4]])).is_err());
        assert!(Texture::new(0, 0, Texels::Srgb(vec![])).is_err());
    }
}
