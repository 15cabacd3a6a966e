//! Keeps NaN and infinity out of what users give.

use glam::Vec3;

/// Makes a number safe to multiply and add: NaN becomes 0, and magnitudes stay far from overflow.
pub fn finite(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(-1e9, 1e9) }
}

pub fn finite_vec3(vector: Vec3) -> Vec3 {
    vector.map(finite)
}
