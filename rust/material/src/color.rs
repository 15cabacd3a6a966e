//! Between sRGB and linear light.

use fearless_simd::prelude::*;
use geodesic_simd::{F, polynomial};

pub fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// The 8-bit sRGB code of a linear value, clamped.
pub fn linear_to_srgb(value: f32) -> u8 {
    let encoded = if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    (encoded * 255.0).round() as u8
}

/// From an sRGB code of 0 to 255 to linear light, within a twentieth of a code.
#[inline(always)]
pub fn decode_srgb<S: Simd>(code: F<S>) -> F<S> {
    const FIT: [f32; 6] = {
        let (mut fit, mut power) =
            ([0.073_382_91, -0.274_884_52, 0.640_505_8, 0.528_496_9, 0.031_535_16, 0.000_963_786_6], 0);
        let mut scale = 1.0;
        while power < 6 {
            (fit[5 - power], scale, power) = (fit[5 - power] * scale, scale / 255.0, power + 1);
        }
        fit
    };
    code.simd_gt(10.5).select(polynomial(code, FIT), code * (1.0 / (255.0 * 12.92)))
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use geodesic_simd::{SimdLevel, splat};

    use super::*;

    #[test]
    fn srgb_codes_survive_the_round_trip() {
        assert!((0..=255).all(|code| linear_to_srgb(srgb_to_linear(f32::from(code) / 255.0)) == code));
    }

    #[test]
    fn every_srgb_code_decodes_to_itself() {
        for code in 0..=255 {
            let value = f32::from(code) / 255.0;
            let linear = dispatch!(SimdLevel::chosen().level, simd => decode_srgb(splat(simd, code.into()))[0]);
            assert!((linear - srgb_to_linear(value)).abs() < 1e-4);
            assert_eq!(linear_to_srgb(linear), code);
        }
    }
}
