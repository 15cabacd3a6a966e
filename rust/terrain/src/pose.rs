use geodesic_heightfile::MAX_HEIGHT;
use glam::{Affine3A, DMat2, DMat3, DQuat, DVec2, DVec3, Vec3, Vec3Swizzles};

use crate::Heightfield;

/// A node's transform without its tilt: ground has one height at each point only while its Y axis is the world's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Its Y axis points up.
    world_from_local: Affine3A,
    /// What is left of a Y scale that is zero or negative, to be applied to the heights.
    height_factor: f32,
    is_tilted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PoseError {
    #[error("its transform holds a NaN or an infinite value")]
    NotFinite,
    #[error("its transform has a scale of zero along X or Z")]
    Flat,
    #[error("its position, size or heights reach beyond {MAX_HEIGHT:e} m")]
    TooLarge,
}

impl Pose {
    pub const IDENTITY: Self = Self { world_from_local: Affine3A::IDENTITY, height_factor: 1.0, is_tilted: false };

    pub fn new(transform: Affine3A) -> Result<Self, PoseError> {
        if !transform.is_finite() {
            return Err(PoseError::NotFinite);
        }
        let mut basis = transform.as_daffine3().matrix3;
        let leans = |lean: f64, axis: DVec3| lean.abs() > 1e-5 * axis.abs().max_element();
        let DMat3 { x_axis, y_axis, z_axis } = basis;
        let is_tilted = leans(x_axis.y, x_axis) || leans(z_axis.y, z_axis) || leans(y_axis.xz().length(), y_axis);
        if is_tilted && let Some(up) = z_axis.cross(x_axis).try_normalize() {
            basis = DMat3::from_quat(DQuat::from_rotation_arc(up, DVec3::Y.copysign(up))) * basis;
        }
        let (across, along, y_scale) =
            (basis.x_axis.as_vec3().with_y(0.0), basis.z_axis.as_vec3().with_y(0.0), basis.y_axis.y as f32);
        let (y_scale, height_factor) = if y_scale > 0.0 { (y_scale, 1.0) } else { (1.0, y_scale) };
        let world_from_local =
            Affine3A::from_cols(across.into(), (Vec3::Y * y_scale).into(), along.into(), transform.translation);
        let pose = Self { world_from_local, height_factor, is_tilted };
        let xz_basis = pose.xz_basis();
        let is_flat = xz_basis.determinant().abs() <= 1e-7 * xz_basis.x_axis.length() * xz_basis.y_axis.length();
        if is_flat { Err(PoseError::Flat) } else { Ok(pose) }
    }

    pub fn world_from_local(&self) -> &Affine3A {
        &self.world_from_local
    }

    /// Refuses a heightfield that would reach further than renderers and physics engines can work with, in either
    /// space.
    pub fn check(&self, heightfield: &Heightfield) -> Result<(), PoseError> {
        let local = heightfield.bounds().map_or(Vec3::ZERO, |(min, max)| min.abs().max(max.abs()));
        let world = self.world_from_local.matrix3.abs() * local + Vec3::from(self.world_from_local.translation).abs();
        let is_within = |reach: Vec3| reach.cmple(Vec3::splat(MAX_HEIGHT)).all();
        if is_within(local) && is_within(world) { Ok(()) } else { Err(PoseError::TooLarge) }
    }

    pub fn height_factor(&self) -> f32 {
        self.height_factor
    }

    /// Whether the transform that it was made from was tilted.
    pub fn is_tilted(&self) -> bool {
        self.is_tilted
    }

    pub(crate) fn is_mirrored(&self) -> bool {
        self.xz_basis().determinant() < 0.0
    }

    /// From local (x, z) to the world's, without the translation.
    pub(crate) fn xz_basis(&self) -> DMat2 {
        let basis = self.world_from_local.matrix3;
        DMat2::from_cols(basis.x_axis.xz().as_dvec2(), basis.z_axis.xz().as_dvec2())
    }

    pub(crate) fn origin(&self) -> DVec2 {
        self.world_from_local.translation.xz().as_dvec2()
    }
}
