//! How much of each texture layer a point of the ground has. `layers.gdshader` works out the same for each pixel.

use std::sync::Arc;

use geodesic_blob::Blob;
use glam::{DVec2, Vec3};

use crate::{CHANNELS, Ground, PaintMap};

/// Stands for no limit.
const UNBOUNDED: f32 = 1e9;
const MIN_FADE: f32 = 1e-3;

/// A range of values with soft ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    pub min: f32,
    pub max: f32,
    /// The width of each end, whose middle is at the limit.
    pub fade: f32,
}

impl Band {
    fn coverage(self, value: f32) -> f32 {
        let edge = |inside: f32| {
            let share = (inside / self.fade + 0.5).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        };
        edge(value - self.min) * edge(self.max - value)
    }
}

/// Where a layer or a plant goes by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    /// In the world, in metres.
    pub height: Band,
    /// In degrees.
    pub slope: Band,
}

impl Rule {
    /// A range of slopes does not fade where it ends at level or at sheer.
    pub fn new(height: Band, slope: Band) -> Self {
        let min = if slope.min > 0.0 { slope.min } else { -UNBOUNDED };
        let max = if slope.max < 90.0 { slope.max } else { UNBOUNDED };
        Self {
            height: Band { fade: height.fade.max(MIN_FADE), ..height },
            slope: Band { min, max, fade: slope.fade.max(MIN_FADE) },
        }
    }

    /// From 0 to 1.
    pub fn coverage(&self, height: f32, normal: Vec3) -> f32 {
        self.height.coverage(height) * self.slope.coverage(libm::acosf(normal.y.clamp(0.0, 1.0)).to_degrees())
    }
}

/// The texture layers of one terrain.
#[derive(Clone, Default, PartialEq)]
pub struct LayerCover {
    /// One for each layer, of which there are at most [`CHANNELS`].
    pub rules: Arc<[Option<Rule>]>,
    pub paint: Option<Blob<PaintMap>>,
}

impl LayerCover {
    /// They add up to 1. Paint comes first. Of what it leaves, each layer takes what its rule covers, from the last
    /// layer down, and the first layer takes the rest.
    pub fn weights(&self, ground: &Ground, xz: DVec2) -> [f32; CHANNELS] {
        let mut weights = self.paint.as_ref().map_or([0.0; CHANNELS], |paint| paint.weights(ground.fraction(xz)));
        if !self.rules.is_empty() {
            weights[self.rules.len()..].fill(0.0);
        }
        let mut left = (1.0 - weights.iter().sum::<f32>()).max(0.0);
        let height = Some(ground.height(xz)).filter(|height| !height.is_nan());
        let normal = ground.smooth_normal(xz);
        for (weight, rule) in weights.iter_mut().zip(self.rules.iter()).skip(1).rev() {
            let taken = left * rule.zip(height).map_or(0.0, |(rule, height)| rule.coverage(height, normal));
            (*weight, left) = (*weight + taken, left - taken);
        }
        weights[0] += left;
        weights
    }
}
