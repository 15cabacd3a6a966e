//! The frame of the ZAMO at a point outside the horizon, in the hole's quasi-isotropic coordinates.

use geodesic_optics::Kerr;
use glam::{DMat4, DVec3, DVec4};

pub struct Zamo {
    /// Its axes are along the hole's own.
    pub frame: DMat4,
    /// The rate of its clock.
    lapse: f64,
    /// Its speed round the hole times its lapse, as a vector.
    drift: DVec3,
}

impl Zamo {
    pub fn at(kerr: Kerr, x: DVec3) -> Self {
        let (a, r, around) = (kerr.spin, x.length(), DVec3::Y.cross(x));
        let (rho, root_delta) = (kerr.rho(r), kerr.root_delta(r));
        let (sigma, sin2) = (rho * rho + (a * x.y / r).powi(2), around.length_squared() / (r * r));
        let root_a = ((rho * rho + a * a).powi(2) - (root_delta * a).powi(2) * sin2).sqrt();
        let (lapse, omega) = (root_delta * sigma.sqrt() / root_a, 2.0 * a * rho / (root_a * root_a));
        // Circles round the axis are longer than the coordinates say. This form has no 0/0 on the axis.
        let shrink = -a * a * (sigma + 2.0 * rho) / (r * r * root_a * (sigma + root_a));
        let axis = |axis: DVec3| ((axis + around * (shrink * around.dot(axis))) * (r / sigma.sqrt())).extend(0.0);
        let [x_axis, y_axis, z_axis] = DVec3::AXES.map(axis);
        Self {
            frame: DMat4::from_cols(x_axis, y_axis, z_axis, (around * omega).extend(1.0) / lapse),
            lapse,
            drift: around * (omega * root_a / (sigma.sqrt() * r)),
        }
    }

    /// Its dot product with a four-momentum in this frame is the energy far from the hole.
    pub fn far_energy(&self) -> DVec4 {
        self.drift.extend(self.lapse)
    }

    /// The velocity that it measures of one who stands still. In the ergosphere that is more than light's.
    pub fn standing_velocity(&self) -> DVec3 {
        -self.drift / self.lapse
    }
}
