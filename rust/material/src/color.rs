//! Between sRGB and linear light.

use glam::Vec3;

pub fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// The 8-bit sRGB code of a linear value, clamped.
pub fn linear_to_srgb(value: f32) -> u8 {
    let encoded = if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    (encoded * 255.0).round() as u8
}

/// Makes a number safe to multiply and add: NaN becomes 0, and magnitudes stay far from overflow.
pub(crate) fn finite(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(-1e9, 1e9) }
}

pub(crate) fn finite_color(color: Vec3) -> Vec3 {
    color.map(finite)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn srgb_codes_survive_the_round_trip() {
        assert!((0..=255).all(|code| linear_to_srgb(srgb_to_linear(f32::from(code) / 255.0)) == code));
    }
}
