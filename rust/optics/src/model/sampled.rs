//! A user's grid of indices, which fills the cube of `r_outer`.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, i32x16};
use fearless_simd_macros::simd;
use geodesic_geometry::Placement;
use geodesic_simd::{F, LANES, V3, splat};
use glam::{DVec3, Vec3A};

use super::frame::FieldFrame;
use super::interface::{Domain, FieldModel, FieldPoint, LocalRegion, Property, StepHints, StepLimit};
use super::settings::FieldSettings;
use crate::index_grid::IndexGrid;

#[derive(Clone, Debug)]
pub struct Sampled {
    pub grid: Option<Arc<IndexGrid>>,
    r_outer: f32,
}

impl FieldModel for Sampled {
    fn new(settings: &FieldSettings, _: &Placement, _: (f32, f32)) -> Self {
        Self { grid: settings.indices.clone(), r_outer: settings.r_outer }
    }

    fn properties(&self) -> Vec<Property> {
        ["index_texture", "indices", "index_grid_size", "index_offset", "index_scale"].map(Property::named).into()
    }

    fn warnings(&self) -> Vec<&'static str> {
        Vec::new()
    }

    fn domain(&self) -> Domain {
        Domain {
            bends: self.grid.is_some(),
            refracts: self.grid.as_ref().is_some_and(|grid| grid.refracts()),
            ..Domain::WHOLE_SHAPE
        }
    }

    fn is_singular_at(&self, _: DVec3) -> bool {
        false
    }

    fn index(&self, local: DVec3) -> f64 {
        self.grid.as_ref().map_or(1.0, |grid| grid.index(local / f64::from(self.r_outer)))
    }

    fn bend(&self, point: &FieldPoint) -> DVec3 {
        let outer = f64::from(self.r_outer);
        self.grid
            .as_ref()
            .map_or(DVec3::ZERO, |grid| point.gradient_to_world(grid.gradient(point.local / outer) / outer))
    }

    #[inline(always)]
    fn bend_lanes<S: Simd>(&self, frame: &FieldFrame, offset: V3<S>, _: V3<S>) -> V3<S> {
        self.lanes(offset.x.simd, frame, offset)
    }

    fn bound(&self, region: &LocalRegion) -> f32 {
        region.gradient_to_world(
            self.grid.as_ref().map_or(0.0, |grid| f64::from(grid.steepest()) / f64::from(self.r_outer)),
        )
    }

    fn step_hints(&self, tolerance: f32, _: (f32, f32)) -> StepHints {
        let resolution = self.grid.as_ref().map_or(f32::INFINITY, |grid| {
            // What a step of m cells can miss is about m³/32 of the third difference.
            let cells = (8.0 * tolerance / grid.roughness()).cbrt().max(1.0);
            (cells * grid.cell_size()).min(0.5) * self.r_outer
        });
        StepHints {
            resolution,
            step_limit: StepLimit::ResolutionAlongRay,
            error_factor: 1.0,
            extra_steps: 0.0,
            singularity: None,
            has_singular_center: false,
            is_radial: false,
            surface_slack: 0.01 * self.r_outer,
            surface_bend: None,
            falling_share: 1.0,
            can_be_summed: true,
        }
    }
}

impl Sampled {
    #[inline(never)]
    #[simd]
    fn lanes<S: Simd>(&self, simd: S, frame: &FieldFrame, offset: V3<S>) -> V3<S> {
        let Some(grid) = &self.grid else { return V3::splat(simd, Vec3A::ZERO) };
        let shrink = splat(simd, self.r_outer.recip());
        frame.gradient_to_world(gradient_lanes(simd, grid, frame.to_local(offset) * shrink) * shrink)
    }
}

/// The four cubic B-splines over a cell, and their slopes.
struct Basis<S: Simd> {
    values: [F<S>; 4],
    slopes: [F<S>; 4],
}

/// The first control that bears on each coordinate of the unit cube, and the weights from there.
#[inline(always)]
fn locate<S: Simd>(coordinate: F<S>, count: u32) -> (i32x16<S>, Basis<S>) {
    let half = count as f32 / 2.0;
    let place = coordinate.mul_add(half, half + 0.5).max(0.0).min(count as f32 + 0.999);
    let first = place.floor();
    let (t, s) = (place - first, first - place + 1.0);
    let (t2, s2) = (t * t, s * s);
    let values = [
        s2 * s * (1.0 / 6.0),
        t2.mul_add(t.mul_add(0.5, -1.0), 2.0 / 3.0),
        s2.mul_add(s.mul_add(0.5, -1.0), 2.0 / 3.0),
        t2 * t * (1.0 / 6.0),
    ];
    let slopes = [s2 * -0.5, t * t.mul_add(1.5, -2.0), s * s.mul_add(-1.5, 2.0), t2 * 0.5];
    (first.to_int::<i32x16<S>>(), Basis { values, slopes })
}

/// `∇ ln n` at points of the grid's cube.
#[inline(always)]
fn gradient_lanes<S: Simd>(simd: S, grid: &IndexGrid, point: V3<S>) -> V3<S> {
    let (size, controls) = (grid.size(), grid.controls());
    let ((column, x), (row, y), (layer, z)) =
        (locate(point.x, size.x), locate(point.y, size.y), locate(point.z, size.z));
    let [_, down, across] = grid.strides().to_array().map(|stride| stride as usize);
    let first = (column + row * down as i32 + layer * across as i32).to_array();
    let span = 3 * (down + across) + 4;

    // A row of four controls is one short vector, so each ray sums along Y and Z by itself. X is left for all at once.
    let mut sums = [[0.0; 4 * LANES]; 3];
    for (lane, &first) in first.iter().enumerate() {
        let block = &controls[(first as usize).min(controls.len() - span)..][..span];
        let [mut plain, mut by_y, mut by_z] = [f32x4::splat(simd, 0.0); 3];
        for j in 0..4 {
            let [mut value, mut slope] = [f32x4::splat(simd, 0.0); 2];
            for k in 0..4 {
                let run = f32x4::from_slice(simd, &block[j * down + k * across..][..4]);
                (value, slope) = (run.mul_add(z.values[k][lane], value), run.mul_add(z.slopes[k][lane], slope));
            }
            plain = value.mul_add(y.values[j][lane], plain);
            by_y = value.mul_add(y.slopes[j][lane], by_y);
            by_z = slope.mul_add(y.values[j][lane], by_z);
        }
        for (sums, sum) in sums.iter_mut().zip([plain, by_y, by_z]) {
            sum.store_slice(&mut sums[4 * lane..][..4]);
        }
    }
    let gradient = V3 {
        x: weigh(simd, &sums[0], &x.slopes),
        y: weigh(simd, &sums[1], &x.values),
        z: weigh(simd, &sums[2], &x.values),
    };
    gradient * V3::splat(simd, size.as_vec3() / 2.0)
}

/// Each ray's four values, summed by its four weights.
#[inline(always)]
fn weigh<S: Simd>(simd: S, runs: &[f32; 4 * LANES], weights: &[F<S>; 4]) -> F<S> {
    let part = |index: usize| &runs[index * LANES..][..LANES];
    let (low_even, low_odd) = F::from_slice(simd, part(0)).deinterleave(F::from_slice(simd, part(1)));
    let (high_even, high_odd) = F::from_slice(simd, part(2)).deinterleave(F::from_slice(simd, part(3)));
    let ((a, c), (b, d)) = (low_even.deinterleave(high_even), low_odd.deinterleave(high_odd));
    a.mul_add(weights[0], b.mul_add(weights[1], c.mul_add(weights[2], d * weights[3])))
}
