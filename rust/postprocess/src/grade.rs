//! The settings, with the meanings and defaults of Godot's `Environment`. Their `Debug` text is hashed into the comment
//! of each rendered file, so it must not change.

use std::sync::Arc;

use glam::UVec2;

use crate::Texel;
use crate::{Adjustments, AutoExposure, FloatImage};

/// The default only encodes light as sRGB.
#[derive(Clone, Debug, PartialEq)]
pub struct Grade {
    pub exposure: f32,
    pub tone_mapper: ToneMapper,
    pub glow: Option<Glow>,
    pub adjustments: Option<Adjustments>,
    /// The size that the picture is stretched to when it is shown. Glow's radii count in those pixels, so it keeps its
    /// look when the film shrinks. `None` is the picture's own size.
    pub shown_size: Option<UVec2>,
    pub layout: Layout,
    pub alpha: Alpha,
    pub auto_exposure: Option<AutoExposure>,
}

/// How a picture's pixels lie around the camera. The numbers are part of the script API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A flat rectangle.
    Camera = 0,
    /// The whole sphere: the left and right edges meet, and the top and bottom ones are points.
    Equirectangular = 1,
    /// The largest circle that fits, with black around it.
    Dome = 2,
}

/// The alpha of the codes. The light that they are made from is always premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alpha {
    Opaque,
    /// As in the texture of a transparent viewport.
    Premultiplied,
    /// As in a PNG file.
    Straight,
}

/// `white` is the exposed light that comes out as 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToneMapper {
    Linear,
    Reinhard { white: f32 },
    Filmic { white: f32 },
    Aces { white: f32 },
    Agx { white: f32, contrast: f32 },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Glow {
    /// The weight of each blur. The first is at half size, and each is twice as wide as the one before.
    pub levels: [f32; Self::LEVELS],
    /// The levels are scaled to add up to 1.
    pub is_normalized: bool,
    pub intensity: f32,
    /// Multiplies each level once more than the one before.
    pub strength: f32,
    /// Takes the place of `intensity` in [`Blend::Mix`].
    pub mix: f32,
    /// The least fraction of any light that glows.
    pub bloom: f32,
    pub blend: Blend,
    /// Light starts to glow here, and glows fully `ramp` above it.
    pub threshold: f32,
    pub ramp: f32,
    pub cap: f32,
    /// Is stretched over the picture, and multiplies the glow.
    pub map: Option<Arc<FloatImage>>,
    pub map_strength: f32,
    /// The levels are enlarged by a cubic B-spline, and otherwise linearly.
    pub is_bicubic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    Add,
    Screen,
    /// The only one that comes after tone mapping.
    SoftLight,
    Replace,
    Mix,
}

impl Default for Grade {
    fn default() -> Self {
        Self {
            exposure: 1.0,
            tone_mapper: ToneMapper::Linear,
            glow: None,
            adjustments: None,
            shown_size: None,
            layout: Layout::Camera,
            alpha: Alpha::Opaque,
            auto_exposure: None,
        }
    }
}

impl Default for Glow {
    fn default() -> Self {
        Self {
            levels: [0.0, 0.8, 0.4, 0.1, 0.0, 0.0, 0.0],
            is_normalized: false,
            intensity: 0.3,
            strength: 1.0,
            mix: 0.05,
            bloom: 0.0,
            blend: Blend::Screen,
            threshold: 1.0,
            ramp: 2.0,
            cap: 12.0,
            map: None,
            map_strength: 0.8,
            is_bicubic: true,
        }
    }
}

/// Far beyond any use, and low enough that no product of settings and light overflows.
const MAX_SETTING: f32 = 1e4;

fn clamp_or(value: f32, min: f32, max: f32, if_nan: f32) -> f32 {
    if value.is_nan() { if_nan } else { value.clamp(min, max) }
}

impl Grade {
    /// The luminance that auto exposure settles on for a picture, or 1 if that is off.
    pub fn luminance(&self, size: UVec2, pixels: &[Texel]) -> f32 {
        let viewport = (self.layout == Layout::Camera).then(|| self.shown_size.unwrap_or(size));
        self.auto_exposure.map_or(1.0, |auto| auto.luminance(viewport, size, pixels))
    }

