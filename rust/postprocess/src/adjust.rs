//! sRGB encoding, and the adjustments that are made on either side of it.

use std::fmt;
use std::sync::Arc;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use geodesic_simd::{F, LANES};
use glam::{UVec3, Vec4};

use crate::Texel;
use crate::color_lanes::{Rgb, by_channel, clamp_to, pow};
use crate::float_image::sanitize;

/// A 1D table is looked up in this many steps, each a sixteenth of a code wide.
const STEPS: usize = 4096;

/// A table from sRGB colours to sRGB colours, read as a GPU reads a texture: 0 and 1 are its edges, not texels'
/// centres.
pub struct Correction(Table);

#[derive(PartialEq)]
enum Table {
    /// Each channel is looked up by itself.
    Lut1d(Box<[[u8; 4]; STEPS]>),
    /// Red runs along a row, green down a slice, and blue through the slices.
    Lut3d { size: UVec3, texels: Vec<Texel> },
}

impl Correction {
    /// Indices stay exact in a float.
    pub const MAX_TEXELS: usize = 1 << 24;

    /// `None` if it is empty.
    pub fn lut_1d(texels: &[Texel]) -> Option<Self> {
        let last = texels.len().checked_sub(1)?;
        let codes = std::array::from_fn(|step| {
            let place = (step as f32 / (STEPS - 1) as f32 * texels.len() as f32 - 0.5).max(0.0);
            let [low, high] = [0, 1].map(|side| Vec4::from(sanitize(texels[(place as usize + side).min(last)])));
            code(low.lerp(high, place.fract()))
        });
        Some(Self(Table::Lut1d(Box::new(codes))))
    }

    /// `None` if it is empty or too large, or the texels do not fill the size.
    pub fn lut_3d(size: UVec3, texels: &[Texel]) -> Option<Self> {
        let count = size.to_array().into_iter().map(u128::from).product::<u128>();
        ((1..=Self::MAX_TEXELS).contains(&texels.len()) && count == texels.len() as u128)
            .then(|| Self(Table::Lut3d { size, texels: texels.iter().copied().map(sanitize).collect() }))
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, color: Rgb<S>) -> [[u8; 4]; LANES] {
        let color = by_channel!(|color| clamp_to(color, 1.0));
        let mut codes = [[0; 4]; LANES];
        match &self.0 {
            Table::Lut1d(table) => {
                let steps = by_channel!(|color| color * (STEPS - 1) as f32 + 0.5);
                let (red, green, blue) = (to_integers(steps.0), to_integers(steps.1), to_integers(steps.2));
                for (lane, code) in codes.iter_mut().enumerate() {
                    let at = |steps: &[i32; LANES]| table[steps[lane] as usize % STEPS];
                    *code = [at(&red)[0], at(&green)[1], at(&blue)[2], u8::MAX];
                }
            }
            Table::Lut3d { size, texels } => {
                let length = (size.x as f32, size.y as f32, size.z as f32);
                let place = by_channel!(|color, length| clamp_to(color * length - 0.5, length - 1.0));
                let cell = by_channel!(|place, length| place.floor().min((length - 2.0).max(0.0)));
                let [red, green, blue] = by_channel!(|place, cell| place - cell).to_block().0;
                let corners = to_integers(cell.0 + (cell.1 + cell.2 * length.1) * length.0);
                // Along a side of one texel, both ends of the cell are that texel.
                let strides = UVec3::new(1, size.x, size.x * size.y) * (size - 1).min(UVec3::ONE);
                let [x, y, z] = strides.to_array().map(|stride| stride as usize);
                let mut colors = [[0.0; 4]; LANES];
                for (lane, color) in colors.iter_mut().enumerate() {
                    let near = &texels[corners[lane] as usize..][..=x + y + z];
                    let edge = |start: usize| lerp(near[start].into(), near[start + x].into(), red[lane]);
                    let (front, back) = (lerp(edge(0), edge(y), green[lane]), lerp(edge(z), edge(y + z), green[lane]));
                    *color = lerp(front, back, blue[lane]).into();
                }
                codes = Rgb::from_texels(color.0.simd, &colors).to_codes();
            }
        }
        codes
    }
}

/// By identity first, since a grade is compared with the last in every frame.
impl PartialEq for Correction {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.0 == other.0
    }
}

impl fmt::Debug for Correction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Table::Lut1d(_) => write!(formatter, "a strip"),
            Table::Lut3d { size, .. } => write!(formatter, "a cube of {size}"),
        }
    }
}

#[inline(always)]
fn lerp(from: Vec4, to: Vec4, fraction: f32) -> Vec4 {
    from + (to - from) * fraction
}

#[inline(always)]
fn to_integers<S: Simd>(values: F<S>) -> [i32; LANES] {
    values.to_int::<i32x16<S>>().to_array()
}

fn code(color: Vec4) -> [u8; 4] {
    color.to_array().map(|value| (value * 255.0 + 0.5) as u8)
}

/// Beyond 0 and 1 the curve goes on, since the adjustments may bring such values back.
#[inline(always)]
fn encode<S: Simd>(linear: F<S>) -> F<S> {
    linear.simd_lt(0.003_130_8).select(linear * 12.92, pow(linear, 1.0 / 2.4) * 1.055 - 0.055)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Adjustments {
    /// The sRGB value that white is given. All light is scaled alike.
    pub brightness: f32,
    pub contrast: f32,
    pub saturation: f32,
    pub correction: Option<Arc<Correction>>,
}

impl Default for Adjustments {
    fn default() -> Self {
        Self { brightness: 1.0, contrast: 1.0, saturation: 1.0, correction: None }
    }
}

impl Adjustments {
    /// What multiplies the light.
    pub(crate) fn gain(&self) -> f32 {
        let code = self.brightness;
        if code < 0.04045 { code / 12.92 } else { libm::powf((code + 0.055) / 1.055, 2.4) }
    }
}

/// From tone-mapped light to the codes that are shown. Adjustments come with their [`gain`](Adjustments::gain).
#[inline(always)]
pub fn finish<S: Simd>(light: Rgb<S>, adjustments: Option<(&Adjustments, f32)>) -> [[u8; 4]; LANES] {
    let Some((Adjustments { contrast, saturation, correction, .. }, gain)) = adjustments else {
        return by_channel!(|light| encode(light)).to_codes();
    };
    let color = by_channel!(|light| (encode(light * gain) - 0.5) * *contrast + 0.5);
    let grey = (color.0 + color.1 + color.2) * (1.0 / 3.0);
    let color = by_channel!(|color| (color - grey) * *saturation + grey);
    match correction {
        Some(correction) => correction.apply(color),
        None => color.to_codes(),
    }
}
