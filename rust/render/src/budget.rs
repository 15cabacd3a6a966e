//! Shrinks live frames to hold a time, and lets them grow back.

use glam::UVec2;

/// A frame aims at this share of the time, and is left alone while it takes from `SLACK` to all of it.
const AIM: f32 = 0.85;
const SLACK: f32 = 0.7;

/// The most that a side grows from one frame to the next, so that one quick frame does not cause a slow one.
const FASTEST_GROWTH: f32 = 1.2;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub milliseconds: f32,
    /// The least share of each side that may be left.
    pub least_scale: f32,
}

impl Budget {
    /// The scale for the frame after one that took `milliseconds` at `scale`.
    pub(crate) fn next_scale(&self, scale: f32, milliseconds: f32) -> f32 {
        let used = milliseconds / self.milliseconds;
        let factor = if (SLACK..=1.0).contains(&used) { 1.0 } else { (AIM / used).sqrt().min(FASTEST_GROWTH) };
        (scale * factor).max(self.least_scale).min(1.0)
    }
}

pub(crate) fn scaled(size: UVec2, scale: f32) -> UVec2 {
    (size.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUDGET: Budget = Budget { milliseconds: 16.0, least_scale: 0.2 };

    /// The scales of some frames that take 2 ms, and `full` more at full size.
    fn scales(from: f32, full: f32) -> Vec<f32> {
        std::iter::successors(Some(from), |&it| Some(BUDGET.next_scale(it, 2.0 + full * it * it))).take(20).collect()
    }

    #[test]
    fn frames_soon_fit_from_either_side_and_then_keep_their_size() {
        for (from, full) in [(1.0, 20.0), (1.0, 200.0), (0.2, 20.0), (0.2, 60.0)] {
            let scales = scales(from, full);
            assert!(scales[4..].iter().all(|scale| 2.0 + full * scale * scale <= 16.0), "{scales:?}");
            assert!(scales[12..].iter().all(|&scale| scale == scales[12] && 2.0 + full * scale * scale > 11.0));
        }
    }

    #[test]
    fn the_scale_keeps_to_its_limits() {
        assert_eq!([scales(1.0, 1e6)[19], scales(0.2, 1.0)[19], BUDGET.next_scale(0.9, 0.0)], [0.2, 1.0, 1.0]);
        assert_eq!(scaled(UVec2::new(100, 1), 0.2), UVec2::new(20, 1));
    }
}
