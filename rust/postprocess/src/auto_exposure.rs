//! Exposure that follows the picture's brightness.

use rayon::prelude::*;

use crate::Texel;
use crate::float_image::sanitize;

/// The `auto_exposure_*` properties of a `CameraAttributes`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AutoExposure {
    /// The luminances between which it adapts.
    pub least: f32,
    pub most: f32,
    /// The share of the way that it goes in a second.
    pub speed: f32,
    /// What the mean luminance becomes.
    pub scale: f32,
}

impl AutoExposure {
    /// The mean of each pixel's brightest channel, within its limits.
    pub fn luminance(&self, pixels: &[Texel]) -> f32 {
        let brightest = |pixel: &Texel| f64::from(sanitize(*pixel)[..3].iter().copied().fold(0.0, f32::max));
        let sums: Vec<f64> = pixels.par_chunks(4096).map(|run| run.iter().map(brightest).sum()).collect();
        ((sums.iter().sum::<f64>() / pixels.len().max(1) as f64) as f32).max(self.least).min(self.most)
    }

    /// The luminance that an eye is used to, some seconds after it was used to `before`. In the end it is `wanted`.
    pub fn adapt(&self, before: f32, wanted: f32, seconds: f32) -> f32 {
        let after = wanted + (before - wanted) * libm::expf(-self.speed.max(0.0) * seconds);
        if (after - wanted).abs() > 1e-3 * wanted { after } else { wanted }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const AUTO: AutoExposure = AutoExposure { least: 0.1, most: 8.0, speed: 0.5, scale: 0.4 };

    #[test]
    fn the_brightest_channel_counts_within_the_limits() {
        let of = |color: Texel| AUTO.luminance(&[color, [f32::NAN; 4]]);
        assert_eq!([of([1.0, 3.0, 0.0, 9.0]), of([0.0; 4]), of([100.0; 4])], [1.5, 0.1, 8.0]);
    }

    #[test]
    fn it_adapts_alike_at_any_frame_rate_and_comes_to_rest() {
        let after =
            |frames: u32, seconds: f32| (0..frames).fold(1.0, |it, _| AUTO.adapt(it, 2.0, seconds / frames as f32));
        assert!((after(3, 2.0) - after(200, 2.0)).abs() < 1e-4 && (1.6..1.7).contains(&after(3, 2.0)));
        assert_eq!(after(100, 30.0), 2.0);
    }
}
