//! What a dab does to heights.

use geodesic_blob::{BlobCache, memory};
use geodesic_terrain::{BuildResult, Ground, Heightmap, Region};
use glam::{DVec2, IVec2, UVec2};
use noise::{NoiseFn, Perlin};

use crate::Dab;

/// Smoothing takes the mean of the samples within this share of the dab's radius, and at most so many cells.
const SMOOTH_SHARE: f64 = 0.125;
const MAX_SMOOTH_REACH: f64 = 8.0;
/// A picture makes or fills a hole where it is at least this bright.
const HOLE_THRESHOLD: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Raise,
    Lower,
    Smooth,
    /// To the height of the dab's line, so that a long dab makes a ramp.
    Flatten,
    Hole,
    Noise,
    FillHole,
}

impl Tool {
    /// By their numbers in the script API.
    pub const ALL: [Self; 7] =
        [Self::Raise, Self::Lower, Self::Smooth, Self::Flatten, Self::Hole, Self::Noise, Self::FillHole];
}

/// The ground's heightmap after a dab. `None` if it has none, or the dab misses it. `beyond` gives the samples that
/// continue it past its edges, or NaN.
pub fn sculpt(
    cache: &BlobCache,
    ground: &Ground,
    (tool, dab): (Tool, &Dab),
    beyond: &dyn Fn(IVec2) -> f32,
) -> Option<BuildResult> {
    let map = &ground.heightfield()?.map;
    let region = dab.points_on(ground, map.cells(), 0.0, map.cells())?;
    let cell_width = ground.world_from_grid(DVec2::X).distance(ground.world_from_grid(DVec2::ZERO));
    let margin = match tool {
        Tool::Smooth => (dab.radius() / cell_width * SMOOTH_SHARE).clamp(1.0, MAX_SMOOTH_REACH) as i32,
        Tool::FillHole => 1,
        _ => 0,
    };
    // The old samples, the sums of smoothing, and the new samples.
    if let Err(error) =
        memory::check_available((region.size() + 2 * margin as u32).as_usizevec2().element_product() * 32)
    {
        return Some(Err(error.into()));
    }
    let old = Window::read(map, region, margin, beyond);
    let targets = match tool {
        Tool::Smooth => old.means(),
        Tool::FillHole => old.fillings(),
        _ => Vec::new(),
    };
    let (noise, is_hard) = (Perlin::new(dab.brush.noise_seed), matches!(tool, Tool::Hole | Tool::FillHole));
    let mut dab = dab.clone();
    dab.brush.falloff = if is_hard { 0.0 } else { dab.brush.falloff };

    let new_sample = |(index, at): (usize, UVec2)| {
        let (place, sample) = (ground.world_from_grid(at.as_dvec2()), old.at((at - region.first).as_ivec2()));
        let weight = dab.weight(place);
        if weight == 0.0 || (is_hard && weight < HOLE_THRESHOLD) {
            return sample;
        }
        let (here, amount) = (f64::from(sample), weight * dab.strength);
        let towards = |target: f64| here + (target - here) * weight * dab.strength.clamp(0.0, 1.0);
        let level = || ground.sample_at_height(dab.nearest(place).y);
        (match tool {
            Tool::Raise => here + amount / ground.vertical_scale(),
            Tool::Lower => here - amount / ground.vertical_scale(),
            Tool::Noise => here + amount * bumps(&noise, place / dab.brush.noise_size) / ground.vertical_scale(),
            Tool::Smooth => towards(targets[index]),
            Tool::Flatten => towards(level()),
            Tool::Hole => f64::NAN,
            Tool::FillHole if sample.is_nan() => Some(targets[index]).filter(|it| !it.is_nan()).unwrap_or_else(level),
            Tool::FillHole => here,
        }) as f32
    };
    let samples: Vec<f32> = region.points().enumerate().map(new_sample).collect();
    Some(Heightmap::edited(cache, map, region, &samples))
}

/// Three octaves, from −1 to 1. Perlin noise is zero at whole numbers, which the shift keeps off the samples.
fn bumps(noise: &Perlin, place: DVec2) -> f64 {
    let octave =
        |frequency: f64| noise.get(((place + 0.31) * frequency).map(|it| it.rem_euclid(256.0)).to_array()) / frequency;
    (octave(1.0) + octave(2.0) + octave(4.0)) / 1.75
}

/// The samples of a region, and of a margin around it.
struct Window {
    /// Without the margin.
    size: IVec2,
    margin: i32,
    samples: Vec<f32>,
}

impl Window {
    fn read(map: &Heightmap, region: Region, margin: i32, beyond: &dyn Fn(IVec2) -> f32) -> Self {
        let size = region.size().as_ivec2();
        let sample = |offset: UVec2| {
            let at = (region.first + offset).as_ivec2() - margin;
            UVec2::try_from(at)
                .ok()
                .filter(|&at| map.whole().contains(at))
                .map_or_else(|| beyond(at), |at| map.sample(at))
        };
        let all = Region { first: UVec2::ZERO, last: (size + 2 * margin - 1).as_uvec2() };
        Self { size, margin, samples: all.points().map(sample).collect() }
    }

    /// From the region's first sample.
    #[inline]
    fn at(&self, offset: IVec2) -> f32 {
        let at = (offset + self.margin).as_usizevec2();
        self.samples[at.y * (self.size.x + 2 * self.margin) as usize + at.x]
    }

    /// For each sample of the region, the mean of those within the margin of it. The sums have one order wherever the
    /// region starts, so that two terrains agree on their common edge.
    fn means(&self) -> Vec<f64> {
        let (width, span) = (self.size.x as usize, 2 * self.margin as usize + 1);
        let total = |run: &[f32]| run.iter().filter(|it| !it.is_nan()).map(|&it| DVec2::new(it.into(), 1.0)).sum();
        let along_rows: Vec<DVec2> =
            self.samples.chunks(width + span - 1).flat_map(|row| row.windows(span).map(total)).collect();
        let mean = |index: usize| {
            let total: DVec2 = along_rows[index..].iter().step_by(width).take(span).sum();
            total.x / total.y
        };
        (0..width * self.size.y as usize).map(mean).collect()
    }

    /// For each hole, a height from the nearest ground along its row and its column. NaN where there is none.
    fn fillings(&self) -> Vec<f64> {
        let mut totals = vec![DVec2::ZERO; self.size.as_usizevec2().element_product()];
        for (axis, step) in [(0, 1), (0, -1), (1, 1), (1, -1)] {
            for line in 0..self.size[1 - axis] {
                let start =
                    IVec2::AXES[1 - axis] * line + IVec2::AXES[axis] * if step > 0 { -1 } else { self.size[axis] };
                let mut ground = (self.at(start), 0);
                for gone in 1..=self.size[axis] {
                    let at = start + IVec2::AXES[axis] * step * gone;
                    if !self.at(at).is_nan() {
                        ground = (self.at(at), gone);
                    } else if !ground.0.is_nan() {
                        totals[at.y as usize * self.size.x as usize + at.x as usize] +=
                            DVec2::new(ground.0.into(), 1.0) / f64::from(gone - ground.1);
                    }
                }
            }
        }
        totals.into_iter().map(|total| total.x / total.y).collect()
    }
}
