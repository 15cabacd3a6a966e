use glam::DVec3;

use crate::Bounds;

/// The points within `radius` of an upright segment, its axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    /// The axis's lower end.
    pub low: DVec3,
    /// Of the axis.
    pub length: f64,
    pub radius: f64,
}

impl Capsule {
    /// One that is shorter than it is wide becomes a sphere of that height.
    #[inline]
    pub fn standing(feet: DVec3, radius: f64, height: f64) -> Self {
        let radius = radius.min(height * 0.5);
        Self { low: feet.with_y(feet.y + radius), length: height - 2.0 * radius, radius }
    }

    #[inline]
    pub fn sphere(center: DVec3, radius: f64) -> Self {
        Self { low: center, length: 0.0, radius }
    }

    /// The axis's upper end.
    #[inline]
    pub fn high(&self) -> DVec3 {
        self.low.with_y(self.low.y + self.length)
    }

    #[inline]
    pub fn center(&self) -> DVec3 {
        self.low.with_y(self.low.y + self.length * 0.5)
    }

    #[inline]
    #[must_use]
    pub fn moved(&self, motion: DVec3) -> Self {
        Self { low: self.low + motion, ..*self }
    }

    #[inline]
    #[must_use]
    pub fn grown(&self, margin: f64) -> Self {
        Self { radius: self.radius + margin, ..*self }
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.low - self.radius, max: self.high() + self.radius }
    }

    /// The end of the axis that is furthest in a direction.
    #[inline]
    pub fn end_towards(&self, direction: DVec3) -> DVec3 {
        if direction.y > 0.0 { self.high() } else { self.low }
    }
}
