//! Exposure that follows the picture's brightness.

use glam::{UVec2, Vec2};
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
    /// The mean of each metered pixel's brightest channel, within its limits.
    /// `viewport` is the size of the one that shows the picture, if Godot could draw that.
    pub fn luminance(&self, viewport: Option<UVec2>, size: UVec2, pixels: &[Texel]) -> f32 {
        let share = viewport.map_or(Vec2::ONE, metered_share);
        let metered = (share * size.as_vec2()).round().as_uvec2().max(UVec2::ONE).as_usizevec2();
        let brightest = |pixel: &Texel| f64::from(sanitize(*pixel)[..3].iter().copied().fold(0.0, f32::max));
        let rows = pixels.par_chunks(size.x.max(1) as usize).take(metered.y);
        let sums: Vec<f64> = rows.map(|row| row.iter().take(metered.x).map(brightest).sum()).collect();
        ((sums.iter().sum::<f64>() / metered.element_product() as f64) as f32).max(self.least).min(self.most)
    }

    /// The luminance that an eye is used to, some seconds after it was used to `before`. In the end it is `wanted`.
    pub fn adapt(&self, before: f32, wanted: f32, seconds: f32) -> f32 {
        let after = wanted + (before - wanted) * libm::expf(-self.speed.max(0.0) * seconds);
        if (after - wanted).abs() > 1e-3 * wanted { after } else { wanted }
    }
}

/// The part of a viewport that Godot meters, from the top left. It takes the means of 8×8 blocks again and again, and
/// each time leaves out the blocks that are not whole.
fn metered_share(size: UVec2) -> Vec2 {
    size.max(UVec2::ONE).as_vec2().map(|side| {
        let block = 8u32.pow((side as u32).ilog(8)) as f32;
        (side / block).floor() * block / side
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const AUTO: AutoExposure = AutoExposure { least: 0.1, most: 8.0, speed: 0.5, scale: 0.4 };

    #[test]
    fn the_brightest_channel_counts_within_the_limits() {
        let of = |color: Texel| AUTO.luminance(None, UVec2::new(2, 1), &[color, [f32::NAN; 4]]);
        assert_eq!([of([1.0, 3.0, 0.0, 9.0]), of([0.0; 4]), of([100.0; 4])], [1.5, 0.1, 8.0]);
    }

    #[test]
    fn blocks_that_are_not_whole_are_not_metered() {
        assert_eq!(metered_share(UVec2::new(1280, 720)), Vec2::new(1024.0 / 1280.0, 512.0 / 720.0));
        assert_eq!(metered_share(UVec2::new(7, 128)), Vec2::ONE);
    }

    #[test]
    fn it_adapts_alike_at_any_frame_rate_and_comes_to_rest() {
        let after =
            |frames: u32, seconds: f32| (0..frames).fold(1.0, |it, _| AUTO.adapt(it, 2.0, seconds / frames as f32));
        assert!((after(3, 2.0) - after(200, 2.0)).abs() < 1e-4 && (1.6..1.7).contains(&after(3, 2.0)));
        assert_eq!(after(100, 30.0), 2.0);
    }
}