    /// Whether it does no more than expose each pixel and map its tone.
    pub fn is_only_toned(&self) -> bool {
        self.glow.is_none()
            && self.adjustments.as_ref().is_none_or(|adjustments| *adjustments == Adjustments::default())
    }

    /// The same with its auto exposure fixed, for an eye that is used to this luminance.
    #[must_use]
    pub fn adapted_to(&self, luminance: f32) -> Self {
        let gain = self.auto_exposure.map_or(1.0, |auto| auto.scale / luminance.max(1e-6));
        Self { exposure: self.exposure * gain, auto_exposure: None, ..self.clone() }
    }

    /// The grade that is applied: every number within its range, and the default in place of NaN.
    pub fn sanitized(&self) -> Self {
        Self {
            exposure: clamp_or(self.exposure, 0.0, MAX_SETTING, 1.0),
            tone_mapper: self.tone_mapper.sanitized(),
            glow: self.glow.as_ref().map(Glow::sanitized),
            adjustments: self.adjustments.as_ref().map(|it| Adjustments {
                brightness: clamp_or(it.brightness, 0.0, MAX_SETTING, 1.0),
                contrast: clamp_or(it.contrast, -MAX_SETTING, MAX_SETTING, 1.0),
                saturation: clamp_or(it.saturation, -MAX_SETTING, MAX_SETTING, 1.0),
                correction: it.correction.clone(),
            }),
            shown_size: self.shown_size.filter(|size| size.min_element() > 0),
            ..*self
        }
    }
}

impl ToneMapper {
    pub const AGX_WHITE: f32 = 16.29;
    pub const AGX_CONTRAST: f32 = 1.25;

    pub(crate) fn white(self) -> f32 {
        match self {
            Self::Linear => 1.0,
            Self::Reinhard { white } | Self::Filmic { white } | Self::Aces { white } | Self::Agx { white, .. } => white,
        }
    }

    /// The least whites are Godot's own.
    fn sanitized(self) -> Self {
        let white = clamp_or(self.white(), 1.0, MAX_SETTING, 1.0);
        match self {
            Self::Linear => self,
            Self::Reinhard { .. } => Self::Reinhard { white },
            Self::Filmic { .. } => Self::Filmic { white },
            Self::Aces { .. } => Self::Aces { white },
            Self::Agx { white, contrast } => Self::Agx {
                white: clamp_or(white, 2.0, MAX_SETTING, Self::AGX_WHITE),
                contrast: clamp_or(contrast, 0.01, 16.0, Self::AGX_CONTRAST),
            },
        }
    }
}

impl Glow {
    pub const LEVELS: usize = 7;

    fn sanitized(&self) -> Self {
        let usual = Self::default();
        Self {
            levels: self.levels.map(|weight| clamp_or(weight, 0.0, MAX_SETTING, 0.0)),
            intensity: clamp_or(self.intensity, 0.0, MAX_SETTING, usual.intensity),
            strength: clamp_or(self.strength, 0.0, 16.0, usual.strength),
            mix: clamp_or(self.mix, 0.0, 1.0, usual.mix),
            bloom: clamp_or(self.bloom, 0.0, MAX_SETTING, usual.bloom),
            threshold: clamp_or(self.threshold, -MAX_SETTING, MAX_SETTING, usual.threshold),
            ramp: clamp_or(self.ramp, 1e-6, MAX_SETTING, usual.ramp),
            cap: clamp_or(self.cap, 0.0, MAX_SETTING, usual.cap),
            map_strength: clamp_or(self.map_strength, 0.0, 1.0, usual.map_strength),
            ..self.clone()
        }
    }

    /// What multiplies the sum of the levels.
    pub(crate) fn gain(&self) -> f32 {
        if self.blend == Blend::Mix { self.mix } else { self.intensity }
    }

    /// Each level's weight in the sum, as far as the last that Godot would make.
    pub(crate) fn weights(&self) -> Vec<f32> {
        let sum: f32 = self.levels.iter().sum();
        let weights = self.levels.map(|weight| if self.is_normalized && sum > 0.0 { weight / sum } else { weight });
        let last = weights.iter().rposition(|&weight| weight > 0.01).unwrap_or(0);
        weights[..=last].iter().map(|&weight| if weight > 1e-4 { weight } else { 0.0 }).collect()
    }
}
