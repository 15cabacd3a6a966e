//! Ingoing Kerr–Schild coordinates, which go through the horizon. Lengths are in masses.
//!
//! A place is `ρ` times a unit vector. The time and the angle about +Y are the Boyer–Lindquist ones, plus the integrals
//! of `2ρ/Δ` and `a/Δ` by `ρ`.

use geodesic_optics::Kerr;
use glam::{DMat3, DMat4, DVec3, DVec4};

/// The `ρ` inside which an eye's rays start in these coordinates. No disc comes further in.
pub fn near_radius(kerr: Kerr) -> f64 {
    Kerr { spin: kerr.spin.abs() }.innermost_stable_orbit().min(kerr.horizons().1 + 0.5)
}

/// The ingoing angle less the Boyer–Lindquist one.
pub fn angle_shift(kerr: Kerr, rho: f64) -> f64 {
    let (inner, outer) = kerr.horizons();
    kerr.spin / (outer - inner) * ((rho - outer) / (rho - inner)).ln()
}

/// The same for the time.
pub fn time_shift(kerr: Kerr, rho: f64) -> f64 {
    let (inner, outer) = kerr.horizons();
    2.0 / (outer - inner) * (outer * (rho - outer).ln() - inner * (rho - inner).ln())
}

/// The place of a quasi-isotropic point outside the horizon, and the matrix that takes a four-vector there.
pub fn from_isotropic(kerr: Kerr, x: DVec3) -> (DVec3, DMat4) {
    let (r, unit) = (x.length(), x.normalize());
    let (rho, root_delta) = (kerr.rho(r), kerr.root_delta(r));
    let (turn, delta) = (DMat3::from_rotation_y(angle_shift(kerr, rho)), root_delta * root_delta);
    let [x_axis, y_axis, z_axis] = DVec3::AXES.map(|axis| {
        let rise = root_delta / r * unit.dot(axis);
        let outward = (unit + DVec3::Y.cross(unit) * (rho * kerr.spin / delta)) * rise;
        (turn * (outward + axis.reject_from_normalized(unit) * (rho / r))).extend(2.0 * rho / delta * rise)
    });
    (turn * unit * rho, DMat4::from_cols(x_axis, y_axis, z_axis, DVec4::W))
}

/// The quasi-isotropic point of a place. Those coordinates wind round the horizon without end and stop there, so
/// inside the `ρ` of `winding_radius`, this is only a point that goes smoothly on to the centre.
pub fn to_isotropic(kerr: Kerr, place: DVec3, winding_radius: f64) -> DVec3 {
    let (rho, outer) = (place.length(), kerr.horizons().1);
    let r = if rho > outer { kerr.radius(rho) } else { kerr.horizon() * rho / outer };
    DMat3::from_rotation_y(-angle_shift(kerr, rho.max(winding_radius))) * place * (r / rho)
}

pub fn inverse_metric(kerr: Kerr, place: DVec3) -> DMat4 {
    let (a, rho) = (kerr.spin, place.length());
    let (unit, around) = (place / rho, DVec3::Y.cross(place) * a);
    let sigma = rho * rho + (a * unit.y).powi(2);
    let [x_axis, y_axis, z_axis] = DVec3::AXES.map(|axis| {
        let radial = (unit * (a * a - 2.0 * rho) + around) * unit.dot(axis) + unit * around.dot(axis);
        (axis * (rho * rho) + radial).extend(2.0 * place.dot(axis))
    });
    DMat4::from_cols(x_axis, y_axis, z_axis, (2.0 * place).extend(-sigma - 2.0 * rho)) * sigma.recip()
}
