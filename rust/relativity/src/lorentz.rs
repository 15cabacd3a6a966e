//! Lorentz transformations.

use glam::{DMat4, DVec3};

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the speed is {0:.6}, and must be less than 1, the speed of light")]
pub struct SpeedError(f64);

impl SpeedError {
    pub fn check(velocity: DVec3) -> Result<(), Self> {
        // A unit vector in single precision may be a little shorter than 1.
        if velocity.length() < 1.0 - 1e-7 { Ok(()) } else { Err(Self(velocity.length())) }
    }
}

/// From the frame of one who has this velocity, to the frame in which that is measured. The speed must be under 1.
pub fn boost(velocity: DVec3) -> DMat4 {
    let gamma = (1.0 - velocity.length_squared()).max(1e-16).sqrt().recip();
    let u = velocity * gamma;
    let [x, y, z] = DVec3::AXES.map(|axis| (axis + u * (u.dot(axis) / (gamma + 1.0))).extend(u.dot(axis)));
    DMat4::from_cols(x, y, z, u.extend(gamma))
}

/// The velocity of a frame.
pub fn velocity_of(frame: &DMat4) -> DVec3 {
    frame.w_axis.truncate() / frame.w_axis.w
}
