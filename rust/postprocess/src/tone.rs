//! The tone curves, and the ways in which glow is blended with the picture.

use fearless_simd::prelude::*;
use geodesic_simd::{F, splat};
use glam::{Mat3, Vec3};

use crate::color_lanes::{Rgb, by_channel, clamp_to, pow};
use crate::{Blend, Grade, ToneMapper};

/// Every curve is flat to within a code long before this, and its square is far from overflow.
const MAX_LIGHT: f32 = 1e9;

/// Hable's curve for twice the light, less its value at 0. The constants are Godot's.
const FILMIC: Rational =
    Rational { numerator: [0.88 - 0.88 / 30.0, 0.06 - 0.6 / 30.0, 0.0], denominator: [0.88, 0.6, 0.06] };

/// Hill's fit to ACES, which Godot gives 1.8 times the light.
const ACES: Rational =
    Rational { numerator: [1.0, 0.024_578_6, -0.000_090_537], denominator: [0.983_729, 0.432_951, 0.238_081] };
const ACES_GAIN: f32 = 1.8;
const INTO_ACES: [[f32; 3]; 3] = [[0.59719, 0.35458, 0.04823], [0.076, 0.90834, 0.01566], [0.0284, 0.13383, 0.83777]];
const FROM_ACES: [[f32; 3]; 3] =
    [[1.60475, -0.53108, -0.07367], [-0.10208, 1.10813, -0.00605], [-0.00327, -0.07276, 1.07602]];

/// Between linear sRGB and the space in which Godot's AgX applies its curve.
const INTO_AGX: [[f32; 3]; 3] = [
    [0.544_814_8, 0.373_787_4, 0.081_397_86],
    [0.140_416_95, 0.754_137_6, 0.105_445_5],
    [0.088_810_42, 0.178_871_75, 0.732_317_8],
];
const FROM_AGX: [[f32; 3]; 3] = [
    [1.964_887_4, -0.855_988_5, -0.108_898_92],
    [-0.299_313_37, 1.326_398, -0.027_084_6],
    [-0.164_352_74, -0.238_183_98, 1.402_536_7],
];

/// AgX leaves this as it is. Its toe is below, and its shoulder above.
const GREY: f32 = 0.18;

/// One quadratic over another, highest power first.
#[derive(Clone, Copy)]
pub struct Rational {
    numerator: [f32; 3],
    denominator: [f32; 3],
}

impl Rational {
    /// Scaled to be 1 at `white`.
    fn reaching_one_at(self, white: f32) -> Self {
        let [numerator, denominator] = [self.numerator, self.denominator].map(|[a, b, c]| (a * white + b) * white + c);
        Self { numerator: self.numerator.map(|coefficient| coefficient * denominator / numerator), ..self }
    }

    #[inline(always)]
    fn at<S: Simd>(&self, x: F<S>) -> F<S> {
        let Self { numerator, denominator } = self;
        ((x * numerator[0] + numerator[1]) * x + numerator[2])
            / ((x * denominator[0] + denominator[1]) * x + denominator[2])
    }
}

/// A tone mapper, with all that can be worked out before the first pixel.
pub enum ToneCurve {
    Linear,
    EachChannel(Rational),
    Aces(Rational),
    Agx(Agx),
}

/// A sigmoid toe, and a Reinhard shoulder that leaves it at the same slope and is 1 at white.
pub struct Agx {
    contrast: f32,
    /// The toe is `p / (p + toe)`, where `p` is the light to the power `contrast`.
    toe: f32,
    slope: f32,
    /// The shoulder is `s (slope + s · rise) / (1 + s · slope / (1 − GREY))` above grey, for light `s` above grey.
    rise: f32,
}

impl ToneCurve {
    pub fn new(mapper: ToneMapper) -> Self {
        match mapper {
            ToneMapper::Linear => Self::Linear,
            ToneMapper::Reinhard { white } => Self::EachChannel(Rational {
                numerator: [(white * white).recip(), 1.0, 0.0],
                denominator: [0.0, 1.0, 1.0],
            }),
            ToneMapper::Filmic { white } => Self::EachChannel(FILMIC.reaching_one_at(white)),
            ToneMapper::Aces { white } => Self::Aces(ACES.reaching_one_at(white * ACES_GAIN)),
            ToneMapper::Agx { white, contrast } => Self::Agx(Agx {
                contrast,
                toe: libm::powf(GREY, contrast) * (1.0 - GREY) / GREY,
                slope: contrast * (1.0 - GREY),
                rise: (1.0 - GREY) / ((white - GREY) * (white - GREY)),
            }),
        }
    }

