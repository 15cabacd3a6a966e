use glam::{DVec3, Vec3};

pub const MOST_STARS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Star {
    /// Of unit length. North is +Y, and right ascension grows from −Z towards −X.
    pub direction: Vec3,
    /// Five more is a hundred times as faint.
    pub magnitude: f32,
    pub kelvin: f32,
}

/// The angles are in radians.
pub fn direction_of(right_ascension: f64, declination: f64) -> Vec3 {
    let ((sin, cos), (height, ring)) = (right_ascension.sin_cos(), declination.sin_cos());
    DVec3::new(-ring * sin, height, -ring * cos).as_vec3()
}

/// The temperature of a star with the colour index B − V, by Ballesteros's formula.
pub fn kelvin_of(color_index: f64) -> f64 {
    4600.0 * ((0.92 * color_index + 1.7).recip() + (0.92 * color_index + 0.62).recip())
}
