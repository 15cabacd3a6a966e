//! The ellipsoid of the Earth or another body, which converts cell sizes from degrees to metres.

use crate::Size;

#[derive(Clone, Copy, Debug)]
pub struct Ellipsoid {
    /// Metres, at the equator.
    pub radius: f64,
    pub flattening: f64,
}

impl Ellipsoid {
    pub const WGS84: Self = Self { radius: 6_378_137.0, flattening: 1.0 / 298.257_223_563 };

    /// An inverse flattening of zero or infinity is a sphere's.
    pub fn new(radius: f64, inverse_flattening: f64) -> Self {
        Self { radius, flattening: if inverse_flattening > 1.0 { 1.0 / inverse_flattening } else { 0.0 } }
    }

    pub fn eccentricity_squared(self) -> f64 {
        self.flattening * (2.0 - self.flattening)
    }

    /// The straight distance between two places on it, each a longitude and a latitude in degrees.
    pub fn chord(self, from: [f64; 2], to: [f64; 2]) -> f64 {
        let [from, to] = [from, to].map(|place| {
            let [(east, ahead), (sin, cos)] = place.map(|degrees| libm::sincos(degrees.to_radians()));
            let prime_vertical = self.radius / (1.0 - self.eccentricity_squared() * sin * sin).sqrt();
            [cos * ahead, cos * east, sin * (1.0 - self.eccentricity_squared())].map(|part| part * prime_vertical)
        });
        (0..3).map(|axis| (to[axis] - from[axis]) * (to[axis] - from[axis])).sum::<f64>().sqrt()
    }

    /// The sides of a cell that spans `degrees` of longitude and of latitude, from the radii of curvature there.
    pub fn metres(self, degrees: [f64; 2], latitude: f64) -> Option<[f64; 2]> {
        // `libm`, since the platform's sine differs between machines in its last bit.
        let (sin, cos) = libm::sincos(latitude.to_radians());
        let eccentricity_squared = self.eccentricity_squared();
        let w_squared = 1.0 - eccentricity_squared * sin * sin;
        let prime_vertical = self.radius / w_squared.sqrt();
        let meridian = prime_vertical * (1.0 - eccentricity_squared) / w_squared;
        let sides = [degrees[0].to_radians() * prime_vertical * cos, degrees[1].to_radians() * meridian];
        (latitude.abs() < 90.0).then_some(sides)
    }
}

impl From<proj_core::Ellipsoid> for Ellipsoid {
    fn from(ellipsoid: proj_core::Ellipsoid) -> Self {
        Self { radius: ellipsoid.semi_major_axis(), flattening: ellipsoid.flattening() }
    }
}

/// The cell size of a grid that names no coordinate system. `corner` is the least x and y, as the file gives them.
///
/// A survey in metres with cells under 10 cm seldom lies within 360 m of its origin, unless it starts right on it.
pub fn metres_from_unknown_units(cell: [f64; 2], corner: [f64; 2], size: Size) -> Option<[f64; 2]> {
    let [west, south] = corner;
    let (east, north) = (west + cell[0] * f64::from(size.columns()), south + cell[1] * f64::from(size.rows()));
    // The outer cells of a grid whose samples lie on the poles or the date line overhang them.
    let fits_globe =
        west >= -180.0 - cell[0] && east <= 360.0 + cell[0] && south >= -90.0 - cell[1] && north <= 90.0 + cell[1];
    if cell[0].max(cell[1]) < 0.1 && fits_globe && corner != [0.0, 0.0] {
        Ellipsoid::WGS84.metres(cell, (south + north) / 2.0)
    } else {
        Some(cell)
    }
}