    #[inline(always)]
    pub fn apply<S: Simd>(&self, light: Rgb<S>) -> Rgb<S> {
        if matches!(self, Self::Linear) {
            return light;
        }
        let light = by_channel!(|light| light.max(0.0).min(MAX_LIGHT));
        match self {
            Self::Linear => light,
            Self::EachChannel(rational) => by_channel!(|light| rational.at(light)),
            Self::Aces(rational) => {
                let light = light.transformed(&INTO_ACES);
                by_channel!(|light| rational.at(light * ACES_GAIN)).transformed(&FROM_ACES)
            }
            Self::Agx(agx) => {
                let light = light.transformed(&INTO_AGX);
                by_channel!(|light| agx.at(light)).transformed(&FROM_AGX)
            }
        }
    }
}

/// Any tone mapper in one form, for a shader: a matrix, a curve for each channel, and another matrix.
#[derive(Clone, Copy)]
pub struct ToneTerms {
    pub matrices: [Mat3; 2],
    /// The curve is one quadratic over another, highest power first.
    pub numerator: Vec3,
    pub denominator: Vec3,
    /// Below the first of these it is `p / (p + third)` instead, where `p` is the light to the power of the second.
    pub toe: Vec3,
    /// The most that the curve gives.
    pub ceiling: f32,
}

impl ToneTerms {
    /// Of a grade's exposure and tone mapping.
    pub fn new(grade: &Grade) -> Self {
        let Grade { tone_mapper: mapper, exposure, .. } = grade.sanitized();
        let matrix = |rows| Mat3::from_cols_array_2d(rows).transpose();
        let plain = |Rational { numerator, denominator }| Self {
            matrices: [Mat3::IDENTITY * exposure, Mat3::IDENTITY],
            numerator: numerator.into(),
            denominator: denominator.into(),
            toe: Vec3::new(0.0, 1.0, 1.0),
            ceiling: MAX_LIGHT,
        };
        match ToneCurve::new(mapper) {
            ToneCurve::Linear => plain(Rational { numerator: [0.0, 1.0, 0.0], denominator: [0.0, 0.0, 1.0] }),
            ToneCurve::EachChannel(curve) => plain(curve),
            ToneCurve::Aces(curve) => {
                Self { matrices: [matrix(&INTO_ACES) * (ACES_GAIN * exposure), matrix(&FROM_ACES)], ..plain(curve) }
            }
            ToneCurve::Agx(Agx { contrast, toe, slope, rise }) => {
                let rate = slope / (1.0 - GREY);
                let linear = slope + rate * GREY - 2.0 * rise * GREY;
                let numerator = [rise, linear, GREY - GREY * (linear + rise * GREY)];
                Self {
                    matrices: [matrix(&INTO_AGX) * exposure, matrix(&FROM_AGX)],
                    toe: Vec3::new(GREY, contrast, toe),
                    ceiling: 1.0,
                    ..plain(Rational { numerator, denominator: [0.0, rate, 1.0 - rate * GREY] })
                }
            }
        }
    }
}

impl Agx {
    #[inline(always)]
    fn at<S: Simd>(&self, light: F<S>) -> F<S> {
        let (is_dark, excess, power) = (light.simd_lt(GREY), light - GREY, pow(light, self.contrast));
        let denominator = excess * (self.slope / (1.0 - GREY)) + 1.0;
        let numerator = excess * (excess * self.rise + self.slope) + denominator * GREY;
        (is_dark.select(power, numerator) / is_dark.select(power + self.toe, denominator)).min(1.0)
    }
}

/// Blends in the glow and maps the tones, in the order that the blend calls for.
#[inline(always)]
pub fn with_glow<S: Simd>(
    curve: &ToneCurve,
    light: Rgb<S>,
    glow: Rgb<S>,
    blend: Blend,
    mix: f32,
    white: f32,
) -> Rgb<S> {
    let mapped = curve.apply(match blend {
        Blend::Add => by_channel!(|light, glow| light + glow),
        Blend::Screen => by_channel!(|light, glow| light + glow.min(white) * (light * -white.recip() + 1.0)),
        Blend::SoftLight => light,
        Blend::Replace => glow,
        Blend::Mix => by_channel!(|light, glow| light * (1.0 - mix) + glow),
    });
    if blend != Blend::SoftLight {
        return mapped;
    }
    let glow = curve.apply(glow);
    by_channel!(|mapped, glow| soft_light(mapped, clamp_to(glow, 1.0)))
}

/// The lightening half of the W3C's soft light. It leaves what is above white alone.
#[inline(always)]
fn soft_light<S: Simd>(base: F<S>, amount: F<S>) -> F<S> {
    let lifted = base.simd_le(0.25).select(((base * 16.0 - 12.0) * base + 4.0) * base, base.sqrt());
    base + base.simd_gt(1.0).select(splat(base.simd, 0.0), amount * (lifted - base))
}
