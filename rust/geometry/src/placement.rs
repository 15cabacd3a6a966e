use glam::{Affine3A, DMat3, Mat3};

/// A transform that is finite and can be inverted, with its inverse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    world_from_local: Affine3A,
    local_from_world: Affine3A,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlacementError {
    #[error("its transform holds a NaN or an infinite value")]
    NotFinite,
    #[error("its transform has a scale of zero")]
    Flat,
    #[error("its position or scale is beyond {:e}", Placement::LIMIT)]
    TooLarge,
}

impl Placement {
    pub const IDENTITY: Self = Self { world_from_local: Affine3A::IDENTITY, local_from_world: Affine3A::IDENTITY };

    /// The largest coordinate, length or scale accepted anywhere: products of several must fit an `f32`.
    pub const LIMIT: f32 = 1e9;

    pub fn new(world_from_local: Affine3A) -> Result<Self, PlacementError> {
        if !world_from_local.is_finite() {
            return Err(PlacementError::NotFinite);
        }
        if world_from_local.to_cols_array().iter().any(|value| value.abs() > Self::LIMIT) {
            return Err(PlacementError::TooLarge);
        }
        let precise = world_from_local.as_daffine3();
        let basis = precise.matrix3;
        let volume = basis.x_axis.length() * basis.y_axis.length() * basis.z_axis.length();
        if basis.determinant().abs() <= 1e-7 * volume {
            return Err(PlacementError::Flat);
        }
        let local_from_world = precise.inverse().as_affine3a();
        if local_from_world.matrix3.to_cols_array().iter().any(|value| value.abs() > Self::LIMIT) {
            return Err(PlacementError::Flat);
        }
        Ok(Self { world_from_local, local_from_world })
    }

    pub fn world_from_local(&self) -> &Affine3A {
        &self.world_from_local
    }

    pub fn local_from_world(&self) -> &Affine3A {
        &self.local_from_world
    }

    /// Its axes in the world, each of unit length.
    pub fn unit_axes(&self) -> Mat3 {
        let Mat3 { x_axis, y_axis, z_axis } = self.world_from_local.matrix3.into();
        Mat3::from_cols(x_axis.normalize(), y_axis.normalize(), z_axis.normalize())
    }

    /// The least and the greatest factor by which a local length is stretched.
    pub fn stretch(&self) -> (f32, f32) {
        let basis = self.world_from_local.as_daffine3().matrix3;
        ((1.0 / largest_stretch(basis.inverse())) as f32, largest_stretch(basis) as f32)
    }
}

/// The largest singular value, from the trigonometric roots of the characteristic cubic of `MᵀM`.
fn largest_stretch(matrix: DMat3) -> f64 {
    let gram = matrix.transpose() * matrix;
    let mean = (gram.x_axis.x + gram.y_axis.y + gram.z_axis.z) / 3.0;
    let deviation = gram - DMat3::IDENTITY * mean;
    let spread = (deviation.to_cols_array().iter().map(|value| value * value).sum::<f64>() / 6.0).sqrt();
    if spread <= 1e-12 * mean {
        return mean.sqrt();
    }
    let angle = ((deviation / spread).determinant() / 2.0).clamp(-1.0, 1.0).acos() / 3.0;
    (mean + 2.0 * spread * angle.cos()).sqrt()
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;

    #[test]
    fn transforms_without_an_inverse_are_refused() {
        let scaled = |scale| Placement::new(Affine3A::from_scale(scale));
        assert_eq!(scaled(Vec3::new(1.0, 0.0, 1.0)), Err(PlacementError::Flat));
        assert_eq!(scaled(Vec3::splat(1e-20)), Err(PlacementError::Flat));
        assert_eq!(scaled(Vec3::NAN), Err(PlacementError::NotFinite));
        assert_eq!(scaled(Vec3::splat(1e20)), Err(PlacementError::TooLarge));
        assert!(scaled(Vec3::new(-1e-4, 1e4, 1.0)).is_ok());
    }

    #[test]
    fn stretch_is_found_under_any_rotation() {
        let turn = Affine3A::from_quat(Quat::from_euler(glam::EulerRot::XYZ, 0.3, 1.1, -0.7));
        let placement = Placement::new(turn * Affine3A::from_scale(Vec3::new(0.5, -3.0, 2.0)) * turn).unwrap();
        let (least, greatest) = placement.stretch();
        assert!((least - 0.5).abs() < 1e-5 && (greatest - 3.0).abs() < 1e-5);
    }
}
