//! Between the world and a black hole's own space, in which its mass is one.

use geodesic_geometry::Placement;
use geodesic_optics::{FieldSettings, Kerr};
use glam::{DAffine3, DMat3, DMat4, DVec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HoleFrame {
    pub kerr: Kerr,
    pub world_from_unit: DAffine3,
    /// The same without its scale.
    pub axes: DMat3,
    /// In world metres.
    pub mass: f64,
}

impl HoleFrame {
    /// `None` unless the field is a black hole that has a mass.
    pub fn new(settings: &FieldSettings, placement: &Placement) -> Option<Self> {
        let (kerr, scale) = (settings.kerr()?, DAffine3::from_scale(DVec3::splat(settings.mass.into())));
        let world_from_unit = placement.world_from_local().as_daffine3() * scale;
        let matrix = world_from_unit.matrix3;
        let y = matrix.y_axis.normalize();
        let x = matrix.x_axis.reject_from_normalized(y).normalize();
        let axes = DMat3::from_cols(x, y, x.cross(y) * matrix.determinant().signum());
        Some(Self { kerr, world_from_unit, axes, mass: matrix.determinant().abs().cbrt() })
    }

    pub fn to_unit(&self, point: DVec3) -> DVec3 {
        self.world_from_unit.matrix3.inverse() * (point - self.world_from_unit.translation)
    }

    /// That of the circular orbit through a world point, as the ZAMO there measures it, if there is one. With spin it
    /// is exact only in the equator.
    pub fn circular_velocity(&self, point: DVec3, is_clockwise: bool) -> Option<DVec3> {
        let (x, sense) = (self.to_unit(point), if is_clockwise { -1.0 } else { 1.0 });
        let (a, rho) = (self.kerr.spin * sense, self.kerr.rho(x.length()));
        // After Bardeen, Press and Teukolsky.
        let speed =
            (rho * rho - 2.0 * a * rho.sqrt() + a * a) / ((rho * (rho - 2.0) + a * a).sqrt() * (rho * rho.sqrt() + a));
        let around = DVec3::Y.cross(x).try_normalize().unwrap_or(DVec3::X);
        (speed.abs() < 1.0 && x.length() > self.kerr.horizon()).then(|| self.axes * around * (speed * sense))
    }

    /// Turns a four-vector from the hole's axes to the world's.
    pub(crate) fn to_world_axes(self) -> DMat4 {
        DMat4::from_mat3(self.axes)
    }
}
