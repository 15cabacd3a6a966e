//! The shapes of fields.

use glam::DVec3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShapeType {
    Sphere = 0,
    Box = 1,
}

impl ShapeType {
    /// The distance from the centre by which the shape is `radius ≤ r_outer`.
    pub fn radius(self, local: DVec3) -> f64 {
        match self {
            Self::Sphere => local.length(),
            Self::Box => local.abs().max_element(),
        }
    }

    /// The outward normal at a point of its surface, which is not of unit length.
    pub fn normal(self, local: DVec3) -> DVec3 {
        match self {
            Self::Sphere => local,
            Self::Box => DVec3::AXES[local.abs().max_position()] * local,
        }
    }
}
