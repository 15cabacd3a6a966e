//! Many fields that overlap, taken as one field with no surfaces inside it.

mod direct_sum;
mod uniform_grid;

use direct_sum::DirectSum;
pub use direct_sum::near_part;
use fearless_simd::Level;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::Aabb3;
use geodesic_optics::Field;
use geodesic_simd::{F, V3, splat};
use glam::{Mat3A, Vec3};
use uniform_grid::UniformGrid;

/// The steps that a ray may need for each field of a direct sum, at its centre and its rim.
const STEPS_FOR_A_FIELD: f32 = 4.0;

/// Steps are as short between clusters of fields as in them, so clusters that are far apart are not summed.
const MOST_STEPS_ACROSS: f32 = 1024.0;

/// Most steps through a direct sum cross a surface. At such a kink the estimate is near the true error, and those add
/// up.
const KINKED_ERROR_FACTOR: f32 = 0.2;

pub enum FieldSum {
    Sampled(UniformGrid),
    Direct(DirectSum),
}

impl FieldSum {
    /// The fewest fields that are worth it.
    pub const LEAST_FIELDS: usize = 16;

    /// Also returns which of the fields it holds, in order. It must be called in the renderer's thread pool.
    pub fn new(fields: &[Field], tolerance: f32, level: Level) -> Option<(Self, Vec<usize>)> {
        if fields.len() < Self::LEAST_FIELDS {
            return None;
        }
        if let Some(sum) = UniformGrid::new(fields, tolerance, level).map(Self::Sampled).filter(Self::is_compact) {
            return Some((sum, (0..fields.len()).collect()));
        }
        let held = DirectSum::choose(fields, tolerance);
        let members: Vec<_> = held.iter().map(|&index| fields[index].clone()).collect();
        let sum = (held.len() >= Self::LEAST_FIELDS).then(|| Self::Direct(DirectSum::new(&members, tolerance)));
        Some((sum.filter(Self::is_compact)?, held))
    }

    fn is_compact(&self) -> bool {
        2.0 * self.bounds().extents().length() <= MOST_STEPS_ACROSS * self.resolution()
    }

    /// In the world.
    pub fn bounds(&self) -> &Aabb3 {
        match self {
            Self::Sampled(grid) => &grid.bounds,
            Self::Direct(sum) => &sum.bounds,
        }
    }

    /// The longest step that can pass over none of its features.
    pub fn resolution(&self) -> f32 {
        match self {
            Self::Sampled(grid) => grid.resolution(),
            Self::Direct(sum) => sum.resolution,
        }
    }

    /// How far a step's error estimate may exceed the usual.
    pub fn error_factor(&self) -> f32 {
        match self {
            Self::Direct(sum) if !sum.has_holes() => KINKED_ERROR_FACTOR,
            _ => 1.0,
        }
    }

    /// The steps that it may cost a ray, beyond those that its resolution sets.
    pub fn extra_steps(&self) -> f32 {
        match self {
            Self::Sampled(_) => 0.0,
            Self::Direct(sum) => STEPS_FOR_A_FIELD * sum.field_count() as f32,
        }
    }

    /// A step may not pass over a feature, or a black hole. `local` runs from −1 to 1 across its bounds.
    #[inline(never)]
    #[simd]
    pub fn longest_step<S: Simd>(&self, simd: S, local: V3<S>) -> F<S> {
        let offset = local.transformed(&Mat3A::from_diagonal(self.bounds().extents()));
        (self.distance_to_hole(simd, offset) * 0.5).min(self.resolution())
    }

    /// Whether a black hole is nearer to some points, relative to `eye`, than they are to the middle one.
    #[inline(never)]
    #[simd]
    pub fn may_straddle_hole<S: Simd>(&self, simd: S, eye: Vec3, points: V3<S>, middle: usize) -> bool {
        let distance = self.distance_to_hole(simd, points - V3::splat(simd, self.bounds().center() - eye));
        distance.reduce_min() < points.relative_to(middle).max_abs().reduce_max()
    }

    /// From offsets from its middle to the nearest black hole that it holds.
    #[inline(always)]
    fn distance_to_hole<S: Simd>(&self, simd: S, offset: V3<S>) -> F<S> {
        match self {
            Self::Sampled(_) => splat(simd, f32::INFINITY),
            Self::Direct(sum) => sum.distance_to_hole(simd, offset),
        }
    }

    /// At offsets from its middle.
    #[inline(always)]
    pub fn bend<S: Simd>(&self, simd: S, offset: V3<S>) -> V3<S> {
        match self {
            Self::Sampled(grid) => grid.bend(simd, offset),
            Self::Direct(sum) => sum.bend(simd, offset),
        }
    }
}
