//! The shape of a dab: one touch of a brush.

use std::sync::Arc;

use geodesic_terrain::{Ground, MAX_HEIGHT, Region};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

#[derive(Clone)]
pub struct Brush {
    /// The share of the radius over which it fades, from 0 to 1.
    pub falloff: f64,
    pub picture: Option<Arc<Picture>>,
    /// By which the picture is turned about Y, in radians.
    pub angle: f64,
    /// Of the noise tool: the width of its largest bumps in metres, and their seed.
    pub noise_size: f64,
    pub noise_seed: u32,
}

impl Default for Brush {
    fn default() -> Self {
        Self { falloff: 1.0, picture: None, angle: 0.0, noise_size: 8.0, noise_seed: 0 }
    }
}

/// Strengths over the square around a dab, by rows from −Z.
pub struct Picture {
    pub size: UVec2,
    pub values: Vec<f32>,
}

impl Picture {
    /// `at` runs from −1 to 1.
    fn value(&self, at: DVec2) -> f64 {
        let last = self.size - 1;
        let place = ((at * 0.5 + 0.5) * self.size.as_dvec2() - 0.5).clamp(DVec2::ZERO, last.as_dvec2());
        let share = |corner: UVec2| {
            let texel = (place.as_uvec2() + corner).min(last);
            let weight = (1.0 - corner.as_dvec2() - place.fract_gl()).abs().element_product();
            weight * f64::from(self.values[(texel.y * self.size.x + texel.x) as usize])
        };
        [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(share).iter().sum()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum DabError {
    #[error("its position must be finite and within ±{MAX_HEIGHT:e}, not {0}")]
    Position(DVec3),
    #[error("its radius must be above 0 and at most {MAX_HEIGHT:e}, not {0}")]
    Radius(f64),
    #[error("its strength must be finite and within ±{MAX_HEIGHT:e}, not {0}")]
    Strength(f64),
}

/// In the world. It covers what is within its radius of a line, which is a single point for all but a ramp.
#[derive(Clone)]
pub struct Dab {
    ends: [DVec3; 2],
    radius: f64,
    pub(crate) strength: f64,
    pub(crate) brush: Brush,
    /// The cosine and sine of the brush's angle.
    turn: DVec2,
}

impl Dab {
    pub fn new(ends: [DVec3; 2], radius: f64, strength: f64, brush: Brush) -> Result<Self, DabError> {
        let is_within = |value: f64| value.abs() <= MAX_HEIGHT.into();
        if let Some(&end) = ends.iter().find(|end| !end.to_array().into_iter().all(is_within)) {
            Err(DabError::Position(end))
        } else if !(radius > 0.0 && is_within(radius)) {
            Err(DabError::Radius(radius))
        } else if !is_within(strength) {
            Err(DabError::Strength(strength))
        } else {
            Ok(Self { ends, radius, strength, turn: DVec2::new(libm::cos(brush.angle), libm::sin(brush.angle)), brush })
        }
    }

    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// The least and greatest X and Z that it reaches.
    pub fn bounds(&self) -> (DVec2, DVec2) {
        let [from, to] = self.ends.map(DVec3::xz);
        (from.min(to) - self.radius, from.max(to) + self.radius)
    }

    /// The nearest point of its line.
    #[inline]
    pub(crate) fn nearest(&self, xz: DVec2) -> DVec3 {
        let [from, to] = self.ends;
        let (along, length_squared) = ((to - from).xz(), from.xz().distance_squared(to.xz()));
        if length_squared == 0.0 {
            from
        } else {
            from + (to - from) * ((xz - from.xz()).dot(along) / length_squared).clamp(0.0, 1.0)
        }
    }

    /// From 0 to 1, without the strength.
    #[inline]
    pub(crate) fn weight(&self, xz: DVec2) -> f64 {
        let offset = (xz - self.nearest(xz).xz()) / self.radius;
        let inside = 1.0 - offset.length();
        if inside <= 0.0 {
            return 0.0;
        }
        let share = (inside / self.brush.falloff).min(1.0);
        let picture = self.brush.picture.as_ref().map_or(1.0, |picture| picture.value(self.turn.rotate(offset)));
        share * share * (3.0 - 2.0 * share) * picture
    }

    /// The points that it may reach in a grid whose point `p` is at the fraction `(p + shift) / steps` of a terrain.
    pub(crate) fn points_on(&self, ground: &Ground, steps: UVec2, shift: f64, last: UVec2) -> Option<Region> {
        let (min, max) = self.bounds();
        let (min, max) = ground.fractions_in(min, max);
        Region::between(min * steps.as_dvec2() - shift, max * steps.as_dvec2() - shift, last)
    }
}
