//! Blurs what is out of focus. Three blurs along lines make a hexagon, as in McIntosh, Riecke and DiPaola's method.

use glam::{FloatExt, IVec2, UVec2, Vec2, Vec4};
use rayon::prelude::*;

use crate::Texel;

/// The most samples on each side of a pixel.
const MOST_STEPS: f32 = 10.0;

/// Radii are shares of the picture's height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthOfField {
    pub near: Option<Focus>,
    pub far: Option<Focus>,
    pub radius: f32,
    /// No blur is wider.
    pub most_radius: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Focus {
    /// The depth at which blur begins.
    pub distance: f32,
    /// The metres over which it grows to its radius. `None` is the law of a thin lens.
    pub transition: Option<f32>,
}

/// A pixel, and the radius of its blur in pixels, which is negative in front of the focus.
type Sample = (Vec4, f32);

impl DepthOfField {
    fn radius_at(&self, depth: f32) -> f32 {
        let share = |focus: Focus| {
            let gap = (depth - focus.distance).abs();
            focus.transition.map_or(gap / depth.max(1e-6), |transition| gap.smoothstep(0.0, transition.max(1e-6)))
        };
        match (self.near, self.far) {
            (Some(near), _) if depth < near.distance => -(share(near) * self.radius).min(self.most_radius),
            (_, Some(far)) if depth > far.distance => (share(far) * self.radius).min(self.most_radius),
            _ => 0.0,
        }
    }

    /// `depths` has one for each pixel. It runs on the threads of rayon's current pool.
    pub fn blur(&self, size: UVec2, pixels: &mut [Texel], depths: impl Iterator<Item = f32>) {
        let radii = depths.map(|depth| self.radius_at(depth.min(1e30)) * size.y as f32);
        let sharp: Vec<Sample> = pixels.iter().map(|&pixel| Vec4::from(pixel)).zip(radii).collect();
        let reach =
            sharp.iter().fold(0.0, |most: f32, (_, radius)| most.max(radius.abs())).min(size.max_element() as f32);
        if reach < 0.5 {
            return;
        }
        let lines = Lines { size, reach, has_near: sharp.iter().any(|(_, radius)| *radius < 0.0) };
        let upright: Vec<Sample> =
            (0..sharp.len()).into_par_iter().map(|index| lines.mean(&sharp, index, Vec2::Y)).collect();
        pixels.par_iter_mut().enumerate().for_each(|(index, pixel)| {
            let [left, right] = [-0.866, 0.866].map(|across| lines.mean(&upright, index, Vec2::new(across, 0.5)).0);
            *pixel = left.min(right).into();
        });
    }
}

struct Lines {
    size: UVec2,
    /// The greatest radius.
    reach: f32,
    has_near: bool,
}

impl Lines {
    /// Blur spreads over what is behind, and never over what is in front.
    fn mean(&self, samples: &[Sample], index: usize, along: Vec2) -> Sample {
        let (color, radius) = samples[index];
        let reach = if self.has_near { self.reach } else { radius };
        let (steps, last) = (reach.ceil().min(MOST_STEPS) as i32, self.size.as_ivec2() - 1);
        let middle = IVec2::new((index % self.size.x as usize) as i32, (index / self.size.x as usize) as i32);
        let (mut sum, mut radii, mut whole) = (color, radius, 1.0);
        for step in (-steps..=steps).filter(|&step| step != 0) {
            let distance = step as f32 * (reach / MOST_STEPS).max(1.0);
            let place = (middle + (along * distance).round().as_ivec2()).clamp(IVec2::ZERO, last);
            let (other, its_radius) = samples[place.y as usize * self.size.x as usize + place.x as usize];
            let weight = (its_radius.min(radius).abs() - distance.abs() + 0.5).clamp(0.0, 1.0);
            (sum, radii, whole) = (sum + other * weight, radii + its_radius * weight, whole + weight);
        }
        (sum / whole, radii / whole)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A row of a picture that is white on its left half, where it is at `depths[0]`.
    fn blurred(depths: [f32; 2]) -> Vec<f32> {
        let focus = |distance| Some(Focus { distance, transition: Some(1.0) });
        let lens = DepthOfField { near: focus(2.0), far: focus(10.0), radius: 0.25, most_radius: 1.0 };
        let sides = (0..32 * 16).map(|index| index % 32 / 16);
        let mut pixels: Vec<Texel> = sides.clone().map(|side| [1.0 - side as f32; 4]).collect();
        lens.blur(UVec2::new(32, 16), &mut pixels, sides.map(|side| depths[side]));
        pixels[8 * 32..][..32].iter().map(|pixel| pixel[0]).collect()
    }

    #[test]
    fn blur_spreads_over_what_is_behind_it_and_not_over_what_is_in_front() {
        assert_eq!(blurred([5.0, 5.0])[14..18], [1.0, 1.0, 0.0, 0.0]);
        assert_eq!(blurred([f32::INFINITY, 5.0])[14..18], [1.0, 1.0, 0.0, 0.0]);
        assert!(blurred([0.5, 5.0])[17] > 0.2);
        let far = blurred([20.0, 20.0]);
        assert!((far.iter().sum::<f32>() - 16.0).abs() < 1e-4 && far[13] < 1.0 && far[10] == 1.0, "{far:?}");
    }
}
