use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3A, Vec3};

/// An axis-aligned box that includes its faces.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Aabb3 {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb3 {
    /// Holds nothing, and is the identity of [`union`](Self::union).
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn from_segment(a: Vec3, b: Vec3) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    pub fn around(center: Vec3, extents: Vec3) -> Self {
        Self { min: center - extents, max: center + extents }
    }

    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    pub fn center(&self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// Half the size.
    pub fn extents(&self) -> Vec3 {
        self.max * 0.5 - self.min * 0.5
    }

    /// The largest magnitude of each coordinate, which sets the scale of rounding errors.
    pub fn max_abs(&self) -> Vec3 {
        self.min.abs().max(self.max.abs())
    }

    #[must_use]
    pub fn encapsulate(&self, point: Vec3) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    #[must_use]
    pub fn expand(&self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub fn distance_to(&self, point: Vec3) -> f32 {
        (self.min - point).max(point - self.max).max(Vec3::ZERO).length()
    }

    pub fn half_area(&self) -> f32 {
        let size = (self.max - self.min).max(Vec3::ZERO);
        size.x * size.y + size.y * size.z + size.z * size.x
    }

    /// Bounds of the transformed box, padded to hold points whose own transform rounded outwards.
    #[must_use]
    pub fn transformed(&self, transform: &Affine3A) -> Self {
        let absolute: Mat3A = transform.matrix3.abs();
        let rounding = (absolute * self.max_abs() + Vec3::from(transform.translation.abs())) * (4.0 * f32::EPSILON);
        Self::around(transform.transform_point3(self.center()), absolute * self.extents() + rounding)
    }
}

impl Default for Aabb3 {
    fn default() -> Self {
        Self::EMPTY
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_segment_gives_its_box_in_either_order() {
        let aabb = Aabb3::from_segment(Vec3::new(3.0, 0.0, -1.0), Vec3::new(1.0, 4.0, -1.0));
        assert_eq!(aabb.center(), Vec3::new(2.0, 2.0, -1.0));
        assert_eq!(aabb.extents(), Vec3::new(1.0, 2.0, 0.0));
        assert!(aabb.contains(Vec3::new(3.0, 4.0, -1.0)));
        assert!(!aabb.contains(Vec3::new(3.0, 4.0, -0.9)));
        assert!(aabb.expand(0.2).contains(Vec3::new(3.0, 4.0, -0.9)));
    }

    #[test]
    fn the_empty_box_meets_nothing_and_adds_nothing() {
        let unit = Aabb3::around(Vec3::ZERO, Vec3::ONE);
        assert!(!Aabb3::EMPTY.overlaps(&unit) && !Aabb3::EMPTY.contains(Vec3::ZERO));
        assert_eq!(Aabb3::EMPTY.union(&unit), unit);
        assert_eq!(Aabb3::EMPTY.encapsulate(Vec3::X), Aabb3::from_segment(Vec3::X, Vec3::X));
    }

    #[test]
    fn boxes_that_share_a_face_overlap() {
        let unit = Aabb3::around(Vec3::ZERO, Vec3::ONE);
        assert!(unit.overlaps(&Aabb3::around(Vec3::X * 2.0, Vec3::ONE)));
        assert!(!unit.overlaps(&Aabb3::around(Vec3::X * 2.1, Vec3::ONE)));
    }
}
