//! Turned axes, in which a capsule that is not upright in the world is upright again.

use glam::{DAffine3, DMat3, DVec3};

use crate::Bounds;

/// A rotation and a translation, from local coordinates to the world's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub axes: DMat3,
    pub origin: DVec3,
}

impl Frame {
    pub const IDENTITY: Self = Self { axes: DMat3::IDENTITY, origin: DVec3::ZERO };

    /// The one at the world's origin whose Y axis is this unit vector. It depends on nothing else.
    pub fn upright(up: DVec3) -> Self {
        // The shortest arc from whichever of Y and -Y is nearer, so that nothing is divided by almost zero.
        let sign = if up.y < 0.0 { -1.0 } else { 1.0 };
        let factor = -up.x / (sign + up.y);
        let x_axis = DVec3::new(1.0 + sign * up.x * factor, -sign * up.x, sign * up.z * factor);
        Self { axes: DMat3::from_cols(x_axis, up, x_axis.cross(up)), origin: DVec3::ZERO }
    }

    #[inline]
    pub fn to_world(&self, point: DVec3) -> DVec3 {
        self.axes * point + self.origin
    }

    #[inline]
    pub fn to_local(&self, point: DVec3) -> DVec3 {
        self.vector_to_local(point - self.origin)
    }

    #[inline]
    pub fn vector_to_local(&self, vector: DVec3) -> DVec3 {
        self.axes.transpose() * vector
    }

    /// `inner`, whose world is this frame's local space.
    #[must_use]
    pub fn then(&self, inner: &Self) -> Self {
        Self { axes: self.axes * inner.axes, origin: self.to_world(inner.origin) }
    }

    #[must_use]
    pub fn inverse(&self) -> Self {
        Self { axes: self.axes.transpose(), origin: self.to_local(DVec3::ZERO) }
    }

    pub fn affine(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.axes, self.origin)
    }

    pub fn bounds_to_world(&self, bounds: &Bounds) -> Bounds {
        bounds.transformed(&self.affine())
    }
}

/// The least rotation that takes one unit vector to another. `None` if they are opposite.
pub fn rotation_between(from: DVec3, to: DVec3) -> Option<DMat3> {
    let (cosine, axis) = (from.dot(to), from.cross(to));
    let turned = |vector: DVec3| vector * cosine + axis.cross(vector) + axis * (axis.dot(vector) / (1.0 + cosine));
    (cosine > -1.0 + 1e-6).then(|| DMat3::from_cols(turned(DVec3::X), turned(DVec3::Y), turned(DVec3::Z)))
}
