use geodesic_geometry::Aabb3;
use glam::{DAffine3, DVec3};

/// An axis-aligned box in double precision, which includes its faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub(crate) const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };
    pub(crate) const EVERYTHING: Self = Self { min: DVec3::NEG_INFINITY, max: DVec3::INFINITY };

    /// The box around all that it passes through in a straight move.
    #[inline]
    #[must_use]
    pub fn swept(&self, motion: DVec3) -> Self {
        Self { min: self.min + motion.min(DVec3::ZERO), max: self.max + motion.max(DVec3::ZERO) }
    }

    #[inline]
    #[must_use]
    pub fn expand(&self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline]
    pub(crate) fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    pub(crate) fn half_area(&self) -> f64 {
        let size = self.max - self.min;
        size.x * size.y + size.y * size.z + size.z * size.x
    }

    #[inline]
    pub(crate) fn transformed(&self, transform: &DAffine3) -> Self {
        let center = transform.transform_point3((self.min + self.max) * 0.5);
        let extents = transform.matrix3.abs() * ((self.max - self.min) * 0.5);
        Self { min: center - extents, max: center + extents }
    }

    /// Rounding keeps order, so this overlaps every `f32` box that the exact one does.
    pub(crate) fn rounded(&self) -> Aabb3 {
        Aabb3 { min: self.min.as_vec3(), max: self.max.as_vec3() }
    }
}

impl From<Aabb3> for Bounds {
    fn from(bounds: Aabb3) -> Self {
        Self { min: bounds.min.as_dvec3(), max: bounds.max.as_dvec3() }
    }
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}
